//! `monobox build`.

use std::path::PathBuf;

use monobox_pipeline::{self as pipeline, Strategy, Threads};

use crate::Outcome;
use crate::measure::worker::write_build;
use crate::source::SourceArgs;

const EXAMPLES: &str = "\
Examples:
  monobox build mine.gen -s erased -o mine && ./mine
  ./mine 1000 50                  Call the bench function 50 times with n = 1000
  monobox build mine.gen -c -o mine.o";

/// Write an executable, or its object file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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
}

pub fn run(args: Args) -> Outcome {
    let loaded = args.source.load()?;
    loaded.check_output(&args.output)?;
    write_build(&pipeline::compile(&loaded.program, &args.strategy, Threads::All)?, !args.object_only, &args.output)
}
