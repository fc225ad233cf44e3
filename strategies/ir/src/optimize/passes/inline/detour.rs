//! A function with one way out of its entry left to a call of itself. Inlined, that is only the other way.

use crate::optimize::analysis::is_arithmetic;
use crate::optimize::edit::compact;
use crate::{BlockData, Cfg, Edge, Exit, FuncId, Function, Inst, Op, Values};

/// `None` unless the entry ends in a branch, and can run twice: the call starts from the top again.
pub fn with_detour(function: &Function, id: FuncId, way: usize) -> Option<Function> {
    let entry = &function.blocks[Function::ENTRY];
    let is_harmless = |inst: &Inst| is_arithmetic(&inst.op) || matches!(inst.op, Op::Load(_));
    if !matches!(entry.exit, Exit::Branch(..)) || !entry.insts.iter().all(is_harmless) {
        return None;
    }
    let mut changed = function.clone();
    let results: Values = function.results.iter().map(|&ty| changed.values.push(ty)).collect();
    let call = Inst::new(Op::Call(id), &entry.params, &results);
    let detour = changed.blocks.push(BlockData { params: Vec::new(), insts: vec![call], exit: Exit::Return(results) });
    changed.blocks[Function::ENTRY].exit.edges_mut()[way] = Edge { to: detour, args: Values::new() };
    let cfg = Cfg::new(&changed);
    Some(compact(changed, &cfg))
}
