//! Gives meaning to the types and type arguments that the source writes out.

use super::body::operators::Need;
use super::names::Item;
use super::terms::{PRIM_ARRAY, Term, TermList};
use super::{Checked, Checker, counted};
use crate::syntax::Extent;
use crate::syntax::ast::{Owner, Segment, Type, TypeKind};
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
            TypeKind::Associated(owner, name) => self.associated_type(owner, *name),
            TypeKind::Tuple(fields) => {
                let fields: TermList = fields.iter().map(|field| self.written_type(field)).collect();
                Ok(self.tuple(&fields, ty.at))
            }
            TypeKind::Dyn(bound) => self.object_type(bound, ty.at),
            TypeKind::Impl(_) => {
                let message = "`impl Trait` stands only as the whole type of a function's parameter";
                Err(self.error(ty.at, message, "name a type parameter, or write `dyn Trait`"))
            }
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
        if self.scope.function.is_none() && self.terms.class(element).is_some() {
            return Err(self.error(at, "`[P]` holds a primitive, not an associated type", "`Array<T>` holds any type"));
        }
        self.require(element, Need::Element, at)?;
        Ok(self.terms.apply(PRIM_ARRAY, &[element]))
    }

    /// The type before a `::` in an expression or pattern, whose arguments may be left out.
    pub fn owner_type(&mut self, owner: &Owner) -> Checked<Term> {
        match &owner.ty.kind {
            TypeKind::Named(segment) => self.named_type(segment, Omitted::Inferred),
            _ => self.try_written_type(&owner.ty),
        }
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
                Item::Alias(index) => {
                    let ty = self.aliased_type(index, segment.name)?;
                    let args = self.type_arguments(segment, self.names.aliases[index].source.params.len(), omitted)?;
                    return Ok(self.terms.instantiate(ty, &args));
                }
                Item::Trait(_) => {
                    let label = format!("write `dyn {name}`, or `impl {name}` for a parameter");
                    return Err(self.error(segment.name, format!("`{name}` is a trait, not a type"), label));
                }
                other => return Err(self.wrong_kind(segment.name, other.noun(), "a type")),
            },
        };
        let args = self.type_arguments(segment, self.arity(head), omitted)?;
        Ok(self.terms.apply(head, &args))
    }

    pub fn arity(&self, head: Head) -> usize {
        match head {
            Head::Adt(id) => self.program.adts[id].params.len(),
            Head::Dyn(id) => self.program.traits[id].generics.len() - 1,
            _ => usize::from(head == Head::Array),
        }
    }

    /// The `count` arguments that follow a name.
    pub fn type_arguments(&mut self, segment: &Segment, count: usize, omitted: Omitted) -> Checked<TermList> {
        match segment.args.len() {
            0 if omitted == Omitted::Inferred => Ok(self.terms.fresh_list(count)),
            given if given == count => Ok(segment.args.iter().map(|arg| self.written_type(arg)).collect()),
            given => {
                let message = format!("`{}` takes {}", self.text(segment.name), counted(count, "type argument"));
                Err(self.error(segment.name, message, format!("{given} given")))
            }
        }
    }

    /// A constructor applied to `Param(0)`, `Param(1)`, ...
    pub fn at_own_params(&mut self, head: Head) -> Term {
        let params = self.first_params(self.arity(head));
        self.terms.apply(head, &params)
    }
}
