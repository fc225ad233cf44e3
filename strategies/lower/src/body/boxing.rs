//! Moves values into and out of the boxed hole.

use std::sync::Arc;

use monobox_ir::{BoxLayout, CastTarget, Op, Region, Safety, Type, Value};
use monobox_lang::types::{Head, Ty};
use monobox_runtime::descriptor::HEADER;

use super::aggregate::Member;
use super::memory::{Place, Write};
use super::{Lowering, Val};
use crate::entity::Datum;
use crate::shape::Shape;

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
        if self.engine.keys.is_boxed_hole(key) || self.engine.keys.is_reference(key) {
            return val.scalar();
        }
        let header = self.engine.header(key);
        match val {
            Val::Scalars(values) if values.is_empty() => {
                let only = self.engine.datum(Datum::EmptyBox(header));
                self.b.object(only)
            }
            Val::Scalars(values) => {
                let layout = self.box_layout(key);
                self.b.value(Op::Box(layout), values, Type::Ref)
            }
            Val::Memory(_) => {
                let args = [self.b.address(header), self.b.int(self.engine.descriptor(key).size.into())];
                let object = self.b.value(Op::New { boxed: true }, &args, Type::Ref);
                self.store(contents(object), ty, val, Write::First);
                object
            }
        }
    }

    pub(super) fn unboxed(&mut self, ty: Ty, object: Value, check: Check) -> Val {
        let key = self.key(ty);
        if self.engine.keys.is_boxed_hole(key) {
            return object.into();
        }
        if check == Check::Cast && self.engine.keys.boxing.casts {
            let is_function = self.head(key) == Head::Fn;
            let target =
                if is_function { CastTarget::Closure } else { CastTarget::Descriptor(self.engine.header(key)) };
            self.b.read(Safety::Field, Op::Cast(target), &[object], []);
        }
        if self.engine.keys.is_reference(key) {
            return object.into();
        }
        match self.register_shape(ty) {
            None => Val::Memory(contents(object)),
            Some(shape) if *shape == Shape::empty() => Val::unit(),
            Some(shape) => {
                let layout = self.box_layout(key);
                Val::Scalars(self.b.read(Safety::Field, Op::Unbox(layout), &[object], shape.types()))
            }
        }
    }

    fn box_layout(&mut self, key: Ty) -> Arc<BoxLayout> {
        let shape = self.engine.keys.shape(key).expect("a value in registers has a known shape");
        Arc::new(BoxLayout {
            descriptor: self.engine.header(key),
            size: self.engine.descriptor(key).size,
            fields: shape.scalars.iter().map(|scalar| ((HEADER + scalar.offset) as u32, scalar.ty)).collect(),
            cache: self.engine.keys.types.as_prim(key).and_then(|prim| self.engine.box_cache(prim)),
            immediate: None,
        })
    }
}

fn contents(object: Value) -> Place {
    Place::at(object, Region::Fixed, HEADER.into())
}
