//! Declares impls and their members, and enforces the rules that keep a constructor to one impl of a trait.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::names::Item;
use super::terms::{Term, TermList};
use super::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{self, TypeKind};
use crate::tree::{FnId, Impl, ImplId, Program, TraitRef, UnitId};
use crate::types::{Head, Ty};

impl<'s> Checker<'s> {
    pub fn declare_impls(&mut self) {
        self.for_each(|unit| &unit.impls, |this, item| this.names.lacks_impl |= this.declare_impl(item).is_err());
        let Program { adts, impls, .. } = &mut self.program;
        for adt in adts {
            adt.impls.sort_by_key(|&id| &self.units[impls[id].span.unit].source.name);
        }
    }

    fn declare_impl(&mut self, item: &'s ast::Impl) -> Checked<()> {
        let in_order = self.generics_in_order(item);
        self.declare_params(in_order.iter().map(|param| param.name));
        let self_term = self.written_type(&item.self_ty);
        let head = self.impl_head(item, self_term)?;
        self.scope.self_ty = Some(self_term);
        let generics = in_order.into_iter().map(|param| self.bounded(param)).collect();
        let of_trait = item.of_trait.as_ref().map(|segment| self.trait_ref(segment)).transpose()?;
        self.check_place(item, head, of_trait.as_ref())?;

        let (span, self_ty) = (self.span(item.header), self.terms.closed(self_term));
        let declared = Impl { span, generics, self_ty, of_trait: of_trait.clone(), functions: vec![], statics: vec![] };
        let id = self.program.impls.push(declared);
        if let Head::Adt(adt) = head {
            self.program.adts[adt].impls.push(id);
        }
        match of_trait {
            Some(of_trait) => self.declare_trait_members(item, id, head, &of_trait),
            None => self.declare_inherent_members(item, id, head),
        }
        Ok(())
    }

    /// The impl's parameters in the order in which its type lists them.
    fn generics_in_order(&self, item: &'s ast::Impl) -> Vec<&'s ast::TypeParam> {
        let args = if let TypeKind::Named(segment) = &item.self_ty.kind { &segment.args[..] } else { &[] };
        let positions: FxHashMap<&str, usize> = (args.iter().enumerate())
            .filter_map(
                |(at, arg)| if let TypeKind::Named(it) = &arg.kind { Some((self.text(it.name), at)) } else { None },
            )
            .collect();
        item.generics.iter().sorted_by_key(|param| positions.get(self.text(param.name))).collect()
    }

    fn impl_head(&mut self, item: &ast::Impl, self_ty: Term) -> Checked<Head> {
        let head = self.terms.head(self_ty).ok_or(Reported)?;
        if !matches!(head, Head::Prim(_) | Head::Str | Head::Adt(_)) {
            let message = "an impl is for a primitive, `str`, or a struct, enum or class";
            return Err(self.error(item.self_ty.at, message, "none of those"));
        }
        if self.arity(head) != item.generics.len() || self_ty != self.at_own_params(head) {
            let message = "an impl's type is applied to exactly the impl's parameters, each once";
            return Err(self.error(item.self_ty.at, message, "an impl serves every instance of its type"));
        }
        Ok(head)
    }

    fn check_place(&mut self, item: &ast::Impl, head: Head, of_trait: Option<&TraitRef>) -> Checked<()> {
        let here = |unit: UnitId| unit == self.scope.unit_id;
        let owns_type = matches!(head, Head::Adt(id) if here(self.program.adts[id].span.unit));
        let (message, label) = match of_trait.map(|of_trait| &self.program.traits[of_trait.id]) {
            None if !owns_type => ("an inherent impl stands in its type's unit".into(), "implement a trait instead"),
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

    fn declare_inherent_members(&mut self, item: &'s ast::Impl, id: ImplId, head: Head) {
        for member in &item.statics {
            let declared = self.declare_static(member, Some(id));
            self.program.impls[id].statics.push(declared);
            self.declare_member(head, member.name, Item::Static(declared));
        }
        for member in &item.functions {
            let declared = self.declare_function(member, Some(id));
            self.program.impls[id].functions.push(declared);
            self.declare_member(head, member.name.name, Item::Function(declared));
        }
    }

    fn declare_member(&mut self, head: Head, name: Extent, member: Item) {
        match self.names.members.entry((head, self.text(name))) {
            Entry::Vacant(entry) => _ = entry.insert(member),
            Entry::Occupied(_) => _ = self.duplicate("member", name),
        }
    }

    fn declare_trait_members(&mut self, item: &'s ast::Impl, id: ImplId, head: Head, of_trait: &TraitRef) {
        self.program.traits[of_trait.id].impls.insert(head, id);
        for member in &item.statics {
            self.error(member.name, "a trait impl holds no statics", "move it to an inherent impl");
        }
        let trait_name = self.program.traits[of_trait.id].name.clone();
        let mut functions = vec![None; self.program.traits[of_trait.id].methods.len()];
        for member in &item.functions {
            let (at, name) = (member.name.name, self.text(member.name.name));
            let function = self.declare_function(member, Some(id));
            match self.names.trait_methods.get(&(of_trait.id, name)) {
                None => _ = self.missing(at, format!("`{trait_name}` has no method `{name}`"), "not in the trait"),
                Some(&index) if functions[index as usize].is_some() => _ = self.duplicate("method", at),
                Some(&index) => {
                    functions[index as usize] = Some(function);
                    self.names.implemented.entry((head, name)).or_default().push((of_trait.id, index));
                    self.compare_signatures(function, at, of_trait, index);
                }
            }
        }
        if let Some(index) = functions.iter().position(Option::is_none) {
            let name = &self.program.traits[of_trait.id].methods[index].name;
            self.error(item.header, format!("this impl of `{trait_name}` lacks the method `{name}`"), "incomplete");
            self.names.lacks_impl = true;
        }
        self.program.impls[id].functions = functions.into_iter().flatten().collect();
    }

    fn compare_signatures(&mut self, id: FnId, at: Extent, of_trait: &TraitRef, method: u32) {
        let mut trait_args: TermList = self.scope.self_ty.into_iter().collect();
        trait_args.extend(of_trait.args.iter().map(|&arg| self.terms.known(arg)));
        let signature = self.method_signature(of_trait.id, method, &trait_args);
        let wanted = self.terms.apply(Head::Fn, &signature);

        let (function, source) = (&self.program.functions[id], self.declarations[id].0);
        let tys: Vec<Ty> = function.params.iter().copied().chain([function.result]).collect();
        let found = self.terms.types.apply(Head::Fn, &tys);
        let label = if !source.generics.is_empty() {
            "the trait's has no type parameters".to_owned()
        } else if !source.has_self {
            "the trait's takes `self`".to_owned()
        } else if !self.terms.unify(self.terms.known(found), wanted) {
            format!("expected {}, found {}", self.describe(wanted), self.describe(Term::Known(found)))
        } else {
            return;
        };
        self.error(at, format!("`{}` differs from the trait's method", self.text(at)), label);
    }

    /// Reports that a member or an impl does not exist, unless that may be because one was dropped.
    pub fn missing(&mut self, at: Extent, message: String, label: &str) -> Reported {
        if self.names.lacks_impl { self.hidden_error() } else { self.error(at, message, label) }
    }
}
