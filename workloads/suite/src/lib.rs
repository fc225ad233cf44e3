//! The benchmark programs of monobox, Gen's standard library and the sweep generators.
//!
//! Everything here is source text, embedded or computed: this crate reads no file and compiles nothing.

mod embedded;
pub mod generate;
mod header;
mod workload;

pub use embedded::{default_workloads, standard_unit, standard_units, workload, workloads};
pub use header::Header;
pub use workload::{Unit, Workload};

/// A commented workload that runs as it is, for `monobox new`.
pub const NEW_WORKLOAD: &str = include_str!("../templates/new.gen");
