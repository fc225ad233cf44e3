//! Strength reduction: where a loop multiplies its counter by something that it does not change, as in
//! `k * size + column`, a further parameter steps through the results by addition.
//!
//! Only an innermost loop without calls has a register to spare for that. A constant factor is cheap as it is.

use index_vec::IndexVec;

use super::Change;
use crate::optimize::analysis::{Def, Defs, Loop, Loops, incoming, use_counts};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, Replacements, add_param, edit_incoming};
use crate::{BinaryOp, Block, Cfg, Function, Inst, Op, Value};

/// The most parameters that one loop gains.
const MAX_STRIDES: usize = 2;

/// `result` is `counter * factor + offset`, and the counter goes from `start` by `step`.
struct Stride {
    result: Value,
    start: Value,
    step: u64,
    factor: Value,
    offset: Option<Value>,
}

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let (loops, defs, uses) = (Loops::new(function, cfg), Defs::new(function, cfg), use_counts(function, cfg));
    let mut replacements = Replacements::default();
    for it in &loops.all {
        let Some((way_in, latch)) = ends_of_simple_loop(it, &loops, function, cfg) else { continue };
        for stride in (Finder { function, cfg, loops: &loops, defs: &defs, uses: &uses, it }).strides(latch) {
            replacements.set(stride.result, add_stepped_param(&stride, it.header, way_in, latch, function, cfg));
        }
    }
    let change = Change::Code.when(!replacements.is_empty());
    replacements.apply(function);
    change
}

/// The only block that leads into the loop, and the only latch.
fn ends_of_simple_loop(it: &Loop, loops: &Loops, function: &Function, cfg: &Cfg) -> Option<(Block, Block)> {
    let is_simple = |&block: &Block| {
        loops.depth(block) == it.depth && !function.blocks[block].insts.iter().any(|inst| inst.op.can_collect())
    };
    // Predecessors are listed in the graph's order.
    let &[way_in, latch] = cfg.preds(it.header) else { return None };
    it.blocks.iter().all(is_simple).then_some((way_in, latch))
}

struct Finder<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    loops: &'a Loops,
    defs: &'a Defs,
    uses: &'a IndexVec<Value, u32>,
    it: &'a Loop,
}

impl Finder<'_> {
    fn strides(&self, latch: Block) -> Vec<Stride> {
        let every_turn = self.it.blocks.iter().filter(|&&block| self.cfg.dominates(block, latch));
        let mut strides: Vec<Stride> = Vec::new();
        for inst in every_turn.flat_map(|&block| &self.function.blocks[block].insts) {
            if let Some((product, offset)) = self.with_invariant(inst, BinaryOp::Add)
                && let Some(stride) = strides.iter_mut().find(|it| it.result == product && it.offset.is_none())
                && self.uses[product] == 1
            {
                (stride.result, stride.offset) = (inst.results[0], Some(offset));
            } else if strides.len() < MAX_STRIDES {
                strides.extend(self.product(inst, latch));
            }
        }
        strides
    }

    fn product(&self, inst: &Inst, latch: Block) -> Option<Stride> {
        let (counter, factor) = self.with_invariant(inst, BinaryOp::Mul)?;
        let Def::Param(header, index) = self.defs.get(counter) else { return None };
        let is_costly =
            self.function.values[factor].is_integer() && self.defs.constant(self.function, factor).is_none();
        (header == self.it.header && is_costly).then_some(())?;
        let passed = |by_latch: bool| {
            let (_, edge) = incoming(self.function, self.cfg, header).find(|(pred, _)| (*pred == latch) == by_latch)?;
            Some(edge.args[index as usize])
        };
        let (before, step) = self.defs.with_constant(self.function, passed(true)?, BinaryOp::Add)?;
        (before == counter).then_some(Stride {
            result: inst.results[0],
            start: passed(false)?,
            step,
            factor,
            offset: None,
        })
    }

    /// The argument that the loop changes and the one that it does not, if the instruction combines them by `op`.
    fn with_invariant(&self, inst: &Inst, op: BinaryOp) -> Option<(Value, Value)> {
        let &[x, y] = inst.args.as_slice() else { return None };
        let is_invariant = |value| self.defs.block(value).is_some_and(|home| !self.loops.contains(self.it, home));
        (inst.op == Op::Binary(op)).then_some(())?;
        [(x, y), (y, x)].into_iter().find(|&(changing, invariant)| !is_invariant(changing) && is_invariant(invariant))
    }
}

fn add_stepped_param(
    stride: &Stride,
    header: Block,
    way_in: Block,
    latch: Block,
    function: &mut Function,
    cfg: &Cfg,
) -> Value {
    let ty = function.values[stride.factor];
    let param = add_param(function, header, ty);
    let mut before = Builder::at_end(function, way_in);
    let product = before.value(Op::Binary(BinaryOp::Mul), &[stride.start, stride.factor], ty);
    let first = stride.offset.map_or(product, |offset| before.value(Op::Binary(BinaryOp::Add), &[product, offset], ty));
    let distance = before.with_constant(BinaryOp::Mul, stride.factor, stride.step);
    let next = Builder::at_end(function, latch).value(Op::Binary(BinaryOp::Add), &[param, distance], ty);
    edit_incoming(function, cfg, header, |pred, edge| edge.args.push(if pred == latch { next } else { first }));
    param
}
