//! Arithmetic in Go, which wraps as Gen's does but for constants.
//!
//! Go computes an expression of constants exactly, and rejects one that overflows or divides by zero. So those are
//! computed here, and only a literal is ever a constant. A literal has no type until `typed` gives it one.

use std::convert::identity;

use monobox_lang::interp::arithmetic;
use monobox_lang::reach;
use monobox_lang::tree::{BinaryOp, FnId, Instance, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty, Tys};
use rustc_hash::FxHashMap;

use super::generics::Go;
use super::types::primitive;
use crate::c_family::masked_count;
use crate::code::Code;
use crate::context::Context;
use crate::dialect::{Dialect, decimal};

pub fn literal(prim: Prim, bits: u64) -> Code {
    let float = arithmetic::float(prim, bits);
    // No constant is infinite, NaN or a negative zero.
    let code = if prim.is_float() && (!float.is_finite() || float == 0.0 && float.is_sign_negative()) {
        Code::atom(format!("{}(RtFromBits({:#x}))", primitive(prim), float.to_bits()))
    } else {
        Code::number(decimal(prim, bits))
    };
    Code { literal: Some(bits), ..code }
}

/// An operand where nothing else says its type. A comparison has none either.
pub fn typed(prim: Prim, code: &Code) -> Code {
    let is_untyped = code.literal.is_some() || prim == Prim::Bool && !code.is_name();
    if is_untyped { Code::call(primitive(prim), [code]) } else { code.clone() }
}

/// Hides a constant from the type checker, but not from the optimizer.
pub fn variable(typed: &Code) -> Code {
    Code::call("RtVariable", [typed])
}

/// An operand as the support code takes it: a `float64`, `uint64`, `int64` or `bool`.
pub fn widened(prim: Prim, code: &Code) -> Code {
    match prim {
        Prim::F32 => Code::call("float64", [&typed(prim, code)]),
        Prim::F64 => Code::call("float64", [code]),
        Prim::U64 => Code::call("uint64", [code]),
        Prim::Bool => Code::call("bool", [code]),
        _ => Code::call("int64", [code]),
    }
}

pub fn unary(op: UnaryOp, prim: Prim, operand: &Code) -> Code {
    match (op, operand.literal) {
        (_, Some(bits)) => literal(prim, arithmetic::unary(op, prim, bits)),
        (UnaryOp::Neg, _) => operand.prefix('-'),
        (UnaryOp::Not, _) => operand.prefix(if prim == Prim::Bool { '!' } else { '^' }),
    }
}

pub fn binary(op: BinaryOp, prim: Prim, left: &Code, right: &Code) -> Code {
    use BinaryOp::*;
    if let Some(bits) = left.literal.zip(right.literal).and_then(|(a, b)| arithmetic::binary(op, prim, a, b)) {
        return literal(if crate::code::compares(op) { Prim::Bool } else { prim }, bits);
    }
    match op {
        Mul | Div if prim.is_float() => rounded(primitive(prim), &left.infix(op, right)),
        Div | Rem if right.literal == Some(0) => left.infix(op, &variable(&typed(prim, right))),
        Shl | Shr => typed(prim, left).infix(op, &masked_count(prim, right)),
        _ => left.infix(op, right),
    }
}

/// Go may fuse a product with a sum, even in a later statement, unless it is converted. A quotient by a power of two
/// becomes a product.
fn rounded(ty: &str, product: &Code) -> Code {
    Code::call(ty, [product])
}

pub fn cast(from: Prim, to: Prim, operand: &Code) -> Code {
    match operand.literal {
        Some(bits) => literal(to, arithmetic::cast(from, to, bits)),
        None if from == Prim::Bool => Code::call(primitive(to), [&Code::call("RtFromBool", [&widened(from, operand)])]),
        None if from.is_float() && to.is_integer() => saturated(to, operand),
        None => Code::call(primitive(to), [operand]),
    }
}

/// Go leaves it to the processor what becomes of a float that does not fit.
fn saturated(to: Prim, float: &Code) -> Code {
    let name = primitive(to);
    Code::call(name, [&Code::call(format!("RtTo{name}"), [&widened(Prim::F64, float)])])
}

/// The arguments of each function's instances. They show where a float may be, which needs more than Go's own operator.
pub fn instances(cx: &Context) -> FxHashMap<FnId, Vec<Tys>> {
    let mut instances = FxHashMap::<_, Vec<_>>::default();
    for Instance { function, args } in cx.instances(reach::entry_points(cx.program)) {
        instances.entry(function).or_default().push(args);
    }
    instances
}

impl Go<'_> {
    /// For each instance of the current function, whether a number's type is a float.
    fn is_float(&self, ty: Ty) -> impl Iterator<Item = bool> {
        let instances = &self.facts.instances[&self.function.expect("only a body has arithmetic")];
        instances.iter().map(move |args| self.cx.prim(self.cx.substitute(ty, args)).is_float())
    }

    pub fn generic_binary(&self, op: BinaryOp, ty: Ty, left: &Code, right: &Code) -> Code {
        let may_fuse = matches!(op, BinaryOp::Mul | BinaryOp::Div) && self.is_float(ty).any(identity);
        if may_fuse { rounded(&self.spell(ty), &left.infix(op, right)) } else { left.infix(op, right) }
    }

    /// At least one of the types is a parameter.
    pub fn generic_cast(&self, from: Ty, to: Ty, operand: &Code) -> Code {
        let mut operand = operand.clone();
        if let Some(bits) = operand.literal {
            let prim = self.cx.prim(from);
            // A constant must fit every type of the type set.
            if (0..=u8::MAX).any(|small| arithmetic::cast(Prim::U8, prim, small.into()) == bits) {
                return Code::call(self.spell(to), [&operand]);
            }
            operand = variable(&typed(prim, &operand));
        }
        let may_saturate = self.is_float(from).zip(self.is_float(to)).any(|(from, to)| from && !to);
        match self.cx.head(to) {
            _ if !may_saturate => Code::call(self.spell(to), [&operand]),
            Head::Prim(prim) if self.is_float(from).all(identity) => saturated(prim, &operand),
            _ => Code::call(format!("RtConvert[{}]", self.spell(to)), [&operand]),
        }
    }
}
