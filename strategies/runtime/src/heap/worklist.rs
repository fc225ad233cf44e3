//! The objects that a collection has reached and not yet looked into.

use super::Object;
use crate::memory::{Region, WORKLIST, read, write};
use crate::output;

pub struct Worklist {
    region: Region,
    bytes: usize,
}

impl Worklist {
    pub const fn new() -> Worklist {
        Worklist { region: Region::new(WORKLIST), bytes: 0 }
    }

    #[inline(always)]
    pub unsafe fn push(&mut self, object: Object) {
        if !self.region.grow(self.bytes + 8) {
            output::out_of_memory();
        }
        write(WORKLIST + self.bytes, object.0);
        self.bytes += 8;
    }

    #[inline(always)]
    pub unsafe fn pop(&mut self) -> Option<Object> {
        self.bytes = self.bytes.checked_sub(8)?;
        Some(Object(read(WORKLIST + self.bytes)))
    }

    /// Gives back most of its memory. It must be empty.
    pub unsafe fn shrink(&mut self) {
        self.region.shrink(1);
    }
}
