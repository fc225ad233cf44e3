//! Takes a checked Gen program through lowering, optimizer, backend and linker.
