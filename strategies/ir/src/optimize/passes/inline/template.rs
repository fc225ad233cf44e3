//! A function as it is inlined: simplified, with its tiny calls already taken in, and with what the policy asks of it.

use std::collections::VecDeque;
use std::sync::Arc;

use index_vec::index_vec;

use super::cost::{call_cost, size_of};
use super::splice::splice_calls;
use crate::optimize::analysis::{insts, reads_fixed_memory};
use crate::optimize::context::Context;
use crate::{Block, Cfg, FuncId, Function, Op};

/// How much larger than the call a tiny body may be.
const TINY_GROWTH: u32 = 5;
/// How deep tiny calls are followed.
const TINY_DEPTH: usize = 4;

pub struct Template {
    pub body: Arc<Function>,
    /// The functions whose code it holds. A caller must be allowed to inline them all.
    pub inlined: Vec<FuncId>,
    pub(super) size: u32,
    pub(super) params: Vec<ParamUse>,
    pub(super) calls_itself: bool,
    pub(super) has_loop: bool,
    /// Like the growth of a container, which is rare or else dwarfs the cost of a call.
    pub(super) fills_array: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ParamUse {
    /// Its header, code or entries are read, which folds if the argument is known.
    pub is_inspected: bool,
    pub is_passed_on: bool,
    /// A recursive call gets it too, so inlining would only move the use of it one call down.
    pub is_passed_to_itself: bool,
    pub is_stored: bool,
}

impl Template {
    pub fn new(id: FuncId, body: Arc<Function>, inlined: Vec<FuncId>) -> Template {
        let cfg = Cfg::new(&body);
        let mut uses = index_vec![ParamUse::default(); body.values.len()];
        let (mut calls_itself, mut makes_array) = (false, false);
        for inst in insts(&body, &cfg) {
            calls_itself |= matches!(inst.op, Op::Call(callee) if callee == id);
            makes_array |= matches!(inst.op, Op::NewArray(_));
            match &inst.op {
                Op::Load(access) if access.region == crate::Region::Length || access.scale != 0 => {}
                op if reads_fixed_memory(op) => inst.args.iter().for_each(|&arg| uses[arg].is_inspected = true),
                Op::Call(callee) if *callee == id => {
                    inst.args.iter().for_each(|&arg| uses[arg].is_passed_to_itself = true)
                }
                Op::Call(_) | Op::CallIndirect => inst.args.iter().for_each(|&arg| uses[arg].is_passed_on = true),
                Op::Store(_) | Op::Opaque => uses[inst.args[0]].is_stored = true,
                _ => {}
            }
        }
        let has_loop = cfg.has_loop();
        let params = body.blocks[Function::ENTRY].params.iter().map(|&param| uses[param]).collect();
        Template {
            size: size_of(&body),
            body,
            inlined,
            params,
            calls_itself,
            has_loop,
            fills_array: makes_array && has_loop,
        }
    }
}

/// Inlines the calls that cost about as much as the bodies that they stand for. Returns whose code was taken in.
pub fn inline_tiny_calls(function: &mut Function, context: &mut Context) -> Vec<FuncId> {
    let mut inlined = Vec::new();
    let mut pending = VecDeque::from([(0..function.blocks.len(), vec![context.root])]);
    while let Some((blocks, callers)) = pending.pop_front() {
        for block in blocks.map(Block::new) {
            let calls = function.blocks[block].insts.iter().enumerate().filter_map(|(index, call)| {
                let Op::Call(callee) = call.op else { return None };
                let original = context.original(callee)?;
                let is_recursive = callers.contains(&callee) || original.callees.contains(&callee);
                (!is_recursive && original.size <= call_cost(call) + TINY_GROWTH).then_some((index, callee, original))
            });
            let calls: Vec<_> = calls.collect();
            let copies = splice_calls(function, block, calls.iter().map(|(index, _, it)| (*index, &*it.body)));
            for ((_, callee, original), blocks) in calls.iter().zip(copies) {
                inlined.push(*callee);
                if callers.len() < TINY_DEPTH && !original.callees.is_empty() {
                    pending.push_back((blocks, [&callers[..], &[*callee]].concat()));
                }
            }
        }
    }
    itertools::Itertools::unique(inlined.into_iter()).collect()
}
