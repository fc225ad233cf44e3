//! The `monobox` command and the sampler behind it and behind `cargo bench`.
//!
//! This is the only crate that prints, reads the command line or starts a worker.

mod bundle;
mod census;
pub mod commands;
pub mod criterion_arguments;
pub mod exit;
mod files;
mod folder;
pub mod hush;
mod measure;
mod os;
mod peers;
mod profile;
mod separate;
pub mod session;
pub mod source;
pub mod terminal;

pub use exit::Outcome;
