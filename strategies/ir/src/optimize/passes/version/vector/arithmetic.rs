//! The vector forms of arithmetic, comparisons and choices.

use itertools::{Itertools, izip};

use super::emit::{Bundle, Emitter, Parts};
use super::graph::{Id, Node};
use crate::{BinaryOp, Condition, Conversion, Op, Sign, Type, UnaryOp, VECTOR_BYTES, Value, VectorOp};

impl Emitter<'_, '_> {
    pub fn apply(&mut self, op: &Op, operands: &[Bundle], ty: Type) -> Option<Parts> {
        let vector = ty.vector()?;
        match *op {
            Op::Select => self.select(operands, vector),
            Op::Convert(conversion) => self.convert(conversion, &operands[0], ty),
            // Cranelift would make the mask anew each time.
            Op::Unary(op @ (UnaryOp::Neg | UnaryOp::Abs)) if ty.is_float() => {
                let (bits, sign) = (Type::integer_vector(ty.bytes()), ty.mask() ^ ty.mask() >> 1);
                let (op, mask) = if op == UnaryOp::Neg { (BinaryOp::Xor, sign) } else { (BinaryOp::And, !sign) };
                let (parts, mask) = (self.values(&operands[0])?, self.splat(mask, bits));
                let change = |part| {
                    let part = self.reinterpret(part, bits);
                    let changed = self.binary(op, part, mask);
                    self.reinterpret(changed, vector)
                };
                Some(parts.into_iter().map(change).collect())
            }
            Op::Unary(op) => self.lanewise(VectorOp::Unary(op), operands, vector),
            Op::Vector(op) => self.lanewise(op, operands, vector),
            Op::Binary(op @ (BinaryOp::Shl | BinaryOp::SignedShr | BinaryOp::UnsignedShr)) => {
                let count = self.scalar(operands[1][0])?;
                Some(self.values(&operands[0])?.into_iter().map(|a| self.binary(op, a, count)).collect())
            }
            Op::Binary(division) if op.is_division() => {
                let divisor = self.body.graph.constant(operands[1][0])?;
                self.values(&operands[0])?.into_iter().map(|a| self.divide(division, a, divisor)).collect()
            }
            Op::Binary(BinaryOp::Mul) if ty.is_integer() => self.multiply(operands, vector),
            Op::Binary(op) => self.lanewise(VectorOp::Binary(op), operands, vector),
            _ => None,
        }
    }

    fn lanewise(&mut self, op: VectorOp, operands: &[Bundle], ty: Type) -> Option<Parts> {
        let operands: Vec<Parts> = operands.iter().map(|operand| self.values(operand)).collect::<Option<_>>()?;
        let args = |part: usize| operands.iter().map(|operand| operand[part]).collect_vec();
        Some((0..operands[0].len()).map(|part| self.emit(op, &args(part), ty)).collect())
    }

    fn common_constant(&self, bundle: &[Id]) -> Option<u64> {
        self.body.graph.constant(*bundle.iter().all_equal_value().ok()?)
    }

    fn select(&mut self, operands: &[Bundle], ty: Type) -> Option<Parts> {
        let mask = self.mask_of_width(&operands[0], ty.lane_bytes())?;
        let (then, otherwise) = (self.values(&operands[1])?, self.values(&operands[2])?);
        let only_clears = self.common_constant(&operands[2]) == Some(0) && !ty.has_float_lanes();
        let choose = |(mask, a, b)| match only_clears {
            true => self.binary(BinaryOp::And, mask, a),
            false => self.emit(VectorOp::Select, &[mask, a, b], ty),
        };
        Some(izip!(mask, then, otherwise).map(choose).collect())
    }

    fn shift(&mut self, op: BinaryOp, a: Value, count: u32) -> Value {
        let scalar = self.constant(count.into(), Type::I32);
        if count == 0 { a } else { self.binary(op, a, scalar) }
    }

    fn multiply(&mut self, operands: &[Bundle], ty: Type) -> Option<Parts> {
        let parts = self.values(&operands[0])?;
        match self.common_constant(&operands[1]) {
            Some(factor) if factor.count_ones() == 1 || factor.count_ones() == 2 && ty != Type::I32X4 => {
                let bits = (0..64).filter(|bit| factor >> bit & 1 == 1);
                let product = |a| {
                    let terms = bits.clone().map(|bit| self.shift(BinaryOp::Shl, a, bit)).collect_vec();
                    self.fold(VectorOp::Binary(BinaryOp::Add), terms.into_iter())
                };
                Some(parts.into_iter().map(product).collect())
            }
            _ if ty == Type::I8X16 => {
                let factors = self.values(&operands[1])?;
                let [a, b] = [parts, factors].map(|bytes| self.widen(bytes, Sign::Unsigned, 2));
                let products = izip!(a, b).map(|(a, b)| self.binary(BinaryOp::Mul, a, b)).collect();
                Some(self.truncate(products, 1))
            }
            _ => self.lanewise(VectorOp::Binary(BinaryOp::Mul), operands, ty),
        }
    }

    /// By shifts, or by a multiplication with the inverse, after Granlund and Montgomery.
    fn divide(&mut self, op: BinaryOp, a: Value, divisor: u64) -> Option<Value> {
        use BinaryOp::{Add, Mul, Shl, SignedDiv, SignedRem, SignedShr, Sub, UnsignedDiv, UnsignedShr};
        let ty = self.ty(a);
        let (is_signed, bits) = (matches!(op, SignedDiv | SignedRem), 8 * ty.lane_bytes());
        if ty == Type::I8X16 && !is_signed {
            let words = self.widen(vec![a], Sign::Unsigned, 4).into_iter().map(|part| self.divide(op, part, divisor));
            let words = words.collect::<Option<_>>()?;
            return Some(self.truncate(words, 1)[0]);
        }
        if ty.lane()?.signed(divisor) < 2 {
            return None;
        }
        let log = divisor.next_power_of_two().ilog2();
        let quotient = match (is_signed, divisor.is_power_of_two()) {
            (false, true) => self.shift(UnsignedShr, a, log),
            (true, true) => {
                let sign = if log == 1 { a } else { self.shift(SignedShr, a, bits - 1) };
                let bias = self.shift(UnsignedShr, sign, bits - log);
                let biased = self.binary(Add, a, bias);
                self.shift(SignedShr, biased, log)
            }
            _ if ty != Type::I32X4 => return None,
            (true, false) => {
                let inverse = self.splat((1 << (31 + log)) / divisor + 1, ty);
                let high = self.emit(VectorOp::MulHigh(Sign::Signed), &[a, inverse], ty);
                let sum = self.binary(Add, high, a);
                let (floor, sign) = (self.shift(SignedShr, sum, log - 1), self.shift(SignedShr, a, 31));
                self.binary(Sub, floor, sign)
            }
            (false, false) => {
                let inverse = self.splat((((1 << log) - divisor) << 32) / divisor + 1, ty);
                let high = self.emit(VectorOp::MulHigh(Sign::Unsigned), &[a, inverse], ty);
                let rest = self.binary(Sub, a, high);
                let half = self.shift(UnsignedShr, rest, 1);
                let sum = self.binary(Add, half, high);
                self.shift(UnsignedShr, sum, log - 1)
            }
        };
        if matches!(op, SignedDiv | UnsignedDiv) {
            return Some(quotient);
        }
        let whole = if divisor.is_power_of_two() {
            self.shift(Shl, quotient, log)
        } else {
            let divisor = self.splat(divisor, ty);
            self.binary(Mul, quotient, divisor)
        };
        Some(self.binary(Sub, a, whole))
    }

    /// The `bool`s as integers.
    pub fn zero_or_one(&mut self, bundle: &[Id], ty: Type) -> Option<Parts> {
        let (mask, ty) = (self.mask_of_width(bundle, ty.bytes())?, ty.vector()?);
        Some(mask.into_iter().map(|part| self.emit(VectorOp::Unary(UnaryOp::Neg), &[part], ty)).collect())
    }

    fn mask_of_width(&mut self, bundle: &[Id], lane_bytes: u32) -> Option<Parts> {
        let mask = self.mask(bundle)?;
        Some(self.resize_mask(mask, lane_bytes))
    }

    /// The `bool`s as masks, of whatever width takes the least work.
    pub fn mask(&mut self, bundle: &[Id]) -> Option<Parts> {
        if let Some(known) = self.masks.get(bundle) {
            return Some(known.clone());
        }
        let parts = self.compute_mask(bundle)?;
        self.masks.insert(bundle.into(), parts.clone());
        Some(parts)
    }

    fn compute_mask(&mut self, bundle: &[Id]) -> Option<Parts> {
        let graph = &self.body.graph;
        let are_boolean = bundle.iter().all(|&id| graph.is_boolean(id));
        match (self.alike(bundle), bundle) {
            (Some((&Op::Compare(condition), operands)), _) => {
                let ty = Type::integer_vector(graph.ty(operands[0][0]).bytes());
                self.lanewise(VectorOp::Compare(condition), &operands, ty)
            }
            (Some((&Op::Binary(op), operands)), _) if are_boolean => {
                let masks = self.masks_of_one_width(operands.iter().map(|operand| &operand[..]))?;
                Some(izip!(&masks[0], &masks[1]).map(|(&a, &b)| self.binary(op, a, b)).collect())
            }
            (_, &[id]) if graph.is_invariant(id) => self.invariant_mask(id).map(|mask| vec![mask]),
            (_, [_]) => {
                let (parts, zero) = (self.values(bundle)?, self.splat(0, Type::I8X16));
                Some(
                    parts
                        .into_iter()
                        .map(|a| self.emit(VectorOp::Compare(Condition::Ne), &[a, zero], Type::I8X16))
                        .collect(),
                )
            }
            _ => {
                let masks = self.masks_of_one_width(bundle.chunks(1))?;
                Some(self.interleave(&masks))
            }
        }
    }

    fn invariant_mask(&mut self, id: Id) -> Option<Value> {
        let ty = Type::integer_vector(VECTOR_BYTES / self.body.lanes as u32);
        if let Node::Constant(bits) = *self.body.graph.node(id) {
            return Some(self.splat(bits.wrapping_neg(), ty));
        }
        let (mut flag, lane) = (self.scalar(id)?, ty.lane()?);
        if lane != Type::I8 {
            flag = self.fast.entry.builder().value(Op::Convert(Conversion::ZeroExtend), &[flag], lane);
        }
        self.outside(flag);
        let (flags, zero) = (self.emit(VectorOp::Splat, &[flag], ty), self.splat(0, ty));
        Some(self.emit(VectorOp::Compare(Condition::Ne), &[flags, zero], ty))
    }

    /// At the least width among those that change, since an invariant one is resized before the loop.
    fn masks_of_one_width<'b>(&mut self, bundles: impl Iterator<Item = &'b [Id]>) -> Option<Vec<Parts>> {
        let masks: Vec<Parts> = bundles.map(|bundle| self.mask(bundle)).collect::<Option<_>>()?;
        let (_, bytes) = masks.iter().map(|mask| (self.is_invariant(mask[0]), self.ty(mask[0]).lane_bytes())).min()?;
        Some(masks.into_iter().map(|mask| self.resize_mask(mask, bytes)).collect())
    }
}
