//! The code before a fast loop: a chain of tests, each of which goes to the plain loop if it fails.

use itertools::Itertools;

use super::plan::{Plan, Step};
use crate::optimize::analysis::{Affine, Approach, Linear, SMALL, Test};
use crate::optimize::edit::{Builder, Renaming};
use crate::{BinaryOp, Block, BlockData, Condition, Edge, Exit, Function, Inst, MAX_SPAN, Op, Type, Value};

pub struct Entry<'a> {
    pub function: &'a mut Function,
    pub first: Block,
    /// Where the chain has got to.
    pub block: Block,
    /// It has no exit yet.
    pub fallback: Block,
    /// The copies of the loop's invariants.
    pub invariants: Renaming,
}

impl<'a> Entry<'a> {
    pub fn new(plan: &Plan, function: &'a mut Function) -> Entry<'a> {
        let [first, fallback] = [(); 2].map(|()| function.blocks.push(BlockData::default()));
        let mut entry = Entry { function, first, block: first, fallback, invariants: Renaming::default() };
        for step in &plan.preamble {
            match step {
                Step::Compute(inst) => {
                    let result = entry.function.values.push(entry.function.values[inst.results[0]]);
                    let copy =
                        Inst { args: entry.invariants.all(&inst.args), results: [result][..].into(), ..inst.clone() };
                    entry.builder().insts.push(copy);
                    entry.invariants.0.insert(inst.results[0], result);
                }
                Step::Expect(condition, truth) => entry.expect(entry.invariants.get(*condition), *truth),
                Step::Pass(test) => entry.require(test.condition, &test.left.start, &test.right.start),
            }
        }
        for (&value, &first) in &plan.invariants {
            entry.invariants.0.insert(value, entry.invariants.get(first));
        }
        entry
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder::at_end(self.function, self.block)
    }

    pub fn value(&mut self, sum: &Linear) -> Value {
        let terms = sum.terms.iter().map(|&(value, factor)| (self.invariants.get(value), factor)).collect();
        self.builder().linear(&Linear { terms, constant: sum.constant }, Type::I64)
    }

    pub fn compare(&mut self, condition: Condition, left: &Linear, right: &Linear) -> Value {
        let args = [self.value(left), self.value(right)];
        self.builder().value(Op::Compare(condition), &args, Type::I8)
    }

    pub fn require(&mut self, condition: Condition, left: &Linear, right: &Linear) {
        let holds = self.compare(condition, left, right);
        self.expect(holds, true);
    }

    pub fn expect(&mut self, condition: Value, truth: bool) {
        let next = self.function.blocks.push(BlockData::default());
        let targets = if truth { [next, self.fallback] } else { [self.fallback, next] };
        self.function.blocks[self.block].exit = Exit::Branch(condition, targets.map(Edge::bare));
        self.block = next;
    }

    /// The number of the last iteration that no limit ends. That is at least `width - 1`, and not far above [`MAX_SPAN`].
    /// The latch's test comes after the work, so the iteration that it ends may count too.
    pub fn last_iteration(&mut self, plan: &Plan, width: i64, may_finish: bool) -> Linear {
        let latch = plan.latch_limit.iter().map(|test| (test, i64::from(may_finish)));
        let limits: Vec<_> = plan.limits.iter().map(|test| (test, 0)).chain(latch).collect();
        let mut least: Option<Linear> = None;
        for &(test, extra) in &limits {
            let Approach { distance, speed } = test.approach().expect("a limit is approached");
            // If a signed test fails at once and one side is small, the distance is too large or negative, and is refused below.
            let is_small = |side: &Affine| side.start.as_number().is_some_and(|number| SMALL.contains(&number));
            let is_signed = matches!(test.condition, Condition::Lt | Condition::Le);
            let is_implied = limits.len() == 1 && is_signed && (is_small(&test.left) || is_small(&test.right));
            if !(is_implied && speed == 1) {
                self.require(test.condition, &test.left.start, &test.right.start);
            }
            let last = if speed == 1 {
                distance
            } else {
                self.operate(BinaryOp::UnsignedDiv, &distance, &Linear::number(speed))
            };
            let last = last.offset(extra);
            least = Some(match least {
                Some(other) => self.unsigned_min(&other, &last),
                None => last,
            });
        }
        let last = least.expect("a plan has a limit");
        self.require(Condition::UnsignedLt, &last.offset(1 - width), &Linear::number(MAX_SPAN));
        last
    }

    fn operate(&mut self, op: BinaryOp, x: &Linear, y: &Linear) -> Linear {
        let args = [self.value(x), self.value(y)];
        Linear::of(self.builder().value(Op::Binary(op), &args, Type::I64))
    }

    fn unsigned_min(&mut self, x: &Linear, y: &Linear) -> Linear {
        let args = [self.compare(Condition::UnsignedLt, x, y), self.value(x), self.value(y)];
        Linear::of(self.builder().value(Op::Select, &args, Type::I64))
    }

    /// The least and the greatest value up to the last iteration. A step that is no constant must be small and not negative.
    pub fn extremes(&mut self, counter: &Affine, last: &Linear) -> [Linear; 2] {
        let start = counter.start.clone();
        match counter.step.as_number() {
            Some(step @ ..0) => [start.plus(last, step), start],
            Some(step) => [start.clone(), start.plus(last, step)],
            None => {
                self.require(Condition::UnsignedLt, &counter.step, &Linear::number(MAX_SPAN));
                let travel = self.operate(BinaryOp::Mul, &counter.step, last);
                [start.clone(), start.plus(&travel, 1)]
            }
        }
    }

    /// Requires that the tests hold in all iterations. Each counter moves by less than 2^63, so if neither of its ends is
    /// negative, it does not wrap between them, and a test need only hold at the end that comes closest to failing.
    pub fn require_throughout(&mut self, checks: &[Test], last: &Linear) {
        let moving = |test: &'_ Test| if test.left.is_fixed() { test.right.clone() } else { test.left.clone() };
        let mut rest: Vec<&Test> = checks.iter().collect();
        while let Some(counter) = rest.first().map(|test| moving(test)) {
            let group: Vec<&Test> = rest.extract_if(.., |test| moving(test).moves_with(&counter)).collect();
            let [low, high] = self.extremes(&counter.offset(-counter.start.constant), last);
            let offsets = group.iter().map(|test| moving(test).start.constant);
            let (least, greatest) = offsets.minmax().into_option().expect("the group has a test");
            self.require(Condition::Le, &Linear::default(), &low.offset(least));
            let is_signed = |test: &&Test| matches!(test.condition, Condition::Lt | Condition::Le);
            // An unsigned test is right even past the sign bit, since nothing gets as far as 2^64.
            if low.as_number().is_none() && group.iter().any(is_signed) {
                self.require(Condition::Le, &Linear::default(), &high.offset(greatest));
            }
            for test in &group {
                let is_stricter = |other: &&Test| {
                    other.condition == test.condition
                        && other.right == test.right
                        && other.left.start.constant > test.left.start.constant
                };
                if test.left.is_fixed() {
                    self.require(test.condition, &test.left.start, &low.offset(test.right.start.constant));
                } else if !group.iter().any(is_stricter) {
                    self.require(test.condition, &high.offset(test.left.start.constant), &test.right.start);
                }
            }
        }
    }
}
