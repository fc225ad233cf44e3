//! Functions and methods, and calls of them.

use itertools::Itertools;

use super::bounds::{Generics, is_callee};
use super::scope::Access;
use super::topics::Topic;
use super::types::{Kind, OPTION};
use super::{Generator, POLYMORPHIC_RECURSION};
use crate::ty::{Head, TraitName, Ty, angled, substitute_all, unify_all};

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
    /// A trait's method without `self`.
    Static {
        owner_params: usize,
        of_trait: usize,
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
    /// Whether it is a trait's method with a body.
    pub is_provided: bool,
    /// The type parameters that are written as `impl Bound` or `T::Item`, and that `::<...>` leaves out.
    pub unnamed: Vec<usize>,
}

impl Callable {
    pub fn new(name: String, form: Form, generics: Generics, params: Vec<Ty>, result: Ty) -> Callable {
        Callable { name, form, generics, params, result, is_inline: false, is_provided: false, unnamed: Vec::new() }
    }

    /// How many of the type parameters are those of its impl or trait.
    pub fn owner_params(&self) -> usize {
        match &self.form {
            Form::Free | Form::Recursive | Form::TailRecursive => 0,
            Form::Associated(owner) => owner.args.len(),
            Form::Method { owner_params, .. } | Form::Static { owner_params, .. } => *owner_params,
        }
    }

    pub fn own_params(&self) -> usize {
        self.generics.len() - self.owner_params()
    }

    fn of_trait(&self) -> Option<usize> {
        match self.form {
            Form::Method { of_trait, .. } => of_trait,
            Form::Static { of_trait, .. } => Some(of_trait),
            _ => None,
        }
    }

    /// Whether it is a free function whose instances `::<...>` can name.
    pub fn can_be_named(&self) -> bool {
        self.form == Form::Free && self.unnamed.is_empty()
    }

    /// A trait's method as an impl has it. `args` are `Self` and the trait's arguments, over the impl's `generics`.
    pub fn in_impl(&self, generics: &Generics, args: &[Ty]) -> Callable {
        let own_args = Ty::params(generics.len() + self.own_params()).split_off(generics.len());
        let args = [args, &own_args].concat();
        let own = self.generics[self.owner_params()..].iter();
        let own = own.map(|bounds| bounds.iter().map(|bound| bound.substitute(&args)).collect());
        let mut method = Callable { generics: generics.iter().cloned().chain(own).collect(), ..self.at(&args) };
        if let Form::Method { owner_params, .. } | Form::Static { owner_params, .. } = &mut method.form {
            *owner_params = generics.len();
        }
        method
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
            let may_grow = |ty: &Ty| {
                self.needs.contains(&POLYMORPHIC_RECURSION) && self.weight(ty) < 3 * self.weight(&Ty::param(0))
            };
            args.iter().all(|ty| ty.is_param() || ty.is_concrete() || may_grow(ty))
        } else if index < self.scope.horizon {
            true
        } else {
            callable.of_trait().is_some_and(|of| Some(of) == self.scope.implementing) && args[0].is_param()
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
        let mut values = Vec::new();
        let takes_closure = callable.generics.last().is_some_and(|bounds| is_callee(bounds));
        for (position, ty) in callable.params.iter().enumerate() {
            let is_closure = takes_closure && position + 1 == callable.params.len() && ty.head == Head::Fn;
            values.push(if is_closure { self.callee(&ty.args, depth) } else { self.expression(ty, depth - 1) });
        }
        if let Some(text) = self.operator_call(&callable, &values).filter(|_| self.dice.percent(85)) {
            return (text, callable.result);
        }
        let own_args = self.written_args(index, args);
        let qualified = callable.of_trait().map(|of| self.traits[of].name.qualify(&args[..callable.owner_params()]));
        let prefix = match &callable.form {
            Form::Free => String::new(),
            Form::Recursive | Form::TailRecursive => {
                let most = if callable.form == Form::TailRecursive && self.dice.percent(20) { 140 } else { 3 };
                values.insert(0, if index >= self.scope.horizon { "fuel - 1".to_owned() } else { self.small(0, most) });
                String::new()
            }
            Form::Associated(owner) => format!("{}::", owner.substitute(args).path()),
            Form::Static { .. } if self.dice.percent(60) && args[0].has_path() => format!("{}::", args[0].path()),
            Form::Static { .. } => qualified.unwrap_or_default() + "::",
            Form::Method { .. } => match qualified.filter(|_| self.tries(Topic::StaticMethods, 20)) {
                Some(qualified) => qualified + "::",
                None => format!("({}).", values.remove(0)),
            },
        };
        (format!("{prefix}{}{own_args}({})", callable.name, values.join(", ")), callable.result)
    }

    /// `::<...>` for a call, or often nothing where the arguments show the types.
    fn written_args(&self, index: usize, args: &[Ty]) -> String {
        let callable = &self.callables[index];
        let is_passed = |param| callable.params.iter().any(|ty| ty.mentions(&|head| head == Head::Param(param)));
        if (0..args.len()).all(is_passed) && self.dice.percent(50) {
            return String::new();
        }
        let named = (callable.owner_params()..args.len()).filter(|param| !callable.unnamed.contains(param));
        // A closure's own type has no name.
        let text =
            |param: usize| if is_callee(&callable.generics[param]) { "_".to_owned() } else { args[param].to_string() };
        angled("::", &named.map(text).collect_vec())
    }

    /// A call of a function value or a closure that is in scope, and its type.
    pub(super) fn indirect_call(&mut self, want: Option<&Ty>, depth: i32) -> Option<(String, Ty)> {
        let is_fit = |signature: Vec<Ty>| {
            let (result, params) = signature.split_last().expect("a function has a result");
            want.is_none_or(|want| want == result) && self.can_make_all(params)
        };
        let callee = self.place_where(|place| self.implementation(&place.ty, TraitName::Fn).is_some_and(is_fit))?;
        let mut params = self.implementation(&callee.ty, TraitName::Fn)?;
        let result = params.pop()?;
        Some((format!("({})({})", callee.text, self.expressions(&params, depth - 1).join(", ")), result))
    }

    /// An argument for an `Fn` bound: mostly a closure or a name, which have types of their own, or else a value.
    pub(super) fn callee(&mut self, signature: &[Ty], depth: i32) -> String {
        let ty = Ty { head: Head::Fn, args: signature.to_vec() };
        let can_return = self.nested(|this| {
            signature.split_last().is_some_and(|(result, params)| {
                params.iter().for_each(|param| this.declare("", param, Access::Read));
                this.can_make(result)
            })
        });
        if !can_return || self.can_make(&ty) && self.dice.percent(20) {
            return self.expression(&ty, depth - 1);
        }
        self.function_value(&ty).unwrap_or_else(|| self.closure(&ty, depth, self.dice.percent(50)))
    }

    /// The name of a free function or a variant that has this function type.
    pub(super) fn function_value(&self, ty: &Ty) -> Option<String> {
        let (result, params) = ty.args.split_last()?;
        let variant = self.variants(result).iter().position(|fields| fields == params && !params.is_empty());
        if let Some(index) = variant.filter(|_| self.kind(result) == Some(Kind::Enum)) {
            return Some(format!("{}::{}", result.path(), self.variant(result, index, &[] as &[&str])));
        }
        let fitting = self.callables[..self.scope.horizon].iter().filter(|it| it.can_be_named()).filter_map(|it| {
            let mut binding = vec![None; it.generics.len()];
            let signature = it.params.iter().chain([&it.result]).cloned().collect_vec();
            unify_all(&signature, &ty.args, &mut binding).then_some(())?;
            let args = self.solve(&it.generics, binding, 1).filter(|args| args.iter().all(|ty| self.is_modest(ty)))?;
            Some(format!("{}{}", it.name, angled("::", &args)))
        });
        self.dice.recent(fitting)
    }

    /// The type of an instance of a free function, or of a variant.
    pub(super) fn function_type(&self) -> Option<Ty> {
        if self.tries(Topic::Conveniences, 30) {
            let item = self.makeable_type(1);
            return Some(Ty { head: Head::Fn, args: vec![item.clone(), Ty::of(OPTION, item)] });
        }
        let index = self.dice.recent((0..self.scope.horizon).filter(|&index| self.callables[index].can_be_named()))?;
        let Callable { mut params, result, .. } = self.callables[index].at(&self.instance(index, None)?);
        params.push(result);
        Some(Ty { head: Head::Fn, args: params }).filter(|ty| self.can_make(ty))
    }
}
