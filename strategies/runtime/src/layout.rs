//! How values lie in memory. The compiler and the runtime share this, so they cannot disagree.
//!
//! A value is its references and then its numbers. A field therefore has two offsets, one into each part. In return
//! a reference map is just a count, and an enum's variants overlay without a reference ever meeting a number.

/// The largest value, in bytes.
pub const MAX_VALUE_SIZE: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// How many references it starts with.
    pub refs: u64,
    /// The bytes of numbers that follow them: a multiple of `align`.
    pub data: u64,
    /// The alignment of the numbers: 1, 4 or 8.
    pub align: u64,
    /// A reference that is never null, by position.
    pub spare: Option<u64>,
}

/// Where a field's two parts start, in bytes from the start of the value that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldOffsets {
    pub refs: u64,
    pub data: u64,
}

/// How to tell which variant a value holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    /// There is at most one.
    None,
    /// Its position is stored in one byte, or in four if there are more than 256 variants.
    Stored { offset: u64, bytes: u64 },
    /// There are two, and this reference is null in the one without fields.
    Null { offset: u64 },
}

impl Layout {
    pub const EMPTY: Layout = Layout { refs: 0, data: 0, align: 1, spare: None };
    pub const REFERENCE: Layout = Layout { refs: 1, data: 0, align: 1, spare: Some(0) };

    pub const fn number(bytes: u64) -> Layout {
        Layout { refs: 0, data: bytes, align: bytes, spare: None }
    }

    /// The bytes that it takes in a variable or an array.
    pub const fn size(self) -> u64 {
        if self.refs == 0 { self.data } else { self.refs * 8 + self.data.next_multiple_of(8) }
    }
}

/// The bytes of a stored tag.
pub const fn tag_bytes(variants: usize) -> u64 {
    if variants <= 256 { 1 } else { 4 }
}

/// The variant without fields, if an enum with these numbers of fields could do without a stored tag.
pub fn nullable_variant(field_counts: &[u64]) -> Option<usize> {
    match field_counts {
        [0, 1..=u64::MAX] => Some(0),
        [1..=u64::MAX, 0] => Some(1),
        _ => None,
    }
}

/// Lays out an enum, or a struct as an enum of one variant. Fields are numbered through all variants:
/// `field` gives the layout of each, and `place` is told where it goes.
pub fn lay_out(
    field_counts: &[u64],
    field: impl Fn(usize) -> Layout,
    mut place: impl FnMut(usize, FieldOffsets),
) -> (Layout, Tag) {
    let variants = field_counts.iter().scan(0, |next, &count| {
        let first = *next;
        *next += count as usize;
        Some(first..*next)
    });
    let refs = variants.clone().map(|fields| fields.map(|i| field(i).refs).sum()).max().unwrap_or(0);
    let mut whole = Layout { refs, ..Layout::EMPTY };
    for fields in variants {
        let mut next = FieldOffsets { refs: 0, data: refs * 8 };
        // The most aligned go first, so that no padding comes between fields.
        for align in [8, 4, 1] {
            for i in fields.clone() {
                let layout = field(i);
                if layout.align == align {
                    place(i, next);
                    whole.spare = whole.spare.or(layout.spare.map(|spare| next.refs / 8 + spare));
                    whole.align = whole.align.max(align);
                    next = FieldOffsets { refs: next.refs + layout.refs * 8, data: next.data + layout.data };
                }
            }
        }
        whole.data = whole.data.max(next.data - refs * 8);
    }
    let tag = match (field_counts.len(), nullable_variant(field_counts), whole.spare) {
        (0 | 1, ..) => Tag::None,
        (_, Some(_), Some(spare)) => Tag::Null { offset: spare * 8 },
        (variants, ..) => {
            let bytes = tag_bytes(variants);
            let start = whole.data.next_multiple_of(bytes);
            whole.data = start + bytes;
            whole.align = whole.align.max(bytes);
            Tag::Stored { offset: refs * 8 + start, bytes }
        }
    };
    if tag != Tag::None {
        whole.spare = None;
    }
    whole.data = whole.data.next_multiple_of(whole.align);
    (whole, tag)
}
