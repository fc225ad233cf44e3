//! `monobox build`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use monobox_pipeline::separate::Compiler;
use monobox_pipeline::{self as pipeline, Strategy, Threads};

use crate::measure::worker::write_build;
use crate::separate::{ModeArgs, VerboseArgs, write_sources};
use crate::source::{SourceArgs, suite_workload};
use crate::{Outcome, files};

const EXAMPLES: &str = "\
Examples:
  monobox build mine.gen -s erased -o mine && ./mine
  ./mine 1000 50                  Call the bench function 50 times with n = 1000
  monobox build mine.gen -c -o mine.o
  monobox build app.gen --incremental objects -o app";

/// Write an executable, or its object file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("mode", |mode| mode.requires("incremental")))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// A strategy or a variant
    #[arg(short, long, default_value = "mono")]
    strategy: Strategy,
    /// Write the object file, and do not link
    #[arg(short = 'c')]
    object_only: bool,
    /// The file to write
    #[arg(short, long, value_name = "EXE", value_hint = clap::ValueHint::FilePath)]
    output: PathBuf,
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
    let loaded = args.source.load()?;
    loaded.check_output(&args.output)?;
    write_build(&pipeline::compile(&loaded.program, &args.strategy, Threads::All)?, !args.object_only, &args.output)
}

fn build_incrementally(args: &Args, folder: &Path) -> Outcome {
    let host = args.verbose.host();
    let compiler = Compiler::new(&host, &args.strategy, Threads::All)?;
    // The prelinker reads sources from files.
    let written = suite_workload(&args.source.file).map(|it| write_sources(&it, &folder.join("suite"))).transpose()?;
    let loaded = args.source.include.load(written.as_ref().unwrap_or(&args.source.file), Default::default())?;
    loaded.check_output(&args.output)?;
    files::create_folder(folder)?;
    compiler.build(loaded.program, args.mode.settings(&args.strategy), folder, &args.output)?;
    Ok(ExitCode::SUCCESS)
}
