//! Moves values into and out of the boxed hole.

use monobox_ir::{CastTarget, Op, Region, Safety, Type, Value};
use monobox_lang::types::{Head, Ty};
use monobox_runtime::descriptor::HEADER;

use super::aggregate::Member;
use super::memory::{Place, Write};
use super::{Lowering, Val};
use crate::context::Datum;
use crate::repr::Shape;

/// Whether a box's type is already proved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Cast,
    Proved,
}

impl Lowering<'_, '_> {
    pub(super) fn enter_storage(&mut self, member: Member, val: Val) -> Val {
        if member.stored == member.ty { val } else { self.boxed(member.ty, &val).into() }
    }

    pub(super) fn leave_storage(&mut self, member: Member, val: Val) -> Val {
        if member.stored == member.ty { val } else { self.unboxed(member.ty, val.scalar(), Check::Cast) }
    }

    pub(super) fn boxed(&mut self, ty: Ty, val: &Val) -> Value {
        let key = self.key(ty);
        if self.cx.keys.is_boxed_hole(key) || self.cx.keys.is_reference(key) {
            return val.scalar();
        }
        let header = self.cx.header(key);
        match val {
            Val::Scalars(values) if values.is_empty() => {
                let only = self.cx.datum(Datum::EmptyBox(header));
                self.b.object(only)
            }
            Val::Scalars(values) => {
                let layout = self.cx.box_layout(key);
                self.b.value(Op::Box(layout), values, Type::Ref)
            }
            Val::Memory(_) => {
                let args = [self.b.address(header), self.b.int(self.cx.descriptor(key).size.into())];
                let object = self.b.value(Op::New { boxed: true }, &args, Type::Ref);
                self.store(contents(object), ty, val, Write::First);
                object
            }
        }
    }

    pub(super) fn unboxed(&mut self, ty: Ty, object: Value, check: Check) -> Val {
        let key = self.key(ty);
        if self.cx.keys.is_boxed_hole(key) {
            return object.into();
        }
        // A tagged value has no header to check.
        if check == Check::Cast && self.cx.design.casts && self.cx.immediate(key).is_none() {
            let has_many_headers = matches!(self.head(key), Head::Fn | Head::Dyn(_));
            let target =
                if has_many_headers { CastTarget::Closure } else { CastTarget::Descriptor(self.cx.header(key)) };
            self.b.read(Safety::Field, Op::Cast(target), &[object], []);
        }
        if self.cx.keys.is_reference(key) {
            return object.into();
        }
        match self.register_shape(ty) {
            None => Val::Memory(contents(object)),
            Some(shape) if *shape == Shape::empty() => Val::unit(),
            Some(shape) => {
                let layout = self.cx.box_layout(key);
                Val::Scalars(self.b.read(Safety::Field, Op::Unbox(layout), &[object], shape.types()))
            }
        }
    }
}

fn contents(object: Value) -> Place {
    Place::at(object, Region::Fixed, HEADER.into())
}
