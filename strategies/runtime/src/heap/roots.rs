//! The references outside the heap: in frames, on the side stack, in the helper that is allocating, and the bench input.

use crate::abi::shared;
use crate::frames;
use crate::memory::{SIDE_STACK_TOP, STACK_TOP, read};

/// Where the side stack starts, leaving room to read past its first value.
pub const SIDE_STACK_BOTTOM: usize = SIDE_STACK_TOP - 16;

/// Gives `visit` the address of each root, once.
pub unsafe fn for_each(held: &mut [usize], mut visit: impl FnMut(usize)) {
    held.iter_mut().for_each(|reference| visit(&raw mut *reference as usize));
    visit(&raw mut (*shared()).input as usize);
    frames::for_each_reference((*shared()).last_frame, &mut visit);
    let mut entry = (*shared()).side_top;
    while entry < SIDE_STACK_BOTTOM {
        let header = read(entry);
        (1..=header >> 32).for_each(|word| visit(entry + 8 * word));
        entry += header as u32 as usize;
    }
}

/// How much of the two stacks is in use.
pub unsafe fn bytes() -> usize {
    (STACK_TOP - (*shared()).last_frame) + (SIDE_STACK_BOTTOM - (*shared()).side_top)
}
