//! Runs the flat IR one instruction at a time, and checks every access to memory, whether its value is used or not.
//!
//! A load that has moved above its test seldom crashes, since most wrong addresses can be read. Here each object, slot
//! and piece of data is an allocation of its own that knows what it holds, so the first wrong access is a [`Fault`].
//! Nothing is collected, and functions and data are asked for when the run first reaches them.

mod allocation;
mod machine;
mod memory;
mod objects;
mod operations;
mod vectors;

use monobox_ir::{Entry, Region, Source};

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Stop {
    /// A run-time error of the program, with its cause.
    #[error("panic: {0}")]
    Panic(String),
    /// The IR is wrong. The place names the function and the operation.
    #[error("{fault}, in {place}")]
    Fault { fault: Fault, place: String },
    #[error("the budget of steps or of memory is spent")]
    Budget,
}

/// What no correct IR does.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("an access through null")]
    Null,
    #[error("an access through {0:#x}, which is no address of data")]
    NoAddress(u64),
    #[error("an access to a slot that has been freed")]
    Freed,
    #[error("an access out of bounds, at offset {offset} of {what} of {size} bytes")]
    OutOfBounds { what: &'static str, offset: i128, size: usize },
    #[error("a number taken for a reference")]
    NumberAsReference,
    #[error("a reference taken for a number")]
    ReferenceAsNumber,
    #[error("an access in the region {used:?} to {what} that holds something else there")]
    WrongRegion { what: &'static str, used: Region },
    #[error("a box taken for one of another type")]
    WrongBox,
    #[error("a descriptor or pattern that does not fit its use")]
    WrongMetadata,
    #[error("a call of something that is no function of that signature")]
    WrongCallee,
    #[error("unreachable code is reached")]
    Unreachable,
    #[error("`{0}` is defined in another object")]
    Undefined(String),
    #[error("the verifier rejects a function: {0}")]
    Unverified(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    pub output: String,
    pub stop: Option<Stop>,
}

/// Runs a program as an executable without arguments does, for at most `steps` instructions.
pub fn evaluate(source: &mut dyn Source, entry: Entry, steps: u64) -> Evaluation {
    let mut machine = machine::Machine::new(source, steps);
    let stop = machine.run(entry).err().map(|stop| *stop);
    Evaluation { output: String::from_utf8_lossy(&machine.output).into_owned(), stop }
}

/// The error is boxed, so that the results of the usual path stay small.
type Flow<T = ()> = Result<T, Box<Stop>>;

impl From<Fault> for Box<Stop> {
    /// The machine fills in the place.
    fn from(fault: Fault) -> Box<Stop> {
        Box::new(Stop::Fault { fault, place: String::new() })
    }
}

fn panic<T>(cause: &str) -> Flow<T> {
    Err(Box::new(Stop::Panic(cause.to_owned())))
}
