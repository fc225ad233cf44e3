//! Stack maps: where each frame holds references. The backend writes them and the collector reads them.
//!
//! A place in a frame is given in words below the frame pointer. A function's map is a series of LEB128 numbers:
//! the place of its first home; the number of ranges, and each one's place and length; the number of calls, and for
//! each the distance from the previous return address and a bit for each home that is in use.

use crate::memory::Global;
use crate::platform;
use crate::table::Table;

/// The most references that a function can save around one call.
pub const MAX_HOMES: usize = 64;

/// Consecutive words that hold references for as long as the frame lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub place: u32,
    pub words: u32,
}

/// A call that can collect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Safepoint {
    /// The return address, from the start of the function.
    pub offset: u32,
    /// A bit for each home that holds a reference during the call.
    pub homes: u64,
}

/// Writes a function's map. `safepoints` are in the order of their offsets.
pub fn encode(first_home: u32, ranges: &[Range], safepoints: &[Safepoint], out: &mut impl Extend<u8>) {
    let mut put = |mut number: u64| {
        while number >= 0x80 {
            out.extend([number as u8 | 0x80]);
            number >>= 7;
        }
        out.extend([number as u8]);
    };
    put(first_home.into());
    put(ranges.len() as u64);
    for range in ranges {
        put(range.place.into());
        put(range.words.into());
    }
    put(safepoints.len() as u64);
    let mut previous = 0;
    for safepoint in safepoints {
        put((safepoint.offset - previous).into());
        put(safepoint.homes);
        previous = safepoint.offset;
    }
}

#[derive(Clone, Copy)]
struct Reader(*const u8);

impl Reader {
    #[inline]
    unsafe fn number(&mut self) -> usize {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = *self.0;
            self.0 = self.0.add(1);
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }
}

/// By return address: the function's map, and the homes in use. A call that is not here holds no reference.
static SAFEPOINTS: Global<Table<(Reader, usize)>> = Global::new(Table::new());

/// Makes the map of the function at `code` known, and returns the address after the map.
///
/// # Safety
/// [`encode`] wrote the map, which stays in place for ever, and this thread is the one that runs the program.
pub unsafe fn register(code: usize, map: *const u8) -> *const u8 {
    let mut reader = Reader(map);
    reader.number();
    for _ in 0..2 * reader.number() {
        reader.number();
    }
    let mut return_address = code;
    for _ in 0..reader.number() {
        return_address += reader.number();
        SAFEPOINTS.get().insert(return_address, (Reader(map), reader.number()));
    }
    reader.0
}

/// Gives `visit` the address of each reference in the callers of `frame`.
#[inline]
pub(crate) unsafe fn for_each_reference(mut frame: usize, mut visit: impl FnMut(usize)) {
    loop {
        let (return_address, caller) = platform::caller_of(frame);
        if caller == 0 {
            return;
        }
        frame = caller;
        let Some((mut reader, mut homes)) = SAFEPOINTS.get().find(return_address, |_| true) else { continue };
        let first_home = frame - 8 * reader.number();
        while homes != 0 {
            visit(first_home + 8 * homes.trailing_zeros() as usize);
            homes &= homes - 1;
        }
        for _ in 0..reader.number() {
            let start = frame - 8 * reader.number();
            (0..reader.number()).for_each(|word| visit(start + 8 * word));
        }
    }
}
