//! A minor collection: copies what is alive in the nursery to the end of the old generation.
//!
//! A scan of the copies finds every survivor. Ahead of it, each copy's references are followed depth first, so that
//! a list or a subtree stays together: breadth first alone makes walking a large tree take twice as long.

use super::large::Chunk;
use super::object::points_into;
use super::worklist::Worklist;
use super::{Heap, MAX_NURSERY, Object, old, roots};
use crate::abi::NURSERY;
use crate::descriptor::Kind;
use crate::memory::{OLD, read, write};

/// How many references can wait to be followed. Older ones are left to the scan.
const DEPTH: usize = 64;

struct Copier<'a> {
    /// Where the next survivor goes.
    end: usize,
    /// The young large arrays that were reached.
    large: &'a mut Worklist,
    /// A ring of slots.
    waiting: [usize; DEPTH],
}

fn is_in_nursery(reference: usize) -> bool {
    points_into(reference, NURSERY, MAX_NURSERY)
}

impl Copier<'_> {
    /// Left alone, the closure is not inlined into the loops over slots.
    #[inline(always)]
    unsafe fn visitor(&mut self) -> impl FnMut(usize) {
        #[inline(always)]
        |slot| self.visit(slot)
    }

    #[inline(always)]
    unsafe fn visit(&mut self, slot: usize) {
        let reference = read(slot);
        if is_in_nursery(reference) {
            self.follow(slot);
        } else if let Some(chunk) = Chunk::of(reference)
            && chunk.reach()
        {
            self.large.push(chunk.object());
        }
    }

    /// The slot refers into the nursery.
    #[inline(always)]
    unsafe fn follow(&mut self, mut slot: usize) {
        let (mut top, mut count) = (0usize, 0);
        loop {
            if let Some(copy) = self.forward(slot)
                && copy.descriptor().kind != Kind::Array
            {
                let first = copy.0 + copy.descriptor().first_ref as usize;
                for index in (0..copy.descriptor().refs as usize).rev() {
                    if is_in_nursery(read(first + 8 * index)) {
                        top = (top + 1) % DEPTH;
                        self.waiting[top] = first + 8 * index;
                        count = DEPTH.min(count + 1);
                    }
                }
            }
            if count == 0 {
                return;
            }
            slot = self.waiting[top];
            (top, count) = ((top + DEPTH - 1) % DEPTH, count - 1);
        }
    }

    /// Points the slot at its object's copy, and gives the copy if it is new.
    #[inline(always)]
    unsafe fn forward(&mut self, slot: usize) -> Option<Object> {
        let object = Object(read(slot));
        // The header of an object that has moved is its new address plus 1.
        let header = read(object.0);
        if header & 1 == 1 {
            write(slot, header - 1);
            return None;
        }
        let (copy, size) = (Object(self.end), object.size());
        object.move_to(copy.0, size);
        write(object.0, copy.0 + 1);
        write(slot, copy.0);
        self.end += size;
        Some(copy)
    }
}

impl Heap {
    /// The old generation must have room for the whole nursery. Afterwards every card of a live object is clean.
    pub(super) unsafe fn collect_minor(&mut self, held: &mut [usize]) {
        let mut scanned = self.old.end();
        let mut copier = Copier { end: scanned, large: &mut self.worklist, waiting: [0; DEPTH] };
        for chunk in self.large.reached() {
            chunk.for_each_dirty_slot(copier.visitor());
        }
        old::for_each_dirty_slot(scanned, copier.visitor());
        roots::for_each(held, copier.visitor());
        loop {
            while scanned < copier.end {
                let object = Object(scanned);
                let size = object.size();
                old::note_object(scanned, size);
                object.for_each_slot(copier.visitor());
                scanned += size;
            }
            let Some(array) = copier.large.pop() else { break };
            array.for_each_slot(copier.visitor());
        }
        self.old.used = scanned - OLD;
        self.large.sweep(self.options.stress);
    }
}
