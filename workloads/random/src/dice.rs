//! Seeded choices.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use rand::distr::uniform::SampleUniform;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Rolls through a shared reference, so that a roll can be an argument of its owner's methods.
pub struct Dice(RefCell<ChaCha8Rng>);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(RefCell::new(ChaCha8Rng::seed_from_u64(seed)))
    }

    pub fn range<T: SampleUniform + PartialOrd>(&self, range: RangeInclusive<T>) -> T {
        self.0.borrow_mut().random_range(range)
    }

    pub fn percent(&self, chance: u32) -> bool {
        self.range(1..=100) <= chance
    }

    pub fn pick<T: Clone>(&self, options: &[T]) -> T {
        options[self.range(0..=options.len() - 1)].clone()
    }

    /// One of the options, if there are any. Later ones are likelier, so that what was just made gets used.
    pub fn recent<T>(&self, options: impl IntoIterator<Item = T>) -> Option<T> {
        let mut options: Vec<T> = options.into_iter().collect();
        let last = options.len().checked_sub(1)?;
        Some(options.swap_remove(self.range(0..=last).max(self.range(0..=last))))
    }

    pub fn weighted<T: Clone>(&self, options: &[(u32, T)]) -> T {
        let mut left = self.range(1..=options.iter().map(|option| option.0).sum());
        for (weight, option) in options {
            if left <= *weight {
                return option.clone();
            }
            left -= weight;
        }
        unreachable!("the roll is at most the sum")
    }
}
