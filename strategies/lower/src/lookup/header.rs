//! `lookup=header`: a method is found in the header of its receiver, after the descriptor.
//!
//! Invariant: a header names a type constructor, never its arguments. That is enough to find a trait's method, since a
//! constructor implements a trait at most once. A method without `self` has no object to ask, and comes from a table.

use std::cell::OnceCell;

use monobox_ir::{Access, Condition, Op, Region, Safety, Type, Value, Word};
use monobox_lang::reach::Use;
use monobox_lang::tree::{Instance, Method, Program};
use monobox_lang::types::{Head, Prim, Ty};
use monobox_runtime::descriptor;

use super::frame::{Callee, Env, Frame, Lookup, Route, Target};
use super::guards::MAX_GUARDED;
use super::metadata::{Need, Recipe};
use super::method_slots::MethodSlots;
use super::tables::Tables;
use crate::analysis::Selector;
use crate::context::{Code, Context, Datum};
use crate::space::Boxing;

pub struct Header {
    tables: Tables,
    slots: OnceCell<MethodSlots>,
}

impl Header {
    pub fn new() -> Header {
        Header { tables: Tables::of_static_methods(), slots: OnceCell::new() }
    }

    fn slots(&self, cx: &mut Context) -> &MethodSlots {
        let program = cx.program;
        self.slots.get_or_init(|| {
            if cx.is_open() {
                return MethodSlots::new(program, every_dispatch(program));
            }
            let flow = cx.flow();
            let needs_slot =
                |(selector, heads): &(Selector, Vec<Head>)| has_self(program, *selector) && !is_guarded(cx, heads);
            MethodSlots::new(program, flow.dispatches().filter(needs_slot))
        })
    }

    fn method_words(&self, cx: &mut Context, head: Head) -> Vec<Word> {
        let methods = self.slots(cx).of(head).iter();
        let word = |selector: &Option<Selector>| match *selector {
            Some(selector) => {
                let bridge = bridge(cx, selector, head);
                cx.code_word(bridge)
            }
            None => Word::Int(0),
        };
        methods.map(word).collect()
    }

    /// Calls a method on a parameter that the body has a hole for.
    fn dispatch(&self, frame: &mut Frame, method: &Method, param: u32, receiver: Value) -> Route {
        let selector = (method.of, method.index);
        let keyed = frame.env.keyed_method(&mut frame.cx.keys.types, method);
        let (convention, hidden) = (frame.cx.keys.method_convention(&keyed), self.tables.pass_own(frame, method));
        let callee = |target| Callee { target, convention: convention.clone(), hidden: hidden.clone() };
        let header = header_of(frame, receiver);
        if frame.cx.is_open() {
            let slot = frame.b.address(frame.cx.datum(Datum::MethodSlot(method.of, method.index)));
            let args = [frame.b.word(Region::Fixed, header, descriptor::WORDS), frame.b.word(Region::Fixed, slot, 0)];
            let load = Op::Load(Access { region: Region::Fixed, offset: 0, scale: 8 });
            return Route::To(callee(Target::Indirect(frame.b.value(load, &args, Type::I64))));
        }
        let flow = frame.cx.flow();
        let mut heads: Vec<Head> = flow.receivers(frame.function, param, method.of).take(MAX_GUARDED + 1).collect();
        if !is_guarded(frame.cx, &heads) {
            let word = descriptor::WORDS + self.slots(frame.cx).slot(selector);
            return Route::To(callee(Target::Indirect(frame.b.word(Region::Fixed, header, word))));
        }
        // The last type needs no test, since no other can reach the call.
        heads.sort_by_key(|&head| has_many_headers(head));
        let mut direct = |head| {
            let bridge = bridge(frame.cx, selector, head);
            callee(Target::Direct(frame.cx.code(bridge)))
        };
        match *heads {
            [] => Route::Nowhere,
            [only] => Route::To(direct(only)),
            [first, .., last] => {
                let callees = [direct(first), direct(last)];
                let first = frame.cx.keys.constructor(first);
                let expected = frame.b.address(frame.cx.header(first));
                Route::Either(frame.b.compare(Condition::Eq, header, expected), callees)
            }
        }
    }
}

impl Lookup for Header {
    fn hidden_count(&self, cx: &mut Context, body: &Instance) -> usize {
        self.tables.hidden_count(cx, body)
    }

    fn enter_body(&self, frame: &mut Frame) {
        self.tables.enter_body(frame);
    }

    fn route(&self, frame: &mut Frame, used: &Use, receiver: Option<Value>) -> Route {
        if let Use::Method(method) = used
            && has_self(frame.cx.program, (method.of, method.index))
            && let Head::Param(param) = frame.cx.keys.types.head(method.self_ty())
            && frame.cx.keys.is_boxed_hole(frame.env.key[param as usize])
        {
            return self.dispatch(frame, method, param, receiver.expect("a box is one word"));
        }
        self.tables.route(frame, used, receiver)
    }

    fn bridge_hidden_count(&self, cx: &mut Context, method: &Instance) -> usize {
        // A method that comes from a table also gets that table.
        self.tables.bridge_hidden_count(cx, method) - usize::from(cx.program.functions[method.function].has_self)
    }

    fn enter_bridge(&self, frame: &mut Frame, stored: &[Value]) -> Callee {
        if !frame.cx.program.functions[frame.function].has_self {
            return self.tables.enter_bridge(frame, stored);
        }
        let method = frame.owner();
        let [outer, own] = self.tables.bridge_needs(frame.cx, &method);
        // Unless the receiver holds them, the impl's tables are null: a method that used them would have been refused.
        let values: Vec<Value> =
            (0..outer.len()).map(|index| stored.get(index).copied().unwrap_or_else(|| frame.b.int(0))).collect();
        frame.learn(outer.into_iter().zip(values).chain(own.into_iter().zip(frame.evidence.hidden.clone())));
        self.tables.call_own_body(frame)
    }

    fn words(&self, cx: &mut Context, datum: &Datum) -> Vec<Word> {
        match *datum {
            Datum::Methods(key) => self.method_words(cx, cx.keys.types.head(key)),
            Datum::MethodSlot(of, method) => vec![Word::Int(self.slots(cx).slot((of, method)) as u64)],
            _ => self.tables.words(cx, datum),
        }
    }

    fn recipe(&self, cx: &mut Context, env: &Env, need: Need) -> Recipe {
        self.tables.recipe(cx, env, need)
    }

    fn stored_in(&self, frame: &mut Frame, ty: Ty) -> Vec<Value> {
        let Some(owner) = frame.cx.keys.impl_with_stored_tables(ty) else { return Vec::new() };
        let arguments = frame.cx.keys.types.args(ty).clone();
        self.tables.pass(frame, &owner.generics, &arguments)
    }

    fn header_words(&self, cx: &mut Context, head: Head) -> Vec<Word> {
        match head {
            Head::Unit | Head::Array | Head::PrimArray(_) => Vec::new(),
            _ if cx.is_open() => {
                let constructor = cx.keys.constructor(head);
                vec![cx.datum_word(Datum::Methods(constructor))]
            }
            _ => self.method_words(cx, head),
        }
    }

    fn glue(&self, cx: &mut Context) -> Vec<Datum> {
        let program = cx.program;
        let heads = (program.adts.indices().map(Head::Adt))
            .chain(program.traits.indices().map(Head::Dyn))
            .chain(Prim::ALL.map(Head::Prim))
            .chain([Head::Str, Head::Fn]);
        let constructors: Vec<Ty> = heads.map(|head| cx.keys.constructor(head)).collect();
        let methods = constructors.into_iter().filter(|&key| !cx.is_closure_type(key)).map(Datum::Methods);
        methods.chain(every_dispatch(program).map(|((of, method), _)| Datum::MethodSlot(of, method))).collect()
    }
}

fn has_self(program: &Program, (of, method): Selector) -> bool {
    program.traits[of].methods[method as usize].has_self
}

/// Each method that has `self`, with all types that have it.
fn every_dispatch(program: &Program) -> impl Iterator<Item = (Selector, Vec<Head>)> {
    let all = program.traits.iter_enumerated().flat_map(|(id, of)| {
        (0..of.methods.len() as u32).map(move |method| ((id, method), of.impls.keys().copied().collect()))
    });
    all.filter(|(selector, _)| has_self(program, *selector))
}

/// Function values and trait objects have a header for each layout of what they hold.
fn has_many_headers(head: Head) -> bool {
    matches!(head, Head::Fn | Head::Dyn(_))
}

/// Whether a call that these types reach needs no slot.
fn is_guarded(cx: &Context, heads: &[Head]) -> bool {
    let can_be_told_apart = heads.iter().filter(|&&head| has_many_headers(head)).count() <= 1;
    heads.is_empty() || cx.design.guarded && heads.len() <= MAX_GUARDED && can_be_told_apart
}

fn header_of(frame: &mut Frame, object: Value) -> Value {
    match frame.cx.design.point.boxing {
        Boxing::Tagged => {
            let op = Op::TaggedHeader(frame.cx.datum(Datum::ImmediateHeaders));
            frame.b.read(Safety::Field, op, &[object], [Type::I64])[0]
        }
        _ => frame.b.word(Region::Fixed, object, 0),
    }
}

/// The bridge to a method of a type that implements it.
fn bridge(cx: &mut Context, (of, method): Selector, head: Head) -> Code {
    let owner = cx.program.impl_of(of, head).expect("only implementors have the method");
    Code::Bridge(cx.keys.general_body(cx.program.impls[owner].functions[method as usize]))
}
