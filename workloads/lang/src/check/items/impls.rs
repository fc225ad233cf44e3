//! Declares the headers of impls, and enforces the rules that keep a constructor to one impl of a trait.
//!
//! A signature may name an impl's associated type, so every impl has its place before any is read, and each is read
//! when it is first needed.

use itertools::Itertools;

use crate::check::bounds::Obligation;
use crate::check::terms::Term;
use crate::check::written::Omitted;
use crate::check::{Checked, Checker, Reported};
use crate::syntax::{Extent, ast};
use crate::tree::{AdtOrigin, ImplId, Program, TraitId, TraitOrigin, TraitRef, UnitId};
use crate::types::{Head, Tys};

impl<'s> Checker<'s> {
    pub fn place_impls(&mut self) {
        self.for_each(|unit| &unit.impls, |this, item| this.names.lacks_impl |= this.place_impl(item).is_err());
        let Program { adts, impls, .. } = &mut self.program;
        for adt in adts {
            adt.impls.sort_by_key(|&id| &self.units[impls[id].span.unit].source.name);
        }
    }

    fn place_impl(&mut self, item: &'s ast::Impl) -> Checked<()> {
        let errors = self.errors;
        self.declare_params(item.generics.iter().map(|param| param.name));
        let written = self.written_type(&item.self_ty);
        if self.errors > errors {
            return Err(Reported);
        }
        let (head, in_order) = self.impl_head(item, written)?;
        let of_trait = item.of_trait.as_ref().map(|bound| self.trait_of(bound)).transpose()?;
        self.check_place(item, head, of_trait)?;
        let self_ty = self.at_own_params(head);
        let (self_ty, of_trait) =
            (self.terms.closed(self_ty), of_trait.map(|id| TraitRef { id, args: Tys::default() }));
        let id = self.add_impl(Vec::new(), self_ty, of_trait, item.header);
        self.names.impls.push((id, item));
        self.names.unread_impls.insert(id, Some((item, in_order)));
        Ok(())
    }

    /// The constructor, and the impl's parameters with those first that the type lists, in its order.
    fn impl_head(&mut self, item: &'s ast::Impl, self_ty: Term) -> Checked<(Head, Vec<&'s ast::TypeParam>)> {
        let head = self.terms.head(self_ty).ok_or(Reported)?;
        if !matches!(head, Head::Prim(_) | Head::Str | Head::Adt(_)) {
            let message = "an impl is for a primitive, `str`, a tuple, or a struct, enum or class";
            return Err(self.error(item.self_ty.at, message, "none of those"));
        }
        let mut others = item.generics.iter().map(Some).collect_vec();
        let listed = self.terms.args(self_ty).into_iter().map(|arg| match self.terms.head(arg) {
            Some(Head::Param(index)) => others[index as usize].take(),
            _ => None,
        });
        let Some(mut in_order) = listed.collect::<Option<Vec<_>>>() else {
            let message = "an impl's type is applied to the impl's parameters, each once";
            return Err(self.error(item.self_ty.at, message, "an impl serves every instance of its type"));
        };
        in_order.extend(others.into_iter().flatten());
        Ok((head, in_order))
    }

    fn check_place(&mut self, item: &ast::Impl, head: Head, of_trait: Option<TraitId>) -> Checked<()> {
        let here = |unit: UnitId| unit == self.scope.unit_id;
        let adt = if let Head::Adt(id) = head { Some(&self.program.adts[id]) } else { None };
        let owns_type = adt.is_some_and(|adt| adt.origin == AdtOrigin::Written && here(adt.span.unit));
        let (message, label) = match of_trait.map(|id| &self.program.traits[id]) {
            None if !owns_type => ("an inherent impl stands in its type's unit".into(), "implement a trait instead"),
            Some(it) if it.origin != TraitOrigin::Written => {
                (format!("a program cannot implement `{}`", it.name), "write the methods `add`, `less` and so on")
            }
            Some(it) if !owns_type && !here(it.span.unit) => {
                ("a trait impl stands in the type's unit or the trait's".into(), "this unit defines neither")
            }
            Some(it) if it.impls.contains_key(&head) => {
                (format!("`{}` implements `{}` twice", self.text(item.self_ty.at), it.name), "the second impl")
            }
            _ => return Ok(()),
        };
        Err(self.error(item.header, message, label))
    }

    /// Whether a type has an impl of the trait in its own unit, so that no program has the type without it.
    pub fn stands_with_type(&self, of: TraitId, head: Head) -> bool {
        let (Head::Adt(adt), Some(id)) = (head, self.program.impl_of(of, head)) else { return false };
        let adt = &self.program.adts[adt];
        adt.origin == AdtOrigin::Written && adt.span.unit == self.program.impls[id].span.unit
    }

    /// Makes sure that an impl, which is needed at `at`, has its generics and its trait's arguments.
    pub fn read_impl(&mut self, id: ImplId, at: Extent) -> Checked<()> {
        let Some(unread) = self.names.unread_impls.get_mut(&id) else { return Ok(()) };
        let Some((item, in_order)) = unread.take() else {
            self.names.lacks_impl = true;
            return Err(self.error(at, "an impl's header is defined in terms of itself", "this needs that impl"));
        };
        self.aside(self.program.impls[id].span.unit, |this| this.declare_impl_header(id, item, &in_order));
        self.names.unread_impls.remove(&id);
        Ok(())
    }

    fn declare_impl_header(&mut self, id: ImplId, item: &'s ast::Impl, in_order: &[&'s ast::TypeParam]) {
        let self_ty = Term::Known(self.program.impls[id].self_ty);
        self.declare_params(in_order.iter().map(|param| param.name));
        self.scope.self_ty = Some(self_ty);
        let bounded = in_order.iter().map(|param| &param.bounds[..]).enumerate().collect_vec();
        self.declare_bounds(&bounded, &item.predicates, item.header);
        self.program.impls[id].generics = self.generics_in_scope();
        self.check_fixed(id, in_order);
        match (&item.of_trait, self.program.impls[id].of_trait.as_ref()) {
            (Some(bound), Some(&TraitRef { id: of, .. })) => self.declare_trait_args(id, of, item, bound),
            _ => {
                for member in &item.associated {
                    self.error(member.name, "an inherent impl has no associated types", "write an alias beside it");
                }
            }
        }
        self.names.impl_headers.insert(id, self.scope.header());
    }

    /// Each parameter is an argument of the type, or of a bound of a parameter that is fixed in turn.
    fn check_fixed(&mut self, id: ImplId, in_order: &[&ast::TypeParam]) {
        let (types, generics) = (&self.terms.types, &self.program.impls[id].generics);
        let mut pending = (0..types.args(self.program.impls[id].self_ty).len()).collect_vec();
        if pending.len() == generics.len() {
            return;
        }
        let mut is_fixed = vec![false; generics.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_fixed[index], true) {
                let args = generics[index].bounds.iter().flat_map(|bound| bound.args.iter());
                pending.extend(args.flat_map(|&arg| types.params_in(arg)).map(|index| index as usize));
            }
        }
        if let Some((param, _)) = in_order.iter().zip(&is_fixed).find(|&(_, &is_fixed)| !is_fixed) {
            let message = format!("nothing fixes the impl's parameter `{}`", self.text(param.name));
            self.missing(param.name, message, "neither its type nor a bound of another parameter has it");
        }
        self.names.lacks_impl |= is_fixed.contains(&false);
    }

    fn declare_trait_args(&mut self, id: ImplId, of: TraitId, item: &'s ast::Impl, bound: &ast::Bound) {
        if self.read_trait(of, bound.of.name).is_err() {
            return;
        }
        let args = self.open_trait_args(of, Term::Known(self.program.impls[id].self_ty));
        self.scope.implementing = Some((of, args.clone()));
        self.names.lacks_impl |= self.fit_trait_args(of, &args, &bound.of, Omitted::Refused).is_err();
        self.define_associated(of, &args, item);
        // The other associated types, such as a supertrait's, are those of the impls that these bounds ask for.
        let errors = self.errors;
        self.require_implied(of, &args, item.header, |implied| !implied.args.is_empty());
        if self.errors == errors && args.iter().any(|&arg| self.terms.resolve(arg).is_err()) {
            self.missing(item.header, "an associated type is defined in terms of itself".into(), "in this impl");
        }
        self.program.impls[id].of_trait = Some(TraitRef { id: of, args: self.terms.closed_all(&args[1..]) });
        self.scope.implementing = Some((of, args.iter().map(|&arg| self.terms.lasting(arg)).collect()));
    }

    fn define_associated(&mut self, of: TraitId, args: &[Term], item: &'s ast::Impl) {
        let trait_name = self.program.traits[of].name.clone();
        let mut is_given = vec![false; args.len()];
        for member in &item.associated {
            let name = self.text(member.name);
            match self.names.associated.get(&(of, name)) {
                None => {
                    let message = format!("`{trait_name}` has no associated type `{name}`");
                    self.error(member.name, message, "not declared in the trait");
                }
                Some(&position) if std::mem::replace(&mut is_given[position], true) => {
                    self.duplicate("associated type", member.name);
                }
                Some(&position) if !member.params.is_empty() => {
                    self.error(member.params[0], "an associated type has no parameters", "not allowed here");
                    self.terms.unify(args[position], Term::Error);
                }
                Some(&position) => {
                    let ty = self.defined_type(member);
                    self.fit(ty, args[position], member.ty.at);
                }
            }
        }
        for position in (0..args.len()).filter(|&position| !is_given[position]) {
            let param = &self.program.traits[of].generics[position];
            let name = param.associated_name().unwrap_or_default();
            if self.names.associated.get(&(of, name)) == Some(&position) {
                let message = format!("this impl of `{trait_name}` lacks the type `{name}`");
                self.error(item.header, message, format!("add `type {name} = ...;`"));
                self.terms.unify(args[position], Term::Error);
            }
        }
    }

    /// Asks for those of the supertraits and of the associated types' bounds that `selects` accepts.
    pub fn require_implied(&mut self, of: TraitId, args: &[Term], at: Extent, selects: fn(&TraitRef) -> bool) {
        for (index, &subject) in args.iter().enumerate() {
            let bounds = &self.program.traits[of].generics[index].bounds[usize::from(index == 0)..];
            for implied in bounds.iter().filter(|implied| selects(implied)).cloned().collect_vec() {
                let mut implied_args = self.terms.instantiate_all(&implied.args, args);
                implied_args.insert(0, subject);
                self.oblige(Obligation::new(implied.id, &implied_args, at));
            }
        }
        self.report_unmet_bounds_as(Some("a supertrait or the bound of an associated type asks for it"));
    }

    /// Reports that a member or an impl does not exist, unless that may be because one was dropped.
    pub fn missing(&mut self, at: Extent, message: String, label: &str) -> Reported {
        if self.names.lacks_impl { self.hidden_error() } else { self.error(at, message, label) }
    }
}
