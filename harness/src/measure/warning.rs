//! Reasons to doubt a cell, each with its remedy. A text holds no figure, so that a report can say it once.

use monobox_reports::{Cell, Metric, stats};

/// Below this, the cost of making a call is a noticeable part of its time.
const SHORTEST_CALL_NS: f64 = 10e3;
const WIDEST_INTERVAL: f64 = 0.10;
const WIDEST_CLOCK_GAP: f64 = 1.10;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Warning {
    #[error(
        "the time hardly grows with n, so the work may be optimized away; make the checksum depend on all of it, and pass constants through opaque()"
    )]
    DoesNotGrow,
    #[error("a call is too short for the clock (under 10 µs); raise n")]
    TooShort,
    #[error("the times are too noisy (an interval wider than ±10%); close other programs, or ask for --precision")]
    TooNoisy,
    #[error("wall time is over 10% above CPU time, so the machine was busy; close other programs")]
    BusyMachine,
    #[error("a worker was still getting faster when its warm-up ended; lower n, so that it makes more calls")]
    NotSteady,
    #[error(
        "a worker allocates but did not collect in 5 s, so its time leaves the collector out; use a smaller nursery"
    )]
    NoCollection,
    #[error("the time limit came before the precision that was asked for; raise --time-limit")]
    TimeLimit,
    #[error(
        "nothing confirms the checksum, as the interpreter is too slow at this n; add `expect` or a second strategy"
    )]
    Unconfirmed,
}

impl Warning {
    pub fn add_to(self, cell: &mut Cell) {
        add(cell, self.to_string());
    }
}

/// Adds a warning, unless the cell has it.
pub fn add(cell: &mut Cell, text: String) {
    if !cell.warnings.contains(&text) {
        cell.warnings.push(text);
    }
}

/// What a cell's rounds show. `baseline` has the run times that its ratio is over.
pub fn of_rounds(cell: &Cell, baseline: &[f64]) -> impl Iterator<Item = Warning> + use<> {
    let total = |metric| cell.rounds(metric).iter().sum::<f64>();
    let rounds = cell.rounds(Metric::RunTime).len();
    // The interval of a quick run is wide on any machine.
    let is_noisy = rounds >= super::effort::ROUNDS as usize && half_width(cell, baseline) > WIDEST_INTERVAL;
    let findings = [
        (total(Metric::RunTime) < SHORTEST_CALL_NS * rounds as f64, Warning::TooShort),
        (is_noisy, Warning::TooNoisy),
        (total(Metric::WallTime) > total(Metric::RunTime) * WIDEST_CLOCK_GAP, Warning::BusyMachine),
    ];
    findings.into_iter().filter_map(|(found, warning)| found.then_some(warning))
}

/// The half-width of the interval of a cell's run-time ratio; 0 if there is no ratio to make more precise.
pub fn half_width(cell: &Cell, baseline: &[f64]) -> f64 {
    stats::paired_ratio(cell.rounds(Metric::RunTime), baseline).map_or(0.0, |ratio| ratio.half_width())
}
