//! Copies whole iterations of an innermost loop.
//!
//! A value that is used after the loop gets a further definition wherever a copy leaves it, and the [`Duplicator`] then
//! mends those uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Duplicator, edit_edges_to, map_uses};
use crate::optimize::analysis::{Defs, Induction, Loops};
use crate::{Block, BlockData, Cfg, Edge, Exit, Function, Inst, Value, Values};

/// The values that are used outside the innermost loop that defines them.
pub fn escaping_values(function: &Function, cfg: &Cfg, defs: &Defs, loops: &Loops) -> FxHashSet<Value> {
    let escapes = |value, user| {
        let home = defs.block(value).and_then(|home| loops.index_of(home));
        home.is_some() && home != loops.index_of(user)
    };
    let uses = cfg.order.iter().flat_map(|&block| function.blocks[block].uses().map(move |value| (value, block)));
    uses.filter(|&(value, user)| escapes(value, user)).map(|(value, _)| value).collect()
}

/// What stands for each value of the loop, in one iteration.
#[derive(Clone, Default)]
pub struct Renaming(pub FxHashMap<Value, Value>);

impl Renaming {
    pub fn get(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    pub fn all(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.get(value)).collect()
    }
}

pub struct LoopCode {
    pub header: Block,
    pub latch: Block,
    /// It leads only to the header, once the loop is [isolated](LoopCode::isolate).
    pub way_in: Block,
    pub blocks: Vec<Block>,
    pub params: Values,
    pub starts: Values,
    pub nexts: Values,
    /// For each block, the escaping values that are defined at its end.
    live_out: FxHashMap<Block, Values>,
}

impl LoopCode {
    pub fn new(induction: &Induction, escaping: &FxHashSet<Value>) -> LoopCode {
        let Induction { function, cfg, it, latch, way_in, .. } = *induction;
        let mut live_out: FxHashMap<Block, Values> = FxHashMap::default();
        for &block in &it.blocks {
            let mut live = cfg.idom(block).and_then(|above| live_out.get(&above)).cloned().unwrap_or_default();
            live.extend(function.blocks[block].definitions().filter(|value| escaping.contains(value)));
            live_out.insert(block, live);
        }
        let params = function.blocks[it.header].params.as_slice().into();
        let (starts, nexts) = (induction.starts.into(), induction.nexts.into());
        LoopCode { header: it.header, latch, way_in, blocks: it.blocks.clone(), params, starts, nexts, live_out }
    }

    /// Gives the way in a block of its own. It may be the way out of another loop, so this comes before any is copied.
    pub fn isolate(&mut self, function: &mut Function) {
        let exit = Exit::Jump(Edge { to: self.header, args: self.starts.clone() });
        let block = function.blocks.push(BlockData { exit, ..BlockData::default() });
        edit_edges_to(&mut function.blocks[self.way_in], self.header, |edge| *edge = Edge::bare(block));
        self.way_in = block;
    }

    pub fn live_out(&self, block: Block) -> &[Value] {
        &self.live_out[&block]
    }

    /// Appends one iteration to the block `start`, and gives the block where it is complete.
    ///
    /// `renaming` holds the header's parameters and whatever need not be computed again, and gains the rest. A branch for
    /// which `choice` names an edge takes that one, and `adapt` may change or reject each instruction before it is renamed.
    pub fn copy_iteration(
        &self,
        function: &mut Function,
        duplicator: &mut Duplicator,
        start: Block,
        renaming: &mut Renaming,
        choice: impl Fn(Block) -> Option<usize>,
        mut adapt: impl FnMut(&mut Inst) -> bool,
    ) -> Block {
        let mut copies: FxHashMap<Block, Block> =
            self.blocks.iter().map(|&block| (block, function.blocks.push(BlockData::default()))).collect();
        let first = copies[&self.header];
        function.blocks[start].exit = Exit::Jump(Edge::bare(first));
        let end = function.blocks.push(BlockData::default());
        copies.insert(self.header, end);
        for &block in &self.blocks {
            let mut data = function.blocks[block].clone();
            data.insts.retain_mut(|inst| !inst.results.iter().any(|it| renaming.0.contains_key(it)) && adapt(inst));
            if block == self.header {
                data.params.clear();
            }
            for value in data.params.iter_mut().chain(data.insts.iter_mut().flat_map(|inst| &mut inst.results)) {
                let copy = function.values.push(function.values[*value]);
                renaming.0.entry(*value).or_insert(copy);
                *value = copy;
            }
            if let Some(index) = choice(block) {
                data.exit = Exit::Jump(data.exit.edges()[index].clone());
            }
            map_uses(&mut data, |value| renaming.get(value));
            for edge in data.exit.edges_mut() {
                match copies.get(&edge.to) {
                    Some(&copy) if copy == end => *edge = Edge::bare(end),
                    Some(&copy) => edge.to = copy,
                    None => *edge = self.leave(function, duplicator, block, edge.clone(), renaming),
                }
            }
            function.blocks[if block == self.header { first } else { copies[&block] }] = data;
        }
        end
    }

    /// The way out for a copy of the block `from`. The edge's arguments are renamed already.
    pub fn leave(
        &self,
        function: &mut Function,
        duplicator: &mut Duplicator,
        from: Block,
        edge: Edge,
        renaming: &Renaming,
    ) -> Edge {
        let live = self.live_out(from);
        let params = live.iter().map(|&value| duplicator.redefine(function, value)).collect();
        let to = function.blocks.push(BlockData { params, insts: Vec::new(), exit: Exit::Jump(edge) });
        Edge { to, args: renaming.all(live) }
    }
}
