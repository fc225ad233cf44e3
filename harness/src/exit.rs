//! Exit statuses, and the one place where an error becomes a message and a status.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use monobox_lang::Diagnostics;

use crate::terminal;

/// An error in the input, a failed check or a failed cell.
const FAILURE: u8 = 1;
/// A wrong command line or an empty selection.
pub const USAGE: u8 = 2;
/// A strategy or a translation does not accept the program.
const REFUSAL: u8 = 3;
/// The Gen program panicked.
pub const PANIC: u8 = 101;

/// What a command returns.
pub type Outcome = anyhow::Result<ExitCode>;

/// The errors that are not a plain failure.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Refusal(String),
}

pub fn usage(message: impl Display) -> anyhow::Error {
    Stop::Usage(message.to_string()).into()
}

pub fn refusal(message: impl Display) -> anyhow::Error {
    Stop::Refusal(message.to_string()).into()
}

/// Success if `passed`, and else the status of a failed check.
pub fn verdict(passed: bool) -> ExitCode {
    if passed { ExitCode::SUCCESS } else { ExitCode::from(FAILURE) }
}

/// Reports a command's error, if it had one, and gives the status of the process.
pub fn conclude(outcome: Outcome) -> ExitCode {
    outcome.unwrap_or_else(|error| ExitCode::from(report(&error)))
}

fn report(error: &anyhow::Error) -> u8 {
    let of_compiler = error.downcast_ref::<monobox_pipeline::Error>();
    if let Some(diagnostics) = error.downcast_ref::<Diagnostics>().or_else(|| of_compiler?.diagnostics()) {
        terminal::note(diagnostics.render(terminal::has_colour(io::stderr())).trim_end());
        return FAILURE;
    }
    let status = match error.downcast_ref() {
        Some(Stop::Usage(_)) => USAGE,
        Some(Stop::Refusal(_)) => REFUSAL,
        None if of_compiler.is_some_and(monobox_pipeline::Error::is_refusal) => REFUSAL,
        None => FAILURE,
    };
    terminal::note(format_args!("error: {error:#}"));
    status
}
