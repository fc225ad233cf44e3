//! Runs a program's optimized IR in the evaluator, which sees the wrong loads that a processor lets pass.

use std::panic::{AssertUnwindSafe, catch_unwind};

use monobox_evaluate::{Evaluation, Stop, evaluate};
use monobox_lang::tree::Program;
use monobox_pipeline::with_flat_ir;

use crate::process::Ran;

/// A hundred instructions for each step that the interpreter may take on a random program.
const STEPS: u64 = 100_000_000;
/// The exit code that stands for whatever no right run ends with.
const BROKEN: i32 = 70;

/// Ends as `monobox run` would, or with [`BROKEN`] and the fault.
pub fn evaluated(program: &Program, strategy: &str) -> Ran {
    let strategy = strategy.parse().expect("the tests name only strategies that exist");
    let run = || with_flat_ir(program, &strategy, |source, entry| evaluate(source, entry, STEPS));
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(Evaluation { output, stop: None })) => Ran::ended(output, None),
        Ok(Ok(Evaluation { output, stop: Some(Stop::Panic(cause)) })) => Ran::ended(output, Some(&cause)),
        Ok(Ok(Evaluation { output, stop: Some(stop) })) => Ran::exited(BROKEN, output, stop.to_string()),
        Ok(Err(error)) => Ran::exited(if error.is_refusal() { 3 } else { BROKEN }, String::new(), error.to_string()),
        Err(_) => Ran::exited(BROKEN, String::new(), "the compiler panics".to_owned()),
    }
}
