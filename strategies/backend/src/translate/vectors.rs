//! Operations on vectors. Several are spelled in the one way that Cranelift matches to a single instruction.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I32X4, I64X2};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::TargetIsa;
use monobox_ir::{Sign, Type, UnaryOp, Value, VectorOp};

use super::arithmetic::{condition_codes, plain_binary};
use super::memory::FLAGS;
use super::{Translator, clif_type};

/// Whether Cranelift has this feature for the target, and the processor does not.
fn lacks(isa: &dyn TargetIsa, feature: &str) -> bool {
    isa.isa_flags().iter().any(|flag| flag.name == feature && flag.as_bool() == Some(false))
}

/// The oldest x86-64 processors cannot, and Cranelift would call a library.
fn shuffles_bytes(isa: &dyn TargetIsa) -> bool {
    !lacks(isa, "has_ssse3")
}

impl Translator<'_> {
    /// Without AVX, Cranelift merges a load of floats into `cmpps` or `cmppd`, which fault unless the address is aligned.
    /// It merges no load through a change of type.
    pub(super) fn load_vector(&mut self, ty: ir::Type, address: ir::Value, offset: i32) -> ir::Value {
        let loaded_as = if ty.lane_type().is_float() && lacks(self.isa, "has_avx") { I8X16 } else { ty };
        let loaded = self.builder.ins().load(loaded_as, FLAGS, address, offset);
        self.reinterpret(loaded, ty)
    }

    pub(super) fn vector_op(&mut self, op: VectorOp, args: &[Value], ty: Type) -> ir::Value {
        let (from, to) = (self.body.values[args[0]], clif_type(ty));
        if let Some(bits) = self.constant_vector(op, args, ty) {
            return self.vector(to, bits);
        }
        let args = self.get_all(args);
        let (a, b) = (args[0], args[args.len() - 1]);
        let ins = self.builder.ins();
        match op {
            VectorOp::Splat => ins.splat(to, a),
            VectorOp::Build => self.build(to, &args),
            VectorOp::Lane(lane) => ins.extractlane(a, lane),
            VectorOp::Shuffle(bytes) => self.shuffle(a, b, bytes),
            VectorOp::Reinterpret => self.reinterpret(a, to),
            VectorOp::Unary(UnaryOp::Floor) if !self.isa.has_round() => {
                let lanes = (0..ty.lanes() as u8).map(|lane| {
                    let x = self.builder.ins().extractlane(a, lane);
                    self.plain_unary(UnaryOp::Floor, x)
                });
                let lanes: Vec<_> = lanes.collect();
                self.build(to, &lanes)
            }
            VectorOp::Unary(op) => self.plain_unary(op, a),
            VectorOp::Binary(op) => plain_binary(ins, op, ty.has_float_lanes(), a, b),
            VectorOp::Min(sign) | VectorOp::Max(sign) if to == I64X2 => {
                let less = if sign == Sign::Signed { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan };
                let mask = ins.icmp(less, a, b);
                let (then, otherwise) = if op == VectorOp::Min(sign) { (a, b) } else { (b, a) };
                self.builder.ins().bitselect(mask, then, otherwise)
            }
            VectorOp::Min(Sign::Signed) => ins.smin(a, b),
            VectorOp::Min(Sign::Unsigned) => ins.umin(a, b),
            VectorOp::Max(Sign::Signed) => ins.smax(a, b),
            VectorOp::Max(Sign::Unsigned) => ins.umax(a, b),
            VectorOp::MulHigh(sign) => self.multiply_high(sign, a, b),
            VectorOp::Compare(condition) if from.has_float_lanes() => ins.fcmp(condition_codes(condition).1, a, b),
            VectorOp::Compare(condition) => ins.icmp(condition_codes(condition).0, a, b),
            VectorOp::Select => {
                let mask = self.reinterpret(a, to);
                self.builder.ins().bitselect(mask, args[1], b)
            }
            VectorOp::Any => ins.vany_true(a),
            VectorOp::WidenLow(sign) => self.widen(sign, a)[0],
            VectorOp::WidenHigh(sign) => self.widen(sign, a)[1],
            VectorOp::Narrow(Sign::Signed) => ins.snarrow(a, b),
            VectorOp::Narrow(Sign::Unsigned) => ins.unarrow(a, b),
            // Sums of two bytes are small enough to count as signed, which x86-64 adds in one instruction.
            VectorOp::SumBytes => [Sign::Unsigned, Sign::Signed].into_iter().fold(a, |lanes, sign| {
                let [low, high] = self.widen(sign, lanes);
                self.builder.ins().iadd_pairwise(low, high)
            }),
            VectorOp::Convert => self.convert_lanes(a, from, ty),
        }
    }

    fn constant_vector(&self, op: VectorOp, args: &[Value], ty: Type) -> Option<u128> {
        if !matches!(op, VectorOp::Splat | VectorOp::Build) {
            return None;
        }
        let lanes = (0..ty.lanes()).zip(args.iter().cycle());
        lanes.map(|(lane, &x)| Some(u128::from(self.constant(x)?) << (8 * ty.lane_bytes() * lane))).sum()
    }

    fn reinterpret(&mut self, a: ir::Value, to: ir::Type) -> ir::Value {
        if self.builder.func.dfg.value_type(a) == to {
            return a;
        }
        self.builder.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), a)
    }

    fn build(&mut self, ty: ir::Type, lanes: &[ir::Value]) -> ir::Value {
        // Cranelift cannot start from a single byte on x86-64.
        let ins = self.builder.ins();
        let first = if ty == I8X16 { ins.splat(ty, lanes[0]) } else { ins.scalar_to_vector(ty, lanes[0]) };
        (1..).zip(&lanes[1..]).fold(first, |vector, (lane, &x)| self.builder.ins().insertlane(vector, x, lane))
    }

    fn shuffle(&mut self, a: ir::Value, b: ir::Value, bytes: [u8; 16]) -> ir::Value {
        let ty = self.builder.func.dfg.value_type(a);
        let moves_words = bytes.chunks(4).all(|word| word.iter().copied().eq((word[0] & !3..).take(4)));
        // Every x86-64 can take two words of one vector, and then two of the other.
        let is_simple = moves_words && bytes[0] / 16 == bytes[4] / 16 && bytes[8] / 16 == bytes[12] / 16;
        let shuffled = if is_simple || shuffles_bytes(self.isa) {
            let first = self.reinterpret(a, I8X16);
            let second = if a == b { first } else { self.reinterpret(b, I8X16) };
            let positions = self.builder.func.dfg.immediates.push(bytes[..].into());
            self.builder.ins().shuffle(first, second, positions)
        } else {
            let (by, size) = if moves_words { (I32X4, 4) } else { (I8X16, 1) };
            let sources = [a, b].map(|source| self.reinterpret(source, by));
            let lane = |&byte: &u8| self.builder.ins().extractlane(sources[usize::from(byte / 16)], byte % 16 / size);
            let lanes: Vec<_> = bytes.iter().step_by(size.into()).map(lane).collect();
            self.build(by, &lanes)
        };
        self.reinterpret(shuffled, ty)
    }

    /// Both halves. Cranelift makes no code for one that is not used.
    fn widen(&mut self, sign: Sign, a: ir::Value) -> [ir::Value; 2] {
        match sign {
            Sign::Signed => [self.builder.ins().swiden_low(a), self.builder.ins().swiden_high(a)],
            Sign::Unsigned => [self.builder.ins().uwiden_low(a), self.builder.ins().uwiden_high(a)],
        }
    }

    fn multiply_high(&mut self, sign: Sign, a: ir::Value, b: ir::Value) -> ir::Value {
        const ODD_WORDS: [u8; 16] = [4, 5, 6, 7, 12, 13, 14, 15, 20, 21, 22, 23, 28, 29, 30, 31];
        let (a, b) = (self.widen(sign, a), self.widen(sign, b));
        let [low, high] = [0, 1].map(|half| self.builder.ins().imul(a[half], b[half]));
        let upper_halves = self.shuffle(low, high, ODD_WORDS);
        self.reinterpret(upper_halves, I32X4)
    }

    fn convert_lanes(&mut self, a: ir::Value, from: Type, to: Type) -> ir::Value {
        let ins = self.builder.ins();
        match (from, to) {
            (Type::F32X4, Type::F64X2) => ins.fvpromote_low(a),
            (Type::F64X2, Type::F32X4) => ins.fvdemote(a),
            (Type::F32X4, _) => ins.fcvt_to_sint_sat(I32X4, a),
            (Type::F64X2, _) => {
                let (wide, zero) = (ins.fcvt_to_sint_sat(I64X2, a), self.vector(I64X2, 0));
                self.builder.ins().snarrow(wide, zero)
            }
            (Type::I32X4, Type::F64X2) => {
                let wide = ins.swiden_low(a);
                self.builder.ins().fcvt_from_sint(clif_type(to), wide)
            }
            _ => ins.fcvt_from_sint(clif_type(to), a),
        }
    }
}
