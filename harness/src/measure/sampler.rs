//! Measures programs under several entrants each, in paired rounds.
//!
//! Invariant: while something is timed, nothing else of ours runs. Surveys, starting workers and warming them up use
//! all cores; compile samples and turns are taken one at a time.

use std::time::{Duration, Instant};

use itertools::Itertools;
use monobox_reports::{Cell, Metric};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::checksum::{Reference, verify};
use super::effort::Effort;
use super::entrant::Entrant;
use super::lane::{Lane, Luck};
use super::warning::{self, Warning};
use crate::os;

/// Bounds the memory of a round. One with more workers than this runs them in several batches.
const MOST_WORKERS: usize = 32;

/// One program, and what it is measured under.
pub struct Field<'a> {
    pub n: i64,
    /// Each comes with its cell's name. The first is the baseline.
    pub entrants: Vec<(&'a str, &'a dyn Entrant)>,
    pub reference: Box<dyn Fn() -> Reference + Sync + 'a>,
}

pub struct Sampler {
    /// Decides the order of the entrants and the layout of their code, in every round.
    pub seed: u64,
    pub effort: Effort,
}

pub struct Sampled {
    /// In the order of the entrants.
    pub cells: Vec<Cell>,
    pub checksum: Option<i64>,
    pub rounds: u32,
    /// Whether the precision that was asked for was reached.
    pub is_precise: bool,
}

impl Sampler {
    /// Measures all the fields in the same rounds.
    pub fn sample(&self, fields: &[Field]) -> Vec<Sampled> {
        let started = Instant::now();
        let (mut programs, checksums): (Vec<_>, Vec<_>) = fields.iter().map(survey).unzip();
        for lanes in &mut programs {
            let checked = lanes.iter_mut().filter(|lane| lane.is_ok()).take(self.effort.drift_checks);
            checked.for_each(|lane| lane.checks_drift = true);
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let (mut rounds, mut compiling) = (0, Duration::ZERO);
        while self.goes_on(&programs, rounds, started) {
            let mut lanes = programs.iter_mut().flatten().filter(|lane| lane.is_ok()).collect_vec();
            // The machine's state changes over seconds, so both kinds of sample are spread over all the time.
            for round in rounds..self.effort.compile_rounds.min(rounds + self.effort.rounds_per_worker) {
                if compiling <= self.effort.compile_time_limit {
                    lanes.shuffle(&mut random);
                    compiling += time_builds(&mut lanes, round < self.effort.link_rounds);
                }
            }
            let luck = Luck { layout_seed: random.random(), phase: random.random() };
            lanes.shuffle(&mut random);
            lanes.chunks_mut(MOST_WORKERS).for_each(|batch| self.run_workers(batch, luck));
            rounds += self.effort.rounds_per_worker;
        }
        let sampled = programs.into_iter().zip(checksums).map(|(mut lanes, checksum)| {
            let is_precise = self.is_precise(&lanes);
            if self.effort.warns {
                self.check_growth(&mut lanes);
            }
            self.warn(&mut lanes);
            Sampled { cells: lanes.into_iter().map(|lane| lane.cell).collect(), checksum, rounds, is_precise }
        });
        sampled.collect()
    }

    fn run_workers(&self, lanes: &mut [&mut Lane], luck: Luck) {
        let mut runners: Vec<_> = (lanes.par_iter_mut().with_max_len(1))
            .map(|lane| lane.attempt(|lane| lane.prepare(luck, &self.effort)))
            .collect();
        // At any moment one core may be much slower than another, so the turns share one.
        if let Some(core) = os::current_core() {
            let native = runners.iter_mut().zip(&*lanes).filter(|(_, lane)| !lane.entrant.runtime().is_managed());
            native.flat_map(|(runner, _)| runner).for_each(|runner| runner.worker.pin(core));
        }
        let mut order = (0..lanes.len()).collect_vec();
        for _ in 0..self.effort.rounds_per_worker {
            for _ in 0..self.effort.turns_per_round {
                for &index in &order {
                    runners[index].take_if(|runner| lanes[index].attempt(|_| runner.take_turn()).is_none());
                }
                // Going back the same way cancels a steady drift of the machine.
                order.reverse();
            }
            for (lane, runner) in lanes.iter_mut().zip(&mut runners) {
                runner.iter_mut().for_each(|runner| lane.record(runner));
            }
        }
        runners.into_par_iter().for_each(drop);
    }

    fn goes_on(&self, programs: &[Vec<Lane>], rounds: u32, started: Instant) -> bool {
        let time_limit = self.effort.time_limit.saturating_mul(programs.len() as u32);
        let has_room = rounds < self.effort.most_rounds && started.elapsed() < time_limit;
        let wants_more = || has_room && !programs.iter().all(|lanes| self.is_precise(lanes));
        programs.iter().flatten().any(Lane::is_ok) && (rounds < self.effort.rounds || wants_more())
    }

    fn is_precise(&self, lanes: &[Lane]) -> bool {
        let baseline = baseline_times(lanes);
        let all_within = |precision| lanes.iter().all(|lane| warning::half_width(&lane.cell, &baseline) <= precision);
        self.effort.precision.is_some_and(all_within)
    }

    /// A lane whose work is optimized away is faster than one whose work is not, so few need to be tried.
    fn check_growth(&self, lanes: &mut [Lane]) {
        let lanes = lanes.iter_mut().filter(|lane| lane.is_ok());
        let by_speed = lanes.sorted_by(|a, b| a.fastest_call_ns.total_cmp(&b.fastest_call_ns));
        for lane in by_speed.take_while(|lane| lane.grows(&self.effort) == Some(false)) {
            Warning::DoesNotGrow.add_to(&mut lane.cell);
        }
    }

    fn warn(&self, lanes: &mut [Lane]) {
        let baseline = baseline_times(lanes);
        for Lane { cell, .. } in lanes.iter_mut().filter(|lane| lane.is_ok()) {
            if self.effort.warns {
                warning::of_rounds(cell, &baseline).for_each(|warning| warning.add_to(cell));
            }
            if self.effort.precision.is_some_and(|precision| warning::half_width(cell, &baseline) > precision) {
                Warning::TimeLimit.add_to(cell);
            }
        }
    }
}

/// Surveys every entrant, and fails those whose first checksum is wrong. Gives the right one, if it can be known.
fn survey<'a>(field: &Field<'a>) -> (Vec<Lane<'a>>, Option<i64>) {
    let mut lanes = field.entrants.iter().map(|&(name, entrant)| Lane::new(name, entrant, field.n)).collect_vec();
    let (reference, checksums): (_, Vec<_>) =
        rayon::join(&field.reference, || lanes.par_iter_mut().with_max_len(1).map(Lane::survey).collect());
    let claims = lanes.iter().zip(&checksums).filter_map(|(lane, checksum)| Some((&*lane.cell.strategy, (*checksum)?)));
    let claims: Vec<_> = claims.collect();
    let is_unconfirmed = reference == Reference::Unknown && claims.len() == 1;
    let expected = reference.settle(&claims);
    for (lane, checksum) in lanes.iter_mut().zip(checksums) {
        let is_right = checksum.and_then(|checksum| lane.attempt(|_| verify(checksum, expected.clone()?))).is_some();
        if is_right && is_unconfirmed {
            Warning::Unconfirmed.add_to(&mut lane.cell);
        }
    }
    (lanes, expected.ok())
}

/// Gives how long that took.
fn time_builds(lanes: &mut [&mut Lane], links: bool) -> Duration {
    let started = Instant::now();
    for lane in lanes {
        lane.attempt(|lane| lane.time_build(links));
    }
    started.elapsed()
}

/// What intervals are taken against: the first lane that has times or, for a lane alone, a constant.
fn baseline_times(lanes: &[Lane]) -> Vec<f64> {
    let mut times = lanes.iter().filter(|lane| lane.is_ok()).map(|lane| lane.cell.rounds(Metric::RunTime));
    let first = times.next().unwrap_or_default();
    if times.next().is_some() { first.to_vec() } else { vec![1.0; first.len()] }
}
