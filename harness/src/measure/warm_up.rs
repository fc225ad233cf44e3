//! Detects when a worker has stopped getting faster, and decides how many calls make a turn.

use super::effort::Effort;
use super::entrant::Worker;

/// A batch that beats the best so far by less than this is no progress.
const PROGRESS: f64 = 0.97;
/// A round, which is two turns, spans this many collections.
const COLLECTIONS_PER_ROUND: f64 = 3.0;
/// How long a worker runs to show whether it collects.
const COLLECTION_WAIT_NS: f64 = 60e6;
/// Bounds the requests to a worker whose clock stands still.
const MOST_CALLS: f64 = 1e8;
const MOST_BATCHES: u32 = 400;

/// How long a worker must make no progress to count as steady.
pub struct Patience {
    batch_ns: f64,
    quiet_batches: u32,
    limit_ns: f64,
    /// Its turns are this many times the usual length.
    turn_factor: f64,
}

impl Patience {
    /// A virtual machine compiles in tiers, with long pauses between them, and has a large nursery.
    pub fn of(is_managed: bool) -> Patience {
        match is_managed {
            true => Patience { batch_ns: 50e6, quiet_batches: 12, limit_ns: 10e9, turn_factor: 10.0 },
            false => Patience { batch_ns: 2e6, quiet_batches: 1, limit_ns: 2e9, turn_factor: 1.0 },
        }
    }
}

/// What warming up has seen.
#[derive(Debug, Default)]
pub struct Warmth {
    /// The fastest batch's time per call.
    pub call_ns: f64,
    pub is_steady: bool,
    calls: u64,
    /// Absent if the worker does not tell.
    collections: Option<u64>,
}

pub fn warm_up(worker: &mut dyn Worker, patience: &Patience) -> Result<Warmth, String> {
    let mut warmth = Warmth { call_ns: f64::INFINITY, ..Warmth::default() };
    let (mut to_beat, mut quiet, mut spent) = (f64::INFINITY, 0, 0.0);
    for batch in 0..MOST_BATCHES {
        let calls = calls_for(patience.batch_ns, warmth.call_ns);
        let ns = warmth.run(worker, calls)?;
        let call_ns = ns / calls as f64;
        warmth.call_ns = warmth.call_ns.min(call_ns);
        if call_ns < to_beat {
            (to_beat, quiet) = (call_ns * PROGRESS, 0);
        } else {
            quiet += 1;
        }
        spent += ns;
        warmth.is_steady = quiet >= patience.quiet_batches;
        // However slow its calls are, a worker gets enough batches to show that it is steady.
        if warmth.is_steady || spent > patience.limit_ns && batch > patience.quiet_batches + 2 {
            break;
        }
    }
    Ok(warmth)
}

impl Warmth {
    /// Gives the time of the calls.
    fn run(&mut self, worker: &mut dyn Worker, calls: u64) -> Result<f64, String> {
        let answer = worker.call(calls)?;
        self.calls += calls;
        self.collections = answer.collector.map(|_| self.collections.unwrap_or(0) + answer.collections());
        Ok(answer.cpu_ns.min(answer.wall_ns).max(1) as f64)
    }

    /// The calls in a turn that is long enough for the clock.
    pub fn shortest_turn(&self, patience: &Patience, effort: &Effort) -> u64 {
        calls_for(effort.turn_ns * patience.turn_factor, self.call_ns)
    }

    /// The calls in a turn for a round to span several collections. A worker that does not collect once while it is
    /// waited for spends too little in the collector to be worth a longer turn.
    pub fn collecting_turn(
        mut self,
        worker: &mut dyn Worker,
        patience: &Patience,
        effort: &Effort,
    ) -> Result<u64, String> {
        let (shortest, wait) = (self.shortest_turn(patience, effort), calls_for(COLLECTION_WAIT_NS, self.call_ns));
        while self.collections.is_some_and(|seen| seen < 2) && self.calls < wait {
            self.run(worker, shortest)?;
        }
        let Some(collections @ 1..) = self.collections else { return Ok(0) };
        let calls_per_collection = self.calls as f64 / collections as f64;
        Ok((calls_per_collection * COLLECTIONS_PER_ROUND / 2.0).ceil() as u64)
    }
}

fn calls_for(ns: f64, call_ns: f64) -> u64 {
    (ns / call_ns).ceil().clamp(1.0, MOST_CALLS) as u64
}
