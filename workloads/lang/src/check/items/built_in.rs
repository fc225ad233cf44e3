//! The items that belong to no unit: tuples, `Fn` and `Number`. Each is made when the program first needs it.

use rustc_hash::FxHashMap;

use crate::check::Checker;
use crate::check::terms::Term;
use crate::syntax::Extent;
use crate::tree::{
    Adt, AdtId, AdtKind, AdtOrigin, BinaryOp, Field, FnId, Impl, ImplId, NumberMethod, ParamKind, Trait, TraitId,
    TraitMethod, TraitOrigin, TraitRef, TypeParam, Variant,
};
use crate::types::{Head, Prim, Ty, Tys};

pub const TUPLE_FIELDS: [&str; 8] = ["0", "1", "2", "3", "4", "5", "6", "7"];

#[derive(Default)]
pub struct BuiltIns {
    /// By their number of fields.
    tuples: FxHashMap<usize, AdtId>,
    /// By their number of parameters.
    fn_traits: FxHashMap<usize, TraitId>,
    pub number: Option<TraitId>,
    pub conversion: Option<FnId>,
    /// They get their members once all else has been checked.
    pub impls: Vec<ImplId>,
}

pub fn named_param(name: impl Into<String>, bounds: Vec<TraitRef>) -> TypeParam {
    TypeParam { name: name.into(), kind: ParamKind::Named, bounds }
}

impl Checker<'_> {
    pub fn param_types(&mut self, positions: std::ops::Range<usize>) -> Tys {
        positions.map(|index| self.terms.types.leaf(Head::Param(index as u32))).collect()
    }

    pub fn tuple(&mut self, fields: &[Term], at: Extent) -> Term {
        let adt = self.tuple_adt(fields.len(), at);
        self.terms.apply(Head::Adt(adt), fields)
    }

    pub fn tuple_adt(&mut self, length: usize, at: Extent) -> AdtId {
        if let Some(&id) = self.built_ins.tuples.get(&length) {
            return id;
        }
        let (name, types) = (format!("Tuple{length}"), self.param_types(0..length));
        let fields = types.iter().zip(TUPLE_FIELDS).map(|(&ty, name)| Field { name: name.into(), ty }).collect();
        let id = self.program.adts.push(Adt {
            variants: vec![Variant { name: name.clone(), fields }],
            name,
            span: self.span(at),
            kind: AdtKind::Struct,
            origin: AdtOrigin::Tuple,
            params: ('A'..).take(length).map(String::from).collect(),
            impls: Vec::new(),
        });
        self.names.parts.extend((0..).zip(&TUPLE_FIELDS[..length]).map(|(index, &name)| ((id, name), index)));
        self.built_ins.tuples.insert(length, id);
        id
    }

    pub fn fn_trait(&mut self, arity: usize, at: Extent) -> TraitId {
        if let Some(&id) = self.built_ins.fn_traits.get(&arity) {
            return id;
        }
        let names = (0..arity).map(|index| format!("A{index}")).chain(["R".into()]);
        let generics: Vec<_> = names.map(|name| named_param(name, Vec::new())).collect();
        let call = method("call".into(), true, &self.param_types(0..arity + 2));
        let id = self.add_trait(format!("Fn{arity}"), TraitOrigin::Fn, &generics, vec![call], at);
        let args = self.param_types(0..arity + 1);
        let self_ty = self.terms.types.apply(Head::Fn, &args);
        self.add_built_in_impl(generics, self_ty, TraitRef { id, args }, at);
        self.built_ins.fn_traits.insert(arity, id);
        id
    }

    pub fn number_trait(&mut self, at: Extent) -> TraitId {
        if let Some(id) = self.built_ins.number {
            return id;
        }
        let types = &mut self.terms.types;
        let (own, truth) = (types.leaf(Head::Param(0)), types.leaf(Head::Prim(Prim::Bool)));
        let methods = NumberMethod::ALL.map(|it| {
            use BinaryOp::{Add, Div, Mul, Sub};
            let signature = match it {
                NumberMethod::Binary(Add | Sub | Mul | Div) => vec![own, own, own],
                NumberMethod::Binary(_) => vec![own, own, truth],
                NumberMethod::Neg => vec![own, own],
                NumberMethod::To(prim) => vec![own, types.leaf(Head::Prim(prim))],
                NumberMethod::From(prim) => vec![types.leaf(Head::Prim(prim)), own],
                NumberMethod::IsFloat | NumberMethod::IsSigned => vec![own, truth],
            };
            method(it.name(), !matches!(it, NumberMethod::From(_)), &signature)
        });
        let id = self.add_trait("Number".into(), TraitOrigin::Number, &[], methods.into(), at);
        for prim in Prim::ALL.into_iter().filter(|&prim| prim != Prim::Bool) {
            let self_ty = self.terms.types.leaf(Head::Prim(prim));
            self.add_built_in_impl(Vec::new(), self_ty, TraitRef { id, args: Tys::default() }, at);
        }
        *self.built_ins.number.insert(id)
    }

    fn add_trait(
        &mut self,
        name: String,
        origin: TraitOrigin,
        params: &[TypeParam],
        methods: Vec<TraitMethod>,
        at: Extent,
    ) -> TraitId {
        let itself = TraitRef { id: self.program.traits.next_idx(), args: self.param_types(1..params.len() + 1) };
        let generics = [&[named_param("Self", vec![itself])], params].concat();
        self.program.traits.push(Trait {
            name,
            span: self.span(at),
            origin,
            generics,
            methods,
            impls: Default::default(),
        })
    }

    pub fn add_built_in_impl(&mut self, generics: Vec<TypeParam>, self_ty: Ty, of_trait: TraitRef, at: Extent) {
        let id = self.add_impl(generics, self_ty, Some(of_trait), at);
        self.built_ins.impls.push(id);
    }

    /// An impl without members, which its type and its trait know of.
    pub fn add_impl(
        &mut self,
        generics: Vec<TypeParam>,
        self_ty: Ty,
        of_trait: Option<TraitRef>,
        at: Extent,
    ) -> ImplId {
        let (id, head, span) = (self.program.impls.next_idx(), self.terms.types.head(self_ty), self.span(at));
        if let Head::Adt(adt) = head {
            self.program.adts[adt].impls.push(id);
        }
        if let Some(of_trait) = &of_trait {
            self.program.traits[of_trait.id].impls.insert(head, id);
        }
        self.program.impls.push(Impl { span, generics, self_ty, of_trait, functions: Vec::new(), statics: Vec::new() })
    }
}

/// `signature` has the parameters, and then the result.
fn method(name: String, has_self: bool, signature: &[Ty]) -> TraitMethod {
    let (&result, params) = signature.split_last().expect("a signature has a result");
    let param_name = |index: usize| if has_self && index == 0 { "self".into() } else { format!("x{index}") };
    let params = params.iter().enumerate().map(|(index, &ty)| (param_name(index), ty)).collect();
    TraitMethod { name, has_self, generics: Vec::new(), params, result, in_object: false }
}
