//! Checks the sampler against two known answers: no difference, and a difference of 5%.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use monobox_reports::stats::{self, Ratio};
use monobox_reports::{Metric, Status};

use super::checksum::Reference;
use super::contestant::Contestant;
use super::effort::Effort;
use super::entrant::{Answer, Entrant, Figures, Worker};
use super::lab::Subject;
use super::sampler::{Field, Sampler};
use super::toolchain::{Rejection, Runtime};

pub const TRIALS: u64 = 100;
const MOST_FALSE_ALARMS: usize = 10;
const LEAST_DETECTIONS: usize = 90;
const TRUE_RATIO: RangeInclusive<f64> = 1.04..=1.06;
/// The slowed worker makes one uncounted call for every this many.
const CALLS_PER_EXTRA: u64 = 20;
/// A trial gets more than its least rounds only while this lasts.
const TIME_PER_TRIAL: Duration = Duration::from_millis(2500);

/// The ratios that the comparisons gave.
#[derive(Default)]
pub struct SelfTest {
    same: Vec<Ratio>,
    slowed: Vec<Ratio>,
}

impl SelfTest {
    /// `step` is called after each trial, and may stop the test.
    pub fn run(
        subject: &Subject,
        contestant: &Contestant,
        (seed, effort): (u64, Effort),
        step: impl FnMut() -> Result<()>,
    ) -> Result<SelfTest> {
        // With fewer calls, some rounds would have an extra one and others none.
        let calls_per_turn = CALLS_PER_EXTRA / 2;
        let effort = Effort { calls_per_turn, compile_rounds: 0, warns: false, time_limit: TIME_PER_TRIAL, ..effort };
        let sampler = Sampler { seed, effort };
        Self::of(&*subject.entrant(contestant, false)?, (subject.n, &subject.reference(None)), sampler, step)
    }

    pub(super) fn of(
        entrant: &dyn Entrant,
        (n, reference): (i64, &Reference),
        mut sampler: Sampler,
        mut step: impl FnMut() -> Result<()>,
    ) -> Result<SelfTest> {
        let mut test = SelfTest::default();
        // One trial gives a comparison of each kind, over one baseline.
        let slowed = Slowed(entrant);
        let entrants = vec![("baseline", entrant), ("same", entrant), ("slowed", &slowed)];
        let field = [Field { n, entrants, reference: Box::new(|| reference.clone()) }];
        for _ in 0..TRIALS {
            sampler.seed = sampler.seed.wrapping_add(1);
            let cells = sampler.sample(&field).remove(0).cells;
            step()?;
            if let Some(cell) = cells.iter().find(|cell| cell.status != Status::Ok) {
                bail!("the self-test's workload does not run: {}", cell.reason);
            }
            for (ratios, cell) in [(&mut test.same, &cells[1]), (&mut test.slowed, &cells[2])] {
                let ratio = stats::paired_ratio(cell.rounds(Metric::RunTime), cells[0].rounds(Metric::RunTime));
                ratios.push(ratio.context("the self-test's workload is too short for the clock")?);
            }
        }
        Ok(test)
    }

    pub fn passed(&self) -> bool {
        self.checks().iter().all(|(passed, _)| *passed)
    }

    fn checks(&self) -> [(bool, String); 3] {
        let different = |ratios: &[Ratio]| ratios.iter().filter(|ratio| ratio.differs()).count();
        let (alarms, detections) = (different(&self.same), different(&self.slowed));
        let mean = self.slowed.iter().map(|ratio| ratio.value).sum::<f64>() / self.slowed.len() as f64;
        let (low, high) = TRUE_RATIO.into_inner();
        let of = format!("of {TRIALS} are called different");
        [
            (alarms <= MOST_FALSE_ALARMS, format!("against itself: {alarms} {of} (at most {MOST_FALSE_ALARMS})")),
            (
                detections >= LEAST_DETECTIONS,
                format!("against 5% more: {detections} {of} (at least {LEAST_DETECTIONS})"),
            ),
            (TRUE_RATIO.contains(&mean), format!("against 5% more: the mean estimate is {mean:.4} ({low} to {high})")),
        ]
    }
}

impl fmt::Display for SelfTest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.checks()
            .iter()
            .try_for_each(|(passed, text)| writeln!(f, "{}  {text}", if *passed { "pass" } else { "FAIL" }))
    }
}

/// An entrant whose workers make more calls than they are asked for.
struct Slowed<'a>(&'a dyn Entrant);

struct SlowedWorker {
    worker: Box<dyn Worker>,
    /// Counted calls that have not yet earned an extra one.
    owed: u64,
}

impl Entrant for Slowed<'_> {
    fn runtime(&self) -> Runtime {
        self.0.runtime()
    }

    fn survey(&self) -> Result<Figures, Rejection> {
        self.0.survey()
    }

    fn time_build(&self, links: bool) -> Result<Figures, String> {
        self.0.time_build(links)
    }

    fn start(&self, n: i64, layout_seed: u64) -> Result<Box<dyn Worker>, String> {
        // Starting from a random remainder makes the mean exact, however few calls a worker gets.
        Ok(Box::new(SlowedWorker { worker: self.0.start(n, layout_seed)?, owed: layout_seed % CALLS_PER_EXTRA }))
    }
}

impl Worker for SlowedWorker {
    fn pin(&mut self, core: usize) {
        self.worker.pin(core);
    }

    fn call_in_a_row(&mut self, requests: &[u64]) -> Result<Vec<Answer>, String> {
        // The last request is the one that is timed.
        let mut slowed = requests.to_vec();
        if let Some(calls) = slowed.last_mut() {
            let owed = self.owed + *calls;
            self.owed = owed % CALLS_PER_EXTRA;
            *calls += owed / CALLS_PER_EXTRA;
        }
        self.worker.call_in_a_row(&slowed)
    }
}
