//! Jump threading: an edge that decides the choice at the end of its target gets a copy without that choice.
//!
//! It decides by its arguments, which removes an `Option` that is built and at once matched, or by the tests that lead
//! to it, as when the caller of a search asks again why that has stopped. A loop's header is left alone, so that no
//! loop gains a second entry.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Change;
use super::simplify::evaluate;
use crate::optimize::analysis::{Def, Defs, opposite};
use crate::optimize::context::Context;
use crate::optimize::edit::Duplicator;
use crate::{Block, Cfg, Condition, Edge, Exit, Function, Op, Value};

/// How deep a condition is followed back through the block's instructions.
const MAX_DEPTH: u32 = 3;
/// How many blocks above an edge are searched for tests.
const MAX_DISTANCE: usize = 4;

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let is_candidate = |&block: &Block| {
        let data = &function.blocks[block];
        let chooses = matches!(data.exit, Exit::Branch(..) | Exit::Switch(..));
        chooses && cfg.preds(block).len() > 1 && !cfg.is_loop_header(block) && Duplicator::accepts(data)
    };
    let candidates: Vec<Block> = cfg.order.iter().copied().filter(is_candidate).collect();
    if candidates.is_empty() {
        return Change::None;
    }
    let defs = Defs::new(function, cfg);
    let mut duplicator = Duplicator::default();
    let mut changed = false;
    // Going backwards, a copy inherits the edges that were already threaded.
    for &block in candidates.iter().rev() {
        let mut plans = Vec::new();
        for &pred in cfg.preds(block).iter().dedup() {
            let edges = function.blocks[pred].exit.edges().iter().enumerate();
            for (position, edge) in edges.filter(|(_, edge)| edge.to == block) {
                let facts = facts_on_edge(pred, position, function, cfg);
                let outcome = Arrival { function, defs: &defs, edge, facts }.outcome();
                plans.extend(outcome.map(|outcome| (pred, position, outcome)));
            }
        }
        let mut copies = FxHashMap::default();
        for (pred, position, outcome) in plans {
            let copy = *copies.entry(outcome).or_insert_with(|| duplicator.copy(function, block));
            let exit = &mut function.blocks[copy].exit;
            if let (Outcome::Takes(index), Exit::Branch(..) | Exit::Switch(..)) = (outcome, &exit) {
                *exit = Exit::Jump(exit.edges()[index].clone());
            }
            function.blocks[pred].exit.edges_mut()[position].to = copy;
            changed = true;
        }
    }
    if changed {
        duplicator.repair(function);
    }
    Change::Graph.when(changed)
}

/// Values, and the bits that each is known to have.
type Facts = SmallVec<[(Value, u64); MAX_DISTANCE]>;

/// What the choices on the one way to an edge say. The search stops at a join, and so never passes a loop's header:
/// no value has been computed anew since its test.
fn facts_on_edge(mut block: Block, mut position: usize, function: &Function, cfg: &Cfg) -> Facts {
    let mut facts = Facts::new();
    for _ in 0..MAX_DISTANCE {
        match function.blocks[block].exit {
            Exit::Branch(test, _) => facts.push((test, u64::from(position == 0))),
            Exit::Switch(index, _) => facts.push((index, position as u64)),
            _ => {}
        }
        let &[pred] = cfg.preds(block) else { break };
        let Some(found) = function.blocks[pred].exit.edges().iter().position(|edge| edge.to == block) else { break };
        (block, position) = (pred, found);
    }
    facts
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outcome {
    /// The edge with this index.
    Takes(usize),
    /// The block does nothing but branch on this comparison, which is better done right after it.
    BranchesOn(Value),
}

/// A block as it is entered along one edge.
struct Arrival<'a> {
    function: &'a Function,
    defs: &'a Defs,
    edge: &'a Edge,
    facts: Facts,
}

impl Arrival<'_> {
    fn outcome(&self) -> Option<Outcome> {
        let block = &self.function.blocks[self.edge.to];
        let operand = block.exit.operands()[0];
        if let Some(bits) = self.constant(operand, MAX_DEPTH) {
            return block.exit.choice(bits).map(Outcome::Takes);
        }
        let passed = self.passed(operand);
        let is_comparison = passed != operand && matches!(self.defs.op(self.function, passed), Some(Op::Compare(_)));
        (is_comparison && block.insts.is_empty() && block.exit.edges().len() == 2)
            .then_some(Outcome::BranchesOn(passed))
    }

    fn passed(&self, value: Value) -> Value {
        match self.defs.get(value) {
            Def::Param(block, index) if block == self.edge.to => self.edge.args[index as usize],
            _ => value,
        }
    }

    /// The outcome of a test on the way here that is this comparison, or its opposite.
    fn tested(&self, condition: Condition, [x, y]: [Value; 2]) -> Option<u64> {
        self.facts.iter().find_map(|&(test, bits)| {
            let test = self.defs.inst(self.function, test)?;
            let is = |condition, args: [Value; 2]| test.op == Op::Compare(condition) && test.args[..] == args;
            let is_equality = matches!(condition, Condition::Eq | Condition::Ne);
            // A NaN makes both `x < y` and `y <= x` false.
            let is_opposite = !self.function.values[x].is_float() && is(opposite(condition), [y, x])
                || is_equality && is(opposite(condition), [x, y]);
            if is(condition, [x, y]) { Some(bits) } else { is_opposite.then_some(bits ^ 1) }
        })
    }

    fn constant(&self, value: Value, depth: u32) -> Option<u64> {
        if let Some(&(_, bits)) = self.facts.iter().find(|fact| fact.0 == self.passed(value)) {
            return Some(bits);
        }
        let inst = self.defs.inst(self.function, self.passed(value))?;
        match inst.op {
            Op::Const(bits) => Some(bits),
            _ if depth == 0 || self.defs.block(value) != Some(self.edge.to) || self.passed(value) != value => None,
            Op::Compare(condition)
                if let Some(bits) = self.tested(condition, [0, 1].map(|index| self.passed(inst.args[index]))) =>
            {
                Some(bits)
            }
            Op::Compare(condition @ (Condition::Eq | Condition::Ne))
                if self.defs.is_never_null(self.function, self.passed(inst.args[0])) =>
            {
                (self.constant(inst.args[1], 0)? == 0).then_some((condition == Condition::Ne).into())
            }
            _ => evaluate(inst, &self.function.values, |arg| self.constant(arg, depth - 1)),
        }
    }
}
