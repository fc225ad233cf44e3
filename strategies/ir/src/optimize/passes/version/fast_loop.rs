//! The frame of a fast loop: its counters, its test, and the ways from it into the plain loop or past it.

use super::entry::Entry;
use super::plan::Plan;
use crate::optimize::analysis::{Affine, Linear};
use crate::optimize::edit::{Builder, Duplicator, Renaming, add_param};
use crate::{BinaryOp, Block, BlockData, Condition, Edge, Exit, Function, Op, Type, Value, Values};

/// A parameter that serves all counters that differ from it by a constant.
struct Cursor {
    counter: Affine,
    start: Value,
    step: Value,
    /// At the start of the present step.
    value: Value,
}

pub struct FastLoop<'a> {
    pub plan: &'a Plan,
    /// It stays open until the loop is linked.
    pub entry: Entry<'a>,
    pub header: Block,
    /// The iterations in one step: a power of two, and at least 2.
    pub width: i64,
    /// The number of the last iteration that it may run.
    pub last: Linear,
    may_finish: bool,
    /// The first counts the iterations.
    cursors: Vec<Cursor>,
    starts: Values,
    /// The new way into the plain loop.
    remainder: Block,
}

impl<'a> FastLoop<'a> {
    /// With `may_finish`, the last iteration may be among those that it runs. Its values must then be given to `finish`.
    pub fn new(plan: &'a Plan, function: &'a mut Function, width: i64, may_finish: bool) -> FastLoop<'a> {
        let [header, remainder] = [(); 2].map(|()| function.blocks.push(BlockData::default()));
        let mut entry = Entry::new(plan, function);
        let may_finish = may_finish && plan.latch_limit.is_some();
        let last = entry.last_iteration(plan, width, may_finish);
        entry.require_throughout(&plan.checks, &last);
        let (cursors, starts) = Default::default();
        let mut fast = FastLoop { plan, entry, header, width, last, may_finish, cursors, starts, remainder };
        let iteration = Affine { start: Linear::default(), step: Linear::number(1) };
        [&iteration].into_iter().chain(plan.counters.values()).for_each(|counter| fast.follow(counter));
        fast
    }

    /// Makes a counter available. This comes before anything else is carried.
    pub fn follow(&mut self, counter: &Affine) {
        if !self.cursors.iter().any(|cursor| cursor.counter.moves_with(counter)) {
            let counter = Affine { start: counter.start.with_constant(0), step: counter.step.clone() };
            let (start, step) = (self.entry.value(&counter.start), self.entry.value(&counter.step));
            let value = self.carry(start);
            self.cursors.push(Cursor { counter, start, step, value });
        }
    }

    pub fn builder(&mut self, block: Block) -> Builder<'_> {
        Builder::at_end(self.entry.function, block)
    }

    pub fn new_block(&mut self) -> Block {
        self.entry.function.blocks.push(BlockData::default())
    }

    /// Adds a parameter.
    pub fn carry(&mut self, start: Value) -> Value {
        self.starts.push(start);
        add_param(self.entry.function, self.header, self.entry.function.values[start])
    }

    /// A value and a constant whose sum is the counter, so many iterations into the step.
    pub fn position(&mut self, block: Block, counter: &Affine, iterations: i64) -> (Value, i64) {
        let cursor = self.cursors.iter().find(|cursor| cursor.counter.moves_with(counter)).expect("each has a cursor");
        let (first, step) = (cursor.value, cursor.step);
        if let Some(step) = counter.step.as_number() {
            return (first, counter.start.constant.wrapping_add(step.wrapping_mul(iterations)));
        }
        let mut builder = self.builder(block);
        let value =
            (0..iterations).fold(first, |sum, _| builder.value(Op::Binary(BinaryOp::Add), &[sum, step], Type::I64));
        (value, counter.start.constant)
    }

    pub fn counter(&mut self, block: Block, counter: &Affine, iterations: i64) -> Value {
        let (value, constant) = self.position(block, counter, iterations);
        self.builder(block).linear(&Linear::of(value).offset(constant), Type::I64)
    }

    /// The invariants and the counters, so many iterations into the step.
    pub fn provided(&mut self, block: Block, iterations: i64) -> Renaming {
        let mut renaming = self.entry.invariants.clone();
        for (&value, counter) in &self.plan.counters {
            renaming.0.insert(value, self.counter(block, counter, iterations));
        }
        renaming
    }

    /// Ends a step in the block, with the next values of what was [carried](FastLoop::carry). Gives the block after the loop.
    pub fn repeat(&mut self, block: Block, carried: &[Value]) -> Block {
        let counters: Vec<Affine> = self.cursors.iter().map(|cursor| cursor.counter.clone()).collect();
        let mut args: Values = counters.iter().map(|counter| self.counter(block, counter, self.width)).collect();
        let last_start = self.entry.value(&self.last.offset(1 - self.width));
        let has_room = self.builder(block).value(Op::Compare(Condition::Le), &[args[0], last_start], Type::I8);
        args.extend_from_slice(carried);
        let after = self.new_block();
        self.entry.function.blocks[block].exit =
            Exit::Branch(has_room, [Edge { to: self.header, args }, Edge::bare(after)]);
        // If the cursors lived on, each would need a second register for its next value, and a move on the way back.
        let mut builder = Builder::at_end(self.entry.function, after);
        let last_step = builder.with_constant(BinaryOp::And, last_start, -self.width as u64);
        for cursor in &mut self.cursors {
            let travel = builder.value(Op::Binary(BinaryOp::Mul), &[last_step, cursor.step], Type::I64);
            cursor.value = builder.value(Op::Binary(BinaryOp::Add), &[cursor.start, travel], Type::I64);
        }
        after
    }

    /// The edge into the plain loop, so many iterations into the step. `carried` follows [`Plan::carried`].
    pub fn hand_over(&mut self, block: Block, iterations: i64, carried: &[Value]) -> Edge {
        let (plan, mut carried) = (self.plan, carried.iter());
        let args = plan.code.params.iter().map(|param| match plan.counters.get(param) {
            Some(counter) => self.counter(block, counter, iterations),
            None => *carried.next().expect("each parameter has a value"),
        });
        Edge { args: args.collect(), to: self.remainder }
    }

    /// Goes on from the block after the loop as the latch would after the last iteration, and makes the loop reachable.
    /// `last` has the values of that iteration, apart from the invariants and counters.
    pub fn finish(mut self, block: Block, carried: &[Value], mut last: Renaming, duplicator: &mut Duplicator) {
        last.0.extend(self.provided(block, self.width - 1).0);
        let (plan, code) = (self.plan, &self.plan.code);
        let onward = self.hand_over(block, self.width, carried);
        let exit = match &plan.latch_limit {
            Some(test) if self.may_finish => {
                let sides = [&test.left, &test.right].map(|side| match side.is_fixed() {
                    true => self.entry.value(&side.start),
                    false => self.counter(block, side, self.width - 1),
                });
                let goes_on = self.builder(block).value(Op::Compare(test.condition), &sides, Type::I8);
                let edge = &self.entry.function.blocks[code.latch].exit.edges()[1 - plan.decided[&code.latch]];
                let edge = Edge { to: edge.to, args: last.all(&edge.args) };
                let out = code.leave(self.entry.function, duplicator, code.latch, edge, &last);
                match plan.constant_count() {
                    Some(count) if count % self.width as u64 == 0 => Exit::Jump(out),
                    _ => Exit::Branch(goes_on, [onward, out]),
                }
            }
            _ => Exit::Jump(onward),
        };
        let Entry { function, first, block: entry_end, fallback, .. } = self.entry;
        let args =
            code.params.iter().map(|&param| add_param(function, self.remainder, function.values[param])).collect();
        function.blocks[self.remainder].exit = Exit::Jump(Edge { to: code.header, args });
        function.blocks[fallback].exit = Exit::Jump(Edge { to: self.remainder, args: code.starts.clone() });
        function.blocks[entry_end].exit = Exit::Jump(Edge { to: self.header, args: self.starts });
        function.blocks[code.way_in].exit = Exit::Jump(Edge::bare(first));
        function.blocks[block].exit = exit;
    }
}
