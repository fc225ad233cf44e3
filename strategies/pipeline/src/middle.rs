//! The engine and the optimizer as one source of flat IR, set up as a strategy's options say.

use std::sync::Arc;
use std::time::Duration;

use monobox_backend::{
    self as backend, Clock, CodeCache, Cpu, HeapOptions, Link, Linkage, ObjectPlan, Rewriting, Target,
};
use monobox_ir::{
    Data, DataId, Entry, FuncId, Function, Inlining, Optimizer, OptimizerOptions, Signature, Source, Symbol,
};
use monobox_lang::tree::Program;
use monobox_lang::types::Types;
use monobox_link::Mangler;
use monobox_lower::{Engine, Exact, Placement, Scope, Setting, Strategy};

use crate::Error;
use crate::guided::{self, ChoiceTimes};
use crate::limits::check_function_sizes;

/// Test builds check the IR after every pass, and Cranelift's too.
const VERIFY: bool = cfg!(debug_assertions);

pub struct Middle<'p> {
    strategy: Strategy,
    stages: Stages<'p>,
    pub entry: Entry,
    pub choice_times: ChoiceTimes,
    pub optimize_time: Duration,
    pub codegen_time: Duration,
    /// The whole program, if it was compiled to be measured. It need not be compiled again.
    kept: Option<backend::Module>,
    /// Whether every module notes the origins of its code.
    pub keeps_origins: bool,
    /// Whether an object has what tools read: Gen's names for its functions, and a table for unwinding.
    pub is_for_tools: bool,
}

enum Stages<'p> {
    Lowered(Box<TimedEngine<'p>>),
    Optimized(Box<Optimizer<TimedEngine<'p>>>),
}

/// Adds the thread's CPU time for some work to a total.
pub fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Clock::Cpu.nanoseconds();
    let result = work();
    *total += Duration::from_nanos(Clock::Cpu.nanoseconds() - start);
    result
}

impl<'p> Middle<'p> {
    pub fn new(program: &'p Program, strategy: &Strategy) -> Result<Self, Error> {
        Middle::for_target(program, strategy, backend::host())
    }

    /// The IR is the same for every target, but for what is chosen by the size of its code.
    pub fn for_target(program: &'p Program, strategy: &Strategy, target: &'static dyn Target) -> Result<Self, Error> {
        Middle::with_options(program, strategy, &options_for(strategy, target))
    }

    /// What is compiled in order to choose has these options, and is kept for a request with the same.
    pub fn with_options(program: &'p Program, strategy: &Strategy, options: &backend::Options) -> Result<Self, Error> {
        check_function_sizes(program, strategy)?;
        match strategy.point().exact {
            Exact::Hot => guided::choose(program, strategy, options),
            _ => Middle::checked(Engine::new(program, strategy), strategy),
        }
    }

    /// For one object of a program that is compiled unit by unit.
    pub fn within(program: &'p Program, types: Types, strategy: &Strategy, scope: Scope) -> Result<Self, Error> {
        check_function_sizes(program, strategy)?;
        Middle::checked(Engine::within(program, types, strategy, scope), strategy)
    }

    pub fn checked(mut engine: Engine<'p>, strategy: &Strategy) -> Result<Self, Error> {
        let mut checking_time = Duration::ZERO;
        let refusal = timed(&mut checking_time, || engine.check());
        refusal.map_err(|refusal| Error::Refused { strategy: strategy.clone(), refusal })?;
        Ok(Middle::over(engine, strategy, checking_time))
    }

    fn over(mut engine: Engine<'p>, strategy: &Strategy, mut time: Duration) -> Self {
        let entry = timed(&mut time, || engine.entry());
        let engine = TimedEngine { engine, time };
        let stages = if strategy.is("opt", "on") {
            let options = OptimizerOptions {
                verify: VERIFY,
                keeps_loops: strategy.is("vectorize", "off"),
                hoists_nothing: strategy.is("hoist", "off"),
            };
            Stages::Optimized(Box::new(Optimizer::new(engine, options)))
        } else {
            Stages::Lowered(Box::new(engine))
        };
        let (choice_times, optimize_time, codegen_time, kept, keeps_origins, is_for_tools) = Default::default();
        Middle {
            strategy: strategy.clone(),
            stages,
            entry,
            choice_times,
            optimize_time,
            codegen_time,
            kept,
            keeps_origins,
            is_for_tools,
        }
    }

    /// Makes later compiles with other options faster.
    pub fn keep_optimized_bodies(&mut self) {
        if let Stages::Optimized(optimizer) = &mut self.stages {
            optimizer.keep_results();
        }
    }

    /// What the backend compiles.
    pub fn source(&mut self) -> &mut dyn Source {
        match &mut self.stages {
            Stages::Lowered(engine) => &mut **engine,
            Stages::Optimized(optimizer) => &mut **optimizer,
        }
    }

    fn timed_engine(&mut self) -> &mut TimedEngine<'p> {
        match &mut self.stages {
            Stages::Lowered(engine) => engine,
            Stages::Optimized(optimizer) => optimizer.source_mut(),
        }
    }

    pub fn engine(&mut self) -> &mut Engine<'p> {
        &mut self.timed_engine().engine
    }

    pub fn lowering_time(&mut self) -> Duration {
        self.timed_engine().time
    }

    pub fn roots(&mut self) -> Vec<Symbol> {
        [backend::roots(self.entry), self.engine().exports()].concat()
    }

    /// Fails if what has been lowered so far passes a limit.
    pub fn check_limits(&mut self) -> Result<(), Error> {
        let refusal = self.engine().refusal().cloned();
        refusal.map_or(Ok(()), |refusal| Err(Error::Refused { strategy: self.strategy.clone(), refusal }))
    }

    pub fn module(&mut self, options: &backend::Options) -> Result<backend::Module, Error> {
        let options = &backend::Options { origins: options.origins || self.keeps_origins, ..options.clone() };
        // The number of threads changes no byte, and the layout only where they go.
        let code =
            |options: &backend::Options| backend::Options { parallel: false, layout_seed: None, ..options.clone() };
        if let Some(module) = self.kept.take().filter(|module| code(module.options()) == code(options)) {
            return Ok(module.with_layout(options.layout_seed));
        }
        self.compile_with(|source, roots| backend::compile(source, roots, options))
    }

    pub fn cached_module(&mut self, cache: &mut CodeCache) -> Result<backend::Module, Error> {
        self.compile_with(|source, roots| cache.compile(source, roots))
    }

    fn compile_with(
        &mut self,
        compile: impl FnOnce(&mut dyn Source, &[Symbol]) -> Result<backend::Module, backend::Error>,
    ) -> Result<backend::Module, Error> {
        let (roots, lowered_before) = (self.roots(), self.lowering_time());
        let module = compile(self.source(), &roots)?;
        let lowering = self.lowering_time() - lowered_before;
        self.optimize_time += module.fetch_time.saturating_sub(lowering);
        self.codegen_time += module.codegen_time;
        self.check_limits()?;
        Ok(module)
    }

    /// For the next call of [`Middle::module`].
    pub fn keep(&mut self, module: backend::Module) {
        self.kept = Some(module);
    }

    pub fn write_object(&mut self, module: &backend::Module) -> Result<backend::Object, Error> {
        let plan = ObjectPlan { entry: Some(self.entry), has_unwind_table: self.is_for_tools, ..ObjectPlan::default() };
        let program = self.engine().program;
        self.write_part(module, &plan, Mangler::new(program, Some(program.root)))
    }

    pub fn write_part(
        &mut self,
        module: &backend::Module,
        plan: &ObjectPlan,
        mut mangler: Mangler,
    ) -> Result<backend::Object, Error> {
        let (is_for_tools, engine) = (self.is_for_tools, self.engine());
        let mut link = |symbol| {
            let linkage = match engine.placement(symbol) {
                Placement::Private => Linkage::Local,
                Placement::Shared => Linkage::Comdat,
                Placement::Unique | Placement::Imported => Linkage::Global,
            };
            let is_plain = is_for_tools && linkage == Linkage::Local && matches!(symbol, Symbol::Func(_));
            Link { name: if is_plain { engine.name(symbol) } else { mangler.symbol(engine, symbol) }, linkage }
        };
        Ok(module.write_object(plan, &mut link)?)
    }

    pub fn whole_object(&mut self, options: &backend::Options) -> Result<(backend::Module, backend::Object), Error> {
        let module = self.module(options)?;
        let object = self.write_object(&module)?;
        Ok((module, object))
    }
}

/// For this machine.
pub fn backend_options(strategy: &Strategy) -> backend::Options {
    options_for(strategy, backend::host())
}

pub fn options_for(strategy: &Strategy, target: &'static dyn Target) -> backend::Options {
    let Setting::Kib(nursery) = strategy.setting("nursery") else { unreachable!("every strategy has a nursery") };
    let Setting::Word(rewrite) = strategy.setting("rewrite") else { unreachable!("every strategy has it") };
    backend::Options {
        target,
        cpu: if strategy.is("cpu", "native") { Cpu::Native } else { Cpu::Baseline },
        rewriting: Rewriting::named(rewrite).expect("the backend knows each value of `rewrite`"),
        fold: strategy.is("fold", "on"),
        verify: VERIFY,
        heap: HeapOptions { nursery: nursery << 10, stress: false },
        ..backend::Options::default()
    }
}

/// Tells lowering apart from optimizing, although the optimizer calls for it piece by piece.
struct TimedEngine<'p> {
    engine: Engine<'p>,
    time: Duration,
}

impl Source for TimedEngine<'_> {
    fn name(&self, symbol: Symbol) -> String {
        self.engine.name(symbol)
    }

    fn signature(&mut self, function: FuncId) -> Signature {
        self.engine.signature(function)
    }

    fn body(&mut self, function: FuncId) -> Option<Function> {
        timed(&mut self.time, || self.engine.body(function))
    }

    fn data(&mut self, data: DataId) -> Option<Arc<Data>> {
        timed(&mut self.time, || self.engine.data(data))
    }

    fn inlining(&mut self, caller: FuncId, callee: FuncId) -> Inlining {
        self.engine.inlining(caller, callee)
    }

    fn instantiate(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<DataId> {
        self.engine.instantiate(pattern, arguments)
    }
}
