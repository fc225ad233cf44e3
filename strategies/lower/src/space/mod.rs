//! The design space: a strategy is a [`Point`] and some further options, and a named one is a row of data.

mod named;
mod options;
mod point;
mod strategy;
mod way;

pub use named::{Definition, STRATEGIES};
pub use options::{COORDINATES, Choice, OPTIONS, Setting, Values};
pub use point::{Boxing, Compile, Exact, Feature, LookupKind, Point, Share, Units};
pub use strategy::{Design, InlineScope, Strategy, UnknownStrategy};
pub use way::Step;
