//! Runs a program: sets up its stacks and heap, and calls it as an [`Action`] says.

use core::ffi::c_int;
use core::sync::atomic::Ordering::Relaxed;

use crate::abi::{Counts, Program, shared};
use crate::action::{self, Action};
use crate::memory::{Global, SIDE_STACK_TOP, SIGNAL_STACK, STACK_TOP, write};
use crate::output::{self, Decimal, Mode, complain};
use crate::platform::{self, Clock, STDIN, STDOUT};
use crate::{Activity, IS_MEASURED, frames, heap};

/// Room for 100,000 frames of over 2 KB each. Only what is touched takes memory.
const STACK_BYTES: usize = 256 << 20;
const SIDE_STACK_BYTES: usize = 128 << 20;
const SIGNAL_STACK_BYTES: usize = 64 << 10;
const MOST_HALVINGS: u32 = 4;

/// What a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Complete only in instrumented code.
    pub counts: Counts,
    pub collections: u64,
    pub gc_time_ns: u64,
    pub peak_heap: u64,
    /// This and the next are for the compiler to fill in.
    pub late_compile_ns: u64,
    pub late_compiled_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub exit_code: u8,
    pub stats: Stats,
}

/// Gives the address that an odd, lazy word stands for. If it has none, the program is out of memory.
type Resolver<'a> = &'a mut dyn FnMut(usize) -> Option<usize>;

/// The address of the running program's [`Resolver`].
static RESOLVER: Global<usize> = Global::new(0);

/// Runs a program. A Gen panic ends the process.
///
/// # Safety
/// The program keeps the rules of [`abi`](crate::abi), its stack maps are registered, and the process has run no other.
pub unsafe fn run(program: &Program, action: Action, mut resolver: Resolver) -> Outcome {
    *RESOLVER.get() = &raw mut resolver as usize;
    heap::start(program.heap);
    map_stacks();
    (*shared()).side_top = heap::SIDE_STACK_BOTTOM;
    platform::catch_signals(on_fault, SIGNAL_STACK - SIGNAL_STACK_BYTES, SIGNAL_STACK_BYTES);
    if platform::is_terminal(STDOUT) {
        output::set_mode(Mode::LineByLine);
    }
    if program.setup != 0 {
        call(program.setup, 0);
        (*shared()).counts = Counts::default();
    }
    let exit_code = perform(program, action).err().unwrap_or(0);
    output::flush();
    Outcome { exit_code, stats: Stats { counts: (*shared()).counts, ..heap::stats() } }
}

/// Where address space is short, they are halved until they leave as much of it to the heap as they take.
unsafe fn map_stacks() {
    let wanted = 2 * (STACK_BYTES + SIDE_STACK_BYTES);
    let halvings = (0..MOST_HALVINGS).find(|halvings| has_address_space(wanted >> halvings)).unwrap_or(MOST_HALVINGS);
    for (top, bytes) in [
        (STACK_TOP, STACK_BYTES >> halvings),
        (SIDE_STACK_TOP, SIDE_STACK_BYTES >> halvings),
        (SIGNAL_STACK, SIGNAL_STACK_BYTES),
    ] {
        if !platform::map(top - bytes, bytes, false) {
            output::out_of_memory();
        }
    }
}

/// Tries it in the place of the stack, which is not mapped yet.
unsafe fn has_address_space(bytes: usize) -> bool {
    let is_mapped = platform::map(STACK_TOP - bytes, bytes, false);
    if is_mapped {
        platform::unmap(STACK_TOP - bytes, bytes);
    }
    is_mapped
}

unsafe extern "C" fn on_fault(signal: c_int, fault: &libc::siginfo_t) {
    // For a trap it is that of the instruction.
    let address = fault.si_addr() as usize;
    if signal == libc::SIGILL {
        if let Some(check) = frames::check_at(address) {
            check.fail();
        }
    } else if [STACK_TOP, SIDE_STACK_TOP].iter().any(|top| (top - 2 * STACK_BYTES..*top).contains(&address)) {
        output::panic(b"stack overflow");
    }
}

unsafe fn call(function: usize, argument: i64) -> i64 {
    platform::call_on_stack(argument as usize, function, STACK_TOP, &raw mut (*shared()).host_stack) as i64
}

unsafe fn call_measured(function: usize, argument: i64) -> i64 {
    let _driving = Activity::Driver.begin();
    IS_MEASURED.store(1, Relaxed);
    let result = call(function, argument);
    IS_MEASURED.store(0, Relaxed);
    result
}

/// Asks the resolver, on the stack that the compiler came from: the program's may be nearly full.
pub(crate) unsafe fn resolve(word: usize) -> usize {
    unsafe extern "C" fn ask(word: usize) -> usize {
        (*(*RESOLVER.get() as *mut Resolver))(word).unwrap_or_else(|| output::out_of_memory())
    }
    let _compiling = Activity::Compiler.begin();
    platform::call_on_stack(word, ask as *const () as usize, (*shared()).host_stack, &mut 0)
}

/// Says why, and gives the exit code as an error.
unsafe fn fail<T>(exit_code: u8, message: &[&[u8]]) -> Result<T, u8> {
    output::flush();
    complain(message);
    Err(exit_code)
}

unsafe fn perform(program: &Program, action: Action) -> Result<(), u8> {
    match action {
        Action::Default if program.main != 0 => {
            call_measured(program.main, 0);
            Ok(())
        }
        _ if program.bench == 0 => fail(2, &[b"error: the program has no `#[bench]` function to call"]),
        Action::Default => perform(program, Action::Bench { n: program.n }),
        Action::Bench { n } => {
            make_input(program, n);
            let checksum = call_bench(program, n);
            output::print(&Decimal::signed(checksum));
            check(program, n, checksum)
        }
        Action::Repeat { n, repeats } => {
            make_input(program, n);
            let mut calls = Calls { program, n, checksum: None };
            calls.make(repeats / 2)?;
            let (timed, start) = (repeats.div_ceil(2).max(1), Clock::Wall.nanoseconds());
            let checksum = calls.make(timed)?;
            let mean = (Clock::Wall.nanoseconds() - start) / timed;
            output::print(&Decimal::signed(checksum));
            output::print(&Decimal::unsigned(mean));
            check(program, n, checksum)
        }
        Action::Busy { n, nanoseconds } => {
            make_input(program, n);
            let mut calls = Calls { program, n, checksum: None };
            let (start, mut made) = (Clock::Cpu.nanoseconds(), 0);
            while made == 0 || Clock::Cpu.nanoseconds() - start < nanoseconds {
                // Reading the clock can take longer than a call.
                let batch = 1 + made / 8;
                calls.make(batch)?;
                made += batch;
            }
            Ok(())
        }
        Action::Serve { n } => serve(program, n),
    }
}

/// Runs the bench function's set-up, if it has one, and leaves it out of every figure.
unsafe fn make_input(program: &Program, n: i64) {
    if program.make_input != 0 {
        (*shared()).input = call(program.make_input, n) as usize;
        // The program has returned, so the collector gets a frame that has no caller.
        (*shared()).last_frame = STACK_TOP - 16;
        write(STACK_TOP - 16, 0);
        heap::settle();
        (*shared()).counts = Counts::default();
    }
}

unsafe fn call_bench(program: &Program, n: i64) -> i64 {
    call_measured(program.bench, if program.make_input == 0 { n } else { (*shared()).input as i64 })
}

unsafe fn check(program: &Program, n: i64, checksum: i64) -> Result<(), u8> {
    if program.has_expect && n == program.n && checksum != program.expect {
        let (got, expected) = (Decimal::signed(checksum), Decimal::signed(program.expect));
        return fail(1, &[b"error: the checksum is ", &got, b", but `expect` says ", &expected]);
    }
    Ok(())
}

/// Calls of the bench function, which must agree.
struct Calls<'a> {
    program: &'a Program,
    n: i64,
    checksum: Option<i64>,
}

impl Calls<'_> {
    unsafe fn make(&mut self, count: u64) -> Result<i64, u8> {
        for _ in 0..count {
            let checksum = call_bench(self.program, self.n);
            let first = *self.checksum.get_or_insert(checksum);
            if checksum != first {
                let (first, later) = (Decimal::signed(first), Decimal::signed(checksum));
                return fail(1, &[b"error: the checksum changed between calls, from ", &first, b" to ", &later]);
            }
        }
        Ok(self.checksum.unwrap_or(0))
    }
}

unsafe fn serve(program: &Program, n: i64) -> Result<(), u8> {
    output::set_mode(Mode::Discarded);
    make_input(program, n);
    let (mut buffer, mut requests) = ([0; 32], 0u64);
    while let Some(line) = read_line(&mut buffer) {
        requests += 1;
        // Not before the first, by which a whole process's time and memory are measured.
        if requests == 2 {
            heap::touch();
        }
        let Some(count) = action::count(line.trim_ascii()) else {
            return fail(2, &[b"error: expected a number of calls, at least 1, on each line of input"]);
        };
        let meters = || {
            let Stats { gc_time_ns, collections, .. } = heap::stats();
            [Clock::Cpu.nanoseconds(), Clock::Wall.nanoseconds(), gc_time_ns, collections]
        };
        let before = meters();
        let checksum = Calls { program, n, checksum: None }.make(count)?;
        let after = meters();
        output::put(&Decimal::signed(checksum), b' ');
        for (index, end) in b"   \n".iter().enumerate() {
            output::put(&Decimal::unsigned(after[index] - before[index]), *end);
        }
        output::flush();
    }
    Ok(())
}

/// `None` at the end of input. A line too long for the buffer reads as empty.
fn read_line(buffer: &mut [u8]) -> Option<&[u8]> {
    for length in 0..buffer.len() {
        if platform::read_some(STDIN, &mut buffer[length..=length]) == 0 {
            return (length > 0).then_some(&buffer[..length]);
        }
        if buffer[length] == b'\n' {
            return Some(&buffer[..length]);
        }
    }
    Some(&[])
}
