//! The front end and the interpreter, tested through their public interface.

mod conformance;
mod diagnostics;
mod interpreter;
mod limits;
mod mutation;
mod patterns;
mod units;

use monobox_lang::interp::Interpreter;
use monobox_lang::tree::Program;
use monobox_lang::{Diagnostics, MemoryLoader, Options, Source, check};

/// What a program prints, and then why it stopped if it did so early.
fn output(program: &Program) -> String {
    let mut out = Vec::new();
    let result = Interpreter::new(program, &mut out).run();
    String::from_utf8(out).unwrap() + &result.err().map(|stop| stop.to_string()).unwrap_or_default()
}

/// Checks the first of some named units as the root.
fn check_units(units: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Program, Diagnostics> {
    let mut loader: MemoryLoader = units.iter().map(|(name, text)| (name.as_ref(), text.as_ref())).collect();
    let (name, text) = &units[0];
    check(Source::new(format!("{}.gen", name.as_ref()), text.as_ref()), &mut loader, Options::default())
}
