//! The arguments that steer the sampler, and their defaults.

use monobox_reports::Options;

use crate::measure::effort::{ABRIDGED_ROUNDS, QUICK_ROUNDS, ROUNDS};

const SEED: u64 = 1;
pub const TIMEOUT_SECONDS: f64 = 60.0;
const TIME_LIMIT_SECONDS: f64 = 60.0;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Sampling")]
pub struct SamplingArgs {
    /// Three short rounds, for a first look and not for publication
    #[arg(long)]
    pub quick: bool,
    /// Sample until every run-time interval is this narrow, such as 1%
    #[arg(long, value_name = "PERCENT", value_parser = positive_percentage, conflicts_with = "quick")]
    pub precision: Option<f64>,
    /// With --precision, the longest that one workload is sampled [default: 60]
    #[arg(long, value_name = "SECS", value_parser = seconds, requires = "precision")]
    pub time_limit: Option<f64>,
    /// Exactly this many rounds, instead of ten or more
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=10_000))]
    #[arg(conflicts_with_all = ["quick", "precision"])]
    pub rounds: Option<u32>,
    /// Time one compile of each large program and none of the others, for when the peers' compilers take too long
    #[arg(long)]
    pub few_compiles: bool,
    /// Seeds the order of the workers and the layout of their code [default: 1]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Fail a cell whose compiler or worker gives no answer for this long [default: 60]
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    pub timeout: Option<f64>,
}

impl SamplingArgs {
    pub fn options(&self) -> Options {
        self.over(&Options { seed: SEED, timeout_seconds: TIMEOUT_SECONDS, ..Options::default() })
    }

    /// These arguments, with `defaults` for those that were not given.
    pub fn over(&self, defaults: &Options) -> Options {
        let quick = self.quick || defaults.quick;
        let precision = self.precision.or(defaults.precision);
        let abridged = defaults.abridged && precision.is_none();
        let time_limit = self.time_limit.or(defaults.time_limit_seconds).unwrap_or(TIME_LIMIT_SECONDS);
        let fixed_rounds = self.rounds.or(defaults.fixed_rounds.then_some(defaults.rounds));
        let fixed_rounds = fixed_rounds.filter(|_| !quick && precision.is_none());
        Options {
            seed: self.seed.unwrap_or(defaults.seed),
            quick,
            rounds: fixed_rounds.unwrap_or(match (quick, abridged) {
                (true, _) => QUICK_ROUNDS,
                (false, true) => ABRIDGED_ROUNDS,
                (false, false) => ROUNDS,
            }),
            fixed_rounds: fixed_rounds.is_some(),
            few_compiles: self.few_compiles || defaults.few_compiles,
            abridged,
            timeout_seconds: self.timeout.unwrap_or(defaults.timeout_seconds),
            precision,
            time_limit_seconds: precision.map(|_| time_limit),
            ..defaults.clone()
        }
    }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0).ok_or("expected seconds above 0")
}

/// `5%` gives 0.05. The sign is required, since a bare `0.05` could mean either.
pub fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    let percent = percent.filter(|percent| percent.is_finite() && *percent >= 0.0);
    percent.map(|percent| percent / 100.0).ok_or("expected a percentage, such as 5%")
}

fn positive_percentage(text: &str) -> Result<f64, &'static str> {
    Some(percentage(text)?).filter(|&fraction| fraction > 0.0).ok_or("expected a percentage above 0")
}
