//! Declares traits and conditional impls, and finds type arguments that meet bounds.

use std::ops::Range;

use itertools::Itertools;

use super::Generator;
use super::calls::{Callable, Form};
use crate::ty::{Binding, Head, STR, Ty, angled, substitute_all, unify_all};

/// `R0`, by which a value of any type that implements it is observed.
pub const SUM: Bound = Bound { of: 0, args: Vec::new() };

#[derive(Clone)]
pub struct Bound {
    pub of: usize,
    pub args: Vec<Ty>,
}

/// The bounds of each type parameter.
pub type Generics = Vec<Vec<Bound>>;

pub struct Trait {
    params: usize,
    /// Among the callables. Their first type parameter is `Self`, and the trait's own follow.
    methods: Range<usize>,
}

pub struct Impl {
    pub implements: Bound,
    pub head: Head,
    pub generics: Generics,
}

/// `<T1: R0 + R2<i64>, T2>`, for the parameters from `first` on.
pub fn parameter_list(generics: &Generics, first: usize) -> String {
    let parameter = |(index, bounds): (usize, &Vec<Bound>)| match bounds.iter().join(" + ") {
        bounds if bounds.is_empty() => format!("T{index}"),
        bounds => format!("T{index}: {bounds}"),
    };
    angled("", &generics.iter().enumerate().skip(first).map(parameter).collect_vec())
}

impl std::fmt::Display for Bound {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "R{}{}", self.of, angled("", &self.args))
    }
}

impl Generator<'_> {
    pub(super) fn declare_sum_trait(&mut self) {
        self.traits.push(Trait { params: 0, methods: 0..0 });
        self.builtin_types().iter().for_each(|ty| self.implement_sum(ty));
    }

    fn builtin_types(&self) -> Vec<Ty> {
        self.prims.iter().cloned().chain([STR]).collect()
    }

    pub(super) fn declare_trait(&mut self) {
        let (index, params, first) = (self.traits.len(), self.dice.pick(&[0, 0, 1]), self.callables.len());
        let bound = Bound { of: index, args: Ty::params(params + 1).split_off(1) };
        let mut generics = vec![Vec::new(); params + 1];
        generics[0].push(bound.clone());
        let mut text = format!("trait {bound} {{\n");
        for _ in 0..self.dice.range(1..=3) {
            self.enter(generics.clone());
            let method =
                self.signature(Form::Method { owner_params: params + 1, of_trait: Some(index) }, &[Ty::param(0)]);
            text += &format!("{};\n", self.heading(&method, false).replace("T0", "Self"));
            self.callables.push(method);
        }
        self.emit(&(text + "}"));
        self.traits.push(Trait { params, methods: first..self.callables.len() });
        let declared = (0..self.named.len()).map(|index| self.declared(index));
        let mut types = self.builtin_types().into_iter().chain(declared).collect_vec();
        // One or two impls are dispatched in another way than many.
        for _ in 0..self.dice.range(1..=4) {
            self.implement(index, &types.swap_remove(self.dice.range(0..=types.len() - 1)));
        }
    }

    pub(super) fn implement(&mut self, index: usize, ty: &Ty) {
        let generics = self.extend_generics(Vec::new(), ty.args.len(), index + 1);
        self.enter(generics.clone());
        let args = (0..self.traits[index].params).map(|_| self.any_type(1)).collect_vec();
        let implements = Bound { of: index, args };
        let mut text = format!("impl{} {implements} for {ty} {{\n", parameter_list(&generics, 0));
        let all_args = [std::slice::from_ref(ty), &implements.args].concat();
        for method in self.traits[index].methods.clone() {
            let form = Form::Method { owner_params: generics.len(), of_trait: Some(index) };
            let method = Callable { form, generics: generics.clone(), ..self.callables[method].at(&all_args) };
            self.enter(generics.clone());
            (self.scope.horizon, self.scope.implementing) = (self.traits[index].methods.start, Some(index));
            text += self.attribute();
            text += &self.definition(&method, 1);
        }
        self.emit(&(text + "}"));
        self.impls.push(Impl { implements, head: ty.head, generics });
    }

    /// Adds parameters with bounds among the first `traits` traits. A bound's arguments are later parameters, or
    /// else what one impl has, so that some type meets it.
    pub(super) fn extend_generics(&self, mut generics: Generics, added: usize, traits: usize) -> Generics {
        let count = generics.len() + added;
        for param in generics.len()..count {
            let bound = |of: usize| {
                let is_usable = |it: &&Impl| it.implements.of == of && it.implements.args.iter().all(Ty::is_concrete);
                let args = match self.traits[of].params {
                    0 => Vec::new(),
                    _ if param + 1 < count => vec![Ty::param(param + 1)],
                    _ => self.dice.recent(self.impls.iter().filter(is_usable))?.implements.args.clone(),
                };
                Some(Bound { of, args })
            };
            let sum = self.dice.percent(65).then_some(SUM);
            let other = self.dice.recent(1..traits).filter(|_| self.dice.percent(60)).and_then(bound);
            generics.push(sum.into_iter().chain(other).collect());
        }
        generics
    }

    /// The trait's arguments, if the type implements it.
    pub(super) fn implementation(&self, ty: &Ty, of: usize) -> Option<Vec<Ty>> {
        if let Head::Param(index) = ty.head {
            return self.scope.generics[index].iter().find(|bound| bound.of == of).map(|bound| bound.args.clone());
        }
        let found = self.impls.iter().find(|it| it.implements.of == of && it.head == ty.head)?;
        let args = self.solve(&found.generics, ty.args.iter().cloned().map(Some).collect(), 0)?;
        Some(substitute_all(&found.implements.args, &args))
    }

    /// Chooses the arguments that are still open, and checks all bounds.
    pub(super) fn solve(&self, generics: &Generics, mut binding: Binding, depth: u32) -> Option<Vec<Ty>> {
        for (index, bounds) in generics.iter().enumerate() {
            let ty = match binding[index].clone() {
                Some(ty) => ty,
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

    /// A type that is likely to meet the bounds.
    fn candidate(&self, bounds: &[Bound], depth: u32) -> Option<Ty> {
        let Some(bound) = bounds.last().filter(|bound| bound.of != SUM.of && self.dice.percent(70)) else {
            return Some(self.any_type(depth));
        };
        let is_usable = |it: &&Impl| it.implements.of == bound.of && (depth > 0 || it.generics.is_empty());
        let found = self.dice.recent(self.impls.iter().filter(is_usable))?;
        let args = self.solve(&found.generics, vec![None; found.generics.len()], depth.saturating_sub(1))?;
        Some(Ty { head: found.head, args })
    }
}
