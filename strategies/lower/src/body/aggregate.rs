//! Builds structs and enums, and takes them apart.

use std::rc::Rc;

use monobox_ir::{BinaryOp, Condition, Conversion, Op, Type, Value, Values};
use monobox_lang::types::{Head, Ty};
use monobox_runtime::layout::{Tag, nullable_variant, tag_bytes};
use monobox_runtime::metadata::word;

use super::memory::{Offset, Place, Write};
use super::{Lowering, Val};
use crate::lookup::Need;
use crate::repr::{Hole, Record, Scalar, integer};
use crate::space::Boxing;

/// A field of a type, or an element of an array.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its number through all variants.
    pub index: usize,
    pub ty: Ty,
    /// What the data holds: `ty`, or the boxed hole.
    pub stored: Ty,
}

/// Where the offsets of a type's fields come from.
#[derive(Clone)]
pub enum Offsets {
    Known(Rc<Record>),
    /// The address of its metadata.
    Late(Value),
}

impl Lowering<'_, '_> {
    pub(super) fn member(&mut self, of: Ty, variant: u32, field: u32) -> Member {
        let fields = self.cx.keys.fields_of(of);
        let index = fields.starts[variant as usize] + field as usize;
        let (declared, arguments) = (fields.types[index], self.arguments(of));
        let ty = self.cx.keys.types.substitute(declared, &arguments);
        let stored = if matches!(self.head(declared), Head::Param(_)) { self.stored(ty) } else { ty };
        Member { index, ty, stored }
    }

    /// What data holds for a type argument.
    pub(super) fn stored(&mut self, argument: Ty) -> Ty {
        if self.cx.design.point.boxing == Boxing::Off { argument } else { self.cx.keys.hole(Hole::Boxed) }
    }

    pub(super) fn offsets(&mut self, of: Ty) -> Offsets {
        let key = self.key(of);
        self.cx.keys.record(key).map_or_else(|| Offsets::Late(self.evidence_for(Need::Contents(of))), Offsets::Known)
    }

    /// The offsets of a field's references and numbers.
    pub(super) fn field_offsets(&mut self, offsets: &Offsets, index: usize) -> [Offset; 2] {
        match offsets {
            Offsets::Known(record) => [record.offsets[index].refs.into(), record.offsets[index].data.into()],
            Offsets::Late(metadata) => {
                [0, 1].map(|part| self.read_evidence(*metadata, word::FIELDS + 2 * index + part).into())
            }
        }
    }

    /// The place of a field of the value or contents that lie at `whole`.
    pub(super) fn field_place(&mut self, whole: Place, of: Ty, member: Member) -> Place {
        // An only field lies where its holder does, whatever its layout, so it needs no metadata.
        if self.cx.keys.fields_of(of).types.len() == 1 {
            return whole;
        }
        let offsets = self.offsets(of);
        let [refs, numbers] = self.field_offsets(&offsets, member.index);
        let numbers = self.number_at(whole, of, numbers);
        self.place_of_parts(whole, refs, numbers, member.stored)
    }

    /// `refs` counts from the start of `whole`, and `numbers` from its base.
    pub(super) fn place_of_parts(&mut self, whole: Place, refs: Offset, numbers: Offset, ty: Ty) -> Place {
        let layout = self.shape(ty).map(|shape| shape.layout);
        if layout.is_some_and(|layout| layout.refs == 0) {
            return Place { start: numbers, numbers: None, ..whole };
        }
        let numbers = layout.is_none_or(|layout| layout.data > 0).then_some(numbers);
        Place { start: self.b.add_offsets(whole.start, refs), numbers, ..whole }
    }

    /// The record of a type whose values are in registers.
    fn known_record(&mut self, of: Ty) -> Rc<Record> {
        let key = self.key(of);
        self.cx.keys.record(key).expect("a value in registers has a known layout")
    }

    fn member_scalars(&mut self, record: &Record, member: Member) -> Vec<Scalar> {
        let shape = self.shape(member.stored).expect("the parts of a known layout are known");
        shape.scalars_at(record.offsets[member.index]).collect()
    }

    /// Reads a field of a struct, or of the variant that an enum is known to hold.
    pub(super) fn extract(&mut self, of: Ty, val: &Val, member: Member) -> Val {
        let stored = match val {
            Val::Memory(whole) => {
                let place = self.field_place(*whole, of, member);
                self.load(place, member.stored)
            }
            Val::Scalars(values) => {
                let record = self.known_record(of);
                let parts = self.member_scalars(&record, member).into_iter().map(|part| {
                    let position = record.shape.scalar_covering(part.offset);
                    self.narrow(values[position], record.shape.scalars[position], part)
                });
                Val::Scalars(parts.collect())
            }
        };
        if self.cx.keys.fields_of(of).counts.len() > 1 {
            self.guard(member.stored, &stored);
        }
        self.leave_storage(member, stored)
    }

    /// The members in which a value keeps words for the lookup, after its declared fields.
    pub(super) fn stored_members(&mut self, of: Ty) -> Vec<Member> {
        if self.cx.keys.impl_with_stored_tables(of).is_none() {
            return Vec::new();
        }
        let declared = self.cx.program.adts[self.cx.keys.adt_of(of)].variants[0].fields.len();
        (declared..self.cx.keys.fields_of(of).types.len()).map(|field| self.member(of, 0, field as u32)).collect()
    }

    pub(super) fn stored_words(&mut self, of: Ty, val: &Val) -> Vec<Value> {
        self.stored_members(of).into_iter().map(|member| self.extract(of, val, member).scalar()).collect()
    }

    /// Builds a struct or a variant from fields as the data holds them, at `destination` if it goes through memory.
    pub(super) fn build(&mut self, of: Ty, variant: u32, fields: &[(Member, Val)], destination: Option<Place>) -> Val {
        if self.register_shape(of).is_some() {
            return Val::Scalars(self.build_scalars(of, variant, fields));
        }
        let whole = destination.unwrap_or_else(|| self.temporary(of));
        if fields.len() < self.cx.keys.fields_of(of).types.len() {
            let unused = self.reference_bytes(of);
            if unused != Offset::default() {
                let size = self.b.offset_value(unused);
                self.b.effect(Op::Zero, &[whole.base, size]);
            }
        }
        for (member, val) in fields {
            let place = self.field_place(whole, of, *member);
            self.store(place, member.stored, val, Write::Again);
        }
        // Last, since copying an only field may also copy its padding, where the tag lies.
        self.with_tag(of, |this, tag| {
            if let TagAt::Stored(offset, ty) = tag {
                let (at, value) = (this.number_at(whole, of, offset), this.b.constant(ty, variant.into()));
                this.b.store_at(whole, at, value, Write::Again);
            }
            Values::new()
        });
        Val::Memory(whole)
    }

    fn build_scalars(&mut self, of: Ty, variant: u32, fields: &[(Member, Val)]) -> Values {
        let record = self.known_record(of);
        let shape = &record.shape;
        let mut values = vec![None; shape.scalars.len()];
        for (member, val) in fields {
            let Val::Scalars(parts) = val else { unreachable!("the parts of a value in registers are in registers") };
            for (part, &value) in self.member_scalars(&record, *member).into_iter().zip(parts) {
                let position = shape.scalar_covering(part.offset);
                let value = self.widen(value, part, shape.scalars[position]);
                values[position] =
                    Some(values[position].map_or(value, |rest| self.b.binary(BinaryOp::Or, rest, value)));
            }
        }
        if let Tag::Stored { offset, bytes } = record.tag {
            values[shape.scalar_covering(offset)] = Some(self.b.constant(integer(bytes as u32), variant.into()));
        }
        values
            .into_iter()
            .zip(shape.types())
            .map(|(value, ty)| value.unwrap_or_else(|| self.b.constant(ty, 0)))
            .collect()
    }

    /// Puts a scalar's bits at their place in the integer that covers it.
    fn widen(&mut self, value: Value, part: Scalar, cover: Scalar) -> Value {
        if part == cover {
            return value;
        }
        let bits = self.b.convert(Conversion::Bitcast, value, integer(part.ty.bytes()));
        let wide = self.b.convert(Conversion::ZeroExtend, bits, cover.ty);
        self.shift(BinaryOp::Shl, wide, part.offset - cover.offset)
    }

    fn narrow(&mut self, value: Value, cover: Scalar, part: Scalar) -> Value {
        if part == cover {
            return value;
        }
        let low = self.shift(BinaryOp::UnsignedShr, value, part.offset - cover.offset);
        let bits = self.b.convert(Conversion::Truncate, low, integer(part.ty.bytes()));
        self.b.convert(Conversion::Bitcast, bits, part.ty)
    }

    fn shift(&mut self, op: BinaryOp, value: Value, bytes: u64) -> Value {
        if bytes == 0 { value } else { self.b.with_constant(op, value, bytes * 8) }
    }

    /// The position of the variant that an enum of two or more holds. For two it is also a `bool`.
    pub(super) fn variant_of(&mut self, of: Ty, val: &Val) -> Value {
        let is_second = match nullable_variant(&self.cx.keys.fields_of(of).counts) {
            Some(0) => Condition::Ne,
            _ => Condition::Eq,
        };
        let read = |this: &mut Self, offset: Offset, ty: Type| match val {
            Val::Scalars(values) => values[this.known_record(of).shape.scalar_covering(offset.fixed as u64)],
            Val::Memory(whole) => {
                let at = if ty == Type::Ref {
                    this.b.add_offsets(whole.start, offset)
                } else {
                    this.number_at(*whole, of, offset)
                };
                this.b.load_at(*whole, at, ty)
            }
        };
        self.with_tag(of, |this, tag| {
            let variant = match tag {
                TagAt::Stored(offset, ty) => read(this, offset, ty),
                TagAt::Null(offset) => {
                    let reference = read(this, offset, Type::Ref);
                    this.b.test(is_second, reference)
                }
            };
            std::iter::once(variant).collect()
        })[0]
    }

    /// Emits code for the type's kind of tag, if it has one; for both kinds where only its metadata knows which.
    fn with_tag(&mut self, of: Ty, mut emit: impl FnMut(&mut Self, TagAt) -> Values) -> Values {
        let counts = &self.cx.keys.fields_of(of).counts;
        if counts.len() < 2 {
            return Values::new();
        }
        let ty = integer(tag_bytes(counts.len()) as u32);
        let metadata = match self.offsets(of) {
            Offsets::Late(metadata) => metadata,
            Offsets::Known(record) => {
                return match record.tag {
                    Tag::Stored { offset, .. } => emit(self, TagAt::Stored(offset.into(), ty)),
                    Tag::Null { offset } => emit(self, TagAt::Null(offset.into())),
                    Tag::None => unreachable!("it has several variants"),
                };
            }
        };
        let tag = self.read_evidence(metadata, word::TAG);
        let offset = self.b.with_constant(BinaryOp::UnsignedShr, tag, 1).into();
        if nullable_variant(counts).is_none() {
            return emit(self, TagAt::Stored(offset, ty));
        }
        let kind = self.b.with_constant(BinaryOp::And, tag, 1);
        let is_null = self.b.test(Condition::Ne, kind);
        self.either(is_null, |this, null| {
            emit(this, if null { TagAt::Null(offset) } else { TagAt::Stored(offset, ty) })
        })
    }
}

/// A tag's offset in a value that is in one piece.
enum TagAt {
    Stored(Offset, Type),
    Null(Offset),
}
