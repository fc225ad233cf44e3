//! Where a function calls itself more than once and starts with a quick way out, each such call tries that first.
//!
//! Half of the calls in a walk of a tree are at its leaves, and these are then never made.

use super::Change;
use super::inline::{size_of, splice_calls};
use crate::optimize::analysis::{insts, is_arithmetic};
use crate::optimize::context::Context;
use crate::optimize::edit::compact;
use crate::{BlockData, Cfg, Edge, Exit, FuncId, Function, Inlining, Inst, Op, Values};

/// The most that one call may grow by.
const MAX_GROWTH: u32 = 5;

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    let root = context.root;
    let is_own_call = |inst: &Inst| inst.op == Op::Call(root);
    let calls = insts(function, cfg).filter(|inst| is_own_call(inst)).count();
    if !(2..=8).contains(&calls) || context.source.inlining(root, root) == Inlining::Forbidden {
        return Change::None;
    }
    let Some(guarded) = (0..2).find_map(|slow| guarded_call(function, root, slow)) else { return Change::None };
    for &block in &cfg.order {
        let calls = function.blocks[block].insts.iter().enumerate().filter(|(_, inst)| is_own_call(inst));
        let calls: Vec<_> = calls.map(|(index, _)| (index, &guarded)).collect();
        splice_calls(function, block, calls.into_iter());
    }
    Change::Graph
}

/// The function with a call of itself in the place of one way out of its entry, if the rest is small and harmless.
fn guarded_call(function: &Function, root: FuncId, slow: usize) -> Option<Function> {
    let entry = &function.blocks[Function::ENTRY];
    let is_harmless = |inst: &Inst| is_arithmetic(&inst.op) || matches!(inst.op, Op::Load(_));
    (matches!(entry.exit, Exit::Branch(..)) && entry.insts.iter().all(is_harmless)).then_some(())?;
    let mut guarded = function.clone();
    let call = guarded.blocks.push(BlockData::default());
    guarded.blocks[Function::ENTRY].exit.edges_mut()[slow] = Edge { to: call, args: Values::new() };
    (size_of(&guarded) <= MAX_GROWTH).then_some(())?;
    let results: Values = function.results.iter().map(|&ty| guarded.values.push(ty)).collect();
    let inst = Inst::new(Op::Call(root), &entry.params, &results);
    guarded.blocks[call] = BlockData { params: Vec::new(), insts: vec![inst], exit: Exit::Return(results) };
    let cfg = Cfg::new(&guarded);
    Some(compact(guarded, &cfg))
}
