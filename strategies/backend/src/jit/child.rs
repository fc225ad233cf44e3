//! Runs a program in a child process, for the sake of what it counts or samples. A process can run only one program, and a Gen
//! panic ends it.

use std::fs::File;
use std::io::{PipeReader, Read, Write};
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use std::{io, ptr, slice};

use monobox_ir::{Entry, Source};

use super::{Loading, run};
use crate::{Action, Options};

/// A copy of this process that does some work, with its output discarded. It ends when this thread does.
pub struct Child {
    id: libc::pid_t,
    reply: PipeReader,
}

impl Child {
    /// The child has only this thread, so `work` must wait for no other.
    pub fn start(work: impl FnOnce() -> Option<Vec<u8>>) -> io::Result<Child> {
        let nowhere = File::options().write(true).open("/dev/null")?;
        let (reply, mut writer) = io::pipe()?;
        // SAFETY: the child waits for no other thread, and ends with `_exit` before it could return.
        match unsafe { libc::fork() } {
            // SAFETY: these change only the child, whose descriptors are valid.
            0 => unsafe {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                libc::dup2(nowhere.as_raw_fd(), libc::STDOUT_FILENO);
                libc::dup2(nowhere.as_raw_fd(), libc::STDERR_FILENO);
                if let Ok(Some(bytes)) = catch_unwind(AssertUnwindSafe(work)) {
                    let _ = writer.write_all(&bytes);
                }
                libc::_exit(0)
            },
            ..0 => Err(io::Error::last_os_error()),
            id => Ok(Child { id, reply }),
        }
    }

    /// Waits for it. Gives what the work gave, which is nothing if it did not return, and its CPU time.
    pub fn finish(mut self) -> io::Result<(Vec<u8>, Duration)> {
        let mut bytes = Vec::new();
        self.reply.read_to_end(&mut bytes)?;
        Ok((bytes, wait_for(self.id)?))
    }
}

/// Words that a child process writes and its parent reads. They start as zero.
pub struct Counters {
    start: *mut u64,
    /// One more word follows them, for the time that the child spent compiling.
    count: usize,
}

/// The CPU time that a child process took.
pub struct ChildTimes {
    pub total: Duration,
    /// Zero if the program did not return.
    pub compiling: Duration,
}

impl Counters {
    pub fn new(count: usize) -> io::Result<Counters> {
        let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: it maps new memory, at no given address.
        let start = unsafe { libc::mmap(ptr::null_mut(), 8 * (count + 1), protection, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Counters { start: start.cast(), count })
    }

    /// Where the program finds the first.
    pub fn address(&self) -> u64 {
        self.start as u64
    }

    pub fn values(&self) -> &[u64] {
        // SAFETY: the words are mapped, and a child writes them only while `run_in_child` has them borrowed.
        unsafe { slice::from_raw_parts(self.start, self.count) }
    }

    /// Compiles each function at its first call, and discards the output. However the run ends, its counts stand.
    pub fn run_in_child(
        &mut self,
        source: &mut dyn Source,
        entry: Entry,
        action: Action,
        options: &Options,
    ) -> io::Result<ChildTimes> {
        // SAFETY: the last word of the mapping.
        let compile_ns = unsafe { self.start.add(self.count) };
        let child = Child::start(|| {
            let outcome = run(source, entry, Loading::Lazy, action, options).ok()?;
            // SAFETY: the mapping is the child's too.
            unsafe { *compile_ns = outcome.stats.late_compile_ns };
            None
        })?;
        let (_, total) = child.finish()?;
        // SAFETY: the child has ended.
        Ok(ChildTimes { total, compiling: Duration::from_nanos(unsafe { *compile_ns }) })
    }
}

impl Drop for Counters {
    fn drop(&mut self) {
        // SAFETY: `new` mapped just this, and nothing borrows it any more.
        unsafe { libc::munmap(self.start.cast(), 8 * (self.count + 1)) };
    }
}

/// Gives the child's CPU time.
fn wait_for(child: libc::pid_t) -> io::Result<Duration> {
    // SAFETY: the struct holds only integers.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: it writes only to `usage`.
    while unsafe { libc::wait4(child, ptr::null_mut(), 0, &raw mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok(duration(usage.ru_utime) + duration(usage.ru_stime))
}
