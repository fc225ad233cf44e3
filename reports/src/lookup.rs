//! Finding things in results: cells, their values, and the ratio of two of them.

use std::borrow::Cow;
use std::collections::HashSet;

use itertools::Itertools;

use crate::stats::{self, Ratio};

use crate::{Cell, Metric, Rebuild, Results, Source, Status, Strategy, Sweep, SweepPoint, Workload};

/// Anything that was measured: a workload, its waterfall, a point of a sweep or a rebuild.
#[derive(Default)]
pub(crate) struct Program<'a> {
    pub kind: &'static str,
    pub name: String,
    pub cells: Vec<&'a Cell>,
    /// The strategies that were planned for it and have no cell.
    pub unmeasured: Vec<&'a str>,
    pub n: i64,
    pub checksum: Option<i64>,
    pub sources: &'a [Source],
}

impl<'a> Program<'a> {
    /// The kind of a workload's own cells.
    pub const WORKLOAD: &'static str = "workload";

    pub fn cell(&self, strategy: &str) -> Option<&'a Cell> {
        self.cells.iter().copied().find(|cell| cell.strategy == strategy)
    }

    /// Whether both are the same work, so that their exact figures must be equal.
    pub fn is_same_as(&self, other: &Program) -> bool {
        let [ours, theirs] =
            [self, other].map(|it| it.sources.iter().map(|source| &source.text).collect::<HashSet<_>>());
        self.n == other.n && ours == theirs
    }
}

impl Results {
    pub fn strategy(&self, name: &str) -> Option<&Strategy> {
        self.strategies.iter().find(|strategy| strategy.name == name)
    }

    pub fn workload(&self, name: &str) -> Option<&Workload> {
        self.workloads.iter().find(|workload| workload.name == name)
    }

    /// Whether nothing failed and nothing is missing. A refusal is a result.
    pub fn is_complete(&self) -> bool {
        let is_settled = |cell: &&Cell| matches!(cell.status, Status::Ok | Status::Refused);
        let is_whole = |program: &Program| program.unmeasured.is_empty() && program.cells.iter().all(is_settled);
        self.missing_shards.is_empty()
            && self.programs().iter().all(is_whole)
            && self.peer_runs.iter().all(Results::is_complete)
    }

    pub(crate) fn is_peer(&self, strategy: &str) -> bool {
        self.strategy(strategy).is_some_and(|strategy| strategy.peer.is_some())
    }

    /// A peer's version.
    pub(crate) fn toolchain(&self, strategy: &str) -> Option<&str> {
        Some(&self.strategy(strategy)?.peer.as_ref()?.version)
    }

    pub(crate) fn programs(&self) -> Vec<Program<'_>> {
        let listed = self.strategies.iter().map(|strategy| &*strategy.name).collect_vec();
        let own = self.workloads.iter().map(|workload| Program {
            unmeasured: listed.iter().copied().filter(|name| workload.cell(name).is_none()).collect(),
            ..workload.program()
        });
        let explained = self.workloads.iter().filter(|workload| !workload.waterfall.is_empty());
        let waterfalls = explained.map(|workload| Program {
            kind: "waterfall",
            name: format!("waterfall of {}", workload.name),
            cells: workload.waterfall.iter().map(|step| &step.cell).collect(),
            checksum: None,
            ..workload.program()
        });
        let mut programs = own.chain(waterfalls).collect_vec();
        for sweep in &self.sweeps {
            let measured = sweep.strategies();
            let planned = if measured.is_empty() { &listed } else { &measured };
            programs.extend(sweep.points.iter().map(|point| Program {
                kind: "sweep",
                name: format!("{} = {}", sweep.name, point.value),
                cells: point.cells.iter().collect(),
                unmeasured: planned.iter().copied().filter(|name| point.cell(name).is_none()).collect(),
                n: point.n,
                checksum: point.checksum,
                sources: &point.sources,
            }));
        }
        programs.extend(self.rebuilds.iter().map(|rebuild| Program {
            kind: "rebuild",
            name: format!("rebuild of {}", rebuild.name()),
            cells: vec![&rebuild.cell],
            n: rebuild.units.into(),
            ..Program::default()
        }));
        programs
    }

    /// `cell` over `baseline`. Against a peer, compile time is a whole process on both sides.
    pub(crate) fn ratio(&self, cell: &Cell, baseline: &Cell, metric: Metric) -> Option<Ratio> {
        let has_peer = self.is_peer(&cell.strategy) || self.is_peer(&baseline.strategy);
        cell.over(baseline, if has_peer && metric == Metric::CompileTime { Metric::ProcessCompileTime } else { metric })
    }
}

impl Workload {
    pub(crate) fn program(&self) -> Program<'_> {
        let Self { name, n, checksum, sources, cells, .. } = self;
        let (name, cells) = (name.clone(), cells.iter().collect());
        Program { kind: Program::WORKLOAD, name, cells, unmeasured: Vec::new(), n: *n, checksum: *checksum, sources }
    }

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
