//! One timed compile, inside a worker.

use std::time::Duration;

use anyhow::{Context, Result};
use monobox_lang::tree::Program;
use monobox_pipeline::{self as pipeline, Action, Compiled, RunOptions, Strategy, Threads};
use monobox_reports::Metric;

use super::entrant::Figures;
use super::{clock, process};
use crate::os;

pub fn time_build(program: &Program, strategy: &Strategy, n: i64, front_end: Duration, links: bool) -> Result<Figures> {
    let (compiled, back_end) = clock::time(|| pipeline::compile(program, strategy, Threads::One));
    let compiled = compiled?;
    let memory = peak_memory();
    let late = (!strategy.is_ahead_of_time())
        .then(|| pipeline::run(program, strategy, Action::Bench { n }, &RunOptions::default()))
        .transpose()?;
    let mut figures = figures_of(&compiled, (front_end, back_end), late.map(|outcome| outcome.stats))?;
    figures.samples.extend(memory);
    if links && strategy.is_ahead_of_time() {
        time_link(&compiled, &mut figures);
    }
    Ok(figures)
}

/// The most that this process has held so far, or a training run of its if that held more.
pub fn peak_memory() -> Option<(Metric, f64)> {
    let own = process::peak_memory(std::process::id())?;
    Some((Metric::CompileMemory, own.max(os::children_peak_memory()) as f64))
}

/// The times and sizes. `late` is of the first call of an image.
pub fn figures_of(
    compiled: &Compiled,
    (front_end, back_end): (Duration, Duration),
    late: Option<pipeline::Stats>,
) -> Result<Figures> {
    let mut total = front_end + back_end;
    let mut figures = Figures::default();
    figures.add_time(Metric::FrontEndTime, front_end);
    for &(phase, time) in &compiled.phases {
        figures.add_time(Metric::of_phase(phase).with_context(|| format!("`{phase}` has no metric"))?, time);
    }
    if let Some(stats) = &late {
        // An image is not linked, and the line that starts it is left out since it names a path.
        figures.exact.push((Metric::FileSize, compiled.bytes.len() as u64));
        let time = Duration::from_nanos(stats.late_compile_ns);
        figures.add_time(Metric::LateCompileTime, time);
        total += time;
    }
    figures.add_time(Metric::CompileTime, total);
    let late_bytes = late.map(|stats| stats.late_compiled_bytes);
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
