//! How well several runs of one suite agree: each run-time ratio against its median over the runs.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;
use statrs::statistics::{Data, Median};

use crate::analysis::Analysis;
use crate::document::{Block, Table};
use crate::output::terminal;
use crate::{Metric, Results};

/// Every run's mean ratio is to be this near the median.
const MEAN_TOLERANCE: f64 = 0.02;
/// And nine in ten workloads are to be this near theirs, in every run.
const WORKLOAD_TOLERANCE: f64 = 0.05;

/// `Display` gives it for a terminal.
pub struct Repeatability {
    runs: usize,
    baseline: String,
    rows: Vec<Row>,
}

struct Row {
    strategy: String,
    mean_deviation: f64,
    /// For each workload that has a ratio in every run.
    deviations: Vec<(f64, String)>,
}

impl Repeatability {
    /// There is none unless the runs are complete, measure the same, and have a ratio to compare.
    pub fn new(runs: &[Results]) -> Option<Self> {
        let strategies = |run: &Results| run.strategies.iter().map(|strategy| &strategy.name).join(",");
        let identities = runs.iter().map(|run| (&run.provenance.suite_hash, run.options.shard, strategies(run)));
        if !identities.into_iter().all_equal() || !runs.iter().all(Results::is_complete) {
            return None;
        }
        let runs = runs.iter().map(Analysis::new).collect_vec();
        let first = runs.first()?;
        let by_name = runs.iter().map(|run| run.results.workloads.iter().map(|it| (&it.name, it)).collect());
        let by_name: Vec<HashMap<_, _>> = by_name.collect();
        let row = |strategy: &str| {
            let deviations = first.results.workloads.iter().filter_map(|workload| {
                let ratios = runs.iter().zip(&by_name).map(|(run, workloads)| {
                    Some(run.ratio(workloads.get(&workload.name)?, strategy, Metric::RunTime)?.value)
                });
                Some((largest_deviation(ratios)?, workload.name.clone()))
            });
            let means = runs.iter().map(|run| {
                Some(run.mean_between(&run.averaged, (strategy, run.baseline), Metric::RunTime)?.ratio.value)
            });
            Some(Row {
                strategy: strategy.into(),
                mean_deviation: largest_deviation(means)?,
                deviations: deviations.collect(),
            })
        };
        let rows: Vec<_> = first.rivals().into_iter().filter_map(row).collect();
        (!rows.is_empty()).then(|| Self { runs: runs.len(), baseline: first.baseline.into(), rows })
    }

    pub fn held(&self) -> bool {
        self.rows.iter().all(Row::held)
    }
}

/// From the median, as a share of it.
fn largest_deviation(ratios: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let ratios: Vec<f64> = ratios.collect::<Option<_>>()?;
    let median = Data::new(ratios.clone()).median();
    ratios.iter().map(|ratio| (ratio / median - 1.0).abs()).max_by(f64::total_cmp)
}

impl Row {
    fn steady_workloads(&self) -> usize {
        self.deviations.iter().filter(|(deviation, _)| *deviation <= WORKLOAD_TOLERANCE).count()
    }

    fn held(&self) -> bool {
        self.mean_deviation <= MEAN_TOLERANCE && self.steady_workloads() * 10 >= self.deviations.len() * 9
    }
}

impl fmt::Display for Repeatability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let percent = |share: f64| format!("{:.1}%", share * 100.0);
        let caption =
            format!("Run time over {}: the furthest that {} runs lie from their median", self.baseline, self.runs);
        let steady = format!("workloads within {}", percent(WORKLOAD_TOLERANCE));
        let mut table = Table::of_words(&caption, &["strategy", "mean", &steady, "worst workload", "verdict"]);
        for row in &self.rows {
            let steady = format!("{} of {}", row.steady_workloads(), row.deviations.len());
            let worst = row.deviations.iter().max_by(|a, b| a.0.total_cmp(&b.0));
            let worst = worst.map(|(deviation, name)| format!("{name}, {}", percent(*deviation))).unwrap_or_default();
            let verdict = if row.held() { "held" } else { "FAILED" };
            table.push(&[&row.strategy, &percent(row.mean_deviation), &steady, &worst, verdict], []);
        }
        let rule =
            format!("A strategy holds with its mean within {}, and nine in ten {steady}.", percent(MEAN_TOLERANCE));
        out.write_str(&terminal::render(&[Block::Table(table), Block::Text(rule)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cell, Strategy, Workload};

    /// Five runs of ten workloads at a ratio of 2. In the last run, the first `off` are `factor` times that.
    fn five_runs(off: usize, factor: f64) -> Repeatability {
        let cell = |strategy, ns| Cell { samples: [(Metric::RunTime, vec![ns; 3])].into(), ..Cell::new(strategy) };
        let run = |run: usize| {
            let workloads = (0..10).map(|index| {
                let erased = if run == 4 && index < off { 2e6 * factor } else { 2e6 };
                Workload {
                    name: format!("w{index}"),
                    cells: vec![cell("mono", 1e6), cell("erased", erased)],
                    ..Workload::default()
                }
            });
            let strategies = ["mono", "erased"].map(|name| Strategy { name: name.into(), ..Strategy::default() });
            Results { strategies: strategies.into(), workloads: workloads.collect(), ..Results::default() }
        };
        Repeatability::new(&(0..5).map(run).collect_vec()).unwrap()
    }

    #[test]
    fn one_workload_in_ten_may_stray() {
        let runs = five_runs(1, 1.1);
        assert!(runs.held());
        assert_eq!(runs.rows[0].steady_workloads(), 9);
        assert!((runs.rows[0].mean_deviation - (1.1f64.powf(0.1) - 1.0)).abs() < 1e-9);
    }

    #[test]
    fn two_strays_or_a_shifted_mean_fail() {
        assert!(!five_runs(2, 1.06).held());
        assert!(!five_runs(10, 1.03).held());
    }
}
