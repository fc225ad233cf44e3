//! The engine: hands out the flat IR's functions and data on demand, at one point of the design space.

mod admission;
mod data;
mod exports;
mod go_nodes;
mod inline_budget;

use std::sync::Arc;

use indexmap::IndexSet;
use monobox_ir::{BenchEntry, Data, DataId, Entry, FuncId, Function, Inlining, Signature, Source, Symbol};
use monobox_lang::reach::{self, plain};
use monobox_lang::tree::{FnId, Inline, Instance, Program};
use monobox_lang::types::Types;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::{Instances, Plan, exact_by_rule};
use crate::body;
use crate::context::{Code, Context, Datum, Placement, Scope};
use crate::lookup::{self, Lookup, Patterns};
use crate::space::{Design, Exact, InlineScope, Point, Strategy};

pub struct Engine<'p> {
    pub program: &'p Program,
    cx: Context<'p>,
    lookup: Box<dyn Lookup>,
    patterns: Patterns,
    lowered: IndexSet<FuncId, FxBuildHasher>,
    /// The optimizer asks for a piece of data at each load from it.
    contents: FxHashMap<DataId, Arc<Data>>,
    /// Under `inline=small`, by function and by how deep its calls were followed.
    inline_costs: FxHashMap<(FuncId, u32), Option<usize>>,
}

impl<'p> Engine<'p> {
    /// [`Engine::check`] must pass before anything is lowered. Under `exact=hot` nothing is exact without a plan.
    pub fn new(program: &'p Program, strategy: &Strategy) -> Self {
        let mut engine = Engine::of(program, program.types.clone(), strategy.design());
        let (cx, point) = (&mut engine.cx, strategy.point());
        if !matches!(point.exact, Exact::None | Exact::Hot) || !point.names.is_empty() {
            let flow = cx.flow();
            cx.exact = exact_by_rule(program, &mut cx.keys.types, &point, &flow);
        }
        engine
    }

    /// For `exact=hot`, with a plan that chooses among `instances`.
    pub fn planned(program: &'p Program, strategy: &Strategy, instances: &Instances, plan: &Plan) -> Self {
        let point = Point { share: plan.share, ..strategy.point() }.canonical();
        let mut engine = Engine::of(program, instances.types.clone(), Design { point, ..strategy.design() });
        engine.cx.exact = plan.exact.iter().cloned().collect();
        engine
    }

    /// For a part of a program. `types` extends the program's with those that `scope` mentions.
    pub fn within(program: &'p Program, types: Types, strategy: &Strategy, scope: Scope) -> Self {
        let mut engine = Engine::of(program, types, strategy.design());
        engine.cx.enter(scope);
        engine
    }

    fn of(program: &'p Program, types: Types, design: Design) -> Self {
        let lookup = lookup::of_kind(design.point.lookup);
        let (patterns, lowered, contents, inline_costs) = Default::default();
        Engine { program, cx: Context::new(program, types, design), lookup, patterns, lowered, contents, inline_costs }
    }

    pub fn entry(&mut self) -> Entry {
        if let Scope::Unit(_) = self.cx.scope {
            return Entry::default();
        }
        let (program, cx) = (self.program, &mut self.cx);
        let main = program.main.map(|main| cx.code(Code::Body(plain(main))));
        let bench = program.bench.map(|bench| {
            let code = if bench.setup.is_some() { Code::TakeInput } else { Code::Body };
            BenchEntry {
                function: cx.code(code(plain(bench.function))),
                make_input: bench.setup.map(|setup| cx.code(Code::MakeInput(plain(setup)))),
                n: bench.n,
                expect: bench.expect,
            }
        });
        let has_setup = !self.cx.cached_primitives().is_empty();
        Entry { setup: has_setup.then(|| self.cx.code(Code::Setup)), main, bench }
    }

    /// The body that serves an instance.
    pub fn body_for(&mut self, instance: &Instance) -> FuncId {
        let body = self.cx.body_of(instance);
        self.cx.code(Code::Body(body))
    }

    /// Whether shared code holds values of unknown size, by their addresses.
    pub fn holds_by_address(&self) -> bool {
        self.cx.design.point.holds_by_address()
    }

    /// Whether the function belongs to a body that has holes.
    pub fn is_shared(&self, function: FuncId) -> bool {
        self.code_of(function).instance().is_some_and(|body| self.cx.keys.has_holes(&body.args))
    }

    /// Lowers all that the entry points reach before any inlining. The program must have finitely many bodies.
    pub fn lower_everything(&mut self) {
        let roots = reach::entry_points(self.program).map(|root| Symbol::Func(self.cx.code(Code::Body(plain(root)))));
        let roots: Vec<Symbol> = roots.collect();
        monobox_ir::reachable(self, &roots, |_, _| ());
    }

    /// The functions that have been lowered so far.
    pub fn lowered(&self) -> impl Iterator<Item = &Code> {
        self.lowered.iter().map(|&function| self.code_of(function))
    }

    /// The functions of which some instance may be reached.
    pub fn reached_functions(&mut self) -> Vec<FnId> {
        self.cx.flow().functions.iter().copied().collect()
    }

    /// The program's types, and those derived from them. The table only grows.
    pub fn types(&mut self) -> &mut Types {
        &mut self.cx.keys.types
    }

    pub fn code_of(&self, function: FuncId) -> &Code {
        self.cx.code_of(function)
    }

    pub fn datum_of(&self, data: DataId) -> &Datum {
        self.cx.datum_of(data)
    }

    pub fn placement(&self, symbol: Symbol) -> Placement {
        self.cx.placement(symbol)
    }

    /// An identifier for each hole from the `first` on, and for one that the identifier does not determine, its rest.
    pub fn hole_names(&self, first: usize) -> impl Iterator<Item = (String, Option<String>)> {
        self.cx.hole_names(first)
    }
}

impl Source for Engine<'_> {
    fn name(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Func(function) => self.cx.code_name(self.code_of(function)),
            Symbol::Data(data) => self.cx.datum_name(self.datum_of(data)),
        }
    }

    fn signature(&mut self, function: FuncId) -> Signature {
        let code = self.code_of(function).clone();
        let (convention, hidden) = body::interface(&mut self.cx, &*self.lookup, &code);
        convention.signature(&hidden)
    }

    fn body(&mut self, function: FuncId) -> Option<Function> {
        if self.placement(Symbol::Func(function)) == Placement::Imported {
            return None;
        }
        let code = self.code_of(function).clone();
        self.lowered.insert(function);
        Some(body::lower(&mut self.cx, &*self.lookup, &code))
    }

    fn data(&mut self, data: DataId) -> Option<Arc<Data>> {
        if let Some(known) = self.contents.get(&data) {
            return Some(known.clone());
        }
        if self.placement(Symbol::Data(data)) == Placement::Imported {
            return None;
        }
        let contents = Arc::new(self.contents_of(data));
        Some(self.contents.entry(data).or_insert(contents).clone())
    }

    fn inlining(&mut self, caller: FuncId, callee: FuncId) -> Inlining {
        if self.cx.design.inline_scope == InlineScope::Small && !self.fits_inline_budget(callee) {
            return Inlining::Forbidden;
        }
        let declared = |function| self.code_of(function).instance().map(|body| &self.program.functions[body.function]);
        let attribute = match self.code_of(callee) {
            Code::Body(body) => self.program.functions[body.function].inline,
            _ => Inline::Auto,
        };
        let unit = |function| declared(function).map(|function| function.span.unit);
        let is_unknown =
            self.placement(Symbol::Func(callee)) == Placement::Imported || self.cx.is_bound_late(self.code_of(callee));
        match (self.cx.design.inline_scope, attribute) {
            _ if is_unknown => Inlining::Forbidden,
            (InlineScope::Nothing, _) | (_, Inline::Never) => Inlining::Forbidden,
            (_, Inline::Always) => Inlining::Requested,
            (InlineScope::Unit, _) if unit(caller) != unit(callee) => Inlining::Forbidden,
            _ => Inlining::Allowed,
        }
    }

    fn instantiate(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<DataId> {
        if !matches!(self.datum_of(pattern), Datum::TablePattern(..)) {
            self.patterns.built(&mut self.cx, pattern, arguments)?;
        }
        Some(self.cx.datum(Datum::Instantiated(pattern, arguments.to_vec())))
    }
}
