//! The benchmark programs of monobox, Gen's standard library and the sweep generators.
