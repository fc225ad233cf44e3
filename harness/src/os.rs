//! The few system calls that the standard library does not offer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use nix::sched::{CpuSet, sched_getcpu, sched_setaffinity};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{Signal, killpg};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;
use signal_hook::consts::{SIGINT, SIGTERM};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on, Ctrl-C or a request to terminate only sets [`is_interrupted`].
pub fn catch_interrupts() {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, INTERRUPTED.clone()).expect("these signals can be caught");
    }
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Kills the process group that `leader` leads, if it is still there.
pub fn kill_group(leader: u32) {
    let _ = killpg(Pid::from_raw(leader.cast_signed()), Signal::SIGKILL);
}

/// The core that the scheduler has given this thread, and so one that is not crowded.
pub fn current_core() -> Option<usize> {
    sched_getcpu().ok()
}

/// Keeps every thread of a process on one core. If the system does not allow that, times are only noisier.
pub fn pin(process: u32, core: usize) {
    let mut cores = CpuSet::new();
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    for thread in threads.filter_map(|thread| thread.file_name().to_str()?.parse().ok()) {
        let _ = cores.set(core).and_then(|()| sched_setaffinity(Pid::from_raw(thread), &cores));
    }
}

/// The most resident memory, in bytes, of any child that has been waited for.
pub fn children_peak_memory() -> u64 {
    getrusage(UsageWho::RUSAGE_CHILDREN).expect("the request is valid").max_rss().cast_unsigned() * 1024
}

/// The CPU time of all children that have been waited for.
pub fn children_cpu_time() -> Duration {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("the request is valid");
    Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().cast_unsigned())
}
