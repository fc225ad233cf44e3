//! Finds what a loop does that can be settled before it: its invariants, what ends it, and the checks of its counters.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::optimize::analysis::{Affine, Defs, Induction, SMALL, Test, Writes, is_arithmetic};
use crate::optimize::edit::LoopCode;
use crate::{Block, Condition, Exit, Function, Inst, Op, Safety, Type, Value, Values};

/// A part of the first iteration that is done before the loop.
pub enum Step {
    Compute(Inst),
    /// An invariant `bool`, and what it must be for the loop to go on.
    Expect(Value, bool),
    /// It must hold in the first iteration.
    Pass(Test),
}

pub struct Plan {
    pub code: LoopCode,
    pub depth: u32,
    pub preamble: Vec<Step>,
    /// The tests that end the loop, apart from the latch's.
    pub limits: Vec<Test>,
    pub latch_limit: Option<Test>,
    /// The tests that are expected to hold in all iterations. One side of each is fixed.
    pub checks: Vec<Test>,

    /// The edge that each branch takes that all of the above decide.
    pub decided: FxHashMap<Block, usize>,
    /// The arguments of the bounds checks that they decide.
    proven: FxHashSet<Values>,
    /// Each with the first one that equals it, which the preamble computes.
    pub invariants: FxHashMap<Value, Value>,
    /// The `I64`s of the loop that move by a step.
    pub counters: BTreeMap<Value, Affine>,
    pub hazards: Hazards,
    /// Whether its data may end it, other than by a panic.
    pub may_end_early: bool,
    /// How many instructions and branches an iteration has, and how many are left in the fast loop.
    pub size: usize,
    pub work: usize,
}

/// The references that are not known to be objects of their kind before the loop, because their guards stay in it.
#[derive(Default)]
pub struct Hazards {
    guarded: FxHashSet<Value>,
    all: bool,
}

impl Hazards {
    pub fn contains(&self, base: Value) -> bool {
        self.all || self.guarded.contains(&base)
    }
}

impl Plan {
    /// `None` if no count ends the loop.
    pub fn new(induction: Induction, doomed: &IndexVec<Block, bool>, escaping: &FxHashSet<Value>) -> Option<Plan> {
        let Induction { function, it, .. } = induction;
        let mut writes = Writes::default();
        it.insts(function).for_each(|inst| writes.add_op(&inst.op));
        let plan = Plan {
            code: LoopCode::new(&induction, escaping),
            depth: it.depth,
            preamble: Vec::new(),
            limits: Vec::new(),
            latch_limit: None,
            checks: Vec::new(),
            decided: FxHashMap::default(),
            proven: FxHashSet::default(),
            invariants: FxHashMap::default(),
            counters: BTreeMap::new(),
            hazards: Hazards::default(),
            may_end_early: false,
            size: it.size(function),
            work: 0,
        };
        let mut planner = Planner { plan, induction, writes, passed: Vec::new(), is_settled: true };
        for &block in &it.blocks {
            function.blocks[block].insts.iter().for_each(|inst| planner.inst(inst, block));
            planner.exit(block, doomed);
        }
        let Planner { mut plan, induction, .. } = planner;
        if plan.limits.is_empty() && plan.latch_limit.is_none() {
            return None;
        }
        let values = it.blocks.iter().flat_map(|&block| function.blocks[block].definitions());
        let indices =
            values.filter(|&value| function.values[value] == Type::I64 && induction.invariant(value).is_none());
        plan.counters = indices.filter_map(|value| Some((value, induction.affine(value)?))).collect();
        plan.invariants = induction.invariants;
        plan.work = plan.count_work(function);
        Some(plan)
    }

    pub fn is_proven(&self, inst: &Inst) -> bool {
        inst.op == Op::BoundsCheck && self.proven.contains(&inst.args)
    }

    /// Whether the fast loop has the value without computing it as the plain one does.
    pub fn provides(&self, value: Value) -> bool {
        self.invariants.contains_key(&value) || self.counters.contains_key(&value)
    }

    /// The value that stands for this one, if the loop does not change it.
    pub fn invariant(&self, value: Value, defs: &Defs) -> Option<Value> {
        if self.code.blocks.contains(&defs.block(value)?) { self.invariants.get(&value).copied() } else { Some(value) }
    }

    /// The positions of the header's parameters that are no counters.
    pub fn carried(&self) -> impl Iterator<Item = usize> {
        (0..self.code.params.len()).filter(|&index| !self.counters.contains_key(&self.code.params[index]))
    }

    /// How many iterations there are, if that is a constant.
    pub fn constant_count(&self) -> Option<u64> {
        self.latch_limit.as_ref().filter(|_| self.limits.is_empty())?.constant_passes()?.checked_add(1)
    }

    fn count_work(&self, function: &Function) -> usize {
        let in_block = |block: &Block| {
            let data = &function.blocks[*block];
            let decided_test = self.decided.get(block).and(data.exit.operands().first());
            let is_gone = |value: &Value| self.provides(*value) || Some(value) == decided_test;
            let stays =
                |inst: &&Inst| !inst.op.is_guard() && !self.is_proven(inst) && !inst.results.iter().any(is_gone);
            data.insts.iter().filter(stays).count() + usize::from(data.exit.edges().len() > 1 && decided_test.is_none())
        };
        self.code.blocks.iter().map(in_block).sum()
    }
}

struct Planner<'a> {
    plan: Plan,
    induction: Induction<'a>,
    writes: Writes,
    /// The tests of counters that have been met, and that the preamble has not yet tried for the first iteration.
    passed: Vec<Test>,
    /// Whether the preamble can know that nothing so far stops the first iteration.
    is_settled: bool,
}

impl Planner<'_> {
    fn inst(&mut self, inst: &Inst, block: Block) {
        let Induction { function, defs, .. } = self.induction;
        let args: Option<Values> = inst.args.iter().map(|&arg| self.induction.invariant(arg)).collect();
        let is_safe_division =
            inst.op.is_division() && defs.constant(function, inst.args[1]).is_some_and(|divisor| divisor != 0);
        match (&inst.op, args) {
            (Op::BoundsCheck, _) => {
                let test = self.induction.test(Condition::UnsignedLt, inst.args[0], inst.args[1]);
                if test.is_some_and(|test| self.check(test)) {
                    self.plan.proven.insert(inst.args.clone());
                } else {
                    self.is_settled = false;
                }
            }
            (Op::Guard | Op::GuardAll, Some(args)) if !self.is_reached_first(block) => match args.first() {
                Some(&base) => drop(self.plan.hazards.guarded.insert(base)),
                None => self.plan.hazards.all = true,
            },
            (Op::Guard | Op::GuardAll, Some(_)) => self.settle(),
            (Op::Load(access), Some(args)) if !self.writes.contains(access.region) => {
                let is_object = !self.plan.hazards.contains(args[0]) && defs.constant(function, args[0]).is_none();
                if inst.safety == Safety::Field && is_object {
                    self.compute(inst, args);
                } else if self.is_reached_first(block) {
                    self.settle();
                    self.compute(inst, args);
                }
            }
            // A reference that is computed from a guarded one would have no guard.
            (op, Some(args)) if is_arithmetic(op) || is_safe_division => {
                if op.is_constant() || function.values[inst.results[0]] != Type::Ref {
                    self.compute(inst, args);
                }
            }
            (op, _) => self.is_settled &= !matches!(op, Op::Cast(_)) && (is_safe_division || !op.is_division()),
        }
    }

    /// Whether the first iteration is sure to get this far, if the tests that have been met hold for it.
    fn is_reached_first(&self, block: Block) -> bool {
        self.is_settled && self.induction.runs_every_iteration(block)
    }

    fn settle(&mut self) {
        self.plan.preamble.extend(self.passed.drain(..).map(Step::Pass));
    }

    fn compute(&mut self, inst: &Inst, args: Values) {
        let (result, types) = (inst.results[0], &self.induction.function.values);
        let earlier = self.plan.preamble.iter().find_map(|step| match step {
            Step::Compute(other) if other.op == inst.op && other.args == args => {
                Some(other.results[0]).filter(|&other| types[other] == types[result])
            }
            _ => None,
        });
        self.induction.invariants.insert(result, earlier.unwrap_or(result));
        if earlier.is_none() {
            self.plan.preamble.push(Step::Compute(Inst { args, safety: Safety::InPlace, ..inst.clone() }));
        }
    }

    fn exit(&mut self, block: Block, doomed: &IndexVec<Block, bool>) {
        let exit: &Exit = &self.induction.function.blocks[block].exit;
        if exit.edges().iter().all(|edge| self.induction.contains(edge.to)) {
            return;
        }
        match self.decide(block, exit, doomed) {
            Some(staying) => drop(self.plan.decided.insert(block, staying)),
            None => {
                self.is_settled = false;
                self.plan.may_end_early |=
                    exit.edges().iter().any(|edge| !self.induction.contains(edge.to) && !doomed[edge.to]);
            }
        }
    }

    /// The edge that stays in the loop, if it can be known before the loop for how long the branch takes it.
    fn decide(&mut self, block: Block, exit: &Exit, doomed: &IndexVec<Block, bool>) -> Option<usize> {
        let (condition, staying) = self.induction.exit_branch(block)?;
        if let Some(condition) = self.induction.invariant(condition) {
            self.plan.preamble.push(Step::Expect(condition, staying == 0));
            return Some(staying);
        }
        let test = self.induction.test_to_stay(block)?;
        if doomed[exit.edges()[1 - staying].to] || test.approach().is_none() {
            return self.check(test).then_some(staying);
        }
        if block == self.induction.latch {
            self.plan.latch_limit = Some(test);
        } else {
            self.passed.push(test.clone());
            self.plan.limits.push(test);
        }
        Some(staying)
    }

    /// Takes the test on, if it holds throughout once it holds at both ends.
    fn check(&mut self, test: Test) -> bool {
        let is_small = |it: &Affine| SMALL.contains(&it.start.constant) && SMALL.contains(&it.step.constant);
        match (test.left.is_fixed(), test.right.is_fixed()) {
            (true, true) => self.plan.preamble.push(Step::Pass(test)),
            _ if matches!(test.condition, Condition::Eq | Condition::Ne) => return false,
            (false, true) | (true, false) if is_small(&test.left) && is_small(&test.right) => {
                self.passed.push(test.clone());
                self.plan.checks.push(test);
            }
            _ => return false,
        }
        true
    }
}
