//! The interface of a lookup, and the view that it has of the function that is being lowered.

use monobox_ir::{Block, DataId, FuncId, Function, Op, Region, Safety, Type, Value, Word};
use monobox_lang::deep;
use monobox_lang::reach::{Use, plain};
use monobox_lang::tree::{ExprId, FnId, Instance, Method, StaticId, TypeParam};
use monobox_lang::types::{Head, Ty, Types, Tys};
use rustc_hash::FxHashMap;

use super::metadata::{self, Need, Recipe};
use crate::context::{Builder, Code, Context, Datum};
use crate::repr::Convention;

/// Types that a body gives to a lookup are in terms of the body's parameters, and bodies are instances at keys.
pub trait Lookup {
    /// How many hidden arguments a body takes.
    fn hidden_count(&self, cx: &mut Context, body: &Instance) -> usize;

    /// Takes note of what a body's hidden arguments tell it.
    fn enter_body(&self, frame: &mut Frame);

    /// Where a call goes. `receiver` is its first argument, if that is one word.
    fn route(&self, frame: &mut Frame, used: &Use, receiver: Option<Value>) -> Route;

    /// How many hidden arguments the bridge to a method takes.
    fn bridge_hidden_count(&self, cx: &mut Context, method: &Instance) -> usize;

    /// Turns a bridge's hidden arguments into a call of its method. `stored` are the words that
    /// [`Lookup::stored_in`] put into the receiver.
    fn enter_bridge(&self, frame: &mut Frame, stored: &[Value]) -> Callee;

    /// The contents of data that this lookup has asked for.
    fn words(&self, cx: &mut Context, datum: &Datum) -> Vec<Word>;

    /// How to make evidence about a type whose constructor is known.
    fn recipe(&self, cx: &mut Context, _env: &Env, need: Need) -> Recipe {
        metadata::recipe(cx, need)
    }

    /// The address of a static, if the body's key does not say which it is.
    fn static_address(&self, _frame: &mut Frame, _id: StaticId, _arguments: &Tys) -> Option<Value> {
        None
    }

    /// The vtable that exact code would give the `dyn` of a cast, if the body is told it.
    fn exact_vtable(&self, _frame: &mut Frame, _cast: ExprId) -> Option<Value> {
        None
    }

    /// The layouts that a closure with these parameters and result holds, beyond its maker's hidden arguments.
    fn closure_layouts(&self, _cx: &mut Context, _maker: &Instance, _signature: &[Ty]) -> Vec<Need> {
        Vec::new()
    }

    /// The words that a new value of a struct holds after its fields.
    fn stored_in(&self, _frame: &mut Frame, _ty: Ty) -> Vec<Value> {
        Vec::new()
    }

    /// The words that follow the descriptor in the headers of a type constructor.
    fn header_words(&self, _cx: &mut Context, _head: Head) -> Vec<Word> {
        Vec::new()
    }

    /// The data that the linker must make, since no unit can.
    fn glue(&self, _cx: &mut Context) -> Vec<Datum> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    Direct(FuncId),
    Indirect(Value),
}

pub struct Callee {
    pub target: Target,
    pub convention: Convention,
    pub hidden: Vec<Value>,
}

impl Callee {
    pub fn direct(cx: &mut Context, body: Instance, hidden: Vec<Value>) -> Callee {
        let convention = cx.keys.body_convention(&body);
        Callee { target: Target::Direct(cx.code(Code::Body(body))), convention, hidden }
    }
}

pub enum Route {
    To(Callee),
    /// To the first if the `bool` is true.
    Either(Value, [Callee; 2]),
    /// No type can reach the call.
    Nowhere,
}

/// What a body knows of its type parameters. The default is that of code which has none.
#[derive(Clone, Default)]
pub struct Env<'p> {
    pub generics: &'p [TypeParam],
    pub key: Tys,
    /// The key where it is exact, and otherwise the parameter itself. Evidence is about types in these terms.
    pub open: Tys,
}

impl<'p> Env<'p> {
    pub fn of(cx: &mut Context<'p>, body: &Instance) -> Env<'p> {
        let types = &mut cx.keys.types;
        let open = |(index, &key): (u32, &Ty)| if types.has_opaque(key) { types.leaf(Head::Param(index)) } else { key };
        let open = (0..).zip(body.args.iter()).map(open).collect();
        Env { generics: &cx.program.functions[body.function].generics, key: body.args.clone(), open }
    }

    /// The instance that a use calls, in open terms. `None` if that depends on what fills a hole.
    pub fn callee(&self, cx: &mut Context, used: &Use) -> Option<Instance> {
        let (program, types) = (cx.program, &mut cx.keys.types);
        let callee = match used.substitute(types, &self.open) {
            Use::Function(callee) => callee,
            Use::Method(method) => {
                let callee = program.resolve(types, &method, self.generics)?;
                Instance { args: types.substitute_all(&callee.args, &self.open), ..callee }
            }
            Use::Static(..) => return None,
        };
        Some(program.specialization(&callee).map_or(callee, plain))
    }

    pub fn keyed(&self, types: &mut Types, instance: &Instance) -> Instance {
        Instance { function: instance.function, args: types.substitute_all(&instance.args, &self.key) }
    }

    pub fn keyed_method(&self, types: &mut Types, method: &Method) -> Method {
        Method { of: method.of, index: method.index, args: types.substitute_all(&method.args, &self.key) }
    }
}

#[derive(Clone, Copy)]
pub enum Operand {
    Constant(DataId),
    /// Defined in the prologue.
    Value(Value),
}

/// The evidence that one function has.
pub struct Evidence {
    pub hidden: Vec<Value>,
    /// Runs once, first: it builds evidence and makes room for values of unknown size.
    pub prologue: Block,
    known: FxHashMap<Need, Operand>,
}

impl Default for Evidence {
    fn default() -> Evidence {
        Evidence { hidden: Vec::new(), prologue: Function::ENTRY, known: FxHashMap::default() }
    }
}

pub struct Frame<'a, 'p> {
    pub cx: &'a mut Context<'p>,
    pub lookup: &'a dyn Lookup,
    pub b: &'a mut Builder,
    /// The function whose parameters the types mention.
    pub function: FnId,
    pub env: &'a Env<'p>,
    pub evidence: &'a mut Evidence,
}

impl Frame<'_, '_> {
    pub fn owner(&self) -> Instance {
        Instance { function: self.function, args: self.env.key.clone() }
    }

    /// Reads a word of a dictionary, of metadata or of a table.
    pub fn read(&mut self, evidence: Value, position: usize) -> Value {
        self.b.word(Region::Evidence, evidence, position)
    }

    /// The same for a word that may not be filled in yet.
    pub fn read_lazily(&mut self, evidence: Value, position: usize) -> Value {
        self.b.read(Safety::Field, Op::LazyLoad(position as u32 * 8), &[evidence], [Type::I64])[0]
    }

    /// The values must be defined in the prologue, and the needs be in open terms.
    pub fn learn(&mut self, known: impl IntoIterator<Item = (Need, Value)>) {
        for (need, value) in known {
            // A constant serves better, since the optimizer can read it.
            let is_constant = matches!(need, Need::Metadata(ty) if !self.cx.keys.types.has_params(ty));
            if !is_constant {
                self.evidence.known.insert(need, Operand::Value(value));
            }
        }
    }

    pub fn evidence(&mut self, need: Need) -> Value {
        let operand = self.operand(need);
        self.value(operand)
    }

    pub fn operand(&mut self, need: Need) -> Operand {
        let need = need.substitute(&mut self.cx.keys.types, &self.env.open);
        self.derive(need)
    }

    fn derive(&mut self, need: Need) -> Operand {
        let need = need.canonical(&self.cx.keys);
        if let Some(&known) = self.evidence.known.get(&need) {
            return known;
        }
        let operand = match self.lookup.recipe(self.cx, self.env, need) {
            Recipe::Ready(data) => Operand::Constant(data),
            Recipe::Pattern(pattern, needs) => {
                let arguments: Vec<_> = needs.into_iter().map(|need| deep(|| self.derive(need))).collect();
                self.instantiate(pattern, &arguments)
            }
        };
        self.evidence.known.insert(need, operand);
        operand
    }

    pub fn instantiate(&mut self, pattern: DataId, arguments: &[Operand]) -> Operand {
        let constants = arguments.iter().map(|argument| match *argument {
            Operand::Constant(data) => Some(data),
            Operand::Value(_) => None,
        });
        if let Some(constants) = constants.collect() {
            return Operand::Constant(self.cx.datum(Datum::Instantiated(pattern, constants)));
        }
        let current = self.b.current();
        self.b.switch_to(self.evidence.prologue);
        let operands = std::iter::once(Operand::Constant(pattern)).chain(arguments.iter().copied());
        let args: Vec<Value> = operands.map(|operand| self.value(operand)).collect();
        let instance = self.b.value(Op::Instantiate, &args, Type::I64);
        self.b.switch_to(current);
        Operand::Value(instance)
    }

    pub fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Constant(data) => self.b.address(data),
            Operand::Value(value) => value,
        }
    }
}
