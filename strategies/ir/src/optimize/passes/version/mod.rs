//! Versioning: puts a fast loop before an innermost loop. It does several iterations in each step, as vectors or else one
//! after the other, and has none of the tests and bounds checks that can be decided before it.
//!
//! Invariant: the fast loop runs only iterations in which none of those would fail. The plain loop stays, and takes over
//! wherever the fast one stops: at once if anything is in doubt, for the remainder, or at the step in which a search ends.
//! So every panic comes from the plain loop or a copy of its code, in the program's order.
//!
//! Needs rotated loops, and the guards.

mod entry;
mod fast_loop;
mod plan;
mod scalar;
mod vector;

use self::plan::Plan;
use super::Change;
use crate::optimize::analysis::{Defs, Induction, Loops, doomed_blocks};
use crate::optimize::context::Context;
use crate::optimize::edit::{Duplicator, escaping_values};
use crate::{Cfg, Function};

/// The most instructions in a loop that is looked at.
const MAX_SIZE: usize = 160;
/// The most loops of one function that get a second version.
const MAX_LOOPS: usize = 32;

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let loops = Loops::new(function, cfg);
    let mut candidates: Vec<_> = loops.leaves(function).filter(|it| it.size(function) <= MAX_SIZE).collect();
    if candidates.is_empty() {
        return Change::None;
    }
    candidates.sort_by_key(|it| std::cmp::Reverse(it.depth));
    let (defs, doomed) = (Defs::new(function, cfg), doomed_blocks(function, cfg));
    let escaping = escaping_values(function, cfg, &defs, &loops);
    let plans = candidates.into_iter().filter(|it| !doomed[it.header]).filter_map(|it| {
        let plan = Plan::new(Induction::new(function, cfg, &defs, &loops, it)?, &doomed, &escaping)?;
        let (body, width) = (vector::Body::new(&plan, function, cfg, &defs), scalar::width(&plan));
        (body.is_some() || width.is_some()).then_some((plan, body, width))
    });
    let mut plans: Vec<_> = plans.take(MAX_LOOPS).collect();
    plans.retain_mut(|(plan, body, width)| {
        *body = body.take().and_then(|body| body.if_it_pays(plan, function));
        body.is_some() || width.is_some()
    });
    if plans.is_empty() {
        return Change::None;
    }
    plans.iter_mut().for_each(|(plan, ..)| plan.code.isolate(function));
    let mut duplicator = Duplicator::default();
    for (plan, body, width) in &plans {
        match (body, *width) {
            (Some(body), _) => body.add_loop(plan, function, &mut duplicator),
            (None, Some(width)) => scalar::add_loop(plan, width, function, &mut duplicator),
            (None, None) => unreachable!("such a plan is dropped"),
        }
    }
    duplicator.repair(function);
    Change::Graph
}
