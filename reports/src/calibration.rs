//! What a real toolchain pays for its generics, beside what a strategy predicts.
//!
//! The real cost is a peer over its expansion, and the prediction is the strategy that the peer stands beside over the
//! one that its expansion does. All four cells come from the same rounds.

use itertools::Itertools;

use crate::stats::{self, Ratio};
use crate::{Metric, Results, Workload};

/// How near a strategy's run-time ratios come to those of the language that it is modelled on.
#[derive(Clone, Debug, PartialEq)]
pub struct Accuracy {
    pub peer: String,
    /// The strategy, or the variant that models the peer.
    pub predictor: String,
    /// The geometric mean of the larger of predicted/real and real/predicted.
    pub typical_error: f64,
    pub workloads: usize,
}

/// A peer and its expansion.
pub(crate) struct Pair<'a> {
    pub run: &'a Results,
    pub generic: &'a str,
    pub expanded: &'a str,
    /// The strategies, and then the variants that model the peers, where they were measured.
    pub predictors: Vec<Predictor<'a>>,
}

/// The two of ours whose ratio stands for that of a [`Pair`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Predictor<'a> {
    pub strategy: &'a str,
    pub baseline: &'a str,
}

/// One workload's two ratios.
#[derive(Clone, Copy)]
pub(crate) struct Prediction<'a> {
    pub workload: &'a Workload,
    pub real: Ratio,
    pub predicted: Ratio,
}

/// Predictions taken together. The means are geometric.
pub(crate) struct Agreement<'a> {
    pub real: Ratio,
    pub predicted: Ratio,
    pub typical_error: f64,
    pub rank_correlation: Option<f64>,
    pub worst: Prediction<'a>,
    pub count: usize,
}

impl Results {
    /// For the strategy itself and then for the variant that models its language. Empty where it is not checked.
    pub fn accuracy(&self, strategy: &str) -> Vec<Accuracy> {
        let is_its_own = |pair: &Pair| pair.run.beside(pair.generic) == Some(strategy);
        let Some(pair) = self.calibrations().into_iter().find(is_its_own) else { return Vec::new() };
        let of = |&predictor: &Predictor| {
            let Agreement { typical_error, count, .. } = pair.agreement(predictor, Metric::RunTime)?;
            let (peer, predictor) = (pair.generic.to_owned(), predictor.strategy.to_owned());
            Some(Accuracy { peer, predictor, typical_error, workloads: count })
        };
        pair.predictors.iter().filter_map(of).collect()
    }

    /// Those of this run, and of the runs with peers that were merged into it.
    pub(crate) fn calibrations(&self) -> Vec<Pair<'_>> {
        let pairs = self.runs_with_peers().flat_map(|run| run.strategies.iter().map(move |it| (run, &it.name)));
        pairs.filter_map(|(run, name)| Pair::of(run, name)).collect()
    }
}

impl<'a> Pair<'a> {
    fn of(run: &'a Results, expanded: &'a str) -> Option<Self> {
        let generic = run.peer(expanded)?.expansion_of.as_deref()?;
        let (strategy, baseline) = (run.beside(generic)?, run.beside(expanded)?);
        let variant = |peer| run.peer(peer)?.modelled_by.as_deref();
        let modelled = Predictor {
            strategy: variant(generic).unwrap_or(strategy),
            baseline: variant(expanded).unwrap_or(baseline),
        };
        let is_measured = |it: &Predictor| run.strategy(it.strategy).and(run.strategy(it.baseline)).is_some();
        let predictors =
            [Predictor { strategy, baseline }, modelled].into_iter().dedup().filter(is_measured).collect_vec();
        (!predictors.is_empty()).then_some(Pair { run, generic, expanded, predictors })
    }

    /// The size of bytecode says nothing of machine code.
    pub fn metrics(&self) -> &'static [Metric] {
        if self.run.is_bytecode(self.generic) { &[Metric::RunTime] } else { &[Metric::RunTime, Metric::CodeSize] }
    }

    pub fn real(&self, workload: &Workload, metric: Metric) -> Option<Ratio> {
        self.run.positive_ratio(workload, (self.generic, self.expanded), metric)
    }

    pub fn prediction(&self, workload: &'a Workload, predictor: Predictor, metric: Metric) -> Option<Prediction<'a>> {
        let predicted = self.run.positive_ratio(workload, (predictor.strategy, predictor.baseline), metric)?;
        Some(Prediction { workload, real: self.real(workload, metric)?, predicted })
    }

    /// For the workloads that enter means, or for all in a run that has none of those.
    pub fn predictions(&self, predictor: Predictor, metric: Metric) -> Vec<Prediction<'a>> {
        let of = |workloads: Vec<&'a Workload>| {
            workloads.into_iter().filter_map(|it| self.prediction(it, predictor, metric)).collect_vec()
        };
        let averaged = of(self.run.averaged());
        if averaged.is_empty() { of(self.run.workloads.iter().collect()) } else { averaged }
    }

    pub fn agreement(&self, predictor: Predictor, metric: Metric) -> Option<Agreement<'a>> {
        Agreement::of(&self.predictions(predictor, metric))
    }
}

impl Predictor<'_> {
    pub fn name(self) -> String {
        format!("{} / {}", self.strategy, self.baseline)
    }
}

impl Prediction<'_> {
    /// At least 1.
    pub fn error(&self) -> f64 {
        let ratio = self.predicted.value / self.real.value;
        ratio.max(ratio.recip())
    }
}

impl<'a> Agreement<'a> {
    pub fn of(predictions: &[Prediction<'a>]) -> Option<Self> {
        let mean = |side: fn(&Prediction) -> Ratio| Ratio::mean(&predictions.iter().map(side).collect_vec());
        let points = predictions.iter().map(|it| (it.predicted.value, it.real.value)).collect_vec();
        Some(Agreement {
            real: mean(|it| it.real)?,
            predicted: mean(|it| it.predicted)?,
            typical_error: stats::typical(&predictions.iter().map(Prediction::error).collect_vec())?,
            // Any two points lie on a line.
            rank_correlation: stats::rank_correlation(&points).filter(|_| points.len() > 2),
            worst: *predictions.iter().max_by(|a, b| a.error().total_cmp(&b.error()))?,
            count: predictions.len(),
        })
    }
}
