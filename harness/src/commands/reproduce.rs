//! `monobox reproduce`.

use std::path::PathBuf;

use anyhow::anyhow;
use monobox_reports::{Comparison, Results};

use super::args::{OutArgs, ToleranceArgs};
use crate::Outcome;
use crate::session::args::SamplingArgs;
use crate::session::{self, Session, plan, resume};

const EXAMPLES: &str = "\
Examples:
  monobox reproduce results.json
  monobox reproduce results.json --tolerance 10% --out again";

/// Measure again from a results file alone, and say which of its claims hold
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A results.json, or a folder that holds one
    #[arg(value_hint = clap::ValueHint::FilePath)]
    results: PathBuf,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    out: OutArgs,
}

pub fn run(args: Args) -> Outcome {
    let earlier = Results::read(&args.results)?;
    let options = SamplingArgs::default().over(&earlier.options);
    // An unknown strategy is a fault of the file here, not of the command line.
    let mut plan = plan::new(&resume::strategy_names(&earlier), options)
        .map_err(|error| anyhow!("cannot reproduce {}: {error}", args.results.display()))?;
    resume::repeat(&mut plan, &earlier);
    let mut session = Session::start(plan, &args.out.folder, &session::this_executable()?)?;
    session.spare(&args.results);
    session.measure(|_| ())?;
    let comparison = Comparison::new(&earlier, &session.results, args.tolerance.share);
    session.finish_with(&comparison, comparison.held() && !crate::os::is_interrupted())
}
