//! Computes arithmetic on constants, just as the machine code would.

use index_vec::IndexVec;

use crate::{BinaryOp, Condition, Conversion, Inst, Op, Type, UnaryOp, Value};

/// The bits of the result, if `constant` knows those of every argument and the operation does not panic.
pub fn evaluate(inst: &Inst, types: &IndexVec<Value, Type>, constant: impl Fn(Value) -> Option<u64>) -> Option<u64> {
    let first = *inst.args.first()?;
    let x = constant(first)?;
    let (ty, result) = (types[first], types[*inst.results.first()?]);
    let bits = match inst.op {
        Op::Unary(op) => unary(op, ty, x),
        Op::Binary(op) => binary(op, ty, x, constant(inst.args[1])?)?,
        Op::Compare(condition) => compare(condition, ty, x, constant(inst.args[1])?).into(),
        Op::Convert(conversion) => convert(conversion, ty, result, x),
        _ => return None,
    };
    Some(bits & result.mask())
}

/// An `f64` has over twice the digits of an `f32`, so rounding one result through it gives the same `f32`.
pub fn float(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

pub fn float_bits(ty: Type, number: f64) -> u64 {
    if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

fn unary(op: UnaryOp, ty: Type, x: u64) -> u64 {
    let sign = 1 << (8 * ty.bytes() - 1);
    match op {
        UnaryOp::Neg if ty.is_float() => x ^ sign,
        UnaryOp::Neg => x.wrapping_neg(),
        UnaryOp::Not => !x,
        UnaryOp::Abs => x & !sign,
        UnaryOp::Sqrt => float_bits(ty, float(ty, x).sqrt()),
        UnaryOp::Floor => float_bits(ty, float(ty, x).floor()),
    }
}

pub fn binary(op: BinaryOp, ty: Type, x: u64, y: u64) -> Option<u64> {
    let count = y as u32 & (8 * ty.bytes() - 1);
    Some(match op {
        BinaryOp::Add if ty.is_float() => float_bits(ty, float(ty, x) + float(ty, y)),
        BinaryOp::Sub if ty.is_float() => float_bits(ty, float(ty, x) - float(ty, y)),
        BinaryOp::Mul if ty.is_float() => float_bits(ty, float(ty, x) * float(ty, y)),
        BinaryOp::FloatDiv => float_bits(ty, float(ty, x) / float(ty, y)),
        BinaryOp::Add => x.wrapping_add(y),
        BinaryOp::Sub => x.wrapping_sub(y),
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::SignedDiv => (y != 0).then(|| ty.signed(x).wrapping_div(ty.signed(y)))? as u64,
        BinaryOp::SignedRem => (y != 0).then(|| ty.signed(x).wrapping_rem(ty.signed(y)))? as u64,
        BinaryOp::UnsignedDiv => x.checked_div(y)?,
        BinaryOp::UnsignedRem => x.checked_rem(y)?,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl => x << count,
        BinaryOp::SignedShr => (ty.signed(x) >> count) as u64,
        BinaryOp::UnsignedShr => x >> count,
    })
}

pub fn compare(condition: Condition, ty: Type, x: u64, y: u64) -> bool {
    let order = match condition {
        _ if ty.is_float() => float(ty, x).partial_cmp(&float(ty, y)),
        Condition::Lt | Condition::Le => Some(ty.signed(x).cmp(&ty.signed(y))),
        _ => Some(x.cmp(&y)),
    };
    order.map_or(condition == Condition::Ne, |order| match condition {
        Condition::Eq => order.is_eq(),
        Condition::Ne => order.is_ne(),
        Condition::Lt | Condition::UnsignedLt => order.is_lt(),
        Condition::Le | Condition::UnsignedLe => order.is_le(),
    })
}

fn convert(conversion: Conversion, from: Type, to: Type, x: u64) -> u64 {
    let rounded =
        |number: i128| if to == Type::F32 { (number as f32).to_bits().into() } else { (number as f64).to_bits() };
    let greatest = (to.mask() >> 1) as i64;
    match conversion {
        Conversion::ZeroExtend | Conversion::Truncate | Conversion::Bitcast => x,
        Conversion::SignExtend => from.signed(x) as u64,
        Conversion::SignedToFloat => rounded(from.signed(x).into()),
        Conversion::UnsignedToFloat => rounded(x.into()),
        Conversion::FloatToSigned => (float(from, x) as i64).clamp(!greatest, greatest) as u64,
        Conversion::FloatToUnsigned => (float(from, x) as u64).min(to.mask()),
        Conversion::FloatToFloat => float_bits(to, float(from, x)),
    }
}
