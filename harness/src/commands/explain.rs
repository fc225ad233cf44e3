//! `monobox explain`.

use monobox_reports::Options;

use super::args::RunArgs;
use crate::Outcome;
use crate::session::{Session, plan};
use crate::source::SourceArgs;

const EXAMPLES: &str = "\
Examples:
  monobox explain sorting
  monobox explain mine.gen -s mono,erased --precision 2%";

/// Show where erasure's overhead comes from, and what each strategy makes of each generic function
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The strategies whose instances, bodies and bytes are counted [default: all]
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    strategies: Vec<String>,
    /// The argument of the bench function, instead of its own
    #[arg(short, allow_negative_numbers = true)]
    n: Option<i64>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> Outcome {
    let options = Options { n: args.n, ..args.run.sampling.options() };
    let mut plan = plan::new(&plan::or_default(&args.strategies, &[plan::ALL]), options)?;
    let mut workload = plan::named_workload(&args.source.file, &args.source.include, args.n)?;
    workload.waterfall = plan::waterfall();
    plan::set_workloads(&mut plan, vec![workload])?;
    Session::run(plan, &args.run.out.folder)
}
