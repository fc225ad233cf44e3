//! What the object at hand holds, and what it leaves to others.
//!
//! Invariant: outside [`Scope::Program`] the world is open. A unit that is not seen may implement a trait, call a
//! method or specialize a generic, so nothing rests on [`Flow`](crate::analysis::Flow) there.

use indexmap::IndexMap;
use monobox_ir::Symbol;
use monobox_lang::tree::{AdtOrigin, FnId, FnOrigin, ImplId, Inline, Instance, UnitId};
use monobox_lang::types::{Head, Ty};
use rustc_hash::FxBuildHasher;

use super::Context;
use super::entity::{Code, Datum};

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
    /// What no unit can make, since it depends on all: the types' methods with their slots, box caches and the entry.
    Glue,
}

pub struct UnitScope {
    pub unit: UnitId,
    /// The instances that it holds, at exact types.
    pub instances: IndexMap<Instance, Placement, FxBuildHasher>,
    /// For what is made wherever it is used: `#[inline]` functions and generic statics.
    pub copies: Placement,
}

impl Context<'_> {
    pub fn is_open(&self) -> bool {
        !matches!(self.scope, Scope::Program)
    }

    /// Whether generic code is made where it is used, and not once in its own unit.
    pub fn makes_instances(&self) -> bool {
        self.design.point.tells_instances_apart()
    }

    /// Whether the linker decides between this function and a `specialize` item, or it is such an item.
    /// A dictionary of such a function starts with its code.
    pub fn is_replaceable(&self, function: FnId) -> bool {
        let functions = &self.program.functions;
        let general = &functions[functions[function].specializes.as_ref().map_or(function, |it| it.function)];
        let has_only_impl_parameters =
            |owner: ImplId| self.program.impls[owner].generics.len() == general.generics.len();
        self.is_open()
            && !general.generics.is_empty()
            && general.origin == FnOrigin::Written
            && general.inline != Inline::Always
            && general.owner.is_none_or(has_only_impl_parameters)
    }

    pub fn enter(&mut self, scope: Scope) {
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
            (Scope::Glue, Symbol::Func(function)) => match self.code_of(function) {
                Code::Setup => Placement::Unique,
                Code::Body(body) | Code::Bridge(body) if !self.program.is_built_in(body.function) => {
                    Placement::Imported
                }
                _ => Placement::Private,
            },
            (Scope::Glue, Symbol::Data(data)) => match self.datum_of(data) {
                Datum::Methods(_) | Datum::MethodSlot(..) | Datum::BoxCache(_) => Placement::Unique,
                Datum::Header(_) => Placement::Shared,
                _ => Placement::Private,
            },
        }
    }

    fn place_code(&self, scope: &UnitScope, code: &Code) -> Placement {
        let body = match code {
            Code::Body(body) => body,
            Code::Bridge(body) if !self.makes_instances() => body,
            _ => return Placement::Private,
        };
        let function = &self.program.functions[body.function];
        let is_instance = self.is_instance(body);
        match function.inline {
            _ if self.program.is_built_in(body.function) => Placement::Private,
            Inline::Always if is_instance || function.span.unit != scope.unit => scope.copies,
            Inline::Always => Placement::Shared,
            _ if is_instance => self.held_bodies.get(body).copied().unwrap_or(Placement::Imported),
            _ => scope.owned(function.span.unit),
        }
    }

    fn place_datum(&self, scope: &UnitScope, datum: &Datum) -> Placement {
        match datum {
            Datum::Static(id, arguments) => {
                let item = &self.program.statics[*id];
                match item.specializations.iter().find(|special| special.args == *arguments) {
                    Some(special) => scope.owned(special.span.unit),
                    None if arguments.is_empty() => scope.owned(item.span.unit),
                    None => scope.copies,
                }
            }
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
            // A cast compares its address, so the program must have only one.
            Datum::Header(_) => Placement::Shared,
            Datum::Methods(key) if self.is_closure_type(*key) => Placement::Private,
            Datum::Methods(_) | Datum::MethodSlot(..) | Datum::BoxCache(_) => Placement::Imported,
            _ => Placement::Private,
        }
    }

    /// No interface names such a type, so the linker knows nothing of it.
    pub fn is_closure_type(&self, key: Ty) -> bool {
        let Head::Adt(adt) = self.keys.types.head(key) else { return false };
        matches!(self.program.adts[adt].origin, AdtOrigin::Closure { .. })
    }

    pub fn is_instance(&self, body: &Instance) -> bool {
        self.makes_instances() && !body.args.is_empty()
    }

    /// Whether the code that runs at a call may differ from what this object would make of it.
    pub fn is_bound_late(&self, code: &Code) -> bool {
        let is_inline = |body: &Instance| self.program.functions[body.function].inline == Inline::Always;
        self.is_open() && matches!(code, Code::Body(body) if self.is_instance(body) && !is_inline(body))
    }
}

impl UnitScope {
    /// For an item that the unit in which it stands defines.
    fn owned(&self, by: UnitId) -> Placement {
        if by == self.unit { Placement::Unique } else { Placement::Imported }
    }
}
