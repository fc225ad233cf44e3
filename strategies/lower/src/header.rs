//! Object headers: descriptors, and for [`Evidence::Header`] the method slots that follow them.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use monobox_ir::{BoxCache, DataId, Symbol, Word};
use monobox_lang::tree::Instance;
use monobox_lang::types::{Head, Prim, Ty};
use monobox_runtime::descriptor::{self, Descriptor, HEADER, Kind};
use monobox_runtime::layout::Layout;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::engine::Engine;
use crate::entity::{Code, Datum};
use crate::flow::Selector;
use crate::keys::scalar_type;
use crate::policy::Evidence;
use crate::shape::Shape;

/// Up to this many impls, a guarded call compares headers instead of reading a slot. It is HotSpot's limit.
pub const MAX_GUARDED: usize = 2;

/// The methods that are found at run time, and where.
#[derive(Default)]
pub struct MethodSlots {
    slots: FxHashMap<Selector, usize>,
    methods: FxHashMap<Head, Vec<Option<Selector>>>,
}

impl MethodSlots {
    /// Gives each method the first slot that is free in every type that it is called on, to keep tables short.
    fn new(dispatches: impl Iterator<Item = (Selector, Vec<Head>)>) -> MethodSlots {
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
            let slot = (first..).find(|&slot| is_free(slot)).expect("some slot is free");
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

    /// The position of the method's word in a descriptor.
    pub fn word(&self, selector: Selector) -> usize {
        descriptor::WORDS + self.slots[&selector]
    }

    pub fn has(&self, head: Head, selector: Selector) -> bool {
        self.slots.get(&selector).is_some_and(|&slot| self.of(head).get(slot) == Some(&Some(selector)))
    }

    fn of(&self, head: Head) -> &[Option<Selector>] {
        self.methods.get(&head).map_or(&[], Vec::as_slice)
    }
}

impl Engine<'_> {
    pub(crate) fn method_slots(&self) -> Rc<MethodSlots> {
        let guarded = self.evidence == Evidence::Header { guarded: true };
        let needs_slot = |(_, heads): &(Selector, Vec<Head>)| !guarded || heads.len() > MAX_GUARDED;
        let slots = || match self.is_open() {
            true => MethodSlots::new(self.every_dispatch()),
            false => MethodSlots::new(self.flow().dispatches().filter(needs_slot)),
        };
        self.method_slots.get_or_init(|| Rc::new(slots())).clone()
    }

    /// Each method of each trait, with all types that have it.
    pub(crate) fn every_dispatch(&self) -> impl Iterator<Item = (Selector, Vec<Head>)> {
        self.program.traits.iter_enumerated().flat_map(|(id, of)| {
            (0..of.methods.len() as u32).map(move |method| ((id, method), of.impls.keys().copied().collect()))
        })
    }

    /// What the header of an object or box of this type points to. Its layout is known at compile time.
    pub(crate) fn header(&mut self, key: Ty) -> DataId {
        let datum = match self.evidence {
            Evidence::Header { .. } => Datum::Header(self.keys.erase(key)),
            _ => Datum::Descriptor(self.descriptor(key)),
        };
        self.datum(datum)
    }

    pub(crate) fn descriptor(&mut self, key: Ty) -> Descriptor {
        const KNOWN: &str = "a layout that is not known has metadata instead";
        match self.keys.types.head(key) {
            Head::Str => Descriptor::array(Layout::number(1)),
            Head::PrimArray(prim) => Descriptor::array(Shape::scalar(scalar_type(prim)).layout),
            Head::Array => {
                let element = self.keys.stored_arguments(key)[0];
                Descriptor::array(self.keys.shape(element).expect(KNOWN).layout)
            }
            Head::Adt(_) => Descriptor::object(Kind::Record, HEADER, self.keys.record(key).expect(KNOWN).shape.layout),
            _ => Descriptor::object(Kind::Record, HEADER, self.keys.shape(key).expect(KNOWN).layout),
        }
    }

    pub(crate) fn header_words(&mut self, key: Ty) -> Vec<Word> {
        let mut words = self.descriptor(key).words().map(Word::Int).to_vec();
        for &selector in self.method_slots().of(self.keys.types.head(key)) {
            words.push(selector.map_or(Word::Int(0), |selector| Word::Address(self.bridge(selector, key))));
        }
        words
    }

    /// The bridge to a method of a type that implements it.
    pub(crate) fn bridge(&mut self, (of, method): Selector, receiver: Ty) -> Symbol {
        let callee =
            self.program.impl_of(of, self.keys.types.head(receiver)).expect("only implementors have the method");
        let function = self.program.impls[callee].functions[method as usize];
        Symbol::Func(self.code(Code::Bridge(Instance { function, args: self.keys.types.args(receiver).clone() })))
    }

    /// The primitives that have ready-made boxes in this program.
    pub(crate) fn cached_primitives(&self) -> &[Prim] {
        self.cached_primitives.get_or_init(|| {
            let candidates = match (self.keys.boxing.cache, self.is_open()) {
                (false, _) => Vec::new(),
                (true, true) => Prim::ALL.to_vec(),
                (true, false) => self.flow().primitive_arguments(),
            };
            candidates.into_iter().filter(|prim| !prim.is_float()).collect()
        })
    }

    pub(crate) fn box_cache(&mut self, prim: Prim) -> Option<BoxCache> {
        let (low, count) = cached_range(prim);
        self.cached_primitives().contains(&prim).then(|| BoxCache {
            table: self.datum(Datum::BoxCache(prim)),
            low,
            count,
        })
    }
}

/// The values of a type that lie in -128..=127, as the lowest and their count.
pub fn cached_range(prim: Prim) -> (i32, u32) {
    match prim {
        Prim::Bool => (0, 2),
        _ if prim.is_signed_integer() => (-128, 256),
        _ => (0, 128),
    }
}
