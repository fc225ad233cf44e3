//! Lowers the typed tree to flat IR: one engine, and one module in [`strategies`] for each way of implementing generics.
//!
//! Invariant: the engine follows a [`Policy`] and never learns which strategy gave it.

mod admission;
mod assigned;
mod body;
mod convention;
mod dictionary;
mod engine;
mod entity;
mod flow;
mod header;
mod keys;
mod names;
mod policy;
mod refusal;
mod scope;
mod shape;
mod strategies;
mod strategy;
mod tables;

pub use engine::Engine;
pub use entity::{Code, Datum};
pub use policy::Measure;
pub use refusal::{Feature, Refusal};
pub use scope::{Placement, Scope, UnitScope};
pub use strategies::{Definition, STRATEGIES, Units};
pub use strategy::{COMMON_OPTIONS, Choice, Setting, Strategy, UnknownStrategy, Values};
