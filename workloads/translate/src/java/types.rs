//! How Java holds each type: plainly where the type is known, and boxed where a type parameter stands for it.
//!
//! The two differ for a primitive, and for an enum like `Option`, which is plainly its payload or `null`.

use itertools::Itertools;
use monobox_lang::tree::{AdtId, TraitId, TraitRef, TypeParam};
use monobox_lang::types::{Head, Prim, Ty};

use super::Texts;
use super::dialect::cast;
use super::expanded::Declarations;
use super::factories::{Factories, Holder, Need};
use super::traits::Interfaces;
use crate::c_family::box_class;
use crate::code::{Code, angled};
use crate::context::{Context, Optional};
use crate::dialect::Variable;

/// The inside of an item, with the names of its type parameters.
#[derive(Clone, Copy)]
pub struct Java<'a> {
    pub cx: &'a Context<'a>,
    pub params: &'a [String],
    /// Those parameters with their bounds, where code or a signature is written that needs them.
    pub generics: &'a [TypeParam],
    pub factories: &'a Factories,
    pub interfaces: &'a Interfaces,
    pub texts: &'a Texts,
    pub declarations: &'a Declarations,
}

/// A `u8` is an `int` from 0 to 255, and a `u64` a `long` with the same bits.
pub fn primitive(prim: Prim) -> &'static str {
    match prim {
        Prim::U8 | Prim::I32 => "int",
        Prim::I64 | Prim::U64 => "long",
        Prim::F32 => "float",
        Prim::F64 => "double",
        Prim::Bool => "boolean",
    }
}

impl<'a> Java<'a> {
    pub fn inside(self, params: &'a [String], generics: &'a [TypeParam]) -> Java<'a> {
        Java { params, generics, ..self }
    }

    /// An optional enum whose payload is a reference that is never `null` itself.
    pub fn nullable(&self, id: AdtId) -> Option<Optional> {
        self.cx.optional(id).filter(|optional| match self.cx.head(optional.payload) {
            Head::Prim(_) => false,
            Head::Adt(payload) => self.cx.optional(payload).is_none(),
            // An enum may hold an array of itself, which could not be spelled in terms of its payload.
            Head::Array if self.is_expanded() => !self.holds_optionals(optional.payload),
            _ => true,
        })
    }

    fn holds_optionals(&self, mut ty: Ty) -> bool {
        while self.cx.head(ty) == Head::Array {
            ty = self.cx.args(ty)[0];
        }
        matches!(self.cx.head(ty), Head::Adt(id) if self.cx.optional(id).is_some())
    }

    /// Whether a value of this type needs a box to be an object of its own class.
    pub fn has_box(&self, ty: Ty) -> bool {
        matches!(self.cx.head(ty), Head::Prim(_)) || self.as_nullable(ty).is_some()
    }

    pub fn in_box(&self, value: Code, ty: Ty) -> Code {
        match (value.original.as_deref(), self.cx.head(ty)) {
            _ if !self.has_box(ty) => value,
            (Some(unboxed_from), _) => unboxed_from.clone(),
            (None, Head::Prim(prim)) => Code::call(format!("{}.of", box_class(prim)), [&value]),
            (None, _) => Code::call(format!("new {}", self.reference(ty)), [&value]),
        }
    }

    pub fn out_of_box(&self, value: Code, ty: Ty) -> Code {
        if self.has_box(ty) { value.member("value").converted_from(value) } else { value }
    }

    pub fn as_nullable(&self, ty: Ty) -> Option<Optional> {
        if let Head::Adt(id) = self.cx.head(ty) { self.nullable(id) } else { None }
    }

    pub fn plain(&self, ty: Ty) -> String {
        match (self.cx.head(ty), self.as_nullable(ty)) {
            (Head::Prim(prim), _) => primitive(prim).into(),
            (_, Some(optional)) => self.reference(self.cx.substitute(optional.payload, &self.cx.args(ty))),
            _ => self.reference(ty),
        }
    }

    pub fn reference(&self, ty: Ty) -> String {
        match self.cx.head(ty) {
            Head::Array => self.class(ty),
            Head::Fn if self.is_expanded() => self.class(ty),
            Head::Dyn(id) => self.interface(&TraitRef { id, args: self.cx.args(ty) }, ""),
            _ => self.class(ty) + &self.arguments(&self.cx.args(ty)),
        }
    }

    /// A type's class without its arguments. Java cannot make a `T[]`, so `Array<T>` is `Object[]`, as in `ArrayList`.
    pub fn class(&self, ty: Ty) -> String {
        match self.head(ty) {
            Head::Prim(prim) => box_class(prim),
            Head::Unit => "Unit".into(),
            Head::Str => "Str".into(),
            Head::Adt(id) => self.cx.names.adts[&id].name.clone(),
            Head::Array if self.is_expanded() => self.plain(self.cx.args(ty)[0]) + "[]",
            Head::Array => "Object[]".into(),
            Head::PrimArray(Prim::U8) => "byte[]".into(),
            Head::PrimArray(prim) => format!("{}[]", primitive(prim)),
            Head::Dyn(id) => self.cx.names.traits[&id].name.clone(),
            Head::Fn if self.is_expanded() => self.function_interface(ty),
            Head::Fn => format!("Fn.Of{}", self.cx.args(ty).len() - 1),
            Head::Param(index) => self.params[index as usize].clone(),
            Head::Opaque(_) => unreachable!("a checked program has no opaque type"),
        }
    }

    pub fn arguments(&self, types: &[Ty]) -> String {
        angled(types.iter().map(|&ty| self.reference(ty)))
    }

    /// `T extends Ord<T>` for each parameter in scope from `first` on.
    pub fn bounded_params(&self, first: usize) -> impl Iterator<Item = String> {
        self.generics.iter().zip(self.params).skip(first).map(|(param, name)| {
            let bounds = param.bounds.iter().filter(|bound| self.has_interface(bound.id));
            let bounds = bounds.map(|bound| self.interface(bound, name)).join(" & ");
            if bounds.is_empty() { name.clone() } else { format!("{name} extends {bounds}") }
        })
    }

    /// No name of the program's has a `$`.
    pub fn factory_name(&self, need: Need) -> String {
        format!("{}${}", self.params[need.param], self.cx.names.traits[&need.of].name)
    }

    /// The type and the name of each factory that `holder`, whose parameters are in scope, has.
    pub fn factory_variables(&self, holder: Holder) -> impl Iterator<Item = (String, String)> {
        self.factories.needs(holder).map(|need| {
            let bound = self.generics[need.param].bounds.iter().find(|bound| bound.id == need.of);
            let bound = bound.expect("a body uses only its parameters' bounds");
            (self.factory_interface(bound, &self.params[need.param]), self.factory_name(need))
        })
    }

    pub fn parameter_list(&self, values: &[Variable], holder: Holder) -> String {
        let values = values.iter().map(|param| (self.plain(param.ty), param.name.clone()));
        values.chain(self.factory_variables(holder)).map(|(ty, name)| format!("{ty} {name}")).join(", ")
    }

    pub fn factory(&self, ty: Ty, of: TraitId) -> Code {
        let cx = self.cx;
        if let Head::Param(param) = cx.head(ty) {
            return Code::atom(self.factory_name(Need { param: param as usize, of }));
        }
        let id = cx.program.traits[of].impls[&cx.head(ty)];
        let (class, args) = (&cx.names.impls[&id].factory, cx.impl_args(id, ty, self.generics));
        self.new_or_shared(class, &args, &self.with_factories(&[], Holder::Impl(id), &args))
    }

    /// An object of a class whose one object serves all if it has no fields, as that of a lambda without captures does.
    pub fn new_or_shared(&self, class: &str, args: &[Ty], fields: &[Code]) -> Code {
        let ty = format!("{class}{}", self.arguments(args));
        match (fields, args) {
            ([], []) => Code::atom(class).member("VALUE"),
            ([], _) => cast(ty, &Code::atom(class).member("VALUE")),
            _ => Code::call(format!("new {ty}"), fields),
        }
    }

    /// `values`, and then the factories that `holder` needs at the type arguments `args`.
    pub fn with_factories(&self, values: &[Code], holder: Holder, args: &[Ty]) -> Vec<Code> {
        let factories = self.factories.needs(holder).map(|need| self.factory(args[need.param], need.of));
        values.iter().cloned().chain(factories).collect()
    }
}
