//! `monobox reproduce`.

use std::path::PathBuf;

use anyhow::anyhow;
use monobox_reports::{Comparison, Results, Rules};

use super::args::{OutArgs, RulesArgs};
use crate::session::args::SamplingArgs;
use crate::session::{self, Session, plan, provenance, resume};
use crate::{Outcome, terminal};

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
    rules: RulesArgs,
    #[command(flatten)]
    out: OutArgs,
}

pub fn run(args: Args) -> Outcome {
    let earlier = Results::read(&args.results)?;
    let (theirs, ours) = (earlier.provenance.maker(), provenance::of_this_run().maker());
    let allows_other_code = theirs != ours;
    if allows_other_code {
        terminal::print(format_args!(
            "These results were made by {theirs}, and this is {ours}.\n\
             Sizes and counts that differ will not fail. To check those, build monobox at that commit.\n\n"
        ))?;
    }
    if !earlier.peer_runs.is_empty() {
        terminal::note(
            "note: the runs with peers that were merged in are left out; each of `peer_runs` is a results file",
        );
    }
    // An unknown strategy is a fault of the file here, not of the command line.
    let mut plan = plan::as_recorded(&earlier, SamplingArgs::default().over(&earlier.options))
        .map_err(|error| anyhow!("cannot reproduce {}: {error}", args.results.display()))?;
    resume::repeat(&mut plan, &earlier);
    let mut session = Session::start(plan, &args.out.folder, &session::this_executable()?)?;
    session.spare(&args.results);
    session.measure(|_| ())?;
    let comparison = Comparison::new(&earlier, &session.results, Rules { allows_other_code, ..args.rules.rules() });
    session.finish_with(&comparison, comparison.passed() && !crate::os::is_interrupted())
}
