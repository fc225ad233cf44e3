//! Gen, the workload language: source text to a typed tree, diagnostics, and the reference interpreter.
//!
//! This crate does no I/O and knows no strategy.

mod display;
mod query;
pub mod reach;
pub mod tree;
pub mod types;

/// Runs one level of a recursion over a tree or a type, on a new stack segment if this one is nearly full.
/// Chains of thousands of links are valid Gen, so no fixed stack is large enough.
pub fn deep<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
