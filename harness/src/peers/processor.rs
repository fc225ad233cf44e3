//! The flags that hold each toolchain to the processor that our own code is compiled for.

use monobox_pipeline::{PeerFlags, host};

/// The width of Cranelift's vectors.
pub const NARROW_VECTOR_BITS: u32 = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Vectors {
    /// Whatever the compiler chooses on this processor.
    Any,
    /// At most [`NARROW_VECTOR_BITS`].
    Narrow,
}

pub fn cpp(vectors: Vectors) -> String {
    let PeerFlags { cpp, narrow_cpp, .. } = host().peer_flags();
    if vectors == Vectors::Narrow { format!("{cpp} {narrow_cpp}") } else { cpp }
}

pub fn rustc(vectors: Vectors) -> String {
    let PeerFlags { rustc, narrow_rustc, .. } = host().peer_flags();
    if vectors == Vectors::Narrow { format!("{rustc} {narrow_rustc}") } else { rustc }
}

/// A variable of Go's environment, and its value.
pub fn go() -> (&'static str, &'static str) {
    host().peer_flags().go
}
