//! Follows only the edges that can be taken, and learns from the test that leads to a block.

use super::{Change, Simplifier, Undo};
use crate::{BinaryOp, Block, BlockData, Cfg, Condition, Edge, Exit, Function, Op, Type, Value};

/// The edges into a block that can be taken, among those met so far.
#[derive(Clone, Copy)]
pub enum Arrivals {
    None,
    /// The block that it leaves, and its position there.
    One(Block, usize),
    Many,
}

/// What those edges pass to a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passed {
    Nothing,
    Always(Value),
    Various,
}

impl Simplifier<'_> {
    /// Returns whether the current block can be reached.
    pub(super) fn enter(&mut self, cfg: &Cfg) -> bool {
        let block = self.block;
        let is_reached = block == Function::ENTRY || !matches!(self.arrivals[block], Arrivals::None);
        if cfg.is_loop_header(block) {
            return is_reached;
        }
        for &param in &self.function.blocks[block].params {
            if let Passed::Always(value) = self.passed[param] {
                self.replacements.set(param, value);
            }
        }
        if let Arrivals::One(pred, index) = self.arrivals[block] {
            match self.function.blocks[pred].exit {
                Exit::Branch(test, _) => self.assume_test(test, index == 0),
                Exit::Switch(value, _) => {
                    let number = self.number(index as u64, self.ty(value));
                    self.assume_equal(value, number);
                }
                _ => {}
            }
        }
        is_reached
    }

    fn assume_equal(&mut self, value: Value, constant: Value) {
        if self.resolve(value) == value && !self.is_constant(value) {
            self.assumed.set(value, constant);
            self.scopes.record(Undo::Assumed(value));
        }
    }

    fn assume_test(&mut self, test: Value, truth: bool) {
        let outcome = self.boolean(truth);
        self.assume_equal(test, outcome);
        let Some((op, [y, x])) = self.opposite_of(test) else { return };
        let is_equality = op == Op::Compare(if truth { Condition::Ne } else { Condition::Eq });
        // Floats can be equal without being the same: 0 and -0.
        if is_equality && self.is_constant(y) && !self.ty(x).is_float() {
            self.assume_equal(x, y);
        }
        let opposite_outcome = self.boolean(!truth);
        self.assume(op, &[y, x], opposite_outcome);
    }

    pub(super) fn leave(&mut self) {
        let mut exit = std::mem::take(&mut self.function.blocks[self.block].exit);
        exit.map_uses(|value| self.replacements.get(value));
        if let Exit::Branch(operand, _) | Exit::Switch(operand, _) = &mut exit {
            *operand = self.assumed.get(*operand);
        }
        // A constant in the place of a value costs an instruction on the edge. It pays if it decides the next choice.
        for edge in exit.edges_mut() {
            let target = &self.function.blocks[edge.to];
            for (arg, param) in edge.args.iter_mut().zip(&target.params) {
                if self.assumed.get(*arg) != *arg && is_tested(param, target) {
                    *arg = self.assumed.get(*arg);
                }
            }
        }
        let exit = self.simpler_exit(exit);
        for (index, edge) in exit.edges().iter().enumerate() {
            let arrivals = &mut self.arrivals[edge.to];
            *arrivals =
                if matches!(arrivals, Arrivals::None) { Arrivals::One(self.block, index) } else { Arrivals::Many };
            for (&param, &arg) in self.function.blocks[edge.to].params.iter().zip(&edge.args) {
                let agrees = [Passed::Nothing, Passed::Always(arg)].contains(&self.passed[param]);
                self.passed[param] = if agrees { Passed::Always(arg) } else { Passed::Various };
            }
        }
        self.function.blocks[self.block].exit = exit;
    }

    /// `a && b` and `a || b`, where `b` is computed already, need no branch. Threading would turn them into more.
    fn logic(&mut self, test: Value, then: &Edge, otherwise: &Edge) -> Option<Edge> {
        let (&[x], &[y]) = (then.args.as_slice(), otherwise.args.as_slice()) else { return None };
        let is_computed =
            |value| self.def(value).is_none_or(|inst| matches!(inst.op, Op::Load(_) | Op::Unbox(_) | Op::Select));
        (then.to == otherwise.to && self.ty(x) == Type::I8 && (is_computed(x) || is_computed(y))).then(|| {
            self.change = Change::Graph;
            Edge { to: then.to, args: [self.emit(Op::Select, &[test, x, y], Type::I8)][..].into() }
        })
    }

    fn simpler_exit(&mut self, exit: Exit) -> Exit {
        let decided = exit.operands().first().and_then(|&operand| exit.choice(self.constant(operand)?));
        if let Some(index) = decided {
            self.change = Change::Graph;
            return Exit::Jump(exit.edges()[index].clone());
        }
        match exit {
            Exit::Branch(test, [then, otherwise]) => match self.with_constant(test, BinaryOp::Xor) {
                Some((negated, 1)) => Exit::Branch(negated, [otherwise, then]),
                _ => self.logic(test, &then, &otherwise).map_or(Exit::Branch(test, [then, otherwise]), Exit::Jump),
            },
            Exit::Switch(value, edges) if edges.len() == 2 => {
                let zero = self.number(0, self.ty(value));
                let is_bool = self.ty(value) == Type::I8;
                let test =
                    if is_bool { value } else { self.emit(Op::Compare(Condition::Ne), &[value, zero], Type::I8) };
                self.simpler_exit(Exit::Branch(test, [edges[1].clone(), edges[0].clone()]))
            }
            other => other,
        }
    }
}

fn is_tested(param: &Value, block: &BlockData) -> bool {
    let is_compared =
        block.insts.iter().take(4).any(|inst| matches!(inst.op, Op::Compare(_)) && inst.args.contains(param));
    block.exit.edges().len() > 1 && (is_compared || block.exit.operands().contains(param))
}
