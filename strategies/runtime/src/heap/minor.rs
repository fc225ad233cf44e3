//! A minor collection: copies what is alive in the nursery to the end of the old generation, breadth first.

use super::large::Chunk;
use super::worklist::Worklist;
use super::{Heap, MAX_NURSERY, Object, old, roots};
use crate::abi::NURSERY;
use crate::memory::{OLD, read, write};

struct Copier<'a> {
    /// Where the next survivor goes.
    end: usize,
    /// The young large arrays that were reached.
    large: &'a mut Worklist,
}

impl Copier<'_> {
    #[inline(always)]
    unsafe fn visit(&mut self, slot: usize) {
        let reference = read(slot);
        if reference.wrapping_sub(NURSERY) < MAX_NURSERY {
            // The header of an object that has moved is its new address plus 1.
            let header = read(reference);
            if header & 1 == 1 {
                return write(slot, header - 1);
            }
            let size = Object(reference).size();
            Object(reference).move_to(self.end, size);
            write(reference, self.end + 1);
            write(slot, self.end);
            self.end += size;
        } else if let Some(chunk) = Chunk::of(reference)
            && chunk.reach()
        {
            self.large.push(chunk.object());
        }
    }
}

impl Heap {
    /// The old generation must have room for the whole nursery. Afterwards every card of a live object is clean.
    pub(super) unsafe fn collect_minor(&mut self, held: &mut [usize]) {
        let mut scanned = self.old.end();
        let mut copier = Copier { end: scanned, large: &mut self.worklist };
        for chunk in self.large.reached() {
            chunk.for_each_dirty_slot(|slot| copier.visit(slot));
        }
        old::for_each_dirty_slot(scanned, |slot| copier.visit(slot));
        roots::for_each(held, |slot| copier.visit(slot));
        loop {
            while scanned < copier.end {
                let object = Object(scanned);
                let size = object.size();
                old::note_object(scanned, size);
                object.for_each_slot(|slot| copier.visit(slot));
                scanned += size;
            }
            let Some(array) = copier.large.pop() else { break };
            array.for_each_slot(|slot| copier.visit(slot));
        }
        self.old.used = scanned - OLD;
        self.large.sweep(self.options.stress);
    }
}
