//! Types with holes, and how their values are stored.
//!
//! A *key* is a type without parameters, in which a hole stands wherever a body does not know the exact type.

use std::rc::Rc;

use indexmap::IndexSet;
use monobox_ir::Type;
use monobox_lang::deep;
use monobox_lang::tree::{AdtId, AdtKind, AdtOrigin, Impl, Program, TraitId, TypeParam};
use monobox_lang::types::{Head, Prim, Ty, Types, Tys};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::shape::{Record, Shape};
use crate::space::{Boxing, LookupKind, Point};

/// How a value of an unknown type is stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hole {
    /// As one word: a reference, to a box unless the value is a reference itself, or a tagged value.
    Boxed,
    /// In memory, with its layout known only at run time.
    Addressed,
    /// As itself, with this shape.
    Inline(Rc<Shape>),
}

/// The fields of a struct, enum or class, numbered through all its variants.
pub struct Fields {
    pub counts: Vec<u64>,
    /// The number of each variant's first field.
    pub starts: Vec<usize>,
    pub types: Vec<Ty>,
}

pub struct Keys<'p> {
    pub program: &'p Program,
    pub types: Types,
    pub point: Point,
    holes: IndexSet<Hole, FxBuildHasher>,
    shapes: FxHashMap<Ty, Option<Rc<Shape>>>,
    records: FxHashMap<Ty, Option<Rc<Record>>>,
    fields: FxHashMap<AdtId, Rc<Fields>>,
    /// What `share=refs` makes of each type, so that under polymorphic recursion a type costs only its newest level.
    pub(super) without_references: FxHashMap<Ty, Ty>,
}

pub fn scalar_type(prim: Prim) -> Type {
    match prim {
        Prim::U8 | Prim::Bool => Type::I8,
        Prim::I32 => Type::I32,
        Prim::I64 | Prim::U64 => Type::I64,
        Prim::F32 => Type::F32,
        Prim::F64 => Type::F64,
    }
}

/// A parameter's bounds that have a method without `self`, for which no object can be asked.
pub fn static_bounds<'a>(program: &'a Program, param: &'a TypeParam) -> impl Iterator<Item = TraitId> + 'a {
    let bounds = param.bounds.iter().map(|bound| bound.id);
    bounds.filter(|&of| program.traits[of].methods.iter().any(|method| !method.has_self))
}

impl<'p> Keys<'p> {
    pub fn new(program: &'p Program, types: Types, point: Point) -> Self {
        let (holes, shapes, records, fields, without_references) = Default::default();
        Keys { program, types, point, holes, shapes, records, fields, without_references }
    }

    pub fn hole(&mut self, hole: Hole) -> Ty {
        let index = self.holes.insert_full(hole).0;
        self.types.leaf(Head::Opaque(index as u32))
    }

    /// A key that has this hole for each of `count` arguments.
    pub fn holes(&mut self, hole: Hole, count: usize) -> Tys {
        std::iter::repeat_n(self.hole(hole), count).collect()
    }

    /// The hole that holds, inline, any type of this one's shape.
    pub fn shape_hole(&mut self, key: Ty) -> Ty {
        let shape = self.shape(key).expect("inline holes do not mix with addressed ones");
        self.hole(Hole::Inline(shape))
    }

    pub fn as_hole(&self, key: Ty) -> Option<&Hole> {
        match self.types.head(key) {
            Head::Opaque(index) => Some(&self.holes[index as usize]),
            _ => None,
        }
    }

    /// In the order of their numbers.
    pub fn all_holes(&self) -> impl Iterator<Item = &Hole> {
        self.holes.iter()
    }

    pub fn has_holes(&self, key: &[Ty]) -> bool {
        key.iter().any(|&ty| self.types.has_opaque(ty))
    }

    pub fn is_boxed_hole(&self, key: Ty) -> bool {
        self.as_hole(key) == Some(&Hole::Boxed)
    }

    /// Whether it is known to be a class, an array, a `str`, a function type or a `dyn`.
    pub fn is_reference(&self, key: Ty) -> bool {
        match self.types.head(key) {
            Head::Str | Head::Array | Head::PrimArray(_) | Head::Fn | Head::Dyn(_) => true,
            Head::Adt(adt) => self.program.adts[adt].kind == AdtKind::Class,
            Head::Prim(_) | Head::Unit | Head::Param(_) | Head::Opaque(_) => false,
        }
    }

    /// What data holds for a type argument: the boxed hole, or the type itself.
    pub fn stored(&mut self, key: Ty) -> Ty {
        if self.point.boxing == Boxing::Off { key } else { self.hole(Hole::Boxed) }
    }

    pub fn stored_arguments(&mut self, key: Ty) -> Tys {
        self.types.args(key).clone().iter().map(|&argument| self.stored(argument)).collect()
    }

    /// The type with each argument as data holds it.
    pub fn erase(&mut self, key: Ty) -> Ty {
        let arguments = self.stored_arguments(key);
        self.types.intern(self.types.head(key), arguments)
    }

    /// `None` if it is known only at run time.
    pub fn shape(&mut self, key: Ty) -> Option<Rc<Shape>> {
        if let Some(known) = self.shapes.get(&key) {
            return known.clone();
        }
        let shape = match self.types.head(key) {
            Head::Prim(prim) => Some(Rc::new(Shape::scalar(scalar_type(prim)))),
            Head::Unit => Some(Rc::new(Shape::empty())),
            Head::Adt(_) if !self.is_reference(key) => self.record(key).map(|record| record.shape.clone()),
            Head::Param(_) => unreachable!("a key has no parameters"),
            _ => match self.as_hole(key) {
                Some(Hole::Addressed) => None,
                Some(Hole::Inline(shape)) => Some(shape.clone()),
                Some(Hole::Boxed) | None => Some(Rc::new(Shape::scalar(Type::Ref))),
            },
        };
        self.shapes.insert(key, shape.clone());
        shape
    }

    /// The layout of a struct or enum, or of a class's contents. `None` if it is known only at run time.
    pub fn record(&mut self, key: Ty) -> Option<Rc<Record>> {
        let key = self.erase(key);
        if let Some(known) = self.records.get(&key) {
            return known.clone();
        }
        let fields = self.fields_of(key);
        let arguments = self.types.args(key).clone();
        let field_keys = self.types.substitute_all(&fields.types, &arguments);
        let record = deep(|| self.record_of(&fields.counts, &field_keys, !self.is_reference(key)));
        self.records.insert(key, record.clone());
        record
    }

    pub fn record_of(&mut self, field_counts: &[u64], field_keys: &[Ty], is_value: bool) -> Option<Rc<Record>> {
        let shapes: Vec<_> = field_keys.iter().map(|&field| self.shape(field)).collect::<Option<_>>()?;
        Some(Rc::new(Record::new(field_counts, &shapes, is_value)))
    }

    pub fn adt_of(&self, ty: Ty) -> AdtId {
        let Head::Adt(adt) = self.types.head(ty) else { unreachable!("only a struct, enum or class has fields") };
        adt
    }

    /// The `Fn` impl of a closure's own type, if its values must hold that impl's hidden tables. They must where its
    /// method is found in a header, since no caller can pass them there.
    pub fn impl_with_stored_tables(&self, ty: Ty) -> Option<&'p Impl> {
        let Head::Adt(adt) = self.types.head(ty) else { return None };
        let adt = &self.program.adts[adt];
        let stores = self.point.lookup == LookupKind::Header && matches!(adt.origin, AdtOrigin::Closure { .. });
        stores.then(|| &self.program.impls[adt.impls[0]])
    }

    /// The declared fields of this type's constructor, and then a word for each table that it stores.
    pub fn fields_of(&mut self, ty: Ty) -> Rc<Fields> {
        let (program, adt) = (self.program, self.adt_of(ty));
        if let Some(known) = self.fields.get(&adt) {
            return known.clone();
        }
        let mut fields = Fields { counts: Vec::new(), starts: Vec::new(), types: Vec::new() };
        for variant in &program.adts[adt].variants {
            fields.counts.push(variant.fields.len() as u64);
            fields.starts.push(fields.types.len());
            fields.types.extend(variant.fields.iter().map(|field| field.ty));
        }
        let generics = self.impl_with_stored_tables(ty).into_iter().flat_map(|owner| &owner.generics);
        for _ in generics.flat_map(|param| static_bounds(program, param)) {
            fields.counts[0] += 1;
            fields.types.push(self.types.leaf(Head::Prim(Prim::U64)));
        }
        self.fields.entry(adt).or_insert(Rc::new(fields)).clone()
    }

    /// A type with this constructor, and the boxed hole for each argument. All function types count as one.
    pub fn constructor(&mut self, head: Head) -> Ty {
        let count = match head {
            Head::Adt(adt) => self.program.adts[adt].params.len(),
            Head::Dyn(of) => self.program.traits[of].generics.len() - 1,
            Head::Array | Head::Fn => 1,
            _ => 0,
        };
        let holes = self.holes(Hole::Boxed, count);
        self.types.intern(head, holes)
    }
}
