//! The list of strategies. To add one, write a module like these and name it here.

mod erased;
mod guided;
mod mono;
mod reified;
mod shape;
mod witness;

use crate::policy::{Policy, Setup};
use crate::refusal::Feature;
use crate::strategy::{COMMON_OPTIONS, Choice};

pub const STRATEGIES: &[&Definition] = &[
    &mono::DEFINITION,
    &erased::DEFINITION,
    &witness::DEFINITION,
    &shape::DEFINITION,
    &reified::DEFINITION,
    &guided::DEFINITION,
];

pub struct Definition {
    pub name: &'static str,
    /// The production systems that it follows.
    pub after: &'static str,
    pub summary: &'static str,
    /// The engine refuses a program that reaches one of these.
    pub refuses: &'static [Feature],
    /// Its own, beyond the common ones.
    pub options: &'static [Choice],
    /// If not, each function is compiled at its first call.
    pub ahead_of_time: bool,
    pub units: Units,
    pub(crate) policy: fn(&mut Setup) -> Box<dyn Policy>,
}

/// How a strategy compiles a program unit by unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    /// It does not: it needs the whole program.
    Together,
    /// A generic function is compiled once, in its own unit.
    SharedBodies,
    /// An instance is made where it is needed, from the generic's definition.
    Instances,
}

impl Definition {
    pub fn choices(&self) -> impl Iterator<Item = &'static Choice> + use<> {
        self.options.iter().chain(COMMON_OPTIONS)
    }
}
