//! Where each method lies among those that a header leads to.

use indexmap::{IndexMap, IndexSet};
use monobox_lang::tree::{Program, TraitOrigin};
use monobox_lang::types::Head;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::Selector;

/// The methods that are found at run time, and where.
#[derive(Default)]
pub struct MethodSlots {
    slots: FxHashMap<Selector, usize>,
    methods: FxHashMap<Head, Vec<Option<Selector>>>,
}

impl MethodSlots {
    /// Gives each method the first slot that is free in every type that it is called on, to keep tables short.
    pub fn new(program: &Program, dispatches: impl Iterator<Item = (Selector, Vec<Head>)>) -> MethodSlots {
        let mut receivers = IndexMap::<Selector, IndexSet<Head, FxBuildHasher>, FxBuildHasher>::default();
        for (selector, heads) in dispatches {
            receivers.entry(selector).or_default().extend(heads);
        }
        let mut all = MethodSlots::default();
        // For each type, a slot below which none is free.
        let mut filled = FxHashMap::<Head, usize>::default();
        for (selector, heads) in receivers {
            let first = heads.iter().filter_map(|head| filled.get(head)).max().copied().unwrap_or(0);
            let is_free = |slot: usize| heads.iter().all(|&head| all.of(head).get(slot).is_none_or(Option::is_none));
            let of = &program.traits[selector.0];
            let slot = match of.origin {
                // A unit lays out its closures' methods without the linker. No other trait is implemented for them or
                // for function values, so one slot for each arity is always free.
                TraitOrigin::Fn => of.generics.len() - 2,
                _ => (first..).find(|&slot| is_free(slot)).expect("some slot is free"),
            };
            all.slots.insert(selector, slot);
            for head in heads {
                let methods = all.methods.entry(head).or_default();
                methods.resize(methods.len().max(slot + 1), None);
                methods[slot] = Some(selector);
                let filled = filled.entry(head).or_default();
                *filled += methods[*filled..].iter().take_while(|method| method.is_some()).count();
            }
        }
        all
    }

    pub fn slot(&self, selector: Selector) -> usize {
        self.slots[&selector]
    }

    /// A type's methods, by slot.
    pub fn of(&self, head: Head) -> &[Option<Selector>] {
        self.methods.get(&head).map_or(&[], Vec::as_slice)
    }
}
