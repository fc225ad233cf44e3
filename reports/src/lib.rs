//! The results format of monobox, and every table, plot and page made from it.
//!
//! This crate knows no compiler. It reads raw samples and counts, and derives all else:
//! `model` → `analysis` (ratios and means) → `sections` (text, tables, figures) → `output` (the formats).

mod analysis;
mod atomic;
mod calibration;
mod chart;
mod compare;
mod document;
mod error;
mod exploration;
mod forms;
mod lookup;
mod means;
mod merge;
mod model;
mod naming;
mod output;
mod peers;
mod profiling;
mod repeatability;
mod sections;
pub mod stats;
mod store;
mod subset;
mod text;
mod tiers;
mod vocabulary;

pub use atomic::{FileKind, write_atomically};
pub use calibration::Accuracy;
pub use compare::{Comparison, Rules};
pub use error::Error;
pub use model::*;
pub use output::{File, Format, Presentation, Report};
pub use profiling::{Profiled, Profiling, Rank, Timed};
pub use repeatability::Repeatability;
pub use store::schema;
pub use subset::Subset;
