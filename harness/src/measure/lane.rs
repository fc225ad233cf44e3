//! One entrant while it is sampled: its cell, and the steps that fill it.

use monobox_reports::{Cell, Metric, Status};

use super::checksum::{Verified, verify};
use super::effort::Effort;
use super::entrant::{Answer, Entrant, Worker};
use super::toolchain::Rejection;
use super::warm_up::{Patience, warm_up};
use super::warning::Warning;

/// `n` is changed by this factor to see whether the time follows, and the time must change by `LEAST_GROWTH`.
const PROBE_FACTOR: i64 = 4;
const LEAST_GROWTH: f64 = 1.5;

pub struct Lane<'a> {
    pub entrant: &'a dyn Entrant,
    pub cell: Cell,
    /// In any warm-up so far.
    pub fastest_call_ns: f64,
    /// Decided in the first round.
    collecting_turn: Option<u64>,
}

/// A warm worker, and what it has answered in this round.
pub struct Runner {
    worker: Verified,
    calls: u64,
    answers: Vec<Answer>,
}

impl Runner {
    pub fn take_turn(&mut self) -> Result<(), String> {
        self.answers.push(self.worker.call(self.calls)?);
        Ok(())
    }
}

impl<'a> Lane<'a> {
    pub fn new(name: &str, entrant: &'a dyn Entrant) -> Lane<'a> {
        Lane { entrant, cell: Cell::new(name), fastest_call_ns: f64::INFINITY, collecting_turn: None }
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
                figures.add_to(&mut self.cell);
                return checksum;
            }
            Err(Rejection::Refused(reason)) => self.cell = Cell::refused(&self.cell.strategy, reason),
            Err(Rejection::Failed(reason)) => self.cell = Cell::failed(&self.cell.strategy, reason),
        }
        None
    }

    pub fn time_build(&mut self, expected: i64, links: bool) -> Result<(), String> {
        let figures = self.entrant.time_build(links)?;
        figures.checksum.map_or(Ok(()), |checksum| verify(checksum, expected))?;
        figures.add_to(&mut self.cell);
        Ok(())
    }

    /// Starts a fresh worker and warms it up.
    pub fn prepare(&mut self, n: i64, expected: i64, layout_seed: u64, effort: &Effort) -> Result<Runner, String> {
        let patience = Patience::of(self.entrant.is_managed());
        let mut worker = Verified { worker: self.entrant.start(n, layout_seed)?, expected };
        let warmth = warm_up(&mut worker, &patience)?;
        if !warmth.is_steady {
            Warning::NotSteady.add_to(&mut self.cell);
        }
        self.fastest_call_ns = self.fastest_call_ns.min(warmth.call_ns);
        // A longer turn is a warmer one, so a length that was misjudged once and kept would bias every round.
        let shortest = warmth.shortest_turn(&patience, effort);
        let calls = shortest.max(match self.collecting_turn {
            _ if !effort.spans_collections => 0,
            Some(calls) => calls,
            None => *self.collecting_turn.insert(warmth.collecting_turn(&mut worker, &patience, effort)?),
        });
        Ok(Runner { worker, calls, answers: Vec::new() })
    }

    /// Whether the time follows `n`, unless the workload fails at another `n`. A smaller one is tried where there is
    /// one, since the time may grow very fast.
    pub fn grows(&self, n: i64) -> Option<bool> {
        let (call_ns, patience) = (self.fastest_call_ns, &Patience::of(self.entrant.is_managed()));
        let time_at = |n| Some(warm_up(&mut *self.entrant.start(n, 0).ok()?, patience).ok()?.call_ns);
        match n {
            ..=0 => None,
            1..PROBE_FACTOR => Some(time_at(n * PROBE_FACTOR)? > call_ns * LEAST_GROWTH),
            PROBE_FACTOR.. => Some(call_ns > time_at(n / PROBE_FACTOR)? * LEAST_GROWTH),
        }
    }

    /// Adds a round: each time is the total over all of its turns, divided by their calls.
    pub fn record(&mut self, runner: &Runner) {
        let calls = (runner.calls * runner.answers.len() as u64) as f64;
        let total = |part: fn(&Answer) -> u64| runner.answers.iter().map(part).sum::<u64>() as f64;
        let (cpu, wall) = (total(|answer| answer.cpu_ns) / calls, total(|answer| answer.wall_ns) / calls);
        if self.entrant.is_managed() {
            self.cell.push(Metric::RunTime, cpu.min(wall));
            self.cell.push(Metric::CpuTime, cpu);
        } else {
            self.cell.push(Metric::RunTime, cpu);
        }
        self.cell.push(Metric::WallTime, wall);
        self.cell.push(Metric::Calls, calls);
        if let Some(ns) = runner.answers.iter().map(|answer| Some(answer.collector?.ns)).sum::<Option<u64>>() {
            self.cell.push(Metric::GcTime, ns as f64 / calls);
            self.cell.push(Metric::RoundCollections, total(Answer::collections));
        }
        if let Some(bytes) = runner.answers.iter().filter_map(|answer| answer.arena_bytes).max() {
            self.cell.exact.insert(Metric::ArenaBytes, bytes);
        }
    }
}
