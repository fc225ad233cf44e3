//! Inlining, from the top down: each run takes in one more level of calls, which the passes between runs expose.
//!
//! Invariant: a choice depends only on the caller and on what it reaches, never on what was compiled before.

mod cost;
mod detour;
mod sites;
mod splice;
mod template;

pub use cost::{call_cost, size_of};
pub use detour::with_detour;
pub use splice::splice_calls;
pub use template::{Template, inline_tiny_calls};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::sites::Site;
use super::Change;
use crate::optimize::analysis::insts;
use crate::optimize::context::Context;
use crate::{Block, Cfg, FuncId, Function, Op, Value};

/// How much a function may grow, on top of doubling.
const MAX_GROWTH: u32 = 1200;
/// The same for calls that ask to be inlined.
const MAX_REQUESTED_GROWTH: u32 = 6000;
/// How large a function may become by inlining itself.
const MAX_UNROLLED: u32 = 80;
/// After this many levels, only a fresh object or a request is a reason to go on.
const PLAIN_LEVELS: u32 = 5;

/// What has been inlined into one function so far.
#[derive(Default)]
pub struct History {
    levels: u32,
    first_size: Option<u32>,
    /// A call was left for want of room. Further levels would each fit in only a few more, at the cost of all passes.
    is_full: bool,
    inlined: FxHashMap<FuncId, Inlined>,
    /// The blocks that came with a callee's usual path. A call of that callee in one of them is for the rare path.
    usual_paths: FxHashMap<Block, FuncId>,
}

#[derive(Default)]
struct Inlined {
    copies: u32,
    fresh_objects: Vec<Value>,
}

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    if context.history.is_full || !insts(function, cfg).any(|inst| matches!(inst.op, Op::Call(_))) {
        return Change::None;
    }
    let mut size = size_of(function);
    let first_size = *context.history.first_size.get_or_insert(size);
    let mut sites = sites::find(function, cfg, size.saturating_sub(first_size), context);
    let counts = sites.iter().filter(|site| site.growth <= site.allowance).counts_by(|site| site.callee);
    // Only where the calls themselves are most of the work.
    let unrolls = context.history.levels == 0
        && !cfg.has_loop()
        && sites.iter().all(|site| site.callee == context.root)
        && sites.iter().fold(size, |size, site| size.saturating_add(site.growth)) <= MAX_UNROLLED;
    sites.sort_by_key(|site| (!site.is_requested, std::cmp::Reverse(site.allowance), site.growth));
    sites.retain(|site| {
        let count = counts.get(&site.callee).map_or(1, |&count| count as u32);
        let is_wanted = if site.callee == context.root { unrolls } else { is_worthwhile(site, count, context) };
        let limit = 2 * first_size + if site.is_requested { MAX_REQUESTED_GROWTH } else { MAX_GROWTH };
        let is_taken = is_wanted && (site.growth == 0 || size + site.growth <= limit);
        context.history.is_full |=
            is_wanted && !is_taken && (site.is_requested || context.history.levels >= PLAIN_LEVELS);
        size += if is_taken { site.growth } else { 0 };
        is_taken
    });
    sites.sort_by_key(|site| (site.block, site.index));
    for in_block in sites.chunk_by(|a, b| a.block == b.block) {
        let calls = in_block.iter().map(|site| (site.index, &*site.template.body));
        for (site, blocks) in in_block.iter().zip(splice_calls(function, in_block[0].block, calls)) {
            if site.is_usual_path {
                context.history.usual_paths.extend(blocks.map(|block| (Block::new(block), site.callee)));
            }
        }
    }
    for site in &sites {
        let inlined = context.history.inlined.entry(site.callee).or_default();
        inlined.copies += 1;
        inlined.fresh_objects.extend(&site.fresh_objects);
    }
    context.history.levels += 1;
    Change::Graph.when(!sites.is_empty())
}

/// `count` is the number of such calls: many copies must each be smaller.
fn is_worthwhile(site: &Site, count: u32, context: &mut Context) -> bool {
    let Template { calls_itself, loop_depth, .. } = *site.template;
    let earlier = context.history.inlined.get(&site.callee);
    let copies = count + earlier.map_or(0, |it| it.copies);
    let has_new_object =
        site.fresh_objects.iter().any(|fresh| earlier.is_none_or(|it| !it.fresh_objects.contains(fresh)));
    // A request is followed into recursion once, and then for as long as it meets new objects, as along a chain of iterators.
    let goes_round = match earlier {
        _ if site.is_requested && (earlier.is_none() || has_new_object) => false,
        Some(_) => calls_itself || context.reach(site.callee).is_recursive,
        None => calls_itself,
    };
    let is_too_deep = context.history.levels >= PLAIN_LEVELS && site.growth > 0 && !has_new_object;
    let is_small = match loop_depth > 0 && !has_new_object {
        // A call costs little beside a loop, so that is seldom worth a second copy.
        true => site.growth.saturating_mul(2 * copies - 1) <= site.allowance,
        false => site.growth <= site.allowance / 3 || site.growth.saturating_mul(copies + 3) <= site.allowance * 4,
    };
    !goes_round && (site.is_requested || is_small && !is_too_deep)
}
