//! Which function an instruction came from, before any inlining. Only a profile asks.
//!
//! Invariant: an origin changes no decision, since all origins compare and hash alike. A pass need do nothing about
//! them: what it moves or copies keeps its origin, and what it makes has none and counts with its neighbours.

use std::hash::{Hash, Hasher};

use index_vec::{IndexVec, index_vec};

use crate::{Block, Cfg, FuncId, Function, Inst};

#[derive(Clone, Copy, Debug)]
pub struct Origin(u32);

impl Origin {
    pub const UNKNOWN: Origin = Origin(u32::MAX);

    pub fn of(function: FuncId) -> Origin {
        Origin(function.raw())
    }

    pub fn function(self) -> Option<FuncId> {
        (self.0 != Origin::UNKNOWN.0).then(|| FuncId::from_raw(self.0))
    }

    /// Itself, if it is known.
    pub fn or(self, other: Origin) -> Origin {
        self.function().map_or(other, Origin::of)
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Origin) -> bool {
        true
    }
}

impl Eq for Origin {}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Function {
    /// Says that all its code is that of `function`.
    pub fn set_origins(&mut self, function: FuncId) {
        self.blocks.iter_mut().flat_map(|block| &mut block.insts).for_each(|inst| inst.origin = Origin::of(function));
    }

    /// What each block starts with: the first origin in it, or else the last before it. An instruction without an
    /// origin, and an exit, count with the instruction before them.
    pub fn first_origins(&self, cfg: &Cfg) -> IndexVec<Block, Origin> {
        let mut first = index_vec![Origin::UNKNOWN; self.blocks.len()];
        let mut last = first.clone();
        for &block in &cfg.order {
            let known = || self.blocks[block].insts.iter().filter_map(|inst| inst.code_origin().function());
            let before = cfg.preds(block).iter().fold(Origin::UNKNOWN, |found, &pred| found.or(last[pred]));
            first[block] = known().next().map_or(before, Origin::of);
            last[block] = known().next_back().map_or(before, Origin::of);
        }
        first
    }
}

impl Inst {
    /// A constant is made where it is used and a guard is no code, so neither tells whose code stands here.
    pub fn code_origin(&self) -> Origin {
        if self.op.is_constant() || self.op.is_guard() { Origin::UNKNOWN } else { self.origin }
    }
}
