//! Replaces a small innermost loop by its iterations, if there is a small and constant number of them.
//!
//! Its indices become constants, and the loop around it becomes an innermost one.

use super::Change;
use crate::optimize::analysis::{Defs, Induction, Loops, doomed_blocks};
use crate::optimize::context::Context;
use crate::optimize::edit::{Duplicator, LoopCode, Renaming, escaping_values};
use crate::{Cfg, Function};

const MAX_ITERATIONS: u64 = 8;
/// The most instructions that the copies may add, inside another loop and elsewhere.
const MAX_NESTED_GROWTH: u64 = 72;
const MAX_GROWTH: u64 = 24;

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let loops = Loops::new(function, cfg);
    let mut candidates = loops.leaves(function).peekable();
    if candidates.peek().is_none() {
        return Change::None;
    }
    let (defs, doomed) = (Defs::new(function, cfg), doomed_blocks(function, cfg));
    let inductions =
        candidates.filter(|it| !doomed[it.header]).filter_map(|it| Induction::new(function, cfg, &defs, &loops, it));
    let found: Vec<_> = inductions.filter_map(|induction| Some((iterations(&induction)?, induction))).collect();
    if found.is_empty() {
        return Change::None;
    }
    let escaping = escaping_values(function, cfg, &defs, &loops);
    let mut found: Vec<_> = found.iter().map(|(count, it)| (*count, LoopCode::new(it, &escaping))).collect();
    found.iter_mut().for_each(|(_, code)| code.isolate(function));
    let mut duplicator = Duplicator::default();
    for (count, code) in found {
        unroll(&code, count, function, &mut duplicator);
    }
    duplicator.repair(function);
    Change::Graph
}

/// How many the loop has at most, if they are to be spelled out.
fn iterations(induction: &Induction) -> Option<u64> {
    let repeats = induction.test_to_stay(induction.latch)?.constant_passes().filter(|&it| it < MAX_ITERATIONS)?;
    let allowance = if induction.it.depth > 1 { MAX_NESTED_GROWTH } else { MAX_GROWTH };
    // A copy needs no step, test or jump.
    let size = induction.it.size(induction.function).saturating_sub(3) as u64;
    (repeats * size <= allowance).then_some(repeats + 1)
}

fn unroll(code: &LoopCode, count: u64, function: &mut Function, duplicator: &mut Duplicator) {
    let back = usize::from(function.blocks[code.latch].exit.edges()[1].to == code.header);
    let (mut block, mut state) = (code.way_in, code.starts.clone());
    for iteration in 1..=count {
        let mut renaming = Renaming(code.params.iter().copied().zip(state).collect());
        let choice = |block| (block == code.latch).then_some(if iteration < count { back } else { 1 - back });
        block = code.copy_iteration(function, duplicator, block, &mut renaming, choice, |_| true);
        state = renaming.all(&code.nexts);
    }
}
