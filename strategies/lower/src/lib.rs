//! Lowers checked Gen to flat IR under a generics strategy.
