//! If-conversion: a branch that only picks between a few cheap values becomes `Select`s, which are never mispredicted.

use super::Change;
use crate::optimize::analysis::is_arithmetic;
use crate::optimize::context::Context;
use crate::optimize::edit::Builder;
use crate::{BinaryOp, Block, Cfg, Condition, Edge, Exit, Function, Inst, Op, Value, is_shifted_addition};

/// The most instructions, the selects among them, that may take the place of a branch.
const MAX_INSTS: usize = 5;

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let mut changed = false;
    let quick_factors = quick_factors(function);
    for &block in cfg.order.iter().rev() {
        let Exit::Branch(condition, edges) = &function.blocks[block].exit else { continue };
        let condition = *condition;
        let [(then_arm, then), (else_arm, otherwise)] = edges.each_ref().map(|edge| follow(edge, function, cfg));
        let arms = [then_arm, else_arm].into_iter().flatten();
        let insts = arms.clone().flat_map(|arm| &function.blocks[arm].insts);
        let work: usize = insts.map(|inst| cost(inst, &quick_factors)).sum();
        let picked = || then.args.iter().zip(&otherwise.args).filter(|(a, b)| a != b);
        // The processor has no conditional move of floats, only their minimum and maximum.
        let test = function.blocks[block].insts.iter().rev().take(8).find(|inst| inst.results[..] == [condition]);
        let compared = test.filter(|test| test.op == Op::Compare(Condition::Lt)).map_or(&[][..], |test| &test.args);
        let needs_branch = |(a, b): (&Value, &Value)| {
            function.values[*a].is_float() && !(compared.contains(a) && compared.contains(b))
        };
        let limit = if picked().any(needs_branch) { 1 } else { MAX_INSTS };
        let picks_vector = picked().any(|(&a, _)| function.values[a].is_vector());
        if then.to != otherwise.to || picks_vector || work + picked().count() > limit {
            continue;
        }
        let (mut edge, others) = (then.clone(), otherwise.args.clone());
        let moved: Vec<Inst> = arms.flat_map(|arm| std::mem::take(&mut function.blocks[arm].insts)).collect();
        let mut builder = Builder::at_end(function, block);
        builder.insts.extend(moved);
        for (arg, other) in edge.args.iter_mut().zip(others).filter(|(arg, other)| *arg != other) {
            *arg = builder.value(Op::Select, &[condition, *arg, other], builder.values[other]);
        }
        function.blocks[block].exit = Exit::Jump(edge);
        changed = true;
    }
    Change::Graph.when(changed)
}

/// A select waits for both of its values, so an instruction counts as the cycles that it takes.
fn cost(inst: &Inst, quick_factors: &[Value]) -> usize {
    if inst.op == Op::Binary(BinaryOp::Mul) && !quick_factors.contains(&inst.args[1]) { 3 } else { 1 }
}

/// The constants by which one shifted addition multiplies.
fn quick_factors(function: &Function) -> Vec<Value> {
    let constants = function.blocks[Function::ENTRY].insts.iter();
    constants
        .filter(|inst| matches!(inst.op, Op::Const(factor) if is_shifted_addition(factor)))
        .map(|inst| inst.results[0])
        .collect()
}

/// Steps over the edge's target, if only this edge leads there and its work can be done in any case.
fn follow<'a>(edge: &'a Edge, function: &'a Function, cfg: &Cfg) -> (Option<Block>, &'a Edge) {
    let arm = &function.blocks[edge.to];
    let is_cheap =
        |inst: &Inst| is_arithmetic(&inst.op) && !inst.results.iter().any(|&it| function.values[it].is_float());
    match &arm.exit {
        Exit::Jump(next)
            if cfg.preds(edge.to).len() == 1 && arm.params.is_empty() && arm.insts.iter().all(is_cheap) =>
        {
            (Some(edge.to), next)
        }
        _ => (None, edge),
    }
}
