//! A log of facts that hold in a block and in those that it dominates, for a walk in the graph's order.

use crate::{Block, Cfg};

pub struct Scopes<Undo> {
    open: Vec<(Block, usize)>,
    log: Vec<Undo>,
}

impl<Undo> Scopes<Undo> {
    pub fn new() -> Self {
        Scopes { open: Vec::new(), log: Vec::new() }
    }

    /// Gives back, latest first, what was recorded in blocks that do not dominate this one.
    pub fn enter(&mut self, block: Block, cfg: &Cfg) -> impl Iterator<Item = Undo> {
        let mut kept = self.log.len();
        while let Some((_, start)) = self.open.pop_if(|(open, _)| !cfg.dominates(*open, block)) {
            kept = start;
        }
        self.open.push((block, kept));
        self.log.drain(kept..).rev()
    }

    pub fn record(&mut self, undo: Undo) {
        self.log.push(undo);
    }
}
