//! Operators and `as`.

use monobox_ir::{self as ir, Condition, Conversion, Op, RuntimeCall, Type, Value};
use monobox_lang::tree::{BinaryOp, UnaryOp};
use monobox_lang::types::{Head, Prim, Ty};

use super::Lowering;
use crate::repr::scalar_type;

impl Lowering<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, prim: Prim, x: Value) -> Value {
        let op = match op {
            UnaryOp::Not if prim == Prim::Bool => return self.b.test(Condition::Eq, x),
            UnaryOp::Not => ir::UnaryOp::Not,
            UnaryOp::Neg => ir::UnaryOp::Neg,
        };
        self.b.value(Op::Unary(op), &[x], scalar_type(prim))
    }

    /// `ty` is the left operand's.
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Ty, x: Value, y: Value) -> Value {
        let head = self.head(ty);
        if head == Head::Str {
            return self.text_operator(op, x, y);
        }
        let is_float = self.b.type_of(x).is_float();
        let is_signed = is_float || matches!(head, Head::Prim(prim) if prim.is_signed_integer());
        let (less, at_most) =
            if is_signed { (Condition::Lt, Condition::Le) } else { (Condition::UnsignedLt, Condition::UnsignedLe) };
        let op = match op {
            BinaryOp::Eq => return self.b.compare(Condition::Eq, x, y),
            BinaryOp::Ne => return self.b.compare(Condition::Ne, x, y),
            BinaryOp::Lt => return self.b.compare(less, x, y),
            BinaryOp::Le => return self.b.compare(at_most, x, y),
            BinaryOp::Gt => return self.b.compare(less, y, x),
            BinaryOp::Ge => return self.b.compare(at_most, y, x),
            BinaryOp::Add => ir::BinaryOp::Add,
            BinaryOp::Sub => ir::BinaryOp::Sub,
            BinaryOp::Mul => ir::BinaryOp::Mul,
            BinaryOp::Div if is_float => ir::BinaryOp::FloatDiv,
            BinaryOp::Div if is_signed => ir::BinaryOp::SignedDiv,
            BinaryOp::Div => ir::BinaryOp::UnsignedDiv,
            BinaryOp::Rem if is_signed => ir::BinaryOp::SignedRem,
            BinaryOp::Rem => ir::BinaryOp::UnsignedRem,
            BinaryOp::BitAnd => ir::BinaryOp::And,
            BinaryOp::BitOr => ir::BinaryOp::Or,
            BinaryOp::BitXor => ir::BinaryOp::Xor,
            BinaryOp::Shl => ir::BinaryOp::Shl,
            BinaryOp::Shr if is_signed => ir::BinaryOp::SignedShr,
            BinaryOp::Shr => ir::BinaryOp::UnsignedShr,
        };
        self.b.binary(op, x, y)
    }

    fn text_operator(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        if op == BinaryOp::Add {
            return self.b.value(Op::Runtime(RuntimeCall::Concat), &[x, y], Type::Ref);
        }
        let equal = self.b.value(Op::Runtime(RuntimeCall::StrEqual), &[x, y], Type::I8);
        if op == BinaryOp::Eq { equal } else { self.b.test(Condition::Eq, equal) }
    }

    pub(super) fn cast(&mut self, x: Value, from: Prim, to: Prim) -> Value {
        let conversion = match (from.is_float(), to.is_float()) {
            (true, true) => Conversion::FloatToFloat,
            (true, false) if to.is_signed_integer() => Conversion::FloatToSigned,
            (true, false) => Conversion::FloatToUnsigned,
            (false, true) if from.is_signed_integer() => Conversion::SignedToFloat,
            (false, true) => Conversion::UnsignedToFloat,
            _ if scalar_type(to).bytes() < scalar_type(from).bytes() => Conversion::Truncate,
            _ if from.is_signed_integer() => Conversion::SignExtend,
            _ => Conversion::ZeroExtend,
        };
        self.b.convert(conversion, x, scalar_type(to))
    }
}
