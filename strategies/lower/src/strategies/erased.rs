//! Erasure: one body for each generic function, in which every `T` is a reference.
//!
//! Invariant: an object's header names its type constructor, never its type arguments. That is enough to find a
//! trait's method, since a constructor implements a trait at most once, but not to tell instances apart.

use monobox_lang::tree::Instance;
use monobox_lang::types::Tys;

use super::{Definition, Units};
use crate::keys::{Hole, Keys};
use crate::policy::{Boxing, Evidence, Policy};
use crate::refusal::Feature;
use crate::strategy::Choice;

pub const DEFINITION: Definition = Definition {
    name: "erased",
    after: "Java",
    summary: "one body for all instances, with boxes and checked casts",
    refuses: &[Feature::Specialize, Feature::GenericStatic],
    options: &[
        Choice::words("casts", &["on", "off"], "check the header of a value that leaves a `T`"),
        Choice::words("cache", &["on", "off"], "ready-made boxes for `bool` and integers in -128..=127"),
        Choice::words("dispatch", &["guarded", "table"], "call directly where at most two impls can reach a call"),
    ],
    ahead_of_time: true,
    units: Units::SharedBodies,
    policy: |setup| {
        let is = |option, word| setup.strategy.is(option, word);
        Box::new(Erased { casts: is("casts", "on"), cache: is("cache", "on"), guarded: is("dispatch", "guarded") })
    },
};

struct Erased {
    casts: bool,
    cache: bool,
    guarded: bool,
}

impl Policy for Erased {
    fn key(&self, keys: &mut Keys, instance: &Instance) -> Tys {
        keys.holes(Hole::Boxed, instance.args.len())
    }

    fn evidence(&self) -> Evidence {
        Evidence::Header { guarded: self.guarded }
    }

    fn boxing(&self) -> Boxing {
        Boxing { applies: |_, _| true, casts: self.casts, cache: self.cache }
    }
}
