//! If-conversion: turns the blocks of an iteration into one [`Graph`].
//!
//! Both sides of a branch are computed, which is harmless since nothing that is left can fail. Each place in memory is
//! treated as a variable, so a store under a condition chooses between the new value and the old.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::super::plan::Plan;
use super::graph::{Graph, Id, Node};
use super::streams::Streams;
use crate::optimize::analysis::{Affine, Defs, Linear, SMALL, Test, is_arithmetic};
use crate::{BinaryOp, Block, Cfg, Condition, Conversion, Edge, Exit, Function, Inst, Op, UnaryOp, Value};

/// More would take long to merge, and seldom pay.
const MAX_BLOCKS: usize = 32;

pub struct Flattened {
    pub graph: Graph,
    pub contents: Vec<Id>,
    pub leaves: Option<Id>,
    /// Whether it may leave for something other than a panic.
    pub is_search: bool,
    /// Of each of [`Plan::carried`].
    pub nexts: Vec<Id>,
    pub checks: Vec<Test>,
    /// What the scalar code costs beyond one unit for each instruction.
    pub cost: u32,
}

/// What holds at the end of a block.
#[derive(Clone)]
struct State {
    contents: Vec<Id>,
    leaves: Id,
}

/// `None` if the iteration does something that vectors cannot.
pub fn flatten(plan: &Plan, streams: &Streams, function: &Function, cfg: &Cfg, defs: &Defs) -> Option<Flattened> {
    if plan.code.blocks.len() > MAX_BLOCKS {
        return None;
    }
    let (graph, nodes, states, checks) = Default::default();
    let mut it =
        Flattener { plan, streams, function, cfg, defs, graph, nodes, states, checks, is_search: false, cost: 0 };
    for &block in &plan.code.blocks {
        let mut state = if block == plan.code.header { it.start() } else { it.join(block)? };
        for (index, inst) in function.blocks[block].insts.iter().enumerate() {
            it.inst(inst, (block, index), &mut state)?;
        }
        it.exit(block, &mut state)?;
        it.states.insert(block, state);
    }
    let nexts = plan.carried().map(|index| it.node(plan.code.nexts[index])).collect::<Option<_>>()?;
    let State { contents, leaves } = it.states.remove(&plan.code.latch)?;
    let Flattener { graph, checks, is_search, cost, .. } = it;
    let leaves = Some(leaves).filter(|&leaves| graph.constant(leaves) != Some(0));
    Some(Flattened { graph, contents, leaves, is_search, nexts, checks, cost })
}

struct Flattener<'a> {
    plan: &'a Plan,
    streams: &'a Streams,
    function: &'a Function,
    cfg: &'a Cfg,
    defs: &'a Defs,
    graph: Graph,
    nodes: FxHashMap<Value, Id>,
    states: FxHashMap<Block, State>,
    checks: Vec<Test>,
    is_search: bool,
    cost: u32,
}

/// What a variable holds on an edge, given the block that the edge leaves.
type Incoming<'a, 'b> = &'b dyn Fn(&mut Flattener<'a>, Block, &Edge) -> Option<Id>;

impl<'a> Flattener<'a> {
    /// `None` for a reference that changes.
    fn node(&mut self, value: Value) -> Option<Id> {
        let node = if let Some(bits) = self.defs.constant(self.function, value) {
            Node::Constant(bits)
        } else if let Some(counter) = self.plan.counters.get(&value) {
            Node::Counter(counter.clone())
        } else if let Some(first) = self.plan.invariant(value, self.defs) {
            Node::Invariant(first)
        } else if self.plan.code.params.contains(&value) {
            Node::Carried(value)
        } else {
            return self.nodes.get(&value).copied();
        };
        let ty = self.function.values[value];
        ty.vector().map(|_| self.graph.add(node, ty))
    }

    fn start(&mut self) -> State {
        let places = self.streams.places.iter().enumerate();
        let contents = places.map(|(index, place)| self.graph.add(Node::Load(index), place.ty)).collect();
        State { contents, leaves: self.graph.truth(false) }
    }

    fn join(&mut self, block: Block) -> Option<State> {
        for (index, &param) in self.function.blocks[block].params.iter().enumerate() {
            let merged = self.merge(block, &|it, _, edge| it.node(edge.args[index]))?;
            self.nodes.insert(param, merged);
        }
        if let &[only] = self.cfg.preds(block) {
            return self.states.get(&only).cloned();
        }
        let places = 0..self.streams.places.len();
        let contents = places.map(|place| self.merge(block, &|it, from, _| Some(it.states[&from].contents[place])));
        Some(State {
            contents: contents.collect::<Option<_>>()?,
            leaves: self.merge(block, &|it, from, _| Some(it.states[&from].leaves))?,
        })
    }

    /// Chooses among the edges into the block, by the branches between its dominator and it.
    fn merge(&mut self, join: Block, incoming: Incoming<'a, '_>) -> Option<Id> {
        let top = self.cfg.idom(join)?;
        let between = self.cfg.position(top)..self.cfg.position(join);
        // What arrives at the join from each block that leads to it.
        let mut arriving: FxHashMap<Block, Id> = FxHashMap::default();
        for &block in self.plan.code.blocks.iter().rev().filter(|&&block| between.contains(&self.cfg.position(block))) {
            let exit = &self.function.blocks[block].exit;
            let mut choices = Vec::new();
            for edge in exit.edges() {
                let choice =
                    if edge.to == join { Some(incoming(self, block, edge)?) } else { arriving.get(&edge.to).copied() };
                choices.extend(choice);
            }
            let merged = match choices[..] {
                [] => continue,
                [then, otherwise] if then != otherwise => {
                    let condition = self.node(exit.operands()[0])?;
                    self.graph.select(condition, then, otherwise)
                }
                [only, ..] => only,
            };
            arriving.insert(block, merged);
        }
        arriving.get(&top).copied()
    }

    fn inst(&mut self, inst: &Inst, at: (Block, usize), state: &mut State) -> Option<()> {
        if inst.op.is_guard() || self.plan.is_proven(inst) || inst.results.iter().any(|&it| self.plan.provides(it)) {
            return Some(());
        }
        let node = match inst.op {
            Op::Load(_) => state.contents[self.streams.place_of(at)],
            Op::Store(_) => {
                state.contents[self.streams.place_of(at)] = self.node(inst.args[0])?;
                return Some(());
            }
            // Whether a divisor is a constant that cannot fail must be known even if nothing uses the result.
            ref op if op.is_division() && self.defs.constant(self.function, inst.args[1])? == 0 => return None,
            ref op if is_arithmetic(op) || op.is_division() => self.arithmetic(inst)?,
            _ => return None,
        };
        self.nodes.insert(inst.results[0], node);
        Some(())
    }

    fn arithmetic(&mut self, inst: &Inst) -> Option<Id> {
        let mut args: Vec<Id> = inst.args.iter().map(|&arg| self.node(arg)).collect::<Option<_>>()?;
        if let (Op::Convert(Conversion::SignedToFloat), Some(counter)) =
            (&inst.op, self.plan.counters.get(inst.args.first()?))
            && let shifted = counter.offset(1 << 29)
            && !counter.is_fixed()
            && SMALL.contains(&shifted.start.constant)
            && SMALL.contains(&counter.step.constant)
        {
            // Only integers of 32 bits are converted side by side.
            let right = Affine::fixed(Linear::number(1 << 30));
            self.checks.push(Test { condition: Condition::UnsignedLt, left: shifted, right });
            args[0] = self.graph.low_word(args[0], 0);
        }
        self.cost += match inst.op {
            Op::Convert(Conversion::FloatToSigned | Conversion::FloatToUnsigned) => 5,
            Op::Binary(BinaryOp::FloatDiv) | Op::Unary(UnaryOp::Sqrt) => 7,
            ref op if op.is_division() => 3,
            _ => 0,
        };
        Some(self.graph.apply(inst.op.clone(), &args, self.function.values[inst.results[0]]))
    }

    fn exit(&mut self, block: Block, state: &mut State) -> Option<()> {
        let (condition, edges) = match &self.function.blocks[block].exit {
            Exit::Branch(condition, edges) if !self.plan.decided.contains_key(&block) => (*condition, edges),
            Exit::Branch(..) | Exit::Jump(_) => return Some(()),
            _ => return None,
        };
        let Some((index, out)) = edges.iter().find_position(|edge| !self.plan.code.blocks.contains(&edge.to)) else {
            // It is mispredicted at times.
            self.cost += 1;
            return Some(());
        };
        self.is_search |= !matches!(self.function.blocks[out.to].exit, Exit::Panic(_));
        let (condition, always) = (self.node(condition)?, self.graph.truth(true));
        let (then, otherwise) = if index == 0 { (always, state.leaves) } else { (state.leaves, always) };
        state.leaves = self.graph.select(condition, then, otherwise);
        Some(())
    }
}
