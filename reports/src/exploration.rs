//! One workload at every point of the design space: the points that no other beats, and each coordinate's effect.

use itertools::Itertools;

use crate::analysis::MAIN_METRICS;
use crate::stats;
use crate::{Cell, Contrast, Metric, Results, Workload};

#[derive(Clone, Copy)]
pub(crate) struct Exploration<'a> {
    pub workload: &'a Workload,
    pub contrasts: &'a [Contrast],
}

/// A point that was measured.
pub(crate) struct Measured<'a> {
    pub cell: &'a Cell,
    /// The other points that give its code.
    pub twins: Vec<&'a str>,
    /// Whether it is on the Pareto front: no point is as good in all three costs, and better in one.
    pub is_on_front: bool,
}

/// The ratios of a contrast's pairs.
pub(crate) struct Effect {
    pub mean: f64,
    pub lowest: f64,
    pub highest: f64,
    pub pairs: usize,
}

impl Results {
    pub(crate) fn exploration(&self) -> Option<Exploration<'_>> {
        let workload = self.workloads.iter().exactly_one().ok().filter(|_| !self.contrasts.is_empty())?;
        Some(Exploration { workload, contrasts: &self.contrasts })
    }
}

impl<'a> Exploration<'a> {
    /// Those that have all three costs, the fastest first.
    pub fn points(&self) -> Vec<Measured<'a>> {
        let cells = &self.workload.cells;
        let costs = |cell: &Cell| MAIN_METRICS.iter().map(|&metric| cell.value(metric)).collect::<Option<Vec<_>>>();
        let measured = cells.iter().filter(|cell| cell.same_code_as.is_none());
        let measured = measured.filter_map(|cell| Some((cell, costs(cell)?)));
        let measured = measured.sorted_by(|(_, a), (_, b)| a[0].total_cmp(&b[0])).collect_vec();
        let beats = |ours: &[f64], theirs: &[f64]| ours != theirs && ours.iter().zip(theirs).all(|(a, b)| a <= b);
        let points = measured.iter().map(|&(cell, ref costs)| {
            let twins = cells.iter().filter(|other| other.same_code_as.as_ref() == Some(&cell.strategy));
            Measured {
                cell,
                twins: twins.map(|twin| &*twin.strategy).collect(),
                is_on_front: !measured.iter().any(|(_, other)| beats(other, costs)),
            }
        });
        points.collect()
    }

    /// There is none if no pair has both its figures.
    pub fn effect(&self, contrast: &Contrast, metric: Metric) -> Option<Effect> {
        let value = |strategy: &str| self.workload.cell(strategy)?.value(metric).filter(|&value| value > 0.0);
        let ratios = contrast.pairs.iter().filter_map(|[before, after]| Some(value(after)? / value(before)?));
        let ratios = ratios.collect_vec();
        let (&lowest, &highest) = ratios.iter().minmax_by(|a, b| a.total_cmp(b)).into_option()?;
        Some(Effect { mean: stats::typical(&ratios)?, lowest, highest, pairs: ratios.len() })
    }
}
