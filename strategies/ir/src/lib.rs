//! The flat IR: SSA over machine scalars and references, with its text form, verifier and optimizer.
//!
//! Invariant: nothing here knows Gen's types, a strategy or a workload.

mod cfg;
mod function;
mod module;
mod op;
mod optimize;
mod origin;
mod query;
mod safety;
mod source;
mod text;
mod vector;
mod verify;

pub use cfg::Cfg;
pub use function::*;
pub use module::*;
pub use op::*;
pub use optimize::{Loops, Optimizer, OptimizerOptions, compute};
pub use origin::Origin;
pub use query::reachable;
pub use safety::Safety;
pub use source::*;
pub use text::{ParseError, parse, print_data, print_function};
pub use vector::{MAX_SPAN, Sign, VECTOR_BYTES, VectorOp};
pub use verify::{VerifyError, verify, verify_motion};
