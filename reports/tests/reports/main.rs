//! Tests of the reports through their public interface, on scripted results.

mod browser;
mod calibrating;
mod comparing;
mod exploring;
mod exports;
mod files;
mod forms;
mod headline;
mod merging;
mod numbers;
mod presenting;
mod profiling;
mod scripted;
