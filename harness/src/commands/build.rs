//! `monobox build`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use monobox_pipeline::separate::Compiler;
use monobox_pipeline::{Compilation, Threads};

use super::args::{OutputArgs, StrategyArgs, TargetArgs};
use crate::measure::worker::build_before_exit;
use crate::separate::{ModeArgs, VerboseArgs, check_executable_name, write_sources};
use crate::source::{SourceArgs, suite_workload};
use crate::{Outcome, exit, files};

const EXAMPLES: &str = "\
Examples:
  monobox build mine.gen -s erased -o mine && ./mine
  ./mine 1000 50                  Call the bench function 50 times with n = 1000
  monobox build mine.gen -c -o mine.o
  monobox build mine.gen --target aarch64 -o mine
  monobox build app.gen --incremental objects -o app";

/// Write an executable, or its object file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("mode", |mode| mode.requires("incremental")))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    strategy: StrategyArgs,
    #[command(flatten)]
    target: TargetArgs,
    /// Write the object file, and do not link
    #[arg(short = 'c')]
    object_only: bool,
    /// For perf and gdb: name functions as `emit` does, and add a table for unwinding; the code stays the same
    #[arg(short = 'g', conflicts_with = "incremental")]
    for_tools: bool,
    /// Make the program collect at every allocation
    #[arg(long, conflicts_with = "incremental")]
    gc_stress: bool,
    #[command(flatten)]
    output: OutputArgs,
    /// Compile unit by unit into this folder, and only the units that an edit affects
    #[arg(long, value_name = "DIR", conflicts_with = "object_only", value_hint = clap::ValueHint::DirPath)]
    incremental: Option<PathBuf>,
    #[command(flatten)]
    mode: ModeArgs,
    #[command(flatten)]
    verbose: VerboseArgs,
}

pub fn run(args: Args) -> Outcome {
    if let Some(folder) = &args.incremental {
        return build_incrementally(&args, folder);
    }
    if args.gc_stress && !args.strategy.chosen.is_ahead_of_time() {
        return Err(exit::usage("an image cannot be built with --gc-stress; use `monobox run --gc-stress`"));
    }
    let loaded = args.source.load()?;
    loaded.check_output(&args.output.path)?;
    let mut compilation = Compilation::for_target(&loaded.program, &args.strategy.chosen, args.target.processor)?;
    if args.for_tools {
        compilation.describe_for_tools();
    }
    compilation.gc_stress = args.gc_stress;
    build_before_exit(compilation, !args.object_only, &args.output.path)
}

fn build_incrementally(args: &Args, folder: &Path) -> Outcome {
    let host = args.verbose.host();
    let compiler = Compiler::new(&host, &args.strategy.chosen, Threads::All)?.for_target(args.target.processor);
    // The prelinker reads sources from files.
    let written = suite_workload(&args.source.file).map(|it| write_sources(&it, &folder.join("suite"))).transpose()?;
    let loaded = args.source.include.load(written.as_ref().unwrap_or(&args.source.file), Default::default())?;
    loaded.check_output(&args.output.path)?;
    check_executable_name(&args.output.path)?;
    files::create_folder(folder)?;
    let executable = compiler.build(loaded.program, args.mode.settings(&args.strategy.chosen), folder)?;
    files::write_executable(&args.output.path, &executable)?;
    Ok(ExitCode::SUCCESS)
}
