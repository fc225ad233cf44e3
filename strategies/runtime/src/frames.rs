//! Stack maps: where each frame holds references, and which check each trap stands for. The backend writes them, and
//! the collector and the handler of traps read them.
//!
//! A place in a frame is given in words below the frame pointer. A function's map is a series of LEB128 numbers:
//! the place of its first home; the number of ranges, and each one's place and length; the number of [sites](Site),
//! and for each the distance from the previous one and its data.

use crate::memory::Global;
use crate::table::Table;
use crate::{output, platform};

/// The most references that a function can save around one call.
pub const MAX_HOMES: usize = 64;

/// Consecutive words that hold references for as long as the frame lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub place: u32,
    pub words: u32,
}

/// A test that ends the program with a panic if it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Bounds,
    Divisor,
    Cast,
}

impl Check {
    pub const ALL: [Check; 3] = [Check::Bounds, Check::Divisor, Check::Cast];

    pub(crate) unsafe fn fail(self) -> ! {
        output::panic(match self {
            Check::Bounds => b"index out of bounds",
            Check::Divisor => b"division by zero",
            Check::Cast => b"failed cast",
        })
    }
}

/// A place in a function's code at which the runtime may find it stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    offset: u32,
    data: u64,
}

impl Site {
    /// A call that can collect. `homes` has a bit for each home that holds a reference during it.
    pub fn call(return_offset: u32, homes: u64) -> Site {
        Site { offset: return_offset, data: homes }
    }

    /// A trap is listed by its second byte, to which no call returns.
    pub fn trap(offset: u32, check: Check) -> Site {
        Site { offset: offset + 1, data: check as u64 }
    }
}

/// Writes a function's map. `sites` are sorted.
pub fn encode(first_home: u32, ranges: &[Range], sites: &[Site], out: &mut impl Extend<u8>) {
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
    put(sites.len() as u64);
    let mut previous = 0;
    for site in sites {
        put((site.offset - previous).into());
        put(site.data);
        previous = site.offset;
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

/// By a site's address: its function's map, and its data. A call that is not here holds no reference.
static SITES: Global<Table<(Reader, usize)>> = Global::new(Table::new());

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
    let mut address = code;
    for _ in 0..reader.number() {
        address += reader.number();
        SITES.get().insert(address, (Reader(map), reader.number()));
    }
    reader.0
}

/// The check that the trap at this address stands for.
pub(crate) unsafe fn check_at(trap: usize) -> Option<Check> {
    let (_, check) = SITES.get().find(trap + 1, |_| true)?;
    Check::ALL.get(check).copied()
}

/// Gives `visit` the address of each reference in the callers of `frame`.
#[inline]
pub(crate) unsafe fn for_each_reference(mut frame: usize, visit: &mut impl FnMut(usize)) {
    loop {
        let (return_address, caller) = platform::caller_of(frame);
        if caller == 0 {
            return;
        }
        frame = caller;
        let Some((mut reader, mut homes)) = SITES.get().find(return_address, |_| true) else { continue };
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
