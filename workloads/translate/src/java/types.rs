//! How Java holds each type: plainly where the type is known, and boxed where a type parameter stands for it.
//!
//! The two differ for a primitive, and for an enum like `Option`, which is plainly its payload or `null`.

use itertools::Itertools;
use monobox_lang::tree::{AdtId, TraitId, TraitRef, TypeParam};
use monobox_lang::types::{Head, Prim, Ty};

use super::Texts;
use crate::code::angled;
use crate::context::{Context, Optional};

/// The inside of an item, with the names of its type parameters.
#[derive(Clone, Copy)]
pub struct Java<'a> {
    pub cx: &'a Context<'a>,
    pub params: &'a [String],
    pub texts: &'a Texts,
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

pub fn box_class(prim: Prim) -> String {
    prim.name()[..1].to_uppercase() + &prim.name()[1..]
}

impl<'a> Java<'a> {
    pub fn inside(self, params: &'a [String]) -> Java<'a> {
        Java { params, ..self }
    }

    /// An optional enum whose payload is a reference that is never `null` itself.
    pub fn nullable(&self, id: AdtId) -> Option<Optional> {
        self.cx.optional(id).filter(|optional| match self.cx.head(optional.payload) {
            Head::Prim(_) => false,
            Head::Adt(payload) => !self.cx.is_enum(payload),
            _ => true,
        })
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
            _ => self.class(ty) + &self.arguments(&self.cx.args(ty)),
        }
    }

    /// A type's class without its arguments. Java cannot make a `T[]`, so `Array<T>` is `Object[]`, as in `ArrayList`.
    pub fn class(&self, ty: Ty) -> String {
        match self.cx.head(ty) {
            Head::Prim(prim) => box_class(prim),
            Head::Unit => "Unit".into(),
            Head::Str => "Str".into(),
            Head::Adt(id) => self.cx.names.adts[&id].name.clone(),
            Head::Array => "Object[]".into(),
            Head::PrimArray(Prim::U8) => "byte[]".into(),
            Head::PrimArray(prim) => format!("{}[]", primitive(prim)),
            Head::Dyn(_) => unreachable!("refused as a newer form"),
            Head::Fn => format!("Fn.Of{}", self.cx.args(ty).len() - 1),
            Head::Param(index) => self.params[index as usize].clone(),
            Head::Opaque(_) => unreachable!("a checked program has no opaque type"),
        }
    }

    pub fn arguments(&self, types: &[Ty]) -> String {
        angled(types.iter().map(|&ty| self.reference(ty)))
    }

    /// Whether a trait's interface needs `Self` as a parameter: some method has it beyond its receiver.
    pub fn mentions_self(&self, id: TraitId) -> bool {
        let methods = self.cx.subset.methods_of(id).map(|index| &self.cx.program.traits[id].methods[index as usize]);
        let mut pending = methods.flat_map(|m| m.params[1..].iter().map(|&(_, ty)| ty).chain([m.result])).collect_vec();
        while let Some(ty) = pending.pop() {
            if self.cx.head(ty) == Head::Param(0) {
                return true;
            }
            pending.extend(self.cx.args(ty).iter());
        }
        false
    }

    /// The interface that the type spelled `implementor` has for `bound`.
    pub fn interface(&self, bound: &TraitRef, implementor: &str) -> String {
        let this = self.mentions_self(bound.id).then(|| implementor.to_string());
        let args = this.into_iter().chain(bound.args.iter().map(|&ty| self.reference(ty)));
        format!("{}{}", self.cx.names.traits[&bound.id].name, angled(args))
    }

    /// `<T extends Ord<T>, U> ` for the parameters from `first` on, or nothing.
    pub fn generics(&self, generics: &[TypeParam], first: usize) -> String {
        let params = generics.iter().zip(self.params).skip(first).map(|(param, name)| {
            let bounds = param.bounds.iter().map(|bound| self.interface(bound, name)).join(" & ");
            if bounds.is_empty() { name.clone() } else { format!("{name} extends {bounds}") }
        });
        let list = angled(params);
        if list.is_empty() { list } else { list + " " }
    }
}
