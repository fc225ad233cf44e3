//! `monobox link`.

use std::path::PathBuf;
use std::process::ExitCode;

use monobox_pipeline::separate;

use super::args::OutputArgs;
use crate::separate::{RequestArgs, VerboseArgs, check_executable_name};
use crate::{Outcome, files};

const EXAMPLES: &str = "\
Examples:
  monobox link out/app.o out/lib.o -o app
  monobox link -v app.o libshapes.a -o app";

/// Link compiled units into an executable
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Objects and static libraries, in any order; standard units are found without being named
    #[arg(required = true, value_name = "OBJECT", value_hint = clap::ValueHint::FilePath)]
    objects: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    requests: RequestArgs,
    #[command(flatten)]
    verbose: VerboseArgs,
}

pub fn run(args: Args) -> Outcome {
    files::check_output(&args.objects, &args.output.path)?;
    check_executable_name(&args.output.path)?;
    let executable = separate::link(&args.verbose.host(), &args.objects, args.requests.etr_file)?;
    files::write_executable(&args.output.path, &executable)?;
    Ok(ExitCode::SUCCESS)
}
