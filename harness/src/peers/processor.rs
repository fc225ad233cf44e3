//! The flags that hold each toolchain to the processor that our own code is compiled for.

use monobox_pipeline::BASELINE_CPU;

/// The width of Cranelift's vectors.
pub const NARROW_VECTOR_BITS: u32 = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Vectors {
    /// Whatever the compiler chooses on this processor.
    Any,
    /// At most [`NARROW_VECTOR_BITS`].
    Narrow,
}

/// g++ 12 fuses floats when it vectorizes, despite `-ffp-contract=off`, unless the instructions are turned off.
pub fn cpp(vectors: Vectors) -> String {
    let width = if vectors == Vectors::Narrow { "-mprefer-vector-width=128" } else { "" };
    format!("-march={BASELINE_CPU} -mno-fma {width}")
}

pub fn rustc(vectors: Vectors) -> String {
    let width = if vectors == Vectors::Narrow { "-Ctarget-feature=+prefer-128-bit" } else { "" };
    format!("-Ctarget-cpu={BASELINE_CPU} {width}")
}
