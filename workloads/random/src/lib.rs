//! Seeded, well-typed Gen programs that are heavy in generics, and a shrinker that cuts one down to a fault.
//!
//! This crate does no I/O and knows no strategy.

mod dice;
mod generator;
mod shrink;
mod ty;

use std::fmt;

use monobox_lang::interp::{Interpreter, Stop};
use monobox_lang::tree::Program;
use monobox_lang::{Diagnostics, MemoryLoader, Options, Source};

pub use dice::Dice;
pub use shrink::shrink;

/// A program that takes more steps of the interpreter is dropped.
const STEP_BUDGET: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Names and texts. Imports come before their importers, so the root is last.
    pub units: Vec<(String, String)>,
    /// The features that it may use, and for which a strategy may then refuse it.
    pub needs: &'static [&'static str],
}

/// What a program does, by the reference interpreter.
pub struct Answer {
    pub program: Program,
    pub output: String,
    pub panic: Option<String>,
}

#[derive(Debug)]
pub enum NoAnswer {
    Rejected(Diagnostics),
    TooLong,
}

/// The programs of a seed, without end. Now and then one runs too long, and the caller takes the next.
pub fn samples(seed: u64) -> impl Iterator<Item = Sample> {
    let dice = Dice::new(seed);
    std::iter::repeat_with(move || generator::generate(&dice))
}

impl Sample {
    pub fn root(&self) -> &(String, String) {
        self.units.last().expect("a program has a root")
    }

    fn check(&self) -> Result<Program, Diagnostics> {
        let (name, text) = self.root();
        let mut loader: MemoryLoader = self.units.iter().cloned().collect();
        monobox_lang::check(Source::new(format!("{name}.gen"), text), &mut loader, Options::default())
    }

    pub fn answer(&self) -> Result<Answer, NoAnswer> {
        let program = self.check().map_err(NoAnswer::Rejected)?;
        let mut output = Vec::new();
        let ending = Interpreter::new(&program, &mut output).with_budget(STEP_BUDGET).run();
        let panic = match ending {
            Ok(()) => None,
            // When the stack or the heap runs out is up to the strategy.
            Err(Stop::Panic(cause)) if cause != "stack overflow" && cause != "out of memory" => Some(cause),
            Err(_) => return Err(NoAnswer::TooLong),
        };
        Ok(Answer { program, output: String::from_utf8_lossy(&output).into_owned(), panic })
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.units.iter().try_for_each(|(name, text)| write!(f, "// ---- {name}.gen\n{text}"))
    }
}
