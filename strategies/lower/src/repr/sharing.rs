//! Which instances share a body: those with one key.
//!
//! Invariant: arguments may have holes already, as when shared code calls other generic code, and their key does not
//! depend on what fills those.

use monobox_lang::deep;
use monobox_lang::tree::{FnId, Instance, TraitOrigin, TypeParam};
use monobox_lang::types::{Head, Ty, Tys};

use super::keys::{Hole, Keys};
use crate::space::{Boxing, Share};

impl Keys<'_> {
    /// The body that serves an instance, unless the instance has one of its own.
    pub fn shared_body(&mut self, instance: &Instance) -> Instance {
        let generics = &self.program.functions[instance.function].generics;
        Instance { function: instance.function, args: self.shared_key(generics, &instance.args) }
    }

    /// The one body of a function, where all its instances share one.
    pub fn general_body(&mut self, function: FnId) -> Instance {
        let count = self.program.functions[function].generics.len() as u32;
        let args = (0..count).map(|index| self.types.leaf(Head::Param(index))).collect();
        self.shared_body(&Instance { function, args })
    }

    pub fn shared_key(&mut self, generics: &[TypeParam], arguments: &[Ty]) -> Tys {
        let key = |(param, &argument): (&TypeParam, &Ty)| {
            let is_number =
                param.bounds.iter().any(|bound| self.program.traits[bound.id].origin == TraitOrigin::Number);
            // As in Go, whose shapes keep `int` and `uint` apart, so that an operator is one instruction.
            if is_number && self.point.share == Share::Layout { argument } else { self.shared_argument(argument) }
        };
        generics.iter().zip(arguments).map(key).collect()
    }

    /// What shared code knows of a type argument.
    pub fn shared_argument(&mut self, argument: Ty) -> Ty {
        match self.point.share {
            Share::None => argument,
            Share::Refs => self.hide_references(argument),
            Share::Layout => self.shape_hole(argument),
            Share::All if self.point.boxing == Boxing::Off => self.hole(Hole::Addressed),
            Share::All => self.hole(Hole::Boxed),
        }
    }

    fn hide_references(&mut self, ty: Ty) -> Ty {
        if self.is_reference(ty) {
            return self.shape_hole(ty);
        }
        if let Some(&key) = self.without_references.get(&ty) {
            return key;
        }
        let arguments = self.types.args(ty).clone();
        let arguments: Tys = deep(|| arguments.iter().map(|&argument| self.hide_references(argument)).collect());
        let key = self.types.intern(self.types.head(ty), arguments);
        self.without_references.insert(ty, key);
        key
    }
}
