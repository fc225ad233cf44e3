//! Decides which checksum is right, and holds every answer to it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::entrant::{Answer, Worker};

/// What is known of the checksum before any entrant has run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reference {
    /// From `expect`, from earlier results or from the interpreter.
    Checksum(i64),
    /// The interpreter panics, with this cause.
    Panic(String),
    /// The interpreter would take too long.
    Unknown,
}

impl Reference {
    /// The right checksum, given each entrant's name and first checksum. Without a reference they must all agree,
    /// since a majority that shares a compiler can share its fault.
    pub fn settle(self, claims: &[(&str, i64)]) -> Result<i64, String> {
        match self {
            Reference::Checksum(checksum) => Ok(checksum),
            Reference::Panic(cause) => Err(format!("gives a checksum where the interpreter panics: {cause}")),
            Reference::Unknown => claims.iter().map(|claim| claim.1).all_equal_value().map_err(|_| {
                let claims = claims.iter().map(|(name, checksum)| format!("{name} gives {checksum}")).join(", ");
                format!("the checksums disagree, and the interpreter is too slow to decide: {claims}")
            }),
        }
    }
}

pub fn verify(checksum: i64, expected: i64) -> Result<(), String> {
    if checksum == expected { Ok(()) } else { Err(format!("wrong checksum: {checksum}, expected {expected}")) }
}

/// A worker whose wrong answers are errors.
pub struct Verified {
    pub worker: Box<dyn Worker>,
    pub expected: i64,
}

impl Worker for Verified {
    fn pin(&mut self, core: usize) {
        self.worker.pin(core);
    }

    fn call_in_a_row(&mut self, requests: &[u64]) -> Result<Vec<Answer>, String> {
        let answers = self.worker.call_in_a_row(requests)?;
        answers.iter().try_for_each(|answer| verify(answer.checksum, self.expected))?;
        Ok(answers)
    }
}
