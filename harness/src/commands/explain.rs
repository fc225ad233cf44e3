//! `monobox explain`.

use monobox_reports::Options;

use super::args::RunArgs;
use crate::Outcome;
use crate::session::{Session, plan, waterfall};
use crate::source::SourceArgs;

const EXAMPLES: &str = "\
Examples:
  monobox explain sorting                      From mono to erased
  monobox explain mine.gen -s shape,witness --precision 2%";

/// Measure the way from one strategy to another, one coordinate at a time
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// From A to B; each generic's instances, bodies and bytes are counted under all that are named [default: all]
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
    let ours: Vec<_> = plan.strategies.iter().filter_map(|strategy| strategy.name.parse().ok()).collect();
    workload.waterfall = waterfall::between(&ours, &workload)?;
    plan::set_workloads(&mut plan, vec![workload])?;
    Session::run(plan, &args.run.out.folder)
}
