//! `monobox explore`.

use monobox_reports::Options;

use super::args::RunArgs;
use crate::Outcome;
use crate::session::{Session, exploration, plan};
use crate::source::SourceArgs;

const EXAMPLES: &str = "\
Examples:
  monobox explore sorting --quick
  monobox explore mine.gen --out space";

/// Measure a workload at every point of the design space, and show the points that no other beats
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The argument of the bench function, instead of its own
    #[arg(short, allow_negative_numbers = true)]
    n: Option<i64>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> Outcome {
    let workload = plan::named_workload(&args.source.file, &args.source.include, args.n)?;
    let plan = exploration::plan(workload, Options { n: args.n, ..args.run.sampling.options() })?;
    Session::run(plan, &args.run.out.folder)
}
