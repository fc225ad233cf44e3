//! Replaces one instance of a function, a member, a trait's method or a static.
//!
//! The instance is one at primitives, since other code is likeliest to reach such a one.

use itertools::Itertools;

use super::Generator;
use super::bounds::Generics;
use super::calls::{Callable, Form};
use crate::ty::{TraitName, Ty, angled, substitute_all};

impl Generator<'_> {
    pub(super) fn declare_specializations(&mut self) {
        let texts = [self.specialized_callable(), self.specialized_trait_method(), self.specialized_static()];
        texts.into_iter().flatten().for_each(|text| self.emit(&format!("specialize {text}")));
    }

    fn primitive_args(&mut self, generics: &Generics) -> Option<Vec<Ty>> {
        self.enter(Vec::new());
        (0..20).find_map(|_| self.solve(generics, vec![None; generics.len()], 0))
    }

    /// The definition of an instance, whose body calls only what is before `horizon`.
    fn replacement(&mut self, instance: Callable, name: String, horizon: usize) -> String {
        let form = match instance.form {
            Form::Method { .. } => Form::Method { owner_params: 0, of_trait: None },
            _ => Form::Free,
        };
        self.scope.horizon = horizon;
        self.definition(&mut Callable::new(name, form, Vec::new(), instance.params, instance.result), 2)
    }

    fn specialized_callable(&mut self) -> Option<String> {
        let is_fit = |it: &Callable| match it.form {
            _ if it.generics.is_empty() || it.is_inline => false,
            Form::Free => it.can_be_named(),
            Form::Associated(_) | Form::Method { of_trait: None, .. } => it.own_params() == 0,
            _ => false,
        };
        let index = self.dice.recent(self.callables.iter().positions(is_fit))?;
        let args = self.primitive_args(&self.callables[index].generics.clone())?;
        let instance = self.callables[index].at(&args);
        let name = match &instance.form {
            Form::Free => format!("{}{}", instance.name, angled("", &args)),
            Form::Associated(owner) => format!("{}::{}", owner.substitute(&args).path(), instance.name),
            _ => format!("{}::{}", instance.params[0].path(), instance.name),
        };
        Some(self.replacement(instance, name, index))
    }

    fn specialized_trait_method(&mut self) -> Option<String> {
        let methods = self.impls.iter().flat_map(|it| it.replaceable.iter().map(move |&method| (it, method)));
        let fitting =
            methods.filter(|&(it, method)| !it.generics.is_empty() && self.callables[method].own_params() == 0);
        let (found, method) = self.dice.recent(fitting)?;
        let (head, generics, implements) = (found.head, found.generics.clone(), found.implements.clone());
        let TraitName::Written { index, .. } = implements.of else { return None };
        let ty = Ty { head, args: self.primitive_args(&generics)? };
        let args = [vec![ty.clone()], substitute_all(&implements.args, &ty.args)].concat();
        let instance = self.callables[method].at(&args);
        let name = format!("{}::{}", implements.of.qualify(&args), instance.name);
        Some(self.replacement(instance, name, self.traits[index].methods.start))
    }

    fn specialized_static(&mut self) -> Option<String> {
        let (owner, generics, name) = self.dice.recent(&self.generic_statics)?.clone();
        let owner = owner.substitute(&self.primitive_args(&generics)?);
        Some(format!("static {}::{name}: i64 = 100;", owner.path()))
    }
}
