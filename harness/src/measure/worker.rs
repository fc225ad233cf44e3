//! What a worker process of ours does. Each does one task and ends, so nothing carries over between samples.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use monobox_lang::interp::{Interpreter, Stop};
use monobox_lang::tree::Program;
use monobox_pipeline::{self as pipeline, Action, Compilation, RunOptions, Strategy, Threads};
use monobox_reports::Source;
use serde::{Deserialize, Serialize};

use super::build_time::time_build;
use super::checksum::Reference;
use super::survey::Survey;
use super::toolchain::Rejection;
use super::{clock, edits, listings, profile};
use crate::{Outcome, bundle, files};

/// The interpreter takes about a second for this many.
const REFERENCE_STEPS: u64 = 50_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    /// Replies with the interpreter's [`Reference`].
    Reference,
    /// Replies with the counts of the first call, or a [`Rejection`]. The checksum is printed.
    Survey { strategy: String, survey: Survey },
    /// Replies with the sizes, and one sample of the time of each phase.
    TimeBuild { strategy: String, links: bool },
    /// Writes an object or an executable, as `monobox build` does.
    Build { strategy: String, links: bool },
    /// Replies with the times to rebuild after two edits, and leaves the last build as `executable`.
    TimeEdits { strategy: String, executable: PathBuf },
    /// Acts as `EXE --serve N`.
    Serve { strategy: String, layout_seed: u64 },
    /// The same, after it has replied with [`Entered`](profile::Entered) or a [`Rejection`].
    Race { strategy: String, sampling: Option<Duration> },
    /// Replies with the whole profile, or a [`Rejection`].
    Profile { strategy: String, sampling: Duration },
    /// Replies with the generic functions that ran.
    Specializable { strategy: String },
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
            Task::Survey { strategy, survey } => {
                wait_for_guard()?;
                reply(output, survey.perform(program, &parse(strategy)?, n, front_end).map_err(rejection))
            }
            Task::TimeBuild { strategy, links } => {
                reply(output, time_build(program, &parse(strategy)?, n, front_end, *links)?)
            }
            Task::Build { strategy, links } => {
                build_before_exit(Compilation::new(program, &parse(strategy)?)?, *links, output)
            }
            Task::TimeEdits { strategy, executable } => {
                reply(output, edits::time_rebuilds(program, &parse(strategy)?, executable)?)
            }
            Task::Serve { strategy, layout_seed } => {
                let options = RunOptions { layout_seed: Some(*layout_seed), ..RunOptions::default() };
                Ok(pipeline::run(program, &parse(strategy)?, Action::Serve { n }, &options)?.exit_code.into())
            }
            Task::Race { strategy, sampling } => race(program, &parse(strategy)?, n, *sampling, output),
            Task::Profile { strategy, sampling } => {
                wait_for_guard()?;
                let strategy = parse(strategy)?;
                let compilation = Compilation::for_profile(program, &strategy).map_err(Into::into);
                let profile =
                    compilation.and_then(|mut it| profile::whole(&mut it, program.bench.map(|_| n), *sampling));
                reply(output, profile.map_err(rejection))
            }
            Task::Specializable { strategy } => {
                wait_for_guard()?;
                reply(output, pipeline::specializable(program, &parse(strategy)?, n)?)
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

fn race(program: &Program, strategy: &Strategy, n: i64, sampling: Option<Duration>, output: &Path) -> Outcome {
    match profile::enter(program, strategy, n, sampling) {
        Ok((compilation, entered)) => {
            reply(output, Ok::<_, Rejection>(entered))?;
            Ok(compilation.run(Action::Serve { n }, &RunOptions::default())?.exit_code.into())
        }
        Err(error) => reply(output, Err::<(), _>(rejection(error))),
    }
}

/// Writes the executable, or unless `links` the object. The compiler's memory is left for the system to take back.
pub fn build_before_exit(compilation: Compilation, links: bool, output: &Path) -> Outcome {
    let compiled = &ManuallyDrop::new(compilation).compile(Threads::All, None)?;
    match links {
        true => files::write_executable(output, &pipeline::executable(compiled)?)?,
        false => files::write(output, &compiled.bytes)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn rejection(error: anyhow::Error) -> Rejection {
    match error.downcast_ref() {
        Some(pipeline::Error::Refused { .. }) => Rejection::Refused(error.to_string()),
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
