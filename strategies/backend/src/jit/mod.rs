//! Compiles a program into this process's memory, and runs it.
#![allow(unsafe_code, reason = "this is where compiled code is loaded, patched and called")]

mod arena;
mod child;
mod image;
mod lazy;
mod sampling;
mod tools;
mod usage;

use std::sync::atomic::{AtomicBool, Ordering};

use monobox_ir::{Entry, Source, Symbol};
use monobox_runtime::Clock;

pub use self::child::{Child, ChildTimes, Counters};
use self::image::Image;
use self::lazy::LazyLoader;
use self::sampling::Timer;
pub use self::usage::{CodeUsage, Usage};
use crate::fold::Folding;
use crate::module::{Placement, addresses, entry_functions, plain_bytes, program};
use crate::{Action, Error, Module, Options, Outcome};

pub enum Loading {
    /// Everything has been compiled.
    Eager(Module),
    /// Each function is fetched at its first call, and the target of a lazy word when it is first read.
    /// If the source then has no answer, the program panics with `out of memory`.
    Lazy,
}

/// Runs the program, whose output goes straight to standard output. A Gen panic ends the process.
pub fn run(
    source: &mut dyn Source,
    entry: Entry,
    loading: Loading,
    action: Action,
    options: &Options,
) -> Result<Outcome, Error> {
    Ok(run_sampled_if(false, source, entry, loading, action, options)?.0)
}

/// As [`run`], of code with [origins](Options::origins). If it has a [tally](Options::tally), this gives the counts.
/// Otherwise it samples the run, for which the process must have only one thread.
pub fn profile(
    source: &mut dyn Source,
    entry: Entry,
    loading: Loading,
    action: Action,
    options: &Options,
) -> Result<(Outcome, Usage), Error> {
    run_sampled_if(options.tally.is_none(), source, entry, loading, action, options)
}

fn run_sampled_if(
    is_sampled: bool,
    source: &mut dyn Source,
    entry: Entry,
    loading: Loading,
    action: Action,
    options: &Options,
) -> Result<(Outcome, Usage), Error> {
    static HAS_RUN: AtomicBool = AtomicBool::new(false);
    if HAS_RUN.swap(true, Ordering::Relaxed) {
        return Err(Error::SecondRun);
    }
    // SAFETY: `profile` asks for one thread, and the program runs next.
    let timer_for = |image: &Image| is_sampled.then(|| unsafe { Timer::start(image.code_range.clone()) }).transpose();
    let start = |functions, resolver: &mut dyn FnMut(usize) -> Option<usize>| {
        // SAFETY: this crate compiled the code and registered its stack maps, and nothing has run before.
        unsafe { monobox_runtime::run(&program(entry, options.heap, functions), action, resolver) }
    };
    if let Loading::Eager(module) = loading {
        if let Some(&symbol) = module.imported().first() {
            return Err(Error::Undefined(source.name(symbol)));
        }
        let image = load(&module, source, options)?;
        let timer = timer_for(&image).map_err(Error::Timer)?;
        let outcome = start(entry_addresses(entry, |symbol| Ok(image.address(symbol)))?, &mut |_| None);
        return Ok((outcome, usage(&image, timer, options)?));
    }
    let mut loader = LazyLoader::new(source, options)?;
    let timer = timer_for(&loader.image).map_err(Error::Timer)?;
    let mut late_compile_ns = 0;
    let mut outcome = start(entry_addresses(entry, |symbol| loader.address(symbol))?, &mut |word| {
        let before = Clock::Cpu.nanoseconds();
        let address = loader.resolve(word);
        late_compile_ns += Clock::Cpu.nanoseconds() - before;
        if let Err(error @ (Error::Codegen { .. } | Error::Limit { .. })) = &address {
            eprintln!("error: {error}");
        }
        address.ok()
    });
    (outcome.stats.late_compile_ns, outcome.stats.late_compiled_bytes) = (late_compile_ns, loader.bytes);
    Ok((outcome, usage(&loader.image, timer, options)?))
}

fn usage(image: &Image, timer: Option<Timer>, options: &Options) -> Result<Usage, Error> {
    let places = image.places.as_deref().unwrap_or_default();
    let Some(timer) = timer else {
        return Ok(options.tally.map(|tally| Usage::counted(places, tally)).unwrap_or_default());
    };
    Ok(Usage::sampled(places, timer.stop().map_err(Error::Timer)?))
}

fn entry_addresses(entry: Entry, mut find: impl FnMut(Symbol) -> Result<usize, Error>) -> Result<[usize; 4], Error> {
    let [setup, main, bench, make_input] =
        entry_functions(entry).map(|it| it.map_or(Ok(0), |it| find(Symbol::Func(it))));
    Ok([setup?, main?, bench?, make_input?])
}

fn load(module: &Module, source: &dyn Source, options: &Options) -> Result<Image, Error> {
    let mut image = Image::new(options)?;
    let folding = Folding::new(module, |_| true);
    for &(function, _) in &module.functions {
        image.alias(function, folding.kept(function))?;
    }
    let mut functions = folding.kept_functions(module);
    let mut placement = Placement::new(&module.options);
    placement.shuffle(&mut functions);
    for (function, code) in functions {
        image.skip(&placement.gap())?;
        image.load_function(*function, code)?;
    }
    for (id, data) in &module.data {
        image.load_data(*id, plain_bytes(data), addresses(data))?;
    }
    image.finish(source)?;
    Ok(image)
}
