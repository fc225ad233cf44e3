//! Memory, clocks, files and signals, through the C library.

use core::ffi::{CStr, c_int};
use core::{mem, ptr, slice};

pub use libc::{STDERR_FILENO as STDERR, STDIN_FILENO as STDIN, STDOUT_FILENO as STDOUT};

pub fn exit(status: u8) -> ! {
    // SAFETY: it runs no more code of this process.
    unsafe { libc::_exit(status.into()) }
}

/// It is 4, 16 or 64 KiB.
pub fn page_size() -> usize {
    // SAFETY: it only reads a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Maps zeroed memory at exactly this address, if it is free and the system has the memory.
pub fn map(address: usize, bytes: usize, huge_pages: bool) -> bool {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
    // SAFETY: the flags forbid replacing a mapping, and the advice changes no contents.
    unsafe {
        let start = libc::mmap(address as *mut _, bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
        let is_mapped = start as usize == address;
        if is_mapped && huge_pages {
            libc::madvise(start, bytes, libc::MADV_HUGEPAGE);
        }
        is_mapped
    }
}

/// Nothing may use the memory afterwards.
pub unsafe fn unmap(address: usize, bytes: usize) {
    libc::munmap(address as *mut _, bytes);
}

/// Gives back the whole pages between two addresses, which stay mapped.
pub unsafe fn discard(start: usize, end: usize) {
    let within_page = page_size() - 1;
    let (start, end) = ((start + within_page) & !within_page, end & !within_page);
    libc::madvise(start as *mut _, end.saturating_sub(start), libc::MADV_DONTNEED);
}

/// Gives `visit` each line of the file whose path is these parts, without its end. One that cannot be read has none.
pub fn for_each_line(path: &[&[u8]], mut visit: impl FnMut(&[u8])) {
    const PATH_MAX: usize = libc::PATH_MAX as usize;
    if path.iter().map(|part| part.len()).sum::<usize>() >= PATH_MAX {
        return;
    }
    let mut joined = [0u8; PATH_MAX];
    joined.iter_mut().zip(path.iter().copied().flatten()).for_each(|(place, &byte)| *place = byte);
    // SAFETY: the path ends in a zero, `getline` gives the length of the line in its buffer, and both are ours to free.
    unsafe {
        let file = libc::fopen(joined.as_ptr().cast(), c"r".as_ptr());
        if file.is_null() {
            return;
        }
        let (mut buffer, mut capacity) = (ptr::null_mut(), 0);
        while let Ok(length) = usize::try_from(libc::getline(&mut buffer, &mut capacity, file)) {
            let line = slice::from_raw_parts(buffer.cast::<u8>(), length);
            visit(line.strip_suffix(b"\n").unwrap_or(line));
        }
        libc::free(buffer.cast());
        libc::fclose(file);
    }
}

pub struct IoError(c_int);

impl IoError {
    pub fn is_closed_pipe(&self) -> bool {
        self.0 == libc::EPIPE
    }

    pub fn message(&self) -> &[u8] {
        // SAFETY: `strerror` returns a C string for any number.
        unsafe { CStr::from_ptr(libc::strerror(self.0)) }.to_bytes()
    }
}

fn uninterrupted(mut call: impl FnMut() -> isize) -> Result<usize, IoError> {
    loop {
        // SAFETY: the address is that of this thread's `errno`.
        match (usize::try_from(call()), unsafe { *libc::__errno_location() }) {
            (Ok(count), _) => return Ok(count),
            (_, libc::EINTR) => {}
            (_, error) => return Err(IoError(error)),
        }
    }
}

/// How many bytes it read: none at the end of the file, or if the file cannot be read.
pub fn read_some(file: c_int, buffer: &mut [u8]) -> usize {
    // SAFETY: the pointer and the length are those of a slice.
    uninterrupted(|| unsafe { libc::read(file, buffer.as_mut_ptr().cast(), buffer.len()) }).unwrap_or(0)
}

pub fn write_all(file: c_int, mut bytes: &[u8]) -> Result<(), IoError> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length are those of a slice.
        bytes = &bytes[uninterrupted(|| unsafe { libc::write(file, bytes.as_ptr().cast(), bytes.len()) })?..];
    }
    Ok(())
}

pub fn is_terminal(file: c_int) -> bool {
    // SAFETY: any number may be asked about.
    unsafe { libc::isatty(file) == 1 }
}

/// As `%.9f`. The buffer holds the longest.
pub fn format_float(value: f64, buffer: &mut [u8; 330]) -> &[u8] {
    // SAFETY: the format takes one double, and the length is the buffer's.
    let length = unsafe { libc::snprintf(buffer.as_mut_ptr().cast(), buffer.len(), c"%.9f".as_ptr(), value) };
    &buffer[..length as usize]
}

#[derive(Clone, Copy)]
pub enum Clock {
    Wall = libc::CLOCK_MONOTONIC as isize,
    /// The CPU time of this thread.
    Cpu = libc::CLOCK_THREAD_CPUTIME_ID as isize,
}

impl Clock {
    pub fn nanoseconds(self) -> u64 {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it writes only to `time`.
        unsafe { libc::clock_gettime(self as c_int, &mut time) };
        time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
    }
}

/// Makes a closed pipe an error of `write`, and has the first bad access or trap call `handler` on the given stack.
/// If the handler returns, the instruction is tried again and ends the process.
pub unsafe fn catch_signals(handler: unsafe extern "C" fn(c_int, &libc::siginfo_t), stack: usize, stack_bytes: usize) {
    libc::sigaltstack(&libc::stack_t { ss_sp: stack as *mut _, ss_flags: 0, ss_size: stack_bytes }, ptr::null_mut());
    libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    let mut action: libc::sigaction = mem::zeroed();
    action.sa_sigaction = handler as usize;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
    let mut faults = mem::zeroed();
    for signal in [libc::SIGSEGV, libc::SIGILL] {
        libc::sigaction(signal, &action, ptr::null_mut());
        libc::sigaddset(&mut faults, signal);
    }
    // A fault whose signal the parent left blocked would end the process without the handler.
    libc::sigprocmask(libc::SIG_UNBLOCK, &faults, ptr::null_mut());
}
