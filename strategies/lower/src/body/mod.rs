//! Lowers one function.
//!
//! Types here are as the tree has them, in terms of the function's parameters; [`Lowering::key`] gives what the
//! body knows of one. An expression that cannot reach its end gives [`Diverged`], and nothing after it is emitted.

mod adapter;
mod aggregate;
mod arithmetic;
mod boxing;
mod builtin;
mod call;
mod closure;
mod control;
mod environment;
mod evidence;
mod expr;
mod memory;
mod object;
mod passing;
mod side_stack;
mod trait_object;

use std::rc::Rc;

use monobox_ir::{Block, Function, Type, Value, Values};
use monobox_lang::reach;
use monobox_lang::tree::{self, ExprId, ExprKind, Instance, LabelId, LocalId, Method};
use monobox_lang::types::{Head, Ty, Tys};
use rustc_hash::FxHashMap;

use self::control::{Join, Loop};
use self::memory::Place;
use self::side_stack::SideStack;
use crate::analysis::Assigned;
use crate::context::{Builder, Code, Context};
use crate::lookup::{Env, Evidence, Lookup};
use crate::repr::{Convention, Passing, Shape};

/// The current block has ended, and no path leads on.
struct Diverged;

type Lowered<T = Val> = Result<T, Diverged>;

/// A Gen value: its scalars, or where it lies if its shape is large or unknown.
#[derive(Clone, Debug)]
enum Val {
    Scalars(Values),
    Memory(Place),
}

impl Val {
    fn unit() -> Val {
        Val::Scalars(Values::new())
    }

    fn scalar(&self) -> Value {
        match self {
            Val::Scalars(values) if values.len() == 1 => values[0],
            _ => unreachable!("the type is a primitive or a reference"),
        }
    }
}

impl From<Value> for Val {
    fn from(value: Value) -> Val {
        Val::Scalars(std::iter::once(value).collect())
    }
}

struct Lowering<'e, 'p> {
    cx: &'e mut Context<'p>,
    lookup: &'e dyn Lookup,
    b: Builder,
    /// The function whose parameters the types mention, with its key.
    owner: Instance,
    env: Env<'p>,
    body: &'p tree::Body,
    assigned: Rc<Assigned>,
    locals: FxHashMap<LocalId, Val>,
    loops: Vec<Loop>,
    /// The ends of the labelled blocks around the expression at hand.
    labels: FxHashMap<LabelId, Join>,

    result_ty: Ty,
    result: Passing,
    /// Where a result that is passed by address goes.
    out: Option<Value>,
    /// The blocks that return, and must free what the function has on the side stack.
    returns: Vec<Block>,

    side: SideStack,
    evidence: Evidence,
}

/// How a function is called: its convention, and the types of its hidden arguments.
pub fn interface(cx: &mut Context, lookup: &dyn Lookup, code: &Code) -> (Convention, Vec<Type>) {
    let closure_key = |cx: &mut Context, owner: &Instance, expr: ExprId| {
        let ty = cx.tree_of(owner.function).exprs[expr].ty;
        cx.keys.types.substitute(ty, &owner.args)
    };
    match code {
        Code::Body(body) => (cx.keys.body_convention(body), vec![Type::I64; lookup.hidden_count(cx, body)]),
        Code::Thunk(body) => {
            let general = cx.program.functions[body.function].specializes.as_ref().unwrap_or(body);
            let shared = cx.keys.shared_body(general);
            (cx.keys.body_convention(&shared), vec![Type::I64])
        }
        Code::Bridge(body) => {
            let method = cx.keys.implemented_method(body);
            (cx.keys.method_convention(&method), vec![Type::I64; lookup.bridge_hidden_count(cx, body)])
        }
        Code::Closure(owner, expr) => {
            let key = closure_key(cx, owner, *expr);
            (cx.keys.closure_convention(key), vec![Type::Ref])
        }
        Code::AddressEntry(owner, expr) => {
            let key = closure_key(cx, owner, *expr);
            (Convention::by_address(cx.keys.types.args(key).len() - 1), vec![Type::Ref])
        }
        Code::AddressCall(key) => (cx.keys.closure_convention(*key), vec![Type::Ref]),
        Code::DynMethod(owner, expr, index) => {
            let method = dyn_method(cx, cx.tree_of(owner.function), *expr, *index);
            let args = cx.keys.types.substitute_all(&method.args, &owner.args);
            (cx.keys.dyn_convention(&Method { args, ..method }), Vec::new())
        }
        Code::MakeInput(setup) => (Convention { result: Passing::Boxed, ..cx.keys.body_convention(setup) }, Vec::new()),
        Code::TakeInput(bench) => {
            (Convention { params: vec![Passing::Boxed], ..cx.keys.body_convention(bench) }, Vec::new())
        }
        Code::Setup => {
            (Convention { params: Vec::new(), result: Passing::Scalars(Rc::new(Shape::empty())) }, Vec::new())
        }
    }
}

/// The method at a position in the vtable that a cast to a `dyn` makes, with the cast's operand for `Self`.
fn dyn_method(cx: &Context, body: &tree::Body, cast: ExprId, index: u32) -> Method {
    let ExprKind::ToDyn(value) = body[cast].kind else { unreachable!("only a cast makes a `dyn`") };
    let mut methods = reach::dyn_methods(cx.program, body[value].ty, body[cast].ty);
    methods.nth(index as usize).expect("the vtable has the method")
}

pub fn lower(cx: &mut Context, lookup: &dyn Lookup, code: &Code) -> Function {
    let (convention, hidden) = interface(cx, lookup, code);
    let b = Builder::new(&convention.signature(&hidden));
    let Some(owner) = code.instance() else {
        return if *code == Code::Setup { adapter::setup(cx, b) } else { adapter::address_call(&convention, b) };
    };

    let mut params = b.params(Function::ENTRY);
    let hidden = params.split_off(params.len() - hidden.len());
    let out = (convention.result == Passing::Address).then(|| params.remove(0));
    let mut lowering = Lowering {
        body: cx.tree_of(owner.function),
        assigned: cx.assigned(owner.function),
        result_ty: cx.program.functions[owner.function].result,
        env: Env::of(cx, owner),
        cx,
        lookup,
        b,
        owner: owner.clone(),
        locals: FxHashMap::default(),
        loops: Vec::new(),
        labels: FxHashMap::default(),
        result: convention.result.clone(),
        out,
        returns: Vec::new(),
        side: SideStack::default(),
        evidence: Evidence::default(),
    };
    let incoming = passing::Incoming { convention, values: params };
    let Err(Diverged) = match code {
        Code::Body(_) => lowering.function_body(&incoming, hidden),
        Code::Closure(_, expr) => lowering.closure_body(*expr, &incoming, hidden[0]),
        Code::AddressEntry(_, expr) => lowering.address_entry(*expr, &incoming, hidden[0]),
        Code::DynMethod(_, cast, index) => lowering.dyn_method_body(*cast, *index, &incoming),
        Code::Bridge(_) => lowering.bridge(&incoming, hidden),
        Code::Thunk(_) | Code::MakeInput(_) | Code::TakeInput(_) => lowering.thunk(&incoming),
        Code::AddressCall(_) | Code::Setup => unreachable!("it has no owner"),
    };
    lowering.finish()
}

/// Every path of a function ends in a return or a panic.
type Ended = Lowered<std::convert::Infallible>;

impl Lowering<'_, '_> {
    fn function_body(&mut self, incoming: &passing::Incoming, hidden: Vec<Value>) -> Ended {
        self.begin(hidden);
        let params = &self.cx.program.functions[self.owner.function].params;
        let arguments = self.receive_all(incoming, params);
        for (index, (_, val)) in arguments.into_iter().enumerate() {
            self.bind(LocalId::new(index), val);
        }
        self.return_expr(self.body.root)
    }

    /// Makes the current block the prologue, with the hidden arguments of the owner's body, and goes on in a new one.
    fn begin(&mut self, hidden: Vec<Value>) {
        self.evidence.hidden = hidden;
        self.lookup.enter_body(&mut self.frame());
        self.end_prologue();
    }

    fn end_prologue(&mut self) {
        self.evidence.prologue = self.b.current();
        self.returns.clear();
        let start = self.b.block(&[]);
        self.b.jump(start, Values::new());
        self.b.switch_to(start);
    }

    fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let current = self.b.current();
        self.b.switch_to(self.evidence.prologue);
        let result = emit(self);
        self.b.switch_to(current);
        result
    }

    fn finish(mut self) -> Function {
        self.side.release_in(&mut self.b, &self.returns);
        self.b.finish()
    }

    fn key(&mut self, ty: Ty) -> Ty {
        self.cx.keys.types.substitute(ty, &self.owner.args)
    }

    fn shape(&mut self, ty: Ty) -> Option<Rc<Shape>> {
        let key = self.key(ty);
        self.cx.keys.shape(key)
    }

    /// `None` if its values go through memory.
    fn register_shape(&mut self, ty: Ty) -> Option<Rc<Shape>> {
        self.shape(ty).filter(|shape| !shape.in_memory)
    }

    fn ty(&self, expr: ExprId) -> Ty {
        self.body.exprs[expr].ty
    }

    fn head(&self, ty: Ty) -> Head {
        self.cx.keys.types.head(ty)
    }

    fn arguments(&self, ty: Ty) -> Tys {
        self.cx.keys.types.args(ty).clone()
    }
}
