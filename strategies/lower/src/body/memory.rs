//! Values in memory, whether their layout is known now or only at run time.

use monobox_ir::{Access, BinaryOp, Condition, Op, Region, Safety, Type, Value, Values};
use monobox_lang::types::Ty;
use monobox_runtime::metadata::word;

use super::{Lowering, Val};
use crate::context::Builder;
use crate::repr::Scalar;

/// A number of bytes: `fixed`, plus a value times a scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offset {
    pub fixed: i64,
    pub scaled: Option<(Value, u32)>,
}

impl From<u64> for Offset {
    fn from(fixed: u64) -> Offset {
        Offset { fixed: fixed as i64, scaled: None }
    }
}

impl From<Value> for Offset {
    fn from(value: Value) -> Offset {
        Offset { fixed: 0, scaled: Some((value, 1)) }
    }
}

/// Where a value lies. A base and offsets stay right when the collector moves an object, as an address would not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub base: Value,
    pub region: Region,
    pub start: Offset,
    /// Where its numbers start, if they do not follow its references, as in a field of another value.
    pub numbers: Option<Offset>,
    /// Whether the program can change it, so that whoever keeps the value must copy it.
    pub changes: bool,
    /// Whether it lies in an element of an array, whose checked index is the scaled part of `start`.
    pub is_element: bool,
}

impl Place {
    pub fn on_stack(address: Value) -> Place {
        Place::at(address, Region::Stack, Offset::default())
    }

    pub fn at(base: Value, region: Region, start: Offset) -> Place {
        Place {
            base,
            region,
            start,
            numbers: None,
            changes: matches!(region, Region::Mutable { .. }),
            is_element: false,
        }
    }

    /// What a read at this offset depends on. One that is computed from metadata may rely on a test of that.
    fn safety(self, at: Offset) -> Safety {
        match at.scaled {
            None => Safety::Field,
            Some(_) if self.is_element => Safety::Element,
            Some(_) => Safety::InPlace,
        }
    }
}

/// Whether an object is still being built, so that its stores need no barrier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Write {
    First,
    Again,
}

impl Builder {
    pub fn add_offsets(&mut self, x: Offset, y: Offset) -> Offset {
        let scaled = match (x.scaled, y.scaled) {
            (Some(_), Some(_)) => {
                let [x, y] = [x, y].map(|offset| self.offset_value(Offset { fixed: 0, ..offset }));
                Some((self.binary(BinaryOp::Add, x, y), 1))
            }
            (x, y) => x.or(y),
        };
        Offset { fixed: x.fixed + y.fixed, scaled }
    }

    fn subtract_offsets(&mut self, x: Offset, y: Offset) -> Offset {
        if y.scaled.is_none() {
            return Offset { fixed: x.fixed - y.fixed, ..x };
        }
        let [x, y] = [x, y].map(|offset| self.offset_value(offset));
        self.binary(BinaryOp::Sub, x, y).into()
    }

    pub fn offset_value(&mut self, offset: Offset) -> Value {
        let Some((value, scale)) = offset.scaled else { return self.int(offset.fixed as u64) };
        let value = if scale == 1 { value } else { self.with_constant(BinaryOp::Mul, value, scale.into()) };
        if offset.fixed == 0 { value } else { self.with_constant(BinaryOp::Add, value, offset.fixed as u64) }
    }

    fn displace(&mut self, address: Value, by: Offset) -> Value {
        if by == Offset::default() {
            return address;
        }
        let offset = self.offset_value(by);
        self.binary(BinaryOp::Add, address, offset)
    }

    pub fn load_at(&mut self, place: Place, at: Offset, ty: Type) -> Value {
        let (access, args) = access(place, at);
        self.read(place.safety(at), Op::Load(access), &args, [ty])[0]
    }

    pub fn store_at(&mut self, place: Place, at: Offset, value: Value, write: Write) {
        let (access, mut args) = access(place, at);
        args.insert(0, value);
        self.effect(if write == Write::First { Op::Init(access) } else { Op::Store(access) }, &args);
    }
}

fn access(place: Place, at: Offset) -> (Access, Values) {
    let access =
        Access { region: place.region, offset: at.fixed as i32, scale: at.scaled.map_or(0, |(_, scale)| scale) };
    (access, std::iter::once(place.base).chain(at.scaled.map(|(index, _)| index)).collect())
}

impl Lowering<'_, '_> {
    /// Room for one value, until the expression that is being lowered has no more use for it.
    pub(super) fn temporary(&mut self, ty: Ty) -> Place {
        Place::on_stack(match self.shape(ty) {
            Some(shape) => self.b.slot(shape.layout.size(), shape.layout.refs),
            None => self.side_slot(ty),
        })
    }

    /// The bytes of a value's references.
    pub(super) fn reference_bytes(&mut self, ty: Ty) -> Offset {
        match self.shape(ty) {
            Some(shape) => (shape.layout.refs * 8).into(),
            None => Offset { fixed: 0, scaled: Some((self.metadata_word(ty, word::REFS), 8)) },
        }
    }

    /// Where the number lies that would be at `offset` if the value were in one piece.
    pub(super) fn number_at(&mut self, place: Place, ty: Ty, offset: Offset) -> Offset {
        let Some(numbers) = place.numbers else { return self.b.add_offsets(place.start, offset) };
        let references = self.reference_bytes(ty);
        let within = self.b.subtract_offsets(offset, references);
        self.b.add_offsets(numbers, within)
    }

    fn scalar_at(&mut self, place: Place, ty: Ty, scalar: Scalar) -> Offset {
        match scalar.ty {
            Type::Ref => self.b.add_offsets(place.start, scalar.offset.into()),
            _ => self.number_at(place, ty, scalar.offset.into()),
        }
    }

    /// A value that goes through memory stays where it is.
    pub(super) fn load(&mut self, place: Place, ty: Ty) -> Val {
        let Some(shape) = self.register_shape(ty) else { return Val::Memory(place) };
        let scalars = shape.scalars.iter().map(|&scalar| {
            let at = self.scalar_at(place, ty, scalar);
            self.b.load_at(place, at, scalar.ty)
        });
        Val::Scalars(scalars.collect())
    }

    pub(super) fn store(&mut self, place: Place, ty: Ty, val: &Val, write: Write) {
        match val {
            Val::Memory(from) => self.copy(place, *from, ty),
            Val::Scalars(values) => {
                let shape = self.shape(ty).expect("a value in registers has a known shape");
                for (&scalar, &value) in shape.scalars.iter().zip(values) {
                    let at = self.scalar_at(place, ty, scalar);
                    self.b.store_at(place, at, value, write);
                }
            }
        }
    }

    fn copy(&mut self, to: Place, from: Place, ty: Ty) {
        if (to.base, to.start, to.numbers) == (from.base, from.start, from.numbers) {
            return;
        }
        let layout = self.shape(ty).map(|shape| shape.layout);
        let refs = match layout {
            Some(layout) => self.b.int(layout.refs),
            None => self.metadata_word(ty, word::REFS),
        };
        let emit = |this: &mut Self, to_offset: Offset, from_offset: Offset, size: Offset, refs: Value| {
            if size != Offset::default() {
                let is_field = from_offset.scaled.is_none() && size.scaled.is_none();
                let safety = if is_field { Safety::Field } else { Safety::InPlace };
                let [to_offset, from_offset, size] = [to_offset, from_offset, size].map(|x| this.b.offset_value(x));
                let op = Op::Copy { to: to.region, from: from.region };
                this.b.read(safety, op, &[to.base, to_offset, from.base, from_offset, size, refs], []);
            }
        };
        if to.numbers.is_none() && from.numbers.is_none() {
            // Without the padding at its end, where a field's neighbour may lie.
            let size = layout.map(|layout| (layout.refs * 8 + layout.data).into());
            let size = size.unwrap_or_else(|| self.metadata_word(ty, word::SIZE).into());
            return emit(self, to.start, from.start, size, refs);
        }
        // Most types have only references or only numbers, and skipping the other part is cheaper than copying it.
        let emit = |this: &mut Self, to_offset, from_offset, size: Offset, refs| {
            let Some((amount, _)) = size.scaled else { return emit(this, to_offset, from_offset, size, refs) };
            let has_part = this.b.test(Condition::Ne, amount);
            this.either(has_part, |this, has_part| {
                if has_part {
                    emit(this, to_offset, from_offset, size, refs);
                }
                Values::new()
            });
        };
        let references = self.reference_bytes(ty);
        emit(self, to.start, from.start, references, refs);
        let [to_numbers, from_numbers] =
            [to, from].map(|place| place.numbers.unwrap_or_else(|| self.b.add_offsets(place.start, references)));
        let size = layout.map_or_else(|| self.metadata_word(ty, word::DATA).into(), |layout| layout.data.into());
        let none = self.b.int(0);
        emit(self, to_numbers, from_numbers, size, none);
    }

    /// Says that only the tests which lead here have shown the value to be of this type.
    pub(super) fn guard(&mut self, ty: Ty, val: &Val) {
        match val {
            Val::Scalars(values) => {
                for &value in values {
                    if self.b.type_of(value) == Type::Ref {
                        self.b.effect(Op::Guard, &[value]);
                    }
                }
            }
            Val::Memory(_) if self.shape(ty).is_some_and(|shape| shape.layout.refs == 0) => {}
            Val::Memory(_) => self.b.effect(Op::GuardAll, &[]),
        }
    }

    pub(super) fn spill(&mut self, ty: Ty, val: &Val) -> Place {
        let place = self.temporary(ty);
        self.store(place, ty, val, Write::Again);
        place
    }

    /// The value as it is now, whatever the program goes on to assign.
    pub(super) fn keep(&mut self, ty: Ty, val: Val) -> Val {
        match val {
            Val::Memory(place) if place.changes => Val::Memory(self.spill(ty, &val)),
            _ => val,
        }
    }

    /// The value's address, outside the heap and in one piece.
    pub(super) fn address_of(&mut self, ty: Ty, val: &Val) -> Value {
        let &Val::Memory(Place { base, region: Region::Stack, start, numbers, .. }) = val else {
            return self.spill(ty, val).base;
        };
        match numbers {
            None => self.b.displace(base, start),
            Some(_) if self.shape(ty).is_some() => self.spill(ty, val).base,
            // A field that turns out to hold only numbers is in one piece.
            Some(numbers) => {
                let refs = self.metadata_word(ty, word::REFS);
                let is_whole = self.b.test(Condition::Eq, refs);
                self.either(is_whole, |this, is_whole| {
                    let address = if is_whole { this.b.displace(base, numbers) } else { this.spill(ty, val).base };
                    std::iter::once(address).collect()
                })[0]
            }
        }
    }
}
