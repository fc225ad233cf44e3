//! Gen, the workload language: source text to a typed tree, diagnostics, and the reference interpreter.
//!
//! This crate does no I/O and knows no strategy.

mod check;
mod diagnostics;
mod display;
mod imports;
mod interface;
pub mod interp;
mod query;
pub mod reach;
mod resolve;
mod source;
mod syntax;
pub mod tree;
pub mod types;

pub use diagnostics::{Diagnostic, Diagnostics};
pub use imports::{has_bench, import_names};
pub use interface::interface;
pub use source::{Loader, MAX_UNIT_BYTES, MemoryLoader, Source};
use tree::Program;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether the root must have an entry point. If not it is a library, whose `main` and `#[bench]` are ordinary.
    pub needs_entry: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options { needs_entry: true }
    }
}

/// Checks a unit and all that it imports.
pub fn check(root: Source, loader: &mut dyn Loader, options: Options) -> Result<Program, Diagnostics> {
    check_program(root, None, loader, options)
}

/// As [`check`], for a linker: with further units that belong to the program although the root may not import them,
/// and with every tuple and `dyn` type, since bodies that are not here may use them.
pub fn check_all(
    root: Source,
    others: Vec<Source>,
    loader: &mut dyn Loader,
    options: Options,
) -> Result<Program, Diagnostics> {
    check_program(root, Some(others), loader, options)
}

fn check_program(
    root: Source,
    others: Option<Vec<Source>>,
    loader: &mut dyn Loader,
    options: Options,
) -> Result<Program, Diagnostics> {
    let is_for_linking = others.is_some();
    let mut diagnostics = Diagnostics::default();
    let mut importer = imports::Importer::new(loader, &mut diagnostics);
    let root = importer.add(root);
    for other in others.into_iter().flatten() {
        importer.add(other);
    }
    match importer.finish() {
        Some(units) => check::check_units(units, root, options, is_for_linking, diagnostics),
        None => Err(diagnostics),
    }
}

/// Checks a program of one unit, `main.gen`.
pub fn check_text(text: &str) -> Result<Program, Diagnostics> {
    check(Source::new("main.gen", text), &mut MemoryLoader::default(), Options::default())
}

/// Runs one level of a recursion over a tree or a type, on a new stack segment if this one is nearly full.
/// Chains of thousands of links are valid Gen, so no fixed stack is large enough.
pub fn deep<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
