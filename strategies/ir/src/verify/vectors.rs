//! The types that operations on vectors take. Cranelift lowers each of these for every supported processor.

use crate::Type::{F32X4, F64X2, I8, I8X16, I16X8, I32X4, I64X2};
use crate::{BinaryOp, Condition, Sign, Type, UnaryOp, VectorOp};

pub fn types_fit(op: VectorOp, args: &[Type], result: Type) -> bool {
    let is_integers = |ty: Type| ty.is_vector() && !ty.has_float_lanes();
    let mask_of = |ty: Type| Type::integer_vector(ty.lane_bytes());
    match (op, args) {
        (VectorOp::Splat, &[x]) => result.lane() == Some(x),
        (VectorOp::Build, _) => args.len() == result.lanes() as usize && args.iter().all(|&x| result.lane() == Some(x)),
        (VectorOp::Lane(lane), &[a]) => a.lane() == Some(result) && u32::from(lane) < a.lanes(),
        (VectorOp::Any, &[mask]) => is_integers(mask) && result == I8,
        _ if !result.is_vector() => false,
        (VectorOp::Shuffle(bytes), &[a, b]) => a == result && b == result && bytes.iter().all(|&byte| byte < 32),
        (VectorOp::Reinterpret, &[a]) => a.is_vector() && a != result,
        (VectorOp::Unary(op), &[a]) if a == result && a != I16X8 => match op {
            UnaryOp::Neg => true,
            UnaryOp::Not => is_integers(a),
            UnaryOp::Sqrt | UnaryOp::Abs | UnaryOp::Floor => a.has_float_lanes(),
        },
        (VectorOp::Binary(op), &[a, b]) if a == result => match op {
            BinaryOp::Add | BinaryOp::Sub => a == b,
            BinaryOp::Mul => a == b && a != I8X16,
            BinaryOp::FloatDiv => a == b && a.has_float_lanes(),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => a == b && is_integers(a),
            BinaryOp::Shl | BinaryOp::SignedShr | BinaryOp::UnsignedShr => {
                is_integers(a) && a != I16X8 && b.is_integer()
            }
            BinaryOp::SignedDiv | BinaryOp::SignedRem | BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem => false,
        },
        (VectorOp::Min(_) | VectorOp::Max(_), &[a, b]) => {
            a == result && b == result && matches!(a, I8X16 | I32X4 | I64X2)
        }
        (VectorOp::MulHigh(_), [I32X4, I32X4]) | (VectorOp::SumBytes, [I8X16]) => result == I32X4,
        (VectorOp::Compare(condition), &[a, b]) if a == b && a.lane().is_some() && result == mask_of(a) => {
            is_integers(a) || !matches!(condition, Condition::UnsignedLt | Condition::UnsignedLe)
        }
        (VectorOp::Select, &[mask, a, b]) => a == result && b == result && mask == mask_of(a),
        (VectorOp::WidenLow(_) | VectorOp::WidenHigh(_), &[a]) => {
            is_integers(a) && is_integers(result) && result.lane_bytes() == 2 * a.lane_bytes()
        }
        (VectorOp::Narrow(Sign::Signed), [I32X4, I32X4]) => result == I16X8,
        (VectorOp::Narrow(_), [I16X8, I16X8]) => result == I8X16,
        (VectorOp::Convert, &[from]) => {
            matches!((from, result), (I32X4 | F64X2, F32X4) | (I32X4 | I64X2 | F32X4, F64X2) | (F32X4 | F64X2, I32X4))
        }
        _ => false,
    }
}
