//! Guided specialization: exact bodies for the instances that a training run found hot, witness tables for the rest.
//!
//! Training runs in the interpreter, which knows every call's exact types and counts the same on every machine.

use std::cmp::Reverse;

use itertools::Itertools;
use monobox_lang::interp::Interpreter;
use monobox_lang::reach::{self, MAX_INSTANCES};
use monobox_lang::tree::{FnId, Instance};
use monobox_lang::types::Tys;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mono::Mono;
use super::witness::{self, Witness};
use super::{Definition, Units};
use crate::keys::Keys;
use crate::policy::{Evidence, Policy, Setup};
use crate::strategy::{Choice, Setting, Values};

/// The most expressions that a training run evaluates.
const TRAINING_STEPS: u64 = 50_000_000;
/// The most that a training run keeps alive, in the interpreter's bytes.
const TRAINING_HEAP: usize = 256 << 20;
/// What a call counts for at each of its ends, in expressions: shared code passes values through memory, tests its
/// evidence and builds metadata. At 0 thin wrappers stay shared although hot, and at 15 loops without calls do.
const CALL_WORK: u64 = 5;
/// The share of the work in generic code that specialized instances cover.
const COVERAGE_PERCENT: u64 = 99;

pub const DEFINITION: Definition = Definition {
    name: "guided",
    after: "none",
    summary: "exact bodies for the instances that a training run finds hot, witness tables for the rest",
    refuses: witness::DEFINITION.refuses,
    options: &[Choice {
        name: "budget",
        values: Values::Percent,
        default: Setting::Word("off"),
        summary: "spend this share of the bytes that full specialization adds, instead of covering 99% of the work",
    }],
    ahead_of_time: true,
    units: Units::Together,
    policy: |setup| {
        let ranked = train(setup);
        let count = match setup.strategy.setting("budget") {
            Some(Setting::Percent(share)) => most_within_budget(setup, &ranked, share),
            _ => fewest_that_cover(&ranked),
        };
        Guided::with(&ranked[..count])
    },
};

/// Instances with their counted work, hottest first.
type Ranked = [(Instance, u64)];

fn train(setup: &mut Setup) -> Vec<(Instance, u64)> {
    let mut interpreter =
        Interpreter::new(setup.program, std::io::sink()).with_budget(TRAINING_STEPS).with_heap_limit(TRAINING_HEAP);
    // However the run ends, what it counted until then stands.
    let _ = match setup.program.bench {
        Some(bench) => interpreter.call_bench(if bench.n > 0 { (bench.n / 10).max(1) } else { bench.n }).map(drop),
        None => interpreter.call_main(),
    };
    let profile = interpreter.profile();
    setup.types = profile.types;
    let generic = profile.counts.into_iter().filter(|(instance, _)| !instance.args.is_empty());
    let weighed = generic.map(|(instance, work)| (instance, work.expressions + work.calls * CALL_WORK));
    weighed.sorted_by_key(|&(_, work)| Reverse(work)).take(MAX_INSTANCES).collect()
}

fn fewest_that_cover(ranked: &Ranked) -> usize {
    let total: u64 = ranked.iter().map(|(_, work)| work).sum();
    let mut covered = 0;
    let needed = ranked.iter().take_while(|(_, work)| {
        let is_short = covered * 100 < total * COVERAGE_PERCENT;
        covered += work;
        is_short
    });
    needed.count()
}

/// Sizes are measured, not estimated, so this compiles the program once for each halving.
fn most_within_budget(setup: &Setup, ranked: &Ranked, percent: u64) -> usize {
    if percent == 0 {
        return 0;
    }
    let Some(shared) = setup.size_under(Box::new(Witness)) else { return 0 };
    let roots = reach::entry_points(setup.program).map(reach::plain);
    let is_finite = reach::instances(setup.program, &mut setup.types.clone(), roots).is_ok();
    let exact = is_finite.then(|| setup.size_under(Box::new(Mono { boxes: false }))).flatten();
    // Where not every instance can have a body, those that ran stand for all.
    let Some(exact) = exact.or_else(|| setup.size_under(Guided::with(ranked))) else { return 0 };
    let limit = shared + exact.saturating_sub(shared) * percent / 100;
    let counts: Vec<usize> = (1..=ranked.len()).collect();
    counts.partition_point(|&count| setup.size_under(Guided::with(&ranked[..count])).is_some_and(|size| size <= limit))
}

#[derive(Default)]
struct Guided {
    hot: FxHashSet<Instance>,
    by_function: FxHashMap<FnId, Vec<Tys>>,
}

impl Guided {
    fn with(hot: &Ranked) -> Box<dyn Policy> {
        let mut guided = Guided::default();
        for (instance, _) in hot {
            guided.hot.insert(instance.clone());
            guided.by_function.entry(instance.function).or_default().push(instance.args.clone());
        }
        Box::new(guided)
    }
}

impl Policy for Guided {
    fn key(&self, keys: &mut Keys, instance: &Instance) -> Tys {
        if self.hot.contains(instance) { instance.args.clone() } else { Witness.key(keys, instance) }
    }

    fn evidence(&self) -> Evidence {
        Witness.evidence()
    }

    fn specialized(&self, function: FnId) -> &[Tys] {
        self.by_function.get(&function).map_or(&[], Vec::as_slice)
    }
}
