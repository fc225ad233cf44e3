//! Moves what is the same on every turn of a loop to its preheader. Only blocks that run on every full turn are searched.
//!
//! A loop may be left before such a block runs. That is harmless for arithmetic. A read of a field also needs its
//! object to be there and of the right kind, which only a test of a tag, a header or null can establish: it moves
//! past other exits, but not past one of these. What can fail, or is indexed, moves past no exit at all.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::Change;
use crate::optimize::analysis::{Defs, Loop, Loops, Writes, insts, is_arithmetic, is_division, reads_fixed_memory};
use crate::optimize::context::Context;
use crate::{Block, Cfg, Condition, Exit, Function, Inst, Op, Region, Type, Value};

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    let loops = Loops::new(function, cfg);
    let writes = context.loop_writes(function, cfg, &loops);
    let defs = Defs::new(function, cfg);
    let mut homes: IndexVec<Value, Option<Block>> = function.values.indices().map(|value| defs.block(value)).collect();
    let mut tests_kind = index_vec![false; function.blocks.len()];
    for &block in &cfg.order {
        tests_kind[block] = may_test_kind(&function.blocks[block].exit, function, &defs);
    }
    let arrays = arrays(function, cfg);
    let mut changed = false;
    for (it, writes) in loops.all.iter().zip(&writes) {
        let Some(preheader) = it.preheader(function, cfg) else { continue };
        let mut passed = Passed::default();
        for &block in &it.blocks {
            let is_searched = runs_every_turn(block, it, &loops, cfg);
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            let hoisted = insts.extract_if(.., |inst| {
                let is_invariant = |&arg: &Value| homes[arg].is_some_and(|home| !loops.contains(it, home));
                let moves = is_searched && inst.args.iter().all(is_invariant) && passed.allows(inst, writes, &arrays);
                match moves {
                    true => inst.results.iter().for_each(|&result| homes[result] = Some(preheader)),
                    false => passed.note(&inst.op),
                }
                changed |= moves;
                moves
            });
            function.blocks[preheader].insts.extend(hoisted);
            function.blocks[block].insts = insts;
            let edges = function.blocks[block].exit.edges();
            let leaves = edges.iter().any(|edge| !loops.contains(it, edge.to));
            // An inner loop need not end.
            passed.exit |= leaves || loops.depth(block) > it.depth;
            passed.test_of_kind |= leaves && tests_kind[block];
        }
    }
    Change::Code.when(changed)
}

/// An element at a constant index looks like a field, but its check needs the array's length.
fn arrays(function: &Function, cfg: &Cfg) -> FxHashSet<Value> {
    let array = |inst: &Inst| match inst.op {
        Op::Load(access) if access.region == Region::Length => Some(inst.args[0]),
        Op::NewArray(_) => Some(inst.results[0]),
        _ => None,
    };
    insts(function, cfg).filter_map(array).collect()
}

fn runs_every_turn(block: Block, it: &Loop, loops: &Loops, cfg: &Cfg) -> bool {
    loops.depth(block) == it.depth && it.latches(cfg).all(|latch| cfg.dominates(block, latch))
}

fn may_test_kind(exit: &Exit, function: &Function, defs: &Defs) -> bool {
    let Some(test) = exit.operands().first().and_then(|&operand| defs.inst(function, operand)) else { return true };
    let is_number =
        |&arg: &Value| function.values[arg] != Type::Ref && !defs.op(function, arg).is_some_and(Op::is_constant);
    match test.op {
        Op::Compare(Condition::Eq | Condition::Ne) => !test.args.iter().all(is_number),
        Op::Compare(_) => false,
        _ => true,
    }
}

/// What stays in the loop, before the instruction at hand.
#[derive(Default)]
struct Passed {
    exit: bool,
    test_of_kind: bool,
    /// Output, or a panic with another cause than an index.
    effect: bool,
}

impl Passed {
    fn note(&mut self, op: &Op) {
        self.effect |=
            is_division(op) || matches!(op, Op::Call(_) | Op::CallIndirect | Op::Runtime(_) | Op::NewArray(_));
    }

    fn allows(&self, inst: &Inst, writes: &Writes, arrays: &FxHashSet<Value>) -> bool {
        let is_sure_to_run = !self.exit && !self.effect;
        match &inst.op {
            Op::BoundsCheck => is_sure_to_run,
            Op::Load(access) if writes.contains(access.region) => false,
            Op::Load(access) if access.region == Region::Length => !self.test_of_kind,
            Op::Load(access) if access.scale != 0 || arrays.contains(&inst.args[0]) => is_sure_to_run,
            Op::Load(_) | Op::Cast(_) => !self.test_of_kind,
            op => is_arithmetic(op) || reads_fixed_memory(op) && !self.test_of_kind,
        }
    }
}
