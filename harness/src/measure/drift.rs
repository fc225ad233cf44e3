//! Detects a bench function that gets slower with each call, and so has no time to report.
//!
//! A worker is aged in stages, each four times as long as the last. Noise does not make it slower in every stage, a
//! change of cache or heap does so only once, and a machine that has slowed down slows a fresh worker too.

use super::warm_up::Warm;

const STAGES: i32 = 4;
/// A stage that adds less than this to a call's time ends the search.
const LEAST_RISE: f64 = 1.02;
/// The rises, without the largest, that are drift.
const DRIFT: f64 = 1.25;

/// Fails if `warm` drifts. `start` gives a fresh worker of the same program.
pub fn check(warm: &mut Warm, start: impl Fn() -> Result<Warm, String>) -> Result<(), String> {
    let first_ns = warm.fastest.mutator_ns;
    let (mut before_ns, mut largest_rise) = (first_ns, 1.0);
    for stage in 1..=STAGES {
        warm.run_until(warm.patience.batch_ns * 4f64.powi(stage), |_| false)?;
        let now_ns = level(warm)?;
        if now_ns < before_ns * LEAST_RISE {
            break;
        }
        largest_rise = f64::max(largest_rise, now_ns / before_ns);
        before_ns = now_ns;
        if now_ns / first_ns / largest_rise < DRIFT {
            continue;
        }
        let fresh_ns = start()?.fastest.mutator_ns;
        let slowdown = level(warm)? / fresh_ns;
        if slowdown >= DRIFT {
            return Err(format!(
                "drift: the bench function gets slower with each call, {slowdown:.1} times after {} calls; \
                 reset any static that it grows",
                warm.calls
            ));
        }
    }
    Ok(())
}

/// Noise only ever adds time, so the better of two batches is taken.
fn level(warm: &mut Warm) -> Result<f64, String> {
    Ok(warm.batch()?.mutator_ns.min(warm.batch()?.mutator_ns))
}
