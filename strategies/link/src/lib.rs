//! Symbols, unit interfaces, the prelinker and the call to the system linker.
