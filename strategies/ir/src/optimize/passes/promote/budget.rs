//! Keeps in memory what would need more block parameters than the function can afford.

use super::memories::Memory;
use crate::optimize::analysis::Loops;
use crate::{Cfg, Function, edge_argument_budget};

/// Lets memories escape until the rest fit, beginning with those that are accessed least for what they would cost.
pub fn enforce(memories: &mut [Memory], function: &Function, cfg: &Cfg) {
    let (mut size, mut spent, mut edges) = (0, 0, 0);
    // For each position in the graph's order, the edges into the joins before it.
    let mut edges_before = Vec::with_capacity(cfg.order.len() + 1);
    for &block in &cfg.order {
        let (data, preds) = (&function.blocks[block], cfg.preds(block).len());
        edges_before.push(edges);
        edges += if preds > 1 { preds } else { 0 };
        size += 1 + data.insts.len();
        spent += preds * data.params.len();
    }
    edges_before.push(edges);
    let mut budget = edge_argument_budget(size).saturating_sub(spent);
    let mut candidates: Vec<&mut Memory> = memories.iter_mut().filter(|it| it.is_carried()).collect();
    if candidates.iter().map(|it| it.accesses.len()).sum::<usize>() * edges <= budget {
        return;
    }

    let loops = Loops::new(function, cfg);
    let cost = |memory: &Memory| {
        let (first, last) = (memory.blocks[0], memory.blocks[memory.blocks.len() - 1]);
        // A loop that is entered after the first access carries the memory's contents all the way round.
        let entered = loops.around(last).map(|index| &loops.all[index]).take_while(|it| !loops.contains(it, first));
        let end = entered.last().map_or(last, |it| it.blocks[it.blocks.len() - 1]);
        memory.accesses.len() * (edges_before[cfg.position(end) + 1] - edges_before[cfg.position(first) + 1])
    };
    candidates.sort_by_cached_key(|memory| cost(memory) / memory.blocks.len());
    for memory in candidates {
        match budget.checked_sub(cost(memory)) {
            Some(rest) => budget = rest,
            None => memory.escapes = true,
        }
    }
}
