//! Decides which collections are major, and whether new objects age in a survivor space before they are promoted.
//!
//! A minor collection copies whatever a dead old object refers to. In a queue or a cache that is every later entry,
//! and once those are promoted the same happens again. Ageing keeps short-lived entries from growing old. Where some
//! do, a major collection shows the waste: it copies far less than the minor one before it.

use super::trace::Copied;

/// The least that the old generation grows before its size calls for a major collection.
pub const MIN_GROWTH: usize = 16 << 20;
/// Promoting this much says nothing against ageing.
const SLIGHT: usize = 32 << 10;

pub struct Policy {
    /// A major collection is due when the old and the large objects pass this size.
    pub major_due: usize,
    pub ages: bool,
    /// What the next minor collection is expected to copy.
    minor_cost: usize,
    /// What the last major collection has copied and marked.
    major_cost: usize,
}

impl Policy {
    pub const fn new() -> Policy {
        Policy { major_due: MIN_GROWTH, ages: true, minor_cost: 0, major_cost: usize::MAX }
    }

    /// `tenured` is the bytes of old objects, and of large arrays that are not new.
    pub fn wants_major(&self, tenured: usize) -> bool {
        tenured > self.major_due || self.minor_cost / 2 > self.major_cost
    }

    /// `survivors` is the bytes that were in a survivor space before it.
    pub fn after_minor(&mut self, copied: Copied, survivors: usize) {
        self.minor_cost = copied.aged + copied.promoted;
        // What lives through two collections has been copied twice for nothing.
        self.ages &= copied.promoted <= survivors / 2 + SLIGHT;
    }

    /// `before` and `live` are the tenured bytes before and after it.
    pub fn after_major(&mut self, copied: Copied, before: usize, live: usize) {
        self.ages |= copied.aged + copied.promoted < self.minor_cost / 2;
        self.major_cost = copied.aged + live;
        // The expectation fades, so that a minor collection is tried again.
        self.minor_cost = self.minor_cost / 8 * 7;
        // A collection that frees little is followed by a longer wait, and a heap that was large shrinks slowly.
        let growth = if live > before / 2 { 2 * live } else { live };
        self.major_due = (live + growth.max(MIN_GROWTH)).max(self.major_due / 8 * 7);
    }
}
