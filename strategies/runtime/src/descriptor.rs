//! What an object's header points to. A strategy may put words of its own after it, such as methods.

use crate::layout::Layout;

/// The bytes of an object's header.
pub const HEADER: u64 = 8;
/// Where an array or `str` has its length.
pub const LENGTH_OFFSET: u64 = 8;
/// Where an array or `str` has its first element.
pub const ELEMENTS_OFFSET: u64 = 16;
/// The words of a [`Descriptor`].
pub const WORDS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Kind {
    /// A class object or a box.
    Record,
    Closure,
    /// An array or a `str`.
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Descriptor {
    /// The bytes of the whole object; for an array, of one element.
    pub size: u32,
    /// How many references the object has; for an array, how many each element starts with.
    pub refs: u32,
    /// The offset of the first reference, which the others follow; for an array, of the first element.
    pub first_ref: u32,
    pub kind: Kind,
}

impl Descriptor {
    /// For an object whose contents start at the offset `start`.
    pub const fn object(kind: Kind, start: u64, contents: Layout) -> Descriptor {
        let size = (start + contents.size()).next_multiple_of(8);
        let size = if size < 16 { 16 } else { size };
        Descriptor { size: size as u32, refs: contents.refs as u32, first_ref: start as u32, kind }
    }

    pub const fn array(element: Layout) -> Descriptor {
        Descriptor {
            size: element.size() as u32,
            refs: element.refs as u32,
            first_ref: ELEMENTS_OFFSET as u32,
            kind: Kind::Array,
        }
    }

    pub const fn words(self) -> [u64; WORDS] {
        [self.size as u64 | (self.refs as u64) << 32, self.first_ref as u64 | (self.kind as u64) << 32]
    }
}
