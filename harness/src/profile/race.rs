//! Times several strategies side by side, in a second or less. `bench` is for figures that are to be published.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use itertools::Itertools;
use monobox_pipeline::Strategy;
use monobox_reports::{Profile, Timed};

use super::error_of;
use crate::measure::entrant::Worker;
use crate::measure::lab::Subject;
use crate::measure::profile::Entered;
use crate::measure::toolchain::Rejection;
use crate::os;

/// The least time of a turn. It is long enough to have its share of the collections.
const TURN_NS: f64 = 10e6;
/// Fewer would give no useful interval.
const LEAST_ROUNDS: usize = 3;

/// A warm worker.
pub struct Runner {
    strategy: Strategy,
    binary_size: Option<u64>,
    worker: Box<dyn Worker>,
    checksum: i64,
    calls_per_turn: u64,
}

impl Runner {
    /// With a time to sample for, it gives a profile too.
    pub fn start(
        subject: &Subject,
        strategy: &Strategy,
        sampling: Option<Duration>,
    ) -> Result<(Runner, Option<Profile>)> {
        let (mut worker, Entered { binary_size, profile }) =
            subject.enter(strategy, sampling).map_err(|rejection| error_of(strategy, rejection))?;
        let warm = worker.call(1).map_err(|why| error_of(strategy, Rejection::Failed(why)))?;
        let calls_per_turn = (TURN_NS / warm.wall_ns.max(1) as f64).ceil() as u64;
        let runner =
            Runner { strategy: strategy.clone(), binary_size, worker, checksum: warm.checksum, calls_per_turn };
        Ok((runner, profile))
    }

    /// Gives the CPU time of a call.
    fn take_turn(&mut self, checksum: i64) -> Result<f64> {
        let Runner { strategy, worker, calls_per_turn, .. } = self;
        let answer = worker.call(*calls_per_turn).map_err(|why| error_of(strategy, Rejection::Failed(why)))?;
        ensure!(answer.checksum == checksum, "under `{strategy}` the checksum is {}, not {checksum}", answer.checksum);
        Ok(answer.cpu_ns as f64 / *calls_per_turn as f64)
    }
}

/// They take turns on one core, forth and back, for about this long.
pub fn race(runners: &mut [Runner], duration: Duration) -> Result<Vec<Timed>> {
    if let Some(core) = os::current_core() {
        runners.iter_mut().for_each(|runner| runner.worker.pin(core));
    }
    let untimed =
        |it: &Runner| Timed { strategy: it.strategy.to_string(), binary_size: it.binary_size, rounds: Vec::new() };
    let mut timed = runners.iter().map(untimed).collect_vec();
    let (started, checksum, mut order) = (Instant::now(), runners[0].checksum, (0..runners.len()).collect_vec());
    while timed[0].rounds.len() < LEAST_ROUNDS || started.elapsed() < duration {
        for &index in &order {
            timed[index].rounds.push(runners[index].take_turn(checksum)?);
        }
        order.reverse();
    }
    Ok(timed)
}
