//! `exact=hot`: finds the instances that do most of the work, in a training run.
//!
//! Training runs in the interpreter, which knows every call's exact types and counts the same on every machine.

use std::cmp::Reverse;

use itertools::Itertools;
use monobox_lang::interp::Interpreter;
use monobox_lang::reach::MAX_INSTANCES;
use monobox_lang::tree::{Instance, Program};
use monobox_lang::types::Types;

/// The most expressions that a training run evaluates.
const TRAINING_STEPS: u64 = 50_000_000;
/// The most that a training run keeps alive, in the interpreter's bytes.
const TRAINING_HEAP: usize = 256 << 20;
/// What a call counts for at each of its ends, in expressions: shared code passes values through memory, tests its
/// evidence and builds metadata. At 0 thin wrappers stay shared although hot, and at 15 loops without calls do.
const CALL_WORK: u64 = 5;
/// The share of the work in generic code that specialized instances cover.
const COVERAGE_PERCENT: u64 = 99;

/// What to measure the size of.
#[derive(Clone, Copy)]
pub enum Candidate<'a> {
    /// The program with exact bodies for these instances.
    Exact(&'a [Instance]),
    /// The program with nothing shared.
    Monomorphized,
}

pub struct Training {
    /// The program's, and those of the instances.
    pub types: Types,
    /// Hottest first.
    pub ranked: Vec<Instance>,
    /// That of each of `ranked`.
    work: Vec<u64>,
}

pub fn train(program: &Program) -> Training {
    let mut interpreter =
        Interpreter::new(program, std::io::sink()).with_budget(TRAINING_STEPS).with_heap_limit(TRAINING_HEAP);
    // However the run ends, what it counted until then stands.
    let _ = match program.bench {
        Some(bench) => interpreter.call_bench(if bench.n > 0 { (bench.n / 10).max(1) } else { bench.n }).map(drop),
        None => interpreter.call_main(),
    };
    let profile = interpreter.profile();
    let generic = profile.counts.into_iter().filter(|(instance, _)| !instance.args.is_empty());
    let weighed = generic.map(|(instance, work)| (instance, work.expressions + work.calls * CALL_WORK));
    let (ranked, work) = weighed.sorted_by_key(|&(_, work)| Reverse(work)).take(MAX_INSTANCES).unzip();
    Training { types: profile.types, ranked, work }
}

impl Training {
    /// How many of the hottest instances cover nearly all the work.
    pub fn fewest_that_cover(&self) -> usize {
        let total: u64 = self.work.iter().sum();
        let mut covered = 0;
        let needed = self.work.iter().take_while(|&work| {
            let is_short = covered * 100 < total * COVERAGE_PERCENT;
            covered += work;
            is_short
        });
        needed.count()
    }

    /// How many fit in this share of the bytes that monomorphization adds. Sizes are measured, not estimated, so this
    /// compiles the program once for each halving. `size_of` gives `None` for a program that is refused.
    pub fn most_within_budget(&self, percent: u64, size_of: impl Fn(Candidate) -> Option<u64>) -> usize {
        if percent == 0 {
            return 0;
        }
        let size_with = |count: usize| size_of(Candidate::Exact(&self.ranked[..count]));
        let Some(shared) = size_with(0) else { return 0 };
        // Where not every instance can have a body, those that ran stand for all.
        let Some(exact) = size_of(Candidate::Monomorphized).or_else(|| size_with(self.ranked.len())) else { return 0 };
        let limit = shared + exact.saturating_sub(shared) * percent / 100;
        let counts: Vec<usize> = (1..=self.ranked.len()).collect();
        counts.partition_point(|&count| size_with(count).is_some_and(|size| size <= limit))
    }
}
