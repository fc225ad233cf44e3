//! `lookup=tables`: a body takes a method table for each bound of each hole, and a hole's metadata if it holds the
//! hole's values by address. It then also takes the [`layouts`] that its signature names.
//!
//! A table is an impl's methods, then the hidden arguments of the impl's parameters, and the layouts that its type
//! names. One for a type with holes is built from its pattern at run time.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use monobox_ir::{Value, Word};
use monobox_lang::reach::Use;
use monobox_lang::tree::{FnId, ImplId, Instance, Method, TypeParam};
use monobox_lang::types::{Ty, Tys};
use monobox_runtime::metadata::TABLE;
use rustc_hash::FxHashMap;

use super::frame::{Callee, Env, Frame, Lookup, Route, Target};
use super::layouts;
use super::metadata::{self, Need, Recipe};
use super::method_bodies::MethodBodies;
use crate::context::{Code, Context, Datum};
use crate::repr::{Hole, static_bounds};
use crate::space::Share;

#[derive(Default)]
pub struct Tables {
    /// Whether another lookup finds the methods that have `self`.
    only_static: bool,
    bodies: MethodBodies,
    body_needs: RefCell<FxHashMap<Instance, Rc<[Need]>>>,
}

impl Tables {
    pub fn of_all_methods() -> Tables {
        Tables::default()
    }

    pub fn of_static_methods() -> Tables {
        Tables { only_static: true, ..Tables::default() }
    }

    /// The hidden arguments that code at this key takes, for these arguments.
    fn needs(&self, cx: &Context, generics: &[TypeParam], key: &[Ty], arguments: &[Ty]) -> Vec<Need> {
        let mut needs = Vec::new();
        for ((param, &key), &argument) in generics.iter().zip(key).zip(arguments) {
            if !cx.keys.types.has_opaque(key) {
                continue;
            }
            if cx.design.point.holds_by_address() {
                needs.push(Need::Metadata(argument));
            }
            match self.only_static {
                true => needs.extend(static_bounds(cx.program, param).map(|of| Need::Table(of, argument))),
                false => needs.extend(param.bounds.iter().map(|bound| Need::Table(bound.id, argument))),
            }
        }
        needs
    }

    /// All hidden arguments of a body, in terms of its parameters.
    fn body_needs(&self, cx: &mut Context, body: &Instance) -> Rc<[Need]> {
        if !cx.keys.has_holes(&body.args) {
            return Rc::default();
        }
        if let Some(known) = self.body_needs.borrow().get(body) {
            return known.clone();
        }
        let (function, open) = (&cx.program.functions[body.function], Env::of(cx, body).open);
        let mut needs = self.needs(cx, &function.generics, &body.args, &open);
        let signature = function.params.iter().copied().chain([function.result]);
        needs.extend(layouts::named_by(&mut cx.keys, signature, &body.args));
        self.body_needs.borrow_mut().entry(body.clone()).or_insert(needs.into()).clone()
    }

    /// What the table of an impl at this key holds after its methods, for these arguments.
    fn impl_needs(&self, cx: &mut Context, id: ImplId, key: &[Ty], arguments: &[Ty]) -> Vec<Need> {
        let owner = &cx.program.impls[id];
        let mut needs = self.needs(cx, &owner.generics, key, arguments);
        let layouts = layouts::named_by(&mut cx.keys, [owner.self_ty], key);
        needs.extend(layouts.into_iter().map(|need| need.substitute(&mut cx.keys.types, arguments)));
        needs
    }

    /// The layouts of the values that a call of a trait's method passes by address, other than those of the trait's
    /// parameters. The caller has them, since it holds the values.
    fn method_layouts(&self, cx: &mut Context, method: &Method) -> Vec<Need> {
        if !cx.design.point.holds_by_address() {
            return Vec::new();
        }
        let declared = &cx.program.traits[method.of].methods[method.index as usize];
        let key = cx.keys.holes(Hole::Addressed, method.args.len());
        let signature = declared.params.iter().map(|&(_, ty)| ty).chain([declared.result]).unique();
        let needs: Vec<Need> = signature.filter_map(|ty| layouts::unknown_layout(&mut cx.keys, ty, &key)).collect();
        let of_values = needs.into_iter().filter(|need| matches!(need, Need::Metadata(_)));
        of_values.map(|need| need.substitute(&mut cx.keys.types, &method.args)).collect()
    }

    /// The hidden arguments for these parameters of shared code, as values in a body that has arguments for them.
    pub fn pass(&self, frame: &mut Frame, generics: &[TypeParam], arguments: &[Ty]) -> Vec<Value> {
        let keys = frame.cx.keys.types.substitute_all(arguments, &frame.env.key);
        let key = frame.cx.keys.shared_key(generics, &keys);
        self.needs(frame.cx, generics, &key, arguments).into_iter().map(|need| frame.evidence(need)).collect()
    }

    /// What a call of a method passes beside the table: the hidden arguments for its own parameters, and layouts.
    pub fn pass_own(&self, frame: &mut Frame, method: &Method) -> Vec<Value> {
        let program = frame.cx.program;
        let generics = &program.traits[method.of].methods[method.index as usize].generics;
        let mut values = self.pass(frame, generics, program.own_args_of(method));
        values.extend(self.method_layouts(frame.cx, method).into_iter().map(|need| frame.evidence(need)));
        values
    }

    /// What a bridge finds in its table, and what it is passed beside that. Callers know only the trait, so the latter
    /// are in the order of its declaration.
    pub fn bridge_needs(&self, cx: &mut Context, method: &Instance) -> [Vec<Need>; 2] {
        let (program, open, owner) = (cx.program, Env::of(cx, method).open, impl_of(cx, method.function));
        let declared = cx.keys.implemented_method(&Instance { function: method.function, args: open.clone() });
        let generics = &program.traits[declared.of].methods[declared.index as usize].generics;
        let start = program.impls[owner].generics.len();
        let mut passed = self.needs(cx, generics, &method.args[start..], &open[start..]);
        passed.extend(self.method_layouts(cx, &declared));
        [self.impl_needs(cx, owner, &method.args, &open), passed]
    }

    /// Ends a bridge, which has learnt all that its method needs.
    pub fn call_own_body(&self, frame: &mut Frame) -> Callee {
        self.call(frame, &Instance { function: frame.function, args: frame.env.open.clone() })
    }

    fn call(&self, frame: &mut Frame, callee: &Instance) -> Callee {
        let keyed = frame.env.keyed(&mut frame.cx.keys.types, callee);
        let body = frame.cx.body_of(&keyed);
        let needs = self.body_needs(frame.cx, &body);
        let pass = |need: &Need| {
            let need = need.substitute(&mut frame.cx.keys.types, &callee.args);
            frame.evidence(need)
        };
        let hidden = needs.iter().map(pass).collect();
        Callee::direct(frame.cx, body, hidden)
    }

    fn dispatch(&self, frame: &mut Frame, method: &Method) -> Route {
        let keyed = frame.env.keyed_method(&mut frame.cx.keys.types, method);
        let table = frame.evidence(Need::Table(method.of, method.self_ty()));
        let mut code = frame.read(table, method.index as usize);
        if has_several_bodies(frame.cx, &keyed) {
            let Some(found) = self.bodies.find(frame, code, &keyed) else { return Route::Nowhere };
            code = found;
        }
        let hidden = [vec![table], self.pass_own(frame, method)].concat();
        Route::To(Callee {
            target: Target::Indirect(code),
            convention: frame.cx.keys.method_convention(&keyed),
            hidden,
        })
    }

    fn pattern_words(&self, cx: &mut Context, id: ImplId, key: &Tys) -> Vec<Word> {
        let owner = &cx.program.impls[id];
        let arguments = self.impl_needs(cx, id, key, key).len();
        let mut words = [TABLE, arguments as u64, owner.functions.len() as u64].map(Word::Int).to_vec();
        words.extend(owner.functions.iter().map(|&function| self.method_word(cx, function, key)));
        words
    }

    /// It is 0 for a method that is never found here. `key` is the impl's.
    fn method_word(&self, cx: &mut Context, function: FnId, key: &Tys) -> Word {
        let declared = &cx.program.functions[function];
        let is_called = cx.is_open() || cx.flow().dispatched.contains(&function);
        if !is_called || self.only_static && declared.has_self {
            return Word::Int(0);
        }
        let method = Instance { function, args: key.clone() };
        if cx.design.point.share == Share::All {
            let method = cx.keys.general_body(function);
            cx.code_word(Code::Bridge(method))
        } else if declared.generics.len() > key.len() {
            cx.datum_word(Datum::MethodBodies(method, 0))
        } else if self.bodies.may_run(cx, &method) {
            cx.code_word(Code::Bridge(method))
        } else {
            Word::Int(0)
        }
    }
}

impl Lookup for Tables {
    fn hidden_count(&self, cx: &mut Context, body: &Instance) -> usize {
        self.body_needs(cx, body).len()
    }

    fn enter_body(&self, frame: &mut Frame) {
        let body = frame.owner();
        let needs = self.body_needs(frame.cx, &body);
        frame.learn(needs.iter().copied().zip(frame.evidence.hidden.clone()));
    }

    fn route(&self, frame: &mut Frame, used: &Use, _receiver: Option<Value>) -> Route {
        match (frame.env.callee(frame.cx, used), used) {
            (Some(callee), _) => Route::To(self.call(frame, &callee)),
            (None, Use::Method(method)) => self.dispatch(frame, method),
            (None, _) => unreachable!("a function is its own callee"),
        }
    }

    fn bridge_hidden_count(&self, cx: &mut Context, method: &Instance) -> usize {
        1 + self.bridge_needs(cx, method)[1].len()
    }

    fn enter_bridge(&self, frame: &mut Frame, _stored: &[Value]) -> Callee {
        let (method, hidden) = (frame.owner(), frame.evidence.hidden.clone());
        let [outer, own] = self.bridge_needs(frame.cx, &method);
        let first = frame.cx.program.impls[impl_of(frame.cx, method.function)].functions.len();
        let values: Vec<Value> = (first..first + outer.len()).map(|word| frame.read(hidden[0], word)).collect();
        frame.learn(outer.into_iter().zip(values).chain(own.into_iter().zip(hidden[1..].iter().copied())));
        self.call_own_body(frame)
    }

    fn closure_layouts(&self, cx: &mut Context, maker: &Instance, signature: &[Ty]) -> Vec<Need> {
        let (mut needs, held) =
            (layouts::named_by(&mut cx.keys, signature.to_vec(), &maker.args), self.body_needs(cx, maker));
        needs.retain(|need| !held.contains(need));
        needs
    }

    fn words(&self, cx: &mut Context, datum: &Datum) -> Vec<Word> {
        match datum {
            Datum::TablePattern(owner, key) => self.pattern_words(cx, *owner, key),
            Datum::MethodBodies(method, link) => self.bodies.words(cx, method, *link),
            _ => unreachable!("tables ask for no other data"),
        }
    }

    fn recipe(&self, cx: &mut Context, env: &Env, need: Need) -> Recipe {
        let Need::Table(of, ty) = need else { return metadata::recipe(cx, need) };
        let (program, types) = (cx.program, &mut cx.keys.types);
        let owner = program.impl_of(of, types.head(ty)).expect("the checker found the impl");
        let arguments = program.impl_args(types, owner, ty, env.generics);
        let arguments = types.substitute_all(&arguments, &env.open);
        let keys = types.substitute_all(&arguments, &env.key);
        let generics = &program.impls[owner].generics;
        let key = cx.keys.shared_key(generics, &keys);
        let needs = self.impl_needs(cx, owner, &key, &arguments);
        Recipe::Pattern(cx.datum(Datum::TablePattern(owner, key)), needs)
    }
}

fn impl_of(cx: &Context, method: FnId) -> ImplId {
    cx.program.functions[method].owner.expect("a method has an impl")
}

/// Whether the method's own arguments choose among bodies, so that a table holds a list of them.
fn has_several_bodies(cx: &Context, method: &Method) -> bool {
    cx.design.point.share != Share::All && !cx.program.own_args_of(method).is_empty()
}
