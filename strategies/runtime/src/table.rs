//! A hash table that only grows, for a crate that has no collections.

use core::ptr;

use crate::output;

pub struct Table<T> {
    /// Open addressing. A hash of 0 marks a free entry.
    entries: *mut (usize, T),
    capacity: usize,
    length: usize,
}

impl<T: Copy> Table<T> {
    pub const fn new() -> Table<T> {
        Table { entries: ptr::null_mut(), capacity: 0, length: 0 }
    }

    /// `hash` is never 0.
    #[inline]
    pub unsafe fn find(&self, hash: usize, is_wanted: impl Fn(T) -> bool) -> Option<T> {
        if self.length == 0 {
            return None;
        }
        let entry = self.probe(hash, is_wanted);
        ((*entry).0 != 0).then(|| (*entry).1)
    }

    pub unsafe fn insert(&mut self, hash: usize, value: T) {
        if self.length * 2 >= self.capacity {
            let Table { entries, capacity, .. } = *self;
            self.capacity = (capacity * 2).max(64);
            self.entries = zeroed(self.capacity);
            for entry in (0..capacity).map(|index| entries.add(index)).filter(|&entry| (*entry).0 != 0) {
                *self.probe((*entry).0, |_| false) = *entry;
            }
            libc::free(entries.cast());
        }
        *self.probe(hash, |_| false) = (hash, value);
        self.length += 1;
    }

    /// The wanted entry, or the free one where it would go.
    #[inline]
    unsafe fn probe(&self, hash: usize, is_wanted: impl Fn(T) -> bool) -> *mut (usize, T) {
        let mut index = scramble(hash) >> 32;
        loop {
            let entry = self.entries.add(index & (self.capacity - 1));
            if (*entry).0 == hash && is_wanted((*entry).1) || (*entry).0 == 0 {
                return entry;
            }
            index += 1;
        }
    }
}

/// Spreads a word's low bits over its high ones.
pub fn scramble(word: usize) -> usize {
    word.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Memory outside the collected heap.
pub unsafe fn zeroed<T>(count: usize) -> *mut T {
    let memory = libc::calloc(count, size_of::<T>());
    if memory.is_null() {
        output::out_of_memory();
    }
    memory.cast()
}
