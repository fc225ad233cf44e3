//! Turns reads and writes of variables into SSA values, adding block parameters where a read may need them.

use index_vec::{IndexVec, define_index_type, index_vec};
use itertools::Itertools;
use smallvec::SmallVec;

use super::{Builder, Replacements, add_param};
use crate::{Block, Cfg, Function, Type, Value};

define_index_type! { pub struct Variable = u32; }

struct History {
    ty: Type,
    /// In order, so a block's last one holds at its end.
    writes: SmallVec<[(Block, Value); 2]>,
    /// Stand-ins for what the variable holds when a block starts.
    reads: SmallVec<[(Block, Value); 2]>,
}

/// Reads and writes are told in the graph's order.
#[derive(Default)]
pub struct Variables(IndexVec<Variable, History>);

impl Variables {
    pub fn declare(&mut self, ty: Type) -> Variable {
        self.0.push(History { ty, writes: SmallVec::new(), reads: SmallVec::new() })
    }

    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        self.0[variable].writes.push((block, value));
    }

    /// A variable that nothing has written holds zero.
    pub fn read(&mut self, variable: Variable, block: Block, values: &mut IndexVec<Value, Type>) -> Value {
        let History { ty, writes, reads } = &mut self.0[variable];
        let latest = writes.last().into_iter().chain(reads.last()).find(|(place, _)| *place == block).copied();
        latest.map(|(_, value)| value).unwrap_or_else(|| {
            let stand_in = values.push(*ty);
            reads.push((block, stand_in));
            stand_in
        })
    }

    /// Gives the reads their values, and applies the caller's replacements along with its own.
    pub fn finish(self, function: &mut Function, cfg: &Cfg, mut replacements: Replacements) {
        let states = index_vec![State::default(); function.blocks.len()];
        let mut resolver = Resolver {
            function,
            cfg,
            states,
            variable: None,
            ty: Type::I64,
            positions: Vec::new(),
            unfilled: Vec::new(),
        };
        for (variable, history) in self.0.iter_enumerated().filter(|(_, history)| !history.reads.is_empty()) {
            (resolver.variable, resolver.ty) = (Some(variable), history.ty);
            resolver.note_writes(&history.writes);
            for &(block, stand_in) in &history.reads {
                replacements.set(stand_in, resolver.at_start(block));
            }
            resolver.fill_params();
        }
        replacements.apply(function);
    }
}

/// What is known of one variable in one block.
#[derive(Clone, Copy, Default)]
struct State {
    variable: Option<Variable>,

    start: Option<Value>,
    written: Option<Value>,
}

struct Resolver<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    states: IndexVec<Block, State>,
    variable: Option<Variable>,
    ty: Type,
    /// Of the blocks that write the variable, in order.
    positions: Vec<usize>,
    /// Blocks whose new parameter has no arguments yet.
    unfilled: Vec<Block>,
}

impl Resolver<'_> {
    fn state(&mut self, block: Block) -> &mut State {
        let state = &mut self.states[block];
        if state.variable != self.variable {
            *state = State { variable: self.variable, ..State::default() };
        }
        state
    }

    fn note_writes(&mut self, writes: &[(Block, Value)]) {
        self.positions.clear();
        for &(block, value) in writes {
            self.state(block).written = Some(value);
            self.positions.push(self.cfg.position(block));
        }
    }

    /// Whether a write may lie on a path from the block's immediate dominator to the block.
    fn writes_may_meet(&self, block: Block, idom: Block) -> bool {
        let cfg = self.cfg;
        let end = cfg.position(block) + if cfg.is_loop_header(block) { cfg.dominated(block).len() } else { 0 };
        let next = self.positions.partition_point(|&position| position <= cfg.position(idom));
        cfg.preds(block).len() > 1 && self.positions.get(next).is_some_and(|&position| position < end)
    }

    fn at_start(&mut self, mut block: Block) -> Value {
        let mut path = SmallVec::<[Block; 8]>::new();
        let value = loop {
            path.push(block);
            let state = *self.state(block);
            match (state.start, self.cfg.idom(block)) {
                (Some(value), _) => break value,
                (_, Some(idom)) if self.writes_may_meet(block, idom) => {
                    self.unfilled.push(block);
                    break add_param(self.function, block, self.ty);
                }
                (_, Some(idom)) => match self.state(idom).written {
                    Some(value) => break value,
                    None => block = idom,
                },
                (_, None) => {
                    let zero = Builder::at_end(self.function, block).constant(0, self.ty);
                    self.function.blocks[block].insts.rotate_right(1);
                    break zero;
                }
            }
        };
        path.into_iter().for_each(|block| self.state(block).start = Some(value));
        value
    }

    fn fill_params(&mut self) {
        while let Some(block) = self.unfilled.pop() {
            for &pred in self.cfg.preds(block).iter().dedup() {
                let value = self.state(pred).written.unwrap_or_else(|| self.at_start(pred));
                let edges = self.function.blocks[pred].exit.edges_mut().iter_mut();
                edges.filter(|edge| edge.to == block).for_each(|edge| edge.args.push(value));
            }
        }
    }
}
