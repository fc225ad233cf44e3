//! Jump threading: an edge whose arguments decide the choice at the end of its target gets a copy without that choice.
//!
//! This is what removes an `Option` that is built and at once matched. A loop's header is left alone, so that no
//! loop gains a second entry.

use rustc_hash::FxHashMap;

use super::Change;
use super::simplify::evaluate;
use crate::optimize::analysis::{Def, Defs, incoming};
use crate::optimize::context::Context;
use crate::optimize::edit::Duplicator;
use crate::{Block, Cfg, Condition, Edge, Exit, Function, Op, Value};

/// How deep a condition is followed back through the block's instructions.
const MAX_DEPTH: u32 = 3;

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let is_candidate = |&block: &Block| {
        let data = &function.blocks[block];
        let chooses = !data.params.is_empty() && matches!(data.exit, Exit::Branch(..) | Exit::Switch(..));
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
        let plan = |(pred, edge): (Block, &Edge)| {
            Some((pred, edge.clone(), Arrival { function, defs: &defs, edge }.outcome()?))
        };
        let plans: Vec<_> = incoming(function, cfg, block).filter_map(plan).collect();
        let mut copies = FxHashMap::default();
        for (pred, edge, outcome) in plans {
            let copy = *copies.entry(outcome).or_insert_with(|| duplicator.copy(function, block));
            let exit = &mut function.blocks[copy].exit;
            if let (Outcome::Takes(index), Exit::Branch(..) | Exit::Switch(..)) = (outcome, &exit) {
                *exit = Exit::Jump(exit.edges()[index].clone());
            }
            function.blocks[pred].exit.edges_mut().iter_mut().filter(|it| **it == edge).for_each(|it| it.to = copy);
            changed = true;
        }
    }
    if changed {
        duplicator.repair(function);
    }
    Change::Graph.when(changed)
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

    fn constant(&self, value: Value, depth: u32) -> Option<u64> {
        let inst = self.defs.inst(self.function, self.passed(value))?;
        match inst.op {
            Op::Const(bits) => Some(bits),
            _ if depth == 0 || self.defs.block(value) != Some(self.edge.to) || self.passed(value) != value => None,
            Op::Compare(condition @ (Condition::Eq | Condition::Ne))
                if self.defs.is_never_null(self.function, self.passed(inst.args[0])) =>
            {
                (self.constant(inst.args[1], 0)? == 0).then_some((condition == Condition::Ne).into())
            }
            _ => evaluate(inst, &self.function.values, |arg| self.constant(arg, depth - 1)),
        }
    }
}
