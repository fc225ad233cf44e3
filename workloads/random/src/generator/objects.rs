//! Trait objects.

use super::Generator;
use super::topics::Topic;
use crate::ty::{Bound, Head, Ty};

/// A concrete `dyn` type that the program may use.
pub struct Object {
    pub ty: Ty,
    /// A type that implements the trait and was declared before this one, so that making a value of it ends.
    first_implementor: Ty,
}

impl Generator<'_> {
    /// Lets later code use `dyn` with this trait, if the trait allows it and some type implements it.
    pub(super) fn declare_object(&mut self, index: usize) {
        if !self.has(Topic::TraitObjects) || !self.traits[index].is_object {
            return;
        }
        self.enter(Vec::new());
        let name = self.traits[index].name;
        let Some(first_implementor) = (0..4).find_map(|_| self.implementor(name, 1)) else { return };
        let args = self.implementation(&first_implementor, name).expect("it has an impl");
        let ty = Ty { head: Head::Dyn(name), args };
        if self.is_modest(&ty) && self.is_modest(&first_implementor) {
            self.objects.push(Object { ty, first_implementor });
        }
    }

    pub(super) fn any_object(&self) -> Option<Ty> {
        self.dice.recent(&self.objects).map(|object| object.ty.clone())
    }

    /// A cast of a value in scope, which may be of a type parameter or another `dyn`, or of a new one.
    pub(super) fn build_object(&mut self, ty: &Ty, depth: i32) -> String {
        let Head::Dyn(of) = ty.head else { unreachable!("it is a trait object") };
        let bound = Bound { of, args: ty.args.clone() };
        let is_fit = |from: &Ty| self.implements(from, &bound) && self.can_make(from) && self.is_modest(from);
        let known = self.place_where(|place| is_fit(&place.ty)).filter(|_| self.dice.percent(60));
        if let Some(place) = known {
            return format!("({} as {ty})", place.text);
        }
        let tries = if depth >= 0 { 3 } else { 0 };
        let from = (0..tries).filter_map(|_| self.implementor(of, 1)).find(is_fit).unwrap_or_else(|| {
            let object = self.objects.iter().find(|object| object.ty == *ty);
            object.expect("each `dyn` type is declared").first_implementor.clone()
        });
        format!("({} as {ty})", self.expression(&from, depth - 1))
    }
}
