//! What a path means in an expression.

use thin_vec::ThinVec;

use super::expressions::Typed;
use super::names::Item;
use super::terms::{Term, TermList};
use super::written::Omitted;
use super::{Checked, Checker, Reported};
use crate::syntax::ast::{Path, Segment};
use crate::tree::{AdtId, AdtKind, Builtin, ExprKind, FnId, LocalId, StaticId};
use crate::types::{Head, Tys};

/// Each `TermList` holds the type arguments of what it stands with.
pub enum Meaning {
    Local(LocalId),
    Const(usize),
    Static(StaticId, TermList),
    Function(FnId, TermList),
    Builtin(Builtin, TermList),
    Variant(AdtId, u32, TermList),
}

impl Checker<'_> {
    pub fn meaning(&mut self, path: &Path) -> Checked<Meaning> {
        let last = &path.last;
        if let Some(owner) = &path.owner {
            return self.member_meaning(owner, last);
        }
        let name = self.text(last.name);
        if let Some(&local) = self.body.visible.get(name) {
            return self.type_arguments(last, 0, Omitted::Refused).map(|_| Meaning::Local(local));
        }
        match self.find_item(last.name)? {
            Some(item @ (Item::Type(_) | Item::Trait(_))) if self.names.variants.contains_key(name) => {
                let label = format!("the variant of that name is written `Enum::{name}`");
                Err(self.error(last.name, format!("`{name}` is {}, not a value", item.noun()), label))
            }
            Some(item) => self.item_meaning(item, TermList::new(), last),
            None if name == "Self" || self.scope.param_indices.contains_key(name) => {
                Err(self.wrong_kind(last.name, "a type", "a value"))
            }
            None => {
                let (adt, variant) = self.bare_variant(last.name)?;
                let args = self.type_arguments(last, self.arity(Head::Adt(adt)), Omitted::Inferred)?;
                Ok(Meaning::Variant(adt, variant, args))
            }
        }
    }

    /// `outer` has the arguments of the type whose member the item is.
    fn item_meaning(&mut self, item: Item, outer: TermList, name: &Segment) -> Checked<Meaning> {
        let mut own = |count| self.type_arguments(name, count, Omitted::Inferred);
        Ok(match item {
            Item::Const(index) => own(0).map(|_| Meaning::Const(index))?,
            Item::Static(id) => own(0).map(|_| Meaning::Static(id, outer))?,
            Item::Builtin(builtin @ (Builtin::Print | Builtin::Opaque)) => Meaning::Builtin(builtin, own(1)?),
            Item::Builtin(builtin) => own(0).map(|_| Meaning::Builtin(builtin, outer))?,
            Item::Function(id) => Meaning::Function(id, self.function_args(id, &outer, name, Omitted::Inferred)?),
            Item::Type(_) | Item::Trait(_) => return Err(self.wrong_kind(name.name, item.noun(), "a value")),
        })
    }

    fn member_meaning(&mut self, owner: &Segment, last: &Segment) -> Checked<Meaning> {
        let ty = self.named_type(owner, Omitted::Inferred)?;
        let (head, args, name) = (self.terms.head(ty).ok_or(Reported)?, self.terms.args(ty), self.text(last.name));
        if let Some((adt, variant)) = self.variant_named(head, name) {
            self.fit_variant_args(last, ty)?;
            return Ok(Meaning::Variant(adt, variant, args));
        }
        let member = match (head, name) {
            (Head::Array, "filled") => Some(Item::Builtin(Builtin::ArrayFilled)),
            (Head::Array, "empty") => Some(Item::Builtin(Builtin::ArrayEmpty)),
            _ => self.names.members.get(&(head, name)).copied(),
        };
        let Some(member) = member else {
            let is_method = self.names.implemented.contains_key(&(head, name)) || matches!(head, Head::Param(_));
            let label = if is_method { "a trait's method is called as `x.m(...)`" } else { "unknown member" };
            return Err(self.missing(last.name, format!("`{}` has no member `{name}`", self.text(owner.name)), label));
        };
        self.item_meaning(member, args, last)
    }

    /// As in Rust, the arguments of the enum `ty` may also be written after its variant.
    pub fn fit_variant_args(&mut self, variant: &Segment, ty: Term) -> Checked<()> {
        if let Some(head) = self.terms.head(ty).filter(|_| !variant.args.is_empty()) {
            let args = self.type_arguments(variant, self.arity(head), Omitted::Refused)?;
            let written = self.terms.apply(head, &args);
            self.fit(written, ty, variant.name);
        }
        Ok(())
    }

    pub fn variant_named(&self, head: Head, name: &str) -> Option<(AdtId, u32)> {
        let adt = self.enum_adt(head)?;
        Some((adt, *self.names.parts.get(&(adt, name))?))
    }

    pub fn enum_adt(&self, head: Head) -> Option<AdtId> {
        if let Head::Adt(id) = head { (self.program.adts[id].kind == AdtKind::Enum).then_some(id) } else { None }
    }

    pub fn has_parentheses(&self, adt: AdtId, variant: u32) -> bool {
        self.names.adts[adt].variants[variant as usize].has_parentheses
    }

    /// The arguments of a function's impl, and then its own, which follow `name`.
    pub fn function_args(&mut self, id: FnId, outer: &[Term], name: &Segment, omitted: Omitted) -> Checked<TermList> {
        let mut args = self.type_arguments(name, self.program.functions[id].generics.len() - outer.len(), omitted)?;
        args.insert_from_slice(0, outer);
        Ok(args)
    }

    pub fn path_value(&mut self, path: &Path) -> Typed {
        let meaning = self.meaning(path)?;
        self.value(meaning, path)
    }

    pub fn value(&mut self, meaning: Meaning, path: &Path) -> Typed {
        let at = path.last.name;
        match meaning {
            Meaning::Local(id) => Ok((ExprKind::Local(id), self.use_local(id))),
            Meaning::Const(index) => self.names.consts[index].clone(),
            Meaning::Static(id, args) => {
                self.require_static(id, &args, at);
                self.body.next_has_args(&args);
                Ok((ExprKind::Static(id, Tys::default()), self.names.static_types[id]))
            }
            Meaning::Function(function, args) if path.owner.is_none() => {
                self.require_bounds(function, &args, at);
                let signature = self.function_signature(function, &args);
                Ok((ExprKind::Function(self.body.next_names(function, &args)), self.terms.apply(Head::Fn, &signature)))
            }
            Meaning::Variant(adt, variant, args) if !self.has_parentheses(adt, variant) => {
                Ok((ExprKind::Construct { variant, fields: ThinVec::new() }, self.terms.apply(Head::Adt(adt), &args)))
            }
            Meaning::Function(..) | Meaning::Builtin(..) | Meaning::Variant(..) => {
                let message = format!("`{}` must be called: only a free function is a value", self.text(at));
                Err(self.error(at, message, "call it, or wrap the call in a closure"))
            }
        }
    }
}
