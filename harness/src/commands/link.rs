//! `monobox link`.

use std::path::PathBuf;
use std::process::ExitCode;

use monobox_pipeline::separate;

use crate::separate::{RequestArgs, VerboseArgs};
use crate::{Outcome, exit, files};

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
    /// The file to write
    #[arg(short, long, value_name = "EXE", value_hint = clap::ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    requests: RequestArgs,
    #[command(flatten)]
    verbose: VerboseArgs,
}

pub fn run(args: Args) -> Outcome {
    if args.output.extension().is_some_and(|it| it == "gen" || it == "geni") {
        return Err(exit::usage(format_args!("the output {} would take the place of a unit", args.output.display())));
    }
    files::check_output(&args.objects, &args.output)?;
    separate::link(&args.verbose.host(), &args.objects, args.requests.etr_file, &args.output)?;
    Ok(ExitCode::SUCCESS)
}
