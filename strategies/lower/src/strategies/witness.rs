//! Witness tables: one body for each generic function, which handles a `T` by its address.
//!
//! Data lies as under monomorphization. The body is told each `T`'s layout and methods by hidden arguments.

use monobox_lang::tree::Instance;
use monobox_lang::types::Tys;

use super::{Definition, Units};
use crate::keys::{Hole, Keys};
use crate::policy::{Evidence, Policy};
use crate::refusal::Feature;

pub const DEFINITION: Definition = Definition {
    name: "witness",
    after: "Swift, across modules",
    summary: "one body for all instances, with type metadata and method tables as arguments",
    refuses: &[Feature::Specialize, Feature::GenericStatic],
    options: &[],
    ahead_of_time: true,
    units: Units::SharedBodies,
    policy: |_| Box::new(Witness),
};

pub struct Witness;

impl Policy for Witness {
    fn key(&self, keys: &mut Keys, instance: &Instance) -> Tys {
        keys.holes(Hole::Addressed, instance.args.len())
    }

    fn evidence(&self) -> Evidence {
        Evidence::Tables
    }
}
