//! Finds how often a worker collects, and decides how its rounds pay for that.

use super::entrant::Collector;
use super::warm_up::Warm;

/// Rounds span a worker's collections if it collects at least this often.
const LONGEST_PERIOD_NS: f64 = 60e6;
/// Copying, marking and sliding a byte takes no longer than this, even in the smallest objects.
const MOST_NS_PER_BYTE: f64 = 2.5;
/// A worker that cannot spend this share of its time in the collector is not waited for.
const LEAST_POSSIBLE_SHARE: f64 = 0.005;
/// One collection is enough to know a share below this.
const SLIGHT_SHARE: f64 = 0.002;
/// If much survives, one of the last six is a major collection.
const WATCHED_COLLECTIONS: u64 = 7;
const LONGEST_WAIT_NS: f64 = 5e9;
/// Turns begin at a random call of this many periods.
const STARTING_PERIODS: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// The collector costs nothing, or the worker does not tell of it.
    Negligible,
    /// Turns are long enough to span several collections.
    Frequent,
    /// Each round is charged this, in place of what collections it happens to have.
    Rare { ns_per_call: f64 },
    /// It allocates, and did not collect while it was waited for.
    Unseen,
}

impl Pace {
    /// Runs the worker on, for as long as it takes to tell. `bytes_per_call` is what it allocates.
    pub fn of(warm: &mut Warm, bytes_per_call: u64) -> Result<Pace, String> {
        let call_ns = warm.fastest.call_ns;
        let could_matter = bytes_per_call as f64 * MOST_NS_PER_BYTE >= LEAST_POSSIBLE_SHARE * call_ns;
        if !could_matter && warm.collections.count() == 0 {
            return Ok(Pace::Negligible);
        }
        // A call that is longer than the period is a turn by itself, so spanning a few more costs little.
        let is_frequent = |period: &Period| period.calls <= f64::max(LONGEST_PERIOD_NS / call_ns, 2.0);
        let is_known = |warm: &Warm| match warm.collections.period() {
            None => false,
            Some(period) if is_frequent(&period) => warm.collections.count() >= 2,
            Some(period) if period.ns / period.calls < SLIGHT_SHARE * call_ns => true,
            Some(_) => warm.collections.count() >= WATCHED_COLLECTIONS,
        };
        warm.run_until(LONGEST_WAIT_NS, is_known)?;
        Ok(match warm.collections.period() {
            None => Pace::Unseen,
            Some(period) if is_frequent(&period) => Pace::Frequent,
            Some(period) => Pace::Rare { ns_per_call: period.ns / period.calls },
        })
    }
}

/// Gives the calls in a turn of a worker that collects frequently, and runs it on to where its turns begin.
///
/// A collection costs more or less by where in a call it falls, and a program's collections always fall alike. So
/// `phase`, from 0 to 1, varies which of them a round has. Otherwise all rounds would share one error.
pub fn spanning_turn(warm: &mut Warm, collections: f64, phase: f64) -> Result<u64, String> {
    warm.run_until(LONGEST_WAIT_NS, |warm| warm.collections.count() >= 2)?;
    let Some(period) = warm.collections.period() else { return Ok(0) };
    warm.run_to(warm.calls + (period.calls * STARTING_PERIODS * phase).round() as u64)?;
    Ok((period.calls * collections).ceil() as u64)
}

/// A worker's totals after the first and the last of its requests that collected.
#[derive(Default)]
pub struct Collections {
    first: Option<Totals>,
    last: Totals,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Totals {
    calls: u64,
    collections: u64,
    ns: u64,
}

/// The mean calls from one collection to the next, and the mean time of one.
struct Period {
    calls: f64,
    ns: f64,
}

impl Collections {
    /// `calls` is the worker's total, and `collector` is of its last request.
    pub fn add(&mut self, calls: u64, collector: Collector) {
        if collector.collections > 0 {
            let collections = self.last.collections + collector.collections;
            self.last = Totals { calls, collections, ns: self.last.ns + collector.ns };
            self.first.get_or_insert(self.last);
        }
    }

    fn count(&self) -> u64 {
        self.last.collections
    }

    /// The first collection also copies what the program set up, so it is left out once there is another.
    fn period(&self) -> Option<Period> {
        let (first, last) = (self.first?, self.last);
        let start = if first == last { Totals::default() } else { first };
        let collections = (last.collections - start.collections) as f64;
        let (calls, ns) = (last.calls - start.calls, last.ns - start.ns);
        Some(Period { calls: calls as f64 / collections, ns: ns as f64 / collections })
    }
}
