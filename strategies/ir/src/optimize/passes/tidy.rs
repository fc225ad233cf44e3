//! Straightens the graph: skips empty blocks, drops choices that change nothing, and joins blocks that follow each other.

use index_vec::index_vec;
use rustc_hash::FxHashMap;

use super::Change;
use crate::cfg::reverse_postorder;
use crate::optimize::context::Context;
use crate::optimize::edit::Replacements;
use crate::{Block, Cfg, Edge, Exit, Function, Value};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let mut changed = false;
    let mut panics = FxHashMap::default();
    // Going backwards, an edge's target has already been shortened itself.
    for &block in cfg.order.iter().rev() {
        for index in 0..function.blocks[block].exit.edges().len() {
            if let Some(edge) = shortcut(&function.blocks[block].exit.edges()[index], function, cfg, &mut panics) {
                function.blocks[block].exit.edges_mut()[index] = edge;
                changed = true;
            }
        }
        if let Some(edge) = only_choice(&function.blocks[block].exit, function) {
            function.blocks[block].exit = Exit::Jump(edge);
            changed = true;
        }
    }
    Change::Graph.when(join_blocks(function) | changed)
}

/// Where the edge ends up, if its target does nothing of its own. Blocks that only panic, with one cause, are shared.
fn shortcut(edge: &Edge, function: &Function, cfg: &Cfg, panics: &mut FxHashMap<Value, Block>) -> Option<Edge> {
    let target = Some(&function.blocks[edge.to]).filter(|target| target.insts.is_empty())?;
    let next = match &target.exit {
        // Each edge would get its own copy of the moves.
        Exit::Jump(next) if target.params.is_empty() && !next.args.is_empty() && cfg.preds(edge.to).len() > 1 => {
            return None;
        }
        // The blocks that it dominates may use its parameters.
        Exit::Jump(next) if target.params.is_empty() || cfg.dominated(edge.to).len() == 1 => {
            let pass_on =
                |arg: &Value| target.params.iter().position(|param| param == arg).map_or(*arg, |i| edge.args[i]);
            Edge { to: next.to, args: next.args.iter().map(pass_on).collect() }
        }
        Exit::Panic(cause) if target.params.is_empty() => {
            Edge { to: *panics.entry(*cause).or_insert(edge.to), ..edge.clone() }
        }
        _ => return None,
    };
    (next.to != edge.to).then_some(next)
}

fn only_choice(exit: &Exit, function: &Function) -> Option<Edge> {
    let can_be_taken = |edge: &&Edge| {
        let target = &function.blocks[edge.to];
        !target.insts.is_empty() || !matches!(target.exit, Exit::Unreachable)
    };
    let mut edges = exit.edges().iter().filter(can_be_taken);
    let first = edges.next()?;
    (!matches!(exit, Exit::Jump(_)) && edges.all(|edge| edge == first)).then(|| first.clone())
}

fn join_blocks(function: &mut Function) -> bool {
    let order = reverse_postorder(function);
    let mut entries = index_vec![0u32; function.blocks.len()];
    order.iter().flat_map(|&block| function.blocks[block].exit.edges()).for_each(|edge| entries[edge.to] += 1);
    let mut replacements = Replacements::default();
    let mut changed = false;
    for block in order {
        while let Exit::Jump(Edge { to, .. }) = function.blocks[block].exit
            && entries[to] == 1
        {
            let next = std::mem::take(&mut function.blocks[to]);
            let data = &mut function.blocks[block];
            replacements.set_all(&next.params, &data.exit.edges()[0].args);
            data.insts.extend(next.insts);
            data.exit = next.exit;
            changed = true;
        }
    }
    replacements.apply(function);
    changed
}
