//! The reference interpreter: what it prints is what a program means.
//!
//! It walks the typed tree and shares no code with the compiler. Values carry no types; each running function knows its
//! type arguments, which is all that traits, `specialize` and generic statics need.

pub mod arithmetic;
mod builtins;
mod calls;
mod eval;
mod value;

use std::io::{self, Write};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::tree::{ExprId, FnId, Instance, LabelId, Program, StaticId, TraitId};
use crate::types::{Ty, Types, Tys};
use calls::{Routine, RoutineId};
use value::{Links, Value};

/// The interpreter's own stack. Only the part that a program uses costs memory.
const STACK_BYTES: usize = 512 << 20;
const HEAP_BYTES: usize = 1 << 30;
/// The budget, the stack and the heap are looked at once in so many steps.
const CHECK_INTERVAL: u64 = 256;
/// More than the steps between two checks can use.
const STACK_RESERVE: usize = 4 << 20;

/// Why a run ended early.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// A run-time error, with its cause.
    #[error("panic: {0}")]
    Panic(String),
    #[error("the budget of steps is spent")]
    Budget,
    #[error("cannot write the program's output: {0}")]
    Output(#[from] io::Error),
}

/// Why an expression has no value.
enum Exit {
    Break,
    Continue,
    /// The value of these two is in [`Interpreter::returned`].
    Return,
    Leave(LabelId),
    Stop(Box<Stop>),
}

type Flow<T = Value> = Result<T, Exit>;

#[cold]
fn panic(cause: &str) -> Exit {
    Exit::Stop(Box::new(Stop::Panic(cause.to_owned())))
}

/// A program's state, of which the statics last from one call to the next.
pub struct Interpreter<'a> {
    program: &'a Program,
    out: Box<dyn Write + 'a>,
    types: Types,
    routines: IndexVec<RoutineId, Routine<'a>>,
    routine_ids: FxHashMap<Instance, RoutineId>,
    static_slots: FxHashMap<(StaticId, Tys), usize>,
    statics: Vec<u64>,
    /// The routine or the static's slot that an expression names, in each routine that has reached it.
    sites: FxHashMap<(RoutineId, ExprId), usize>,
    object_methods: FxHashMap<(Ty, TraitId, u32), RoutineId>,
    /// What the set-up made of an `n`. It is the only object that outlives a run.
    input: Option<(i64, Value)>,
    /// The frames of all active calls, up to `top`. A slot is written before it is read, so none is ever cleared.
    locals: Vec<Value>,
    top: usize,
    depth: u32,
    returned: Value,
    links: Links,
    steps: u64,
    next_check: u64,
    budget: u64,
}

impl<'a> Interpreter<'a> {
    /// The program must have all of its bodies. `out` is flushed after each run, and buffering is up to it.
    pub fn new(program: &'a Program, out: impl Write + 'a) -> Self {
        Interpreter {
            program,
            out: Box::new(out),
            types: program.types.clone(),
            routines: IndexVec::new(),
            routine_ids: FxHashMap::default(),
            static_slots: FxHashMap::default(),
            statics: Vec::new(),
            sites: FxHashMap::default(),
            object_methods: FxHashMap::default(),
            input: None,
            locals: Vec::new(),
            top: 0,
            depth: 0,
            returned: Value::UNIT,
            links: Links::default(),
            steps: 0,
            next_check: 0,
            budget: u64::MAX,
        }
    }

    /// Limits the steps of all runs together. A step is an expression, or a few elements of a new array or string.
    pub fn with_budget(self, steps: u64) -> Self {
        Interpreter { budget: steps, ..self }
    }

    /// Calls `main`, or else prints what the bench function gives at its own `n`.
    pub fn run(&mut self) -> Result<(), Stop> {
        let Some(bench) = self.program.bench.filter(|_| self.program.main.is_none()) else { return self.call_main() };
        let checksum = self.call_bench(bench.n)?;
        writeln!(self.out, "{checksum}")?;
        Ok(self.out.flush()?)
    }

    /// Panics if the program has no `main`.
    pub fn call_main(&mut self) -> Result<(), Stop> {
        let result = self.enter(self.program.main.expect("the program has a `main`"), &[]);
        self.free_cycles();
        result.map(drop)
    }

    /// Calls the set-up first, unless the last call had the same `n`. Panics if the program has no bench function.
    pub fn call_bench(&mut self, n: i64) -> Result<i64, Stop> {
        let bench = self.program.bench.expect("the program has a bench function");
        let input = match bench.setup {
            Some(setup) => self.input(setup, n)?,
            None => Value::Bits(n as u64),
        };
        let checksum = self.enter(bench.function, &[input]);
        self.free_cycles();
        checksum.map(|checksum| checksum.bits() as i64)
    }

    fn input(&mut self, setup: FnId, n: i64) -> Result<Value, Stop> {
        if let Some((_, input)) = self.input.as_ref().filter(|&&(made_for, _)| made_for == n) {
            return Ok(input.clone());
        }
        self.input = None;
        self.free_cycles();
        let input = self.enter(setup, &[Value::Bits(n as u64)])?;
        Ok(self.input.insert((n, input)).1.clone())
    }

    fn free_cycles(&mut self) {
        if self.input.is_none() {
            self.links.cut();
        }
    }

    fn enter(&mut self, function: FnId, args: &[Value]) -> Result<Value, Stop> {
        let result = stacker::grow(STACK_BYTES, || self.call_entry(function, args));
        (self.locals, self.top, self.depth, self.next_check) = (Vec::new(), 0, 0, 0);
        self.out.flush()?;
        result.map_err(|exit| match exit {
            Exit::Stop(stop) => *stop,
            _ => unreachable!("no jump leaves a function"),
        })
    }

    #[cold]
    fn check_resources(&mut self) -> Flow<()> {
        if self.steps >= self.budget {
            return Err(Exit::Stop(Box::new(Stop::Budget)));
        }
        if stacker::remaining_stack().is_some_and(|left| left < STACK_RESERVE) {
            return Err(panic("stack overflow"));
        }
        self.next_check = self.budget.min(self.steps + CHECK_INTERVAL);
        self.room_for(0)
    }

    /// Fails unless the heap can grow by `bytes`.
    fn room_for(&self, bytes: usize) -> Flow<()> {
        if value::heap_bytes().saturating_add(bytes) > HEAP_BYTES { Err(value::out_of_memory()) } else { Ok(()) }
    }
}
