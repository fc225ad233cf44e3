//! What the body being written can name.

use super::bounds::{Generics, MAKE, NUMBER};
use super::topics::Topic;
use super::types::Kind;
use super::{Generator, MIN_LENGTH};
use crate::ty::{Head, Ty};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// A `mut` local, which a closure cannot assign to.
    Local,
    /// A static, a class field or an array element.
    Shared,
}

/// A variable, or a path from one, that can be read without a panic.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Ty,
    pub access: Access,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub generics: Generics,
    pub places: Vec<Place>,
    /// What `return` takes. There is none in `main`, where it would skip the rest of the test.
    pub result: Option<Ty>,
    pub loops: u32,
    /// Those of the loops around.
    pub labels: Vec<String>,
    /// The static in which the member that is about to be written counts its calls.
    pub counter: Option<String>,
    /// The callables before this index may be called.
    pub horizon: usize,
    /// The recursive function that this is the body of.
    pub recursive: Option<usize>,
    /// The trait that this body implements. It may call its methods on type parameters, which are smaller types.
    pub implementing: Option<usize>,
    /// Out of 100, how often to write a form that may panic.
    pub hazard: u32,
}

impl Generator<'_> {
    /// Starts on a new item.
    pub(super) fn enter(&mut self, generics: Generics) {
        let (places, horizon) = (self.globals.clone(), self.callables.len());
        self.scope = Scope { generics, places, horizon, ..Scope::default() };
    }

    pub(super) fn enter_closure(&mut self, result: &Ty) {
        let captured = self.scope.places.iter_mut().filter(|place| place.access == Access::Local);
        captured.for_each(|place| place.access = Access::Read);
        (self.scope.loops, self.scope.result) = (0, Some(result.clone()));
        self.scope.labels.clear();
    }

    /// Returns what stands before the loop: a label, or nothing.
    pub(super) fn enter_loop(&mut self) -> String {
        self.scope.loops += 1;
        if !self.tries(Topic::Conveniences, 60) {
            return String::new();
        }
        let label = self.fresh("'l");
        self.scope.labels.push(label.clone());
        label + ": "
    }

    /// Forgets afterwards what `write` declares.
    pub(super) fn nested<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scope.clone();
        let result = write(self);
        self.scope = outer;
        result
    }

    pub(super) fn declare(&mut self, text: &str, ty: &Ty, access: Access) {
        self.add_place(Place { text: text.to_owned(), ty: ty.clone(), access }, 2);
    }

    pub(super) fn variable(&mut self, ty: &Ty, access: Access) -> String {
        let name = self.fresh("v");
        self.declare(&name, ty, access);
        name
    }

    fn add_place(&mut self, place: Place, depth: u32) {
        if depth > 0 {
            for part in self.parts(&place.text, &place.ty) {
                self.add_place(part, depth - 1);
            }
        }
        self.scope.places.push(place);
    }

    /// The fields of a struct, tuple or class, or one element of an array.
    pub(super) fn parts(&self, text: &str, ty: &Ty) -> Vec<Place> {
        if ty.is_array() {
            let text = format!("{text}[{}]", self.dice.range(0..=MIN_LENGTH - 1));
            return vec![Place { text, ty: ty.args[0].clone(), access: Access::Shared }];
        }
        let access = match self.kind(ty) {
            Some(Kind::Class) => Access::Shared,
            Some(Kind::Struct) => Access::Read,
            _ => return Vec::new(),
        };
        let fields = self.variants(ty).remove(0).into_iter().enumerate();
        let prefix = if matches!(ty.head, Head::Tuple(_)) { "" } else { "f" };
        fields.map(|(index, ty)| Place { text: format!("{text}.{prefix}{index}"), ty, access }).collect()
    }

    pub(super) fn place_where(&self, is_fit: impl Fn(&Place) -> bool) -> Option<Place> {
        self.dice.recent(self.scope.places.iter().filter(|place| is_fit(place))).cloned()
    }

    /// Whether a value of this type can be written here. That of a type parameter must come from somewhere.
    pub(super) fn can_make(&self, ty: &Ty) -> bool {
        ty.is_concrete() || self.scope.places.iter().any(|place| place.ty == *ty) || self.can_build(ty)
    }

    /// Whether it can be made from its parts.
    pub(super) fn can_build(&self, ty: &Ty) -> bool {
        match ty.head {
            Head::Param(_) => self.implements(ty, &MAKE) || self.implements(ty, &NUMBER),
            Head::Dyn(_) => true,
            Head::Named(_) | Head::Tuple(_) => self.variants(ty).iter().any(|fields| self.can_make_all(fields)),
            _ => ty.args.last().is_none_or(|last| self.can_make(last)),
        }
    }

    pub(super) fn can_make_all(&self, types: &[Ty]) -> bool {
        types.iter().all(|ty| self.can_make(ty))
    }
}
