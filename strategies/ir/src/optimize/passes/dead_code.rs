//! Removes the instructions and block parameters on which no effect depends.

use index_vec::index_vec;

use super::Change;
use crate::optimize::analysis::{Def, Defs, incoming, is_arithmetic, reads_fixed_memory};
use crate::optimize::context::Context;
use crate::optimize::edit::retain_params;
use crate::{Cfg, Function, Inst, Op, RuntimeCall, Value};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let defs = Defs::new(function, cfg);
    let mut live = index_vec![false; function.values.len()];
    let mut pending: Vec<Value> = Vec::with_capacity(function.values.len());
    // They are needed only if something is pushed.
    let mut marks = Vec::new();
    for block in cfg.order.iter().map(|&block| &function.blocks[block]) {
        pending.extend(block.exit.operands());
        for inst in block.insts.iter().filter(|inst| has_effect(inst, function, &defs)) {
            inst.results.iter().for_each(|&result| live[result] = true);
            if matches!(inst.op, Op::SideRelease) { &mut marks } else { &mut pending }.extend_from_slice(&inst.args);
        }
    }
    let mut uses_side_stack = false;
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        if let Some(inst) = defs.inst(function, value) {
            if matches!(inst.op, Op::SidePush) {
                uses_side_stack = true;
                pending.append(&mut marks);
            }
            pending.extend_from_slice(&inst.args);
        } else if let Def::Param(block, index) = defs.get(value) {
            pending.extend(incoming(function, cfg, block).map(|(_, edge)| edge.args[index as usize]));
        }
    }
    for &block in &cfg.order {
        function.blocks[block].insts.retain(|inst| match inst.op {
            Op::SideRelease => uses_side_stack,
            Op::Guard => live[inst.args[0]],
            _ => inst.results.is_empty() || inst.results.iter().any(|&result| live[result]),
        });
    }
    retain_params(function, cfg, |param| live[param]);
    Change::None
}

fn has_effect(inst: &Inst, function: &Function, defs: &Defs) -> bool {
    use RuntimeCall::{Concat, FloatToStr, SignedToStr, StrEqual, UnsignedToStr};
    match &inst.op {
        Op::Guard => false,
        // Any other instruction without results always stays, so what it uses must too.
        _ if inst.results.is_empty() => true,
        Op::Load(_) | Op::New { .. } | Op::Box(_) | Op::SideMark | Op::SidePush => false,
        Op::Runtime(Concat | StrEqual | SignedToStr | UnsignedToStr | FloatToStr) => false,
        Op::NewArray(_) => !defs.is_empty_array(function, inst),
        op if op.is_division() => defs.constant(function, inst.args[1]).is_none_or(|divisor| divisor == 0),
        op => !is_arithmetic(op) && !reads_fixed_memory(op),
    }
}
