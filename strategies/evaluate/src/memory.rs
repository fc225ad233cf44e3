//! The address space. An address is the number of an allocation in its high half, and an offset in its low half.

use monobox_ir::{DataId, DataKind, Region, Source, Symbol, Type, Word};
use monobox_runtime::descriptor::{self, Descriptor, ELEMENTS_OFFSET, Kind, LENGTH_OFFSET};
use rustc_hash::FxHashMap;

use crate::allocation::{Allocation, Contents, Direction, Extent};
use crate::{Fault, Flow, Stop};

/// The most that a run may hold. Only slots are ever freed.
const MAX_BYTES: u64 = 512 << 20;
/// What memory holds before it is written. Eight of them are no address.
const JUNK: u8 = 0xaa;

pub struct Memory<'s> {
    pub source: &'s mut dyn Source,
    /// The first stands for null.
    allocations: Vec<Allocation>,
    addresses: FxHashMap<Symbol, u64>,
    symbols: FxHashMap<u64, Symbol>,
    bytes: u64,
}

/// Where an access goes. The base alone picks the allocation, so that no index can reach another.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: u64,
    pub offset: i128,
    pub region: Region,
}

impl Place {
    pub fn new(region: Region, base: u64, offset: impl Into<i128>) -> Place {
        Place { base, offset: offset.into(), region }
    }
}

impl<'s> Memory<'s> {
    pub fn new(source: &'s mut dyn Source) -> Self {
        let null = Allocation { contents: Contents::Freed, bytes: Vec::new() };
        Memory { source, allocations: vec![null], addresses: Default::default(), symbols: Default::default(), bytes: 0 }
    }

    /// Room that holds junk, but for its references, which are null.
    pub fn allocate(&mut self, contents: Contents, size: u64) -> Flow<u64> {
        self.bytes = self.bytes.saturating_add(size).saturating_add(size_of::<Allocation>() as u64);
        if self.bytes > MAX_BYTES {
            return Err(Box::new(Stop::Budget));
        }
        let mut bytes = vec![JUNK; size as usize];
        if let Contents::Slot { refs } = contents {
            bytes.get_mut(..8 * refs).ok_or(Fault::WrongMetadata)?.fill(0);
        }
        self.allocations.push(Allocation { contents, bytes });
        Ok((self.allocations.len() as u64 - 1) << 32)
    }

    pub fn free(&mut self, address: u64) {
        let freed = Allocation { contents: Contents::Freed, bytes: Vec::new() };
        self.bytes -= std::mem::replace(&mut self.allocations[(address >> 32) as usize], freed).bytes.len() as u64;
    }

    /// The bytes of something that was just allocated or reached.
    pub fn unchecked(&mut self, address: u64) -> &mut [u8] {
        &mut self.allocations[(address >> 32) as usize].bytes
    }

    pub fn address_of(&mut self, symbol: Symbol) -> Flow<u64> {
        if let Some(&address) = self.addresses.get(&symbol) {
            return Ok(address);
        }
        let address = self.allocate(Contents::Unread, 0)?;
        self.addresses.insert(symbol, address);
        self.symbols.insert(address, symbol);
        Ok(address)
    }

    pub fn symbol_at(&self, address: u64) -> Option<Symbol> {
        self.symbols.get(&address).copied()
    }

    pub fn reach(&mut self, place: Place, extent: Extent, direction: Direction) -> Flow<&mut [u8]> {
        // An address on the stack may point a little before its slot, and the offset back into it.
        let start = place.base.wrapping_add(1 << 31) >> 32 << 32;
        let index = (start >> 32) as usize;
        if place.base == 0 {
            return Err(Fault::Null.into());
        }
        let Some(allocation) = self.allocations.get(index).filter(|_| index > 0) else {
            return Err(Fault::NoAddress(place.base).into());
        };
        if let Contents::Unread = allocation.contents {
            let Some(Symbol::Data(data)) = self.symbol_at(start) else { return Err(Fault::NoAddress(start).into()) };
            self.allocations[index] = self.read_data(data)?;
        }
        // Nothing points into an object, so this is a number that happens to lie near one.
        if place.base != start && !matches!(self.allocations[index].contents, Contents::Slot { .. } | Contents::Freed) {
            return Err(Fault::NoAddress(place.base).into());
        }
        let offset = i128::from(place.base) - i128::from(start) + place.offset;
        Ok(self.allocations[index].reach(offset, extent, place.region, direction)?)
    }

    pub fn load(&mut self, place: Place, ty: Type) -> Flow<u64> {
        Ok(number(self.reach(place, ty.into(), Direction::Read)?))
    }

    pub fn store(&mut self, place: Place, ty: Type, bits: u64) -> Flow {
        let bytes = self.reach(place, ty.into(), Direction::Write)?;
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        Ok(())
    }

    /// The word at a position in metadata, or an object's header.
    pub fn word(&mut self, base: u64, position: u64) -> Flow<u64> {
        self.load(Place::new(Region::Fixed, base, 8 * position), Type::I64)
    }

    pub fn descriptor(&mut self, address: u64) -> Flow<Descriptor> {
        let words: [u64; descriptor::WORDS] = [self.word(address, 0)?, self.word(address, 1)?];
        let (size, refs, first_ref) = (words[0] as u32, (words[0] >> 32) as u32, words[1] as u32);
        let candidates =
            [Kind::Record, Kind::Closure, Kind::Array].map(|kind| Descriptor { size, refs, first_ref, kind });
        Ok(candidates.into_iter().find(|it| it.words() == words).ok_or(Fault::WrongMetadata)?)
    }

    /// A lazy word is an address like any other, since the target of each is made only when it is reached.
    fn read_data(&mut self, id: DataId) -> Flow<Allocation> {
        let data = self.source.data(id).ok_or_else(|| Fault::Undefined(self.source.name(Symbol::Data(id))))?;
        let mut bytes = Vec::new();
        for &word in &data.words {
            let bits = match word {
                Word::Int(bits) => bits,
                Word::Address(symbol) | Word::Lazy(symbol) => self.address_of(symbol)?,
            };
            bytes.extend(bits.to_le_bytes());
        }
        let contents = match data.kind {
            DataKind::Metadata => Contents::Metadata,
            DataKind::Variable => Contents::Variable,
            DataKind::Object => {
                let descriptor = self.descriptor(number(&bytes[..8]))?;
                if descriptor.kind == Kind::Array {
                    // The padding of the last word is no element.
                    let length = number(&bytes[LENGTH_OFFSET as usize..][..8]);
                    bytes.truncate((ELEMENTS_OFFSET + length * u64::from(descriptor.size)) as usize);
                }
                object_contents(descriptor, Some(Region::Fixed))
            }
        };
        Ok(Allocation { contents, bytes })
    }
}

/// `region` is that of all its contents, if they are written already.
pub fn object_contents(descriptor: Descriptor, region: Option<Region>) -> Contents {
    let [size, refs, first] = [descriptor.size, descriptor.refs, descriptor.first_ref].map(|number| number as usize);
    match descriptor.kind {
        Kind::Array => Contents::Array { stride: size, refs, region },
        Kind::Record | Kind::Closure => Contents::Record { refs: first..first + 8 * refs, regions: vec![region; size] },
    }
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
