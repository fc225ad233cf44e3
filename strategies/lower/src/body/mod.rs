//! Lowers one function.
//!
//! Types here are as the tree has them, in terms of the function's parameters; [`Lowering::key`] gives what the
//! body knows of one. An expression that cannot reach its end gives [`Diverged`], and nothing after it is emitted.

mod adapter;
mod aggregate;
mod arithmetic;
mod boxing;
mod builder;
mod builtin;
mod call;
mod closure;
mod control;
mod evidence;
mod expr;
mod memory;
mod object;
mod passing;
mod side_stack;

use std::rc::Rc;
use std::sync::LazyLock;

use monobox_ir::{Block, Function, Type, Value, Values};
use monobox_lang::tree::{self, ExprId, FnId, Instance, LocalId};
use monobox_lang::types::{Head, Ty, Tys};
use rustc_hash::FxHashMap;

use self::builder::Builder;
use self::control::Loop;
use self::evidence::Operand;
use self::memory::Place;
use self::side_stack::SideStack;
use crate::assigned::Assigned;
use crate::convention::{Convention, Passing};
use crate::engine::Engine;
use crate::entity::Code;
use crate::keys::Hole;
use crate::policy::Evidence;
use crate::shape::Shape;
use crate::tables::Need;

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
    engine: &'e mut Engine<'p>,
    b: Builder,
    /// The function whose parameters the types mention, with its key.
    owner: Instance,
    body: &'p tree::Body,
    assigned: Rc<Assigned>,
    locals: FxHashMap<LocalId, Val>,
    loops: Vec<Loop>,

    result_ty: Ty,
    result: Passing,
    /// Where a result that is passed by address goes.
    out: Option<Value>,
    /// The blocks that return, and must free what the function has on the side stack.
    returns: Vec<Block>,

    /// Runs once, first: it builds metadata and makes room for values of unknown size.
    prologue: Block,
    side: SideStack,
    /// The hidden arguments.
    hidden: Vec<Value>,
    evidence: FxHashMap<Need, Operand>,
}

/// How a function is called: its convention, and the types of its hidden arguments.
pub fn interface(engine: &mut Engine, code: &Code) -> (Convention, Vec<Type>) {
    let program = engine.program;
    let closure_key = |engine: &mut Engine, owner: &Instance, expr: ExprId| {
        engine.keys.types.substitute(tree_of(program, owner.function).exprs[expr].ty, &owner.args)
    };
    match code {
        Code::Body(body) => {
            (engine.keys.body_convention(body.function, &body.args), vec![Type::I64; hidden_count(engine, body)])
        }
        Code::Thunk(body) => (engine.keys.body_convention(body.function, &body.args), vec![Type::I64]),
        Code::Closure(owner, expr) => {
            let key = closure_key(engine, owner, *expr);
            (engine.keys.closure_convention(key), vec![Type::Ref])
        }
        Code::AddressEntry(owner, expr) => {
            let key = closure_key(engine, owner, *expr);
            (Convention::by_address(engine.keys.types.args(key).len() - 1), vec![Type::Ref])
        }
        Code::AddressCall(key) => (engine.keys.closure_convention(*key), vec![Type::Ref]),
        Code::Bridge(method) => {
            let owner = &program.impls[program.functions[method.function].owner.expect("a method has an impl")];
            let of = owner.of_trait.as_ref().expect("only a trait's method has a bridge");
            let index = owner.functions.iter().position(|&f| f == method.function).expect("its impl lists it");
            let arguments = engine.keys.types.substitute_all(&of.args, &method.args);
            let (receiver, hidden) = match engine.evidence {
                Evidence::Tables => (Hole::Addressed, vec![Type::I64]),
                _ => (Hole::Boxed, Vec::new()),
            };
            (engine.keys.method_convention(of.id, index as u32, receiver, &arguments), hidden)
        }
        Code::Setup => {
            (Convention { params: Vec::new(), result: Passing::Scalars(Rc::new(Shape::empty())) }, Vec::new())
        }
    }
}

fn hidden_count(engine: &Engine, body: &Instance) -> usize {
    match engine.evidence {
        Evidence::None | Evidence::Header { .. } => 0,
        Evidence::Tables => engine.needs(body, &body.args).len(),
        Evidence::Dictionary { .. } => usize::from(engine.keys.has_holes(&body.args)),
    }
}

/// It is empty if another unit has the body: only adapters are made of such a function.
pub fn tree_of(program: &tree::Program, function: FnId) -> &tree::Body {
    static ABSENT: LazyLock<tree::Body> =
        LazyLock::new(|| tree::Body { locals: Default::default(), exprs: Default::default(), root: ExprId::new(0) });
    program.functions[function].body.as_ref().unwrap_or_else(|| &ABSENT)
}

pub fn lower(engine: &mut Engine, code: &Code) -> Function {
    let (convention, hidden) = interface(engine, code);
    let b = Builder::new(&convention.signature(&hidden));
    let Some(owner) = code.instance() else {
        return if *code == Code::Setup { adapter::setup(engine, b) } else { adapter::address_call(&convention, b) };
    };

    let mut params = b.params(Function::ENTRY);
    let hidden = params.split_off(params.len() - hidden.len());
    let out = (convention.result == Passing::Address).then(|| params.remove(0));
    let prologue = b.current();
    let mut lowering = Lowering {
        body: tree_of(engine.program, owner.function),
        assigned: engine.assigned(owner.function),
        result_ty: engine.program.functions[owner.function].result,
        engine,
        b,
        owner: owner.clone(),
        locals: FxHashMap::default(),
        loops: Vec::new(),
        result: convention.result.clone(),
        out,
        returns: Vec::new(),
        prologue,
        side: SideStack::default(),
        hidden: Vec::new(),
        evidence: FxHashMap::default(),
    };
    let incoming = passing::Incoming { convention, values: params };
    let Err(Diverged) = match code {
        Code::Body(_) => lowering.function_body(&incoming, hidden),
        Code::Closure(_, expr) => lowering.closure_body(*expr, &incoming, hidden[0]),
        Code::AddressEntry(_, expr) => lowering.address_entry(*expr, &incoming, hidden[0]),
        Code::Bridge(_) => lowering.bridge(&incoming, hidden.first().copied()),
        Code::Thunk(_) => lowering.thunk(&incoming),
        Code::AddressCall(_) | Code::Setup => unreachable!("it has no owner"),
    };
    lowering.finish()
}

/// Every path of a function ends in a return or a panic.
type Ended = Lowered<std::convert::Infallible>;

impl Lowering<'_, '_> {
    fn function_body(&mut self, incoming: &passing::Incoming, hidden: Vec<Value>) -> Ended {
        self.jump_to_specializations(incoming, &hidden);
        self.begin(hidden);
        let params = &self.engine.program.functions[self.owner.function].params;
        let arguments = self.receive_all(incoming, params);
        for (index, (_, val)) in arguments.into_iter().enumerate() {
            self.bind(LocalId::new(index), val);
        }
        self.return_expr(self.body.root)
    }

    /// Makes the current block the prologue, and goes on in a new one.
    fn begin(&mut self, hidden: Vec<Value>) {
        self.prologue = self.b.current();
        self.returns.clear();
        self.take_evidence(hidden);
        let start = self.b.block(&[]);
        self.b.jump(start, Values::new());
        self.b.switch_to(start);
    }

    fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let current = self.b.current();
        self.b.switch_to(self.prologue);
        let result = emit(self);
        self.b.switch_to(current);
        result
    }

    fn finish(mut self) -> Function {
        self.side.release_in(&mut self.b, &self.returns);
        self.b.finish()
    }

    fn key(&mut self, ty: Ty) -> Ty {
        self.engine.keys.types.substitute(ty, &self.owner.args)
    }

    fn shape(&mut self, ty: Ty) -> Option<Rc<Shape>> {
        let key = self.key(ty);
        self.engine.keys.shape(key)
    }

    /// `None` if its values go through memory.
    fn register_shape(&mut self, ty: Ty) -> Option<Rc<Shape>> {
        self.shape(ty).filter(|shape| !shape.in_memory)
    }

    fn ty(&self, expr: ExprId) -> Ty {
        self.body.exprs[expr].ty
    }

    fn head(&self, ty: Ty) -> Head {
        self.engine.keys.types.head(ty)
    }

    fn arguments(&self, ty: Ty) -> Tys {
        self.engine.keys.types.args(ty).clone()
    }
}
