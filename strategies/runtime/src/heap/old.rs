//! The old generation: objects side by side, in the order in which they survived, and an index with an entry for
//! each card.

use super::cards::{self, CARD, card_of};
use super::object::Object;
use crate::memory::{OLD, OLD_INDEX, Region};

pub struct CardIndex {
    /// During a major collection, a bit for each word of the card that is part of a live object.
    pub live: u64,
    /// During a major collection, the live words in the cards before this one.
    pub live_before: u32,
    /// How many bytes before the card the object that covers its first word starts.
    first_object: u32,
}

/// The entry for an address.
#[inline(always)]
pub unsafe fn index(address: usize) -> &'static mut CardIndex {
    &mut *(OLD_INDEX as *mut CardIndex).add((address - OLD) / CARD)
}

/// Enters an object in the index.
#[inline(always)]
pub unsafe fn note_object(start: usize, size: usize) {
    let mut card = (start + CARD - 1) & !(CARD - 1);
    while card < start + size {
        index(card).first_object = (card - start) as u32;
        card += CARD;
    }
}

/// Visits the references on the dirty cards below `end`.
#[inline(always)]
pub unsafe fn for_each_dirty_slot(end: usize, mut visit: impl FnMut(usize)) {
    cards::take_dirty(OLD, end, |card| {
        let mut object = Object(card - index(card).first_object as usize);
        while object.0 < end.min(card + CARD) {
            object.for_each_slot_between(card, card + CARD, &mut visit);
            object.0 += object.size();
        }
    });
}

pub struct OldSpace {
    region: Region,
    cards: Region,
    index: Region,
    pub used: usize,
}

impl OldSpace {
    pub const fn new() -> OldSpace {
        OldSpace { region: Region::huge(OLD), cards: Region::new(card_of(OLD)), index: Region::new(OLD_INDEX), used: 0 }
    }

    pub fn end(&self) -> usize {
        OLD + self.used
    }

    /// Whether it now has room for this many more bytes.
    pub fn make_room(&mut self, bytes: usize) -> bool {
        let cards = (self.used + bytes) / CARD + 1;
        self.region.grow(cards * CARD) && self.cards.grow(cards) && self.index.grow(cards * size_of::<CardIndex>())
    }

    pub unsafe fn touch(&mut self, bytes: usize) {
        self.region.touch(bytes);
        self.cards.touch(bytes / CARD);
        self.index.touch(bytes / CARD * size_of::<CardIndex>());
    }

    /// Gives back what it does not need for this many more bytes.
    pub unsafe fn keep_room(&mut self, bytes: usize) {
        self.region.shrink(self.used + bytes);
    }
}
