//! Large arrays, which never move. They lie in a row of chunks, each a header and then an array or free room.
//!
//! A new one is young: the next collection frees it unless something reaches it, so its memory is soon used again.

use super::cards::{self, CARD, card_of};
use super::object::{Object, points_into, poison};
use crate::memory::{LARGE, PART, Region};
use crate::platform;

/// Puts an array's elements at the start of a cache line.
const HEADER: usize = 48;
/// Free room of this size is given back to the system.
const WORTH_RETURNING: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Free,
    /// Not reached so far: new since the last collection, or any array once a major collection has begun.
    Unreached,
    Reached,
}

struct Header {
    bytes: usize,
    state: State,
}

#[derive(Clone, Copy)]
pub struct Chunk(usize);

impl Chunk {
    /// The chunk of a reference, if that is to a large array.
    #[inline(always)]
    pub fn of(reference: usize) -> Option<Chunk> {
        points_into(reference, LARGE, PART).then(|| Chunk(reference - HEADER))
    }

    unsafe fn header(self) -> &'static mut Header {
        &mut *(self.0 as *mut Header)
    }

    pub fn object(self) -> Object {
        Object(self.0 + HEADER)
    }

    unsafe fn end(self) -> usize {
        self.0 + self.header().bytes
    }

    /// Whether this is the first time. The caller then looks at all its references, so its cards are cleaned.
    #[inline]
    pub unsafe fn reach(self) -> bool {
        let is_first = self.header().state == State::Unreached;
        if is_first {
            self.header().state = State::Reached;
            cards::clean(self.0, self.end());
        }
        is_first
    }

    /// Visits the references on its dirty cards.
    #[inline]
    pub unsafe fn for_each_dirty_slot(self, mut visit: impl FnMut(usize)) {
        let array = self.object();
        if array.descriptor().refs > 0 {
            cards::take_dirty(self.0, self.end(), |card| array.for_each_slot_between(card, card + CARD, &mut visit));
        }
    }
}

pub struct LargeSpace {
    region: Region,
    cards: Region,
    /// The bytes of all chunks.
    extent: usize,
    /// Where the search for room goes on. It starts again after each collection.
    cursor: usize,
    /// A search for this many bytes has failed since the last collection, so one for as many or more would too.
    lacking: usize,
    /// The bytes of the chunks that are not free.
    pub used: usize,
}

impl LargeSpace {
    pub const fn new() -> LargeSpace {
        LargeSpace {
            region: Region::huge(LARGE),
            cards: Region::new(card_of(LARGE)),
            extent: 0,
            cursor: 0,
            lacking: usize::MAX,
            used: 0,
        }
    }

    /// Does nothing for a program that has made no large array so far.
    pub unsafe fn touch(&mut self, bytes: usize) {
        if self.region.is_used() {
            self.region.touch(bytes);
            self.cards.touch(bytes / CARD);
        }
    }

    pub unsafe fn allocate(&mut self, size: usize) -> Option<Object> {
        let bytes = (HEADER + size).next_multiple_of(CARD);
        let fits = |chunk: &Chunk| chunk.header().state == State::Free && chunk.header().bytes >= bytes;
        let room = if bytes < self.lacking { self.chunks_from(self.cursor).find(fits) } else { None };
        let chunk = match room {
            Some(chunk) => {
                if chunk.header().bytes > bytes {
                    *Chunk(chunk.0 + bytes).header() =
                        Header { bytes: chunk.header().bytes - bytes, state: State::Free };
                }
                self.cursor = chunk.0 - LARGE;
                chunk
            }
            None => {
                self.lacking = self.lacking.min(bytes);
                let extent = self.extent + bytes;
                if !(self.region.grow(extent) && self.cards.grow(extent / CARD)) {
                    return None;
                }
                self.extent = extent;
                Chunk(LARGE + extent - bytes)
            }
        };
        *chunk.header() = Header { bytes, state: State::Unreached };
        self.used += bytes;
        Some(chunk.object())
    }

    /// A chunk's size is read before it is given out, so the caller may merge it into an earlier one.
    unsafe fn chunks_from(&self, offset: usize) -> impl Iterator<Item = Chunk> + use<> {
        let (mut next, end) = (LARGE + offset, LARGE + self.extent);
        core::iter::from_fn(move || {
            let chunk = (next < end).then_some(Chunk(next))?;
            next = chunk.end();
            Some(chunk)
        })
    }

    pub unsafe fn reached(&self) -> impl Iterator<Item = Chunk> + use<> {
        self.chunks_from(0).filter(|chunk| chunk.header().state == State::Reached)
    }

    pub unsafe fn forget_reached(&mut self) {
        self.reached().for_each(|chunk| chunk.header().state = State::Unreached);
    }

    /// Frees what was not reached.
    pub unsafe fn sweep(&mut self, poisons: bool) {
        let mut free: Option<Chunk> = None;
        for chunk in self.chunks_from(0) {
            let Header { bytes, state } = *chunk.header();
            match state {
                State::Reached => {
                    free = None;
                    continue;
                }
                State::Unreached if poisons => poison(chunk.object().0, chunk.end()),
                State::Unreached if bytes >= WORTH_RETURNING => platform::discard(chunk.object().0, chunk.end()),
                State::Unreached | State::Free => {}
            }
            if state == State::Unreached {
                self.used -= bytes;
            }
            let first = *free.get_or_insert(chunk);
            *first.header() = Header { bytes: chunk.0 + bytes - first.0, state: State::Free };
        }
        if let Some(last) = free {
            self.extent = last.0 - LARGE;
            self.region.shrink(self.extent + WORTH_RETURNING);
        }
        (self.cursor, self.lacking) = (0, usize::MAX);
    }
}
