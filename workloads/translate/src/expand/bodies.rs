//! The body of one instance. Each expression stays where it is, and names the copies of what it named.

use monobox_lang::reach::plain;
use monobox_lang::tree::{Body, ExprId, ExprKind, FnOrigin, Instance, Method, NumberMethod, TraitOrigin, UnaryOp};
use monobox_lang::types::{Head, Ty, Tys};

use super::Expander;

impl Expander<'_> {
    pub(super) fn body(&mut self, general: &Body, args: &[Ty]) -> Body {
        let mut body = general.clone();
        for local in &mut body.locals {
            local.ty = self.ty_at(local.ty, args);
        }
        for expr in &mut body.exprs {
            expr.ty = self.ty_at(expr.ty, args);
            if let Some(kind) = self.renamed(&expr.kind, args) {
                expr.kind = kind;
            }
        }
        body
    }

    /// `None` for an expression that names no item.
    fn renamed(&mut self, kind: &ExprKind, args: &[Ty]) -> Option<ExprKind> {
        Some(match kind {
            ExprKind::Static(id, of_impl) => {
                let of_impl = self.types.substitute_all(of_impl, args);
                ExprKind::Static(self.static_id(*id, of_impl), Tys::default())
            }
            ExprKind::Function(callee) => ExprKind::Function(self.callee(callee, args)),
            ExprKind::Call(callee, values) => match self.source.functions[callee.function].origin {
                FnOrigin::Conversion => ExprKind::Cast(values[0]),
                _ => ExprKind::Call(self.callee(callee, args), values.clone()),
            },
            ExprKind::CallTrait(method, values) | ExprKind::CallDyn(method, values) => {
                let method = Method { args: self.types.substitute_all(&method.args, args), ..**method };
                self.method_call(&method, values)
            }
            _ => return None,
        })
    }

    fn callee(&mut self, callee: &Instance, args: &[Ty]) -> Box<Instance> {
        let args = self.types.substitute_all(&callee.args, args);
        Box::new(plain(self.function(Instance { args, ..*callee })))
    }

    /// What a program without generics would write for a call of a trait's method.
    fn method_call(&mut self, method: &Method, values: &[ExprId]) -> ExprKind {
        let of = &self.source.traits[method.of];
        if of.origin == TraitOrigin::Number {
            return operator(NumberMethod::ALL[method.index as usize], values);
        }
        let in_object = of.methods[method.index as usize].in_object;
        match self.types.head(method.self_ty()) {
            Head::Fn => ExprKind::CallValue(values[0], values[1..].into()),
            Head::Dyn(_) if in_object => ExprKind::CallDyn(self.object_method(method), values.into()),
            _ if in_object && self.object_impls.contains_key(&(method.self_ty(), method.of)) => {
                ExprKind::CallTrait(self.object_method(method), values.into())
            }
            _ => {
                let instance = self.resolve(method);
                ExprKind::Call(Box::new(plain(self.function(instance))), values.into())
            }
        }
    }
}

fn operator(method: NumberMethod, values: &[ExprId]) -> ExprKind {
    match method {
        NumberMethod::Binary(op) => ExprKind::Binary(op, values[0], values[1]),
        NumberMethod::Neg => ExprKind::Unary(UnaryOp::Neg, values[0]),
        NumberMethod::To(_) | NumberMethod::From(_) => ExprKind::Cast(values[0]),
        NumberMethod::IsFloat | NumberMethod::IsSigned => {
            unreachable!("only the conversion asks, which is a cast here")
        }
    }
}
