//! The sampler.

pub mod toolchain;
