//! Functions and methods, and calls of them.

use itertools::Itertools;

use super::traits::Generics;
use super::{Generator, POLYMORPHIC_RECURSION};
use crate::ty::{Head, Ty, angled, substitute_all, unify_all};

#[derive(Clone, PartialEq)]
pub enum Form {
    Free,
    /// A free function with a first parameter `fuel`, which is not among its `params`.
    Recursive,
    /// The same, but its only call of itself is its result, so it can afford much fuel.
    TailRecursive,
    /// A member without `self`.
    Associated(Ty),
    /// The first `owner_params` type parameters follow from the receiver.
    Method {
        owner_params: usize,
        of_trait: Option<usize>,
    },
}

#[derive(Clone)]
pub struct Callable {
    pub name: String,
    pub form: Form,
    pub generics: Generics,
    pub params: Vec<Ty>,
    pub result: Ty,
    pub is_inline: bool,
}

impl Callable {
    /// How many of the type parameters are those of its impl or trait.
    pub fn owner_params(&self) -> usize {
        match &self.form {
            Form::Free | Form::Recursive | Form::TailRecursive => 0,
            Form::Associated(owner) => owner.args.len(),
            Form::Method { owner_params, .. } => *owner_params,
        }
    }

    pub fn takes_fuel(&self) -> bool {
        matches!(self.form, Form::Recursive | Form::TailRecursive)
    }

    /// With the signature of one instance.
    pub fn at(&self, args: &[Ty]) -> Callable {
        Callable { params: substitute_all(&self.params, args), result: self.result.substitute(args), ..self.clone() }
    }
}

impl Generator<'_> {
    /// Type arguments at which the callable may be called here, giving `want` if that is asked for.
    pub(super) fn instance(&self, index: usize, want: Option<&Ty>) -> Option<Vec<Ty>> {
        let callable = &self.callables[index];
        let mut binding = vec![None; callable.generics.len()];
        want.is_none_or(|want| callable.result.unify(want, &mut binding)).then_some(())?;
        let args = self.solve(&callable.generics, binding, 2)?;
        let is_in_sight = if self.scope.recursive == Some(index) {
            let may_grow =
                |ty: &Ty| self.needs == Some(POLYMORPHIC_RECURSION) && self.weight(ty) < 3 * self.weight(&Ty::param(0));
            args.iter().all(|ty| ty.is_param() || ty.is_concrete() || may_grow(ty))
        } else if index < self.scope.horizon {
            true
        } else {
            let is_own = |of_trait: Option<usize>| of_trait.is_some() && of_trait == self.scope.implementing;
            matches!(callable.form, Form::Method { of_trait, .. } if is_own(of_trait)) && args[0].is_param()
        };
        let can_pass = || self.can_make_all(&substitute_all(&callable.params, &args));
        (is_in_sight && args.iter().all(|ty| self.is_modest(ty)) && can_pass()).then_some(args)
    }

    /// A call and its type.
    pub(super) fn any_call(&mut self, want: Option<&Ty>, depth: i32) -> Option<(String, Ty)> {
        let attempt = |_| self.dice.recent(0..self.callables.len()).and_then(|it| Some((it, self.instance(it, want)?)));
        let (index, args) = (0..4).find_map(attempt)?;
        Some(self.call(index, &args, depth))
    }

    pub(super) fn call(&mut self, index: usize, args: &[Ty], depth: i32) -> (String, Ty) {
        let callable = self.callables[index].at(args);
        let mut values = self.expressions(&callable.params, depth - 1);
        let is_passed =
            |param| self.callables[index].params.iter().any(|ty| ty.mentions(&|head| head == Head::Param(param)));
        let is_inferred = (0..args.len()).all(is_passed) && self.dice.percent(50);
        let own_args = if is_inferred { String::new() } else { angled("::", &args[callable.owner_params()..]) };
        let prefix = match &callable.form {
            Form::Free => String::new(),
            Form::Recursive | Form::TailRecursive => {
                let most = if callable.form == Form::TailRecursive && self.dice.percent(20) { 140 } else { 3 };
                values.insert(0, if index >= self.scope.horizon { "fuel - 1".to_owned() } else { self.small(0, most) });
                String::new()
            }
            Form::Associated(owner) => format!("{}::", owner.substitute(args).path()),
            Form::Method { .. } => format!("({}).", values.remove(0)),
        };
        (format!("{prefix}{}{own_args}({})", callable.name, values.join(", ")), callable.result)
    }

    /// A call of a function value that is in scope, and its type.
    pub(super) fn indirect_call(&mut self, want: Option<&Ty>, depth: i32) -> Option<(String, Ty)> {
        let callee = self.place_where(|place| {
            let signature = place.ty.args.split_last().filter(|_| place.ty.head == Head::Fn);
            signature
                .is_some_and(|(result, params)| want.is_none_or(|want| want == result) && self.can_make_all(params))
        })?;
        let (result, params) = callee.ty.args.split_last()?;
        Some((format!("({})({})", callee.text, self.expressions(params, depth - 1).join(", ")), result.clone()))
    }

    /// The name of a free function that has this function type.
    pub(super) fn function_value(&self, ty: &Ty) -> Option<String> {
        let fitting = self.callables[..self.scope.horizon].iter().filter(|it| it.form == Form::Free).filter_map(|it| {
            let mut binding = vec![None; it.generics.len()];
            let signature = it.params.iter().chain([&it.result]).cloned().collect_vec();
            unify_all(&signature, &ty.args, &mut binding).then_some(())?;
            let args = self.solve(&it.generics, binding, 1).filter(|args| args.iter().all(|ty| self.is_modest(ty)))?;
            Some(format!("{}{}", it.name, angled("::", &args)))
        });
        self.dice.recent(fitting)
    }

    /// The type of an instance of a free function.
    pub(super) fn function_type(&self) -> Option<Ty> {
        let index =
            self.dice.recent((0..self.scope.horizon).filter(|&index| self.callables[index].form == Form::Free))?;
        let Callable { mut params, result, .. } = self.callables[index].at(&self.instance(index, None)?);
        params.push(result);
        Some(Ty { head: Head::Fn, args: params }).filter(|ty| self.can_make(ty))
    }
}
