//! A function that gets slower with each call fails soon, and nothing else is taken for one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use monobox_reports::{Cell, Options, Status};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::scripted::*;
use crate::measure::checksum::Reference;
use crate::measure::entrant::Answer;
use crate::measure::sampler::Sampler;
use crate::measure::toolchain::Rejection;

/// `call_ns` is given the worker's calls so far, and the seconds that all workers have run. Gives those too.
fn measured(quick: bool, call_ns: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> (Cell, f64) {
    let spent = Arc::new(AtomicU64::new(0));
    let clock = spent.clone();
    let entrant = Scripted::new(move |call| {
        let seconds = clock.load(Ordering::Relaxed) as f64 / 1e9;
        let ns = (call.made..call.made + call.calls).map(|age| call_ns(age as f64, seconds)).sum::<f64>() as u64;
        clock.fetch_add(ns, Ordering::Relaxed);
        Ok(Answer { cpu_ns: ns, wall_ns: ns, ..call.each_taking(0) })
    });
    let effort = effort(Options { rounds: 3, quick, ..Options::default() }).least();
    let cell = sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[entrant]).cells.remove(0);
    (cell, spent.load(Ordering::Relaxed) as f64 / 1e9)
}

#[test]
fn a_function_that_keeps_getting_slower_fails_within_seconds() {
    let growths: [fn(f64) -> f64; 6] = [
        |age| 9e3 * (1.0 + age),
        |age| 9e3 + age,
        |age| 9e3 * (1.0 + age * age),
        |age| 9e3 * age.exp2(),
        |age| 3e6 * (1.0 + age / 100.0),
        |age| 100e6 * (1.0 + age / 10.0),
    ];
    for (index, growth) in growths.into_iter().enumerate() {
        for quick in [false, true] {
            let (cell, seconds) = measured(quick, move |age, _| growth(age));
            assert!(
                cell.status == Status::Failed && cell.reason.contains("slower with each call"),
                "{index}: {cell:?}"
            );
            assert!(seconds < 10.0, "{index} takes {seconds} s");
        }
    }
}

#[test]
fn an_abridged_run_checks_the_first_entrant_that_runs() {
    let drifting = || Scripted::new(|call| Ok(call.each_taking(9_000 * (1 + call.made))));
    let refused = Scripted { survey: Err(Rejection::Refused("no".into())), ..drifting() };
    let effort = effort(Options { rounds: 3, abridged: true, ..Options::default() }).least();
    let cells =
        sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[refused, drifting(), drifting()]).cells;
    assert_eq!(cells.iter().map(|cell| cell.status).collect_vec(), [Status::Refused, Status::Failed, Status::Ok]);
}

#[test]
fn one_step_is_no_drift() {
    for step_at in [3.0, 8.0, 20.0, 100.0] {
        let (cell, _) =
            measured(false, move |age, _| (1e6 + age.min(200.0) * 1e3) * if age < step_at { 1.0 } else { 5.0 });
        assert_eq!(cell.status, Status::Ok, "{step_at}");
    }
}

#[test]
fn a_machine_that_slows_down_is_no_drift() {
    assert_eq!(measured(false, |_, seconds| 1e6 * (1.0 + 10.0 * seconds.min(2.0))).0.status, Status::Ok);
}

#[test]
fn noise_is_no_drift() {
    for seed in 0..50 {
        let luck = move |seconds: f64| ChaCha8Rng::seed_from_u64(seconds.to_bits() ^ seed).random_range(1.0..1.5);
        assert_eq!(measured(true, move |_, seconds| 1e6 * luck(seconds)).0.status, Status::Ok, "{seed}");
    }
}
