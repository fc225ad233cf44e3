//! Lowers the typed tree to flat IR, at any point of the design space.
//!
//! Invariant: a layer imports only those above it in this list, and only [`space`] knows a strategy's name.
//!
//! 1. [`space`]: the coordinates, the options and the named strategies.
//! 2. [`repr`]: keys, and how their values are stored and passed.
//! 3. [`analysis`]: what is found out about the typed tree before anything is lowered.
//! 4. [`context`]: the symbols, and what all bodies have in common.
//! 5. [`lookup`]: how shared code learns about its holes.
//! 6. [`body`]: one function.
//! 7. [`engine`]: hands out functions and data on demand.

mod analysis;
mod body;
mod context;
mod engine;
mod lookup;
mod repr;
mod space;

pub use analysis::{Instances, Plan, Ranking, exact_name};
pub use context::{Code, Datum, Placement, Refusal, Scope, UnitScope};
pub use engine::Engine;
pub use space::{
    Boxing, COORDINATES, Choice, Compile, Definition, Exact, Feature, LookupKind, OPTIONS, Point, STRATEGIES, Setting,
    Share, Step, Strategy, Units, UnknownStrategy, Values,
};
