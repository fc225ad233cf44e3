//! What a worker process of ours does. Each does one task and ends, so nothing carries over between samples.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use monobox_lang::interp::{Interpreter, Stop};
use monobox_lang::tree::Program;
use monobox_pipeline::{self as pipeline, Action, Compiled, RunOptions, Strategy, Threads};
use monobox_reports::{GenericUse, Metric, Source};
use serde::{Deserialize, Serialize};

use super::checksum::Reference;
use super::entrant::Figures;
use super::toolchain::Rejection;
use super::{clock, listings, same_code};
use crate::{Outcome, bundle, files};

/// The interpreter takes about a second for this many.
const REFERENCE_STEPS: u64 = 50_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    /// Replies with the interpreter's [`Reference`].
    Reference,
    /// Replies with the counts of the first call, or a [`Rejection`]. The checksum is printed.
    Survey { strategy: String, takes_census: bool },
    /// Replies with the sizes, and one sample of the time of each phase.
    TimeBuild { strategy: String, links: bool },
    /// Writes an object or an executable, as `monobox build` does.
    Build { strategy: String, links: bool },
    /// Acts as `EXE --serve N`.
    Serve { strategy: String, layout_seed: u64 },
    /// Replies with a hash that is equal where the code is.
    Fingerprint { strategy: String },
    /// Replies with the explorer's listings.
    List { strategy: String },
}

impl Task {
    /// The reply, or what is built, goes to `output`.
    pub fn perform(&self, sources: &[Source], n: i64, output: &Path) -> Outcome {
        let (program, front_end) = clock::time(|| bundle::check(sources));
        let program = &program?;
        let parse = |name: &str| name.parse::<Strategy>();
        match self {
            Task::Reference => reply(output, reference(program, n)),
            Task::Survey { strategy, takes_census } => {
                wait_for_guard()?;
                reply(output, survey(program, &parse(strategy)?, n, *takes_census).map_err(rejection))
            }
            Task::TimeBuild { strategy, links } => {
                reply(output, time_build(program, &parse(strategy)?, n, front_end, *links)?)
            }
            Task::Build { strategy, links } => {
                write_build(&pipeline::compile(program, &parse(strategy)?, Threads::All)?, *links, output)
            }
            Task::Serve { strategy, layout_seed } => {
                let options = RunOptions { layout_seed: Some(*layout_seed), ..RunOptions::default() };
                Ok(pipeline::run(program, &parse(strategy)?, Action::Serve { n }, &options)?.exit_code.into())
            }
            Task::Fingerprint { strategy } => {
                wait_for_guard()?;
                reply(output, same_code::fingerprint(program, &parse(strategy)?, n)?)
            }
            Task::List { strategy } => reply(output, listings::bodies(program, &parse(strategy)?)?),
        }
    }
}

/// The program may never end, so it starts only after a line, by when the guard knows of this process.
fn wait_for_guard() -> Result<()> {
    std::io::stdin().lines().next().context("the sampler is gone")??;
    Ok(())
}

fn reply(output: &Path, reply: impl Serialize) -> Outcome {
    files::write(output, serde_json::to_vec(&reply)?)?;
    Ok(ExitCode::SUCCESS)
}

/// Writes the executable, or unless `links` the object.
pub fn write_build(compiled: &Compiled, links: bool, output: &Path) -> Outcome {
    match links {
        true => files::write_executable(output, &pipeline::executable(compiled)?)?,
        false => files::write(output, &compiled.bytes)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn rejection(error: pipeline::Error) -> Rejection {
    match error {
        pipeline::Error::Refused { .. } => Rejection::Refused(error.to_string()),
        _ => Rejection::Failed(error.to_string()),
    }
}

fn reference(program: &Program, n: i64) -> Reference {
    match Interpreter::new(program, std::io::sink()).with_budget(REFERENCE_STEPS).call_bench(n) {
        Ok(checksum) => Reference::Checksum(checksum),
        // When the stack or the heap runs out is up to the strategy.
        Err(Stop::Panic(cause)) if !matches!(&*cause, "stack overflow" | "out of memory") => Reference::Panic(cause),
        Err(_) => Reference::Unknown,
    }
}

fn survey(program: &Program, strategy: &Strategy, n: i64, takes_census: bool) -> Result<Figures, pipeline::Error> {
    let generics = match takes_census.then(|| pipeline::census(program, strategy)) {
        None | Some(Err(pipeline::Error::Endless { .. })) => Vec::new(),
        Some(census) => census?.generics,
    };
    // A checksum that misses `expect` is the sampler's to report, so the exit code is not looked at.
    let options = RunOptions { count: true, ..RunOptions::default() };
    let outcome = pipeline::run(program, strategy, Action::Bench { n }, &options)?;
    let generics = generics.into_iter().map(|generic| GenericUse {
        name: generic.name,
        instances: generic.instances,
        bodies: generic.bodies,
        bytes: generic.bytes,
    });
    Ok(Figures { exact: counts(&outcome), generics: generics.collect(), ..Figures::default() })
}

/// The exact figures of a run.
pub fn counts(pipeline::Outcome { stats, bodies, .. }: &pipeline::Outcome) -> Vec<(Metric, u64)> {
    let counted = [
        (Metric::Allocations, stats.counts.allocations),
        (Metric::AllocatedBytes, stats.counts.allocated_bytes),
        (Metric::Boxes, stats.counts.boxes),
        (Metric::Casts, stats.counts.casts),
        (Metric::IndirectCalls, stats.counts.indirect_calls),
        (Metric::Lookups, stats.counts.lookups),
        (Metric::Collections, stats.collections),
        (Metric::PeakHeap, stats.peak_heap),
    ];
    bodies.map(|bodies| (Metric::Bodies, bodies)).into_iter().chain(counted).collect()
}

fn time_build(program: &Program, strategy: &Strategy, n: i64, front_end: Duration, links: bool) -> Result<Figures> {
    let (compiled, back_end) = clock::time(|| pipeline::compile(program, strategy, Threads::One));
    let compiled = compiled?;
    let mut total = front_end + back_end + compiled.child_time;
    let mut figures = Figures::default();
    figures.add_time(Metric::FrontEndTime, front_end);
    for &(phase, time) in &compiled.phases {
        figures.add_time(Metric::of_phase(phase).with_context(|| format!("`{phase}` has no metric"))?, time);
    }
    let mut late_bytes = None;
    if strategy.is_ahead_of_time() {
        if links {
            time_link(&compiled, &mut figures);
        }
    } else {
        // An image is not linked, and the line that starts it is left out since it names a path.
        figures.exact.push((Metric::FileSize, compiled.bytes.len() as u64));
        let stats = pipeline::run(program, strategy, Action::Bench { n }, &RunOptions::default())?.stats;
        let late = Duration::from_nanos(stats.late_compile_ns);
        figures.add_time(Metric::LateCompileTime, late);
        total += late;
        late_bytes = Some(stats.late_compiled_bytes);
    }
    figures.add_time(Metric::CompileTime, total);
    figures.add_sizes(compiled.sizes.code, compiled.sizes.metadata, compiled.sizes.data, late_bytes);
    Ok(figures)
}

/// Workers compile in memory, so a machine without a linker can still measure all else.
fn time_link(compiled: &Compiled, figures: &mut Figures) {
    let (executable, time) = clock::time(|| pipeline::executable(compiled));
    match executable {
        Ok(executable) => {
            figures.add_time(Metric::LinkTime, time);
            figures.exact.push((Metric::FileSize, executable.len() as u64));
        }
        Err(error) => figures.warnings.push(format!("there is no link time or file size: {error}")),
    }
}
