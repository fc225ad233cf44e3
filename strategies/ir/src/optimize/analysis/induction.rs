//! Induction variables and trip counts: which integers move by the same step in every iteration of a loop, and for how
//! many iterations a test of them holds.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Def, Defs, Linear, Loop, Loops, incoming, opposite};
use crate::{BinaryOp, Block, Cfg, Condition, Exit, Function, Inst, Op, Type, Value};

/// How many operations back a counter's next value is followed, and how many any other value.
const MAX_STEP_DEPTH: u32 = 4;
const MAX_DEPTH: u32 = 6;
/// Steps and offsets up to this size leave room for 2^32 iterations without overflow.
pub const SMALL: std::ops::RangeInclusive<i64> = -(1 << 30)..=1 << 30;

/// `start + step * n` in iteration `n`, counted from 0. Both parts are invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affine {
    pub start: Linear,
    pub step: Linear,
}

impl Affine {
    pub fn fixed(start: Linear) -> Affine {
        Affine { start, step: Linear::default() }
    }

    pub fn is_fixed(&self) -> bool {
        self.step.as_number() == Some(0)
    }

    pub fn offset(&self, by: i64) -> Affine {
        Affine { start: self.start.offset(by), step: self.step.clone() }
    }

    /// Whether the two differ by a constant.
    pub fn moves_with(&self, other: &Affine) -> bool {
        self.start.terms == other.start.terms && self.step == other.step
    }

    pub fn times(&self, factor: i64) -> Affine {
        Affine::fixed(Linear::default()).plus(self, factor)
    }

    fn plus(&self, other: &Affine, factor: i64) -> Affine {
        Affine { start: self.start.plus(&other.start, factor), step: self.step.plus(&other.step, factor) }
    }
}

/// A comparison of two `I64`s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub condition: Condition,
    pub left: Affine,
    pub right: Affine,
}

/// A test that holds in iteration 0 holds up to iteration `distance / speed`, where the distance is unsigned.
/// It need not fail in the next one.
pub struct Approach {
    pub distance: Linear,
    pub speed: i64,
}

impl Test {
    /// `None` unless the two sides move towards each other. Until they meet, neither can wrap.
    pub fn approach(&self) -> Option<Approach> {
        let (up, down) = (self.left.step.as_number()?, self.right.step.as_number()?.checked_neg()?);
        if up < 0 || down < 0 || !SMALL.contains(&up) || !SMALL.contains(&down) || up + down == 0 {
            return None;
        }
        let gap = self.right.start.plus(&self.left.start, -1);
        let distance = match self.condition {
            Condition::Le | Condition::UnsignedLe => gap,
            Condition::Lt | Condition::UnsignedLt => gap.offset(-1),
            // A longer step could jump over the other side.
            Condition::Ne if up + down == 1 => gap.offset(-1),
            Condition::Ne | Condition::Eq => return None,
        };
        Some(Approach { distance, speed: up + down })
    }

    /// In how many iterations the test holds before it first fails, if that is a constant.
    pub fn constant_passes(&self) -> Option<u64> {
        let (left, right) = (self.left.start.as_number()?, self.right.start.as_number()?);
        let Approach { distance, speed } = self.approach()?;
        let holds_in = |iteration: u64| {
            let at = |start: i64, side: &Affine| start.wrapping_add(side.step.constant.wrapping_mul(iteration as i64));
            let (left, right) = (at(left, &self.left), at(right, &self.right));
            match self.condition {
                Condition::Lt => left < right,
                Condition::Le => left <= right,
                Condition::UnsignedLt => (left as u64) < right as u64,
                Condition::UnsignedLe => left as u64 <= right as u64,
                Condition::Ne => left != right,
                Condition::Eq => left == right,
            }
        };
        let passes = if holds_in(0) { (distance.constant as u64 / speed as u64).checked_add(1)? } else { 0 };
        // The step that takes one side past the other may wrap, and then the test goes on holding.
        (!holds_in(passes)).then_some(passes)
    }
}

/// The least and the most that may have been added to `param` to give `value`, on any path.
pub fn step_range(function: &Function, cfg: &Cfg, defs: &Defs, value: Value, param: Value) -> Option<(i128, i128)> {
    fn follow(from: (&Function, &Cfg, &Defs), value: Value, param: Value, depth: u32) -> Option<(i128, i128)> {
        let (function, cfg, defs) = from;
        if value == param {
            return Some((0, 0));
        }
        let depth = depth.checked_sub(1)?;
        if let Def::Param(block, index) = defs.get(value) {
            if !(2..=4).contains(&cfg.preds(block).len()) {
                return None;
            }
            let mut each =
                incoming(function, cfg, block).map(|(_, edge)| follow(from, edge.args[index as usize], param, depth));
            let first = each.next()??;
            return each.try_fold(first, |(low, high), step| step.map(|step| (low.min(step.0), high.max(step.1))));
        }
        let (before, bits) = defs.with_constant(function, value, BinaryOp::Add)?;
        let ((low, high), step) =
            (follow(from, before, param, depth)?, i128::from(function.values[value].signed(bits)));
        Some((low + step, high + step))
    }
    follow((function, cfg, defs), value, param, MAX_STEP_DEPTH)
}

/// Of a loop with one way in and one latch.
pub struct Induction<'a> {
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    pub defs: &'a Defs,
    pub it: &'a Loop,
    loops: &'a Loops,
    pub way_in: Block,
    pub latch: Block,
    /// What the header's parameters start as, and what the latch passes to them.
    pub starts: &'a [Value],
    pub nexts: &'a [Value],
    /// The parameters that are counters, and their next values.
    counters: FxHashMap<Value, Affine>,
    /// Values of the loop that its user has found to be invariant, each with the first one that equals it.
    pub invariants: FxHashMap<Value, Value>,
}

impl<'a> Induction<'a> {
    pub fn new(function: &'a Function, cfg: &'a Cfg, defs: &'a Defs, loops: &'a Loops, it: &'a Loop) -> Option<Self> {
        // Predecessors are listed in the graph's order.
        let ((way_in, entry), (latch, back)) = incoming(function, cfg, it.header).collect_tuple()?;
        let (starts, nexts, (counters, invariants)) = (&entry.args[..], &back.args[..], Default::default());
        let mut induction =
            Induction { function, cfg, defs, it, loops, way_in, latch, starts, nexts, counters, invariants };
        for (index, &param) in function.blocks[it.header].params.iter().enumerate() {
            if let Some(step) = induction.step(param, nexts[index])
                && let Some(start) = induction.linear(starts[index])
            {
                induction.counters.insert(nexts[index], Affine { start: start.plus(&step, 1), step: step.clone() });
                induction.counters.insert(param, Affine { start, step });
            }
        }
        Some(induction)
    }

    fn step(&self, param: Value, next: Value) -> Option<Linear> {
        if !self.function.values[param].is_integer() {
            return None;
        }
        if let Some((low, high)) = step_range(self.function, self.cfg, self.defs, next, param) {
            return (low == high).then(|| Linear::number(low as i64));
        }
        let inst = self.defs.inst(self.function, next).filter(|inst| inst.op == Op::Binary(BinaryOp::Add))?;
        self.linear(inst.args[1 - inst.args.iter().position(|&arg| arg == param)?])
    }

    pub fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.it, block)
    }

    pub fn runs_every_iteration(&self, block: Block) -> bool {
        self.cfg.dominates(block, self.latch)
    }

    /// The value that stands for this one, if the loop does not change it.
    pub fn invariant(&self, value: Value) -> Option<Value> {
        if self.contains(self.defs.block(value)?) { self.invariants.get(&value).copied() } else { Some(value) }
    }

    fn linear(&self, value: Value) -> Option<Linear> {
        match self.defs.constant(self.function, value) {
            Some(bits) => Some(Linear::number(self.function.values[value].signed(bits))),
            None => self.invariant(value).map(Linear::of),
        }
    }

    pub fn affine(&self, value: Value) -> Option<Affine> {
        self.function.values[value].is_integer().then(|| self.follow(value, MAX_DEPTH))?
    }

    fn follow(&self, value: Value, depth: u32) -> Option<Affine> {
        if let Some(known) = self.counters.get(&value).cloned().or_else(|| self.linear(value).map(Affine::fixed)) {
            return Some(known);
        }
        let Inst { op: Op::Binary(op), args, .. } = self.defs.inst(self.function, value)? else { return None };
        let operand = |index: usize| self.follow(args[index], depth.checked_sub(1)?);
        let scaled = |factor: i64| Some(operand(0)?.times(factor));
        let (ty, constant) = (self.function.values[value], self.defs.constant(self.function, args[1]));
        match op {
            BinaryOp::Add => Some(operand(0)?.plus(&operand(1)?, 1)),
            BinaryOp::Sub => Some(operand(0)?.plus(&operand(1)?, -1)),
            BinaryOp::Mul => scaled(ty.signed(constant?)),
            BinaryOp::Shl => scaled(1 << (constant? % u64::from(8 * ty.bytes()))),
            _ => None,
        }
    }

    /// The condition of a branch that may leave the loop, and the position of the edge that stays in it.
    pub fn exit_branch(&self, block: Block) -> Option<(Value, usize)> {
        let Exit::Branch(condition, edges) = &self.function.blocks[block].exit else { return None };
        Some((*condition, edges.iter().positions(|edge| self.contains(edge.to)).exactly_one().ok()?))
    }

    /// What must hold for the block's branch to stay in the loop.
    pub fn test_to_stay(&self, block: Block) -> Option<Test> {
        let (condition, staying) = self.exit_branch(block)?;
        let Inst { op: Op::Compare(condition), args, .. } = self.defs.inst(self.function, condition)? else {
            return None;
        };
        match staying {
            0 => self.test(*condition, args[0], args[1]),
            _ => self.test(opposite(*condition), args[1], args[0]),
        }
    }

    pub fn test(&self, condition: Condition, left: Value, right: Value) -> Option<Test> {
        if self.function.values[left] != Type::I64 {
            return None;
        }
        let (mut left, mut right) = (self.affine(left)?, self.affine(right)?);
        if condition == Condition::Ne && left.step.constant < right.step.constant {
            std::mem::swap(&mut left, &mut right);
        }
        Some(Test { condition, left, right })
    }
}
