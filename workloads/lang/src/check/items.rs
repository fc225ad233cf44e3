//! Declares the items that have a name: types, traits, constants, statics and functions.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::names::Item;
use super::terms::Term;
use super::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{self, LiteralKind, Number};
use crate::tree::{
    Adt, AdtId, AdtKind, ExprKind, Field, FnId, Function, ImplId, Static, StaticId, Trait, TraitId, TraitMethod,
    TraitRef, TypeParam, Variant,
};
use crate::types::{Head, Prim, Ty};

impl<'s> Checker<'s> {
    /// Items stand in any order, so all have their names and ids before any signature is read.
    pub fn declare_items(&mut self) {
        self.for_each(|unit| &unit.adts, Self::name_adt);
        self.for_each(|unit| &unit.traits, Self::name_trait);
        self.numbered(|unit| &unit.consts, |this, index, item| this.define(item.name, Item::Const(index)));
        self.numbered(|unit| &unit.statics, |this, index, item| this.define(item.name, Item::Static(index.into())));
        self.numbered(|unit| &unit.functions, |this, id, item| this.define(item.name.name, Item::Function(id.into())));

        self.numbered(|unit| &unit.adts, |this, index, item| this.declare_variants(index.into(), item));
        self.numbered(|unit| &unit.traits, |this, index, item| this.declare_methods(index.into(), item));
        self.for_each(|unit| &unit.consts, Self::declare_const);
        self.for_each(|unit| &unit.statics, |this, item| _ = this.declare_static(item, None));
        self.for_each(|unit| &unit.functions, |this, item| _ = this.declare_function(item, None));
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
            origin: crate::tree::AdtOrigin::Written,
            params,
            variants: vec![],
            impls: vec![],
        });
        self.names.adts.push(adt);
        self.define(adt.name, Item::Type(Head::Adt(id)));
    }

    fn name_trait(&mut self, item: &ast::Trait) {
        let (name, span, params) = (self.text(item.name).into(), self.span(item.name), self.owned(&item.params));
        let names = ["Self".to_owned()].into_iter().chain(params);
        let mut generics: Vec<_> =
            names.map(|name| TypeParam { name, kind: crate::tree::ParamKind::Named, bounds: vec![] }).collect();
        let args = (1..generics.len() as u32).map(|index| self.terms.types.leaf(Head::Param(index))).collect();
        generics[0].bounds.push(TraitRef { id: self.program.traits.next_idx(), args });
        let origin = crate::tree::TraitOrigin::Written;
        let id = self.program.traits.push(Trait {
            name,
            span,
            origin,
            generics,
            methods: vec![],
            impls: Default::default(),
        });
        self.define(item.name, Item::Trait(id));
    }

    fn declare_variants(&mut self, id: AdtId, adt: &ast::Adt) {
        self.declare_params(adt.params.iter().copied());
        self.scope.self_ty = Some(self.at_own_params(Head::Adt(id)));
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

    fn declare_methods(&mut self, id: TraitId, item: &ast::Trait) {
        self.scope.push_param("Self");
        self.scope.self_ty = Some(self.terms.apply(Head::Param(0), &[]));
        self.declare_params(item.params.iter().copied());
        for method in &item.methods {
            let (at, name) = (method.name.name, self.text(method.name.name));
            let fault = if !method.has_self {
                Some(self.error(at, "a trait's method takes `self`", "add `self` as its first parameter"))
            } else if let [first, ..] = &method.generics[..] {
                Some(self.error(first.name, "a trait's method has no type parameters", "move this to the trait"))
            } else {
                self.names.trait_methods.contains_key(&(id, name)).then(|| self.duplicate("method", at))
            };
            if fault.is_some() {
                self.names.lacks_impl = true;
                continue;
            }
            let (types, result) = self.signature(method);
            let params = method.params.iter().map(|param| self.text(param.name).into()).zip(types).collect();
            let methods = &mut self.program.traits[id].methods;
            self.names.trait_methods.insert((id, name), methods.len() as u32);
            methods.push(TraitMethod {
                name: name.into(),
                has_self: true,
                generics: vec![],
                params,
                result,
                in_object: false,
            });
        }
    }

    fn signature(&mut self, function: &ast::Function) -> (Vec<Ty>, Ty) {
        self.refuse_repeats("parameter", function.params.iter().map(|param| param.name));
        let (self_ty, unit) = (self.scope.self_ty.unwrap_or(Term::Error), self.terms.unit);
        let mut type_or = |ty: &Option<ast::Type>, default| match ty {
            Some(ty) => self.signature_type(ty),
            None => self.terms.closed(default),
        };
        (function.params.iter().map(|param| type_or(&param.ty, self_ty)).collect(), type_or(&function.result, unit))
    }

    /// Reports each name but `_` that stands twice.
    pub fn refuse_repeats(&mut self, what: &str, names: impl Iterator<Item = Extent>) {
        let mut names: SmallVec<[_; 8]> = names.map(|at| (self.text(at), at)).collect();
        names.sort_unstable_by_key(|&(name, at)| (name, at.start));
        for pair in names.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].0 != "_") {
            self.duplicate(what, pair[1].1);
        }
    }

    /// The bounds of parameters that are in scope already.
    pub fn bounded(&mut self, param: &ast::TypeParam) -> TypeParam {
        let mut bounds = IndexMap::<TraitId, TraitRef, FxBuildHasher>::default();
        for segment in &param.bounds {
            let Ok(bound) = self.trait_ref(segment) else {
                self.names.lacks_impl = true;
                continue;
            };
            if *bounds.entry(bound.id).or_insert_with(|| bound.clone()) != bound {
                self.error(segment.name, "a type implements a trait at most once", "a second bound of it");
            }
        }
        TypeParam {
            name: self.text(param.name).into(),
            kind: crate::tree::ParamKind::Named,
            bounds: bounds.into_values().collect(),
        }
    }

    /// The scope is the unit's, or that of the impl `owner`.
    pub fn declare_function(&mut self, function: &'s ast::Function, owner: Option<ImplId>) -> FnId {
        let mut generics = owner.map(|owner| self.program.impls[owner].generics.clone()).unwrap_or_default();
        let outer_params = generics.len();
        self.declare_params(function.generics.iter().map(|param| param.name));
        generics.extend(function.generics.iter().map(|param| self.bounded(param)));
        let (params, result) = self.signature(function);
        self.declarations.push((function, self.scope.params.clone()));
        self.scope.truncate_params(outer_params);
        let (name, span) = (self.text(function.name.name).into(), self.span(function.at));
        self.program.functions.push(Function {
            name,
            span,
            origin: crate::tree::FnOrigin::Written,
            owner,
            generics,
            has_self: function.has_self,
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
