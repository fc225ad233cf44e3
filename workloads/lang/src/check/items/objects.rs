//! `dyn` types: which traits have them, and the impls that make one a type like any other.

use rustc_hash::FxHashMap;

use super::built_in::TUPLE_FIELDS;
use crate::check::bounds::Obligation;
use crate::check::terms::Term;
use crate::check::written::Omitted;
use crate::check::{Checked, Checker};
use crate::syntax::Extent;
use crate::syntax::ast::Bound;
use crate::tree::{TraitId, TraitOrigin, TraitRef, TypeParam};
use crate::types::{Head, Ty};

impl Checker<'_> {
    pub fn object_type(&mut self, bound: &Bound, at: Extent) -> Checked<Term> {
        let id = self.read_trait_of(bound)?;
        match self.program.traits[id].origin {
            TraitOrigin::Written => {}
            TraitOrigin::Fn => return Err(self.error(at, "Gen has no `dyn Fn`", "write the type `fn(A, B) -> R`")),
            TraitOrigin::Number => return Err(self.error(at, "`Number` has no `dyn`", "write a type parameter")),
        }
        let mut args = self.open_trait_args(id, Term::Error);
        let fixed = self.fit_bound(id, &args, bound, Omitted::Refused)?;
        for (param, arg) in self.program.traits[id].generics.iter().zip(&args) {
            if let Some(name) = param.associated_name().filter(|_| !fixed.contains(arg)) {
                let label = format!("write `dyn {}<{name} = ...>`", self.text(bound.of.name));
                return Err(self.error(at, format!("a `dyn` type says what its `{name}` is"), label));
            }
        }
        args[0] = self.terms.apply(Head::Dyn(id), &args[1..]);
        // The associated types of those that are written follow from their impls.
        for index in 1..args.len() {
            for implied in self.program.traits[id].generics[index].bounds.clone() {
                let mut implied_args = self.terms.instantiate_all(&implied.args, &args);
                if implied_args.iter().any(|&arg| self.terms.class(arg).is_some()) {
                    implied_args.insert(0, args[index]);
                    self.oblige(Obligation::new(implied.id, &implied_args, at));
                }
            }
        }
        self.names.objects.push((self.span(at), id));
        if self.program.impl_of(id, Head::Dyn(id)).is_none() {
            self.implement_for_object(id, at);
        }
        Ok(self.terms.apply(Head::Dyn(id), &args[1..]))
    }

    /// Makes each tuple, and the `dyn` of each trait that has one, whether or not the program mentions it.
    pub fn make_every_built_in_type(&mut self) {
        self.enter_unit(self.program.root);
        for length in 2..=TUPLE_FIELDS.len() {
            self.tuple_adt(length, Extent::default());
        }
        for id in self.program.traits.indices() {
            if self.program.impl_of(id, Head::Dyn(id)).is_none() && self.object_fault(id).is_none() {
                self.implement_for_object(id, Extent::default());
            }
        }
    }

    fn implement_for_object(&mut self, id: TraitId, at: Extent) {
        let self_ty = self.at_own_params(Head::Dyn(id));
        let self_ty = self.terms.closed(self_ty);
        let types = &mut self.terms.types;
        let args: Vec<Ty> = [self_ty].iter().chain(types.args(self_ty).iter()).copied().collect();
        let mut generics: Vec<TypeParam> = self.program.traits[id].generics.clone();
        for bound in generics.iter_mut().flat_map(|param| &mut param.bounds) {
            bound.args = types.substitute_all(&bound.args, &args);
        }
        for of_trait in generics.remove(0).bounds {
            self.add_built_in_impl(generics.clone(), self_ty, of_trait, at);
        }
    }

    /// Adds the types that [`reach::dyn_methods`](crate::reach::dyn_methods) finds in the program's table.
    pub fn intern_supertraits(&mut self, object: Ty) {
        let types = &mut self.terms.types;
        let Head::Dyn(id) = types.head(object) else { return };
        let args: Vec<Ty> = [object].iter().chain(types.args(object).iter()).copied().collect();
        self.program.traits[id].supertraits().iter().for_each(|bound| _ = types.substitute_all(&bound.args, &args));
    }

    /// Reports each `dyn` of a trait whose methods do not allow one.
    pub fn check_objects(&mut self) {
        let mut faults = FxHashMap::default();
        for (span, id) in std::mem::take(&mut self.names.objects) {
            if let Some(fault) = faults.entry(id).or_insert_with(|| self.object_fault(id)) {
                self.error_at(span, format!("`{}` has no `dyn` type", self.program.traits[id].name), &fault);
            }
        }
    }

    fn object_fault(&self, id: TraitId) -> Option<String> {
        self.program.traits[id].generics[0].bounds.iter().find_map(|TraitRef { id, args }| {
            let of = &self.program.traits[*id];
            if of.origin != TraitOrigin::Written {
                return Some("it has a built-in supertrait".to_owned());
            }
            if args.iter().any(|&arg| self.names_self(arg)) {
                return Some(format!("its supertrait `{}` has `Self` for an argument", of.name));
            }
            let mut methods = (0..).zip(&of.methods);
            let (_, method) =
                methods.find(|(index, it)| !it.in_object && !self.names.provided.contains_key(&(*id, *index)))?;
            let fault = match (method.has_self, method.generics.is_empty()) {
                (false, _) => "takes no `self`",
                (true, false) => "has type parameters",
                (true, true) => "names `Self`",
            };
            Some(format!("`{}::{}` has no body and {fault}", of.name, method.name))
        })
    }

    /// For a type in a trait.
    pub fn names_self(&self, ty: Ty) -> bool {
        self.terms.types.params_in(ty).any(|index| index == 0)
    }
}
