//! Declares traits: first their generics, when a bound needs them, and then their methods.

use crate::check::names::{Item, Member};
use crate::check::{Checked, Checker};
use crate::syntax::{Extent, ast};
use crate::tree::{FnOrigin, ParamKind, Trait, TraitId, TraitMethod, TraitOrigin, TypeParam};
use crate::types::Ty;

impl<'s> Checker<'s> {
    pub fn name_trait(&mut self, item: &'s ast::Trait) {
        let (name, span, origin) = (self.text(item.name).into(), self.span(item.name), TraitOrigin::Written);
        let (generics, methods, impls) = Default::default();
        let id = self.program.traits.push(Trait { name, span, origin, generics, methods, impls });
        self.define(item.name, Item::Trait(id));
        self.names.unread_traits.insert(id, Some(item));
        for (position, associated) in (1 + item.params.len()..).zip(&item.associated) {
            let name = self.text(associated.name);
            if *self.names.associated.entry((id, name)).or_insert(position) == position {
                self.names.associating.entry(name).or_default().push(id);
            } else {
                self.duplicate("associated type", associated.name);
                self.names.lacks_impl = true;
            }
        }
    }

    /// Makes sure that a trait, which is named at `at`, has its generics.
    pub fn read_trait(&mut self, id: TraitId, at: Extent) -> Checked<()> {
        let Some(unread) = self.names.unread_traits.get_mut(&id) else { return Ok(()) };
        let Some(item) = unread.take() else {
            self.names.lacks_impl = true;
            return Err(self.cycle(at, "supertraits and the bounds of associated types form no cycle"));
        };
        self.aside(self.program.traits[id].span.unit, |this| this.declare_trait_generics(id, item));
        self.names.unread_traits.remove(&id);
        Ok(())
    }

    fn declare_trait_generics(&mut self, id: TraitId, item: &'s ast::Trait) {
        self.scope.push_param("Self");
        self.scope.self_ty = Some(self.param(0));
        self.declare_params(item.params.iter().copied());
        let mut bounded = vec![(0, &item.supertraits[..])];
        for associated in &item.associated {
            let name = format!("Self::{}", self.text(associated.name));
            bounded.push((self.scope.push_unnamed(name.into(), ParamKind::Associated) as usize, &associated.bounds));
        }
        // The bounds may name its own associated types, and they add further ones.
        let own = self.first_params(self.scope.params.len());
        self.scope.params[0].bounds.push((id, own[1..].into()));
        self.declare_bounds(&bounded, &item.predicates, item.name);
        self.scope.params[0].bounds[0].1 = self.first_params(self.scope.params.len())[1..].into();
        self.program.traits[id].generics = self.generics_in_scope();
        self.names.trait_headers.insert(id, self.scope.header());
    }

    pub fn declare_methods(&mut self, id: TraitId, item: &'s ast::Trait) {
        _ = self.read_trait(id, item.name);
        let header = self.names.trait_headers.remove(&id).expect("the trait has been read");
        self.scope.replace_header(header);
        for method in &item.methods {
            let name = self.text(method.name);
            if self.names.trait_methods.contains_key(&(id, name)) {
                self.duplicate("method", method.name);
                self.names.lacks_impl = true;
                continue;
            }
            let member = self.declare_method(id, method);
            self.names.trait_methods.insert((id, name), member);
        }
    }

    fn declare_method(&mut self, id: TraitId, method: &'s ast::Function) -> Member {
        let index = self.program.traits[id].methods.len() as u32;
        let (generics, types, result) = if method.is_provided {
            let function = self.declare_function(method, None, FnOrigin::Provided(id));
            if method.is_generic() || !method.predicates.is_empty() {
                return Member::Function(function);
            }
            self.names.provided.insert((id, index), function);
            (Vec::new(), self.program.functions[function].params.clone(), self.program.functions[function].result)
        } else {
            self.required_signature(id, method)
        };
        let in_object = method.has_self
            && generics.is_empty()
            && !types[1..].iter().chain([&result]).any(|&ty| self.names_self(ty));
        let params = method.params.iter().map(|param| self.text(param.pattern.at).into()).zip(types).collect();
        let (name, has_self) = (self.text(method.name).into(), method.has_self);
        self.program.traits[id].methods.push(TraitMethod { name, has_self, generics, params, result, in_object });
        Member::Method(index)
    }

    /// The own generics, the parameters and the result of a method that has no body.
    fn required_signature(&mut self, id: TraitId, method: &'s ast::Function) -> (Vec<TypeParam>, Vec<Ty>, Ty) {
        let (outer, count) = (self.scope.header(), self.scope.params.len());
        let bounded = self.declare_own_params(method);
        self.declare_bounds(&bounded, &method.predicates, method.name);
        let (params, result) = self.signature(method);
        self.report_unmet_bounds();
        let mut generics = self.generics_in_scope();
        let own = generics.split_off(count);
        let mut of_trait = generics.iter().zip(&self.program.traits[id].generics);
        let grown = of_trait.find(|(now, before)| now.bounds.len() > before.bounds.len());
        if let Some(predicate) = grown.and_then(|(param, _)| {
            method.predicates.iter().find(|predicate| self.text(predicate.subject.at) == param.name)
        }) {
            let label = "give the method a body, or put the bound on the trait";
            self.error(predicate.subject.at, "a method without a body bounds only its own type parameters", label);
            self.names.lacks_impl = true;
        }
        self.scope.replace_header(outer);
        (own, params, result)
    }
}
