//! The scope of the item at hand: its unit, its type parameters and their bounds.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Checker;
use super::items::generics::Elaboration;
use super::terms::{Term, TermList};
use crate::imports::ParsedUnit;
use crate::syntax::Extent;
use crate::tree::{FnId, ParamKind, TraitId, TraitRef, TypeParam, UnitId};
use crate::types::Head;

#[derive(Clone)]
pub struct Param<'s> {
    pub name: Cow<'s, str>,
    pub kind: ParamKind,
    /// Each with the trait's arguments.
    pub bounds: Vec<(TraitId, TermList)>,
}

/// The part of a scope that an item keeps for its members or its body. It holds no open type.
#[derive(Clone, Default)]
pub struct Header<'s> {
    params: Vec<Param<'s>>,
    self_ty: Option<Term>,
    implementing: Option<(TraitId, TermList)>,
}

pub struct Scope<'s> {
    pub unit_id: UnitId,
    pub unit: &'s ParsedUnit,
    /// `Param(0)`, `Param(1)`, ...
    pub params: Vec<Param<'s>>,
    pub param_indices: FxHashMap<&'s str, u32>,
    pub self_ty: Option<Term>,
    /// In a trait impl: the trait, with an argument for each of its generics.
    pub implementing: Option<(TraitId, TermList)>,
    /// While the bounds of parameters are being read.
    pub elaboration: Option<Elaboration>,
    pub in_field: bool,
    /// The function whose body is being checked.
    pub function: Option<FnId>,
}

impl<'s> Scope<'s> {
    pub fn new(unit_id: UnitId, unit: &'s ParsedUnit) -> Self {
        let (params, param_indices, self_ty, implementing, elaboration, in_field, function) = Default::default();
        Scope { unit_id, unit, params, param_indices, self_ty, implementing, elaboration, in_field, function }
    }

    /// Whether the name is new.
    pub fn push_param(&mut self, name: &'s str) -> bool {
        let index = self.push_unnamed(name.into(), ParamKind::Named);
        self.param_indices.insert(name, index).is_none()
    }

    /// Adds a parameter that the source cannot name, and gives its position.
    pub fn push_unnamed(&mut self, name: Cow<'s, str>, kind: ParamKind) -> u32 {
        self.params.push(Param { name, kind, bounds: Vec::new() });
        self.params.len() as u32 - 1
    }

    pub fn header(&self) -> Header<'s> {
        Header { params: self.params.clone(), self_ty: self.self_ty, implementing: self.implementing.clone() }
    }

    /// Returns the one that it had.
    pub fn replace_header(&mut self, mut header: Header<'s>) -> Header<'s> {
        std::mem::swap(&mut self.params, &mut header.params);
        std::mem::swap(&mut self.self_ty, &mut header.self_ty);
        std::mem::swap(&mut self.implementing, &mut header.implementing);
        // Clearing would cost as much as the largest item that the table has held.
        header.params.iter().for_each(|param| _ = self.param_indices.remove(&*param.name));
        for (index, param) in (0..).zip(&self.params) {
            if let (&Cow::Borrowed(name), ParamKind::Named) = (&param.name, param.kind) {
                self.param_indices.insert(name, index);
            }
        }
        header
    }
}

impl Checker<'_> {
    pub fn enter_unit(&mut self, id: UnitId) {
        let scope = &mut self.scope;
        scope.replace_header(Header::default());
        (scope.unit_id, scope.unit, scope.in_field, scope.function) = (id, &self.units[id], false, None);
    }

    pub fn declare_params(&mut self, names: impl IntoIterator<Item = Extent>) {
        for name in names {
            if !self.scope.push_param(self.text(name)) {
                self.duplicate("type parameter", name);
            }
        }
    }

    pub fn param(&mut self, index: usize) -> Term {
        self.terms.apply(Head::Param(index as u32), &[])
    }

    /// `Param(0)`, `Param(1)`, ...
    pub fn first_params(&mut self, count: usize) -> TermList {
        (0..count).map(|index| self.param(index)).collect()
    }

    /// The parameters in scope, as the typed tree has them.
    pub fn generics_in_scope(&mut self) -> Vec<TypeParam> {
        let generics = self.scope.params.iter().map(|param| {
            let bounds = param.bounds.iter().map(|(id, args)| TraitRef { id: *id, args: self.terms.closed_all(args) });
            TypeParam { name: param.name.clone().into_owned(), kind: param.kind, bounds: bounds.collect() }
        });
        generics.collect()
    }
}
