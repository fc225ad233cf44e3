//! `lookup=dictionary`: a shared body takes one hidden argument, which holds for its instance all that the body cannot
//! know: callees with their dictionaries, statics, vtables, and the metadata of what it holds by address.
//!
//! Ahead of time a dictionary is constant. Otherwise it is filled as it is read, so there may be infinitely many.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use monobox_ir::{Symbol, Value, Word};
use monobox_lang::reach::{self, Use};
use monobox_lang::tree::{ExprId, ExprKind, FnId, Instance, StaticId};
use monobox_lang::types::{Ty, Tys};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::frame::{Callee, Env, Frame, Lookup, Route, Target};
use super::guards::{few_callees, guarded_route};
use super::metadata::{self, Constants, Need};
use crate::context::{Code, Context, Datum};
use crate::space::{Boxing, Compile, Share};

/// What the dictionaries of one body hold, in this order after the code of a replaceable function.
struct Layout {
    metadata: IndexMap<Need, usize, FxBuildHasher>,
    /// For each cast to a `dyn` whose types have holes, the position of its vtable.
    vtables: IndexMap<ExprId, usize, FxBuildHasher>,
    /// For each use whose types have holes, the position of its first word.
    slots: IndexMap<Use, (usize, Slot), FxBuildHasher>,
}

#[derive(Clone)]
enum Slot {
    /// A static's address.
    Static,
    /// The dictionary for a call of this body.
    Body(Instance),
    /// A dictionary, and code that is called as this body is: the body, or a `specialize` item.
    Specialized(Instance),
    /// A dictionary, and code that is called as the trait declares its method.
    Method,
    /// The position, among these few, of the method that a call runs.
    Guarded(Vec<Instance>),
}

#[derive(Default)]
pub struct Dictionaries {
    layouts: RefCell<FxHashMap<Instance, Rc<Layout>>>,
    constants: RefCell<Constants>,
}

impl Dictionaries {
    fn layout(&self, cx: &mut Context, body: &Instance) -> Rc<Layout> {
        if let Some(known) = self.layouts.borrow().get(body) {
            return known.clone();
        }
        let env = Env::of(cx, body);
        let first = usize::from(cx.is_replaceable(body.function));
        let metadata: IndexMap<_, _, _> = metadata_needs(cx, body, &env).into_iter().zip(first..).collect();
        let (casts, uses) = casts_and_uses(cx, body);
        let vtables: IndexMap<_, _, _> = casts.into_iter().zip(first + metadata.len()..).collect();
        let (mut slots, mut word) = (IndexMap::default(), first + metadata.len() + vtables.len());
        for used in uses {
            if let Some(slot) = slot_for(cx, body.function, &env, &used) {
                let length = if matches!(slot, Slot::Specialized(_) | Slot::Method) { 2 } else { 1 };
                slots.insert(used, (word, slot));
                word += length;
            }
        }
        self.layouts.borrow_mut().entry(body.clone()).or_insert(Rc::new(Layout { metadata, vtables, slots })).clone()
    }

    fn slot(&self, frame: &mut Frame, used: &Use) -> Option<(usize, Slot)> {
        let body = frame.owner();
        if frame.cx.keys.has_holes(&body.args) { self.layout(frame.cx, &body).slots.get(used).cloned() } else { None }
    }

    fn dictionary_words(&self, cx: &mut Context, instance: &Instance) -> Vec<Word> {
        let body = cx.keys.shared_body(instance);
        let layout = self.layout(cx, &body);
        let word = if is_lazy(cx) { Word::Lazy } else { Word::Address };
        let data = |cx: &mut Context, datum| word(Symbol::Data(cx.datum(datum)));
        let mut words = Vec::new();
        if cx.is_replaceable(instance.function) {
            words.push(function_word(cx, body));
        }
        for need in layout.metadata.keys() {
            let need = need.substitute(&mut cx.keys.types, &instance.args);
            words.push(word(Symbol::Data(self.constants.borrow_mut().of(cx, need, &metadata::recipe))));
        }
        words.extend(layout.vtables.keys().map(|&cast| word(Symbol::Data(cx.vtable(instance, cast)))));
        for (used, (_, slot)) in &layout.slots {
            let used = used.substitute(&mut cx.keys.types, &instance.args);
            if let Use::Static(id, arguments) = used {
                words.push(data(cx, Datum::Static(id, arguments)));
                continue;
            }
            let callee = used.callee(cx.program, &mut cx.keys.types, &[]).expect("an exact type meets its bounds");
            if let Slot::Guarded(candidates) = slot {
                let position = candidates.iter().position(|it| *it == callee).expect("no other reaches the call");
                words.push(Word::Int(position as u64));
                continue;
            }
            let body = cx.body_of(&callee);
            let is_wanted = matches!(slot, Slot::Body(_)) || cx.keys.has_holes(&body.args);
            words.push(if is_wanted { data(cx, Datum::Dictionary(callee)) } else { Word::Int(0) });
            // Code is never a lazy word: until it is compiled, it is a stub.
            match slot {
                Slot::Static | Slot::Body(_) | Slot::Guarded(_) => {}
                Slot::Specialized(_) => words.push(function_word(cx, body)),
                Slot::Method => words.push(method_word(cx, body)),
            }
        }
        words
    }
}

impl Lookup for Dictionaries {
    fn hidden_count(&self, cx: &mut Context, body: &Instance) -> usize {
        usize::from(cx.keys.has_holes(&body.args))
    }

    fn enter_body(&self, frame: &mut Frame) {
        if frame.evidence.hidden.is_empty() || !frame.cx.design.point.holds_by_address() {
            return;
        }
        let body = frame.owner();
        for (&need, &word) in &self.layout(frame.cx, &body).metadata {
            let value = read_data(frame, word);
            frame.learn([(need, value)]);
        }
    }

    fn route(&self, frame: &mut Frame, used: &Use, _receiver: Option<Value>) -> Route {
        let Some((word, slot)) = self.slot(frame, used) else {
            let callee = frame.env.callee(frame.cx, used).expect("a use without holes has a callee");
            let body = frame.cx.body_of(&callee);
            return Route::To(call(frame, body, |frame| frame.b.address(frame.cx.datum(Datum::Dictionary(callee)))));
        };
        let convention = match (slot, used) {
            (Slot::Body(body), _) => return Route::To(call(frame, body, |frame| read_data(frame, word))),
            (Slot::Guarded(candidates), _) => return guarded_route(frame, word, candidates),
            (Slot::Specialized(body), _) => frame.cx.keys.body_convention(&body),
            (Slot::Method, Use::Method(method)) => {
                let keyed = frame.env.keyed_method(&mut frame.cx.keys.types, method);
                frame.cx.keys.method_convention(&keyed)
            }
            _ => unreachable!("a static is not called"),
        };
        let hidden = vec![read_data(frame, word)];
        let target = Target::Indirect(frame.read(frame.evidence.hidden[0], word + 1));
        Route::To(Callee { target, convention, hidden })
    }

    fn bridge_hidden_count(&self, _cx: &mut Context, _method: &Instance) -> usize {
        1
    }

    fn enter_bridge(&self, frame: &mut Frame, _stored: &[Value]) -> Callee {
        call(frame, frame.owner(), |frame| frame.evidence.hidden[0])
    }

    fn words(&self, cx: &mut Context, datum: &Datum) -> Vec<Word> {
        let Datum::Dictionary(instance) = datum else { unreachable!("dictionaries ask for no other data") };
        self.dictionary_words(cx, instance)
    }

    fn exact_vtable(&self, frame: &mut Frame, cast: ExprId) -> Option<Value> {
        let body = frame.owner();
        if !frame.cx.keys.has_holes(&body.args) {
            return None;
        }
        let word = *self.layout(frame.cx, &body).vtables.get(&cast)?;
        Some(read_data(frame, word))
    }

    fn static_address(&self, frame: &mut Frame, id: StaticId, arguments: &Tys) -> Option<Value> {
        let (word, _) = self.slot(frame, &Use::Static(id, arguments.clone()))?;
        Some(read_data(frame, word))
    }
}

/// The casts to a `dyn` whose vtables a body's dictionaries hold, as Go's hold itabs; and the uses that are left.
///
/// Exact code reads the value from the object, so the shared body must lay it out alike: neither in a box nor by
/// metadata. A unit does not make code for an exact instance that it does not hold.
fn casts_and_uses(cx: &mut Context, body: &Instance) -> (Vec<ExprId>, IndexSet<Use, FxBuildHasher>) {
    let point = &cx.design.point;
    if point.boxing != Boxing::Off || point.holds_by_address() || cx.is_open() {
        return (Vec::new(), reach::uses(cx.program, body.function));
    }
    let exprs = &cx.tree_of(body.function).exprs;
    let casts = exprs.iter_enumerated().filter(|(_, expr)| matches!(expr.kind, ExprKind::ToDyn(_))).map(|(id, _)| id);
    let casts = casts.filter(|&cast| cx.exact_cast(body, cast).is_none()).collect();
    (casts, exprs.iter().filter_map(|expr| Use::of(&expr.kind)).collect())
}

fn is_lazy(cx: &Context) -> bool {
    cx.design.point.compile == Compile::Late
}

/// Reads the address of some data from the body's own dictionary.
fn read_data(frame: &mut Frame, word: usize) -> Value {
    let dictionary = frame.evidence.hidden[0];
    if is_lazy(frame.cx) { frame.read_lazily(dictionary, word) } else { frame.read(dictionary, word) }
}

/// A call of a known body, which takes a dictionary if it has holes.
fn call(frame: &mut Frame, body: Instance, dictionary: impl FnOnce(&mut Frame) -> Value) -> Callee {
    if !frame.cx.keys.has_holes(&body.args) {
        return Callee::direct(frame.cx, body, Vec::new());
    }
    let (dictionary, is_replaceable) = (dictionary(frame), frame.cx.is_replaceable(body.function));
    let mut callee = Callee::direct(frame.cx, body, vec![dictionary]);
    if is_replaceable {
        callee.target = Target::Indirect(frame.read(dictionary, 0));
    }
    callee
}

/// `None` if the body knows all of the use's types.
fn slot_for(cx: &mut Context, function: FnId, env: &Env, used: &Use) -> Option<Slot> {
    let keyed = used.substitute(&mut cx.keys.types, &env.key);
    if !cx.keys.has_holes(keyed.types()) {
        return None;
    }
    let callee = match (env.callee(cx, used), keyed) {
        (_, Use::Static(..)) => return Some(Slot::Static),
        (Some(callee), _) => env.keyed(&mut cx.keys.types, &callee),
        // A key such as `Pair<ref, i64>` names the impl, and gives all its arguments unless its bounds fix more.
        (None, Use::Method(method)) => {
            let given = cx.keys.types.args(method.self_ty()).len() + cx.program.own_args_of(&method).len();
            match cx.program.resolve(&mut cx.keys.types, &method, &[]).filter(|callee| callee.args.len() == given) {
                Some(callee) => callee,
                None => return Some(few_callees(cx, function, env, used).map_or(Slot::Method, Slot::Guarded)),
            }
        }
        (None, Use::Function(_)) => unreachable!("a function is its own callee"),
    };
    let is_specialized = !cx.program.functions[callee.function].specializations.is_empty();
    let body = cx.keys.shared_body(&callee);
    Some(if is_specialized && !cx.is_replaceable(body.function) { Slot::Specialized(body) } else { Slot::Body(body) })
}

/// The metadata that a body's dictionaries hold. The body builds any other from its parameters', as it does all where
/// dictionaries are lazy: only the runtime can stop a program at a type that grows too large.
fn metadata_needs(cx: &mut Context, body: &Instance, env: &Env) -> IndexSet<Need, FxBuildHasher> {
    let mut needs = IndexSet::default();
    if !cx.design.point.holds_by_address() || !cx.keys.has_holes(&body.args) {
        return needs;
    }
    needs.extend(env.open.iter().copied().map(Need::Metadata));
    if is_lazy(cx) {
        return needs;
    }
    let tree = cx.tree_of(body.function);
    for expr in &tree.exprs {
        let key = |cx: &mut Context, ty: Ty| cx.keys.types.substitute(ty, &env.key);
        let own = key(cx, expr.ty);
        if cx.keys.shape(own).is_none() {
            needs.insert(Need::Metadata(expr.ty));
        }
        let holder = match expr.kind {
            ExprKind::Construct { .. } => expr.ty,
            ExprKind::Field(holder, _) => tree.exprs[holder].ty,
            _ => continue,
        };
        let holder_key = key(cx, holder);
        if cx.keys.record(holder_key).is_none() {
            needs.insert(Need::Contents(holder).canonical(&cx.keys));
        }
    }
    needs
}

/// Code that is called as the shared body of the function is.
fn function_word(cx: &mut Context, body: Instance) -> Word {
    let code = if cx.keys.has_holes(&body.args) { Code::Body(body) } else { Code::Thunk(body) };
    cx.code_word(code)
}

/// Code that is called as the trait declares the method. A body that knows its shapes is called so already.
fn method_word(cx: &mut Context, body: Instance) -> Word {
    let is_called_alike =
        cx.keys.has_holes(&body.args) && cx.design.point.share != Share::All && !cx.is_replaceable(body.function);
    cx.code_word(if is_called_alike { Code::Body(body) } else { Code::Bridge(body) })
}
