//! Tests of the IR crate, in one binary.

mod text;
