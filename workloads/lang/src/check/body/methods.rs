//! Finds the method that a call names.

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::calls::{Callee, written};
use super::expressions::Typed;
use super::paths::{Meaning, count_named};
use crate::check::names::{Item, Member};
use crate::check::terms::{PRIM_ARRAY, Term, TermList};
use crate::check::written::Omitted;
use crate::check::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{NodeId, Segment};
use crate::tree::{Builtin, ExprId, FnId, TraitId};
use crate::types::{Head, Prim};

#[derive(Clone, Copy)]
pub enum Found {
    Inherent(FnId),
    Builtin(Builtin),
    OfTrait(TraitId, Member),
}

type Candidates = SmallVec<[(TraitId, Member); 2]>;

impl<'s> Checker<'s> {
    pub fn method_call(&mut self, receiver: NodeId, name: &Segment, args: &[NodeId], expected: Term) -> Typed {
        let (receiver, ty) = self.infer(receiver);
        let callee = self.known_head(receiver, "a receiver").and_then(|_| {
            let found = self.find_method(ty, self.text(name.name), name.name)?;
            let found = found.ok_or_else(|| self.no_method(ty, name.name))?;
            self.method_callee(receiver, found, name)
        });
        self.apply(callee, &written(args), expected)
    }

    /// The method that `x.name(...)` calls, for an `x` whose type's constructor is known.
    pub fn find_method(&mut self, ty: Term, name: &'s str, at: Extent) -> Checked<Option<Found>> {
        let head = self.terms.head(ty).ok_or(Reported)?;
        if let Some(&Item::Function(id)) = self.names.members.get(&(head, name))
            && self.program.functions[id].has_self
        {
            return Ok(Some(Found::Inherent(id)));
        }
        if let Some(builtin) = builtin_method(head, name) {
            return Ok(Some(Found::Builtin(builtin)));
        }
        let mut candidates = self.trait_members(head, name);
        candidates.retain(|&mut (of, member)| self.takes_self(of, member));
        let found = self.only_member(ty, candidates, name, at)?.map(|(of, member)| Found::OfTrait(of, member));
        Ok(found.or_else(|| fallback_method(head, name).map(Found::Builtin)))
    }

    /// A method that `for` calls. As in Rust, its trait need not be in scope, if the impl stands with its type.
    pub fn iteration_method(&mut self, ty: Term, name: &'s str, at: Extent) -> Checked<Option<Found>> {
        let found = self.find_method(ty, name, at)?;
        let (None, Some(head)) = (found, self.terms.head(ty)) else { return Ok(found) };
        let mut candidates: Candidates =
            self.names.implemented.get(&(head, name)).into_iter().flatten().copied().collect();
        candidates.retain(|&mut (of, it)| self.takes_self(of, it) && self.stands_with_type(of, head));
        Ok(self.only_member(ty, candidates, name, at)?.map(|(of, member)| Found::OfTrait(of, member)))
    }

    /// `name` has the method's own type arguments, if any are written.
    pub fn method_callee(&mut self, receiver: ExprId, found: Found, name: &Segment) -> Checked<Callee> {
        let ty = self.type_of(receiver);
        let meaning = match found {
            Found::Inherent(id) => Meaning::Function(id, self.function_args(id, self.terms.args(ty), name)?),
            Found::Builtin(builtin) => {
                self.type_arguments(name, 0, Omitted::Refused)?;
                Meaning::Builtin(builtin, smallvec![ty])
            }
            Found::OfTrait(of, member) => {
                let args = self.open_trait_args(of, ty);
                self.trait_member_meaning(of, member, args, name)?
            }
        };
        Ok(self.function_callee(meaning, Some(receiver), name.name))
    }

    /// `args` has one for each of the trait's generics.
    pub fn trait_member_meaning(
        &mut self,
        of: TraitId,
        member: Member,
        args: TermList,
        name: &Segment,
    ) -> Checked<Meaning> {
        match member {
            Member::Function(id) => Ok(Meaning::Function(id, self.function_args(id, args, name)?)),
            Member::Method(index) => {
                let own = &self.program.traits[of].methods[index as usize].generics;
                let (named, all) = (count_named(own), args.len() + own.len());
                Ok(Meaning::Method(of, index, self.with_own_args(args, name, named, all)?))
            }
        }
    }

    fn takes_self(&self, of: TraitId, member: Member) -> bool {
        match member {
            Member::Method(index) => self.program.traits[of].methods[index as usize].has_self,
            Member::Function(id) => self.source(id).is_some_and(|source| source.has_self),
        }
    }

    /// The members of this name in the traits that a constructor has here.
    pub fn trait_members(&self, head: Head, name: &'s str) -> Candidates {
        let member_of = |of: TraitId| Some((of, *self.names.trait_methods.get(&(of, name))?));
        match head {
            Head::Param(index) => {
                self.scope.params[index as usize].bounds.iter().filter_map(|it| member_of(it.0)).collect()
            }
            Head::Dyn(of) => {
                self.program.traits[of].generics[0].bounds.iter().filter_map(|it| member_of(it.id)).collect()
            }
            _ => {
                let implemented = self.names.implemented.get(&(head, name)).into_iter().flatten().copied();
                implemented.filter(|&(id, _)| self.sees(self.program.traits[id].span.unit)).collect()
            }
        }
    }

    pub fn only_member(
        &mut self,
        ty: Term,
        mut candidates: Candidates,
        name: &str,
        at: Extent,
    ) -> Checked<Option<(TraitId, Member)>> {
        let traits = &self.program.traits;
        // A trait whose name is hidden gives way to one that can be named.
        let is_hidden = |id: TraitId| self.hides(traits[id].span.unit, &traits[id].name);
        let is_by_bounds = matches!(self.terms.head(ty), Some(Head::Param(_) | Head::Dyn(_)));
        if candidates.len() > 1 && !is_by_bounds && !candidates.iter().all(|&(id, _)| is_hidden(id)) {
            candidates.retain(|&mut (id, _)| !is_hidden(id));
        }
        if candidates.len() < 2 {
            let found = candidates.pop();
            return Ok(found.inspect(|&(of, _)| self.depend_on(self.program.traits[of].span.unit)));
        }
        let names = candidates[..2].iter().map(|&(id, _)| format!("`{}`", traits[id].name)).join(" and ");
        Err(self.error(
            at,
            format!("two traits give {} a method `{name}`", self.describe(ty)),
            format!("both {names} do"),
        ))
    }

    /// Why a type has no member of this name here, if the reason is a trait that is out of sight.
    pub fn unseen_trait(&self, head: Head, name: &'s str) -> Option<String> {
        let found = &self.program.traits[self.names.implemented.get(&(head, name))?[0].0];
        Some(format!("the trait `{}` of the unit `{}` has it", found.name, self.units[found.span.unit].source.name))
    }

    fn no_method(&mut self, ty: Term, at: Extent) -> Reported {
        let (name, Some(head)) = (self.text(at), self.terms.head(ty)) else { return Reported };
        let is_field = matches!(head, Head::Adt(adt) if self.names.parts.contains_key(&(adt, name)));
        let label = if self.names.members.contains_key(&(head, name)) || !self.trait_members(head, name).is_empty() {
            format!("this member takes no `self`; write `Type::{name}`")
        } else if let Head::Param(_) = head {
            "a type parameter has only the methods of its bounds".to_owned()
        } else if is_field && self.enum_adt(head).is_none() {
            format!("it is a field; a function in one is called as `(x.{name})(...)`")
        } else {
            self.unseen_trait(head, name).unwrap_or_else(|| "unknown method".to_owned())
        };
        self.missing(at, format!("{} has no method `{name}`", self.describe(ty)), &label)
    }
}

fn builtin_method(head: Head, name: &str) -> Option<Builtin> {
    match (head, name) {
        (Head::Array | PRIM_ARRAY | Head::Str, "len") => Some(Builtin::Len),
        (Head::Prim(prim), "to_str") if prim.is_integer() => Some(Builtin::ToStr),
        (Head::Prim(Prim::F32 | Prim::F64), "sqrt") => Some(Builtin::Sqrt),
        (Head::Prim(Prim::F32 | Prim::F64), "abs") => Some(Builtin::Abs),
        (Head::Prim(Prim::F32 | Prim::F64), "floor") => Some(Builtin::Floor),
        (Head::Prim(Prim::F64), "to_bits") => Some(Builtin::ToBits),
        _ => None,
    }
}

/// The built-in methods that give way to a trait's.
fn fallback_method(head: Head, name: &str) -> Option<Builtin> {
    match (head, name) {
        (Head::Prim(_), "to_str") => Some(Builtin::ToStr),
        (Head::Str, "slice") => Some(Builtin::Slice),
        _ => None,
    }
}
