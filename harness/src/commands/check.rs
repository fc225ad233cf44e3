//! `monobox check`.

use std::process::ExitCode;

use monobox_lang::Options;

use crate::Outcome;
use crate::source::SourceArgs;

const EXAMPLES: &str = "\
Examples:
  monobox check mine.gen
  monobox check app.gen -I vendor
  monobox check shapes.gen --library";

/// Type-check a program
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Accept a unit that has neither `main` nor a bench function
    #[arg(long)]
    library: bool,
}

pub fn run(args: Args) -> Outcome {
    args.source.include.load(&args.source.file, Options { needs_entry: !args.library })?;
    Ok(ExitCode::SUCCESS)
}
