//! Operations on vectors. Each lane is computed as the scalar would be.

use monobox_ir::{Conversion, Function, Inst, Op, Sign, Type, VectorOp, compute};

use crate::Flow;
use crate::allocation::Direction;
use crate::machine::Frame;
use crate::memory::Memory;
use crate::operations::place;

/// Whether the instruction takes or gives a vector.
pub fn has_vectors(inst: &Inst, body: &Function) -> bool {
    match inst.op {
        Op::Vector(_) => true,
        Op::Load(_) => body.values[inst.results[0]].is_vector(),
        Op::Store(_) => body.values[inst.args[0]].is_vector(),
        _ => false,
    }
}

pub fn run(inst: &Inst, frame: &mut Frame, memory: &mut Memory) -> Flow {
    let (types, scalars) = (&frame.body.values, frame.get(&inst.args));
    let bits = match inst.op {
        Op::Load(access) => {
            let bytes = memory.reach(place(access, &scalars), types[inst.results[0]].into(), Direction::Read)?;
            u128::from_le_bytes(bytes.try_into().expect("a vector has 16 bytes"))
        }
        Op::Store(access) => {
            let bytes = memory.reach(place(access, &scalars[1..]), types[inst.args[0]].into(), Direction::Write)?;
            bytes.copy_from_slice(&frame.wide(inst.args[0]).to_le_bytes());
            return Ok(());
        }
        Op::Vector(op) => {
            let args: Vec<Operand> = inst.args.iter().map(|&arg| (types[arg], frame.wide(arg))).collect();
            operate(op, &args, types[inst.results[0]])
        }
        ref op => unreachable!("{op:?} takes no vector"),
    };
    frame.set_wide(inst.results[0], bits);
    Ok(())
}

type Operand = (Type, u128);

fn lane((ty, bits): Operand, index: u32) -> u64 {
    let width = 8 * ty.lane_bytes();
    if ty.is_vector() { (bits >> (width * index)) as u64 & u64::MAX >> (64 - width) } else { bits as u64 }
}

fn extended(vector: Operand, index: u32, sign: Sign) -> i128 {
    let unused = 64 - 8 * vector.0.lane_bytes();
    match sign {
        Sign::Signed => ((lane(vector, index) << unused) as i64 >> unused).into(),
        Sign::Unsigned => lane(vector, index).into(),
    }
}

fn operate(op: VectorOp, args: &[Operand], ty: Type) -> u128 {
    match op {
        VectorOp::Lane(index) => lane(args[0], index.into()).into(),
        VectorOp::Any => (args[0].1 != 0).into(),
        VectorOp::Reinterpret => args[0].1,
        VectorOp::Select => args[0].1 & args[1].1 | !args[0].1 & args[2].1,
        VectorOp::Shuffle(positions) => {
            let bytes = [args[0].1.to_le_bytes(), args[1].1.to_le_bytes()].concat();
            u128::from_le_bytes(positions.map(|position| bytes[usize::from(position)]))
        }
        _ => {
            let width = 8 * ty.lane_bytes();
            let placed =
                |index| u128::from(one_lane(op, args, ty, index) & u64::MAX >> (64 - width)) << (width * index);
            (0..ty.lanes()).map(placed).sum()
        }
    }
}

fn one_lane(op: VectorOp, args: &[Operand], ty: Type, index: u32) -> u64 {
    let number = |arg: usize, sign| extended(args[arg], index, sign);
    // What may be done to lanes of 16 bits gives the same low bits at 32.
    let scalar_type = |ty: Type| if ty.is_vector() { ty.lane().unwrap_or(Type::I32) } else { ty };
    let as_scalar = |op: Op, result: Type| {
        let operands = args.iter().map(|&arg| (scalar_type(arg.0), lane(arg, index)));
        scalar(op, &operands.collect::<Vec<_>>(), result)
    };
    match op {
        VectorOp::Splat => args[0].1 as u64,
        VectorOp::Build => args[index as usize].1 as u64,
        VectorOp::Unary(op) => as_scalar(Op::Unary(op), scalar_type(ty)),
        VectorOp::Binary(op) => as_scalar(Op::Binary(op), scalar_type(ty)),
        VectorOp::Compare(condition) => as_scalar(Op::Compare(condition), Type::I8).wrapping_neg(),
        VectorOp::Min(sign) => number(0, sign).min(number(1, sign)) as u64,
        VectorOp::Max(sign) => number(0, sign).max(number(1, sign)) as u64,
        VectorOp::MulHigh(sign) => ((number(0, sign) * number(1, sign)) >> 32) as u64,
        VectorOp::WidenLow(sign) => number(0, sign) as u64,
        VectorOp::WidenHigh(sign) => extended(args[0], index + ty.lanes(), sign) as u64,
        VectorOp::Narrow(sign) => {
            let (half, count) = (ty.lanes() / 2, 1 << (8 * ty.lane_bytes()));
            let least = if sign == Sign::Signed { -count / 2 } else { 0 };
            extended(args[(index / half) as usize], index % half, Sign::Signed).clamp(least, least + count - 1) as u64
        }
        VectorOp::SumBytes => (0..4).map(|byte| lane(args[0], 4 * index + byte)).sum(),
        VectorOp::Convert if index >= args[0].0.lanes() => 0,
        VectorOp::Convert => {
            let conversion = match (args[0].0.has_float_lanes(), ty.has_float_lanes()) {
                (true, true) => Conversion::FloatToFloat,
                (true, false) => Conversion::FloatToSigned,
                (false, _) => Conversion::SignedToFloat,
            };
            as_scalar(Op::Convert(conversion), scalar_type(ty))
        }
        _ => unreachable!("{op:?} does not work lane by lane"),
    }
}

fn scalar(op: Op, operands: &[(Type, u64)], result: Type) -> u64 {
    let mut types = Function::default().values;
    let args: Vec<_> = operands.iter().map(|&(ty, _)| types.push(ty)).collect();
    let inst = Inst::new(op, &args, &[types.push(result)]);
    compute(&inst, &types, |value| Some(operands[value.index()].1)).expect("vectors of integers are not divided")
}
