//! A program's flat IR, for whoever wants to run it in another way than by compiling it.

use monobox_ir::{Entry, Source};
use monobox_lang::tree::Program;
use monobox_lower::Strategy;

use crate::Error;
use crate::middle::Middle;

/// Lends `work` what the backend would compile. Fails if the strategy refuses the program, or a part that was asked for.
pub fn with_flat_ir<T>(
    program: &Program,
    strategy: &Strategy,
    work: impl FnOnce(&mut dyn Source, Entry) -> T,
) -> Result<T, Error> {
    let mut middle = Middle::new(program, strategy)?;
    let entry = middle.entry;
    let result = work(middle.source(), entry);
    middle.check_limits()?;
    Ok(result)
}
