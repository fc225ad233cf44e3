//! Chooses bounds, and finds type arguments that meet them.

use super::topics::Topic;
use super::traits::Impl;
use super::{Generator, STATIC_EVIDENCE};
use crate::ty::{Binding, Bound, Head, TraitName, Ty, substitute_all, unify_all};

/// `R0`, by which a value of any type that implements it is observed.
pub const SUM: Bound = Bound::plain(TraitName::written(0));
/// `R1`, whose method without `self` makes a value from a number.
pub const MAKE: Bound = Bound::plain(TraitName::written(1));
pub const NUMBER: Bound = Bound::plain(TraitName::Number);
/// The traits before this one are the same in every program.
pub const FIRST_RANDOM_TRAIT: usize = 2;

/// The bounds of each type parameter.
pub type Generics = Vec<Vec<Bound>>;

/// Whose parameters some bounds are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Bounded {
    Function,
    /// Erasure may refuse one whose bounds have methods without `self`.
    TraitImpl,
}

/// Whether the parameter has an `Fn` bound. It is then the type of one parameter, and stands nowhere else.
pub fn is_callee(bounds: &[Bound]) -> bool {
    bounds.iter().any(|bound| bound.of == TraitName::Fn)
}

impl Generator<'_> {
    /// Adds parameters with bounds among the first `traits` traits. A bound's arguments are later parameters, or
    /// else what one impl has, so that some type meets it.
    pub(super) fn extend_generics(&self, mut generics: Generics, added: usize, traits: usize, of: Bounded) -> Generics {
        let count = generics.len() + added;
        let allows_tables = of == Bounded::Function || self.needs.contains(&STATIC_EVIDENCE);
        for param in generics.len()..count {
            let bound = |index: usize| {
                let of = self.traits[index].name;
                let is_usable = |it: &&Impl| it.implements.of == of && it.implements.args.iter().all(Ty::is_concrete);
                let args = match self.traits[index].params {
                    0 => Vec::new(),
                    _ if param + 1 < count => vec![Ty::param(param + 1)],
                    _ => self.dice.recent(self.impls.iter().filter(is_usable))?.implements.args.clone(),
                };
                Some(Bound { of, args })
            };
            let mut bounds = Vec::from_iter(self.dice.percent(65).then_some(SUM));
            if allows_tables && self.tries(Topic::StaticMethods, 35) {
                bounds.push(MAKE);
            }
            if allows_tables && self.tries(Topic::Number, 35) {
                bounds.push(NUMBER);
            } else if self.dice.percent(60) {
                let fitting = (FIRST_RANDOM_TRAIT..traits).filter(|&it| allows_tables || !self.traits[it].needs_table);
                bounds.extend(self.dice.recent(fitting).and_then(bound));
            }
            generics.push(bounds);
        }
        generics
    }

    pub(super) fn implements(&self, ty: &Ty, bound: &Bound) -> bool {
        self.implementation(ty, bound.of).is_some_and(|args| args == bound.args)
    }

    /// The trait's arguments, if the type implements it.
    pub(super) fn implementation(&self, ty: &Ty, of: TraitName) -> Option<Vec<Ty>> {
        let implied = |name: TraitName, args: &[Ty]| match name {
            _ if name == of => Some(args.to_vec()),
            TraitName::Written { index, .. } if self.traits[index].supertraits.contains(&of) => Some(Vec::new()),
            _ => None,
        };
        match (ty.head, of) {
            (Head::Param(index), _) => self.scope.generics[index].iter().find_map(|it| implied(it.of, &it.args)),
            (Head::Dyn(name), _) => implied(name, &ty.args),
            (Head::Fn, TraitName::Fn) => Some(ty.args.clone()),
            (_, TraitName::Number) => ty.is_number().then(Vec::new),
            _ => {
                let found = self.impl_for(ty.head, of)?;
                let args = self.solve(&found.generics, ty.args.iter().cloned().map(Some).collect(), 0)?;
                Some(substitute_all(&found.implements.args, &args))
            }
        }
    }

    pub(super) fn impl_for(&self, head: Head, of: TraitName) -> Option<&Impl> {
        self.impls.iter().find(|it| it.implements.of == of && it.head == head)
    }

    /// Chooses the arguments that are still open, and checks all bounds.
    pub(super) fn solve(&self, generics: &Generics, mut binding: Binding, depth: u32) -> Option<Vec<Ty>> {
        for (index, bounds) in generics.iter().enumerate() {
            let ty = match binding[index].clone() {
                Some(ty) => ty,
                None if is_callee(bounds) => {
                    let earlier: Vec<Ty> = binding[..index].iter().cloned().collect::<Option<_>>()?;
                    self.callee_type(&bounds[0].substitute(&earlier))
                }
                None => (0..6).filter_map(|_| self.candidate(bounds, depth)).find(|ty| {
                    self.can_make(ty) && bounds.iter().all(|bound| self.implementation(ty, bound.of).is_some())
                })?,
            };
            for bound in bounds {
                unify_all(&bound.args, &self.implementation(&ty, bound.of)?, &mut binding).then_some(())?;
            }
            binding[index] = Some(ty);
        }
        binding.into_iter().collect()
    }

    /// A parameter with this `Fn` bound, or else the function type, which also stands for a closure's own.
    fn callee_type(&self, bound: &Bound) -> Ty {
        let known = self.place_where(|place| place.ty.is_param() && self.implements(&place.ty, bound));
        known.map_or_else(|| Ty { head: Head::Fn, args: bound.args.clone() }, |place| place.ty)
    }

    /// A type that is likely to meet the bounds.
    pub(super) fn candidate(&self, bounds: &[Bound], depth: u32) -> Option<Ty> {
        let Some(bound) = bounds.last().filter(|&bound| *bound != SUM && self.dice.percent(70)) else {
            return Some(self.any_type(depth));
        };
        if *bound == NUMBER {
            return Some(self.any_numeric());
        }
        let objects = self.objects.iter().filter(|it| self.implementation(&it.ty, bound.of).is_some());
        if let Some(object) = self.dice.recent(objects).filter(|_| self.dice.percent(25)) {
            return Some(object.ty.clone());
        }
        self.implementor(bound.of, depth)
    }

    /// A type that has an impl of the trait.
    pub(super) fn implementor(&self, of: TraitName, depth: u32) -> Option<Ty> {
        let is_usable = |it: &&Impl| it.implements.of == of && (depth > 0 || it.generics.is_empty());
        let found = self.dice.recent(self.impls.iter().filter(is_usable))?;
        let args = self.solve(&found.generics, vec![None; found.generics.len()], depth.saturating_sub(1))?;
        Some(Ty { head: found.head, args })
    }
}
