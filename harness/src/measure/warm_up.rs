//! Runs a worker in short, untimed batches, and detects when it has stopped getting faster.
//!
//! Invariant: a request is sized by the one before it, and adds at most half to the calls so far. So neither a clock
//! that shows no time nor a function that slows down can make one run away.

use super::collector::Collections;
use super::effort::Effort;
use super::entrant::Worker;
use super::toolchain::Runtime;

/// A batch that beats the best so far by less than this is no progress.
const PROGRESS: f64 = 0.97;
/// Bounds the requests to a worker whose clock stands still.
const MOST_CALLS: u64 = 100_000_000;
const MOST_BATCHES: u32 = 1000;
const STEPS_PER_BATCH: f64 = 2.0;

/// How long a worker must make no progress to count as steady.
#[derive(Clone, Copy)]
pub struct Patience {
    pub batch_ns: f64,
    quiet_batches: u32,
    least_calls: u64,
    limit_ns: f64,
    pub turn_ns: f64,
    clock_step_ns: f64,
}

impl Patience {
    /// A virtual machine compiles in tiers, with long pauses between them, and has a large nursery.
    pub fn of(runtime: Runtime, effort: &Effort) -> Patience {
        let (batch_ns, quiet_batches, least_calls, limit_ns) = match runtime {
            Runtime::Native => (2e6, effort.watches_workers.into(), 0, 2e9),
            Runtime::Collected => (20e6, 2, 0, 2e9),
            // It works through an application's hot methods for many seconds, with a small gain from each.
            Runtime::Tiered { least_calls: [_, calls] } if effort.is_for_large_program => (50e6, 72, calls, 90e9),
            Runtime::Tiered { least_calls: [calls, _] } => (50e6, 12, calls, 20e9),
        };
        let turn_factor = if runtime.is_managed() { 10.0 } else { 1.0 };
        let clock_step_ns = effort.clock_step_ns;
        Patience {
            batch_ns: f64::max(batch_ns, STEPS_PER_BATCH * clock_step_ns),
            quiet_batches,
            least_calls,
            limit_ns,
            turn_ns: f64::max(effort.turn_ns * turn_factor, effort.steps_per_turn * clock_step_ns),
            clock_step_ns,
        }
    }
}

/// A worker that has been warmed up, and what it has shown so far.
pub struct Warm {
    pub worker: Box<dyn Worker>,
    pub patience: Patience,
    /// Whether it stopped getting faster before its warm-up ended.
    pub is_steady: bool,
    /// In its first batch.
    pub early_call_ns: f64,
    pub fastest: Batch,
    pub calls: u64,
    spent_ns: f64,
    pub collections: Collections,
    latest_call_ns: f64,
}

/// The times of one call in a batch.
#[derive(Clone, Copy)]
pub struct Batch {
    pub call_ns: f64,
    /// Without the collector.
    pub mutator_ns: f64,
}

impl Warm {
    pub fn up(worker: Box<dyn Worker>, patience: Patience) -> Result<Warm, String> {
        let mut warm = Warm {
            worker,
            patience,
            is_steady: false,
            fastest: Batch { call_ns: f64::INFINITY, mutator_ns: f64::INFINITY },
            early_call_ns: f64::INFINITY,
            calls: 0,
            spent_ns: 0.0,
            collections: Collections::default(),
            latest_call_ns: f64::INFINITY,
        };
        let (mut to_beat, mut quiet) = (f64::INFINITY, 0);
        for index in 0..MOST_BATCHES {
            let batch = warm.batch()?;
            if index == 0 {
                warm.early_call_ns = batch.call_ns;
            }
            if batch.call_ns < to_beat {
                (to_beat, quiet) = (batch.call_ns * PROGRESS, 0);
            } else {
                quiet += 1;
            }
            warm.is_steady = quiet >= patience.quiet_batches && warm.calls >= patience.least_calls;
            // However slow its calls are, a worker gets enough batches to show that it is steady.
            if warm.is_steady || warm.spent_ns > patience.limit_ns && index > patience.quiet_batches + 2 {
                break;
            }
        }
        Ok(warm)
    }

    /// Whether one call fills a turn, and none after the second was faster. It is asked when the warm-up has just ended.
    pub fn was_warmed_by_one_call(&self) -> bool {
        self.is_steady && self.calls <= 3 && self.fastest.call_ns >= self.patience.turn_ns
    }

    /// Makes requests until one is long enough to be timed.
    pub fn batch(&mut self) -> Result<Batch, String> {
        loop {
            let calls = self.next_calls();
            let batch = self.request(calls)?;
            if batch.call_ns * calls as f64 >= 0.75 * self.patience.batch_ns || calls == MOST_CALLS {
                if batch.call_ns < self.fastest.call_ns {
                    self.fastest = batch;
                }
                return Ok(batch);
            }
        }
    }

    /// Runs batches until `is_done`, or for `limit_ns`.
    pub fn run_until(&mut self, limit_ns: f64, is_done: impl Fn(&Warm) -> bool) -> Result<(), String> {
        let end_ns = self.spent_ns + limit_ns;
        // Counting the batches ends this under a clock that stands still.
        for _ in 0..(2.0 * limit_ns / self.patience.batch_ns).ceil() as u64 {
            if self.spent_ns >= end_ns || is_done(self) {
                break;
            }
            self.batch()?;
        }
        Ok(())
    }

    /// Goes on until it has made `total` calls.
    pub fn run_to(&mut self, total: u64) -> Result<(), String> {
        while self.calls < total {
            self.request(self.next_calls().min(total - self.calls))?;
        }
        Ok(())
    }

    /// How many calls take at least `ns`.
    pub fn calls_in(&self, ns: f64) -> u64 {
        calls_for(ns, self.fastest.call_ns)
    }

    fn next_calls(&self) -> u64 {
        calls_for(self.patience.batch_ns, self.latest_call_ns).min(self.calls / 2 + 1)
    }

    fn request(&mut self, calls: u64) -> Result<Batch, String> {
        let answer = self.worker.call(calls)?;
        let step = self.patience.clock_step_ns;
        // A CPU clock may be a step behind, and the wall clock is right unless the worker had to wait.
        let ns = f64::min(answer.cpu_ns as f64 + step, answer.wall_ns as f64).max(1.0);
        let collector = answer.collector.unwrap_or_default();
        let collector_ns = (collector.ns as f64 - step).clamp(0.0, ns - 1.0);
        self.calls += calls;
        self.spent_ns += ns;
        self.latest_call_ns = ns / calls as f64;
        self.collections.add(self.calls, collector);
        Ok(Batch { call_ns: self.latest_call_ns, mutator_ns: (ns - collector_ns) / calls as f64 })
    }
}

fn calls_for(ns: f64, call_ns: f64) -> u64 {
    ((ns / call_ns).ceil() as u64).clamp(1, MOST_CALLS)
}
