//! Declares the items that have a name: types, constants, statics and functions.

pub mod aliases;
pub mod built_in;
pub mod derived;
mod entry;
pub mod generics;
mod holding;
mod impls;
mod instances;
mod members;
mod objects;
mod traits;

use itertools::Itertools;
use smallvec::SmallVec;

use crate::check::names::Item;
use crate::check::scope::Header;
use crate::check::terms::Term;
use crate::check::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{self, LiteralKind, Number, TypeKind};
use crate::tree::{
    Adt, AdtId, AdtKind, AdtOrigin, ExprKind, Field, FnId, FnOrigin, Function, ImplId, ParamKind, Static, StaticId,
    Variant,
};
use crate::types::{Head, Prim, Ty};
use aliases::{Alias, AliasState};

impl<'s> Checker<'s> {
    /// Items stand in any order, so all have their names and ids before any signature is read.
    pub fn name_items(&mut self) {
        self.for_each(|unit| &unit.adts, Self::name_adt);
        self.for_each(|unit| &unit.aliases, Self::name_alias);
        self.for_each(|unit| &unit.traits, Self::name_trait);
        self.numbered(|unit| &unit.consts, |this, index, item| this.define(item.name, Item::Const(index)));
        self.numbered(|unit| &unit.statics, |this, index, item| this.define(item.name, Item::Static(index.into())));
        self.numbered(|unit| &unit.functions, |this, id, item| this.define(item.name, Item::Function(id.into())));
    }

    pub fn declare_items(&mut self) {
        self.numbered(|unit| &unit.aliases, |this, index, item| _ = this.aliased_type(index, item.name));
        self.numbered(|unit| &unit.adts, |this, index, item| this.declare_variants(index.into(), item));
        self.for_each(|unit| &unit.consts, Self::declare_const);
        self.for_each(|unit| &unit.statics, |this, item| _ = this.declare_static(item, None));
        self.for_each(|unit| &unit.functions, |this, item| _ = this.declare_function(item, None, FnOrigin::Written));
        self.numbered(|unit| &unit.traits, |this, index, item| this.declare_methods(index.into(), item));
    }

    fn numbered<T: 's>(&mut self, items: fn(&ast::Unit) -> &Vec<T>, declare: fn(&mut Self, usize, &'s T)) {
        let mut count = 0;
        self.for_each(items, |this, item| {
            declare(this, count, item);
            count += 1;
        });
    }

    fn owned(&self, names: &[Extent]) -> Vec<String> {
        names.iter().map(|&name| self.text(name).into()).collect()
    }

    fn name_adt(&mut self, adt: &'s ast::Adt) {
        let (name, span, params) = (self.text(adt.name).into(), self.span(adt.name), self.owned(&adt.params));
        let id = self.program.adts.push(Adt {
            name,
            span,
            kind: adt.kind,
            origin: AdtOrigin::Written,
            params,
            variants: vec![],
            impls: vec![],
        });
        self.names.adts.push(adt);
        self.define(adt.name, Item::Type(Head::Adt(id)));
    }

    fn name_alias(&mut self, source: &'s ast::Alias) {
        self.define(source.name, Item::Alias(self.names.aliases.len()));
        self.names.aliases.push(Alias { unit: self.scope.unit_id, source, state: AliasState::Unread });
    }

    fn declare_variants(&mut self, id: AdtId, adt: &ast::Adt) {
        self.declare_params(adt.params.iter().copied());
        self.scope.self_ty = Some(self.at_own_params(Head::Adt(id)));
        self.scope.in_field = true;
        for (index, variant) in (0..).zip(&adt.variants) {
            let name = self.text(variant.name);
            if adt.kind == AdtKind::Enum && self.declare_part(id, "variant", variant.name, index) {
                self.names.variants.entry(name).or_default().push((id, index));
            }
            let fields = (0..).zip(&variant.fields).map(|(index, (name, ty))| {
                let name = name.inspect(|&name| _ = self.declare_part(id, "field", name, index));
                Field {
                    name: name.map_or_else(|| index.to_string(), |at| self.text(at).into()),
                    ty: self.signature_type(ty),
                }
            });
            let variant = Variant { name: name.into(), fields: fields.collect() };
            self.program.adts[id].variants.push(variant);
        }
    }

    /// Whether the name is new.
    fn declare_part(&mut self, id: AdtId, what: &str, name: Extent, index: u32) -> bool {
        let is_new = *self.names.parts.entry((id, self.text(name))).or_insert(index) == index;
        if !is_new {
            self.duplicate(what, name);
        }
        is_new
    }

    /// The function's own parameters are in scope.
    pub fn signature(&mut self, function: &ast::Function) -> (Vec<Ty>, Ty) {
        self.refuse_repeated_params(&function.params);
        let mut next_anonymous = self.scope.params.iter().take_while(|it| it.kind != ParamKind::Anonymous).count();
        let params = function.params.iter().map(|param| {
            let term = match &param.ty {
                Some(ast::Type { kind: TypeKind::Impl(_), .. }) => {
                    next_anonymous += 1;
                    self.param(next_anonymous - 1)
                }
                Some(ty) => self.written_type(ty),
                None => self.scope.self_ty.unwrap_or(Term::Error),
            };
            self.terms.closed(term)
        });
        let params = params.collect();
        let result = match &function.result {
            Some(ast::Type { at, kind: TypeKind::Impl(_) }) => {
                let label = "write the type itself, `dyn Trait`, or `fn(A) -> R` for a closure";
                self.error(*at, "Gen has no `-> impl Trait`", label);
                Term::Error
            }
            Some(ty) => self.written_type(ty),
            None => self.terms.unit,
        };
        (params, self.terms.closed(result))
    }

    pub fn refuse_repeated_params(&mut self, params: &[ast::Binding]) {
        let mut names = SmallVec::<[Extent; 8]>::new();
        for param in params {
            let first = names.len();
            param.pattern.for_each_name(&mut |name| names.push(name));
            // A pattern's own names are compared when it is checked, and some may be variants.
            if names.len() > first + 1 {
                let distinct: Vec<_> = names.drain(first..).unique_by(|&name| self.text(name)).collect();
                names.extend(distinct);
            }
        }
        self.refuse_repeats("parameter", names.into_iter());
    }

    /// Reports each name but `_` that stands twice.
    pub fn refuse_repeats(&mut self, what: &str, names: impl Iterator<Item = Extent>) {
        let mut names: SmallVec<[_; 8]> = names.map(|at| (self.text(at), at)).collect();
        names.sort_unstable_by_key(|&(name, at)| (name, at.start));
        for pair in names.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].0 != "_") {
            self.duplicate(what, pair[1].1);
        }
    }

    /// The scope is the unit's, or that of the impl or trait around the function.
    pub fn declare_function(&mut self, function: &'s ast::Function, owner: Option<ImplId>, origin: FnOrigin) -> FnId {
        let outer = self.scope.header();
        let bounded = self.declare_own_params(function);
        self.declare_bounds(&bounded, &function.predicates, function.name);
        self.add_function(function, owner, origin, outer)
    }

    /// For a function whose own parameters are in scope. The scope goes back to `outer`.
    pub fn add_function(
        &mut self,
        function: &'s ast::Function,
        owner: Option<ImplId>,
        origin: FnOrigin,
        outer: Header<'s>,
    ) -> FnId {
        let (params, result) = self.signature(function);
        self.report_unmet_bounds();
        let generics = self.generics_in_scope();
        self.declarations.push(Some((function, self.scope.replace_header(outer))));
        let (name, span) = (self.text(function.name).into(), self.span(function.at));
        self.program.functions.push(Function {
            name,
            span,
            origin,
            owner,
            generics,
            has_self: function.has_self && owner.is_some(),
            params,
            result,
            inline: function.inline,
            specializes: None,
            specializations: Vec::new(),
            body: None,
        })
    }

    fn declare_const(&mut self, item: &ast::Global) {
        let ty = self.written_type(&item.ty);
        let value = match self.terms.head(ty) {
            Some(Head::Prim(prim)) => self.constant(item.value, prim).map(ExprKind::Literal),
            Some(Head::Str) => self.literal_of_type(item.value, ty).map(|()| self.string(item.value)),
            Some(_) => Err(self.error(item.ty.at, "a constant is a primitive or a `str`", "not one of those")),
            None => Err(Reported),
        };
        self.names.consts.push(value.map(|value| (value, ty)));
    }

    pub fn declare_static(&mut self, item: &ast::Global, owner: Option<ImplId>) -> StaticId {
        let term = self.written_type(&item.ty);
        let prim = match self.terms.head(term) {
            Some(Head::Prim(prim)) => Ok(prim),
            Some(_) => Err(self.error(item.ty.at, "a static is a primitive", "not a primitive")),
            None => Err(Reported),
        };
        let bits = prim.and_then(|prim| self.constant(item.value, prim)).unwrap_or_default();
        let (name, span) = (self.text(item.name).into(), self.span(item.name));
        self.names.static_types.push(prim.map_or(Term::Error, |_| term));
        self.program.statics.push(Static {
            name,
            span,
            owner,
            ty: prim.unwrap_or(Prim::I64),
            bits,
            specializations: Vec::new(),
        })
    }

    fn literal_of_type(&mut self, literal: ast::Literal, ty: Term) -> Checked<()> {
        let found = self.literal_type(literal, ty);
        if self.fit(found, ty, literal.at) == Term::Error { Err(Reported) } else { Ok(()) }
    }

    /// The bits of a literal that must be a `prim`.
    pub fn constant(&mut self, literal: ast::Literal, prim: Prim) -> Checked<u64> {
        self.literal_of_type(literal, self.terms.prim(prim))?;
        match literal.kind {
            LiteralKind::Number(number) => self.number_bits(number, prim, literal.at),
            LiteralKind::Byte(byte) => Ok(byte.into()),
            other => Ok(u64::from(matches!(other, LiteralKind::Bool(true)))),
        }
    }

    pub fn number_bits(&mut self, number: Number, prim: Prim, at: Extent) -> Checked<u64> {
        number
            .bits(&self.scope.unit.source.text, prim)
            .ok_or_else(|| self.error(at, format!("this literal does not fit `{}`", prim.name()), "out of range"))
    }

    pub fn string(&self, literal: ast::Literal) -> ExprKind {
        ExprKind::Str(literal.string(&self.scope.unit.source.text).into())
    }
}
