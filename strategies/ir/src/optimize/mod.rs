//! The optimizer: a [`Source`] that gives another one's functions in optimized form.
//!
//! Invariant: a function's result depends only on it and on what it reaches. It never depends on the order of requests
//! or on the numbers of functions, data or regions, so code that is the same under two strategies stays the same.

pub(crate) mod analysis;
mod context;
mod edit;
mod passes;
mod pipeline;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::analysis::Loops;
use self::context::{Context, Library};
pub use self::passes::simplify::evaluate as compute;
use crate::{Data, DataId, FuncId, Function, Inlining, Signature, Source, Symbol};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OptimizerOptions {
    /// Verifies each function as it arrives and after every pass, and panics with the name of the pass that broke it.
    pub verify: bool,
    /// Unrolls, versions and vectorizes no loop.
    pub keeps_loops: bool,
    /// Moves no work out of a loop.
    pub hoists_nothing: bool,
}

pub struct Optimizer<S> {
    source: S,
    options: OptimizerOptions,
    library: Library,
    /// The results so far, if they are kept.
    results: Option<FxHashMap<FuncId, Function>>,
}

impl<S: Source> Optimizer<S> {
    pub fn new(source: S, options: OptimizerOptions) -> Optimizer<S> {
        Optimizer { source, options, library: Library::default(), results: None }
    }

    /// For a program that is compiled more than once, at the cost of holding all of it as IR.
    pub fn keep_results(&mut self) {
        self.results.get_or_insert_default();
    }

    pub fn source(&self) -> &S {
        &self.source
    }

    pub fn source_mut(&mut self) -> &mut S {
        &mut self.source
    }

    pub fn into_source(self) -> S {
        self.source
    }

    /// The function after just the passes with these names, which are those of their files.
    /// `None` if it has no body, or a name is unknown.
    pub fn after_passes(&mut self, function: FuncId, names: &[&str]) -> Option<Function> {
        let named = |name: &&str| passes::ALL.iter().find(|pass| pass.name == *name).copied();
        let passes: Vec<_> = names.iter().map(named).collect::<Option<_>>()?;
        let body = self.source.body(function)?;
        pipeline::check(&body, function, &mut self.source, self.options, "parsing");
        let mut context = Context::new(&mut self.source, &mut self.library, function, self.options);
        let mut job = pipeline::Job::new(body, &mut context);
        job.run(&passes);
        Some(job.finish())
    }
}

impl<S: Source> Source for Optimizer<S> {
    fn name(&self, symbol: Symbol) -> String {
        self.source.name(symbol)
    }

    fn signature(&mut self, function: FuncId) -> Signature {
        self.source.signature(function)
    }

    fn body(&mut self, function: FuncId) -> Option<Function> {
        if let Some(kept) = self.results.as_ref().and_then(|results| results.get(&function)) {
            return Some(kept.clone());
        }
        let mut context = Context::new(&mut self.source, &mut self.library, function, self.options);
        let prepared = Function::clone(&context.own_template(function)?.body);
        let optimized = pipeline::optimize(prepared, &mut context);
        if let Some(results) = &mut self.results {
            results.insert(function, optimized.clone());
        }
        Some(optimized)
    }

    fn data(&mut self, data: DataId) -> Option<Arc<Data>> {
        self.source.data(data)
    }

    fn inlining(&mut self, caller: FuncId, callee: FuncId) -> Inlining {
        self.source.inlining(caller, callee)
    }

    fn instantiate(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<DataId> {
        self.source.instantiate(pattern, arguments)
    }
}
