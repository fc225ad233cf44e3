//! The card table: a byte for each 512 bytes of heap, which the write barrier sets.

use core::ptr;

use crate::abi::{CARD_SHIFT, CARDS};

pub const CARD: usize = 1 << CARD_SHIFT;

/// The address of the byte for an address in the heap.
pub const fn card_of(address: usize) -> usize {
    CARDS + (address >> CARD_SHIFT)
}

/// Does what the write barrier does.
#[inline(always)]
pub unsafe fn mark(address: usize) {
    *(card_of(address) as *mut u8) = 1;
}

/// Cleans the dirty cards between two addresses, and gives `visit` the first address of each.
#[inline]
pub unsafe fn take_dirty(start: usize, end: usize, mut visit: impl FnMut(usize)) {
    const GROUP: usize = 32;
    let (mut card, end) = (card_of(start), card_of(end + CARD - 1));
    while card < end {
        if card + GROUP <= end && (card as *const [u64; GROUP / 8]).read_unaligned() == [0; _] {
            card += GROUP;
            continue;
        }
        for card in card..end.min(card + GROUP) {
            if *(card as *const u8) != 0 {
                *(card as *mut u8) = 0;
                visit((card - CARDS) << CARD_SHIFT);
            }
        }
        card += GROUP;
    }
}

/// The addresses are multiples of [`CARD`].
pub unsafe fn clean(start: usize, end: usize) {
    ptr::write_bytes(card_of(start) as *mut u8, 0, (end - start) / CARD);
}
