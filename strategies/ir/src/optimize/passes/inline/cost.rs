//! Estimates the size of code, in about one unit for each machine instruction.

use crate::{Exit, Function, Inst, Op};

pub fn size_of(function: &Function) -> u32 {
    let blocks = crate::cfg::reverse_postorder(function).into_iter().map(|block| &function.blocks[block]);
    blocks.map(|block| block.insts.iter().map(inst_cost).sum::<u32>() + exit_cost(&block.exit)).sum()
}

pub fn call_cost(call: &Inst) -> u32 {
    3 + (call.args.len() + call.results.len()) as u32
}

fn inst_cost(inst: &Inst) -> u32 {
    match inst.op {
        Op::Const(_) | Op::Address(_) | Op::SlotAddress(_) | Op::Opaque => 0,
        Op::Call(_) | Op::CallIndirect | Op::Runtime(_) | Op::NewArray(_) => call_cost(inst),
        Op::New { .. } => 7,
        Op::Box(_) => 4,
        Op::Copy { .. } | Op::Instantiate | Op::SidePush => 3,
        _ => 1,
    }
}

fn exit_cost(exit: &Exit) -> u32 {
    match exit {
        Exit::Branch(..) => 1,
        Exit::Switch(_, edges) => edges.len() as u32,
        Exit::Jump(_) | Exit::Return(_) | Exit::Panic(_) | Exit::Unreachable => 0,
    }
}
