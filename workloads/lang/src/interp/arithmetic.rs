//! Gen's operators, casts and printing on primitives, each given as its bits at the type's width, zero-extended.

use crate::tree::{BinaryOp, UnaryOp};
use crate::types::Prim;

/// Every value of every integer type fits an `i128`, so one set of operations serves all and then wraps.
pub fn integer(prim: Prim, bits: u64) -> i128 {
    match prim {
        Prim::I32 => (bits as i32).into(),
        Prim::I64 => (bits as i64).into(),
        _ => bits.into(),
    }
}

pub fn wrap(prim: Prim, value: i128) -> u64 {
    value as u64 & u64::MAX >> (64 - prim.bits())
}

pub fn float(prim: Prim, bits: u64) -> f64 {
    if prim == Prim::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// An `f64` has over twice the digits of an `f32`, so rounding `+ - * /` or a root twice is as rounding it once.
pub fn round(prim: Prim, value: f64) -> u64 {
    if prim == Prim::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

pub fn unary(op: UnaryOp, prim: Prim, bits: u64) -> u64 {
    match op {
        UnaryOp::Neg if prim.is_float() => round(prim, -float(prim, bits)),
        UnaryOp::Neg => wrap(prim, -integer(prim, bits)),
        UnaryOp::Not => wrap(prim, !integer(prim, bits)),
    }
}

/// `None` for a division by zero.
pub fn binary(op: BinaryOp, prim: Prim, left: u64, right: u64) -> Option<u64> {
    use BinaryOp::*;
    if prim.is_float() {
        let (a, b) = (float(prim, left), float(prim, right));
        return Some(match op {
            Add => round(prim, a + b),
            Sub => round(prim, a - b),
            Mul => round(prim, a * b),
            Div => round(prim, a / b),
            _ => compare(op, a, b),
        });
    }
    let (a, b, count) = (integer(prim, left), integer(prim, right), right as u32 & (prim.bits() - 1));
    let exact = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div | Rem if b == 0 => return None,
        Div => a / b,
        Rem => a % b,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Shl => a << count,
        Shr => a >> count,
        _ => return Some(compare(op, a, b)),
    };
    Some(wrap(prim, exact))
}

pub fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> u64 {
    u64::from(match op {
        BinaryOp::Eq => a == b,
        BinaryOp::Ne => a != b,
        BinaryOp::Lt => a < b,
        BinaryOp::Le => a <= b,
        BinaryOp::Gt => a > b,
        BinaryOp::Ge => a >= b,
        _ => unreachable!("the checker does not allow {op:?} on this type"),
    })
}

pub fn cast(from: Prim, to: Prim, bits: u64) -> u64 {
    match (from.is_float(), to) {
        (false, Prim::F32) => (integer(from, bits) as f32).to_bits().into(),
        (false, Prim::F64) => (integer(from, bits) as f64).to_bits(),
        (false, _) => wrap(to, integer(from, bits)),
        (true, Prim::U8) => (float(from, bits) as u8).into(),
        (true, Prim::I32) => wrap(to, (float(from, bits) as i32).into()),
        (true, Prim::I64) => float(from, bits) as i64 as u64,
        (true, Prim::U64) => float(from, bits) as u64,
        (true, _) => round(to, float(from, bits)),
    }
}

/// What `print` writes.
pub fn text(prim: Prim, bits: u64) -> String {
    match prim {
        Prim::Bool => (bits != 0).to_string(),
        Prim::F32 | Prim::F64 => format!("{:.9}", float(prim, bits)).to_lowercase(),
        _ => integer(prim, bits).to_string(),
    }
}
