//! One object, slot or piece of data, and the accesses that it allows.

use std::ops::Range;

use monobox_ir::{Region, Type};
use monobox_runtime::descriptor::{ELEMENTS_OFFSET, HEADER, LENGTH_OFFSET};

use crate::Fault;

pub struct Allocation {
    pub contents: Contents,
    pub bytes: Vec<u8>,
}

pub enum Contents {
    /// A function, or data that nothing has read yet.
    Unread,
    /// A descriptor, table, pattern or dictionary.
    Metadata,
    /// A static, or other data that may change.
    Variable,
    /// A slot in a frame or on the side stack, with its number of references.
    Slot {
        refs: usize,
    },
    Freed,
    /// A class object, box or closure: the bytes of its references, and the region that each byte was written under.
    Record {
        refs: Range<usize>,
        regions: Vec<Option<Region>>,
    },
    /// An array or `str`. Making one names no region, so the first access to an element sets it.
    Array {
        stride: usize,
        refs: usize,
        region: Option<Region>,
    },
}

/// What an access takes memory for: `size` bytes, of which the first `refs` words are references.
#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    pub size: u64,
    pub refs: u64,
}

impl From<Type> for Extent {
    fn from(ty: Type) -> Extent {
        Extent { size: ty.bytes().into(), refs: (ty == Type::Ref).into() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
    /// A write of zeros, which suit references and numbers alike.
    Clear,
}

impl Allocation {
    /// The bytes of an access, if it is allowed.
    pub fn reach(
        &mut self,
        offset: i128,
        extent: Extent,
        region: Region,
        direction: Direction,
    ) -> Result<&mut [u8], Fault> {
        if let Contents::Freed = self.contents {
            return Err(Fault::Freed);
        }
        let (what, size) = (self.contents.name(), self.bytes.len());
        // An index below zero lands on the length or the header, which are no elements.
        let first = match (&self.contents, region) {
            (Contents::Array { .. }, Region::Mutable { .. }) => ELEMENTS_OFFSET,
            _ => 0,
        };
        if offset < first.into() || offset + i128::from(extent.size) > size as i128 {
            return Err(Fault::OutOfBounds { what, offset, size });
        }
        let range = offset as usize..offset as usize + extent.size as usize;
        if direction != Direction::Clear {
            self.contents.check_references(range.clone(), extent.refs as usize)?;
        }
        if !self.contents.admits(range.clone(), region, direction) {
            return Err(Fault::WrongRegion { what, used: region });
        }
        Ok(&mut self.bytes[range])
    }
}

impl Contents {
    fn name(&self) -> &'static str {
        match self {
            Contents::Unread | Contents::Metadata => "metadata",
            Contents::Variable => "a static",
            Contents::Slot { .. } | Contents::Freed => "a slot",
            Contents::Record { .. } => "an object",
            Contents::Array { region: Some(Region::Fixed), .. } => "a text",
            Contents::Array { .. } => "an array",
        }
    }

    fn is_reference(&self, offset: usize) -> bool {
        match *self {
            Contents::Slot { refs } => offset < 8 * refs,
            Contents::Record { ref refs, .. } => refs.contains(&offset),
            Contents::Array { stride, refs: refs @ 1.., .. } => {
                offset.checked_sub(ELEMENTS_OFFSET as usize).is_some_and(|offset| offset % stride < 8 * refs)
            }
            _ => false,
        }
    }

    /// The collector would follow a number that is taken for a reference, and miss a reference taken for a number.
    fn check_references(&self, range: Range<usize>, refs: usize) -> Result<(), Fault> {
        let numbers = range.start + 8 * refs;
        if refs > 0 && !range.start.is_multiple_of(8) {
            return Err(Fault::NumberAsReference);
        }
        for offset in range.clone().step_by(8).chain(range.last()) {
            match (offset < numbers, self.is_reference(offset)) {
                (true, false) => return Err(Fault::NumberAsReference),
                (false, true) => return Err(Fault::ReferenceAsNumber),
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether these bytes belong to the region. A field of another class has the right size and the wrong region.
    fn admits(&mut self, range: Range<usize>, region: Region, direction: Direction) -> bool {
        let is_read = direction == Direction::Read;
        let is_word = |offset: u64| is_read && range == (offset as usize..offset as usize + 8);
        let agrees = |known: &Option<Region>| known.is_none_or(|known| known.may_overlap(region));
        match (self, region) {
            (Contents::Slot { .. }, _) => region == Region::Stack,
            (Contents::Array { .. }, Region::Length) => is_word(LENGTH_OFFSET),
            (_, Region::Stack | Region::Length) => false,
            (Contents::Metadata, Region::Fixed | Region::Evidence) => is_read,
            (Contents::Variable, _) => true,
            (Contents::Record { .. } | Contents::Array { .. }, _) if range.start < HEADER as usize => {
                region == Region::Fixed && is_word(0)
            }
            (Contents::Record { regions, .. }, _) => {
                let regions = &mut regions[range];
                let is_admitted = regions.iter().all(agrees);
                regions.iter_mut().for_each(|known| narrow(known, region));
                is_admitted
            }
            (Contents::Array { region: known, .. }, _) => {
                let is_admitted = range.start >= ELEMENTS_OFFSET as usize && agrees(known);
                narrow(known, region);
                is_admitted
            }
            _ => false,
        }
    }
}

/// Once code has named the part of a family that memory is in, no other part fits it.
fn narrow(known: &mut Option<Region>, region: Region) {
    if known.is_none_or(|known| known == region.whole()) {
        *known = Some(region);
    }
}
