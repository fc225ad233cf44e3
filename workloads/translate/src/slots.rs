//! An enum in a language without unions: a struct of a tag and slots.
//!
//! Variants share a slot where their fields are declared with one type. The expanded form goes by the generic
//! declaration too, so that both forms have one layout.

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::tree::{Adt, AdtId, AdtKind};
use monobox_lang::types::Ty;
use rustc_hash::FxHashMap;

use crate::context::Context;

pub type Enums = FxHashMap<AdtId, Slots>;

pub struct Slots {
    /// For each variant, the slot of each field.
    pub of_fields: Vec<Vec<usize>>,
}

impl Slots {
    fn new(declared: &Adt) -> Slots {
        let mut slots = IndexSet::new();
        let of_fields = declared.variants.iter().map(|variant| {
            let mut counts = FxHashMap::<Ty, usize>::default();
            let fields = variant.fields.iter().map(|field| {
                let count = counts.entry(field.ty).or_default();
                *count += 1;
                slots.insert_full((field.ty, *count)).0
            });
            fields.collect()
        });
        Slots { of_fields: of_fields.collect() }
    }

    /// The type of each slot of the enum `adt`.
    pub fn types(&self, adt: &Adt) -> Vec<Ty> {
        let fields = adt.variants.iter().flat_map(|variant| &variant.fields);
        self.of_fields.iter().flatten().zip(fields).unique_by(|&(slot, _)| slot).map(|(_, field)| field.ty).collect()
    }

    pub fn of_enums(cx: &Context) -> Enums {
        let place = |adt: &Adt| (adt.span.unit, adt.span.start);
        let enums = cx.source.adts.iter().filter(|adt| adt.kind == AdtKind::Enum);
        let declared: FxHashMap<_, _> = enums.map(|adt| (place(adt), adt)).collect();
        let kept = cx.subset.adts().filter(|&id| cx.is_enum(id));
        kept.map(|id| (id, Slots::new(declared[&place(&cx.program.adts[id])]))).collect()
    }
}
