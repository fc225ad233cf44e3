//! Which function each stretch of machine code came from, and a count of what each does.

use cranelift_codegen::CompiledCode;
use cranelift_codegen::ir::SourceLoc;
use monobox_ir::FuncId;
use monobox_runtime::abi::Counts;

/// A source location has a [`Mark`](crate::translate::Mark) in so many low bits, and its origin above them.
const MARK_BITS: u32 = 4;
const NO_MARK: u32 = (1 << MARK_BITS) - 1;

/// Machine code from `start` up to the next stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stretch {
    pub start: u32,
    pub origin: FuncId,
}

/// Cranelift carries it from each of its instructions to the machine code, and decides nothing by it.
pub fn location(origin: Option<FuncId>, mark: Option<u32>) -> SourceLoc {
    match (origin, mark) {
        (None, None) => SourceLoc::default(),
        _ => SourceLoc::new(origin.map_or(0, FuncId::raw) << MARK_BITS | mark.unwrap_or(NO_MARK)),
    }
}

pub fn mark_at(location: SourceLoc) -> u32 {
    location.bits() & NO_MARK
}

/// The first starts at 0. The prologue and all that follows the last instruction are the function's own, and a move
/// that the register allocator adds goes with the instruction before it.
pub fn stretches(compiled: &CompiledCode, function: FuncId) -> Vec<Stretch> {
    let located = compiled.buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default());
    let mut stretches = vec![Stretch { start: 0, origin: function }];
    let origin = |location: SourceLoc| FuncId::from_raw(location.bits() >> MARK_BITS);
    stretches.extend(located.clone().map(|span| Stretch { start: span.start, origin: origin(span.loc) }));
    let end = located.map(|span| span.end).next_back().unwrap_or(0);
    stretches.dedup_by_key(|stretch| stretch.origin);
    // Any padding lies in this one.
    stretches.push(Stretch { start: end, origin: function });
    stretches
}

/// The counts of each origin, to which code adds. It is never freed, and takes memory only where it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    address: usize,
}

#[allow(unsafe_code, reason = "compiled code writes the counts")]
impl Tally {
    /// More than a program has functions.
    const ORIGINS: usize = 1 << 20;

    #[expect(clippy::new_without_default, reason = "it leaks")]
    pub fn new() -> Tally {
        let words = vec![0u64; Tally::ORIGINS * size_of::<Counts>() / 8].leak();
        Tally { address: words.as_mut_ptr() as usize }
    }

    pub(crate) fn address_of(self, origin: FuncId) -> usize {
        self.address + origin.index().min(Tally::ORIGINS - 1) * size_of::<Counts>()
    }

    /// No code may be running.
    pub(crate) fn counts_of(self, origin: FuncId) -> Counts {
        // SAFETY: the address is within the words, and `Counts` holds only such.
        unsafe { (self.address_of(origin) as *const Counts).read() }
    }
}
