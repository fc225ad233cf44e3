//! What objects' headers point to, and how a value lies in a box.

use std::rc::Rc;
use std::sync::Arc;

use monobox_ir::{BoxCache, BoxLayout, DataId, Immediate, Word};
use monobox_lang::tree::{AdtKind, ExprId, ExprKind, Instance};
use monobox_lang::types::{Head, Prim, Ty};
use monobox_runtime::descriptor::{Descriptor, HEADER, Kind};
use monobox_runtime::layout::Layout;

use super::Context;
use super::entity::{Code, Datum};
use crate::repr::{Shape, scalar_type};
use crate::space::{Boxing, LookupKind};

impl Context<'_> {
    /// What the header of an object or box of this type points to. Its layout is known at compile time.
    pub fn header(&mut self, key: Ty) -> DataId {
        let names_type = self.design.casts || self.design.point.lookup == LookupKind::Header;
        let datum =
            if names_type { Datum::Header(self.keys.erase(key)) } else { Datum::Descriptor(self.descriptor(key)) };
        self.datum(datum)
    }

    /// The same for a function value or a `dyn`, whose type does not say what it holds.
    pub fn environment_header(&mut self, head: Head, descriptor: Descriptor) -> DataId {
        let datum = match self.design.point.lookup {
            LookupKind::Header => Datum::EnvironmentHeader(head, descriptor),
            _ => Datum::Descriptor(descriptor),
        };
        self.datum(datum)
    }

    /// The operand's type and the result's, if the body `owner` knows both of a cast to a `dyn` exactly.
    pub fn exact_cast(&mut self, owner: &Instance, cast: ExprId) -> Option<(Ty, Ty)> {
        let tree = self.tree_of(owner.function);
        let ExprKind::ToDyn(value) = tree[cast].kind else { unreachable!("only a cast makes a `dyn`") };
        let keys = [value, cast].map(|expr| self.keys.types.substitute(tree[expr].ty, &owner.args));
        (!self.keys.has_holes(&keys)).then(|| keys.into())
    }

    /// The methods of the `dyn` that a cast in the body `owner` makes.
    pub fn vtable(&mut self, owner: &Instance, cast: ExprId) -> DataId {
        let exact = self.exact_cast(owner, cast);
        if let Some(&known) = exact.and_then(|types| self.vtables.get(&types)) {
            return known;
        }
        let Head::Dyn(of) = self.keys.types.head(self.tree_of(owner.function)[cast].ty) else {
            unreachable!("the cast makes a `dyn`")
        };
        let indices = 0..self.program.object_methods(of).count() as u32;
        let methods = indices.map(|index| self.code(Code::DynMethod(owner.clone(), cast, index))).collect();
        let vtable = self.datum(Datum::Vtable(methods));
        self.vtables.extend(exact.map(|types| (types, vtable)));
        vtable
    }

    pub fn descriptor(&mut self, key: Ty) -> Descriptor {
        const KNOWN: &str = "a layout that is not known has metadata instead";
        match self.keys.types.head(key) {
            Head::Str => Descriptor::array(Layout::number(1)),
            Head::PrimArray(prim) => Descriptor::array(Shape::scalar(scalar_type(prim)).layout),
            Head::Array => {
                let element = self.keys.stored_arguments(key)[0];
                Descriptor::array(self.keys.shape(element).expect(KNOWN).layout)
            }
            Head::Adt(_) => Descriptor::object(Kind::Record, HEADER, self.keys.record(key).expect(KNOWN).shape.layout),
            _ => Descriptor::object(Kind::Record, HEADER, self.keys.shape(key).expect(KNOWN).layout),
        }
    }

    /// For a value that is held in registers.
    pub fn box_layout(&mut self, key: Ty) -> Arc<BoxLayout> {
        let shape = self.keys.shape(key).expect("a value in registers has a known shape");
        Arc::new(BoxLayout {
            descriptor: self.header(key),
            size: self.descriptor(key).size,
            fields: shape.scalars.iter().map(|scalar| ((HEADER + scalar.offset) as u32, scalar.ty)).collect(),
            cache: self.keys.types.as_prim(key).and_then(|prim| self.box_cache(prim)),
            immediate: self.immediate(key),
        })
    }

    /// How values of the type lie in a tagged word, if they can.
    pub fn immediate(&self, key: Ty) -> Option<Immediate> {
        if self.design.point.boxing != Boxing::Tagged {
            return None;
        }
        let needs_type = self.design.point.lookup == LookupKind::Header;
        match self.keys.types.head(key) {
            Head::Prim(Prim::F64) => None,
            // The word has no header, so three more bits say which primitive it is.
            Head::Prim(prim) if needs_type => {
                Some(Immediate { shift: 4, tag: (prim as u8) << 1 | 1, is_signed: prim == Prim::I64 })
            }
            Head::Prim(prim) => Some(Immediate { shift: 1, tag: 1, is_signed: prim == Prim::I64 }),
            Head::Adt(adt) if !needs_type => {
                let adt = &self.program.adts[adt];
                let is_number = adt.kind == AdtKind::Enum
                    && adt.variants.len() > 1
                    && adt.variants.iter().all(|variant| variant.fields.is_empty());
                is_number.then_some(Immediate { shift: 1, tag: 1, is_signed: false })
            }
            _ => None,
        }
    }

    /// The words of [`Datum::ImmediateHeaders`].
    pub fn immediate_headers(&mut self) -> Vec<Word> {
        let header = |prim| {
            let key = self.keys.types.leaf(Head::Prim(prim));
            self.datum_word(Datum::Header(key))
        };
        Prim::ALL.map(header).to_vec()
    }

    /// The primitives that have ready-made boxes in this program.
    pub fn cached_primitives(&mut self) -> Rc<[Prim]> {
        if let Some(known) = &self.cached_primitives {
            return known.clone();
        }
        let candidates = match (self.design.cache, self.is_open()) {
            (false, _) => Vec::new(),
            (true, true) => Prim::ALL.to_vec(),
            (true, false) => self.flow().primitive_arguments(),
        };
        self.cached_primitives.insert(candidates.into_iter().filter(|prim| !prim.is_float()).collect()).clone()
    }

    pub fn box_cache(&mut self, prim: Prim) -> Option<BoxCache> {
        let (low, count) = cached_range(prim);
        let is_cached = self.cached_primitives().contains(&prim);
        is_cached.then(|| BoxCache { table: self.datum(Datum::BoxCache(prim)), low, count })
    }
}

/// The values of a type that lie in -128..=127, as the lowest and their count.
pub fn cached_range(prim: Prim) -> (i32, u32) {
    match prim {
        Prim::Bool => (0, 2),
        _ if prim.is_signed_integer() => (-128, 256),
        _ => (0, 128),
    }
}
