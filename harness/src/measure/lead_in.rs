//! How many untimed calls go before each turn.
//!
//! A worker that has waited finds the caches and the branch predictor cold. Caches fill within milliseconds. But the
//! predictor can learn the whole of a short call, such as a small sort of the same data, and that takes many calls.

use super::warm_up::Warm;

/// The predictor has learnt what it can after this many calls.
const LEARNING_CALLS: u64 = 250;
/// A longer call has more branches than the predictor holds.
const LONGEST_LEARNT_CALL_NS: f64 = 300e3;
const LONGEST_LEARNING_NS: f64 = LEARNING_CALLS as f64 * LONGEST_LEARNT_CALL_NS;
/// A call that comes down to this share of its early time is being learnt.
const LEARNT: f64 = 0.8;

#[derive(Clone, Copy)]
pub enum LeadIn {
    None,
    Time {
        ns: f64,
    },
    /// Enough calls for the predictor, and at least this time.
    Learning {
        ns: f64,
    },
}

impl LeadIn {
    /// Runs the worker on, for as long as it takes to tell.
    pub fn of(warm: &mut Warm, ns: f64) -> Result<LeadIn, String> {
        if ns == 0.0 {
            return Ok(LeadIn::None);
        }
        if warm.fastest.call_ns > LONGEST_LEARNT_CALL_NS {
            return Ok(LeadIn::Time { ns });
        }
        learn(warm)?;
        let is_learnt = warm.fastest.call_ns < LEARNT * warm.early_call_ns;
        Ok(if is_learnt { LeadIn::Learning { ns } } else { LeadIn::Time { ns } })
    }

    /// Gives the calls for this worker, and leaves it as fast as they will.
    pub fn calls(self, warm: &mut Warm) -> Result<u64, String> {
        Ok(match self {
            LeadIn::None => 0,
            // A long call warms itself.
            LeadIn::Time { ns } if warm.fastest.call_ns > 2.0 * ns => 0,
            LeadIn::Time { ns } => warm.calls_in(ns),
            LeadIn::Learning { ns } => {
                learn(warm)?;
                warm.calls_in(ns).max(LEARNING_CALLS)
            }
        })
    }
}

fn learn(warm: &mut Warm) -> Result<(), String> {
    warm.run_until(LONGEST_LEARNING_NS, |warm| warm.calls >= LEARNING_CALLS)
}
