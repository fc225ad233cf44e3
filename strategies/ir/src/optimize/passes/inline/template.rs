//! A function as it is inlined: simplified, with its tiny calls already taken in, and with what the policy asks of it.

use std::collections::VecDeque;
use std::sync::Arc;

use index_vec::IndexVec;

use super::cost::{call_cost, size_of, size_with_evidence};
use super::detour::with_detour;
use super::sites::escaping_values;
use super::splice::splice_calls;
use crate::optimize::analysis::{Loops, insts};
use crate::optimize::context::Context;
use crate::{Access, Block, Cfg, Exit, FuncId, Function, Inst, Op, Region, Value};

/// How much larger than the call a tiny body may be.
const TINY_GROWTH: u32 = 5;
/// How deep tiny calls are followed.
const TINY_DEPTH: usize = 4;

pub struct Template {
    pub body: Arc<Function>,
    /// The functions whose code it holds. A caller must be allowed to inline them all.
    pub inlined: Vec<FuncId>,
    pub(super) size: u32,
    pub(super) size_with_evidence: u32,
    pub(super) params: Vec<ParamUse>,
    pub(super) calls_itself: bool,
    pub(super) loop_depth: u32,
    /// It has no loop, direct call or new object. Boxes and indirect calls do not count, since inlining may remove them.
    pub(super) is_plain: bool,
    /// Like the growth of a container, which is rare or else dwarfs the cost of a call.
    pub(super) fills_array: bool,
    /// If it starts by testing whether to fill an array, the same with a call for that case.
    pub(super) usual_path: Option<Arc<Template>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ParamUse {
    /// Its header, code or captures are read, which folds if the argument is known.
    pub is_inspected: bool,
    /// It is a dictionary, metadata or a method table.
    pub is_evidence: bool,
    pub is_passed_on: bool,
    /// A recursive call gets it too, so inlining would only move the use of it one call down.
    pub is_passed_to_itself: bool,
    pub escapes: bool,
}

impl Template {
    /// Of the context's root.
    pub fn new(body: Arc<Function>, inlined: Vec<FuncId>, context: &mut Context) -> Template {
        let mut template = Template::of_body(body, inlined, context);
        if template.fills_array && !template.calls_itself {
            template.usual_path = (0..2).find_map(|rare| template.without(rare, context)).map(Arc::new);
        }
        template
    }

    /// `None` unless this way out of the entry is a rare one: it alone has loops, and it rejoins the other.
    fn without(&self, way: usize, context: &mut Context) -> Option<Template> {
        let body = with_detour(&self.body, context.root, way)?;
        let cfg = Cfg::new(&self.body);
        let rare = cfg.dominated(self.body.blocks[Function::ENTRY].exit.edges()[way].to);
        if rare.iter().any(|&block| matches!(self.body.blocks[block].exit, Exit::Return(_))) {
            return None;
        }
        let usual = Template::of_body(Arc::new(body), self.inlined.clone(), context);
        (usual.loop_depth == 0).then_some(Template { calls_itself: false, ..usual })
    }

    fn of_body(body: Arc<Function>, inlined: Vec<FuncId>, context: &mut Context) -> Template {
        let cfg = Cfg::new(&body);
        let escapes = escaping_values(&body, &cfg, context);
        let mut uses: IndexVec<Value, _> =
            escapes.iter().map(|&escapes| ParamUse { escapes, ..ParamUse::default() }).collect();
        let (mut calls_itself, mut makes_array) = (false, false);
        for inst in insts(&body, &cfg) {
            let mut mark = |set: fn(&mut ParamUse)| inst.args.iter().for_each(|&arg| set(&mut uses[arg]));
            match inst.op {
                Op::Load(Access { region: Region::Fixed, scale: 0, .. }) | Op::Unbox(_) | Op::TaggedHeader(_) => {
                    mark(|it| it.is_inspected = true)
                }
                Op::Load(Access { region: Region::Evidence, .. }) | Op::Instantiate | Op::LazyLoad(_) => {
                    mark(|it| it.is_evidence = true)
                }
                Op::Call(callee) if callee == context.root => {
                    calls_itself = true;
                    mark(|it| it.is_passed_to_itself = true);
                }
                Op::Call(_) | Op::CallIndirect => mark(|it| it.is_passed_on = true),
                Op::NewArray(_) => makes_array = true,
                _ => {}
            }
        }
        let loop_depth = Loops::new(&body, &cfg).all.iter().map(|it| it.depth).max().unwrap_or(0);
        let params = &body.blocks[Function::ENTRY].params;
        let mut evidence = params.iter().copied().filter(|&param| uses[param].is_evidence).peekable();
        let size = size_of(&body);
        let is_heavy = |inst: &Inst| inst.op.can_collect() && !matches!(inst.op, Op::Box(_) | Op::CallIndirect);
        Template {
            size,
            size_with_evidence: if evidence.peek().is_some() { size_with_evidence(&body, evidence) } else { size },
            params: params.iter().map(|&param| uses[param]).collect(),
            fills_array: makes_array && loop_depth > 0,
            usual_path: None,
            is_plain: loop_depth == 0 && !insts(&body, &cfg).any(is_heavy),
            calls_itself,
            loop_depth,
            inlined,
            body,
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
