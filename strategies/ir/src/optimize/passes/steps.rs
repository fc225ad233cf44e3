//! Moves the step of a loop's counter down to its first use.
//!
//! An iterator advances before the body reads the element. The old value and the new are then alive together, so they
//! need two registers, and each iteration ends with a move and a second jump.

use rustc_hash::FxHashMap;

use super::Change;
use crate::optimize::analysis::{Defs, Loops, incoming};
use crate::optimize::context::Context;
use crate::{BinaryOp, Block, Cfg, Function, Value};

struct Step {
    value: Value,
    defined_in: Block,
}

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let steps = find_steps(function, cfg);
    if steps.is_empty() {
        return Change::None;
    }
    // The lowest block that dominates all uses.
    let mut needed: FxHashMap<Value, Option<Block>> = steps.iter().map(|step| (step.value, None)).collect();
    for &block in &cfg.order {
        for value in function.blocks[block].uses() {
            if let Some(needed) = needed.get_mut(&value) {
                *needed = Some(needed.map_or(block, |other| cfg.common_dominator(other, block)));
            }
        }
    }
    let loops = Loops::new(function, cfg);
    for Step { value, defined_in } in steps {
        let Some(mut target) = needed.remove(&value).flatten() else { continue };
        while let Some(entered) = loops.innermost(target).filter(|it| !loops.contains(it, defined_in)) {
            target = cfg.idom(entered.header).expect("the definition is above the loop");
        }
        let insts = &mut function.blocks[defined_in].insts;
        let index = insts.iter().position(|inst| inst.results[..] == [value]).expect("it is defined there");
        let step = insts.remove(index);
        let insts = &mut function.blocks[target].insts;
        let first_use = insts.iter().position(|inst| inst.args.contains(&value));
        insts.insert(first_use.unwrap_or(insts.len()), step);
    }
    Change::None
}

/// More counters than this do not stay in registers anyway. The limit keeps the pass linear.
const MAX_COUNTERS: usize = 8;

/// The sums of a header's parameter and a constant that go back into that parameter.
fn find_steps(function: &Function, cfg: &Cfg) -> Vec<Step> {
    let defs = Defs::new(function, cfg);
    let mut steps = Vec::new();
    for &header in cfg.order.iter().filter(|&&block| cfg.is_loop_header(block)) {
        let passed =
            incoming(function, cfg, header).flat_map(|(_, edge)| edge.args.iter().zip(&function.blocks[header].params));
        let is_step = |&(&arg, &param): &(&Value, &Value)| {
            defs.with_constant(function, arg, BinaryOp::Add).is_some_and(|(counter, _)| counter == param)
        };
        for (&value, _) in passed.filter(is_step).take(MAX_COUNTERS) {
            steps.extend(defs.block(value).map(|defined_in| Step { value, defined_in }));
        }
    }
    steps
}
