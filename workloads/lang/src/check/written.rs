//! Gives meaning to the types, traits and type arguments that the source writes out.

use super::names::Item;
use super::operators::Need;
use super::terms::{PRIM_ARRAY, Term, TermList};
use super::{Checked, Checker, counted};
use crate::syntax::Extent;
use crate::syntax::ast::{Segment, Type, TypeKind};
use crate::tree::TraitRef;
use crate::types::{Head, Ty};

/// Whether type arguments may be left out altogether, as in `Stack::new()`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Omitted {
    Inferred,
    Refused,
}

impl Checker<'_> {
    /// A type outside of any body.
    pub fn signature_type(&mut self, ty: &Type) -> Ty {
        let term = self.written_type(ty);
        self.terms.closed(term)
    }

    pub fn written_type(&mut self, ty: &Type) -> Term {
        crate::deep(|| self.try_written_type(ty)).unwrap_or(Term::Error)
    }

    fn try_written_type(&mut self, ty: &Type) -> Checked<Term> {
        match &ty.kind {
            TypeKind::Named(segment) => self.named_type(segment, Omitted::Refused),
            TypeKind::Unit => Ok(self.terms.unit),
            TypeKind::Inferred if self.scope.function.is_some() => Ok(self.terms.fresh()),
            TypeKind::Inferred => Err(self.error(ty.at, "`_` stands for a type only inside a body", "write the type")),
            TypeKind::PrimArray(element) => {
                let term = self.written_type(element);
                self.prim_array(term, element.at)
            }
            TypeKind::Fn(params, result) => {
                let mut parts: TermList = params.iter().map(|param| self.written_type(param)).collect();
                parts.push(result.as_ref().map_or(self.terms.unit, |result| self.written_type(result)));
                Ok(self.terms.apply(Head::Fn, &parts))
            }
        }
    }

    /// `[element]`.
    pub fn prim_array(&mut self, element: Term, at: Extent) -> Checked<Term> {
        self.require(element, Need::Element, at)?;
        Ok(self.terms.apply(PRIM_ARRAY, &[element]))
    }

    pub fn named_type(&mut self, segment: &Segment, omitted: Omitted) -> Checked<Term> {
        let name = self.text(segment.name);
        let head = match self.scope.param_indices.get(name) {
            _ if name == "Self" => {
                self.type_arguments(segment, 0, omitted)?;
                let message = "`Self` stands only in an impl, a trait or a type's definition";
                return self.scope.self_ty.ok_or_else(|| self.error(segment.name, message, "not allowed here"));
            }
            Some(&index) => Head::Param(index),
            None => match self.item(segment.name, "type")? {
                Item::Type(head) => head,
                other => return Err(self.wrong_kind(segment.name, other.noun(), "a type")),
            },
        };
        let args = self.type_arguments(segment, self.arity(head), omitted)?;
        Ok(self.terms.apply(head, &args))
    }

    pub fn arity(&self, head: Head) -> usize {
        match head {
            Head::Adt(id) => self.program.adts[id].params.len(),
            _ => usize::from(head == Head::Array),
        }
    }

    /// The `count` arguments that follow a name.
    pub fn type_arguments(&mut self, segment: &Segment, count: usize, omitted: Omitted) -> Checked<TermList> {
        match segment.args.len() {
            0 if omitted == Omitted::Inferred => Ok((0..count).map(|_| self.terms.fresh()).collect()),
            given if given == count => Ok(segment.args.iter().map(|arg| self.written_type(arg)).collect()),
            given => {
                let message = format!("`{}` takes {}", self.text(segment.name), counted(count, "type argument"));
                Err(self.error(segment.name, message, format!("{given} given")))
            }
        }
    }

    pub fn trait_ref(&mut self, segment: &Segment) -> Checked<TraitRef> {
        let id = match self.item(segment.name, "trait")? {
            Item::Trait(id) => id,
            other => return Err(self.wrong_kind(segment.name, other.noun(), "a trait")),
        };
        let args = self.type_arguments(segment, self.program.traits[id].generics.len() - 1, Omitted::Refused)?;
        Ok(TraitRef { id, args: args.into_iter().map(|arg| self.terms.closed(arg)).collect() })
    }

    /// A constructor applied to `Param(0)`, `Param(1)`, ...
    pub fn at_own_params(&mut self, head: Head) -> Term {
        let params = (0..self.arity(head) as u32).map(|index| self.terms.apply(Head::Param(index), &[]));
        let params: TermList = params.collect();
        self.terms.apply(head, &params)
    }
}
