//! The engine: hands out the flat IR's functions and data on demand, under one policy.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use monobox_ir::{
    BenchEntry, Data, DataId, DataKind, Entry, FuncId, Function, Inlining, Region, Signature, Source, Symbol, Word,
};
use monobox_lang::reach::{self, plain};
use monobox_lang::tree::{FnId, Inline, Instance, Program};
use monobox_lang::types::{Head, Prim, Ty, Types};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::assigned::Assigned;
use crate::body;
use crate::dictionary::Slots;
use crate::entity::{Code, Datum};
use crate::flow::Flow;
use crate::header::{MethodSlots, cached_range};
use crate::keys::Keys;
use crate::policy::{Evidence, Measure, Policy, Setup};
use crate::refusal::Refusal;
use crate::scope::{HeldBodies, Placement, Scope};
use crate::strategy::Strategy;
use crate::tables::Need;

/// Which calls the optimizer may inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InlineScope {
    Program,
    /// Only `#[inline]` functions cross a unit.
    Unit,
    Nothing,
}

/// Memory that may be written, as far as it can be told apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    Field(Owner, usize),
    Elements(Owner),
    Static(monobox_lang::tree::StaticId),
}

/// The type of an object. Where bodies are shared, two that inline together know only its constructor in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Exact(Ty),
    Constructor(Head),
}

pub struct Engine<'p> {
    pub program: &'p Program,
    pub(crate) keys: Keys<'p>,
    pub(crate) policy: Box<dyn Policy>,
    pub(crate) evidence: Evidence,
    inline_scope: InlineScope,
    pub(crate) scope: Scope,
    pub(crate) held_bodies: HeldBodies,
    codes: IndexSet<Code, FxBuildHasher>,
    data: IndexSet<Datum, FxBuildHasher>,
    regions: IndexSet<Storage, FxBuildHasher>,
    lowered: IndexSet<FuncId, FxBuildHasher>,
    pub(crate) refusal: Option<Refusal>,
    /// The evidence that shared bodies compare theirs with.
    pub(crate) tested_evidence: Vec<DataId>,

    flow: OnceCell<Flow<'p>>,
    pub(crate) method_slots: OnceCell<Rc<MethodSlots>>,
    pub(crate) cached_primitives: OnceCell<Vec<Prim>>,
    pub(crate) dictionary_slots: FxHashMap<Instance, Rc<Slots>>,
    pub(crate) constant_evidence: FxHashMap<Need, DataId>,
    pub(crate) instantiated: FxHashMap<DataId, Option<Rc<[Word]>>>,
    assigned: FxHashMap<FnId, Rc<Assigned>>,
    /// The optimizer asks for a piece of data at each load from it.
    contents: FxHashMap<DataId, Arc<Data>>,
}

impl<'p> Engine<'p> {
    /// [`Engine::check`] must pass before anything is lowered.
    pub fn new(program: &'p Program, strategy: &Strategy, measure: Measure) -> Self {
        let mut setup = Setup { program, types: program.types.clone(), strategy, measure };
        let policy = (strategy.definition().policy)(&mut setup);
        Engine::with_policy(program, setup.types, policy, strategy.inline_scope())
    }

    /// For a part of a program. `types` extends the program's with those that `scope` mentions.
    pub fn within(program: &'p Program, types: Types, strategy: &Strategy, scope: Scope) -> Self {
        let measure = &|_: Engine| unreachable!("a strategy that measures needs the whole program");
        let mut setup = Setup { program, types, strategy, measure };
        let policy = (strategy.definition().policy)(&mut setup);
        let mut engine = Engine::with_policy(program, setup.types, policy, strategy.inline_scope());
        engine.enter(scope);
        engine
    }

    pub(crate) fn with_policy(
        program: &'p Program,
        types: Types,
        policy: Box<dyn Policy>,
        inline_scope: InlineScope,
    ) -> Self {
        Engine {
            program,
            keys: Keys::new(program, types, policy.boxing()),
            evidence: policy.evidence(),
            policy,
            inline_scope,
            scope: Scope::Program,
            held_bodies: Default::default(),
            codes: Default::default(),
            data: Default::default(),
            regions: Default::default(),
            lowered: Default::default(),
            refusal: None,
            tested_evidence: Vec::new(),
            flow: OnceCell::new(),
            method_slots: OnceCell::new(),
            cached_primitives: OnceCell::new(),
            dictionary_slots: Default::default(),
            constant_evidence: Default::default(),
            instantiated: Default::default(),
            assigned: Default::default(),
            contents: Default::default(),
        }
    }

    pub fn entry(&mut self) -> Entry {
        if let Scope::Unit(_) = self.scope {
            return Entry::default();
        }
        let program = self.program;
        let mut root = |function| self.code(Code::Body(plain(function)));
        let mut entry = Entry {
            setup: None,
            main: program.main.map(&mut root),
            bench: program.bench.map(|bench| BenchEntry {
                function: root(bench.function),
                n: bench.n,
                expect: bench.expect,
            }),
        };
        // Which evidence is tested shows only when the bodies that test it are lowered.
        if program.functions.indices().any(|function| !self.policy.specialized(function).is_empty()) {
            self.lower_everything();
        }
        if !self.cached_primitives().is_empty() || !self.tested_evidence.is_empty() {
            entry.setup = Some(self.code(Code::Setup));
        }
        entry
    }

    /// Lowers all that the entry points reach before any inlining. The program must have finitely many bodies.
    pub fn lower_everything(&mut self) {
        let roots = reach::entry_points(self.program).map(|root| Symbol::Func(self.code(Code::Body(plain(root)))));
        let roots: Vec<Symbol> = roots.collect();
        monobox_ir::reachable(self, &roots, |_, _| ());
    }

    /// The functions that have been lowered so far.
    pub fn lowered(&self) -> impl Iterator<Item = &Code> {
        self.lowered.iter().map(|&function| self.code_of(function))
    }

    /// The functions of which some instance may be reached.
    pub fn reached_functions(&self) -> impl Iterator<Item = FnId> {
        self.flow().functions.iter().copied()
    }

    /// The program's types, and those derived from them. The table only grows.
    pub fn types(&mut self) -> &mut Types {
        &mut self.keys.types
    }

    pub fn code_of(&self, function: FuncId) -> &Code {
        &self.codes[function.index()]
    }

    pub fn datum_of(&self, data: DataId) -> &Datum {
        &self.data[data.index()]
    }

    pub(crate) fn code(&mut self, code: Code) -> FuncId {
        FuncId::new(self.codes.insert_full(code).0)
    }

    pub(crate) fn datum(&mut self, datum: Datum) -> DataId {
        DataId::new(self.data.insert_full(datum).0)
    }

    pub(crate) fn region(&mut self, storage: Storage) -> Region {
        Region::Mutable { family: self.regions.insert_full(storage).0 as u32, part: 0 }
    }

    pub(crate) fn owner(&self, key: Ty) -> Owner {
        if self.evidence == Evidence::None { Owner::Exact(key) } else { Owner::Constructor(self.keys.types.head(key)) }
    }

    /// The body that serves an instance.
    pub(crate) fn body_of(&mut self, instance: &Instance) -> Instance {
        Instance { function: instance.function, args: self.policy.key(&mut self.keys, instance) }
    }

    pub(crate) fn flow(&self) -> &Flow<'p> {
        self.flow.get_or_init(|| Flow::new(self.program))
    }

    pub(crate) fn assigned(&mut self, function: FnId) -> Rc<Assigned> {
        let body = body::tree_of(self.program, function);
        self.assigned.entry(function).or_insert_with(|| Rc::new(Assigned::new(body))).clone()
    }

    pub(crate) fn words(&mut self, data: DataId) -> Vec<Word> {
        let address = |data| Word::Address(Symbol::Data(data));
        match self.datum_of(data).clone() {
            Datum::Text(text) => {
                let str = self.keys.types.leaf(Head::Str);
                let head = [address(self.header(str)), Word::Int(text.len() as u64)];
                let pack = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
                head.into_iter().chain(text.as_bytes().chunks(8).map(pack).map(Word::Int)).collect()
            }
            Datum::Static(id, _) => vec![Word::Int(self.program.statics[id].bits)],
            Datum::Descriptor(descriptor) => descriptor.words().map(Word::Int).to_vec(),
            Datum::Header(key) => self.header_words(key),
            Datum::MethodSlot(of, method) => vec![Word::Int(self.method_slots().word((of, method)) as u64)],
            Datum::EmptyBox(header) => vec![address(header)],
            Datum::BoxCache(prim) => vec![Word::Int(0); 2 * cached_range(prim).1 as usize],
            Datum::Closure(header, entries) => {
                let entries =
                    entries.iter().map(|entry| entry.map_or(Word::Int(0), |f| Word::Address(Symbol::Func(f))));
                std::iter::once(address(header)).chain(entries).collect()
            }
            Datum::Dictionary(instance) => self.dictionary_words(&instance),
            Datum::Leaf(scalar) => Engine::leaf_words(scalar),
            Datum::TypePattern(constructor) => self.type_pattern_words(constructor),
            Datum::ClosurePattern { captures, start } => Engine::closure_pattern_words(captures, start),
            Datum::TablePattern(owner) => self.table_pattern_words(owner),
            Datum::Instantiated(pattern, arguments) => match self.instantiated_words(pattern, &arguments) {
                Some(words) => words.to_vec(),
                None => {
                    let refusal = Refusal::ValueSize(self.pattern_name(self.datum_of(pattern)));
                    self.refusal.get_or_insert(refusal);
                    Vec::new()
                }
            },
            Datum::Seeds(seeds) => self.seed_words(&seeds),
        }
    }
}

impl Source for Engine<'_> {
    fn name(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Func(function) => self.code_name(self.code_of(function)),
            Symbol::Data(data) => self.datum_name(self.datum_of(data)),
        }
    }

    fn signature(&mut self, function: FuncId) -> Signature {
        let code = self.code_of(function).clone();
        let (convention, hidden) = body::interface(self, &code);
        convention.signature(&hidden)
    }

    fn body(&mut self, function: FuncId) -> Option<Function> {
        if self.placement(Symbol::Func(function)) == Placement::Imported {
            return None;
        }
        let code = self.code_of(function).clone();
        self.lowered.insert(function);
        Some(body::lower(self, &code))
    }

    fn data(&mut self, data: DataId) -> Option<Arc<Data>> {
        if let Some(known) = self.contents.get(&data) {
            return Some(known.clone());
        }
        if self.placement(Symbol::Data(data)) == Placement::Imported {
            return None;
        }
        let kind = match self.datum_of(data) {
            // The optimizer must not read what the linker may replace.
            Datum::Dictionary(instance) if self.is_replaceable(instance.function) => DataKind::Variable,
            Datum::Static(..) | Datum::BoxCache(_) => DataKind::Variable,
            Datum::Text(_) | Datum::EmptyBox(_) | Datum::Closure(..) => DataKind::Object,
            _ => DataKind::Metadata,
        };
        let contents = Arc::new(Data { kind, words: self.words(data) });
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
            self.placement(Symbol::Func(callee)) == Placement::Imported || self.is_bound_late(self.code_of(callee));
        match (self.inline_scope, attribute) {
            _ if is_unknown => Inlining::Forbidden,
            (InlineScope::Nothing, _) | (_, Inline::Never) => Inlining::Forbidden,
            (_, Inline::Always) => Inlining::Requested,
            (InlineScope::Unit, _) if unit(caller) != unit(callee) => Inlining::Forbidden,
            _ => Inlining::Allowed,
        }
    }

    fn instantiate(&mut self, pattern: DataId, arguments: &[DataId]) -> Option<DataId> {
        self.instantiated_words(pattern, arguments)?;
        Some(self.datum(Datum::Instantiated(pattern, arguments.to_vec())))
    }
}
