//! Programs that are written by a function: the sweeps, a library with a few hot types, and a project of many units.
//!
//! The same arguments give the same text. A generated bench function has no `expect`: its checksum is whatever the
//! interpreter and the strategies agree on.

mod item;
mod library;
mod project;
mod sweeps;

pub use library::hot_and_cold;
pub use project::{Project, project};
pub use sweeps::{OutOfRange, SWEEPS, Sweep, sweep};
