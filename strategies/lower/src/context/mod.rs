//! What all functions and data of one object have in common: their symbols, keys, headers and alias regions.

mod builder;
mod entity;
mod names;
mod objects;
mod refusal;
mod regions;
mod scope;

use std::rc::Rc;
use std::sync::LazyLock;

use indexmap::IndexSet;
use monobox_ir::{DataId, FuncId, Symbol, Word};
use monobox_lang::tree::{Body, ExprId, FnId, Instance, Program};
use monobox_lang::types::{Prim, Ty, Types};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::builder::{Builder, edge, word_access};
pub use self::entity::{Code, Datum};
pub use self::objects::cached_range;
pub use self::refusal::Refusal;
use self::regions::Regions;
pub use self::regions::Storage;
pub use self::scope::{Placement, Scope, UnitScope};
use crate::analysis::{Assigned, Flow};
use crate::repr::Keys;
use crate::space::Design;

pub struct Context<'p> {
    pub program: &'p Program,
    pub design: Design,
    pub keys: Keys<'p>,
    /// The instances that get a body of their own although they could share one.
    pub exact: FxHashSet<Instance>,
    pub scope: Scope,
    /// The bodies that serve the instances which a unit holds.
    held_bodies: FxHashMap<Instance, Placement>,
    codes: IndexSet<Code, FxBuildHasher>,
    data: IndexSet<Datum, FxBuildHasher>,
    regions: Regions,
    /// The first limit that the code lowered so far has passed.
    pub refusal: Option<Refusal>,
    /// The vtable of each exact type as each `dyn`, so that all casts between the two have one.
    vtables: FxHashMap<(Ty, Ty), DataId>,

    flow: Option<Rc<Flow<'p>>>,
    cached_primitives: Option<Rc<[Prim]>>,
    assigned: FxHashMap<FnId, Rc<Assigned>>,
}

impl<'p> Context<'p> {
    pub fn new(program: &'p Program, types: Types, design: Design) -> Self {
        Context {
            program,
            keys: Keys::new(program, types, design.point.clone()),
            design,
            exact: Default::default(),
            scope: Scope::Program,
            held_bodies: Default::default(),
            codes: Default::default(),
            data: Default::default(),
            regions: Default::default(),
            refusal: None,
            vtables: Default::default(),
            flow: None,
            cached_primitives: None,
            assigned: Default::default(),
        }
    }

    pub fn code(&mut self, code: Code) -> FuncId {
        FuncId::new(self.codes.insert_full(code).0)
    }

    pub fn datum(&mut self, datum: Datum) -> DataId {
        DataId::new(self.data.insert_full(datum).0)
    }

    pub fn code_word(&mut self, code: Code) -> Word {
        Word::Address(Symbol::Func(self.code(code)))
    }

    pub fn datum_word(&mut self, datum: Datum) -> Word {
        Word::Address(Symbol::Data(self.datum(datum)))
    }

    pub fn code_of(&self, function: FuncId) -> &Code {
        &self.codes[function.index()]
    }

    pub fn datum_of(&self, data: DataId) -> &Datum {
        &self.data[data.index()]
    }

    /// The body that serves an instance, whose arguments may have holes.
    pub fn body_of(&mut self, instance: &Instance) -> Instance {
        if self.exact.contains(instance) { instance.clone() } else { self.keys.shared_body(instance) }
    }

    pub fn flow(&mut self) -> Rc<Flow<'p>> {
        self.flow.get_or_insert_with(|| Rc::new(Flow::new(self.program, &mut self.keys.types))).clone()
    }

    pub fn assigned(&mut self, function: FnId) -> Rc<Assigned> {
        let body = self.tree_of(function);
        self.assigned.entry(function).or_insert_with(|| Rc::new(Assigned::new(body))).clone()
    }

    /// It is empty if another unit has the body: only adapters are made of such a function.
    pub fn tree_of(&self, function: FnId) -> &'p Body {
        static ABSENT: LazyLock<Body> =
            LazyLock::new(|| Body { locals: Default::default(), exprs: Default::default(), root: ExprId::new(0) });
        self.program.functions[function].body.as_ref().unwrap_or_else(|| &ABSENT)
    }

    pub fn refuse_if_oversized(&mut self, key: Ty) -> bool {
        let oversized = self.keys.shape(key).is_some_and(|shape| shape.oversized);
        if oversized && self.refusal.is_none() {
            self.refusal = Some(Refusal::ValueSize(self.key_name(key)));
        }
        oversized
    }
}
