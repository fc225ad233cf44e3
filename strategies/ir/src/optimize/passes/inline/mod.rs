//! Inlining, from the top down: each run takes in one more level of calls, which the passes between runs expose.
//!
//! Invariant: a choice depends only on the caller and on what it reaches, never on what was compiled before.

mod cost;
mod splice;
mod template;

pub use cost::size_of;
pub use splice::splice_calls;
pub use template::{Template, inline_tiny_calls};

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::cost::call_cost;
use super::Change;
use crate::optimize::analysis::{Defs, Loops, frequencies, insts};
use crate::optimize::context::Context;
use crate::{Block, Cfg, FuncId, Function, Inlining, Inst, Op, Symbol, Value};

/// What a call may add to its caller's size, if it runs at least so often for each call of the caller.
const ALLOWANCES: [(f32, u32); 5] = [(24.0, 110), (3.0, 70), (1.4, 35), (0.2, 12), (0.01, 4)];
/// How often a function that calls itself is taken to run.
const RECURSION: f32 = 4.0;
/// Added for an argument that lets calls in the callee become direct, or an allocation go.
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
    inlined: FxHashMap<FuncId, Inlined>,
}

#[derive(Default)]
struct Inlined {
    copies: u32,
    known_objects: Vec<KnownObject>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum KnownObject {
    Constant(Symbol),
    Fresh(Value),
}

struct Site {
    block: Block,
    index: usize,
    callee: FuncId,
    template: Arc<Template>,
    allowance: u32,
    is_requested: bool,
    known_objects: Vec<KnownObject>,
    growth: u32,
}

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    if !insts(function, cfg).any(|inst| matches!(inst.op, Op::Call(_))) {
        return Change::None;
    }
    let mut sites = find_sites(function, cfg, context);
    let mut size = size_of(function);
    let first_size = *context.history.first_size.get_or_insert(size);
    let counts = sites.iter().filter(|site| site.growth <= site.allowance).counts_by(|site| site.callee);
    let has_loop = cfg.has_loop();
    let own_calls = sites.iter().filter(|site| site.callee == context.root).count() as u32;
    sites.sort_by_key(|site| (!site.is_requested, std::cmp::Reverse(site.allowance), site.growth));
    sites.retain(|site| {
        let is_wanted = match site.callee == context.root {
            true => context.history.levels == 0 && !has_loop && size_after(site, own_calls) <= MAX_UNROLLED,
            false => is_worthwhile(site, counts.get(&site.callee).map_or(1, |&count| count as u32), context),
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
    for site in &sites {
        let inlined = context.history.inlined.entry(site.callee).or_default();
        inlined.copies += 1;
        inlined.known_objects.extend(&site.known_objects);
    }
    context.history.levels += 1;
    Change::Graph.when(!sites.is_empty())
}

fn size_after(site: &Site, copies: u32) -> u32 {
    site.template.size.saturating_add(copies.saturating_mul(site.growth))
}

/// `count` is the number of such calls: many copies must each be smaller.
fn is_worthwhile(site: &Site, count: u32, context: &mut Context) -> bool {
    let earlier = context.history.inlined.get(&site.callee);
    let copies = count + earlier.map_or(0, |it| it.copies);
    // Recursion is followed only for as long as it meets new objects, as along a chain of iterators.
    let has_new_object =
        site.known_objects.iter().any(|known| earlier.is_none_or(|it| !it.known_objects.contains(known)));
    let goes_round = match earlier {
        _ if has_new_object => false,
        Some(_) => site.template.calls_itself || context.reach(site.callee).is_recursive,
        None => site.template.calls_itself && !site.is_requested,
    };
    let is_too_deep = context.history.levels >= PLAIN_LEVELS && site.growth > 0 && !has_new_object;
    let is_small = site.growth <= site.allowance / 3 || site.growth.saturating_mul(copies + 3) <= site.allowance * 4;
    !goes_round && (site.is_requested || is_small && !is_too_deep)
}

fn find_sites(function: &Function, cfg: &Cfg, context: &mut Context) -> Vec<Site> {
    let (defs, loops) = (Defs::new(function, cfg), Loops::new(function, cfg));
    let frequencies = frequencies(function, cfg, &loops);
    let runs = if insts(function, cfg).any(|inst| inst.op == Op::Call(context.root)) { RECURSION } else { 1.0 };
    let mut sites = Vec::new();
    for &block in &cfg.order {
        for (index, call) in function.blocks[block].insts.iter().enumerate() {
            let Op::Call(callee) = call.op else { continue };
            let Some(template) = context.template(callee) else { continue };
            let frequency = (runs * frequencies[block]).min(if template.fills_array { 1.0 } else { f32::MAX });
            let is_repeated = !template.fills_array && (loops.depth(block) > 0 || template.has_loop);
            let known_objects = known_objects(call, &template, is_repeated, function, &defs);
            let constants = call.args.iter().filter(|&&arg| defs.constant(function, arg).is_some()).count() as u32;
            let bonus = constants * CONSTANT_BONUS + if known_objects.is_empty() { 0 } else { KNOWN_OBJECT_BONUS };
            sites.push(Site {
                block,
                index,
                callee,
                allowance: ALLOWANCES.iter().find(|(least, _)| frequency >= *least).map_or(0, |(_, base)| base + bonus),
                is_requested: context.source.inlining(context.root, callee) == Inlining::Requested,
                known_objects,
                growth: template.size.saturating_sub(call_cost(call)),
                template,
            });
        }
    }
    sites
}

/// The arguments of which the callee's code could make good use, if it knew them.
fn known_objects(
    call: &Inst,
    template: &Template,
    is_repeated: bool,
    function: &Function,
    defs: &Defs,
) -> Vec<KnownObject> {
    let known = call.args.iter().zip(&template.params).filter_map(|(&arg, param)| match *defs.op(function, arg)? {
        _ if param.is_passed_to_itself => None,
        Op::Address(symbol) if param.is_inspected || param.is_passed_on && is_repeated => {
            Some(KnownObject::Constant(symbol))
        }
        Op::New { .. } | Op::Box(_) if is_repeated && (param.is_inspected || !param.is_stored) => {
            Some(KnownObject::Fresh(arg))
        }
        _ => None,
    });
    known.collect()
}
