//! Tests of the reports through their public interface, on scripted results.

mod browser;
mod comparing;
mod exports;
mod files;
mod merging;
mod numbers;
mod scripted;
