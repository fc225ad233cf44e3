//! Where functions and data come from: one at a time and on demand, since a program may have infinitely many.

use std::sync::Arc;

use index_vec::define_index_type;

use crate::{Function, Signature};

define_index_type! { pub struct FuncId = u32; }
define_index_type! { pub struct DataId = u32; }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Func(FuncId),
    Data(DataId),
}

/// A program, as the optimizer and the backend see it. Ids are dense, and an answer may mention new ones.
pub trait Source {
    /// A name for people, which need not be unique.
    fn name(&self, symbol: Symbol) -> String;

    fn signature(&mut self, function: FuncId) -> Signature;

    /// `None` if another object defines it. May do the work again each time that it is asked.
    fn body(&mut self, function: FuncId) -> Option<Function>;

    /// `None` if another object defines it.
    fn data(&mut self, data: DataId) -> Option<Arc<Data>>;

    /// What the source text and the options allow at a call of `callee` in `caller`.
    fn inlining(&mut self, caller: FuncId, callee: FuncId) -> Inlining;

    /// Constant data equal to what [`Op::Instantiate`](crate::Op::Instantiate) would build, if there can be any.
    fn instantiate(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<DataId>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inlining {
    Allowed,
    Requested,
    /// The optimizer may then assume nothing of the callee's body either.
    Forbidden,
}

/// Words, aligned to 8.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data {
    pub kind: DataKind,
    pub words: Vec<Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataKind {
    /// Constant: a descriptor, table, pattern or dictionary.
    Metadata,
    /// Constant: a `str` or another object that refers to nothing in the heap.
    Object,
    /// Changes at run time, and holds no reference into the heap. If it is all zero it takes no room in a file.
    Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Int(u64),
    Address(Symbol),
    /// An address whose target is made only when [`Op::LazyLoad`](crate::Op::LazyLoad) first reads it.
    Lazy(Symbol),
}

/// What the runtime calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// Runs once, before the others.
    pub setup: Option<FuncId>,
    pub main: Option<FuncId>,
    pub bench: Option<BenchEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BenchEntry {
    /// Takes `n`, or else what `make_input` gave.
    pub function: FuncId,
    /// Takes `n` and gives a reference, once and before anything is measured.
    pub make_input: Option<FuncId>,
    pub n: i64,
    pub expect: Option<i64>,
}

/// Another source, but for its bodies, which a function gives.
pub struct WithBodies<S, F> {
    pub source: S,
    body: F,
}

impl<S: Source, F: FnMut(&mut S, FuncId) -> Option<Function>> WithBodies<S, F> {
    pub fn new(source: S, body: F) -> Self {
        WithBodies { source, body }
    }
}

impl<S: Source, F: FnMut(&mut S, FuncId) -> Option<Function>> Source for WithBodies<S, F> {
    fn name(&self, symbol: Symbol) -> String {
        self.source.name(symbol)
    }

    fn signature(&mut self, function: FuncId) -> Signature {
        self.source.signature(function)
    }

    fn body(&mut self, function: FuncId) -> Option<Function> {
        (self.body)(&mut self.source, function)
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
