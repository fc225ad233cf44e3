//! Memory, clocks, files and signals, through the C library. Its functions are declared here because the build
//! script compiles this crate without dependencies.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::{ptr, slice};

unsafe extern "C" {
    fn mmap(address: usize, bytes: usize, protection: c_int, flags: c_int, file: c_int, offset: i64) -> usize;
    fn munmap(address: usize, bytes: usize) -> c_int;
    fn madvise(address: usize, bytes: usize, advice: c_int) -> c_int;
    pub safe fn calloc(count: usize, bytes: usize) -> *mut u8;
    pub fn free(memory: *mut u8);
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
    fn getline(buffer: *mut *mut u8, capacity: *mut usize, file: *mut c_void) -> isize;
    fn fclose(file: *mut c_void) -> c_int;
    fn read(file: c_int, buffer: *mut u8, bytes: usize) -> isize;
    fn write(file: c_int, buffer: *const u8, bytes: usize) -> isize;
    safe fn isatty(file: c_int) -> c_int;
    safe fn __errno_location() -> *mut c_int;
    fn strerror(error: c_int) -> *const c_char;
    fn snprintf(buffer: *mut u8, bytes: usize, format: *const c_char, ...) -> c_int;
    fn clock_gettime(clock: c_int, time: *mut [u64; 2]) -> c_int;
    fn sigaltstack(stack: *const [usize; 3], old: usize) -> c_int;
    fn sigaction(signal: c_int, action: *const SignalAction, old: usize) -> c_int;
    fn sigprocmask(how: c_int, signals: *const [u64; 16], old: usize) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

pub const STDIN: c_int = 0;
pub const STDOUT: c_int = 1;
pub const STDERR: c_int = 2;

pub fn exit(status: u8) -> ! {
    _exit(status.into())
}

/// Maps zeroed memory at exactly this address, if it is free and the system has the memory.
pub fn map(address: usize, bytes: usize, huge_pages: bool) -> bool {
    const READ_WRITE: c_int = 0x3;
    const PRIVATE_ANONYMOUS_NORESERVE_FIXED_NOREPLACE: c_int = 0x2 | 0x20 | 0x4000 | 0x10_0000;
    const HUGEPAGE: c_int = 14;
    // SAFETY: the flags forbid replacing a mapping, and the advice changes no contents.
    unsafe {
        let mapped = mmap(address, bytes, READ_WRITE, PRIVATE_ANONYMOUS_NORESERVE_FIXED_NOREPLACE, -1, 0) == address;
        if mapped && huge_pages {
            madvise(address, bytes, HUGEPAGE);
        }
        mapped
    }
}

/// Nothing may use the memory afterwards.
pub unsafe fn unmap(address: usize, bytes: usize) {
    munmap(address, bytes);
}

/// Gives back the whole pages between two addresses, which stay mapped.
pub unsafe fn discard(start: usize, end: usize) {
    const PAGE: usize = 4096;
    const DONTNEED: c_int = 4;
    let start = start.next_multiple_of(PAGE);
    madvise(start, (end - start) / PAGE * PAGE, DONTNEED);
}

/// Gives `visit` each line of the file whose path is these parts, without its end. One that cannot be read has none.
pub fn for_each_line(path: &[&[u8]], mut visit: impl FnMut(&[u8])) {
    const PATH_MAX: usize = 4096;
    if path.iter().map(|part| part.len()).sum::<usize>() >= PATH_MAX {
        return;
    }
    let mut joined = [0u8; PATH_MAX];
    joined.iter_mut().zip(path.iter().copied().flatten()).for_each(|(place, &byte)| *place = byte);
    // SAFETY: the path ends in a zero, `getline` gives the length of the line in its buffer, and both are ours to free.
    unsafe {
        let file = fopen(joined.as_ptr().cast(), c"r".as_ptr());
        if file.is_null() {
            return;
        }
        let (mut buffer, mut capacity) = (ptr::null_mut(), 0);
        while let Ok(length) = usize::try_from(getline(&mut buffer, &mut capacity, file)) {
            let line = slice::from_raw_parts(buffer, length);
            visit(line.strip_suffix(b"\n").unwrap_or(line));
        }
        free(buffer);
        fclose(file);
    }
}

pub struct IoError(c_int);

impl IoError {
    pub fn is_closed_pipe(&self) -> bool {
        self.0 == 32
    }

    pub fn message(&self) -> &[u8] {
        // SAFETY: `strerror` returns a C string for any number.
        unsafe { CStr::from_ptr(strerror(self.0)) }.to_bytes()
    }
}

fn uninterrupted(mut call: impl FnMut() -> isize) -> Result<usize, IoError> {
    const INTERRUPTED: c_int = 4;
    loop {
        // SAFETY: the address is that of this thread's `errno`.
        match (usize::try_from(call()), unsafe { *__errno_location() }) {
            (Ok(count), _) => return Ok(count),
            (_, INTERRUPTED) => {}
            (_, error) => return Err(IoError(error)),
        }
    }
}

/// How many bytes it read: none at the end of the file, or if the file cannot be read.
pub fn read_some(file: c_int, buffer: &mut [u8]) -> usize {
    // SAFETY: the pointer and the length are those of a slice.
    uninterrupted(|| unsafe { read(file, buffer.as_mut_ptr(), buffer.len()) }).unwrap_or(0)
}

pub fn write_all(file: c_int, mut bytes: &[u8]) -> Result<(), IoError> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length are those of a slice.
        bytes = &bytes[uninterrupted(|| unsafe { write(file, bytes.as_ptr(), bytes.len()) })?..];
    }
    Ok(())
}

pub fn is_terminal(file: c_int) -> bool {
    isatty(file) == 1
}

/// As `%.9f`. The buffer holds the longest.
pub fn format_float(value: f64, buffer: &mut [u8; 330]) -> &[u8] {
    // SAFETY: the format takes one double, and the length is the buffer's.
    let length = unsafe { snprintf(buffer.as_mut_ptr(), buffer.len(), c"%.9f".as_ptr(), value) };
    &buffer[..length as usize]
}

#[derive(Clone, Copy)]
pub enum Clock {
    Wall = 1,
    /// The CPU time of this thread.
    Cpu = 3,
}

impl Clock {
    pub fn nanoseconds(self) -> u64 {
        let mut time = [0; 2];
        // SAFETY: the two words are a `timespec`.
        unsafe { clock_gettime(self as c_int, &mut time) };
        time[0] * 1_000_000_000 + time[1]
    }
}

#[repr(C)]
struct SignalAction {
    handler: usize,
    mask: [u64; 16],
    flags: c_int,
    restorer: usize,
}

#[repr(C)]
pub struct Fault {
    codes: [c_int; 4],
    pub address: usize,
}

/// The signal that a trap raises. Its fault's address is the instruction's.
pub const ILLEGAL_INSTRUCTION: c_int = 4;

/// Makes a closed pipe an error of `write`, and has the first bad access or trap call `handler` on the given stack.
/// If the handler returns, the instruction is tried again and ends the process.
pub unsafe fn catch_signals(handler: unsafe extern "C" fn(c_int, &Fault), stack: usize, stack_bytes: usize) {
    const BAD_ACCESS: c_int = 11;
    const PIPE: c_int = 13;
    const IGNORE: usize = 1;
    const SIGINFO_ONSTACK_RESETHAND: c_int = 0x4 | 0x0800_0000 | c_int::MIN;
    const UNBLOCK: c_int = 1;
    let action = |handler, flags| SignalAction { handler, mask: [0; 16], flags, restorer: 0 };
    sigaltstack(&[stack, 0, stack_bytes], 0);
    sigaction(PIPE, &action(IGNORE, 0), 0);
    let mut faults = [0; 16];
    for signal in [BAD_ACCESS, ILLEGAL_INSTRUCTION] {
        sigaction(signal, &action(handler as usize, SIGINFO_ONSTACK_RESETHAND), 0);
        faults[0] |= 1 << (signal - 1);
    }
    // A fault whose signal the parent left blocked would end the process without the handler.
    sigprocmask(UNBLOCK, &faults, 0);
}
