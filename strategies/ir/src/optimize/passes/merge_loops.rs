//! Makes one loop of two that end by the same test, as a filter's search does within the loop that consumes it.
//!
//! Apart, finding an element counts as leaving a loop, so neither is rotated and the usual path takes two jumps.

use itertools::Itertools;

use super::Change;
use crate::optimize::analysis::{Loops, use_counts};
use crate::optimize::context::Context;
use crate::optimize::edit::edit_incoming;
use crate::{Cfg, Edge, Exit, Function, Values};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let loops = Loops::new(function, cfg);
    if loops.all.iter().all(|it| it.parent.is_none()) {
        return Change::None;
    }
    let uses = use_counts(function, cfg);
    let mut changed = false;
    for inner in &loops.all {
        let Some(outer) = inner.parent.map(|parent| &loops.all[parent]) else { continue };
        let start = &function.blocks[outer.header];
        let Exit::Jump(entry) = &start.exit else { continue };
        let ends_both = function.blocks[inner.header].exit.edges().iter().any(|edge| !loops.contains(outer, edge.to));
        if entry.to != inner.header || !start.insts.is_empty() || !ends_both {
            continue;
        }
        // The inner loop will write to the parameters that it starts from, so nothing else may read those.
        let position = |arg| start.params.iter().position(|param| param == arg && uses[*param] == 1);
        let Some(positions) = entry.args.iter().map(position).collect::<Option<Vec<_>>>() else { continue };
        let params: Values = start.params.as_slice().into();
        edit_incoming(function, cfg, inner.header, |pred, edge| {
            if pred != outer.header {
                let mut args = params.clone();
                positions.iter().zip_eq(&edge.args).for_each(|(&position, &arg)| args[position] = arg);
                *edge = Edge { to: outer.header, args };
            }
        });
        changed = true;
    }
    Change::Graph.when(changed)
}
