//! Finding things in results: cells, their values, and the ratio of two of them.

use std::borrow::Cow;

use itertools::Itertools;

use crate::stats::{self, Ratio};
use crate::text::number;
use crate::{Cell, Metric, Rebuild, Results, Status, Strategy, Sweep, SweepPoint, Workload};

/// Anything that was measured: a workload, its waterfall, a point of a sweep or a rebuild.
pub(crate) struct Program<'a> {
    pub kind: &'static str,
    pub name: String,
    pub cells: Vec<&'a Cell>,
    /// The workload, if these are its own cells.
    pub workload: Option<&'a Workload>,
}

impl Results {
    pub fn strategy(&self, name: &str) -> Option<&Strategy> {
        self.strategies.iter().find(|strategy| strategy.name == name)
    }

    /// Whether nothing failed and nothing is missing. A refusal is a result.
    pub fn is_complete(&self) -> bool {
        let is_settled = |cell: &&Cell| matches!(cell.status, Status::Ok | Status::Refused);
        self.missing_shards.is_empty()
            && self.workloads.iter().all(|workload| self.unmeasured(workload).is_empty())
            && self.programs().iter().all(|program| program.cells.iter().all(is_settled))
    }

    /// The strategies that have no cell.
    pub(crate) fn unmeasured(&self, workload: &Workload) -> Vec<&str> {
        self.strategies.iter().map(|strategy| &*strategy.name).filter(|name| workload.cell(name).is_none()).collect()
    }

    pub(crate) fn is_peer(&self, strategy: &str) -> bool {
        self.strategy(strategy).is_some_and(|strategy| strategy.peer.is_some())
    }

    pub(crate) fn programs(&self) -> Vec<Program<'_>> {
        let mut programs = Vec::new();
        let mut add = |kind, name, cells, workload| programs.push(Program { kind, name, cells, workload });
        for workload in &self.workloads {
            add("workload", workload.name.clone(), workload.cells.iter().collect(), Some(workload));
        }
        for workload in self.workloads.iter().filter(|workload| !workload.waterfall.is_empty()) {
            let cells = workload.waterfall.iter().map(|step| &step.cell).collect();
            add("waterfall", format!("{} (waterfall)", workload.name), cells, None);
        }
        for sweep in &self.sweeps {
            for point in &sweep.points {
                add("sweep", format!("{} = {}", sweep.name, number(point.value)), point.cells.iter().collect(), None);
            }
        }
        for rebuild in &self.rebuilds {
            add("rebuild", format!("rebuild of {}", rebuild.name()), vec![&rebuild.cell], None);
        }
        programs
    }

    /// `cell` over `baseline`. Against a peer, compile time is a whole process on both sides.
    pub(crate) fn ratio(&self, cell: &Cell, baseline: &Cell, metric: Metric) -> Option<Ratio> {
        let has_peer = self.is_peer(&cell.strategy) || self.is_peer(&baseline.strategy);
        cell.over(baseline, if has_peer && metric == Metric::CompileTime { Metric::ProcessCompileTime } else { metric })
    }
}

impl Workload {
    pub fn cell(&self, strategy: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.strategy == strategy)
    }
}

impl Sweep {
    pub(crate) fn strategies(&self) -> Vec<&str> {
        let names = self.points.iter().flat_map(|point| &point.cells).map(|cell| cell.strategy.as_str());
        names.unique().collect()
    }
}

impl SweepPoint {
    pub(crate) fn cell(&self, strategy: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.strategy == strategy)
    }
}

impl Rebuild {
    pub(crate) fn name(&self) -> String {
        match &self.mode {
            Some(mode) => format!("{} -T {mode}", self.cell.strategy),
            None => self.cell.strategy.clone(),
        }
    }
}

impl Status {
    pub(crate) fn of(cell: Option<&Cell>) -> Self {
        cell.map_or(Self::Missing, |cell| cell.status)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Refused => "refused",
            Self::Failed => "failed",
            Self::Missing => "missing",
        }
    }
}

impl Cell {
    /// The stored samples of a metric, whatever the status.
    pub fn rounds(&self, metric: Metric) -> &[f64] {
        self.samples.get(&metric).map_or(&[], Vec::as_slice)
    }

    /// The exact value, or else the typical one over the rounds.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.exact_value(metric).or_else(|| stats::typical(&self.reported_rounds(metric)))
    }

    pub(crate) fn over(&self, baseline: &Cell, metric: Metric) -> Option<Ratio> {
        match (self.exact_value(metric), baseline.exact_value(metric)) {
            (Some(value), Some(baseline)) => Ratio::exact(value, baseline),
            _ => stats::paired_ratio(&self.reported_rounds(metric), &baseline.reported_rounds(metric)),
        }
    }

    fn exact_value(&self, metric: Metric) -> Option<f64> {
        self.exact.get(&metric).filter(|_| self.status == Status::Ok).map(|&value| value as f64)
    }

    /// The samples that figures may be made from, derived ones too.
    pub(crate) fn reported_rounds(&self, metric: Metric) -> Cow<'_, [f64]> {
        match metric {
            _ if self.status != Status::Ok => Cow::Borrowed(&[]),
            Metric::BackEndTime => {
                let pairs = self.rounds(Metric::CompileTime).iter().zip(self.rounds(Metric::FrontEndTime));
                pairs.map(|(whole, front_end)| (whole - front_end).max(0.0)).collect()
            }
            _ => Cow::Borrowed(self.rounds(metric)),
        }
    }
}
