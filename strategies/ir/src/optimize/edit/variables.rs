//! Turns reads and writes of variables into SSA values, adding block parameters only where a read needs them.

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

/// The reads and writes of one block are told in their order, and together.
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
        let frontiers = dominance_frontiers(function, cfg);
        let states = index_vec![State::default(); function.blocks.len()];
        let mut resolver = Resolver { function, cfg, states, variable: None, ty: Type::I64, unfilled: Vec::new() };
        for (variable, history) in self.0.iter_enumerated().filter(|(_, history)| !history.reads.is_empty()) {
            (resolver.variable, resolver.ty) = (Some(variable), history.ty);
            resolver.note_writes(&history.writes, &frontiers);
            for &(block, stand_in) in &history.reads {
                replacements.set(stand_in, resolver.at_start(block));
            }
            resolver.fill_params();
        }
        replacements.apply(function);
    }
}

type Frontiers = IndexVec<Block, SmallVec<[Block; 2]>>;

fn dominance_frontiers(function: &Function, cfg: &Cfg) -> Frontiers {
    let mut frontiers: Frontiers = index_vec![SmallVec::new(); function.blocks.len()];
    for &join in &cfg.order {
        for &pred in cfg.preds(join) {
            let mut next = Some(pred);
            while let Some(block) = next.filter(|&it| next != cfg.idom(join) && frontiers[it].last() != Some(&join)) {
                frontiers[block].push(join);
                next = cfg.idom(block);
            }
        }
    }
    frontiers
}

/// What is known of one variable in one block.
#[derive(Clone, Copy, Default)]
struct State {
    variable: Option<Variable>,
    writes_meet: bool,
    start: Option<Value>,
    written: Option<Value>,
}

struct Resolver<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    states: IndexVec<Block, State>,
    variable: Option<Variable>,
    ty: Type,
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

    fn note_writes(&mut self, writes: &[(Block, Value)], frontiers: &Frontiers) {
        let mut pending = SmallVec::<[Block; 8]>::new();
        for &(block, value) in writes {
            self.state(block).written = Some(value);
            pending.push(block);
        }
        while let Some(block) = pending.pop() {
            pending.extend(
                frontiers[block]
                    .iter()
                    .copied()
                    .filter(|&it| !std::mem::replace(&mut self.state(it).writes_meet, true)),
            );
        }
    }

    fn at_start(&mut self, mut block: Block) -> Value {
        let mut path = SmallVec::<[Block; 8]>::new();
        let value = loop {
            path.push(block);
            let state = *self.state(block);
            match (state.start, self.cfg.idom(block)) {
                (Some(value), _) => break value,
                _ if state.writes_meet => {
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
