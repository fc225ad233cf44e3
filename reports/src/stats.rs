//! Statistics on plain numbers. Where a result is undefined it is `None`, never NaN or infinite.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};

/// The chance of a false alarm: intervals cover 95%.
const ALPHA: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    /// The 95% interval. An exact ratio has none, and nor has one from a single round.
    pub interval: Option<(f64, f64)>,
    noise: Option<Noise>,
}

/// The uncertainty of a mean of logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Noise {
    variance: f64,
    freedom: f64,
}

impl Noise {
    /// The noise of the mean of a sample. One value has none.
    fn of_mean(logs: &[f64]) -> Option<Self> {
        let count = logs.len() as f64;
        (logs.len() > 1).then(|| Self { variance: logs.variance() / count, freedom: count - 1.0 })
    }

    /// The noise of a sum of independent terms, with Welch and Satterthwaite's degrees of freedom.
    fn of_sum(terms: &[Noise]) -> Self {
        let variance: f64 = terms.iter().map(|term| term.variance).sum();
        let spread: f64 = terms.iter().map(|term| (term.variance / variance).powi(2) / term.freedom).sum();
        Self { variance, freedom: if variance > 0.0 { spread.recip() } else { 1.0 } }
    }

    fn distribution(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.freedom).expect("two rounds give a degree of freedom")
    }
}

impl Ratio {
    fn new(value: f64, noise: Option<Noise>) -> Self {
        let factor = |noise: Noise| (noise.distribution().inverse_cdf(1.0 - ALPHA / 2.0) * noise.variance.sqrt()).exp();
        let interval = noise.map(factor).map(|factor| (value / factor, value * factor));
        Self { value, interval: interval.filter(|(low, high)| low.is_normal() && high.is_normal()), noise }
    }

    pub(crate) fn exact(value: f64, baseline: f64) -> Option<Self> {
        (baseline > 0.0).then(|| Self::new(value / baseline, None))
    }

    /// Whether it is told apart from 1.
    pub fn differs(&self) -> bool {
        let (low, high) = self.bounds();
        low > 1.0 || high < 1.0
    }

    /// Whether it has an interval, and that holds 1.
    pub(crate) fn is_undetected(&self) -> bool {
        self.interval.is_some() && !self.differs()
    }

    /// How far the interval reaches above the value: 0.01 is 1%. Infinite where there is no interval.
    pub fn half_width(&self) -> f64 {
        self.interval.map_or(f64::INFINITY, |(_, high)| high / self.value - 1.0)
    }

    /// The interval, or else the value twice.
    pub(crate) fn bounds(&self) -> (f64, f64) {
        self.interval.unwrap_or((self.value, self.value))
    }

    /// The geometric mean of positive ratios that were measured apart.
    ///
    /// The interval covers their noise, and not the choice of what was measured.
    pub(crate) fn mean(ratios: &[Ratio]) -> Option<Self> {
        let value = typical(&ratios.iter().map(|ratio| ratio.value).collect_vec())?;
        let share = |noise: Noise| Noise { variance: noise.variance / (ratios.len() as f64).powi(2), ..noise };
        let terms: Option<Vec<_>> = ratios.iter().map(|ratio| ratio.noise.map(share)).collect();
        Some(Self::new(value, terms.as_deref().map(Noise::of_sum)))
    }

    /// The geometric mean of positive values, with a t-interval that takes them for a sample of their kind.
    pub(crate) fn of_sample(values: &[f64]) -> Option<Self> {
        Some(Self::new(typical(values)?, Noise::of_mean(&values.iter().map(|value| value.ln()).collect_vec())))
    }

    /// This ratio over one that was measured apart.
    pub(crate) fn over(&self, other: &Ratio) -> Option<Self> {
        let noise = self.noise.zip(other.noise).map(|(ours, theirs)| Noise::of_sum(&[ours, theirs]));
        (other.value > 0.0).then(|| Self::new(self.value / other.value, noise))
    }

    /// Whether it has an interval, and that lies wholly inside a factor of `1 + tolerance` around 1.
    pub(crate) fn is_inside(&self, tolerance: f64) -> bool {
        self.interval.is_some_and(|(low, high)| high.max(low.recip()) <= 1.0 + tolerance)
    }

    /// The smallest alpha whose interval lies wholly outside a factor of `1 + tolerance` around 1.
    pub(crate) fn p_outside(&self, tolerance: f64) -> f64 {
        let excess = self.value.ln().abs() - tolerance.ln_1p();
        match self.noise {
            Some(noise) if excess > 0.0 && noise.variance == 0.0 => 0.0,
            Some(noise) if excess > 0.0 => 2.0 * noise.distribution().sf(excess / noise.variance.sqrt()),
            _ => 1.0,
        }
    }
}

/// The geometric mean of the ratios of the rounds, with a t-interval on their logarithms.
///
/// There is none if a time was too short to measure.
pub fn paired_ratio(samples: &[f64], baseline: &[f64]) -> Option<Ratio> {
    let logs = samples.iter().zip(baseline).map(|(sample, baseline)| (sample / baseline).ln()).collect_vec();
    if logs.is_empty() || !logs.iter().all(|log| log.is_finite()) {
        return None;
    }
    let noise = Noise::of_mean(&logs);
    Some(Ratio::new(logs.mean().exp(), noise))
}

/// The geometric mean, so that values agree with ratios; the arithmetic one if a sample is zero.
pub(crate) fn typical(samples: &[f64]) -> Option<f64> {
    match samples {
        [] => None,
        _ if samples.iter().all_equal() => Some(samples[0]),
        _ if samples.contains(&0.0) => Some(samples.mean()),
        _ => Some(samples.geometric_mean()),
    }
}

/// Between two middle ratios it is their geometric mean, so that inverting the ratios inverts it.
pub(crate) fn median(ratios: &[f64]) -> Option<f64> {
    let sorted = ratios.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    typical(&sorted[sorted.len().checked_sub(1)? / 2..=sorted.len() / 2])
}

/// Holm's step-down test: which hypotheses are rejected, with one 5% chance of a false alarm among all.
pub(crate) fn holm(p_values: &[f64]) -> Vec<bool> {
    let mut rejected = vec![false; p_values.len()];
    let ascending = p_values.iter().enumerate().sorted_by(|a, b| a.1.total_cmp(b.1));
    for (rank, (index, &p)) in ascending.enumerate() {
        if p >= ALPHA / (p_values.len() - rank) as f64 {
            break;
        }
        rejected[index] = true;
    }
    rejected
}

/// A least-squares line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    pub slope: f64,
    /// Pearson's, which a level line lacks.
    pub correlation: Option<f64>,
}

pub(crate) fn fit(points: &[(f64, f64)]) -> Option<Fit> {
    let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let covariance = xs.iter().covariance(ys.iter());
    let (x_variance, y_variance) = (xs.variance(), ys.variance());
    let correlation = (y_variance > 0.0).then(|| covariance / (x_variance * y_variance).sqrt());
    (x_variance > 0.0).then(|| Fit { slope: covariance / x_variance, correlation })
}

/// Spearman's rank correlation, of three points or more.
pub(crate) fn rank_correlation(points: &[(f64, f64)]) -> Option<f64> {
    let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let ranks = |values| Data::new(values).ranks(RankTieBreaker::Average);
    let ranked = ranks(xs).into_iter().zip(ranks(ys)).collect_vec();
    fit(&ranked).filter(|_| points.len() >= 3)?.correlation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(actual: f64, expected: f64) {
        assert!((actual - expected).abs() < 1e-4, "{actual} is not {expected}");
    }

    /// A ratio whose rounds have these logarithms.
    fn of_logs(logs: &[f64]) -> Ratio {
        paired_ratio(&logs.iter().map(|log| log.exp()).collect_vec(), &vec![1.0; logs.len()]).unwrap()
    }

    #[test]
    fn interval_is_students_on_the_logarithms() {
        // The standard error is 0.1 / sqrt(3), and the quantile for two degrees of freedom is 4.30265.
        let ratio = of_logs(&[0.1, 0.2, 0.3]);
        assert_near(ratio.value.ln(), 0.2);
        assert_near(ratio.bounds().0.ln(), 0.2 - 0.24841);
        assert_near(ratio.bounds().1.ln(), 0.2 + 0.24841);
        assert!(!ratio.differs());
    }

    #[test]
    fn pairing_cancels_a_drifting_machine() {
        let ratio = paired_ratio(&[2.0, 20.0, 200.0], &[1.0, 10.0, 100.0]).unwrap();
        assert_near(ratio.value, 2.0);
        assert_near(ratio.half_width(), 0.0);
    }

    #[test]
    fn equal_single_and_zero_samples_give_no_nan() {
        assert_eq!(paired_ratio(&[5.0; 4], &[5.0; 4]).unwrap().interval, Some((1.0, 1.0)));
        assert_eq!(paired_ratio(&[5.0], &[4.0]).unwrap().interval, None);
        assert_eq!(paired_ratio(&[0.0, 1.0], &[1.0, 1.0]), None);
        assert_eq!(paired_ratio(&[1.0, 1.0], &[0.0, 1.0]), None);
        assert_eq!(paired_ratio(&[], &[]), None);
        assert_eq!(Ratio::mean(&[of_logs(&[0.0, 0.0]); 2]).unwrap().interval, Some((1.0, 1.0)));
    }

    #[test]
    fn interval_of_a_mean_covers_noise_and_not_the_spread_of_workloads() {
        // Two terms of variance 0.01 / 3, each halved; four degrees of freedom give the quantile 2.77645.
        let mean = Ratio::mean(&[of_logs(&[0.1, 0.2, 0.3]), of_logs(&[3.1, 3.2, 3.3])]).unwrap();
        assert_near(mean.value.ln(), 1.7);
        assert_near(mean.bounds().1.ln() - 1.7, 2.77645 * (0.01f64 / 6.0).sqrt());
    }

    #[test]
    fn p_is_alpha_where_the_interval_touches_the_tolerance() {
        let ratio = of_logs(&[0.50, 0.52, 0.55, 0.49]);
        assert_near(ratio.p_outside(ratio.bounds().0 - 1.0), ALPHA);
        assert_eq!(ratio.p_outside(1.0), 1.0);
    }

    #[test]
    fn holm_steps_down_and_stops_at_the_first_that_stands() {
        assert_eq!(holm(&[0.04, 0.01, 0.02]), [true, true, true]);
        assert_eq!(holm(&[0.04, 0.01, 0.03]), [false, true, false]);
    }

    #[test]
    fn fit_needs_two_different_values() {
        assert_near(fit(&[(1.0, 13.0), (2.0, 16.0), (10.0, 40.0)]).unwrap().slope, 3.0);
        assert_eq!(fit(&[(1.0, 2.0), (1.0, 3.0)]), None);
        assert_eq!(fit(&[(1.0, 2.0)]), None);
        assert_eq!(fit(&[(1.0, 2.0), (2.0, 2.0)]), Some(Fit { slope: 0.0, correlation: None }));
    }

    #[test]
    fn rank_correlation_sees_order_only_and_averages_ties() {
        assert_near(rank_correlation(&[(1.0, 1.0), (2.0, 50.0), (3.0, 51.0)]).unwrap(), 1.0);
        assert_near(rank_correlation(&[(1.0, 3.0), (2.0, 2.0), (3.0, 2.0)]).unwrap(), -0.86603);
        assert_eq!(rank_correlation(&[(1.0, 1.0), (2.0, 2.0)]), None);
    }
}
