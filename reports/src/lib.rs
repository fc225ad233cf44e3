//! The results format of monobox, and every table, plot and page made from it.
//!
//! This crate knows no compiler. It reads raw samples and counts, and derives all else.

mod model;

pub use model::*;
