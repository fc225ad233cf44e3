//! Objects, arrays, text, boxes and instances.

use monobox_ir::{BoxLayout, CastTarget, DataId, Immediate, Region, Symbol, Type};
use monobox_runtime::descriptor::{ELEMENTS_OFFSET, Kind, LENGTH_OFFSET};
use smallvec::smallvec;

use crate::allocation::{Direction, Extent};
use crate::machine::Bits;
use crate::memory::{Memory, Place, object_contents};
use crate::{Fault, Flow, panic};

/// No machine has room for an array of this many bytes.
const IMPOSSIBLE_BYTES: u64 = 1 << 40;

impl Memory<'_> {
    pub fn new_object(&mut self, header: u64, size: u64) -> Flow<u64> {
        let descriptor = self.descriptor(header)?;
        if descriptor.kind == Kind::Array || u64::from(descriptor.size) != size {
            return Err(Fault::WrongMetadata.into());
        }
        let object = self.allocate(object_contents(descriptor, None), size)?;
        self.unchecked(object)[..8].copy_from_slice(&header.to_le_bytes());
        Ok(object)
    }

    /// What one element takes, in an array with this header.
    pub fn element(&mut self, header: u64) -> Flow<Extent> {
        let descriptor = self.descriptor(header)?;
        if descriptor.kind != Kind::Array {
            return Err(Fault::WrongMetadata.into());
        }
        Ok(Extent { size: descriptor.size.into(), refs: descriptor.refs.into() })
    }

    /// An array whose elements are `pattern`, over and over.
    pub fn new_array(&mut self, header: u64, length: u64, pattern: &[u8], region: Option<Region>) -> Flow<u64> {
        if length.cast_signed() < 0 {
            return panic("negative array length");
        }
        let size = self.element(header)?.size.saturating_mul(length);
        if size >= IMPOSSIBLE_BYTES {
            return panic("out of memory");
        }
        let contents = object_contents(self.descriptor(header)?, region);
        let array = self.allocate(contents, ELEMENTS_OFFSET + size)?;
        let (head, elements) = self.unchecked(array).split_at_mut(ELEMENTS_OFFSET as usize);
        head.copy_from_slice([header, length].map(u64::to_le_bytes).as_flattened());
        if size > 0 {
            elements.copy_from_slice(&pattern.repeat(size as usize / pattern.len()));
        }
        Ok(array)
    }

    pub fn new_text(&mut self, header: u64, text: &[u8]) -> Flow<u64> {
        self.new_array(header, text.len() as u64, text, Some(Region::Fixed))
    }

    pub fn text(&mut self, text: u64) -> Flow<Vec<u8>> {
        let size = self.load(Place::new(Region::Length, text, LENGTH_OFFSET), Type::I64)?;
        self.read(Place::new(Region::Fixed, text, ELEMENTS_OFFSET), Extent { size, refs: 0 })
    }

    /// The elements of a `str` or an array of bytes, whatever their region.
    pub fn bytes(&mut self, array: u64) -> Flow<Vec<u8>> {
        let header = self.word(array, 0)?;
        if self.element(header)? != Extent::from(Type::I8) {
            return Err(Fault::WrongMetadata.into());
        }
        Ok(self.unchecked(array)[ELEMENTS_OFFSET as usize..].to_vec())
    }

    /// A copy of no bytes touches nothing, wherever it points.
    pub fn read(&mut self, from: Place, extent: Extent) -> Flow<Vec<u8>> {
        if extent.size == 0 { Ok(Vec::new()) } else { Ok(self.reach(from, extent, Direction::Read)?.to_vec()) }
    }

    pub fn copy(&mut self, to: Place, from: Place, extent: Extent) -> Flow {
        let bytes = self.read(from, extent)?;
        if !bytes.is_empty() {
            self.reach(to, extent, Direction::Write)?.copy_from_slice(&bytes);
        }
        Ok(())
    }

    pub fn zero(&mut self, address: u64, size: u64) -> Flow {
        if size > 0 {
            self.reach(Place::new(Region::Stack, address, 0), Extent { size, refs: 0 }, Direction::Clear)?.fill(0);
        }
        Ok(())
    }

    /// A box has no identity, so a new one stands in for one from the cache.
    pub fn new_box(&mut self, layout: &BoxLayout, fields: &[u64]) -> Flow<u64> {
        if let Some(immediate) = layout.immediate {
            let ty = layout.fields[0].1;
            let bits = if immediate.is_signed { ty.signed(fields[0]).cast_unsigned() } else { fields[0] };
            let word = bits << immediate.shift | u64::from(immediate.tag);
            if value_in(word, immediate) == bits {
                return Ok(word);
            }
        }
        let header = self.address_of(Symbol::Data(layout.descriptor))?;
        let object = self.new_object(header, layout.size.into())?;
        for (&(offset, ty), &bits) in layout.fields.iter().zip(fields) {
            self.store(Place::new(Region::Fixed, object, offset), ty, bits)?;
        }
        Ok(object)
    }

    pub fn unbox(&mut self, layout: &BoxLayout, object: u64) -> Flow<Bits> {
        if is_immediate(object) {
            let has_tag = |it: &Immediate| object % (1 << it.shift) == u64::from(it.tag);
            let immediate = layout.immediate.filter(has_tag).ok_or(Fault::WrongBox)?;
            return Ok(smallvec![value_in(object, immediate) & layout.fields[0].1.mask()]);
        }
        if !self.fits(CastTarget::Descriptor(layout.descriptor), object)? || !layout.may_allocate() {
            return Err(Fault::WrongBox.into());
        }
        layout.fields.iter().map(|&(offset, ty)| self.load(Place::new(Region::Fixed, object, offset), ty)).collect()
    }

    pub fn tagged_header(&mut self, table: DataId, word: u64) -> Flow<u64> {
        if !is_immediate(word) {
            return self.word(word, 0);
        }
        let table = self.address_of(Symbol::Data(table))?;
        self.word(table, word >> 1 & 7)
    }

    pub fn fits(&mut self, target: CastTarget, object: u64) -> Flow<bool> {
        let header = self.word(object, 0)?;
        Ok(match target {
            CastTarget::Descriptor(descriptor) => header == self.address_of(Symbol::Data(descriptor))?,
            CastTarget::Closure => self.descriptor(header)?.kind == Kind::Closure,
        })
    }

    /// The source builds the instance, with the code that it shares with the runtime. So it is always the constant that
    /// the program may hold.
    pub fn instantiate(&mut self, key: &[u64]) -> Flow<u64> {
        // A bridge behind a header passes null for tables that its method never reads. Nor may it read what they make.
        if key[1..].contains(&0) {
            return Ok(0);
        }
        let data = |&address: &u64| match self.symbol_at(address) {
            Some(Symbol::Data(data)) => Ok(data),
            _ => Err(Fault::NoAddress(address)),
        };
        let data: Vec<_> = key.iter().map(data).collect::<Result<_, _>>()?;
        if self.word(key[0], 1)? != data.len() as u64 - 1 {
            return Err(Fault::WrongMetadata.into());
        }
        match self.source.instantiate(data[0], &data[1..]) {
            Some(instance) => self.address_of(Symbol::Data(instance)),
            // It is past the limit on a value's size.
            None => panic("out of memory"),
        }
    }
}

fn is_immediate(word: u64) -> bool {
    word % 2 == 1
}

fn value_in(word: u64, immediate: Immediate) -> u64 {
    if immediate.is_signed { (word.cast_signed() >> immediate.shift).cast_unsigned() } else { word >> immediate.shift }
}
