//! Measures one program under several entrants, in paired rounds.
//!
//! Invariant: while something is timed, nothing else of ours runs. Surveys, starting workers and warming them up use
//! all cores; compile samples and turns are taken one at a time.

use std::time::Instant;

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

pub struct Sampler {
    pub n: i64,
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
    /// Each entrant comes with its cell's name. The first is the baseline.
    pub fn sample(&self, entrants: &[(&str, &dyn Entrant)], reference: impl FnOnce() -> Reference + Send) -> Sampled {
        let started = Instant::now();
        let mut lanes: Vec<_> = entrants.iter().map(|&(name, entrant)| Lane::new(name, entrant)).collect();
        let checksum = survey(&mut lanes, reference);
        let mut rounds = 0;
        if let Some(checksum) = checksum {
            let mut random = ChaCha8Rng::seed_from_u64(self.seed);
            while self.goes_on(&lanes, rounds, started) {
                // The machine's state changes over seconds, so both kinds of sample are spread over all the time.
                if rounds < self.effort.compile_rounds {
                    time_builds(&mut lanes, checksum, rounds < self.effort.link_rounds, &mut random);
                }
                self.run_round(&mut lanes, checksum, &mut random);
                rounds += 1;
            }
        }
        let is_precise = self.is_precise(&lanes);
        if self.effort.warns {
            self.check_growth(&mut lanes);
        }
        self.warn(&mut lanes);
        Sampled { cells: lanes.into_iter().map(|lane| lane.cell).collect(), checksum, rounds, is_precise }
    }

    fn run_round(&self, lanes: &mut [Lane], checksum: i64, random: &mut ChaCha8Rng) {
        let luck = Luck { layout_seed: random.random(), phase: random.random() };
        let mut runners: Vec<_> = (lanes.par_iter_mut().with_max_len(1))
            .map(|lane| lane.attempt(|lane| lane.prepare(self.n, checksum, luck, &self.effort)))
            .collect();
        // At any moment one core may be much slower than another, so the turns share one.
        if let Some(core) = os::current_core() {
            let native = runners.iter_mut().zip(&*lanes).filter(|(_, lane)| !lane.entrant.is_managed());
            native.flat_map(|(runner, _)| runner).for_each(|runner| runner.worker.pin(core));
        }
        // Going back the same way cancels a steady drift of the machine.
        let order = shuffled(lanes.len(), random);
        for &index in order.iter().chain(order.iter().rev()) {
            runners[index].take_if(|runner| lanes[index].attempt(|_| runner.take_turn()).is_none());
        }
        for (lane, runner) in lanes.iter_mut().zip(&runners) {
            runner.iter().for_each(|runner| lane.record(runner));
        }
        runners.into_par_iter().for_each(drop);
    }

    fn goes_on(&self, lanes: &[Lane], rounds: u32, started: Instant) -> bool {
        let has_room = rounds < self.effort.most_rounds && started.elapsed() < self.effort.time_limit;
        lanes.iter().any(Lane::is_ok) && (rounds < self.effort.rounds || has_room && !self.is_precise(lanes))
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
        for lane in by_speed.take_while(|lane| lane.grows(self.n, &self.effort) == Some(false)) {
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

/// Surveys every lane, and fails those whose first checksum is wrong. Gives the right one, if it can be known.
fn survey(lanes: &mut [Lane], reference: impl FnOnce() -> Reference + Send) -> Option<i64> {
    let (reference, checksums): (_, Vec<_>) =
        rayon::join(reference, || lanes.par_iter_mut().with_max_len(1).map(Lane::survey).collect());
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
    expected.ok()
}

fn time_builds(lanes: &mut [Lane], checksum: i64, links: bool, random: &mut ChaCha8Rng) {
    for index in shuffled(lanes.len(), random) {
        lanes[index].attempt(|lane| lane.time_build(checksum, links));
    }
}

/// What intervals are taken against: the first lane that has times or, for a lane alone, a constant.
fn baseline_times(lanes: &[Lane]) -> Vec<f64> {
    let mut times = lanes.iter().filter(|lane| lane.is_ok()).map(|lane| lane.cell.rounds(Metric::RunTime));
    let first = times.next().unwrap_or_default();
    if times.next().is_some() { first.to_vec() } else { vec![1.0; first.len()] }
}

fn shuffled(count: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.shuffle(random);
    order
}
