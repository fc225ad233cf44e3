//! Measures what each way of implementing generics costs.
