//! The functions that the checker writes itself: those of built-in impls, and those that forward to a provided body.

use thin_vec::{ThinVec, thin_vec};

use super::built_in::named_param;
use crate::check::Checker;
use crate::tree::{
    Body, Expr, ExprId, ExprKind, FnId, FnOrigin, Function, ImplId, Inline, Instance, Local, LocalId, Method,
    NumberMethod, Span, TraitId, TraitOrigin, TraitRef, UnaryOp,
};
use crate::types::{Head, Prim, Ty, Tys};

/// Writes the expressions of a body whose locals are its parameters.
struct Writer {
    body: Body,
    span: Span,
}

impl Writer {
    fn new(params: impl Iterator<Item = (String, Ty)>, span: Span) -> Writer {
        let locals = params.map(|(name, ty)| Local { name, ty, mutable: false }).collect();
        Writer { body: Body { locals, exprs: Default::default(), root: ExprId::new(0) }, span }
    }

    fn push(&mut self, kind: ExprKind, ty: Ty) -> ExprId {
        self.body.exprs.push(Expr { kind, ty, span: self.span })
    }

    fn param(&mut self, index: usize) -> ExprId {
        self.push(ExprKind::Local(LocalId::new(index)), self.body.locals[index].ty)
    }

    fn params_from(&mut self, first: usize) -> ThinVec<ExprId> {
        (first..self.body.locals.len()).map(|index| self.param(index)).collect()
    }

    /// An `#[inline]` function without an owner or generics.
    fn finish(mut self, name: String, root: ExprKind, result: Ty) -> Function {
        self.body.root = self.push(root, result);
        let params = self.body.locals.iter().map(|local| local.ty).collect();
        Function { inline: Inline::Always, ..derived(name, self.span, params, self.body) }
    }
}

pub fn derived(name: String, span: Span, params: Vec<Ty>, body: Body) -> Function {
    Function {
        name,
        span,
        origin: FnOrigin::Derived,
        owner: None,
        generics: Vec::new(),
        has_self: false,
        params,
        result: body[body.root].ty,
        inline: Inline::Auto,
        specializes: None,
        specializations: Vec::new(),
        body: Some(body),
    }
}

pub fn number_call(number: TraitId, method: NumberMethod, self_ty: Tys, args: ThinVec<ExprId>) -> ExprKind {
    let index = method.index().expect("the checker allows only what a `Number` has");
    ExprKind::CallTrait(Box::new(Method { of: number, index, args: self_ty }), args)
}

impl Checker<'_> {
    pub fn add_derived(&mut self, function: Function) -> FnId {
        self.declarations.push(None);
        self.program.functions.push(function)
    }

    pub fn derive_built_in_members(&mut self) {
        for id in std::mem::take(&mut self.built_ins.impls) {
            let of = self.program.impls[id].of_trait.as_ref().expect("a built-in impl is of a trait").id;
            let methods = 0..self.program.traits[of].methods.len() as u32;
            self.program.impls[id].functions = methods.map(|index| self.derive_member(id, index)).collect();
        }
    }

    /// The member that an impl has for a method which its source does not give.
    pub fn derive_member(&mut self, id: ImplId, index: u32) -> FnId {
        let (owner, types) = (&self.program.impls[id], &mut self.terms.types);
        let TraitRef { id: of, args } = owner.of_trait.as_ref().expect("only a trait's methods are derived");
        let (origin, method) = (self.program.traits[*of].origin, &self.program.traits[*of].methods[index as usize]);
        let args: Tys = [owner.self_ty].iter().chain(args.iter()).copied().collect();
        let result = types.substitute(method.result, &args);
        let params = method.params.iter().enumerate().map(|(position, (name, ty))| {
            // A parameter of the trait's method may be a pattern, or share the name `_` with another.
            let is_name = name != "_" && name.chars().all(unicode_ident::is_xid_continue);
            (if is_name { name.clone() } else { format!("x{position}") }, types.substitute(*ty, &args))
        });
        let mut writer = Writer::new(params, owner.span);
        let root = match (origin, types.head(owner.self_ty)) {
            (TraitOrigin::Fn, _) => ExprKind::CallValue(writer.param(0), writer.params_from(1)),
            (TraitOrigin::Number, Head::Prim(prim)) => match NumberMethod::ALL[index as usize] {
                NumberMethod::Binary(op) => ExprKind::Binary(op, writer.param(0), writer.param(1)),
                NumberMethod::Neg => ExprKind::Unary(UnaryOp::Neg, writer.param(0)),
                NumberMethod::To(_) | NumberMethod::From(_) => ExprKind::Cast(writer.param(0)),
                NumberMethod::IsFloat => ExprKind::Literal(prim.is_float().into()),
                NumberMethod::IsSigned => ExprKind::Literal(prim.is_signed_integer().into()),
            },
            (_, Head::Dyn(_)) if method.in_object => {
                ExprKind::CallDyn(Box::new(Method { of: *of, index, args }), writer.params_from(0))
            }
            _ => {
                let function = self.names.provided[&(*of, index)];
                ExprKind::Call(Box::new(Instance { function, args }), writer.params_from(0))
            }
        };
        let function = writer.finish(method.name.clone(), root, result);
        self.add_derived(Function {
            owner: Some(id),
            generics: owner.generics.clone(),
            has_self: method.has_self,
            ..function
        })
    }

    /// `fn convert<A: Number, B: Number>(x: A) -> B`, which goes by way of a primitive that holds every `A`.
    pub fn conversion(&mut self, number: TraitId) -> FnId {
        if let Some(id) = self.built_ins.conversion {
            return id;
        }
        let types = &mut self.terms.types;
        let [from, to, truth] = [Head::Param(0), Head::Param(1), Head::Prim(Prim::Bool)].map(|head| types.leaf(head));
        let mut writer = Writer::new([("x".into(), from)].into_iter(), self.program.traits[number].span);
        let on_param = |writer: &mut Writer, method, ty| {
            let call = number_call(number, method, [from].into(), thin_vec![writer.param(0)]);
            writer.push(call, ty)
        };
        let [float, signed, unsigned] = [Prim::F64, Prim::I64, Prim::U64].map(|prim| {
            let wide = on_param(&mut writer, NumberMethod::To(prim), types.leaf(Head::Prim(prim)));
            writer.push(number_call(number, NumberMethod::From(prim), [to].into(), thin_vec![wide]), to)
        });
        let condition = on_param(&mut writer, NumberMethod::IsSigned, truth);
        let integer = writer.push(ExprKind::If { condition, then: signed, otherwise: Some(unsigned) }, to);
        let condition = on_param(&mut writer, NumberMethod::IsFloat, truth);
        let function =
            writer.finish("convert".into(), ExprKind::If { condition, then: float, otherwise: Some(integer) }, to);
        let generics = ["A", "B"].map(|name| named_param(name, vec![TraitRef { id: number, args: Tys::default() }]));
        let id = self.add_derived(Function { origin: FnOrigin::Conversion, generics: generics.into(), ..function });
        *self.built_ins.conversion.insert(id)
    }
}
