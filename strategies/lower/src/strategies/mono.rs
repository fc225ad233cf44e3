//! Monomorphization: one body for each instance, in which every type is exact.

use monobox_lang::tree::Instance;
use monobox_lang::types::Tys;

use super::{Definition, Units};
use crate::keys::Keys;
use crate::policy::{Boxing, Evidence, Policy};
use crate::refusal::Feature;
use crate::strategy::Choice;

pub const DEFINITION: Definition = Definition {
    name: "mono",
    after: "C++, Rust",
    summary: "one body for each instance",
    refuses: &[Feature::PolymorphicRecursion],
    options: &[
        Choice::words("box", &["off", "on"], "exact bodies, but data holds its type arguments in boxes"),
        Choice::words("fold", &["off", "on"], "merge functions whose machine code is identical"),
    ],
    ahead_of_time: true,
    units: Units::Instances,
    policy: |setup| Box::new(Mono { boxes: setup.strategy.is("box", "on") }),
};

pub struct Mono {
    pub boxes: bool,
}

impl Policy for Mono {
    fn key(&self, _: &mut Keys, instance: &Instance) -> Tys {
        instance.args.clone()
    }

    fn evidence(&self) -> Evidence {
        Evidence::None
    }

    fn boxing(&self) -> Boxing {
        // An exact body knows what is in every box, so it has nothing to check.
        if self.boxes { Boxing { applies: |_, _| true, casts: false, cache: true } } else { Boxing::NONE }
    }
}
