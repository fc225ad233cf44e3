//! Compiles flat IR with Cranelift, to memory or to an object file.
