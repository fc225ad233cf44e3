//! Compiles a program in memory and runs it.

use monobox_backend::{self as backend, Action, Loading, Stats};
use monobox_lang::tree::Program;
use monobox_lower::Strategy;

use crate::middle::backend_options;
use crate::{Compilation, Error};

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// Puts in the counters behind [`Stats`], and counts the bodies.
    pub count: bool,
    pub gc_stress: bool,
    /// Shuffles the order of functions and the padding between them.
    pub layout_seed: Option<u64>,
}

pub struct Outcome {
    pub exit_code: u8,
    pub stats: Stats,
    /// Of generic functions, before inlining, if they were counted. Where they are made at run time, those made.
    pub bodies: Option<u64>,
}

/// Works once in a process. The program prints to standard output, and a Gen panic ends the process.
pub fn run(program: &Program, strategy: &Strategy, action: Action, options: &RunOptions) -> Result<Outcome, Error> {
    Compilation::new(program, strategy)?.run(action, options)
}

impl Compilation<'_> {
    /// As [`run`].
    pub fn run(mut self, action: Action, options: &RunOptions) -> Result<Outcome, Error> {
        let mut backend = backend_options(self.strategy);
        (backend.count, backend.heap.stress, backend.layout_seed) =
            (options.count, options.gc_stress, options.layout_seed);
        let (entry, loading) = (self.middle.entry, self.loading(&backend)?);
        let outcome = backend::run(self.middle.source(), entry, loading, action, &backend)?;
        Ok(self.outcome(outcome, options.count))
    }

    /// Compiles what is compiled ahead of time.
    pub(crate) fn loading(&mut self, options: &backend::Options) -> Result<Loading, Error> {
        Ok(match self.strategy.is_ahead_of_time() {
            true => Loading::Eager(self.middle.module(&backend::Options { parallel: true, ..options.clone() })?),
            false => Loading::Lazy,
        })
    }

    pub(crate) fn outcome(&mut self, backend::Outcome { exit_code, stats }: backend::Outcome, counts: bool) -> Outcome {
        let bodies = counts.then(|| {
            if self.strategy.is_ahead_of_time() {
                self.middle.engine().lower_everything();
            }
            self.middle.engine().lowered().filter_map(|code| code.generic_body()).count() as u64
        });
        Outcome { exit_code, stats, bodies }
    }
}
