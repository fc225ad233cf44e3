//! The words of the text form, which the printer and the parser share.

use crate::{BinaryOp, Condition, Conversion, DataKind, Fill, Op, Region, RuntimeCall, Sign, Type, UnaryOp, VectorOp};

pub type Table<T> = &'static [(&'static str, T)];

pub fn word_for<T: PartialEq>(table: Table<T>, item: &T) -> Option<&'static str> {
    table.iter().find(|(_, candidate)| candidate == item).map(|(word, _)| *word)
}

pub fn meaning<T: Clone>(table: Table<T>, word: &str) -> Option<T> {
    table.iter().find(|(candidate, _)| *candidate == word).map(|(_, item)| item.clone())
}

pub const TYPES: Table<Type> = &[
    ("i8", Type::I8),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("f32", Type::F32),
    ("f64", Type::F64),
    ("ref", Type::Ref),
    ("i8x16", Type::I8X16),
    ("i16x8", Type::I16X8),
    ("i32x4", Type::I32X4),
    ("i64x2", Type::I64X2),
    ("f32x4", Type::F32X4),
    ("f64x2", Type::F64X2),
];

/// A mutable region is this and its family, and then `_` and its part unless it is the whole.
pub const MUTABLE: &str = "mut";

pub const REGIONS: Table<Region> =
    &[("fixed", Region::Fixed), ("length", Region::Length), ("evidence", Region::Evidence), ("stack", Region::Stack)];

pub const DATA_KINDS: Table<DataKind> =
    &[("metadata", DataKind::Metadata), ("object", DataKind::Object), ("variable", DataKind::Variable)];

/// The operations that are written as one word and their arguments.
pub const PLAIN_OPS: Table<Op> = &[
    ("neg", Op::Unary(UnaryOp::Neg)),
    ("not", Op::Unary(UnaryOp::Not)),
    ("sqrt", Op::Unary(UnaryOp::Sqrt)),
    ("abs", Op::Unary(UnaryOp::Abs)),
    ("floor", Op::Unary(UnaryOp::Floor)),
    ("add", Op::Binary(BinaryOp::Add)),
    ("sub", Op::Binary(BinaryOp::Sub)),
    ("mul", Op::Binary(BinaryOp::Mul)),
    ("fdiv", Op::Binary(BinaryOp::FloatDiv)),
    ("sdiv", Op::Binary(BinaryOp::SignedDiv)),
    ("srem", Op::Binary(BinaryOp::SignedRem)),
    ("udiv", Op::Binary(BinaryOp::UnsignedDiv)),
    ("urem", Op::Binary(BinaryOp::UnsignedRem)),
    ("and", Op::Binary(BinaryOp::And)),
    ("or", Op::Binary(BinaryOp::Or)),
    ("xor", Op::Binary(BinaryOp::Xor)),
    ("shl", Op::Binary(BinaryOp::Shl)),
    ("sshr", Op::Binary(BinaryOp::SignedShr)),
    ("ushr", Op::Binary(BinaryOp::UnsignedShr)),
    ("eq", Op::Compare(Condition::Eq)),
    ("ne", Op::Compare(Condition::Ne)),
    ("lt", Op::Compare(Condition::Lt)),
    ("le", Op::Compare(Condition::Le)),
    ("ult", Op::Compare(Condition::UnsignedLt)),
    ("ule", Op::Compare(Condition::UnsignedLe)),
    ("zero_extend", Op::Convert(Conversion::ZeroExtend)),
    ("sign_extend", Op::Convert(Conversion::SignExtend)),
    ("truncate", Op::Convert(Conversion::Truncate)),
    ("reinterpret", Op::Convert(Conversion::Bitcast)),
    ("signed_to_float", Op::Convert(Conversion::SignedToFloat)),
    ("unsigned_to_float", Op::Convert(Conversion::UnsignedToFloat)),
    ("float_to_signed", Op::Convert(Conversion::FloatToSigned)),
    ("float_to_unsigned", Op::Convert(Conversion::FloatToUnsigned)),
    ("float_to_float", Op::Convert(Conversion::FloatToFloat)),
    ("select", Op::Select),
    ("opaque", Op::Opaque),
    ("zero", Op::Zero),
    ("bounds_check", Op::BoundsCheck),
    ("guard", Op::Guard),
    ("guard_all", Op::GuardAll),
    ("new", Op::New { boxed: false }),
    ("new_box", Op::New { boxed: true }),
    ("new_array", Op::NewArray(Fill::Scalar)),
    ("new_array_from", Op::NewArray(Fill::Memory)),
    ("side_mark", Op::SideMark),
    ("side_push", Op::SidePush),
    ("side_release", Op::SideRelease),
    ("instantiate", Op::Instantiate),
    ("print_signed", Op::Runtime(RuntimeCall::PrintSigned)),
    ("print_unsigned", Op::Runtime(RuntimeCall::PrintUnsigned)),
    ("print_float", Op::Runtime(RuntimeCall::PrintFloat)),
    ("print_bool", Op::Runtime(RuntimeCall::PrintBool)),
    ("print_str", Op::Runtime(RuntimeCall::PrintStr)),
    ("concat", Op::Runtime(RuntimeCall::Concat)),
    ("str_equal", Op::Runtime(RuntimeCall::StrEqual)),
    ("signed_to_str", Op::Runtime(RuntimeCall::SignedToStr)),
    ("unsigned_to_str", Op::Runtime(RuntimeCall::UnsignedToStr)),
    ("float_to_str", Op::Runtime(RuntimeCall::FloatToStr)),
    ("slice", Op::Runtime(RuntimeCall::Slice)),
    ("fill_box_cache", Op::Runtime(RuntimeCall::FillBoxCache)),
];

/// What follows the word `vector`, apart from `lane`, `shuffle` and the arithmetic of [`PLAIN_OPS`].
const VECTOR_OPS: Table<VectorOp> = &[
    ("splat", VectorOp::Splat),
    ("build", VectorOp::Build),
    ("reinterpret", VectorOp::Reinterpret),
    ("select", VectorOp::Select),
    ("any", VectorOp::Any),
    ("sum_bytes", VectorOp::SumBytes),
    ("convert", VectorOp::Convert),
    ("smin", VectorOp::Min(Sign::Signed)),
    ("umin", VectorOp::Min(Sign::Unsigned)),
    ("smax", VectorOp::Max(Sign::Signed)),
    ("umax", VectorOp::Max(Sign::Unsigned)),
    ("smul_high", VectorOp::MulHigh(Sign::Signed)),
    ("umul_high", VectorOp::MulHigh(Sign::Unsigned)),
    ("swiden_low", VectorOp::WidenLow(Sign::Signed)),
    ("uwiden_low", VectorOp::WidenLow(Sign::Unsigned)),
    ("swiden_high", VectorOp::WidenHigh(Sign::Signed)),
    ("uwiden_high", VectorOp::WidenHigh(Sign::Unsigned)),
    ("snarrow", VectorOp::Narrow(Sign::Signed)),
    ("unarrow", VectorOp::Narrow(Sign::Unsigned)),
];

pub fn word_for_vector(op: VectorOp) -> Option<&'static str> {
    match op {
        VectorOp::Unary(op) => word_for(PLAIN_OPS, &Op::Unary(op)),
        VectorOp::Binary(op) => word_for(PLAIN_OPS, &Op::Binary(op)),
        VectorOp::Compare(condition) => word_for(PLAIN_OPS, &Op::Compare(condition)),
        _ => word_for(VECTOR_OPS, &op),
    }
}

pub fn vector_meaning(word: &str) -> Option<VectorOp> {
    match meaning(PLAIN_OPS, word) {
        Some(Op::Unary(op)) => Some(VectorOp::Unary(op)),
        Some(Op::Binary(op)) => Some(VectorOp::Binary(op)),
        Some(Op::Compare(condition)) => Some(VectorOp::Compare(condition)),
        _ => meaning(VECTOR_OPS, word),
    }
}
