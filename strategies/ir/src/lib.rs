//! The flat IR: SSA over machine scalars and references, with its text form, verifier and optimizer.
//!
//! Invariant: nothing here knows Gen's types, a strategy or a workload.

mod function;
mod op;
mod source;

pub use function::*;
pub use op::*;
pub use source::*;
