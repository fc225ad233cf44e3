//! The CPU clock, which on some systems moves only every 10 ms.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use monobox_pipeline::Clock;

use crate::os;

/// A clock that stands still for this long is taken to have this step.
const LONGEST_STEP: Duration = Duration::from_millis(100);

/// The least by which the CPU clock moves. It is measured, since `clock_getres` may claim a nanosecond regardless.
pub fn step() -> Duration {
    static STEP: LazyLock<Duration> = LazyLock::new(|| next_tick(thread_time).min(next_tick(thread_time)));
    *STEP
}

fn next_tick(mut read: impl FnMut() -> Duration) -> Duration {
    let (started, first) = (Instant::now(), read());
    loop {
        let moved = read() - first;
        if !moved.is_zero() {
            return moved;
        }
        if started.elapsed() > LONGEST_STEP {
            return LONGEST_STEP;
        }
    }
}

fn thread_time() -> Duration {
    Duration::from_nanos(Clock::Cpu.nanoseconds())
}

/// The CPU time that `work` takes on this thread, and in the processes that it waits for.
pub fn time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let spent = || thread_time() + os::children_cpu_time();
    let (started, before) = (Instant::now(), spent());
    let result = work();
    (result, refined(spent() - before, started.elapsed()))
}

/// The CPU time of work that cannot be repeated to fill many steps: the wall time, as far as the reading allows it.
pub fn refined(cpu: Duration, wall: Duration) -> Duration {
    within_a_step(cpu, wall, step())
}

fn within_a_step(cpu: Duration, wall: Duration, step: Duration) -> Duration {
    wall.clamp(cpu.saturating_sub(step), cpu + step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_is_what_the_clock_moves_by() {
        let mut readings = [30, 40].map(Duration::from_millis).into_iter();
        assert_eq!(next_tick(|| readings.next().unwrap()), Duration::from_millis(10));
        assert_eq!(next_tick(|| Duration::ZERO), LONGEST_STEP);
    }

    #[test]
    fn the_wall_clock_fills_in_a_coarse_reading_and_leaves_a_fine_one() {
        let micros = |cpu, wall, step| {
            let [cpu, wall, step] = [cpu, wall, step].map(Duration::from_micros);
            within_a_step(cpu, wall, step).as_micros()
        };
        assert_eq!([micros(0, 4000, 10_000), micros(10_000, 4000, 10_000)], [4000, 4000]);
        assert_eq!(micros(4000, 90_000, 1), 4001);
    }
}
