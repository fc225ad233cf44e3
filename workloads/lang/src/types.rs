//! Types, interned so that each costs in proportion to its distinct parts, however often they repeat.

use std::sync::Arc;

use indexmap::{Equivalent, IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::tree::{AdtId, TraitId};

index_vec::define_index_type! {
    /// A type in a [`Types`] table. Equal types have equal ids.
    pub struct Ty = u32;
}

/// A list of types that is cheap to clone.
pub type Tys = Arc<[Ty]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Prim {
    U8,
    I32,
    I64,
    U64,
    F32,
    F64,
    Bool,
}

impl Prim {
    pub const ALL: [Prim; 7] = [Prim::U8, Prim::I32, Prim::I64, Prim::U64, Prim::F32, Prim::F64, Prim::Bool];

    pub fn name(self) -> &'static str {
        match self {
            Prim::U8 => "u8",
            Prim::I32 => "i32",
            Prim::I64 => "i64",
            Prim::U64 => "u64",
            Prim::F32 => "f32",
            Prim::F64 => "f64",
            Prim::Bool => "bool",
        }
    }

    /// The width of a value.
    pub fn bits(self) -> u32 {
        match self {
            Prim::Bool => 1,
            Prim::U8 => 8,
            Prim::I32 | Prim::F32 => 32,
            Prim::I64 | Prim::U64 | Prim::F64 => 64,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Prim::U8 | Prim::I32 | Prim::I64 | Prim::U64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Prim::F32 | Prim::F64)
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Prim::I32 | Prim::I64)
    }
}

/// A type without its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Head {
    Prim(Prim),
    Unit,
    Str,
    /// A struct, enum or class; the arguments are its type arguments.
    Adt(AdtId),
    /// `Array<T>`; the one argument is `T`.
    Array,
    /// `[P]`.
    PrimArray(Prim),
    /// A function type; the arguments are its parameters and then its result.
    Fn,
    /// `dyn Trait`; the arguments are the trait's.
    Dyn(TraitId),
    /// A type parameter of the item in which the type stands, by position.
    Param(u32),
    /// A type that a consumer of the tree defines for itself. A checked program holds none.
    Opaque(u32),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Summary {
    has_params: bool,
    has_opaque: bool,
    depth: u32,
}

/// Hashes as the table's key does.
#[derive(Hash)]
struct BorrowedKey<'a>(Head, &'a [Ty]);

impl Equivalent<(Head, Tys)> for BorrowedKey<'_> {
    fn equivalent(&self, (head, args): &(Head, Tys)) -> bool {
        self.0 == *head && *self.1 == **args
    }
}

/// The table of types. Consumers of a program clone it and add the types that they derive.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Types {
    table: IndexMap<(Head, Tys), Summary, FxBuildHasher>,
}

impl Types {
    pub fn intern(&mut self, head: Head, args: impl Into<Tys>) -> Ty {
        let args = args.into();
        let leaf = Summary {
            has_params: matches!(head, Head::Param(_)),
            has_opaque: matches!(head, Head::Opaque(_)),
            depth: 0,
        };
        let summary = args.iter().map(|&arg| self.summary(arg)).fold(leaf, |all, arg| Summary {
            has_params: all.has_params || arg.has_params,
            has_opaque: all.has_opaque || arg.has_opaque,
            depth: all.depth.max(arg.depth + 1),
        });
        Ty::new(self.table.insert_full((head, args), summary).0)
    }

    /// As [`Types::intern`], but allocates only for a type that is new.
    pub fn apply(&mut self, head: Head, args: &[Ty]) -> Ty {
        match self.table.get_index_of(&BorrowedKey(head, args)) {
            Some(index) => Ty::new(index),
            None => self.intern(head, args),
        }
    }

    /// A type that has no arguments.
    pub fn leaf(&mut self, head: Head) -> Ty {
        self.apply(head, &[])
    }

    pub fn head(&self, ty: Ty) -> Head {
        self.parts(ty).0
    }

    pub fn args(&self, ty: Ty) -> &Tys {
        &self.parts(ty).1
    }

    pub fn as_prim(&self, ty: Ty) -> Option<Prim> {
        match self.head(ty) {
            Head::Prim(prim) => Some(prim),
            _ => None,
        }
    }

    pub fn has_params(&self, ty: Ty) -> bool {
        self.summary(ty).has_params
    }

    pub fn has_opaque(&self, ty: Ty) -> bool {
        self.summary(ty).has_opaque
    }

    /// How deeply arguments nest in `ty`: 0 where it has none.
    pub fn depth(&self, ty: Ty) -> u32 {
        self.summary(ty).depth
    }

    /// `ty` with `args[i]` for each `Param(i)`.
    pub fn substitute(&mut self, ty: Ty, args: &[Ty]) -> Ty {
        self.substitute_shared(ty, args, &mut FxHashMap::default())
    }

    pub fn substitute_all(&mut self, tys: &[Ty], args: &[Ty]) -> Tys {
        let done = &mut FxHashMap::default();
        tys.iter().map(|&ty| self.substitute_shared(ty, args, done)).collect()
    }

    /// As [`Types::substitute`], where the table has the result already.
    pub(crate) fn substituted(&self, ty: Ty, args: &[Ty]) -> Ty {
        let mut done = FxHashMap::default();
        // A type is newer than its parts.
        for part in self.distinct_parts(ty).into_iter().sorted() {
            let result = match self.head(part) {
                Head::Param(index) => args[index as usize],
                head => {
                    let parts: Vec<Ty> = self.args(part).iter().map(|arg| done[arg]).collect();
                    Ty::new(
                        self.table.get_index_of(&BorrowedKey(head, &parts)).expect("the checker has made this type"),
                    )
                }
            };
            done.insert(part, result);
        }
        done[&ty]
    }

    /// `ty` and all types within it.
    pub fn distinct_parts(&self, ty: Ty) -> IndexSet<Ty, FxBuildHasher> {
        let mut parts = IndexSet::from_iter([ty]);
        let mut next = 0;
        while let Some(&part) = parts.get_index(next) {
            parts.extend(self.args(part).iter().copied());
            next += 1;
        }
        parts
    }

    /// The positions of the parameters that `ty` names.
    pub fn params_in(&self, ty: Ty) -> impl Iterator<Item = u32> {
        let parts = if self.has_params(ty) { self.distinct_parts(ty) } else { IndexSet::default() };
        parts.into_iter().filter_map(|part| if let Head::Param(index) = self.head(part) { Some(index) } else { None })
    }

    fn substitute_shared(&mut self, ty: Ty, args: &[Ty], done: &mut FxHashMap<Ty, Ty>) -> Ty {
        if !self.has_params(ty) {
            return ty;
        }
        let head = self.head(ty);
        if let Head::Param(index) = head {
            return args[index as usize];
        }
        if let Some(&result) = done.get(&ty) {
            return result;
        }
        let parts = self.args(ty).clone();
        let parts: Tys = crate::deep(|| parts.iter().map(|&part| self.substitute_shared(part, args, done)).collect());
        let result = self.intern(head, parts);
        // A shallow type is cheaper to walk again than to remember.
        if self.depth(ty) > 1 {
            done.insert(ty, result);
        }
        result
    }

    fn parts(&self, ty: Ty) -> &(Head, Tys) {
        self.table.get_index(ty.index()).expect("a type belongs to its table").0
    }

    fn summary(&self, ty: Ty) -> Summary {
        self.table[ty.index()]
    }
}
