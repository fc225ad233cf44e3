//! Refuses a function that would take gigabytes to compile, before any work is spent on it.

use monobox_lang::tree::Program;
use monobox_lower::Strategy;

use crate::Error;

pub const MAX_EXPRESSIONS: usize = 1_000_000;

pub fn check_function_sizes(program: &Program, strategy: &Strategy) -> Result<(), Error> {
    for (id, function) in program.functions.iter_enumerated() {
        if function.body.as_ref().is_some_and(|body| body.exprs.len() > MAX_EXPRESSIONS) {
            return Err(Error::LongFunction { strategy: strategy.clone(), function: program.function_name(id) });
        }
    }
    Ok(())
}
