//! The engine: hands out the flat IR's functions and data on demand, at one point of the design space.

mod admission;
mod data;
mod exports;

use std::sync::Arc;

use indexmap::IndexSet;
use monobox_ir::{BenchEntry, Data, DataId, Entry, FuncId, Function, Inlining, Signature, Source, Symbol};
use monobox_lang::reach::{self, plain};
use monobox_lang::tree::{FnId, Inline, Program};
use monobox_lang::types::Types;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::ExactInstances;
use crate::analysis::hot::{self, Candidate};
use crate::body;
use crate::context::{Code, Context, Datum, Placement, Scope};
use crate::lookup::{self, Lookup, Patterns};
use crate::space::{Compile, Design, Exact, InlineScope, Point, Share, Strategy};

/// Gives the bytes of the program that an engine lowers, once it is optimized and compiled. `None` if it is refused.
pub type Measure<'a> = &'a dyn Fn(Engine) -> Option<u64>;

pub struct Engine<'p> {
    pub program: &'p Program,
    cx: Context<'p>,
    lookup: Box<dyn Lookup>,
    patterns: Patterns,
    lowered: IndexSet<FuncId, FxBuildHasher>,
    /// The optimizer asks for a piece of data at each load from it.
    contents: FxHashMap<DataId, Arc<Data>>,
}

impl<'p> Engine<'p> {
    /// [`Engine::check`] must pass before anything is lowered.
    pub fn new(program: &'p Program, strategy: &Strategy, measure: Measure) -> Self {
        let design = strategy.design();
        if design.point.exact == Exact::Hot {
            return Engine::trained(program, design, measure);
        }
        let mut engine = Engine::of(program, program.types.clone(), design, ExactInstances::default());
        let cx = &mut engine.cx;
        if cx.design.point.exact != Exact::None || !cx.design.point.names.is_empty() {
            let flow = cx.flow();
            cx.exact = ExactInstances::by_rule(program, &mut cx.keys.types, &cx.design.point, &flow);
        }
        engine
    }

    /// For a part of a program. `types` extends the program's with those that `scope` mentions.
    pub fn within(program: &'p Program, types: Types, strategy: &Strategy, scope: Scope) -> Self {
        let mut engine = Engine::of(program, types, strategy.design(), ExactInstances::default());
        engine.cx.enter(scope);
        engine
    }

    fn of(program: &'p Program, types: Types, design: Design, exact: ExactInstances) -> Self {
        let lookup = lookup::of_kind(design.point.lookup);
        let mut cx = Context::new(program, types, design);
        cx.exact = exact;
        let (patterns, lowered, contents) = Default::default();
        Engine { program, cx, lookup, patterns, lowered, contents }
    }

    fn trained(program: &'p Program, design: Design, measure: Measure) -> Self {
        let training = hot::train(program);
        let size_of = |candidate: Candidate| {
            let (share, hot) = match candidate {
                Candidate::Exact(hot) => (design.point.share, hot),
                Candidate::Monomorphized => (Share::None, &[][..]),
            };
            let point = Point { share, compile: Compile::Ahead, ..design.point.clone() }.canonical();
            let design = Design { point, ..design.clone() };
            let mut engine = Engine::of(program, training.types.clone(), design, ExactInstances::hot(hot));
            engine.check().ok()?;
            measure(engine)
        };
        let count = match design.budget {
            Some(percent) => training.most_within_budget(percent, size_of),
            None => training.fewest_that_cover(),
        };
        Engine::of(program, training.types, design, ExactInstances::hot(&training.ranked[..count]))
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
        self.find_tested_evidence();
        let has_setup = !self.cx.cached_primitives().is_empty() || !self.cx.tested_evidence.is_empty();
        Entry { setup: has_setup.then(|| self.cx.code(Code::Setup)), main, bench }
    }

    /// Ahead of time only that of the shared bodies which are reached, which shows when they are lowered.
    fn find_tested_evidence(&mut self) {
        let tested: Vec<_> = self.cx.exact.tested().collect();
        if self.cx.design.point.compile == Compile::Late {
            for instance in &tested {
                let evidence = self.lookup.identify(&mut self.cx, instance);
                self.cx.tested_evidence.extend(evidence.into_iter().flatten());
            }
        } else if !tested.is_empty() {
            self.lower_everything();
        }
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
