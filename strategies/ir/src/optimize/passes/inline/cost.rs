//! Estimates the size of code, in about one unit for each machine instruction.

use index_vec::index_vec;

use crate::cfg::reverse_postorder;
use crate::optimize::analysis::{is_arithmetic, reads_fixed_memory};
use crate::{Access, Block, Exit, Function, Inst, Op, Region, Value};

pub fn size_of(function: &Function) -> u32 {
    size_of_blocks(function, &reverse_postorder(function))
}

pub fn size_of_blocks(function: &Function, blocks: &[Block]) -> u32 {
    let blocks = blocks.iter().map(|&block| &function.blocks[block]);
    blocks.map(|block| block.insts.iter().map(inst_cost).sum::<u32>() + exit_cost(&block.exit)).sum()
}

/// The size once these parameters are constant metadata, and values of known size have moved to registers.
/// That is about the size of the same function made for one instance, so both are inlined at the same calls.
pub fn size_with_evidence(function: &Function, evidence: impl Iterator<Item = Value>) -> u32 {
    let mut is_known = index_vec![false; function.values.len()];
    evidence.for_each(|param| is_known[param] = true);
    let mut size = 0;
    for block in reverse_postorder(function).into_iter().map(|block| &function.blocks[block]) {
        for inst in &block.insts {
            let folds =
                (is_arithmetic(&inst.op) || reads_fixed_memory(&inst.op)) && inst.args.iter().all(|&it| is_known[it]);
            inst.results.iter().for_each(|&result| is_known[result] = folds);
            size += match inst.op {
                _ if folds => 0,
                Op::SideMark | Op::SidePush | Op::SideRelease | Op::Zero => 0,
                Op::Load(Access { region: Region::Stack, .. }) | Op::Store(Access { region: Region::Stack, .. }) => 0,
                Op::Copy { to, from } => [to, from].iter().filter(|&&region| region != Region::Stack).count() as u32,
                _ => inst_cost(inst),
            };
        }
        if !block.exit.operands().iter().all(|&operand| is_known[operand]) {
            size += exit_cost(&block.exit);
        }
    }
    size
}

pub fn call_cost(call: &Inst) -> u32 {
    3 + (call.args.len() + call.results.len()) as u32
}

fn inst_cost(inst: &Inst) -> u32 {
    match inst.op {
        Op::Const(_) | Op::Address(_) | Op::SlotAddress(_) | Op::Opaque | Op::Guard | Op::GuardAll => 0,
        Op::Call(_) | Op::CallIndirect | Op::Runtime(_) | Op::NewArray(_) => call_cost(inst),
        Op::New { .. } => 10,
        Op::Box(ref layout) if layout.may_allocate() => 4,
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
