//! A program's flat IR, for whoever wants to run it in another way than by compiling it.

use monobox_ir::{Entry, Source};
use monobox_lang::tree::Program;
use monobox_lower::Strategy;

use crate::Error;
use crate::middle::Middle;

/// Lends `work` what the backend would compile. Fails where `run` would refuse the program.
pub fn with_flat_ir<T>(
    program: &Program,
    strategy: &Strategy,
    work: impl FnOnce(&mut dyn Source, Entry) -> T,
) -> Result<T, Error> {
    let mut middle = Middle::new(program, strategy)?;
    let entry = middle.entry;
    let result = work(middle.source(), entry);
    // Code that is compiled late meets a limit only where it runs into it, as `out of memory`.
    if strategy.is_ahead_of_time() {
        middle.check_limits()?;
    }
    Ok(result)
}
