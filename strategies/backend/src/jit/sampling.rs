//! Finds where a program spends its time, by a timer that interrupts it. It needs no privilege.
//!
//! Invariant: the process has one thread, so the handler never runs beside anything. It looks at the places only when it
//! has interrupted compiled code, and they change only while the compiler runs.

use std::cell::UnsafeCell;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::{io, mem, ptr};

use monobox_runtime::abi::{SHARED, Shared};
use monobox_runtime::{Activity, IS_MEASURED, interrupted_at};

/// It is by the wall clock, since the CPU's timers fire only at the kernel's ticks. The signals that fall due while the
/// process waits for a core become one. A prime keeps it out of step with those ticks.
const PERIOD_MICROSECONDS: i64 = 101;

/// Where compiled code lies.
static CODE: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
/// The start of each place in it, in order, and its samples.
static PLACES: Places = Places(UnsafeCell::new(Vec::new()));
/// The samples outside it, by [`Activity::byte`].
static OUTSIDE: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];

struct Places(UnsafeCell<Vec<(usize, u64)>>);

// SAFETY: by the module's invariant.
unsafe impl Sync for Places {}

pub struct Samples {
    /// In the order in which the places were added.
    pub places: Vec<u64>,
    pub runtime: Vec<(Activity, u64)>,
}

/// Samples until it is stopped, whenever a measured call is running.
pub struct Timer(());

impl Timer {
    /// # Safety
    /// The process has one thread, and runs the program next.
    pub unsafe fn start(code: Range<usize>) -> io::Result<Timer> {
        CODE[0].store(code.start, Relaxed);
        CODE[1].store(code.end, Relaxed);
        // SAFETY: the structs hold only integers, and the handler has the form that `SA_SIGINFO` asks for.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_tick as *const () as usize;
            // The program's own stack may be nearly full.
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGALRM, &action, ptr::null_mut());
            let mut alarm: libc::sigset_t = mem::zeroed();
            libc::sigaddset(&mut alarm, libc::SIGALRM);
            libc::sigprocmask(libc::SIG_UNBLOCK, &alarm, ptr::null_mut());
        }
        set_period(PERIOD_MICROSECONDS).map(Timer)
    }

    /// Late compiling is no part of a call's time, and is left out.
    pub fn stop(self) -> io::Result<Samples> {
        set_period(0)?;
        // SAFETY: no compiled code runs any more.
        let places = unsafe { &*PLACES.0.get() }.iter().map(|&(_, samples)| samples).collect();
        let outside = Activity::all().map(|activity| (activity, OUTSIDE[usize::from(activity.byte())].load(Relaxed)));
        let runtime = outside.filter(|&(activity, samples)| activity != Activity::Compiler && samples > 0).collect();
        Ok(Samples { places, runtime })
    }
}

/// It reaches up to the next.
///
/// # Safety
/// No other thread calls this, or is sampled.
pub unsafe fn add_place(start: usize) {
    // SAFETY: this is no compiled code, so the handler leaves them alone.
    let places = unsafe { &mut *PLACES.0.get() };
    assert!(places.last().is_none_or(|&(last, _)| last <= start), "the arena fills upwards");
    places.push((start, 0));
}

fn set_period(microseconds: i64) -> io::Result<()> {
    let period = libc::timeval { tv_sec: 0, tv_usec: microseconds };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: it only reads the struct.
    match unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

unsafe extern "C" fn on_tick(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    if IS_MEASURED.load(Relaxed) == 0 {
        return;
    }
    let shared = SHARED as *const Shared;
    // SAFETY: the runtime has mapped the shared words, the kernel passes a context, and the rest is the invariant.
    unsafe {
        let (address, _) = interrupted_at(&*context.cast());
        if (CODE[0].load(Relaxed)..CODE[1].load(Relaxed)).contains(&address) {
            let places = &mut *PLACES.0.get();
            let after = places.partition_point(|&(start, _)| start <= address);
            places[after - 1].1 += 1;
        } else {
            OUTSIDE[usize::from((&raw const (*shared).activity).read_volatile())].fetch_add(1, Relaxed);
        }
    }
}
