//! Results seen against one baseline: ratios, their means over workloads, and the course of a sweep.

use indexmap::IndexSet;
use itertools::Itertools;

use crate::means::Mean;
use crate::stats::{self, Fit, Ratio};
use crate::tiers::Tier;
use crate::{Error, Metric, Results, Status, Sweep, Workload};

/// The three costs that every comparison gives.
pub(crate) const MAIN_METRICS: [Metric; 3] = [Metric::RunTime, Metric::CompileTime, Metric::BinarySize];

/// The two strategies that the project is about, which are compared first.
pub(crate) const MONO: &str = "mono";
pub(crate) const ERASED: &str = "erased";

#[derive(Clone)]
pub(crate) struct Analysis<'a> {
    pub results: &'a Results,
    pub baseline: &'a str,
    /// The strategy that lists start with. It stays when the page's reader changes the baseline.
    pub first: &'a str,
    pub labels: &'a [(String, String)],
    /// Of the strategies that were checked against their languages.
    pub typical_errors: Vec<(&'a str, f64)>,
    /// The workloads that enter the means.
    pub averaged: Vec<&'a Workload>,
    /// The same workloads: the applications first, and the kernels apart.
    pub tiers: Vec<Tier<'a>>,
    /// Every strategy that the results name. Its place here decides its colour.
    pub all_strategies: IndexSet<&'a str>,
}

impl<'a> Analysis<'a> {
    /// Against the first strategy.
    pub fn new(results: &'a Results) -> Self {
        let listed = results.strategies.iter().map(|strategy| strategy.name.as_str());
        let all_strategies: IndexSet<_> = listed.chain(results.sweeps.iter().flat_map(Sweep::strategies)).collect();
        let (averaged, tiers) = (results.averaged(), results.tiers());
        let baseline = *all_strategies.first().unwrap_or(&"");
        let (labels, typical_errors) = (&[], Vec::new());
        Self { results, baseline, first: baseline, labels, typical_errors, averaged, tiers, all_strategies }
    }

    pub fn against(self, baseline: &str) -> Result<Self, Error> {
        match self.all_strategies.get(baseline) {
            Some(baseline) => Ok(Self { baseline, first: baseline, ..self }),
            None => Err(Error::UnknownBaseline { name: baseline.into(), known: self.all_strategies.iter().join(", ") }),
        }
    }

    /// The strategies that the workloads ran under: the first, its classic rival, and then the rest.
    pub fn strategies(&self) -> Vec<&'a str> {
        let names = self.results.strategies.iter().map(|strategy| strategy.name.as_str());
        names.sorted_by_key(|&name| (name != self.first, name != MONO && name != ERASED)).collect()
    }

    /// The strategies without the baseline.
    pub fn rivals(&self) -> Vec<&'a str> {
        self.strategies().into_iter().filter(|&name| name != self.baseline).collect()
    }

    pub fn is_just_in_time(&self, strategy: &str) -> bool {
        self.results.strategy(strategy).is_some_and(|strategy| strategy.just_in_time)
    }

    pub fn ratio(&self, workload: &Workload, strategy: &str, metric: Metric) -> Option<Ratio> {
        self.ratio_between(workload, (strategy, self.baseline), metric)
    }

    pub fn ratio_between(&self, workload: &Workload, (over, under): (&str, &str), metric: Metric) -> Option<Ratio> {
        self.results.ratio(workload.cell(over)?, workload.cell(under)?, metric)
    }

    /// What a workload is shown against: the baseline, or if that refuses it the first strategy that ran it.
    pub fn baseline_of(&self, workload: &Workload) -> &'a str {
        let status = |strategy| Status::of(workload.cell(strategy));
        let stand_in = self.all_strategies.iter().find(|&&strategy| status(strategy) == Status::Ok);
        stand_in.filter(|_| status(self.baseline) == Status::Refused).unwrap_or(&self.baseline)
    }

    /// The workloads of the headline: the applications, or without any all that enter the means.
    pub fn leading(&self) -> &[&'a Workload] {
        self.tiers.first().map_or(&[], |tier| &tier.workloads)
    }

    /// The tiers that have a mean of the metric. Beside applications, kernels tell only of run time.
    pub fn tiers_of(&self, metric: Metric) -> &[Tier<'a>] {
        if metric == Metric::RunTime { &self.tiers } else { &self.tiers[..self.tiers.len().min(1)] }
    }

    /// Over the workloads of the headline.
    pub fn mean(&self, strategy: &str, metric: Metric) -> Option<Mean<'a>> {
        self.mean_over(self.tiers.first()?, strategy, metric)
    }

    pub fn mean_over(&self, tier: &Tier<'a>, strategy: &str, metric: Metric) -> Option<Mean<'a>> {
        self.mean_between(&tier.workloads, (strategy, self.baseline), metric)
    }

    pub fn mean_between(&self, workloads: &[&'a Workload], pair: (&str, &str), metric: Metric) -> Option<Mean<'a>> {
        let ratios = workloads.iter().filter_map(|&it| Some((it, self.ratio_between(it, pair, metric)?)));
        Mean::of(&ratios.collect_vec())
    }

    /// The workloads that enter the means, by group.
    pub fn groups(&self) -> Vec<(&'a str, Vec<&'a Workload>)> {
        let groups = self.averaged.iter().copied().into_group_map_by(|&workload| workload.group_name());
        groups.into_iter().sorted_by_key(|(name, _)| *name).collect()
    }

    /// What the ratios of a sweep are taken against.
    pub fn sweep_baseline(&self, sweep: &'a Sweep) -> &'a str {
        sweep.strategies().into_iter().find_or_first(|&name| name == self.baseline).unwrap_or(self.baseline)
    }

    /// How far a strategy lies above the baseline, at each point of a sweep that tells them apart, in rising order.
    pub fn gaps(&self, sweep: &'a Sweep, strategy: &str, metric: Metric) -> Vec<(f64, f64)> {
        let baseline = self.sweep_baseline(sweep);
        let gaps = sweep.points.iter().filter_map(|point| {
            let baseline = point.cell(baseline)?;
            let ratio = self.results.ratio(point.cell(strategy)?, baseline, metric).filter(Ratio::differs)?;
            Some((point.value, (ratio.value - 1.0) * baseline.value(metric)?))
        });
        gaps.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect()
    }

    /// Where a strategy and the baseline change places, interpolated between points that tell them apart.
    pub fn crossings(&self, sweep: &'a Sweep, strategy: &str, metric: Metric) -> Vec<f64> {
        let neighbours = self.gaps(sweep, strategy, metric).into_iter().tuple_windows();
        let crossed = neighbours.filter(|((_, before), (_, after))| before * after < 0.0);
        crossed.map(|((from, before), (to, after))| from + (to - from) * before / (before - after)).collect()
    }
}

impl Sweep {
    /// The metric at each value that was measured, in rising order.
    pub(crate) fn curve(&self, strategy: &str, metric: Metric) -> Vec<(f64, Option<f64>)> {
        let points = self.points.iter().sorted_by(|a, b| a.value.total_cmp(&b.value));
        points.map(|point| (point.value, point.cell(strategy).and_then(|cell| cell.value(metric)))).collect()
    }

    pub(crate) fn fit(&self, strategy: &str, metric: Metric) -> Option<Fit> {
        stats::fit(&self.curve(strategy, metric).into_iter().filter_map(|(x, y)| Some((x, y?))).collect_vec())
    }
}
