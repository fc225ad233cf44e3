//! Keys and representation: what a body knows of a type, and how its values are stored and passed.

mod convention;
mod keys;
mod shape;
mod sharing;

pub use convention::{Convention, Passing};
pub use keys::{Hole, Keys, scalar_type, static_bounds};
pub use shape::{Record, Scalar, Shape, integer};
