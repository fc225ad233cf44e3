//! The scalars of a value whose layout is known at compile time.

use std::cmp::Reverse;
use std::rc::Rc;

use monobox_ir::Type;
use monobox_runtime::layout::{FieldOffsets, Layout, MAX_VALUE_SIZE, Tag, lay_out};

/// A value with more scalars than this goes through memory. It is the most that a call can return.
const MAX_REGISTERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub offset: u64,
    pub ty: Type,
}

/// All that code needs to know to store and pass a value. Types of one shape can share code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub layout: Layout,
    /// By offset. Where an enum's variants disagree, one integer covers what they keep there.
    pub scalars: Vec<Scalar>,
    pub in_memory: bool,
    /// Past the limit on a value's size. No such value is ever made, so the rest only stands in for it.
    pub oversized: bool,
}

/// The layout of a struct, an enum, or the contents of an object.
#[derive(Debug)]
pub struct Record {
    pub shape: Rc<Shape>,
    /// Of the fields of all variants, in order.
    pub offsets: Vec<FieldOffsets>,
    pub tag: Tag,
}

impl Shape {
    pub fn empty() -> Shape {
        Shape { layout: Layout::EMPTY, scalars: Vec::new(), in_memory: false, oversized: false }
    }

    pub fn scalar(ty: Type) -> Shape {
        let layout = if ty == Type::Ref { Layout::REFERENCE } else { Layout::number(ty.bytes().into()) };
        Shape { layout, scalars: vec![Scalar { offset: 0, ty }], ..Shape::empty() }
    }

    fn oversized() -> Shape {
        Shape { layout: Layout::number(8), scalars: Vec::new(), in_memory: true, oversized: true }
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.scalars.iter().map(|scalar| scalar.ty)
    }

    /// Its scalars as they lie in a value that holds it as a field.
    pub fn scalars_at(&self, field: FieldOffsets) -> impl Iterator<Item = Scalar> {
        self.scalars.iter().map(move |&Scalar { offset, ty }| {
            let offset = if ty == Type::Ref { field.refs + offset } else { field.data + offset - self.layout.refs * 8 };
            Scalar { offset, ty }
        })
    }

    /// The position of the scalar that covers this offset.
    pub fn scalar_covering(&self, offset: u64) -> usize {
        self.scalars.partition_point(|scalar| scalar.offset <= offset) - 1
    }
}

impl Record {
    /// `is_value` is false for the contents of an object, which have no limit and are never held in registers.
    pub fn new(field_counts: &[u64], fields: &[Rc<Shape>], is_value: bool) -> Record {
        let mut offsets = vec![FieldOffsets::default(); fields.len()];
        let (layout, tag) = lay_out(field_counts, |i| fields[i].layout, |i, at| offsets[i] = at);
        let shape = if !is_value {
            Shape { layout, in_memory: true, ..Shape::empty() }
        } else if layout.size() > MAX_VALUE_SIZE || fields.iter().any(|field| field.oversized) {
            Shape::oversized()
        } else {
            let mut scalars: Vec<_> = fields.iter().zip(&offsets).flat_map(|(f, &at)| f.scalars_at(at)).collect();
            if let Tag::Stored { offset, bytes } = tag {
                scalars.push(Scalar { offset, ty: integer(bytes as u32) });
            }
            overlay(&mut scalars);
            let in_memory = scalars.len() > MAX_REGISTERS || fields.iter().any(|field| field.in_memory);
            Shape { layout, scalars, in_memory, oversized: false }
        };
        Record { shape: Rc::new(shape), offsets, tag }
    }
}

/// Merges scalars that overlap. Each is aligned to its size, so of two that overlap, one covers the other.
fn overlay(scalars: &mut Vec<Scalar>) {
    scalars.sort_by_key(|scalar| (scalar.offset, Reverse(scalar.ty.bytes())));
    scalars.dedup_by(|next, cover| {
        let overlaps = next.offset < cover.offset + u64::from(cover.ty.bytes());
        if overlaps && next != cover {
            cover.ty = integer(cover.ty.bytes());
        }
        overlaps
    });
}

pub fn integer(bytes: u32) -> Type {
    match bytes {
        1 => Type::I8,
        4 => Type::I32,
        _ => Type::I64,
    }
}
