//! Moves a loop's test from its top to its bottom, and puts a copy of it before the loop. Needs preheaders.
//!
//! A turn then takes one branch rather than two, and the body is sure to run once the loop is entered.

use super::Change;
use crate::optimize::analysis::{Loops, doomed_blocks};
use crate::optimize::context::Context;
use crate::optimize::edit::Duplicator;
use crate::{Block, Cfg, Exit, Function};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let loops = Loops::new(function, cfg);
    let doomed = doomed_blocks(function, cfg);
    let mut rotated = Vec::new();
    for it in &loops.all {
        let is_test = |block: Block| match &function.blocks[block].exit {
            Exit::Branch(_, edges) => edges.iter().any(|edge| !loops.contains(it, edge.to) && !doomed[edge.to]),
            _ => false,
        };
        if is_test(it.header) && !it.latches(cfg).all(is_test) && Duplicator::accepts(&function.blocks[it.header]) {
            rotated.extend(it.preheader(function, cfg).map(|preheader| (preheader, it.header)));
        }
    }
    if rotated.is_empty() {
        return Change::None;
    }
    let mut duplicator = Duplicator::default();
    for (preheader, header) in rotated {
        function.blocks[preheader].exit.edges_mut()[0].to = duplicator.copy(function, header);
    }
    duplicator.repair(function);
    Change::Graph
}
