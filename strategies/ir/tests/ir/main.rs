//! Tests of the IR crate, in one binary.

mod optimizer;
mod passes;
mod text;
