//! What a path means in an expression.

use smallvec::smallvec;
use thin_vec::ThinVec;

use super::expressions::Typed;
use crate::check::names::Item;
use crate::check::terms::{Term, TermList};
use crate::check::written::Omitted;
use crate::check::{Checked, Checker};
use crate::syntax::ast::{Owner, Path, Segment, TypeKind};
use crate::tree::{AdtId, AdtKind, Builtin, ExprKind, FnId, LocalId, ParamKind, StaticId, TraitId, TypeParam};
use crate::types::{Head, Prim, Tys};

/// Each `TermList` holds the type arguments of what it stands with.
pub enum Meaning {
    Local(LocalId),
    Const(usize),
    Static(StaticId, TermList),
    Function(FnId, TermList),
    Method(TraitId, u32, TermList),
    Builtin(Builtin, TermList),
    Variant(AdtId, u32, TermList),
}

/// How many of an item's generics `::<...>` lists.
pub fn count_named(generics: &[TypeParam]) -> usize {
    generics.iter().filter(|param| param.kind == ParamKind::Named).count()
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
            Some(item @ (Item::Type(_) | Item::Alias(_) | Item::Trait(_)))
                if self.names.variants.contains_key(name) =>
            {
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
            Item::Static(id) => {
                let count = self.program.statics[id].owner.map_or(0, |owner| self.program.impls[owner].generics.len());
                Meaning::Static(id, self.with_own_args(outer, name, 0, count)?)
            }
            Item::Builtin(builtin @ (Builtin::Print | Builtin::Opaque)) => Meaning::Builtin(builtin, own(1)?),
            Item::Builtin(builtin) => own(0).map(|_| Meaning::Builtin(builtin, outer))?,
            Item::Function(id) => Meaning::Function(id, self.function_args(id, outer, name)?),
            Item::Type(_) | Item::Alias(_) | Item::Trait(_) => {
                return Err(self.wrong_kind(name.name, item.noun(), "a value"));
            }
        })
    }

    fn member_meaning(&mut self, owner: &Owner, last: &Segment) -> Checked<Meaning> {
        let name = self.text(last.name);
        if let Some((of, args)) = self.owning_trait(owner)? {
            let Some(&member) = self.names.trait_methods.get(&(of, name)) else {
                let message = format!("`{}` has no method `{name}`", self.program.traits[of].name);
                return Err(self.missing(last.name, message, "not in the trait"));
            };
            return self.trait_member_meaning(of, member, args, last);
        }
        let ty = self.owner_type(owner)?;
        let head = self.head_by_now(ty, owner.ty.at, "a path")?;
        let args = self.terms.args(ty);
        if let Some((adt, variant)) = self.variant_named(head, name) {
            self.fit_variant_args(last, ty)?;
            return Ok(Meaning::Variant(adt, variant, args));
        }
        let member = match (head, name) {
            (Head::Array, "filled") => Some((Item::Builtin(Builtin::ArrayFilled), args)),
            (Head::Array, "empty") => Some((Item::Builtin(Builtin::ArrayEmpty), args)),
            (Head::Str, "from_bytes") => {
                Some((Item::Builtin(Builtin::Slice), smallvec![self.terms.apply(Head::PrimArray(Prim::U8), &[])]))
            }
            _ => self.names.members.get(&(head, name)).map(|&member| (member, args)),
        };
        if let Some((member, args)) = member {
            return self.item_meaning(member, args, last);
        }
        let Some((of, member)) = self.only_member(ty, self.trait_members(head, name), name, last.name)? else {
            let label = match head {
                Head::Param(_) => "a type parameter has only the methods of its bounds".into(),
                _ => self.unseen_trait(head, name).unwrap_or_else(|| "unknown member".into()),
            };
            return Err(self.missing(
                last.name,
                format!("`{}` has no member `{name}`", self.text(owner.ty.at)),
                &label,
            ));
        };
        let args = self.open_trait_args(of, ty);
        self.trait_member_meaning(of, member, args, last)
    }

    /// The trait of `Trait::method` or `<Type as Trait>::method`, with an argument for each of its generics.
    fn owning_trait(&mut self, owner: &Owner) -> Checked<Option<(TraitId, TermList)>> {
        if let Some(bound) = &owner.as_trait {
            let (ty, of) = (self.owner_type(owner)?, self.read_trait_of(bound)?);
            let args = self.open_trait_args(of, ty);
            return self.fit_bound(of, &args, bound, Omitted::Inferred).map(|_| Some((of, args)));
        }
        if let TypeKind::Named(segment) = &owner.ty.kind
            && !self.scope.param_indices.contains_key(self.text(segment.name))
            && let Some(Item::Trait(of)) = self.find_item(segment.name)?
        {
            let args = self.terms.fresh_list(self.program.traits[of].generics.len());
            return self.fit_trait_args(of, &args, segment, Omitted::Inferred).map(|()| Some((of, args)));
        }
        Ok(None)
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

    /// All of a function's arguments. `outer` has those of its trait or of its impl's type, and its own follow `name`.
    pub fn function_args(&mut self, id: FnId, mut outer: TermList, name: &Segment) -> Checked<TermList> {
        let function = &self.program.functions[id];
        if let Some(owner) = function.owner {
            outer.extend(self.terms.fresh_list(self.program.impls[owner].generics.len() - outer.len()));
        }
        let named = count_named(&function.generics[outer.len()..]);
        self.with_own_args(outer, name, named, function.generics.len())
    }

    /// Adds the `named` arguments that may follow `name`, and then variables until there are `all`.
    pub fn with_own_args(&mut self, mut args: TermList, name: &Segment, named: usize, all: usize) -> Checked<TermList> {
        args.extend(self.type_arguments(name, named, Omitted::Inferred)?);
        args.extend(self.terms.fresh_list(all - args.len()));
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
            Meaning::Function(..) | Meaning::Method(..) | Meaning::Variant(..) => {
                self.function_as_closure(meaning, path, at)
            }
            Meaning::Builtin(..) => {
                let message = format!("`{}` must be called: a built-in function is not a value", self.text(at));
                Err(self.error(at, message, "call it, or wrap the call in a closure"))
            }
        }
    }
}
