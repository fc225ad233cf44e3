//! Shapes: one body for all instances whose arguments are laid out alike, and a constant dictionary for each instance.

use monobox_lang::tree::Instance;
use monobox_lang::types::Tys;

use super::{Definition, Units};
use crate::keys::Keys;
use crate::policy::{Evidence, Policy};
use crate::refusal::Feature;

pub const DEFINITION: Definition = Definition {
    name: "shape",
    after: "Go",
    summary: "one body for each layout, with a constant dictionary for each instance",
    refuses: &[Feature::PolymorphicRecursion],
    options: &[],
    ahead_of_time: true,
    units: Units::Instances,
    policy: |_| Box::new(ByShape),
};

struct ByShape;

impl Policy for ByShape {
    fn key(&self, keys: &mut Keys, instance: &Instance) -> Tys {
        instance.args.iter().map(|&argument| keys.shape_hole(argument)).collect()
    }

    fn evidence(&self) -> Evidence {
        Evidence::Dictionary { lazy: false }
    }
}
