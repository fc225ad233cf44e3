//! Arithmetic, comparisons and conversions.

use std::cmp::Ordering;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use monobox_ir::{BinaryOp, Condition, Conversion, Type, UnaryOp, Value};

use super::{DIVISION_BY_ZERO, Translator, clif_type};

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, x: Value) -> ir::Value {
        let x = self.get(x);
        self.plain_unary(op, x)
    }

    /// Of a scalar or a vector.
    pub(super) fn plain_unary(&mut self, op: UnaryOp, x: ir::Value) -> ir::Value {
        let is_float = self.builder.func.dfg.value_type(x).lane_type().is_float();
        let ins = self.builder.ins();
        match op {
            UnaryOp::Neg if is_float => ins.fneg(x),
            UnaryOp::Neg => ins.ineg(x),
            UnaryOp::Not => ins.bnot(x),
            UnaryOp::Sqrt => ins.sqrt(x),
            UnaryOp::Abs => ins.fabs(x),
            UnaryOp::Floor if self.isa.has_round() => ins.floor(x),
            UnaryOp::Floor => self.floor_by_conversion(x),
        }
    }

    /// Where there is no instruction for it, and Cranelift would call a library.
    fn floor_by_conversion(&mut self, x: ir::Value) -> ir::Value {
        let ty = self.builder.func.dfg.value_type(x);
        let integer = self.builder.ins().fcvt_to_sint_sat(I64, x);
        let truncated = self.builder.ins().fcvt_from_sint(ty, integer);
        let has_risen = self.builder.ins().fcmp(FloatCC::GreaterThan, truncated, x);
        let step = self.builder.ins().uextend(I64, has_risen);
        let lowered = self.builder.ins().isub(integer, step);
        let floor = self.builder.ins().fcvt_from_sint(ty, lowered);
        // An integer has no -0.
        let floor = self.builder.ins().fcopysign(floor, x);
        // From 2^52 on every float is whole. Those, the infinities and NaN stay as they are.
        let (magnitude, limit) = (self.builder.ins().fabs(x), self.word(1 << 52));
        let limit = self.builder.ins().fcvt_from_sint(ty, limit);
        let is_small = self.builder.ins().fcmp(FloatCC::LessThan, magnitude, limit);
        self.builder.ins().select(is_small, floor, x)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> ir::Value {
        let ty = self.body.values[x];
        let (x, y) = if op == BinaryOp::Mul && self.constant(x).is_some() { (y, x) } else { (x, y) };
        let constant = self.constant(y);
        let (x, y) = (self.get(x), self.get(y));
        let is_division =
            matches!(op, BinaryOp::SignedDiv | BinaryOp::SignedRem | BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem);
        match (op, constant) {
            (BinaryOp::Mul, Some(factor)) if ty.is_integer() => return self.multiply(x, factor),
            (BinaryOp::Or | BinaryOp::Xor, _) if let Some(rotated) = self.rotation(x, y) => return rotated,
            (_, Some(divisor @ 1..)) if is_division => return self.divide_by_constant(op, ty, x, divisor),
            (BinaryOp::SignedDiv, _) => {
                // Cranelift checks for 0 here, but the processor would trap on the one quotient that overflows.
                let is_minus_one = self.builder.ins().icmp_imm_s(IntCC::Equal, y, -1);
                return self.fork(is_minus_one, |it| [it.builder.ins().ineg(x)], |it| [it.builder.ins().sdiv(x, y)])[0];
            }
            _ if is_division => _ = self.builder.ins().trapz(y, DIVISION_BY_ZERO),
            _ => {}
        }
        plain_binary(self.builder.ins(), op, ty.is_float(), x, y)
    }

    fn divide_by_constant(&mut self, op: BinaryOp, ty: Type, x: ir::Value, divisor: u64) -> ir::Value {
        let (narrow, bits) = (clif_type(ty), 8 * ty.bytes());
        let quotient = match op {
            BinaryOp::UnsignedRem if divisor.is_power_of_two() => {
                return self.builder.ins().band_imm_u(x, (divisor - 1) as i64);
            }
            BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem => {
                let word = self.resize(x, narrow, I64);
                self.divide_unsigned(word, bits, divisor)
            }
            _ => {
                let word = if narrow == I64 { x } else { self.builder.ins().sextend(I64, x) };
                self.divide_signed(word, bits, ty.signed(divisor))
            }
        };
        let quotient = self.resize(quotient, I64, narrow);
        if matches!(op, BinaryOp::SignedDiv | BinaryOp::UnsignedDiv) {
            return quotient;
        }
        let whole = self.multiply(quotient, divisor);
        self.builder.ins().isub(x, whole)
    }

    pub(super) fn compare(&mut self, condition: Condition, x: Value, y: Value) -> ir::Value {
        let (integer, float) = match condition {
            // A test for NaN takes one flag, where equality takes two.
            Condition::Ne if x == y => (IntCC::NotEqual, FloatCC::Unordered),
            _ => condition_codes(condition),
        };
        let (is_float, x, y) = (self.body.values[x].is_float(), self.get(x), self.get(y));
        if is_float { self.builder.ins().fcmp(float, x, y) } else { self.builder.ins().icmp(integer, x, y) }
    }

    pub(super) fn convert(&mut self, conversion: Conversion, x: Value, to: Type) -> ir::Value {
        let (from, to, x) = (clif_type(self.body.values[x]), clif_type(to), self.get(x));
        let ins = self.builder.ins();
        match conversion {
            _ if from == to => x,
            Conversion::ZeroExtend => ins.uextend(to, x),
            Conversion::SignExtend => ins.sextend(to, x),
            Conversion::Truncate => ins.ireduce(to, x),
            Conversion::Bitcast => ins.bitcast(to, MemFlagsData::new(), x),
            Conversion::SignedToFloat => ins.fcvt_from_sint(to, x),
            Conversion::UnsignedToFloat => ins.fcvt_from_uint(to, x),
            // Cranelift saturates only to 32 and 64 bits.
            Conversion::FloatToSigned if to == I8 => self.saturate_to_byte(x, i8::MIN.into(), i8::MAX.into()),
            Conversion::FloatToUnsigned if to == I8 => self.saturate_to_byte(x, 0, u8::MAX.into()),
            Conversion::FloatToSigned => ins.fcvt_to_sint_sat(to, x),
            Conversion::FloatToUnsigned => ins.fcvt_to_uint_sat(to, x),
            Conversion::FloatToFloat if to.bits() > from.bits() => ins.fpromote(to, x),
            Conversion::FloatToFloat => ins.fdemote(to, x),
        }
    }

    fn saturate_to_byte(&mut self, x: ir::Value, low: i64, high: i64) -> ir::Value {
        let [low, high] = [low, high].map(|bound| self.builder.ins().iconst(I64, bound));
        let wide = self.builder.ins().fcvt_to_sint_sat(I64, x);
        let raised = self.builder.ins().smax(wide, low);
        let clamped = self.builder.ins().smin(raised, high);
        self.builder.ins().ireduce(I8, clamped)
    }

    /// An unsigned integer at another width.
    pub(super) fn resize(&mut self, x: ir::Value, from: ir::Type, to: ir::Type) -> ir::Value {
        match from.bits().cmp(&to.bits()) {
            Ordering::Less => self.builder.ins().uextend(to, x),
            Ordering::Equal => x,
            Ordering::Greater => self.builder.ins().ireduce(to, x),
        }
    }

    /// The bits of any value, zero-extended to a word.
    pub(super) fn bits_of(&mut self, value: Value) -> ir::Value {
        let (ty, mut x) = (clif_type(self.body.values[value]), self.get(value));
        let integer = if ty.is_float() { [I32, I64][ty.bytes() as usize / 8] } else { ty };
        if ty.is_float() {
            x = self.builder.ins().bitcast(integer, MemFlagsData::new(), x);
        }
        self.resize(x, integer, I64)
    }
}

/// Of scalars or vectors.
pub(super) fn plain_binary<'f>(
    ins: impl InstBuilder<'f>,
    op: BinaryOp,
    is_float: bool,
    x: ir::Value,
    y: ir::Value,
) -> ir::Value {
    match op {
        BinaryOp::Add if is_float => ins.fadd(x, y),
        BinaryOp::Sub if is_float => ins.fsub(x, y),
        BinaryOp::Mul if is_float => ins.fmul(x, y),
        BinaryOp::FloatDiv => ins.fdiv(x, y),
        BinaryOp::Add => ins.iadd(x, y),
        BinaryOp::Sub => ins.isub(x, y),
        BinaryOp::Mul => ins.imul(x, y),
        BinaryOp::SignedDiv => ins.sdiv(x, y),
        BinaryOp::SignedRem => ins.srem(x, y),
        BinaryOp::UnsignedDiv => ins.udiv(x, y),
        BinaryOp::UnsignedRem => ins.urem(x, y),
        BinaryOp::And => ins.band(x, y),
        BinaryOp::Or => ins.bor(x, y),
        BinaryOp::Xor => ins.bxor(x, y),
        BinaryOp::Shl => ins.ishl(x, y),
        BinaryOp::SignedShr => ins.sshr(x, y),
        BinaryOp::UnsignedShr => ins.ushr(x, y),
    }
}

pub(super) fn condition_codes(condition: Condition) -> (IntCC, FloatCC) {
    match condition {
        Condition::Eq => (IntCC::Equal, FloatCC::Equal),
        Condition::Ne => (IntCC::NotEqual, FloatCC::NotEqual),
        Condition::Lt => (IntCC::SignedLessThan, FloatCC::LessThan),
        Condition::Le => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Condition::UnsignedLt => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        Condition::UnsignedLe => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
    }
}
