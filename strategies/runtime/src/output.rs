//! Buffered standard output, messages on standard error, and panics.

use core::ops::Deref;

use crate::memory::Global;
use crate::platform::{self, STDERR, STDOUT};

struct Output {
    buffer: [u8; 1 << 16],
    length: usize,
    mode: Mode,
}

/// What becomes of the program's own lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Buffered,
    /// For a person who is watching.
    LineByLine,
    Discarded,
}

static OUTPUT: Global<Output> = Global::new(Output { buffer: [0; _], length: 0, mode: Mode::Buffered });

pub unsafe fn set_mode(mode: Mode) {
    OUTPUT.get().mode = mode;
}

/// A line of the program's.
pub unsafe fn print(text: &[u8]) {
    let mode = OUTPUT.get().mode;
    if mode != Mode::Discarded {
        put(text, b'\n');
    }
    if mode == Mode::LineByLine {
        flush();
    }
}

/// Text and the byte that ends it. A stack overflow in here leaves neither in the buffer.
pub unsafe fn put(text: &[u8], end: u8) {
    let capacity = OUTPUT.get().buffer.len();
    if OUTPUT.get().length + text.len() >= capacity {
        flush();
    }
    if text.len() >= capacity {
        send(text);
        return put(b"", end);
    }
    let Output { buffer, length, .. } = OUTPUT.get();
    buffer[*length..][..text.len()].copy_from_slice(text);
    buffer[*length + text.len()] = end;
    *length += text.len() + 1;
}

pub unsafe fn flush() {
    let Output { buffer, length, .. } = OUTPUT.get();
    send(&buffer[..*length]);
    *length = 0;
}

fn send(bytes: &[u8]) {
    match platform::write_all(STDOUT, bytes) {
        Ok(()) => {}
        Err(error) if error.is_closed_pipe() => platform::exit(0),
        Err(error) => {
            complain(&[b"error: cannot write the program's output: ", error.message()]);
            platform::exit(1);
        }
    }
}

/// One line on standard error.
pub fn complain(parts: &[&[u8]]) {
    // If this fails there is nowhere left to say so.
    let _ = parts.iter().chain(&[&b"\n"[..]]).try_for_each(|part| platform::write_all(STDERR, part));
}

#[cold]
pub unsafe fn panic(cause: &[u8]) -> ! {
    flush();
    complain(&[b"panic: ", cause]);
    platform::exit(101)
}

#[cold]
pub unsafe fn out_of_memory() -> ! {
    panic(b"out of memory")
}

/// The text of an integer.
pub struct Decimal {
    buffer: [u8; 20],
    start: usize,
}

impl Decimal {
    pub fn unsigned(mut value: u64) -> Decimal {
        let mut buffer = [0; 20];
        let mut start = buffer.len();
        loop {
            start -= 1;
            buffer[start] = b'0' + (value % 10) as u8;
            value /= 10;
            if value == 0 {
                return Decimal { buffer, start };
            }
        }
    }

    pub fn signed(value: i64) -> Decimal {
        let mut text = Decimal::unsigned(value.unsigned_abs());
        if value < 0 {
            text.start -= 1;
            text.buffer[text.start] = b'-';
        }
        text
    }
}

impl Deref for Decimal {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}
