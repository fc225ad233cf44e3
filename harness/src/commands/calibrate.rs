//! `monobox calibrate`.

use anyhow::Result;
use itertools::Itertools;
use monobox_reports::Options;

use super::args::RunArgs;
use super::selection::Selection;
use crate::session::{self, Session, plan};
use crate::{Outcome, exit, folder, peers};

const EXAMPLES: &str = "\
Examples:
  monobox calibrate mine.gen               What its generics cost in Go, C# and Java, beside our predictions
  monobox calibrate --quick                The same for the whole suite, with each strategy's typical error
  monobox calibrate sorting --only go      One language
  monobox calibrate -s peers --rounds 3    With every other peer in the same rounds";

/// Measure what Go, .NET and Java pay for their generics, beside what the strategies predict
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Only these of the peers go, dotnet and java [default: each that is installed]
    #[arg(long, value_name = "PEER", value_delimiter = ',')]
    only: Vec<String>,
    /// Further strategies, variants and peers to measure in the same rounds
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    strategies: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(mut args: Args) -> Outcome {
    args.selection.workloads = folder::expand(&args.selection.workloads)?;
    let workloads = args.selection.workloads()?;
    let (names, remedies) = contestants(&args.only)?;
    let names = names.iter().chain(&args.strategies).map(String::as_str).unique().collect_vec();
    let (n, groups) = (args.selection.n, args.selection.group.clone());
    let mut plan = plan::new(&names, Options { n, groups, few_compiles: true, ..args.run.sampling.options() })?;
    remedies.iter().for_each(|remedy| plan::skip(&mut plan, remedy));
    plan::set_workloads(&mut plan, workloads)?;

    let mut session = Session::start(plan, &args.run.out.folder, &session::this_executable()?)?;
    session.measure(|_| ())?;
    let (tables, is_complete) = (session.results.calibration_terminal(), session.results.is_complete());
    session.finish_with(tables, is_complete)
}

/// What the installed pairs of a peer and its expansion need, the baseline first; and how to get the other pairs.
fn contestants(only: &[String]) -> Result<(Vec<String>, Vec<String>)> {
    let known = peers::pairs().map(|(generic, _)| generic.name()).collect_vec();
    if let Some(unknown) = only.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(exit::usage(format_args!(
            "`{unknown}` cannot be calibrated; the peers that can are {}",
            known.join(", ")
        )));
    }
    let (mut ours, mut theirs, mut remedies) = (Vec::new(), Vec::new(), Vec::new());
    for (generic, expanded) in
        peers::pairs().filter(|(it, _)| only.is_empty() || only.iter().any(|name| name == it.name()))
    {
        match generic.describe().and_then(|record| Ok((record, expanded.describe()?))) {
            Ok((record, of_expansion)) => {
                ours.extend([of_expansion, record].into_iter().flat_map(|it| [it.beside, it.modelled_by]).flatten());
                theirs.extend([generic, expanded].map(|peer| peer.name().to_owned()));
            }
            Err(remedy) => remedies.push(remedy),
        }
    }
    anyhow::ensure!(!theirs.is_empty(), "there is no toolchain to calibrate against:\n{}", remedies.join("\n"));
    Ok(([ours, theirs].concat(), remedies))
}
