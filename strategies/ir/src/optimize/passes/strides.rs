//! Strength reduction: where a loop multiplies its counter by something that it does not change, as in
//! `k * size + column`, a further parameter steps through the results by addition.
//!
//! Only an innermost loop without calls has a register to spare for that. A constant factor is cheap as it is.

use index_vec::IndexVec;

use super::Change;
use crate::optimize::analysis::{Affine, Defs, Induction, Loops, use_counts};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, Replacements, add_param, edit_incoming};
use crate::{BinaryOp, Block, Cfg, Function, Inst, Op, Value};

/// The most parameters that one loop gains.
const MAX_STRIDES: usize = 2;

/// `result` is `counter * factor + offset`.
struct Stride {
    result: Value,
    counter: Affine,
    factor: Value,
    offset: Option<Value>,
}

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let (loops, defs, uses) = (Loops::new(function, cfg), Defs::new(function, cfg), use_counts(function, cfg));
    let mut replacements = Replacements::default();
    for it in loops.all.iter().filter(|it| loops.is_innermost(it)) {
        if it.insts(function).any(|inst| inst.op.can_collect()) {
            continue;
        }
        let Some(induction) = Induction::new(function, cfg, &defs, &loops, it) else { continue };
        let Induction { way_in, latch, .. } = induction;
        for stride in strides(&induction, &uses) {
            replacements.set(stride.result, add_stepped_param(&stride, it.header, way_in, latch, function, cfg));
        }
    }
    let change = Change::Code.when(!replacements.is_empty());
    replacements.apply(function);
    change
}

fn strides(induction: &Induction, uses: &IndexVec<Value, u32>) -> Vec<Stride> {
    let every_iteration = induction.it.blocks.iter().filter(|&&block| induction.runs_every_iteration(block));
    let mut strides: Vec<Stride> = Vec::new();
    for inst in every_iteration.flat_map(|&block| &induction.function.blocks[block].insts) {
        if let Some((product, offset)) = with_invariant(induction, inst, BinaryOp::Add)
            && let Some(stride) = strides.iter_mut().find(|it| it.result == product && it.offset.is_none())
            && uses[product] == 1
        {
            (stride.result, stride.offset) = (inst.results[0], Some(offset));
        } else if strides.len() < MAX_STRIDES
            && let Some((counter, factor)) = with_invariant(induction, inst, BinaryOp::Mul)
            && induction.defs.constant(induction.function, factor).is_none()
            && let Some(counter) = induction.affine(counter)
        {
            strides.push(Stride { result: inst.results[0], counter, factor, offset: None });
        }
    }
    strides
}

/// The argument that the loop changes and the one that it does not, if the instruction combines them by `op`.
fn with_invariant(induction: &Induction, inst: &Inst, op: BinaryOp) -> Option<(Value, Value)> {
    let (&[x, y], true) = (inst.args.as_slice(), inst.op == Op::Binary(op)) else { return None };
    let is_invariant = |value| induction.invariant(value).is_some();
    [(x, y), (y, x)].into_iter().find(|&(changing, invariant)| !is_invariant(changing) && is_invariant(invariant))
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
    let (start, step) = (before.linear(&stride.counter.start, ty), before.linear(&stride.counter.step, ty));
    let product = before.value(Op::Binary(BinaryOp::Mul), &[start, stride.factor], ty);
    let first = stride.offset.map_or(product, |offset| before.value(Op::Binary(BinaryOp::Add), &[product, offset], ty));
    let distance = before.value(Op::Binary(BinaryOp::Mul), &[stride.factor, step], ty);
    let next = Builder::at_end(function, latch).value(Op::Binary(BinaryOp::Add), &[param, distance], ty);
    edit_incoming(function, cfg, header, |pred, edge| edge.args.push(if pred == latch { next } else { first }));
    param
}
