//! One entrant while it is sampled: its cell, and the steps that fill it.

use monobox_reports::{Cell, Metric, Status};

use super::checksum::{Verified, verify};
use super::collector::{self, Pace};
use super::drift;
use super::effort::Effort;
use super::entrant::{Answer, Entrant, Worker};
use super::lead_in::LeadIn;
use super::toolchain::Rejection;
use super::warm_up::{Patience, Warm};
use super::warning::Warning;

/// `n` is changed by this factor to see whether the time follows, and the time must change by `LEAST_GROWTH`.
const PROBE_FACTOR: i64 = 4;
const LEAST_GROWTH: f64 = 1.5;

pub struct Lane<'a> {
    pub entrant: &'a dyn Entrant,
    pub cell: Cell,
    n: i64,
    /// What its survey gave, and so what every later call must.
    checksum: i64,
    /// In any warm-up so far.
    pub fastest_call_ns: f64,
    /// Whether its first worker is checked for drift.
    pub checks_drift: bool,
    habits: Option<Habits>,
}

/// What a lane's first worker has shown.
#[derive(Clone, Copy)]
struct Habits {
    is_warmed_by_one_call: bool,
    lead_in: LeadIn,
    pace: Pace,
}

/// What a round draws by chance. All of its workers get the same, so that equal code has equal luck, which cancels.
#[derive(Clone, Copy)]
pub struct Luck {
    /// Decides where code lands.
    pub layout_seed: u64,
    /// From 0 to 1: decides which collections the turns have.
    pub phase: f64,
}

/// A warm worker, and what it has answered in this round.
pub struct Runner {
    pub worker: Box<dyn Worker>,
    /// The untimed calls before each turn.
    lead_in: u64,
    calls: u64,
    answers: Vec<Answer>,
}

impl Runner {
    pub fn take_turn(&mut self) -> Result<(), String> {
        let requests = [self.lead_in, self.calls].into_iter().filter(|&calls| calls > 0);
        self.answers.extend(self.worker.call_in_a_row(&Vec::from_iter(requests))?.pop());
        Ok(())
    }
}

impl<'a> Lane<'a> {
    pub fn new(name: &str, entrant: &'a dyn Entrant, n: i64) -> Lane<'a> {
        Lane {
            entrant,
            cell: Cell::new(name),
            n,
            checksum: 0,
            fastest_call_ns: f64::INFINITY,
            checks_drift: false,
            habits: None,
        }
    }

    pub fn is_ok(&self) -> bool {
        self.cell.status == Status::Ok
    }

    /// Takes a step, unless an earlier one failed. A failure discards all of the cell's figures.
    pub fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, String>) -> Option<T> {
        if !self.is_ok() {
            return None;
        }
        step(self).map_err(|reason| self.cell = Cell::failed(&self.cell.strategy, reason)).ok()
    }

    /// Gives the first call's checksum.
    pub fn survey(&mut self) -> Option<i64> {
        match self.entrant.survey() {
            Ok(figures) => {
                let checksum = figures.checksum;
                self.checksum = checksum.unwrap_or_default();
                figures.add_to(&mut self.cell);
                return checksum;
            }
            Err(Rejection::Refused(reason)) => self.cell = Cell::refused(&self.cell.strategy, reason),
            Err(Rejection::Failed(reason)) => self.cell = Cell::failed(&self.cell.strategy, reason),
        }
        None
    }

    pub fn time_build(&mut self, links: bool) -> Result<(), String> {
        let figures = self.entrant.time_build(links)?;
        figures.checksum.map_or(Ok(()), |checksum| verify(checksum, self.checksum))?;
        figures.add_to(&mut self.cell);
        Ok(())
    }

    /// Starts a fresh worker and warms it up. The first is also watched for drift, learning and collections.
    pub fn prepare(&mut self, luck: Luck, effort: &Effort) -> Result<Runner, String> {
        let (entrant, n, expected) = (self.entrant, self.n, self.checksum);
        let watches_workers = effort.watches_workers && !self.habits.is_some_and(|it| it.is_warmed_by_one_call);
        let patience = Patience::of(entrant.runtime(), &Effort { watches_workers, ..*effort });
        let start = || Warm::up(Box::new(Verified { worker: entrant.start(n, luck.layout_seed)?, expected }), patience);
        let mut warm = start()?;
        if !warm.is_steady {
            Warning::NotSteady.add_to(&mut self.cell);
        }
        self.fastest_call_ns = self.fastest_call_ns.min(warm.fastest.call_ns);
        let Habits { lead_in, pace, .. } = match self.habits {
            Some(habits) => habits,
            None => {
                let is_warmed_by_one_call = warm.was_warmed_by_one_call();
                if self.checks_drift {
                    drift::check(&mut warm, start)?;
                }
                let (lead_in, pace) = (LeadIn::of(&mut warm, effort.lead_in_ns)?, self.find_pace(&mut warm, effort)?);
                *self.habits.insert(Habits { is_warmed_by_one_call, lead_in, pace })
            }
        };
        // A length that was misjudged once and kept would bias every round, so each worker's own times decide.
        let lead_in = lead_in.calls(&mut warm)?;
        let mut calls = warm.calls_in(patience.turn_ns).max(effort.calls_per_turn);
        if pace == Pace::Frequent {
            calls = calls.max(collector::spanning_turn(&mut warm, effort.collections_per_turn, luck.phase)?);
        }
        Ok(Runner { worker: warm.worker, lead_in, calls, answers: Vec::new() })
    }

    fn find_pace(&mut self, warm: &mut Warm, effort: &Effort) -> Result<Pace, String> {
        if !effort.waits_for_collections {
            return Ok(Pace::Negligible);
        }
        let pace = Pace::of(warm, self.cell.exact.get(&Metric::AllocatedBytes).copied().unwrap_or(0))?;
        if pace == Pace::Unseen {
            Warning::NoCollection.add_to(&mut self.cell);
        }
        Ok(pace)
    }

    /// Whether the time follows `n`, unless the workload fails at another `n`. A smaller one is tried where there is
    /// one, since the time may grow very fast.
    pub fn grows(&self, effort: &Effort) -> Option<bool> {
        let (n, call_ns, patience) = (self.n, self.fastest_call_ns, Patience::of(self.entrant.runtime(), effort));
        let time_at = |n| Some(Warm::up(self.entrant.start(n, 0).ok()?, patience).ok()?.fastest.call_ns);
        match n {
            ..=0 => None,
            1..PROBE_FACTOR => Some(time_at(n * PROBE_FACTOR)? > call_ns * LEAST_GROWTH),
            PROBE_FACTOR.. => Some(call_ns > time_at(n / PROBE_FACTOR)? * LEAST_GROWTH),
        }
    }

    /// Adds a round: each time is the total over all of its turns, divided by their calls.
    pub fn record(&mut self, runner: &mut Runner) {
        let answers = std::mem::take(&mut runner.answers);
        let calls = (runner.calls * answers.len() as u64) as f64;
        let total = |part: fn(&Answer) -> u64| answers.iter().map(part).sum::<u64>() as f64;
        let seen = total(|answer| answer.collector.unwrap_or_default().ns) / calls;
        let charged = match self.habits {
            Some(Habits { pace: Pace::Rare { ns_per_call }, .. }) => ns_per_call,
            _ => seen,
        };
        let per_call = |part| (total(part) / calls + (charged - seen)).max(0.0);
        let (cpu, wall) = (per_call(|answer| answer.cpu_ns), per_call(|answer| answer.wall_ns));
        if self.entrant.runtime().is_managed() {
            self.cell.push(Metric::RunTime, cpu.min(wall));
            self.cell.push(Metric::CpuTime, cpu);
        } else {
            self.cell.push(Metric::RunTime, cpu);
        }
        self.cell.push(Metric::WallTime, wall);
        self.cell.push(Metric::Calls, calls);
        if answers.iter().all(|answer| answer.collector.is_some()) {
            self.cell.push(Metric::GcTime, charged);
            self.cell.push(Metric::RoundCollections, total(Answer::collections));
        }
        if let Some(bytes) = answers.iter().filter_map(|answer| answer.arena_bytes).max() {
            self.cell.exact.insert(Metric::ArenaBytes, bytes);
        }
    }
}
