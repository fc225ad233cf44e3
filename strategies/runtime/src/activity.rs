//! What the runtime is busy with, so that a profile can say where the time outside compiled code goes.

use core::sync::atomic::AtomicU64;

use crate::Helper;
use crate::abi::shared;

/// 1 while `main` or the bench function runs, and 0 at other times, such as during a set-up.
pub static IS_MEASURED: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Going into the program, or coming back from it.
    Driver,
    Collector,
    /// Making code or data that is late.
    Compiler,
    /// The runtime never notes this: the jump that leads to the helper does, if it is made for a profile.
    Helper(Helper),
}

impl Activity {
    const OWN: [Activity; 3] = [Activity::Driver, Activity::Collector, Activity::Compiler];

    /// What [`Shared::activity`](crate::abi::Shared::activity) holds during it.
    pub fn byte(self) -> u8 {
        match self {
            Activity::Driver => 0,
            Activity::Collector => 1,
            Activity::Compiler => 2,
            Activity::Helper(helper) => Activity::OWN.len() as u8 + helper as u8,
        }
    }

    pub fn all() -> impl Iterator<Item = Activity> {
        Activity::OWN.into_iter().chain(Helper::ALL.iter().copied().map(Activity::Helper))
    }

    /// It lasts until the result is dropped.
    pub(crate) unsafe fn begin(self) -> Ongoing {
        let before = (*shared()).activity;
        note(self.byte());
        Ongoing { before }
    }
}

pub(crate) struct Ongoing {
    before: u8,
}

impl Drop for Ongoing {
    fn drop(&mut self) {
        // SAFETY: `begin` has written there.
        unsafe { note(self.before) }
    }
}

/// The write is volatile, since only a signal handler reads it.
unsafe fn note(byte: u8) {
    (&raw mut (*shared()).activity).write_volatile(byte);
}
