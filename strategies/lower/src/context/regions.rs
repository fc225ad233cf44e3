//! Alias regions: the memory that may be written, as far as code can tell it apart.
//!
//! Invariant: two bodies that reach one object name regions that overlap, whatever each knows of its type. So a
//! family holds all types that shared code may take for one, and exact code names its own part of the family.

use indexmap::IndexMap;
use monobox_ir::Region;
use monobox_lang::tree::StaticId;
use monobox_lang::types::{Ty, Tys};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Context;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Storage {
    /// Of a class, by its key and the field's number.
    Field(Ty, usize),
    /// Of an array, by its key.
    Elements(Ty),
    Static(StaticId),
}

#[derive(Default)]
pub(super) struct Regions {
    /// Each with the numbers of its parts.
    families: IndexMap<Storage, FxHashMap<Ty, usize>, FxBuildHasher>,
    known: FxHashMap<Storage, Region>,
}

impl Context<'_> {
    pub fn region(&mut self, storage: Storage) -> Region {
        if let Some(&known) = self.regions.known.get(&storage) {
            return known;
        }
        let (family, part) = match storage {
            Storage::Field(class, field) => (Storage::Field(self.family_of(class), field), self.part_of(class)),
            Storage::Elements(array) => (Storage::Elements(self.family_of(array)), self.part_of(array)),
            Storage::Static(_) => (storage, None),
        };
        let entry = self.regions.families.entry(family);
        let (family, parts) = (entry.index() as u32, entry.or_default());
        let next = parts.len() + 1;
        let part = part.map_or(0, |part| *parts.entry(part).or_insert(next));
        // Past the last number the whole family stands in, which is always safe.
        let region = Region::Mutable { family, part: part.try_into().unwrap_or(0) };
        self.regions.known.insert(storage, region);
        region
    }

    /// What shared code knows of an object's type.
    fn family_of(&mut self, key: Ty) -> Ty {
        let arguments = self.keys.types.args(key).clone();
        let arguments: Tys = arguments.iter().map(|&argument| self.keys.shared_argument(argument)).collect();
        self.keys.types.intern(self.keys.types.head(key), arguments)
    }

    /// `None` if the key stands for its whole family.
    fn part_of(&mut self, key: Ty) -> Option<Ty> {
        if self.keys.types.has_opaque(key) || self.family_of(key) == key { None } else { Some(key) }
    }
}
