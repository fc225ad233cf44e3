//! How C# spells types, type parameters with their constraints, and type arguments with their policies.
//!
//! A program cannot make `long` implement an interface. So a primitive that has impls is, as a type argument, a struct
//! of one field (`I64`). That is the "box" which the shared code speaks of; it allocates nothing, and costs no load.

use std::cell::RefCell;

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::tree::{FnId, ImplId, TraitId, TraitRef, TypeParam};
use monobox_lang::types::{Head, Prim, Ty};

use super::bounds::{Bounds, Item, Kind, bounds_from};
use super::companions::Companions;
use super::stand_ins::StandIns;
use crate::Form;
use crate::c_family::box_class;
use crate::code::{Code, angled};
use crate::context::Context;
use crate::slots::Enums;

/// The inside of an item.
#[derive(Clone, Copy)]
pub struct CSharp<'a> {
    pub cx: &'a Context<'a>,
    pub bounds: &'a Bounds,
    pub companions: &'a Companions,
    pub enums: &'a Enums,
    pub stand_ins: &'a StandIns,
    /// The `str` literals, each of which becomes a constant.
    pub texts: &'a RefCell<IndexSet<String>>,
    /// The native impls that have been passed as a policy.
    pub passed: &'a RefCell<IndexSet<ImplId>>,
    /// `None` where no bound is in scope.
    pub item: Option<Item>,
    /// A spelling for each type parameter.
    pub params: &'a [String],
    pub generics: &'a [TypeParam],
}

pub fn primitive(prim: Prim) -> &'static str {
    match prim {
        Prim::U8 => "byte",
        Prim::I32 => "int",
        Prim::I64 => "long",
        Prim::U64 => "ulong",
        Prim::F32 => "float",
        Prim::F64 => "double",
        Prim::Bool => "bool",
    }
}

impl<'a> CSharp<'a> {
    pub fn spelling(self, params: &'a [String]) -> CSharp<'a> {
        CSharp { item: None, params, generics: &[], ..self }
    }

    pub fn in_function(self, id: FnId) -> CSharp<'a> {
        let (params, generics) = (&self.cx.names.functions[&id].params, &self.cx.program.functions[id].generics);
        CSharp { item: Some(Item::Function(id)), params, generics, ..self }
    }

    pub fn in_impl(self, id: ImplId) -> CSharp<'a> {
        let (params, generics) = (&self.cx.names.impls[&id].params, &self.cx.program.impls[id].generics);
        CSharp { item: Some(Item::Impl(id)), params, generics, ..self }
    }

    /// The impls of traits that are kept for a type constructor.
    pub fn trait_impls(&self, head: Head) -> Vec<ImplId> {
        let cx = self.cx;
        let all = match head {
            Head::Adt(id) => cx.program.adts[id].impls.clone(),
            _ => cx.subset.traits.iter().filter_map(|&id| cx.program.impl_of(id, head)).collect(),
        };
        all.into_iter().filter(|id| cx.subset.trait_impls.contains(id)).collect()
    }

    /// Whether a type is another as a type argument.
    pub fn is_wrapped(&self, ty: Ty) -> bool {
        let head = self.cx.head(ty);
        self.cx.form == Form::Generic && matches!(head, Head::Prim(_)) && !self.trait_impls(head).is_empty()
    }

    /// The type that has a type's members, and implements its traits.
    pub fn implementor(&self, ty: Ty) -> String {
        if let Head::Prim(prim) = self.cx.head(ty) { box_class(prim) } else { self.plain(ty) }
    }

    pub fn argument(&self, ty: Ty) -> String {
        if self.is_wrapped(ty) { self.implementor(ty) } else { self.plain(ty) }
    }

    pub fn arguments(&self, types: &[Ty]) -> Vec<String> {
        types.iter().map(|&ty| self.argument(ty)).collect()
    }

    pub fn plain(&self, ty: Ty) -> String {
        let (cx, args) = (self.cx, self.cx.args(ty));
        match cx.head(ty) {
            Head::Prim(prim) => primitive(prim).into(),
            Head::Unit => "Unit".into(),
            Head::Str => "Str".into(),
            Head::Adt(id) if cx.is_closure(ty) && !args.is_empty() => {
                cx.names.adts[&id].name.clone() + &self.impl_arguments(cx.program.adts[id].impls[0], &args)
            }
            Head::Adt(id) => cx.names.adts[&id].name.clone() + &angled(self.arguments(&args)),
            Head::Array => self.argument(args[0]) + "[]",
            Head::PrimArray(prim) => format!("{}[]", primitive(prim)),
            Head::Dyn(id) => self.object_interface(id, &self.arguments(&args)),
            Head::Fn => format!("Func{}", angled(self.arguments(&args))),
            Head::Param(index) => self.params[index as usize].clone(),
            Head::Opaque(_) => unreachable!("a checked program has no opaque type"),
        }
    }

    /// A spelling for each of a trait's generics, where the type spelled `implementor` meets `bound`.
    pub fn trait_args(&self, bound: &TraitRef, implementor: &str) -> Vec<String> {
        [implementor.into()].into_iter().chain(self.arguments(&bound.args)).collect()
    }

    /// How a bound of a parameter in scope is written.
    pub fn kind(&self, param: usize, of: TraitId) -> Kind {
        self.bounds.kind(self.cx, self.item.expect("a bound stands in an item"), param, of)
    }

    /// No name of the program's starts with an underscore and a letter.
    pub fn policy_param(&self, param: usize, of: TraitId) -> String {
        format!("_{}_{param}", self.cx.names.traits[&of].name)
    }

    /// The parameters in scope from `first` on, and then those for their policies.
    pub fn type_params(&self, first: usize) -> String {
        let policies =
            bounds_from(self.generics, first).into_iter().filter(|&(at, it)| self.kind(at, it.id) == Kind::Policy);
        angled(self.params[first..].iter().cloned().chain(policies.map(|(at, bound)| self.policy_param(at, bound.id))))
    }

    /// The `where` clauses of [`Self::type_params`].
    pub fn constraints(&self, first: usize) -> String {
        let mut clauses = String::new();
        for (at, param) in self.generics.iter().enumerate().skip(first) {
            let (name, mut list) = (&self.params[at], Vec::new());
            if param.bounds.iter().any(|bound| self.kind(at, bound.id) == Kind::Struct) {
                list.push("struct".into());
            }
            let (policies, native): (Vec<_>, Vec<_>) =
                param.bounds.iter().partition(|it| self.kind(at, it.id) == Kind::Policy);
            list.extend(native.into_iter().map(|bound| self.interface(bound.id, &self.trait_args(bound, name))));
            if !list.is_empty() {
                clauses += &format!(" where {name} : {}", list.join(", "));
            }
            for bound in policies {
                clauses += &self.policy_constraint(at, bound);
            }
        }
        clauses
    }

    pub fn policy_constraint(&self, param: usize, bound: &TraitRef) -> String {
        let interface = self.policy_interface(bound.id, &self.trait_args(bound, &self.params[param]));
        format!(" where {} : struct, {interface}", self.policy_param(param, bound.id))
    }

    /// What goes with the `type_params(first)` of `item`, at `args`.
    pub fn type_args(&self, item: Item, generics: &[TypeParam], args: &[Ty], first: usize) -> String {
        let bounds = bounds_from(generics, first).into_iter();
        let policies = bounds.filter(|&(at, bound)| self.bounds.kind(self.cx, item, at, bound.id) == Kind::Policy);
        angled(self.arguments(&args[first..]).into_iter().chain(policies.map(|(at, it)| self.policy(args[at], it.id))))
    }

    fn impl_arguments(&self, id: ImplId, args: &[Ty]) -> String {
        self.type_args(Item::Impl(id), &self.cx.program.impls[id].generics, args, 0)
    }

    pub fn policy_of_impl(&self, id: ImplId, args: &[Ty]) -> String {
        self.companions.policies[&id].clone() + &self.impl_arguments(id, args)
    }

    /// The policy by which a type meets a bound.
    pub fn policy(&self, ty: Ty, of: TraitId) -> String {
        let cx = self.cx;
        let Head::Param(param) = cx.head(ty) else {
            let id = cx.program.traits[of].impls[&cx.head(ty)];
            if self.bounds.is_native(id) {
                self.passed.borrow_mut().insert(id);
            }
            return self.policy_of_impl(id, &cx.impl_args(id, ty, self.generics));
        };
        if self.kind(param as usize, of) == Kind::Policy {
            return self.policy_param(param as usize, of);
        }
        let bound = self.generics[param as usize].bounds.iter().find(|bound| bound.id == of);
        let args = self.trait_args(bound.expect("a body uses only its parameters' bounds"), &self.plain(ty));
        format!("{}{}", cx.names.traits[&of].adapter, angled(args))
    }

    /// A test that the parameters in scope are `args`. The JIT compiler folds it, unless its code is shared.
    pub fn is_instance(&self, args: &[Ty]) -> String {
        let tests = self
            .params
            .iter()
            .zip(args)
            .map(|(param, &ty)| format!("typeof({param}) == typeof({})", self.argument(ty)));
        tests.collect_vec().join(" && ")
    }

    pub fn wrap(&self, value: &Code, ty: Ty) -> Code {
        Code::call(format!("new {}", self.implementor(ty)), [value])
    }
}
