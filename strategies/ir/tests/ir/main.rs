//! Tests of the IR crate, in one binary.

mod motion;
mod optimizer;
mod passes;
mod spans;
mod text;
