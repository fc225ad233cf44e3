//! Identities of arithmetic that let other passes see further. Choosing cheaper instructions is left to the backend.

use super::constants::{binary, compare, evaluate, float, float_bits};
use super::{Simplifier, is_commutative};
use crate::optimize::analysis::opposite;
use crate::{BinaryOp, Condition, Conversion, Inst, Op, Symbol, Type, Value};

/// How far back the bits of a word are followed.
const MAX_DEPTH: u32 = 8;

impl Simplifier<'_> {
    /// A value that is equal to the result, if there is a simpler one.
    pub(super) fn arithmetic(&mut self, inst: &mut Inst) -> Option<Value> {
        let ty = self.ty(inst.results[0]);
        if let Some(bits) = evaluate(inst, &self.function.values, |arg| self.constant(arg)) {
            return Some(self.number(bits, ty));
        }
        if is_commutative(&inst.op) && self.is_constant(inst.args[0]) && self.constant(inst.args[1]).is_none() {
            inst.args.swap(0, 1);
        }
        match (&inst.op, inst.args.as_slice()) {
            (&Op::Binary(op), &[x, y]) if ty.is_float() => self.float_binary(op, x, y),
            (&Op::Binary(op), &[x, y]) => match self.constant(y) {
                Some(bits) => self.binary_with_constant(op, x, bits),
                None => self.binary_of_values(op, x, y),
            },
            (&Op::Compare(condition), &[x, y]) if !self.ty(x).is_float() => self.comparison(condition, x, y),
            (&Op::Convert(conversion), &[x]) => self.conversion(conversion, x, ty),
            (Op::Select, &[test, x, y]) => self.selection(test, x, y),
            _ => None,
        }
    }

    /// Dividing by a power of two is multiplying by its exact inverse.
    fn float_binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let divisor = float(ty, self.constant(y).filter(|_| op == BinaryOp::FloatDiv)?);
        let is_power_of_two = divisor.to_bits() << 12 == 0 && (1e-30..1e30).contains(&divisor.abs());
        is_power_of_two.then(|| self.emit_with_constant(BinaryOp::Mul, x, float_bits(ty, divisor.recip())))
    }

    fn emit_with_constant(&mut self, op: BinaryOp, x: Value, bits: u64) -> Value {
        let y = self.number(bits, self.ty(x));
        self.emit(Op::Binary(op), &[x, y], self.ty(x))
    }

    fn binary_with_constant(&mut self, op: BinaryOp, x: Value, bits: u64) -> Option<Value> {
        use BinaryOp::*;
        let ty = self.ty(x);
        match (op, bits) {
            (Add | Sub | Or | Xor | Shl | SignedShr | UnsignedShr, 0) | (Mul | SignedDiv | UnsignedDiv, 1) => Some(x),
            (Mul | And, 0) | (SignedRem | UnsignedRem, 1) => Some(self.number(0, ty)),
            (And, _) if self.possible_bits(x, MAX_DEPTH) & !bits == 0 => Some(x),
            (And, _) if self.possible_bits(x, MAX_DEPTH) & bits == 0 => Some(self.number(0, ty)),
            (Sub, _) => Some(self.emit_with_constant(Add, x, bits.wrapping_neg())),
            (UnsignedRem, _) if bits.is_power_of_two() => Some(self.emit_with_constant(And, x, bits - 1)),
            (UnsignedDiv, _) if bits.is_power_of_two() => {
                Some(self.emit_with_constant(UnsignedShr, x, bits.ilog2().into()))
            }
            (Xor, 1) if self.is_comparison(x) => self.negation(x),
            (Add | Mul | And | Or | Xor, _) => {
                let (inner, earlier) = self.with_constant(x, op)?;
                Some(self.emit_with_constant(op, inner, binary(op, ty, earlier, bits)?))
            }
            _ => None,
        }
    }

    fn binary_of_values(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        match op {
            BinaryOp::And | BinaryOp::Or if x == y => Some(x),
            BinaryOp::Sub | BinaryOp::Xor if x == y => Some(self.number(0, self.ty(x))),
            BinaryOp::Sub => {
                let sum = self.def(x).filter(|inst| inst.op == Op::Binary(BinaryOp::Add))?;
                Some(sum.args[1 - sum.args.iter().position(|&term| term == y)?])
            }
            _ => None,
        }
    }

    fn is_comparison(&self, value: Value) -> bool {
        self.def(value).is_some_and(|inst| matches!(inst.op, Op::Compare(_)))
    }

    /// The comparison that is true just when this one is false. NaN leaves an ordering of floats without one.
    pub(super) fn opposite_of(&self, test: Value) -> Option<(Op, [Value; 2])> {
        let Inst { op: Op::Compare(condition), args, .. } = self.def(test)? else { return None };
        let has_one = !self.ty(args[0]).is_float() || matches!(condition, Condition::Eq | Condition::Ne);
        has_one.then(|| (Op::Compare(opposite(*condition)), [args[1], args[0]]))
    }

    fn negation(&mut self, test: Value) -> Option<Value> {
        let (op, args) = self.opposite_of(test)?;
        Some(self.emit(op, &args, Type::I8))
    }

    fn comparison(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        if x == y {
            return Some(self.boolean(compare(condition, ty, 0, 0)));
        }
        let wants_equal = [Condition::Ne, Condition::Eq].iter().position(|&it| it == condition)? == 1;
        if self.are_unequal(x, y) {
            return Some(self.boolean(!wants_equal));
        }
        let bits = self.constant(y)?;
        if self.is_comparison(x) && bits <= 1 {
            return Some(if wants_equal == (bits == 1) { x } else { self.emit_with_constant(BinaryOp::Xor, x, 1) });
        }
        let inner = self.def(x).filter(|_| ty != Type::Ref)?;
        let (inner, bits) = match inner.op {
            Op::Convert(Conversion::ZeroExtend) if bits <= self.ty(inner.args[0]).mask() => (inner.args[0], bits),
            // The sign of a remainder does not matter for whether it is zero.
            Op::Binary(BinaryOp::SignedRem) if bits == 0 => {
                let (dividend, divisor) =
                    self.with_constant(x, BinaryOp::SignedRem).filter(|it| it.1.is_power_of_two())?;
                (self.emit_with_constant(BinaryOp::And, dividend, divisor - 1), 0)
            }
            // A positive remainder is that of a positive number.
            Op::Binary(BinaryOp::SignedRem) if ty.signed(bits) > 0 => {
                let is_positive_power =
                    |&(_, divisor): &(Value, u64)| divisor.is_power_of_two() && ty.signed(divisor) > 0;
                let (dividend, divisor) = self.with_constant(x, BinaryOp::SignedRem).filter(is_positive_power)?;
                let sign = ty.mask() ^ ty.mask() >> 1;
                (self.emit_with_constant(BinaryOp::And, dividend, sign | (divisor - 1)), bits)
            }
            _ => return None,
        };
        let number = self.number(bits, self.ty(inner));
        Some(self.emit(Op::Compare(condition), &[inner, number], Type::I8))
    }

    /// Of two different values. Functions with the same code may share an address, but no two data do.
    fn are_unequal(&self, x: Value, y: Value) -> bool {
        let is_data = |value| matches!(self.defs.symbol(self.function, value), Some(Symbol::Data(_)));
        let is_new = |value| matches!(self.defs.op(self.function, value), Some(Op::New { .. } | Op::NewArray(_)));
        self.constant(y) == Some(0) && self.defs.is_never_null(self.function, x)
            || is_data(x) && is_data(y)
            || is_new(x) && is_new(y)
    }

    fn selection(&mut self, test: Value, x: Value, y: Value) -> Option<Value> {
        match (self.constant(test), self.constant(x), self.constant(y), self.ty(x)) {
            (Some(bits), ..) => Some(if bits != 0 { x } else { y }),
            _ if x == y => Some(x),
            (_, Some(1), Some(0), Type::I8) => Some(test),
            (_, None, Some(0), Type::I8) if self.possible_bits(x, MAX_DEPTH) == 1 => {
                Some(self.emit(Op::Binary(BinaryOp::And), &[test, x], Type::I8))
            }
            (_, Some(1), None, Type::I8) if self.possible_bits(y, MAX_DEPTH) == 1 => {
                Some(self.emit(Op::Binary(BinaryOp::Or), &[test, y], Type::I8))
            }
            (_, Some(0), Some(1), Type::I8) => Some(self.emit_with_constant(BinaryOp::Xor, test, 1)),
            (_, Some(1), Some(0), ty @ (Type::I32 | Type::I64)) => {
                Some(self.emit(Op::Convert(Conversion::ZeroExtend), &[test], ty))
            }
            _ => None,
        }
    }

    fn conversion(&mut self, conversion: Conversion, x: Value, ty: Type) -> Option<Value> {
        let inner = self.def(x)?;
        match (conversion, &inner.op) {
            (Conversion::Bitcast, Op::Convert(Conversion::Bitcast)) => Some(inner.args[0]),
            (Conversion::ZeroExtend, Op::Convert(Conversion::ZeroExtend)) => {
                Some(self.emit(inner.op.clone(), &[inner.args[0]], ty))
            }
            (Conversion::Truncate, Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend))
                if self.ty(inner.args[0]).bytes() < ty.bytes() =>
            {
                Some(self.emit(inner.op.clone(), &[inner.args[0]], ty))
            }
            (Conversion::Truncate, _) => self.part(x, 0, ty, MAX_DEPTH),
            _ => None,
        }
    }

    /// The value of type `ty` that was put into `word` at the bit `shift`.
    fn part(&mut self, word: Value, shift: u64, ty: Type, depth: u32) -> Option<Value> {
        let width = u64::from(8 * self.ty(word).bytes());
        let depth = depth.checked_sub(1).filter(|_| shift + u64::from(8 * ty.bytes()) <= width)?;
        if self.ty(word) == ty {
            return Some(word);
        }
        let wanted = ty.mask() << shift;
        let inst = self.def(word)?;
        let count = inst.args.get(1).and_then(|&y| self.constant(y));
        let (inner, shift) = match (&inst.op, count) {
            (&Op::Const(bits), _) => return Some(self.number(bits >> shift, ty)),
            (Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend), _) => (inst.args[0], shift),
            (Op::Binary(BinaryOp::And), Some(mask)) if mask & wanted == wanted => (inst.args[0], shift),
            (Op::Binary(BinaryOp::UnsignedShr), Some(count)) => (inst.args[0], shift + count % width),
            (Op::Binary(BinaryOp::Shl), Some(count)) => (inst.args[0], shift.checked_sub(count % width)?),
            (Op::Binary(BinaryOp::Or), _) => {
                let empty = inst.args.iter().position(|&arg| self.possible_bits(arg, 3) & wanted == 0)?;
                (inst.args[1 - empty], shift)
            }
            _ => return None,
        };
        self.part(inner, shift, ty, depth)
    }

    /// The bits that may be set.
    fn possible_bits(&self, value: Value, depth: u32) -> u64 {
        let ty = self.ty(value);
        let Some(inst) = self.def(value).filter(|_| depth > 0) else { return ty.mask() };
        let of = |index: usize| self.possible_bits(inst.args[index], depth / 2);
        match inst.op {
            Op::Const(bits) => bits,
            Op::Compare(_) => 1,
            Op::Convert(Conversion::ZeroExtend) => self.ty(inst.args[0]).mask(),
            Op::Binary(BinaryOp::And) => self.constant(inst.args[1]).unwrap_or(u64::MAX) & of(0),
            Op::Binary(BinaryOp::Or | BinaryOp::Xor) => of(0) | of(1),
            Op::Binary(op @ (BinaryOp::Shl | BinaryOp::UnsignedShr)) => {
                self.constant(inst.args[1]).and_then(|count| binary(op, ty, of(0), count)).unwrap_or(u64::MAX)
                    & ty.mask()
            }
            _ => ty.mask(),
        }
    }
}
