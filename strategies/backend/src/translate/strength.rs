//! Cheaper instructions for multiplication and division by constants, and for rotation.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, Opcode};
use monobox_ir::is_shifted_addition;

use super::Translator;

impl Translator<'_> {
    pub(super) fn multiply(&mut self, x: ir::Value, factor: u64) -> ir::Value {
        let shift = i64::from(factor.trailing_zeros());
        match factor {
            1 => x,
            _ if factor.is_power_of_two() => self.builder.ins().ishl_imm_u(x, shift),
            _ if is_shifted_addition(factor) => {
                let most = self.multiply(x, factor - 1);
                self.builder.ins().iadd(x, most)
            }
            _ => self.builder.ins().imul_imm_u(x, factor as i64),
        }
    }

    /// `x` is a word that has at most `bits` bits, and the divisor is not 0.
    pub(super) fn divide_unsigned(&mut self, x: ir::Value, bits: u32, divisor: u64) -> ir::Value {
        if divisor.is_power_of_two() {
            return self.builder.ins().ushr_imm_u(x, i64::from(divisor.ilog2()));
        }
        let (multiplier, shift) = reciprocal(divisor, bits);
        let low = self.word(multiplier as u64);
        let high = self.builder.ins().umulhi(x, low);
        if multiplier >> 64 == 0 {
            return self.builder.ins().ushr_imm_u(high, shift);
        }
        // The multiplier's 65th bit adds `x`. Halving first keeps the sum within a word.
        let rest = self.builder.ins().isub(x, high);
        let half = self.builder.ins().ushr_imm_u(rest, 1);
        let sum = self.builder.ins().iadd(half, high);
        self.builder.ins().ushr_imm_u(sum, shift - 1)
    }

    /// `x` is a word that was sign-extended from `bits` bits, and the divisor is not 0.
    pub(super) fn divide_signed(&mut self, x: ir::Value, bits: u32, divisor: i64) -> ir::Value {
        let magnitude = divisor.unsigned_abs();
        let sign = self.builder.ins().sshr_imm_u(x, 63);
        let quotient = if magnitude == 1 {
            x
        } else if magnitude.is_power_of_two() {
            // A shift rounds down, so a negative number is first raised by all but one of the divisor.
            let shift = i64::from(magnitude.ilog2());
            let bias = self.builder.ins().ushr_imm_u(if shift == 1 { x } else { sign }, 64 - shift);
            let raised = self.builder.ins().iadd(x, bias);
            self.builder.ins().sshr_imm_u(raised, shift)
        } else {
            let (multiplier, shift) = reciprocal(magnitude, bits - 1);
            let signed = self.word(multiplier as u64);
            let mut high = self.builder.ins().smulhi(x, signed);
            if multiplier >> 63 != 0 {
                high = self.builder.ins().iadd(high, x);
            }
            let rounded_down = self.builder.ins().sshr_imm_u(high, shift);
            self.builder.ins().isub(rounded_down, sign)
        };
        if divisor < 0 { self.builder.ins().ineg(quotient) } else { quotient }
    }

    /// The one instruction for `x | y`, if they are the two parts of a rotation.
    pub(super) fn rotation(&mut self, x: ir::Value, y: ir::Value) -> Option<ir::Value> {
        let dfg = &self.builder.func.dfg;
        let definition = |value| dfg.value_def(value).inst().map(|inst| dfg.insts[inst]);
        let shift = |value, wanted| match definition(value)? {
            InstructionData::Binary { opcode, args: [operand, count] } if opcode == wanted => {
                match definition(count)? {
                    InstructionData::UnaryImm { imm, .. } => Some((operand, imm.bits())),
                    _ => None,
                }
            }
            _ => None,
        };
        let parts = |left, right| shift(left, Opcode::Ishl).zip(shift(right, Opcode::Ushr));
        let ((operand, left), (same, right)) = parts(x, y).or_else(|| parts(y, x))?;
        let bits = i64::from(dfg.value_type(x).bits());
        (operand == same && (1..bits).contains(&left) && right == bits - left).then(|| {
            let count = self.builder.ins().iconst(I64, left);
            self.builder.ins().rotl(operand, count)
        })
    }
}

/// The multiplier and the least shift with which `x * multiplier >> 64 >> shift` is `x / divisor` for every `x` up
/// to `2^bits`. The divisor is no power of two. This is the method of Granlund and Montgomery.
fn reciprocal(divisor: u64, bits: u32) -> (u128, i64) {
    let divisor = u128::from(divisor);
    let (mut quotient, mut remainder, mut shift) = ((1 << 64) / divisor, (1 << 64) % divisor, 0);
    while divisor - remainder > 1 << (64 + shift - bits) {
        (quotient, remainder) = (2 * quotient + 2 * remainder / divisor, 2 * remainder % divisor);
        shift += 1;
    }
    (quotient + 1, shift.into())
}
