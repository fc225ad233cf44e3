//! Translates Gen to C++, Java and Rust.
