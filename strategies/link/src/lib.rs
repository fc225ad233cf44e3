//! Symbols, unit interfaces, the prelinker and the call to the system linker.

mod system;

pub use system::{LinkError, link_executable};
