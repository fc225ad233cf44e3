//! What the object at hand holds, and what it leaves to others.
//!
//! Invariant: outside [`Scope::Program`] the world is open. A unit that is not seen may implement a trait, call a
//! method or specialize a generic free function, so nothing rests on [`Flow`](crate::flow::Flow) there.

use indexmap::IndexMap;
use monobox_ir::Symbol;
use monobox_lang::tree::{FnId, Inline, Instance, UnitId};
use monobox_lang::types::{Head, Prim};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::engine::Engine;
use crate::entity::{Code, Datum};
use crate::keys::Hole;
use crate::policy::Evidence;

/// Where a symbol is defined. Each is visible to more objects than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    /// In another object.
    Imported,
    /// Here, for this object alone.
    Private,
    /// Here and perhaps elsewhere; the linker keeps one copy.
    Shared,
    /// Here and nowhere else.
    Unique,
}

pub enum Scope {
    Program,
    Unit(UnitScope),
    /// What no unit can make, since it depends on all: headers with their method slots, box caches and the entry.
    Glue,
}

pub struct UnitScope {
    pub unit: UnitId,
    /// The instances that it holds, at exact types.
    pub instances: IndexMap<Instance, Placement, FxBuildHasher>,
    /// For what is made wherever it is used: `#[inline]` functions and generic statics.
    pub copies: Placement,
}

/// The bodies that serve a unit's instances.
pub(crate) type HeldBodies = FxHashMap<Instance, Placement>;

impl Engine<'_> {
    pub(crate) fn is_open(&self) -> bool {
        !matches!(self.scope, Scope::Program)
    }

    /// Whether generic code is made where it is used, and not once in its own unit.
    fn makes_instances(&self) -> bool {
        matches!(self.evidence, Evidence::None | Evidence::Dictionary { .. })
    }

    /// Whether the linker decides between this function and a `specialize` item, or it is such an item.
    /// A dictionary of such a function starts with its code.
    pub(crate) fn is_replaceable(&self, function: FnId) -> bool {
        let functions = &self.program.functions;
        let general = &functions[functions[function].specializes.as_ref().map_or(function, |it| it.function)];
        self.is_open() && general.owner.is_none() && !general.generics.is_empty() && general.inline != Inline::Always
    }

    pub(crate) fn enter(&mut self, scope: Scope) {
        if let Scope::Unit(unit) = &scope {
            for (instance, &placement) in &unit.instances {
                let body = self.body_of(instance);
                // Another object may hold another instance that this body serves.
                let placement = if body == *instance { placement } else { placement.min(Placement::Shared) };
                let known = self.held_bodies.entry(body).or_insert(placement);
                *known = placement.max(*known);
            }
        }
        self.scope = scope;
    }

    pub fn placement(&self, symbol: Symbol) -> Placement {
        match (&self.scope, symbol) {
            (Scope::Program, _) => Placement::Private,
            (Scope::Unit(scope), Symbol::Func(function)) => self.place_code(scope, self.code_of(function)),
            (Scope::Unit(scope), Symbol::Data(data)) => self.place_datum(scope, self.datum_of(data)),
            (Scope::Glue, Symbol::Func(function)) if *self.code_of(function) != Code::Setup => Placement::Imported,
            (Scope::Glue, _) => Placement::Unique,
        }
    }

    fn place_code(&self, scope: &UnitScope, code: &Code) -> Placement {
        let (Code::Body(body) | Code::Bridge(body)) = code else { return Placement::Private };
        let function = &self.program.functions[body.function];
        let is_instance = self.is_instance(body);
        match function.inline {
            Inline::Always if is_instance || function.span.unit != scope.unit => scope.copies,
            Inline::Always => Placement::Shared,
            _ if is_instance => self.held_bodies.get(body).copied().unwrap_or(Placement::Imported),
            _ => scope.owned(function.span.unit),
        }
    }

    fn place_datum(&self, scope: &UnitScope, datum: &Datum) -> Placement {
        match datum {
            Datum::Static(id, arguments) if arguments.is_empty() => scope.owned(self.program.statics[*id].span.unit),
            Datum::Static(..) => scope.copies,
            Datum::Dictionary(instance) => {
                let function = &self.program.functions[instance.function];
                if self.is_instance(instance) && function.inline != Inline::Always {
                    scope.instances.get(instance).copied().unwrap_or(Placement::Imported)
                } else if self.is_replaceable(instance.function) {
                    scope.owned(function.span.unit)
                } else {
                    Placement::Private
                }
            }
            Datum::Header(_) | Datum::MethodSlot(..) | Datum::BoxCache(_) => Placement::Imported,
            _ => Placement::Private,
        }
    }

    fn is_instance(&self, body: &Instance) -> bool {
        self.makes_instances() && !body.args.is_empty()
    }

    /// Whether the code that runs at a call may differ from what this object would make of it.
    pub(crate) fn is_bound_late(&self, code: &Code) -> bool {
        let is_inline = |body: &Instance| self.program.functions[body.function].inline == Inline::Always;
        self.is_open() && matches!(code, Code::Body(body) if self.is_instance(body) && !is_inline(body))
    }

    /// What the object holds whether or not its own code uses it.
    pub fn exports(&mut self) -> Vec<Symbol> {
        let (codes, data) = match &self.scope {
            Scope::Program => Default::default(),
            Scope::Unit(scope) => self.exports_of(scope.unit, scope.instances.keys().cloned().collect()),
            Scope::Glue => (Vec::new(), self.glue_data()),
        };
        let mut symbols: Vec<Symbol> = codes.into_iter().map(|code| Symbol::Func(self.code(code))).collect();
        symbols.extend(data.into_iter().map(|datum| Symbol::Data(self.datum(datum))));
        symbols
    }

    fn exports_of(&mut self, unit: UnitId, mut instances: Vec<Instance>) -> (Vec<Code>, Vec<Datum>) {
        let program = self.program;
        let (mut codes, mut data) = (Vec::new(), Vec::new());
        for (id, function) in program.functions.iter_enumerated().filter(|(_, it)| it.span.unit == unit) {
            let params = (0..function.generics.len() as u32).map(|index| self.keys.types.leaf(Head::Param(index)));
            let general = Instance { function: id, args: params.collect() };
            let is_method = function.owner.is_some_and(|owner| program.impls[owner].of_trait.is_some());
            if is_method && !self.makes_instances() {
                codes.push(Code::Bridge(self.body_of(&general)));
            }
            if !self.is_instance(&general) {
                instances.push(general);
            }
        }
        for instance in instances {
            codes.push(Code::Body(self.body_of(&instance)));
            let needs_dictionary = !instance.args.is_empty() || self.is_replaceable(instance.function);
            if needs_dictionary && matches!(self.evidence, Evidence::Dictionary { .. }) {
                data.push(Datum::Dictionary(instance));
            }
        }
        for (id, item) in program.statics.iter_enumerated() {
            if item.span.unit == unit && item.owner.is_none_or(|owner| program.impls[owner].generics.is_empty()) {
                data.push(Datum::Static(id, Default::default()));
            }
        }
        (codes, data)
    }

    /// The box caches come with the code that fills them.
    fn glue_data(&mut self) -> Vec<Datum> {
        if !matches!(self.evidence, Evidence::Header { .. }) {
            return Vec::new();
        }
        let adts = self.program.adts.iter_enumerated().map(|(id, adt)| (Head::Adt(id), adt.params.len()));
        let primitives = Prim::ALL.into_iter().flat_map(|prim| [(Head::Prim(prim), 0), (Head::PrimArray(prim), 0)]);
        let constructors = adts.chain(primitives).chain([(Head::Unit, 0), (Head::Str, 0), (Head::Array, 1)]);
        let mut data = Vec::new();
        for (head, arguments) in constructors {
            let holes = self.keys.holes(Hole::Boxed, arguments);
            data.push(Datum::Header(self.keys.types.intern(head, holes)));
        }
        data.extend(self.every_dispatch().map(|((of, method), _)| Datum::MethodSlot(of, method)));
        data
    }
}

impl UnitScope {
    /// For an item that the unit in which it stands defines.
    fn owned(&self, by: UnitId) -> Placement {
        if by == self.unit { Placement::Unique } else { Placement::Imported }
    }
}
