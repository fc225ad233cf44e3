//! The words of the text form, which the printer and the parser share.

use crate::{BinaryOp, Condition, Conversion, DataKind, Fill, Op, Region, RuntimeCall, Type, UnaryOp};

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
