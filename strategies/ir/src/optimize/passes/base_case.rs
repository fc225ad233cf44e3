//! Where a function calls itself more than once and starts with a quick way out, each such call tries that first.
//!
//! Half of the calls in a walk of a tree are at its leaves, and these are then never made.

use super::Change;
use super::inline::{call_cost, size_of, splice_calls, with_detour};
use crate::optimize::analysis::insts;
use crate::optimize::context::Context;
use crate::{Cfg, Function, Inlining, Inst, Op};

/// The most that one call may grow by.
const MAX_GROWTH: u32 = 5;

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    let root = context.root;
    let is_own_call = |inst: &Inst| inst.op == Op::Call(root);
    let calls = insts(function, cfg).filter(|inst| is_own_call(inst)).count();
    if !(2..=8).contains(&calls) || context.source.inlining(root, root) == Inlining::Forbidden {
        return Change::None;
    }
    let most = MAX_GROWTH + insts(function, cfg).find(|inst| is_own_call(inst)).map_or(0, call_cost);
    let mut variants = (0..2).filter_map(|slow| with_detour(function, root, slow));
    let Some(guarded) = variants.find(|it| size_of(it) <= most) else { return Change::None };
    for &block in &cfg.order {
        let calls = function.blocks[block].insts.iter().enumerate().filter(|(_, inst)| is_own_call(inst));
        let calls: Vec<_> = calls.map(|(index, _)| (index, &guarded)).collect();
        splice_calls(function, block, calls.into_iter());
    }
    Change::Graph
}
