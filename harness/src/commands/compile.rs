//! `monobox compile`.

use std::path::PathBuf;
use std::process::ExitCode;

use monobox_pipeline::Threads;
use monobox_pipeline::separate::{Compiler, Request, Settings};

use super::args::{StrategyArgs, TargetArgs};
use crate::separate::{ModeArgs, RequestArgs, VerboseArgs, is_compiled};
use crate::source::IncludeArgs;
use crate::{Outcome, exit, files};

const EXAMPLES: &str = "\
Examples:
  monobox compile lib.gen -s erased --out-dir out
  monobox compile app.gen -s erased --out-dir out --root
  monobox compile app.gen --root -T linkonce -I vendor";

/// Compile one unit to UNIT.o and its interface, UNIT.geni
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The unit; those that it imports must be compiled first
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    strategy: StrategyArgs,
    #[command(flatten)]
    target: TargetArgs,
    /// This unit has the entry point
    #[arg(long)]
    root: bool,
    #[command(flatten)]
    mode: ModeArgs,
    /// Where the files go, and where interfaces are looked for before the -I folders
    #[arg(long, value_name = "DIR", default_value = ".", value_hint = clap::ValueHint::DirPath)]
    out_dir: PathBuf,
    #[command(flatten)]
    include: IncludeArgs,
    /// Read only the interfaces of imports, never their sources
    #[arg(long)]
    no_implicit_include: bool,
    #[command(flatten)]
    requests: RequestArgs,
    #[command(flatten)]
    verbose: VerboseArgs,
}

pub fn run(args: Args) -> Outcome {
    if is_compiled(&args.file) {
        return Err(exit::usage(format_args!("{} is an output of `compile`; name the source", args.file.display())));
    }
    let host = args.verbose.host();
    let compiler = Compiler::new(&host, &args.strategy.chosen, Threads::All)?.for_target(args.target.processor);
    let (implicit_include, requests) = (!args.no_implicit_include, args.requests.etr_file);
    let settings = Settings { implicit_include, requests, ..args.mode.settings(&args.strategy.chosen) };
    let request = Request { out: &args.out_dir, folders: args.include.existing_folders()?, settings };
    files::create_folder(request.out)?;
    compiler.compile(&args.file, args.root, request)?;
    Ok(ExitCode::SUCCESS)
}
