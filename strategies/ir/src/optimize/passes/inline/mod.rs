//! Inlining, from the top down: each run takes in one more level of calls, which the passes between runs expose.
//!
//! Invariant: a choice depends only on the caller and on what it reaches, never on what was compiled before.

mod cost;
mod splice;
mod template;

pub use cost::size_of;
pub use template::{Template, inline_tiny_calls};

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::cost::call_cost;
use self::splice::splice_calls;
use super::Change;
use crate::optimize::analysis::{Defs, Loops, doomed_blocks, insts};
use crate::optimize::context::Context;
use crate::{Block, Cfg, FuncId, Function, Inlining, Inst, Op};

/// What a call may add to its caller's size, by the depth of the loops around it.
const ALLOWANCE: [u32; 3] = [12, 70, 110];
/// Added to that for an argument that lets calls in the callee become direct, or an allocation go.
const KNOWN_OBJECT_BONUS: u32 = 70;
/// Added for each other constant argument.
const CONSTANT_BONUS: u32 = 4;
/// How much a function may grow, on top of doubling.
const MAX_GROWTH: u32 = 1200;
/// The same for calls that ask to be inlined.
const MAX_REQUESTED_GROWTH: u32 = 20_000;
/// How large a function may become by inlining itself.
const MAX_UNROLLED: u32 = 80;
/// After this many levels, only a known object or a request is a reason to go on.
const PLAIN_LEVELS: u32 = 5;

/// What has been inlined into one function so far.
#[derive(Default)]
pub struct History {
    levels: u32,
    first_size: Option<u32>,
    /// The first level at which each callee was inlined.
    inlined: FxHashMap<FuncId, u32>,
}

struct Site {
    block: Block,
    index: usize,
    callee: FuncId,
    template: Arc<Template>,
    depth: u32,
    is_requested: bool,
    constants: u32,
    has_known_object: bool,
    growth: u32,
}

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    let mut sites = find_sites(function, cfg, context);
    let mut size = size_of(function);
    let first_size = *context.history.first_size.get_or_insert(size);
    let mut counts: FxHashMap<(FuncId, u32), u32> = FxHashMap::default();
    sites.iter().for_each(|site| *counts.entry((site.callee, site.depth)).or_default() += 1);
    sites.sort_by_key(|site| (!site.is_requested, Reverse(site.depth), site.growth));
    sites.retain(|site| {
        let count = counts[&(site.callee, site.depth)];
        let is_wanted = match site.callee == context.root {
            true => context.history.levels == 0 && first_size + count * site.growth <= MAX_UNROLLED,
            false => is_worthwhile(site, count, context),
        };
        let limit = 2 * first_size + if site.is_requested { MAX_REQUESTED_GROWTH } else { MAX_GROWTH };
        let is_taken = is_wanted && (site.growth == 0 || size + site.growth <= limit);
        size += if is_taken { site.growth } else { 0 };
        is_taken
    });
    sites.sort_by_key(|site| (site.block, site.index));
    for in_block in sites.chunk_by(|a, b| a.block == b.block) {
        splice_calls(function, in_block[0].block, in_block.iter().map(|site| (site.index, &*site.template.body)));
    }
    let history = &mut context.history;
    for site in &sites {
        history.inlined.entry(site.callee).or_insert(history.levels);
    }
    history.levels += 1;
    Change::Graph.when(!sites.is_empty())
}

/// `count` is the number of such calls: many copies must each be smaller.
fn is_worthwhile(site: &Site, count: u32, context: &mut Context) -> bool {
    let template = &site.template;
    let is_recursive = |context: &mut Context| {
        template.calls_itself
            || context.history.inlined.contains_key(&site.callee) && context.reach(site.callee).is_recursive
    };
    if site.is_requested {
        return site.has_known_object || !context.history.inlined.contains_key(&site.callee) || !is_recursive(context);
    }
    if !site.has_known_object && (context.history.levels >= PLAIN_LEVELS && site.growth > 0 || is_recursive(context)) {
        return false;
    }
    let depth = if template.fills_array { 0 } else { site.depth.min(2) };
    let bonus = site.constants * CONSTANT_BONUS + if site.has_known_object { KNOWN_OBJECT_BONUS } else { 0 };
    site.growth * (count + 3) <= (ALLOWANCE[depth as usize] + bonus) * 4 || site.growth <= ALLOWANCE[depth as usize] / 3
}

fn find_sites(function: &Function, cfg: &Cfg, context: &mut Context) -> Vec<Site> {
    let mut sites = Vec::new();
    if !insts(function, cfg).any(|inst| matches!(inst.op, Op::Call(_))) {
        return sites;
    }
    let (defs, loops, doomed) = (Defs::new(function, cfg), Loops::new(function, cfg), doomed_blocks(function, cfg));
    // Recursion is a loop too.
    let recursion = u32::from(insts(function, cfg).any(|inst| inst.op == Op::Call(context.root)));
    for &block in &cfg.order {
        for (index, call) in function.blocks[block].insts.iter().enumerate() {
            let Op::Call(callee) = call.op else { continue };
            let is_requested = context.source.inlining(context.root, callee) == Inlining::Requested;
            if doomed[block] && loops.depth(block) == 0 && !doomed[Function::ENTRY] && !is_requested {
                continue;
            }
            let Some(template) = context.template(callee) else { continue };
            let depth = loops.depth(block) + recursion;
            sites.push(Site {
                block,
                index,
                callee,
                depth,
                is_requested,
                constants: call.args.iter().filter(|&&arg| defs.constant(function, arg).is_some()).count() as u32,
                has_known_object: has_known_object(call, &template, depth, function, &defs),
                growth: template.size.saturating_sub(call_cost(call)),
                template,
            });
        }
    }
    sites
}

fn has_known_object(call: &Inst, template: &Template, depth: u32, function: &Function, defs: &Defs) -> bool {
    let is_repeated = (depth > 0 || template.has_loop) && !template.fills_array;
    call.args.iter().zip(&template.params).any(|(&arg, param)| match defs.op(function, arg) {
        Some(Op::Address(_)) => param.is_inspected || param.is_passed_on && is_repeated,
        Some(Op::New { .. } | Op::Box(_)) => is_repeated && (param.is_inspected || !param.is_stored),
        _ => false,
    })
}
