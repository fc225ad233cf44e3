//! The order of the passes.

use std::sync::Arc;

use super::OptimizerOptions;
use super::context::Context;
use super::edit::compact;
use super::passes::inline::{Template, inline_tiny_calls};
use super::passes::*;
use crate::{Cfg, FuncId, Function, Source, VerifyError, print_function, verify, verify_motion};

/// How many levels of calls are inlined at most. Each level of a chain of iterators that is found by its header takes one.
const MAX_LEVELS: usize = 24;
/// How often the passes that feed each other are repeated at most.
const MAX_REPEATS: usize = 10;
/// How many levels of nested loops with constant counts are unrolled at most.
const MAX_UNROLLED_LEVELS: usize = 3;
/// The passes that move work out of loops.
const HOISTING: [Pass; 3] = [HOIST, LOOP_FIELDS, STRIDES];

/// The work that is done once for a function, whether it is then compiled or inlined.
pub fn prepare(mut function: Function, context: &mut Context) -> Template {
    let inlined = inline_tiny_calls(&mut function, context);
    check(&function, context.root, context.source, context.options, "inlining tiny calls");
    let mut job = Job::new(function, context);
    job.clean();
    let body = job.finish();
    Template::new(Arc::new(body), inlined, context)
}

/// From a prepared function to the one that is compiled.
pub fn optimize(function: Function, context: &mut Context) -> Function {
    let keeps_loops = context.options.keeps_loops;
    let mut job = Job::new(function, context);
    if job.run(&[TAIL_CALLS]) {
        job.clean();
    }
    let mut levels = 0;
    while levels < MAX_LEVELS && job.run(&[INLINE]) {
        job.clean();
        levels += 1;
    }
    // Only now may it be known what the remaining calls write.
    let is_stale = job.run(&[BASE_CASE]) || levels == 0 && job.run(&[LOADS]);
    if job.run(&[FLOATS, RANGES]) || is_stale {
        job.clean();
    }
    if job.cfg.has_loop() {
        if job.run(&[MERGE_LOOPS]) {
            job.run(&[TIDY]);
        }
        job.run(&[PREHEADERS, ROTATE, PREHEADERS, HOIST]);
        // What a rotated test reads, as in `while i < v.len()`, only now turns out to be the same on every turn.
        if job.run(&[LOADS]) && job.run(&[PARAMS]) && job.run(&[HOIST]) {
            job.run(&[LOADS]);
        }
        job.run(&[PARAMS, SIMPLIFY, DEAD_CODE, TIDY]);
        if !keeps_loops && job.run(&[UNSWITCH]) {
            job.clean();
            job.run(&[PREHEADERS, HOIST]);
            job.clean();
        }
        for _ in 0..MAX_UNROLLED_LEVELS {
            if keeps_loops || !job.run(&[UNROLL]) {
                break;
            }
            job.clean();
            job.run(&[RANGES, PREHEADERS, HOIST]);
            job.clean();
        }
        if job.run(&[LOOP_FIELDS]) {
            job.run(&[PROMOTE, PARAMS, DEAD_CODE, TIDY]);
        }
        if job.run(&[COPY_LOOPS]) {
            job.run(&[PARAMS, SIMPLIFY, RANGES]);
            job.clean();
        }
        if job.run(&[STRIDES]) {
            job.run(&[SIMPLIFY, DEAD_CODE]);
        }
        if !keeps_loops && job.run(&[VERSION]) {
            job.run(&[PARAMS, SIMPLIFY, DEAD_CODE, PREHEADERS, TIDY]);
        }
    }
    if job.run(&[UNGUARD]) {
        job.run(&[TIDY]);
    }
    if job.run(&[SELECT]) {
        job.run(&[TIDY, SELECT, SIMPLIFY, TIDY]);
    }
    job.run(&[SHARE, DEAD_CODE, SINK]);
    if job.cfg.has_loop() {
        job.run(&[STEPS]);
    }
    job.finish()
}

/// With verification on, stops at a function that breaks a rule.
pub fn check(function: &Function, id: FuncId, source: &mut dyn Source, options: OptimizerOptions, after: &str) {
    if options.verify {
        stop_at(verify(function, id, source), function, id, source, after);
    }
}

fn stop_at(verdict: Result<(), VerifyError>, function: &Function, id: FuncId, source: &dyn Source, after: &str) {
    if let Err(error) = verdict {
        panic!("invalid IR after {after}: {error}\n{}", print_function(function, id, source));
    }
}

pub struct Job<'a, 'b> {
    function: Function,
    cfg: Cfg,
    context: &'a mut Context<'b>,
}

impl<'a, 'b> Job<'a, 'b> {
    pub fn new(function: Function, context: &'a mut Context<'b>) -> Self {
        Job { cfg: Cfg::new(&function), function, context }
    }

    /// Returns whether any of them changed something.
    pub fn run(&mut self, passes: &[Pass]) -> bool {
        let mut changed = false;
        let hoists_nothing = self.context.options.hoists_nothing;
        let is_off = |pass: &Pass| hoists_nothing && HOISTING.iter().any(|it| it.name == pass.name);
        for pass in passes.iter().filter(|pass| !is_off(pass)) {
            let before = self.context.options.verify.then(|| self.function.clone());
            let change = (pass.run)(&mut self.function, &self.cfg, self.context);
            if let Some(before) = before.filter(|before| *before != self.function) {
                let (after, id, source) = (&self.function, self.context.root, &mut *self.context.source);
                let verdict = verify(after, id, source).and_then(|()| verify_motion(&before, after, id, source));
                stop_at(verdict, after, id, source, pass.name);
            }
            if change == Change::Graph {
                self.cfg = Cfg::new(&self.function);
            }
            changed |= change != Change::None;
        }
        changed
    }

    fn clean(&mut self) {
        for repeat in 1.. {
            self.run(&[TIDY, PARAMS]);
            let folded = self.run(&[SIMPLIFY, DEAD_CODE]);
            if repeat == MAX_REPEATS || !(self.run(&[THREAD, COPIES, PROMOTE, LOADS, BOX_PARAMS]) || folded) {
                break;
            }
        }
        self.run(&[DEAD_CODE, TIDY]);
    }

    pub fn finish(self) -> Function {
        compact(self.function, &self.cfg)
    }
}
