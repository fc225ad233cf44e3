//! Checks that a pass has moved nothing up past what it depends on, by comparing the function before and after:
//!
//! 1. A bounds check or a guard passes no test.
//! 2. A read passes a test only if it is a [`Safety::Field`], its base is not null, and it passes no guard of that base.
//! 3. A read that passes a guard of its base, where it was sure to run anyway, is no longer a `Field`.
//! 4. A read passes no check that it depends on, and only a `Field` passes a division.
//! 5. A new load or store of a vector has the [tests](super::spans) that keep it within its array.
//! 6. A call passes no test, check, division or output, and no guard of an argument.
//!
//! To pass a test is to arrive at a block from which the old place may never be reached.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, VerifyError, require, spans};
use crate::text::Printer;
use crate::{Block, Cfg, Exit, FuncId, Function, Inst, Op, Safety, Source, Symbol, Value};

pub fn verify_motion(old: &Function, new: &Function, id: FuncId, source: &dyn Source) -> Result<(), VerifyError> {
    let versions = Versions { old, new, old_cfg: Cfg::new(old), new_cfg: Cfg::new(new) };
    let error = |(block, index, problem): (Block, usize, &'static str)| {
        let printer = Printer::new(new, &versions.new_cfg, source);
        let place = format!("{}, `{}`", printer.label(block, ""), printer.inst(&new.blocks[block].insts[index]));
        VerifyError { function: source.name(Symbol::Func(id)), place, problem }
    };
    for moved in versions.moves() {
        versions.check(&moved).map_err(|problem| error((moved.to, moved.new_index, problem)))?;
    }
    spans::check(old, new, &versions.new_cfg).map_err(error)
}

/// An instruction that has gone to a block that dominated its own.
struct Move {
    from: Block,
    old_index: usize,
    to: Block,
    new_index: usize,
}

/// What shows that an instruction before a pass and one after it are the same.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Result(Value),
    Whole(&'a Op, &'a [Value]),
}

fn identity(inst: &Inst) -> Identity<'_> {
    inst.results.first().map_or(Identity::Whole(&inst.op, &inst.args), |&result| Identity::Result(result))
}

fn constrained(function: &Function, block: Block) -> impl Iterator<Item = (usize, &Inst)> {
    let insts = function.blocks[block].insts.iter().enumerate();
    let is_call = |inst: &Inst| matches!(inst.op, Op::Call(_)) && !inst.results.is_empty();
    insts
        .filter(move |(_, inst)| is_call(inst) || inst.op.is_read() || inst.op.is_guard() || inst.op == Op::BoundsCheck)
}

struct Versions<'a> {
    old: &'a Function,
    new: &'a Function,
    old_cfg: Cfg,
    new_cfg: Cfg,
}

impl Versions<'_> {
    fn moves(&self) -> Vec<Move> {
        let mut departures: FxHashMap<Identity, Vec<(Block, usize)>> = FxHashMap::default();
        let mut arrivals = Vec::new();
        for &block in &self.old_cfg.order {
            let remains = self.new_cfg.is_reachable(block);
            if remains && self.old.blocks[block].insts == self.new.blocks[block].insts {
                continue;
            }
            let mut before: FxHashMap<Identity, Vec<usize>> = FxHashMap::default();
            for (index, inst) in constrained(self.old, block) {
                before.entry(identity(inst)).or_default().push(index);
            }
            // A block that has not grown has only had the arguments of what has no result renamed.
            let has_grown = remains && without_results(self.new, block) > without_results(self.old, block);
            for (index, inst) in constrained(self.new, block).filter(|_| remains) {
                let stayed = before.get_mut(&identity(inst)).and_then(Vec::pop).is_some();
                if !stayed && (has_grown || !inst.results.is_empty()) {
                    arrivals.push((block, index));
                }
            }
            // What has no result, in a block that is gone, may just have become unreachable.
            for (key, indices) in before.into_iter().filter(|(key, _)| remains || matches!(key, Identity::Result(_))) {
                departures.entry(key).or_default().extend(indices.into_iter().map(|index| (block, index)));
            }
        }
        let matched = arrivals.into_iter().filter_map(|(to, new_index)| {
            let origins = departures.get_mut(&identity(&self.new.blocks[to].insts[new_index]))?;
            let origin = origins.iter().position(|&(from, _)| self.old_cfg.dominates(to, from))?;
            let (from, old_index) = origins.remove(origin);
            Some(Move { from, old_index, to, new_index })
        });
        matched.collect()
    }

    fn check(&self, moved: &Move) -> Check {
        let inst = &self.old.blocks[moved.from].insts[moved.old_index];
        let sure = self.last_sure_block(moved);
        if matches!(inst.op, Op::Call(_)) && self.new_cfg.is_reachable(moved.from) {
            let holds_it = |other: &Inst| {
                let has_effect = matches!(other.op, Op::Runtime(_) | Op::CallIndirect) || other.op.is_division();
                has_effect || inst.args.iter().any(|&arg| other.guards(arg))
            };
            let passes = self.passed(moved.to, moved).any(holds_it) || self.passes_check(inst, moved);
            require(!passes, "the call has moved above something that must come first")?;
        }
        if !inst.op.is_read() {
            return require(sure == moved.from, "it has moved above a test");
        }
        let passes_guard = |top: Block| self.passed(top, moved).any(|other| other.guards(inst.args[0]));
        if sure != moved.from {
            require(inst.safety == Safety::Field, "the read has moved above a test that it depends on")?;
            require(self.constant(inst.args[0]).is_none(), "a read through null has moved above a test")?;
            require(!passes_guard(sure), "the read has moved above a guard of its base")?;
        }
        if !self.new_cfg.is_reachable(moved.from) {
            // Its block was joined to the one before, with all that it held.
            return Ok(());
        }
        let passes_division = self.passed(moved.to, moved).any(|other| other.op.is_division());
        require(inst.safety == Safety::Field || !passes_division, "the read has moved above a division")?;
        let is_field = self.new.blocks[moved.to].insts[moved.new_index].safety == Safety::Field;
        require(
            !is_field || !passes_guard(moved.to),
            "the read has left its guard, and still says that it is a field",
        )?;
        require(!self.passes_check(inst, moved), "the read has moved above a check that it depends on")
    }

    /// The lowest dominator of the old place that is sure to run once the new one has.
    fn last_sure_block(&self, moved: &Move) -> Block {
        let mut block = moved.from;
        while block != moved.to && !self.always_leads(moved.to, block) {
            block = self.old_cfg.idom(block).expect("the new place dominates the old");
        }
        block
    }

    /// Whether every path from `start` comes to `goal` without going round a loop.
    fn always_leads(&self, start: Block, goal: Block) -> bool {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(block) = pending.pop() {
            let exit = &self.old.blocks[block].exit;
            let goes_back = |to: Block| self.old_cfg.position(to) <= self.old_cfg.position(block);
            if matches!(exit, Exit::Return(_) | Exit::Panic(_)) || exit.edges().iter().any(|edge| goes_back(edge.to)) {
                return false;
            }
            pending.extend(exit.edges().iter().map(|edge| edge.to).filter(|&to| to != goal && seen.insert(to)));
        }
        true
    }

    /// The blocks on the ways from `top` down to `bottom`, without those two.
    fn between(&self, top: Block, bottom: Block) -> FxHashSet<Block> {
        let (mut pending, mut found) = (vec![bottom], FxHashSet::default());
        while let Some(block) = pending.pop() {
            let earlier = self.old_cfg.preds(block).iter().filter(|&&pred| !self.old_cfg.dominates(block, pred));
            pending.extend(earlier.filter(|&&pred| pred != top && found.insert(pred)));
        }
        found
    }

    /// What lay between the end of `top` and the old place.
    fn passed(&self, top: Block, moved: &Move) -> impl Iterator<Item = &Inst> {
        let whole = self.between(top, moved.from).into_iter().flat_map(|block| &self.old.blocks[block].insts);
        whole.chain(&self.old.blocks[moved.from].insts[..moved.old_index])
    }

    /// Checks may move up along with the read. It has passed one if more of them follow it than did before.
    fn passes_check(&self, read: &Inst, moved: &Move) -> bool {
        let count = |insts: &[Inst]| {
            let checks = insts.iter().filter(|inst| inst.op == Op::BoundsCheck);
            checks.filter(|check| read.needs_check_of(check.args[0], self.constant(check.args[0]))).count()
        };
        let blocks = self.between(moved.to, moved.from).into_iter().chain([moved.from]);
        let left_behind: usize = blocks.map(|block| count(&self.new.blocks[block].insts)).sum();
        left_behind > count(&self.old.blocks[moved.from].insts[moved.old_index..])
    }

    fn constant(&self, value: Value) -> Option<u64> {
        let mut insts = self.old_cfg.order.iter().flat_map(|&block| &self.old.blocks[block].insts);
        match insts.find(|inst| inst.results.contains(&value))?.op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }
}

fn without_results(function: &Function, block: Block) -> usize {
    constrained(function, block).filter(|(_, inst)| inst.results.is_empty()).count()
}
