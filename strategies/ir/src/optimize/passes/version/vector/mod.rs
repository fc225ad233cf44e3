//! A fast loop that does its iterations side by side, in the lanes of vectors.
//!
//! The body becomes a [graph](graph) of expressions without branches. A step first loads and computes everything, then
//! tests whether any lane would leave the loop, and only then stores. Each lane does just the operations of its iteration,
//! so floats are not reordered; only integers are [reduced](reductions) across lanes.

mod arithmetic;
mod conversions;
mod emit;
mod flatten;
mod graph;
mod narrowing;
mod reductions;
mod shuffles;
mod streams;
mod transfers;

use self::emit::Emitter;
use self::flatten::Flattened;
use self::graph::{Graph, Id, Node};
use self::reductions::Reduction;
use self::streams::{Stream, Streams};
use super::fast_loop::FastLoop;
use super::plan::Plan;
use crate::optimize::analysis::{Defs, Test};
use crate::optimize::edit::{Duplicator, Renaming};
use crate::{BinaryOp, Block, Cfg, Condition, Edge, Exit, Function, Op, Origin, Type, VECTOR_BYTES, Value, VectorOp};

/// A step is repeated while it stays within this many instructions and iterations.
const MAX_UNROLLED_COST: u32 = 28;
const MAX_WIDTH: i64 = 32;
const MAX_COPIES: i64 = 4;

pub struct Body {
    graph: Graph,
    streams: Streams,
    /// What each of the streams' places holds after an iteration.
    contents: Vec<Id>,
    /// Whether the iteration leaves the loop because of its data, if it may.
    leaves: Option<Id>,
    /// One for each of [`Plan::carried`].
    reductions: Vec<Reduction>,
    /// What the graph assumes of the counters.
    checks: Vec<Test>,
    /// The iterations that fill a vector of the narrowest type, and how many such groups a step has.
    lanes: i64,
    copies: i64,
    scalar_cost: u32,
    may_finish: bool,
    origin: Origin,
}

impl Body {
    pub fn new(plan: &Plan, function: &Function, cfg: &Cfg, defs: &Defs) -> Option<Body> {
        let streams = Streams::new(plan, function, defs)?;
        let Flattened { mut graph, contents, leaves, is_search, nexts, checks, cost } =
            flatten::flatten(plan, &streams, function, cfg, defs)?;
        let reductions = plan.carried().zip(nexts).map(|(index, next)| Reduction::find(&mut graph, plan, index, next));
        let reductions: Vec<Reduction> = reductions.collect::<Option<_>>()?;
        let roots = contents.iter().copied().chain(leaves).chain(reductions.iter().map(|it| it.operand));
        let lanes = (VECTOR_BYTES / graph.narrowest(roots)?).into();

        let way_out =
            plan.decided.get(&plan.code.latch).map(|stays| &function.blocks[plan.code.latch].exit.edges()[1 - stays]);
        let mut used_later =
            plan.code.live_out(plan.code.latch).iter().chain(way_out.iter().flat_map(|edge| &edge.args));
        let may_finish = used_later.all(|&value| {
            plan.invariant(value, defs).is_some()
                || plan.provides(value)
                || plan.carried().any(|index| plan.code.nexts[index] == value)
        });
        let origin = function.blocks[plan.code.latch]
            .insts
            .iter()
            .rev()
            .fold(Origin::UNKNOWN, |found, inst| found.or(inst.origin));
        let scalar_cost = cost + plan.work as u32;
        let body = Body {
            graph,
            streams,
            contents,
            leaves,
            reductions,
            checks,
            lanes,
            copies: 1,
            scalar_cost,
            may_finish,
            origin,
        };
        (body.has_work() && body.streams.may_be_independent(lanes) && (!is_search || body.is_long_search(plan)))
            .then_some(body)
    }

    /// A loop that only moves or fills elements of two words or more gains little, and containers have one for every type.
    fn has_work(&self) -> bool {
        let computes =
            self.contents.iter().any(|&id| matches!(self.graph.node(id), Node::Apply(..) | Node::Counter(_)));
        let is_narrow = |stream: &Stream| stream.is_stored() && stream.step.abs() * i64::from(stream.access.scale) <= 8;
        computes || self.leaves.is_some() || !self.reductions.is_empty() || self.streams.all.iter().any(is_narrow)
    }

    /// A search that ends early pays for the tests before the loop, and does its last step twice. It is taken to be long
    /// if it starts at a fixed place, or waits for one value. A scan from a cursor, as in a lexer or a sort, is neither.
    fn is_long_search(&self, plan: &Plan) -> bool {
        let is_equality = |id| matches!(self.graph.node(id), Node::Apply(Op::Compare(Condition::Eq), _));
        let is_whole = plan.latch_limit.iter().chain(&plan.limits).all(|test| test.left.start.as_number().is_some());
        !self.streams.has_stores() && (is_whole || self.leaves.is_some_and(is_equality))
    }

    /// Makes one step for a trial, and settles how often it is repeated.
    pub fn if_it_pays(mut self, plan: &Plan, function: &mut Function) -> Option<Body> {
        let (blocks, values) = (function.blocks.len(), function.values.len());
        let cost = self.emit_step(&mut FastLoop::new(plan, function, self.lanes, false)).map(|step| step.cost);
        function.blocks.truncate(blocks);
        function.values.truncate(values);
        let cost = cost.filter(|&cost| 4 * (cost + 1) <= 3 * (self.scalar_cost + 1) * self.lanes as u32)?;
        let count = plan.constant_count();
        if count.is_some_and(|count| count < self.lanes as u64) {
            return None;
        }
        // The stores of one copy would have to wait for the tests of the next.
        let may_repeat = self.leaves.is_none() || !self.streams.has_stores();
        let fits = |copies: i64| {
            let width = copies * self.lanes;
            let leaves_little = count.is_none_or(|count| 8 * (count % width as u64) <= count);
            may_repeat && cost * copies as u32 <= MAX_UNROLLED_COST && width <= MAX_WIDTH && leaves_little
        };
        self.copies = [MAX_COPIES, 2].into_iter().find(|&copies| fits(copies)).unwrap_or(1);
        Some(self)
    }

    pub fn add_loop(&self, plan: &Plan, function: &mut Function, duplicator: &mut Duplicator) {
        let mut fast = FastLoop::new(plan, function, self.lanes * self.copies, self.may_finish);
        let last = fast.last.clone();
        fast.entry.require_throughout(&self.checks, &last);
        self.streams.require_safety(&mut fast.entry, &last, self.lanes);
        let Step { end, found, accumulators, .. } = self.emit_step(&mut fast).expect("the trial has succeeded");
        let (before, after): (Vec<Value>, Vec<Value>) = accumulators.into_iter().unzip();
        if let Some(found) = found {
            let results = self.results(&mut fast, found, &before);
            fast.entry.function.blocks[found].exit = Exit::Jump(fast.hand_over(found, 0, &results));
        }
        // For a profile, the step is code of the function that the plain loop came from.
        for block in [fast.header, end] {
            fast.builder(block).insts.iter_mut().for_each(|inst| inst.origin = self.origin);
        }
        let block = fast.repeat(end, &after);
        let results = self.results(&mut fast, block, &after);
        let last = plan.carried().map(|index| plan.code.nexts[index]).zip(results.iter().copied());
        fast.finish(block, &results, Renaming(last.collect()), duplicator);
    }

    fn results(&self, fast: &mut FastLoop, block: Block, accumulators: &[Value]) -> Vec<Value> {
        let mut emitter = Emitter::new(self, fast, block);
        self.reductions.iter().zip(accumulators).map(|(it, &lanes)| it.result(&mut emitter, lanes)).collect()
    }

    /// `None` if an operation has no vector form.
    fn emit_step(&self, fast: &mut FastLoop) -> Option<Step> {
        self.streams.all.iter().filter(|stream| stream.step != 0).for_each(|stream| fast.follow(&stream.index));
        let header = fast.header;
        let mut emitter = Emitter::new(self, fast, header);
        let mut operands = vec![Vec::new(); self.reductions.len()];
        let (mut leaving, mut found) = (Vec::new(), None);
        for copy in 0..self.copies {
            emitter.start_group(copy * self.lanes);
            if let Some(leaves) = self.leaves {
                leaving.extend(emitter.mask(&[leaves])?);
            }
            for (reduction, operands) in self.reductions.iter().zip(&mut operands) {
                let parts = reduction.operands(&mut emitter)?;
                *operands = vec![emitter.fold(reduction.op(), operands.iter().copied().chain(parts))];
            }
            let stores = emitter.stores()?;
            if copy + 1 == self.copies && !leaving.is_empty() {
                let mask = emitter.fold(VectorOp::Binary(BinaryOp::Or), leaving.drain(..));
                let any = emitter.emit(VectorOp::Any, &[mask], Type::I8);
                let targets = [emitter.fast.new_block(), emitter.fast.new_block()];
                emitter.fast.entry.function.blocks[emitter.block].exit = Exit::Branch(any, targets.map(Edge::bare));
                (found, emitter.block) = (Some(targets[0]), targets[1]);
            }
            emitter.fast.builder(emitter.block).insts.extend(stores);
        }
        let accumulators =
            self.reductions.iter().zip(operands).map(|(it, operand)| it.accumulate(&mut emitter, operand[0]));
        Some(Step { accumulators: accumulators.collect(), end: emitter.block, found, cost: emitter.cost })
    }
}

struct Step {
    end: Block,
    /// Where it goes, before it has changed anything, if a lane would leave the loop.
    found: Option<Block>,
    /// Of each reduction, before and after.
    accumulators: Vec<(Value, Value)>,
    cost: u32,
}
