//! What an executable's arguments ask for.

use core::str::FromStr;

/// What to say of arguments that [`Action::parse`] does not take.
pub const USAGE: &str = "error: expected no arguments, `N REPEATS` with REPEATS at least 1, or `--serve N`";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Calls `main`, or else the bench function at its own `n`.
    Default,
    /// Calls the bench function, and prints its result.
    Bench { n: i64 },
    /// Prints the checksum, and then the mean wall time of a call in the last half.
    Repeat { n: i64, repeats: u64 },
    /// Calls the bench function until that has taken so much CPU time, and at least once.
    Busy { n: i64, nanoseconds: u64 },
    /// Reads a number of calls on each line of input, and answers with the checksum and the times.
    Serve { n: i64 },
}

impl Action {
    /// The arguments are those after the executable's name.
    pub fn parse(arguments: &[&[u8]]) -> Option<Action> {
        match arguments {
            [] => Some(Action::Default),
            [b"--serve", n] => Some(Action::Serve { n: number(n)? }),
            [n, repeats] => Some(Action::Repeat { n: number(n)?, repeats: count(repeats)? }),
            _ => None,
        }
    }
}

pub(crate) fn number<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

pub(crate) fn count(text: &[u8]) -> Option<u64> {
    number(text).filter(|&count| count > 0)
}
