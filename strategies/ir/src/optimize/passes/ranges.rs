//! Works out the range of each integer and which are below which, from arithmetic, dominating tests and induction.
//! It removes the bounds checks and comparisons that these decide, and divides unsigned what is never negative.
//!
//! Reads may move above a bounds check of another index (see [`Safety`](crate::Safety)), so such a check must never be
//! why a test or another check is removed. All that is learnt from one is that its index can be divided unsigned.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::Change;
use crate::optimize::analysis::{Defs, Scopes, incoming, opposite, step_range};
use crate::optimize::context::Context;
use crate::{Access, BinaryOp, Block, Cfg, Condition, Conversion, Exit, Function, Inst, Op, Region, Type, Value};

/// How far relations are followed.
const MAX_DEPTH: u32 = 4;
/// A counter that takes steps this small cannot move further than `MAX_TRAVEL` in months.
const MAX_STEP: i128 = 16;
const MAX_TRAVEL: i128 = 1 << 58;

/// Signed and inclusive. It is wider than any value, so that sums and products are exact.
#[derive(Clone, Copy)]
struct Range {
    low: i128,
    high: i128,
}

impl Range {
    fn of(ty: Type) -> Range {
        let high = i128::from(ty.mask() >> 1);
        Range { low: !high, high }
    }

    fn point(number: i128) -> Range {
        Range { low: number, high: number }
    }

    fn hull(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn fits(self, ty: Type) -> bool {
        Range::of(ty).low <= self.low && self.high <= Range::of(ty).high
    }
}

enum Undo {
    Range(Value, Range),
    Relation(Value),
    Checked(Value),
}

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let mut prover = Prover {
        function,
        cfg,
        defs: Defs::new(function, cfg),
        ranges: function.values.iter().map(|&ty| Range::of(ty)).collect(),
        passed: index_vec![None; function.values.len()],
        above: index_vec![SmallVec::new(); function.values.len()],
        is_checked: index_vec![false; function.values.len()],
        scopes: Scopes::new(),
    };
    let mut edits = Vec::new();
    for &block in &cfg.order {
        prover.enter(block);
        for (index, inst) in function.blocks[block].insts.iter().enumerate() {
            edits.extend(prover.improve(inst).map(|edit| (block, index, edit)));
            prover.learn(inst);
        }
        prover.leave(block);
    }
    let change = Change::Code.when(!edits.is_empty());
    for (block, index, op) in edits {
        let inst = &mut function.blocks[block].insts[index];
        if op.is_constant() {
            inst.args.clear();
        }
        if inst.results.is_empty() {
            inst.results.push(function.values.push(Type::I8));
        }
        inst.op = op;
    }
    change
}

struct Prover<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    defs: Defs,
    ranges: IndexVec<Value, Range>,
    /// What the edges met so far pass to a parameter.
    passed: IndexVec<Value, Option<Range>>,
    /// `(b, gap)` under `a` says that `a + gap <= b`.
    above: IndexVec<Value, SmallVec<[(Value, i64); 1]>>,
    is_checked: IndexVec<Value, bool>,
    scopes: Scopes<Undo>,
}

impl Prover<'_> {
    fn enter(&mut self, block: Block) {
        for undo in self.scopes.enter(block, self.cfg) {
            match undo {
                Undo::Range(value, range) => self.ranges[value] = range,
                Undo::Relation(value) => drop(self.above[value].pop()),
                Undo::Checked(value) => self.is_checked[value] = false,
            }
        }
        let is_header = self.cfg.is_loop_header(block);
        for (index, &param) in self.function.blocks[block].params.iter().enumerate() {
            match self.passed[param] {
                Some(start) if is_header => drop(self.induce(block, index, start)),
                Some(range) => self.ranges[param] = range,
                None => {}
            }
        }
        if let Some((condition, a, b)) = self.test_before(block) {
            self.assume(condition, a, b);
        }
    }

    fn leave(&mut self, block: Block) {
        for edge in self.function.blocks[block].exit.edges() {
            for (&param, &arg) in self.function.blocks[edge.to].params.iter().zip(&edge.args) {
                self.passed[param] = Some(self.passed[param].map_or(self.ranges[arg], |it| it.hull(self.ranges[arg])));
            }
        }
    }

    /// The comparison of integers that holds on the only edge into the block.
    fn test_before(&self, block: Block) -> Option<(Condition, Value, Value)> {
        let &[pred] = self.cfg.preds(block) else { return None };
        let Exit::Branch(test, [then, _]) = &self.function.blocks[pred].exit else { return None };
        let Inst { op: Op::Compare(condition), args, .. } = self.defs.inst(self.function, *test)? else { return None };
        let holds =
            if then.to == block { (*condition, args[0], args[1]) } else { (opposite(*condition), args[1], args[0]) };
        self.function.values[args[0]].is_integer().then_some(holds)
    }

    fn assume(&mut self, condition: Condition, a: Value, b: Value) {
        let gap = matches!(condition, Condition::Lt | Condition::UnsignedLt).into();
        match condition {
            Condition::Lt | Condition::Le => self.relate(a, gap, b),
            Condition::UnsignedLt | Condition::UnsignedLe if self.ranges[b].low >= 0 => {
                self.narrow(a, 0, i128::MAX);
                self.relate(a, gap, b);
            }
            _ => {}
        }
    }

    fn narrow(&mut self, value: Value, low: i128, high: i128) {
        let old = self.ranges[value];
        // An empty range would only say that the code cannot run.
        if low.max(old.low) <= high.min(old.high) {
            self.scopes.record(Undo::Range(value, old));
            self.ranges[value] = Range { low: low.max(old.low), high: high.min(old.high) };
        }
    }

    /// Takes note that `a + gap <= b`.
    fn relate(&mut self, a: Value, gap: i64, b: Value) {
        self.narrow(a, i128::MIN, self.ranges[b].high - i128::from(gap));
        self.narrow(b, self.ranges[a].low + i128::from(gap), i128::MAX);
        self.scopes.record(Undo::Relation(a));
        self.above[a].push((b, gap));
    }

    /// Whether `a + gap <= b`.
    fn proves(&self, a: Value, gap: i128, b: Value, depth: u32) -> bool {
        let through = |&(middle, known): &(Value, i64)| self.proves(middle, gap - i128::from(known), b, depth - 1);
        self.ranges[a].high + gap <= self.ranges[b].low
            || a == b && gap <= 0
            || depth > 0 && self.above[a].iter().rev().take(4).any(through)
    }

    fn holds(&self, condition: Condition, a: Value, b: Value) -> bool {
        let below = |a, gap, b| self.proves(a, gap, b, MAX_DEPTH);
        match condition {
            Condition::Eq => false,
            Condition::Ne => below(a, 1, b) || below(b, 1, a),
            Condition::Lt => below(a, 1, b),
            Condition::Le => below(a, 0, b),
            Condition::UnsignedLt => self.ranges[a].low >= 0 && below(a, 1, b),
            Condition::UnsignedLe => self.ranges[a].low >= 0 && below(a, 0, b),
        }
    }

    /// A better operation for the instruction. A check that cannot fail becomes an unused constant.
    fn improve(&self, inst: &Inst) -> Option<Op> {
        let &[a, b] = inst.args.as_slice() else { return None };
        let are_natural = [a, b].iter().all(|&value| self.ranges[value].low >= 0 || self.is_checked[value]);
        match inst.op {
            _ if !self.function.values[a].is_integer() => None,
            Op::BoundsCheck if self.holds(Condition::UnsignedLt, a, b) => Some(Op::Const(1)),
            Op::Compare(condition) if self.holds(condition, a, b) => Some(Op::Const(1)),
            Op::Compare(condition) if self.holds(opposite(condition), b, a) => Some(Op::Const(0)),
            Op::Binary(BinaryOp::SignedDiv) if are_natural => Some(Op::Binary(BinaryOp::UnsignedDiv)),
            Op::Binary(BinaryOp::SignedRem) if are_natural => Some(Op::Binary(BinaryOp::UnsignedRem)),
            _ => None,
        }
    }

    fn learn(&mut self, inst: &Inst) {
        let Some(&result) = inst.results.first().filter(|&&result| self.function.values[result].is_integer()) else {
            if matches!(inst.op, Op::BoundsCheck)
                && self.ranges[inst.args[1]].low >= 0
                && !self.is_checked[inst.args[0]]
            {
                self.is_checked[inst.args[0]] = true;
                self.scopes.record(Undo::Checked(inst.args[0]));
            }
            return;
        };
        let ty = self.function.values[result];
        let arg = |index: usize| self.ranges[inst.args[index]];
        let range = match inst.op {
            Op::Const(bits) => Range::point(ty.signed(bits).into()),
            Op::Load(Access { region: Region::Length, .. }) => Range { low: 0, ..Range::of(ty) },
            Op::Compare(_) => Range { low: 0, high: 1 },
            Op::Convert(Conversion::ZeroExtend) if arg(0).low < 0 => {
                Range { low: 0, high: self.function.values[inst.args[0]].mask().into() }
            }
            Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend | Conversion::Truncate) => arg(0),
            Op::Select => arg(1).hull(arg(2)),
            Op::Binary(op) => return self.learn_binary(op, inst.args[0], inst.args[1], result),
            _ => return,
        };
        if range.fits(ty) {
            self.ranges[result] = range;
        }
    }

    fn learn_binary(&mut self, op: BinaryOp, x: Value, y: Value, result: Value) {
        let ty = self.function.values[result];
        let (a, b) = (self.ranges[x], self.ranges[y]);
        let constant = (b.low == b.high).then_some(b.low as i64);
        let shift = constant.map(|count| count as u32 & (8 * ty.bytes() - 1));
        let natural = |high| Range { low: 0, high };
        // The range, and `(gap, other)` if `result + gap <= other`.
        let (range, relation) = match (op, shift) {
            (BinaryOp::Add, _) => {
                (Range { low: a.low + b.low, high: a.high + b.high }, constant.map(|c| (c.saturating_neg(), x)))
            }
            (BinaryOp::Sub, _) => {
                let low = if self.proves(y, 0, x, 1) { (a.low - b.high).max(0) } else { a.low - b.high };
                (Range { low, high: a.high - b.low }, Some((b.low as i64, x)))
            }
            (BinaryOp::Mul, _) => {
                let corners = [a.low * b.high, a.high * b.low, a.high * b.high].map(Range::point);
                (corners.into_iter().fold(Range::point(a.low * b.low), Range::hull), None)
            }
            (BinaryOp::And, _) if b.low >= 0 => (natural(b.high), Some((0, y))),
            (BinaryOp::And, _) if a.low >= 0 => (natural(a.high), Some((0, x))),
            (BinaryOp::Or | BinaryOp::Xor, _) if a.low >= 0 && b.low >= 0 => {
                (natural(((a.high | b.high) as u128 + 1).next_power_of_two() as i128 - 1), None)
            }
            (BinaryOp::Shl, Some(count)) => (Range { low: a.low << count, high: a.high << count }, None),
            (BinaryOp::UnsignedShr, Some(count)) if a.low < 0 => (natural((ty.mask() >> count).into()), None),
            (BinaryOp::UnsignedShr | BinaryOp::SignedShr, Some(count)) => {
                (Range { low: a.low >> count, high: a.high >> count }, (a.low >= 0).then_some((0, x)))
            }
            (BinaryOp::SignedDiv | BinaryOp::UnsignedDiv, _) if a.low >= 0 && b.low >= 0 => {
                (natural(a.high / b.low.max(1)), Some((0, x)))
            }
            (BinaryOp::SignedRem, _) if a.low < 0 && b.low >= 0 => (Range { low: -b.high, high: b.high }, Some((1, y))),
            (BinaryOp::SignedRem | BinaryOp::UnsignedRem, _) if b.low >= 0 => (natural(b.high), Some((1, y))),
            _ => return,
        };
        if range.fits(ty) {
            self.ranges[result] = range;
            relation.into_iter().for_each(|(gap, other)| self.relate(result, gap, other));
        }
    }

    /// A loop's parameter that only moves one way, and cannot wrap, stays on that side of where it starts.
    fn induce(&mut self, header: Block, index: usize, start: Range) -> Option<()> {
        let param = self.function.blocks[header].params[index];
        let ty = Some(self.function.values[param]).filter(|ty| ty.is_integer())?;
        let (mut steps, mut is_tested) = (Range::point(0), true);
        let mut starts = SmallVec::<[Value; 2]>::new();
        for (pred, edge) in incoming(self.function, self.cfg, header) {
            if self.cfg.position(pred) < self.cfg.position(header) {
                starts.push(edge.args[index]);
            } else {
                let (low, high) = step_range(self.function, self.cfg, &self.defs, edge.args[index], param)?;
                let step = Range { low, high };
                is_tested &= self.has_room(param, step, pred, header);
                steps = steps.hull(step);
            }
        }
        let is_slow = -MAX_STEP <= steps.low && steps.high <= MAX_STEP;
        let reach = Range {
            low: start.low + steps.low.signum() * MAX_TRAVEL,
            high: start.high + steps.high.signum() * MAX_TRAVEL,
        };
        let all = Range::of(ty);
        self.ranges[param] = match steps {
            _ if is_slow && reach.fits(ty) => reach,
            Range { low: 0, .. } if is_tested => Range { low: start.low, ..all },
            Range { high: 0, .. } if is_tested => Range { high: start.high, ..all },
            _ => return None,
        };
        match (starts.as_slice(), steps) {
            (&[first], Range { low: 0, .. }) => self.relate(first, 0, param),
            (&[first], Range { high: 0, .. }) => self.relate(param, 0, first),
            _ => {}
        }
        Some(())
    }

    /// Whether a test on the way to the latch shows that a step of one cannot wrap.
    fn has_room(&self, param: Value, step: Range, latch: Block, header: Block) -> bool {
        let path =
            std::iter::successors(Some(latch), |&block| self.cfg.idom(block)).take_while(|&block| block != header);
        path.take(64).filter_map(|block| self.test_before(block)).any(|(condition, a, b)| {
            let is_strict =
                |other: Value| condition == Condition::Lt || condition == Condition::Le && self.is_inside(other);
            a == param && is_strict(b) && (0..=1).contains(&step.low) && step.high <= 1
                || b == param && is_strict(a) && (-1..=0).contains(&step.high) && step.low >= -1
        })
    }

    /// Whether the value is neither the least nor the greatest of its type.
    fn is_inside(&self, value: Value) -> bool {
        Range { low: self.ranges[value].low - 1, high: self.ranges[value].high + 1 }.fits(self.function.values[value])
    }
}
