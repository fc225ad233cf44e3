//! One run of a program, to be compared with the interpreter's.

use monobox_random::{Dice, Sample};

use crate::specification::{any_strategy, may_refuse};
use crate::way::Way;

/// How many strategies a seed's program is evaluated under.
const EVALUATIONS: usize = 2;

#[derive(Clone, Debug)]
pub enum Trial {
    /// Of the optimized IR under this strategy, in this process.
    Evaluation(String),
    Commands(Way),
}

impl Trial {
    /// The evaluations come first, since they name the cause of what would be a crash.
    pub fn all_for(seed: u64) -> Vec<Trial> {
        let dice = Dice::new(seed.rotate_left(32) ^ 1 << 63);
        let evaluations = (0..EVALUATIONS).map(|_| Trial::Evaluation(any_strategy(&dice)));
        evaluations.chain([Trial::Commands(Way::of(seed))]).collect()
    }

    pub fn describe(&self, sample: &Sample) -> String {
        match self {
            Trial::Evaluation(strategy) => format!("evaluate the IR of {strategy}"),
            Trial::Commands(way) => way.commands(sample).join(" && "),
        }
    }

    pub fn may_refuse(&self, feature: &str) -> bool {
        match self {
            Trial::Evaluation(strategy) => may_refuse(strategy, feature),
            Trial::Commands(way) => way.may_refuse(feature),
        }
    }
}
