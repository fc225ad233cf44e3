//! What the program can assign to, apart from locals: class fields, array elements and statics.

use monobox_ir::{BinaryOp, Fill, Op, Region, Type, Value};
use monobox_lang::tree::StaticId;
use monobox_lang::types::{Head, Prim, Ty, Tys};
use monobox_runtime::descriptor::{ELEMENTS_OFFSET, HEADER, LENGTH_OFFSET};
use monobox_runtime::metadata::word;

use super::aggregate::{Member, Offsets};
use super::memory::{Offset, Place, Write};
use super::{Lowering, Val};
use crate::context::Datum;
use crate::context::Storage;
use crate::lookup::Need;

#[derive(Clone, Copy)]
pub struct Location {
    place: Place,
    member: Member,
}

impl Lowering<'_, '_> {
    pub(super) fn read(&mut self, location: Location) -> Val {
        let stored = self.load(location.place, location.member.stored);
        self.leave_storage(location.member, stored)
    }

    pub(super) fn write(&mut self, location: Location, val: Val) {
        let stored = self.enter_storage(location.member, val);
        self.store(location.place, location.member.stored, &stored, Write::Again);
    }

    pub(super) fn class_field(&mut self, class: Ty, object: Value, member: Member) -> Location {
        let key = self.key(class);
        let region = self.cx.region(Storage::Field(key, member.index));
        Location { place: self.field_place(Place::at(object, region, HEADER.into()), class, member), member }
    }

    /// Allocates a class object from fields as the data holds them.
    pub(super) fn new_object(&mut self, class: Ty, fields: &[(Member, Val)]) -> Value {
        let args = match self.offsets(class) {
            Offsets::Late(metadata) => [metadata, self.read_evidence(metadata, word::SIZE)],
            Offsets::Known(_) => {
                let key = self.key(class);
                [self.b.address(self.cx.header(key)), self.b.int(self.cx.descriptor(key).size.into())]
            }
        };
        let object = self.b.value(Op::New { boxed: false }, &args, Type::Ref);
        for (member, val) in fields {
            let location = self.class_field(class, object, *member);
            self.store(location.place, member.stored, val, Write::First);
        }
        object
    }

    pub(super) fn length(&mut self, array: Value) -> Value {
        self.b.word(Region::Length, array, LENGTH_OFFSET as usize / 8)
    }

    pub(super) fn element_member(&mut self, array: Ty) -> Member {
        let prim = match self.head(array) {
            Head::Array => {
                let ty = self.arguments(array)[0];
                return Member { index: 0, ty, stored: self.stored(ty) };
            }
            Head::PrimArray(prim) => prim,
            _ => Prim::U8,
        };
        let ty = self.cx.keys.types.leaf(Head::Prim(prim));
        Member { index: 0, ty, stored: ty }
    }

    /// Checks the index.
    pub(super) fn element(&mut self, ty: Ty, array: Value, index: Value) -> Location {
        let length = self.length(array);
        self.b.effect(Op::BoundsCheck, &[index, length]);
        let member = self.element_member(ty);
        let shape = self.shape(member.stored);
        let scaled = match &shape {
            Some(shape) => Some((index, shape.layout.size() as u32)).filter(|&(_, stride)| stride > 0),
            None => {
                let stride = self.metadata_word(member.stored, word::SIZE);
                Some((self.b.binary(BinaryOp::Mul, index, stride), 1))
            }
        };
        let key = self.key(ty);
        let region = match self.head(ty) {
            Head::Str => Region::Fixed,
            _ => self.cx.region(Storage::Elements(key)),
        };
        let place = Place::at(array, region, Offset { fixed: ELEMENTS_OFFSET as i64, scaled });
        Location { place: Place { is_element: shape.is_some(), ..place }, member }
    }

    /// Without an element, the length is 0.
    pub(super) fn new_array(&mut self, ty: Ty, length: Value, element: Option<Val>) -> Value {
        let member = self.element_member(ty);
        let descriptor = match self.shape(member.stored) {
            None => self.evidence_for(Need::Metadata(member.stored)),
            Some(_) => {
                let key = self.key(ty);
                self.b.address(self.cx.header(key))
            }
        };
        let (fill, element) = match element.map(|element| self.enter_storage(member, element)) {
            // Nothing is copied from it.
            None => (Fill::Memory, self.b.slot(0, 0)),
            Some(Val::Scalars(values)) if values.len() == 1 => (Fill::Scalar, values[0]),
            Some(element) => (Fill::Memory, self.address_of(member.stored, &element)),
        };
        self.b.value(Op::NewArray(fill), &[descriptor, length, element], Type::Ref)
    }

    pub(super) fn global(&mut self, id: StaticId, arguments: &Tys, ty: Ty) -> Location {
        let address = match self.lookup.static_address(&mut self.frame(), id, arguments) {
            Some(address) => address,
            None => {
                let arguments = self.cx.keys.types.substitute_all(arguments, &self.owner.args);
                self.b.address(self.cx.datum(Datum::Static(id, arguments)))
            }
        };
        let place = Place::at(address, self.cx.region(Storage::Static(id)), Offset::default());
        Location { place, member: Member { index: 0, ty, stored: ty } }
    }
}
