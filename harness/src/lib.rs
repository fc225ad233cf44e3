//! The `monobox` command and the sampler behind it and behind `cargo bench`.
//!
//! This is the only crate that prints, reads the command line or starts a worker.

pub mod bundle;
pub mod commands;
pub mod exit;
pub mod files;
pub mod measure;
pub mod os;
pub mod peers;
pub mod separate;
pub mod session;
pub mod source;
pub mod terminal;

pub use exit::Outcome;
