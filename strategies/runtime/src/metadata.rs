//! Run-time type metadata, and the patterns from which it and method tables are built. All are arrays of words.
//!
//! A pattern is `[kind, number of arguments, ...]`, and its kind says what follows:
//!
//! - [`TABLE`]: a number of methods, and their addresses. The instance is those addresses and then the arguments.
//! - [`VALUE`], [`OBJECT`], [`CLOSURE`]: the offset at which the contents start, the number of variants, each one's
//!   number of fields, and a word for each field. That is its metadata's address, or an [`argument`].
//!   The instance is metadata, as [`write`] makes it.

use crate::descriptor::{Descriptor, Kind};
use crate::layout::{FieldOffsets, Layout, Tag, lay_out};

pub const TABLE: u64 = 0;
/// A struct or an enum.
pub const VALUE: u64 = 1;
/// The contents of a class object.
pub const OBJECT: u64 = 2;
/// The captures of a closure.
pub const CLOSURE: u64 = 3;

/// The word of a pattern that stands for one of its arguments. It is odd, which no address is.
pub const fn argument(index: usize) -> u64 {
    (index as u64) << 1 | 1
}

/// The positions of the words of metadata. It starts with a descriptor, so that its address serves as the
/// descriptor's: for a value, of an array of such values; otherwise of the object.
pub mod word {
    /// The bytes of the value, or of the whole object.
    pub const SIZE: usize = 2;
    pub const REFS: usize = 3;
    pub const DATA: usize = 4;
    /// The alignment in the low half; in the high half, one more than the spare reference's position, or 0.
    pub const ALIGN_AND_SPARE: usize = 5;
    /// The tag's offset, doubled, plus 1 if the tag is a null reference. Only types with fields have this word.
    pub const TAG: usize = 6;
    /// Two words for each field: the offsets of its references and of its numbers, from the start of the contents.
    pub const FIELDS: usize = 7;
}

/// The metadata of a type that has no fields to reach: a number or a reference.
pub fn leaf(layout: Layout) -> [u64; word::TAG] {
    summary(Descriptor::array(layout), layout.size(), layout)
}

/// The layout that metadata describes.
pub fn layout_of(metadata: &[u64; word::TAG]) -> Layout {
    let packed = metadata[word::ALIGN_AND_SPARE];
    Layout {
        refs: metadata[word::REFS],
        data: metadata[word::DATA],
        align: packed & 0xffff_ffff,
        spare: (packed >> 32).checked_sub(1),
    }
}

/// The words of the metadata of a type with these numbers of fields in its variants.
pub fn length(field_counts: &[u64]) -> usize {
    word::FIELDS + 2 * field_counts.iter().sum::<u64>() as usize
}

/// Fills `metadata`, which has [`length`] words, for a pattern of the given kind.
pub fn write(metadata: &mut [u64], kind: u64, start: u64, field_counts: &[u64], field: impl Fn(usize) -> Layout) {
    let (layout, tag) = lay_out(field_counts, field, |i, FieldOffsets { refs, data }| {
        metadata[word::FIELDS + 2 * i] = refs;
        metadata[word::FIELDS + 2 * i + 1] = data;
    });
    let head = if kind == VALUE {
        leaf(layout)
    } else {
        let descriptor = Descriptor::object(if kind == CLOSURE { Kind::Closure } else { Kind::Record }, start, layout);
        summary(descriptor, descriptor.size.into(), layout)
    };
    metadata[..word::TAG].copy_from_slice(&head);
    metadata[word::TAG] = match tag {
        Tag::None => 0,
        Tag::Stored { offset, .. } => offset * 2,
        Tag::Null { offset } => offset * 2 + 1,
    };
}

fn summary(descriptor: Descriptor, size: u64, layout: Layout) -> [u64; word::TAG] {
    let [first, second] = descriptor.words();
    let spare = layout.spare.map_or(0, |position| position + 1);
    [first, second, size, layout.refs, layout.data, layout.align | spare << 32]
}
