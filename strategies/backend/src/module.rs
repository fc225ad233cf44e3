//! Fetches and compiles all that some roots reach.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use itertools::Itertools;
use monobox_ir::{Data, DataId, Entry, FuncId, Function, Source, Symbol, Word};
use monobox_runtime::Clock;
use monobox_runtime::abi::Program;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Code, Failure, Generated, Generator};
use crate::fold::Folding;
use crate::target::{self, FUNCTION_ALIGNMENT};
use crate::{Error, HeapOptions, Options};

/// One thread fetches, and cannot keep more than these busy.
const MAX_HELPERS: usize = 4;
/// How many fetched functions may wait for each.
const WAITING_PER_HELPER: usize = 128;

/// Compiled functions and data that have not been given addresses or names.
pub struct Module {
    /// Each comes after those that it refers to, recursion apart.
    pub(crate) functions: Vec<(FuncId, Code)>,
    pub(crate) data: Vec<(DataId, Arc<Data>)>,
    pub(crate) options: Options,
    imported: Vec<Symbol>,
    /// This and the next are CPU time of the calling thread.
    pub fetch_time: Duration,
    pub codegen_time: Duration,
}

impl Module {
    pub fn defined(&self) -> impl Iterator<Item = Symbol> {
        let functions = self.functions.iter().map(|(function, _)| Symbol::Func(*function));
        functions.chain(self.data.iter().map(|(data, _)| Symbol::Data(*data)))
    }

    /// The bytes of each function that is not folded into another, in a whole program.
    pub fn function_sizes(&self) -> Vec<(FuncId, u64)> {
        let kept = Folding::new(self, |_| true).kept_functions(self);
        kept.into_iter().map(|(function, code)| (*function, code.size())).collect()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The layout is decided when the module is written or loaded, so it can change without compiling again.
    pub fn with_layout(mut self, seed: Option<u64>) -> Module {
        self.options.layout_seed = seed;
        self
    }

    /// What the roots reach and the source leaves to other objects.
    pub fn imported(&self) -> &[Symbol] {
        &self.imported
    }
}

/// The functions that the runtime may call.
pub fn roots(entry: Entry) -> Vec<Symbol> {
    entry_functions(entry).into_iter().flatten().map(Symbol::Func).collect()
}

/// In the order of [`Program`]'s first fields.
pub(crate) fn entry_functions(entry: Entry) -> [Option<FuncId>; 4] {
    [entry.setup, entry.main, entry.bench.map(|bench| bench.function), entry.bench.and_then(|bench| bench.make_input)]
}

pub(crate) fn program(entry: Entry, heap: HeapOptions, [setup, main, bench, make_input]: [usize; 4]) -> Program {
    let (n, expect) = entry.bench.map_or((0, None), |bench| (bench.n, bench.expect));
    Program { setup, main, bench, make_input, n, expect: expect.unwrap_or(0), has_expect: expect.is_some(), heap }
}

/// Each function is compiled as soon as it is fetched, so that few are held as IR at a time.
pub fn compile(source: &mut dyn Source, roots: &[Symbol], options: &Options) -> Result<Module, Error> {
    compile_by(source, roots, options, |body, generate| generate(&body))
}

/// Generates the code of a body.
pub(crate) type Generate<'a> = &'a mut dyn FnMut(&Function) -> Result<Code, Failure>;

/// `code_for` has the last word on each body's code, and may be called on any thread.
pub(crate) fn compile_by(
    source: &mut dyn Source,
    roots: &[Symbol],
    options: &Options,
    code_for: impl Fn(Function, Generate) -> Result<Code, Failure> + Sync,
) -> Result<Module, Error> {
    let isa = target::isa(options)?;
    let generate = |generator: &mut Generator, (function, body): (FuncId, Function)| {
        let mut generate = |body: &_| generator.generate(function, body, &*isa, options).map(Generated::into_code);
        (function, code_for(body, &mut generate))
    };
    let start = Clock::Cpu.nanoseconds();
    let mut codegen_ns = 0;
    let mut results = FxHashMap::default();
    // Fetching is the longest chain of work, so its thread keeps a core to itself, and generates only what no helper takes.
    let helpers = if options.parallel { spare_cores().min(MAX_HELPERS) } else { 0 };
    let (sender, receiver) = crossbeam_channel::bounded(helpers * WAITING_PER_HELPER);
    let Reached { functions, data, imported } = thread::scope(|scope| {
        let help = || {
            let mut generator = Generator::new();
            receiver.iter().map(|job| generate(&mut generator, job)).collect_vec()
        };
        let threads = (0..helpers).map(|_| scope.spawn(help)).collect_vec();
        let mut generator = Generator::new();
        let mut generate_here = |job| {
            let before = Clock::Cpu.nanoseconds();
            results.extend([generate(&mut generator, job)]);
            codegen_ns += Clock::Cpu.nanoseconds() - before;
        };
        let reached = reach(source, roots, |function, body| {
            sender.try_send((function, body)).unwrap_or_else(|full| generate_here(full.into_inner()));
        });
        drop(sender);
        receiver.iter().for_each(generate_here);
        results.extend(threads.into_iter().flat_map(|it| it.join().expect("Cranelift does not panic")));
        reached
    });
    let fetch_ns = Clock::Cpu.nanoseconds() - start - codegen_ns;
    let checked = functions.into_iter().map(|function| {
        let code = results.remove(&function).expect("each function was compiled");
        Ok((function, name_failure(code, function, source)?))
    });
    Ok(Module {
        functions: checked.collect::<Result<_, Error>>()?,
        data,
        options: options.clone(),
        imported,
        fetch_time: Duration::from_nanos(fetch_ns),
        codegen_time: Duration::from_nanos(codegen_ns),
    })
}

fn spare_cores() -> usize {
    thread::available_parallelism().map_or(0, |cores| cores.get() - 1)
}

pub(crate) fn name_failure<T>(result: Result<T, Failure>, function: FuncId, source: &dyn Source) -> Result<T, Error> {
    result.map_err(|failure| {
        let function = source.name(Symbol::Func(function));
        match failure {
            Failure::Limit(limit) => Error::Limit { function, limit },
            Failure::Codegen(cause) => Error::Codegen { function, cause },
        }
    })
}

#[derive(Default)]
pub(crate) struct Reached {
    pub functions: Vec<FuncId>,
    data: Vec<(DataId, Arc<Data>)>,
    imported: Vec<Symbol>,
}

/// Depth first. `take` gets each body as it is fetched. A function is listed once all that it refers to has been.
pub(crate) fn reach(source: &mut dyn Source, roots: &[Symbol], mut take: impl FnMut(FuncId, Function)) -> Reached {
    enum Step {
        Visit(Symbol),
        List(FuncId),
    }
    let mut reached = Reached::default();
    let mut seen = FxHashSet::default();
    let mut steps: Vec<_> = roots.iter().copied().map(Step::Visit).collect();
    while let Some(step) = steps.pop() {
        match step {
            Step::List(function) => reached.functions.push(function),
            Step::Visit(symbol) if !seen.insert(symbol) => {}
            Step::Visit(symbol @ Symbol::Func(function)) => match source.body(function) {
                Some(body) => {
                    steps.push(Step::List(function));
                    steps.extend(body.symbols().filter(|it| !seen.contains(it)).map(Step::Visit));
                    take(function, body);
                }
                None => reached.imported.push(symbol),
            },
            Step::Visit(symbol @ Symbol::Data(id)) => match source.data(id) {
                Some(data) => {
                    steps.extend(addresses(&data).map(|(_, symbol)| Step::Visit(symbol)));
                    reached.data.push((id, data));
                }
                None => reached.imported.push(symbol),
            },
        }
    }
    reached
}

/// Each address in the data, lazy or not, with its offset.
pub(crate) fn addresses(data: &Data) -> impl Iterator<Item = (u32, Symbol)> {
    data.words.iter().zip((0..).step_by(8)).filter_map(|(word, offset)| match word {
        Word::Int(_) => None,
        Word::Address(symbol) | Word::Lazy(symbol) => Some((offset, *symbol)),
    })
}

/// The data's bytes, with zeros for the addresses.
pub(crate) fn plain_bytes(data: &Data) -> Vec<u8> {
    let words = data.words.iter().map(|word| if let Word::Int(bits) = word { *bits } else { 0 });
    let mut bytes: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
    // Even empty data has an address of its own.
    bytes.resize(bytes.len().max(8), 0);
    bytes
}

/// Decides where functions go, since that alone can move a time by a third.
pub(crate) struct Placement {
    random: Option<ChaCha8Rng>,
    filler: u8,
}

impl Placement {
    pub fn new(options: &Options) -> Placement {
        Placement { random: options.layout_seed.map(ChaCha8Rng::seed_from_u64), filler: options.target.filler() }
    }

    pub fn shuffle<T>(&mut self, functions: &mut [T]) {
        if let Some(random) = &mut self.random {
            functions.shuffle(random);
        }
    }

    /// What to put before the next function.
    pub fn gap(&mut self) -> Vec<u8> {
        let steps = self.random.as_mut().map_or(0, |random| random.random_range(0..8));
        vec![self.filler; steps * FUNCTION_ALIGNMENT as usize]
    }
}
