//! `monobox sweep`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use monobox_reports::Sweep;

use super::args::RunArgs;
use crate::session::sweeps::{Kind, Values, kinds};
use crate::session::{Session, plan, resume};
use crate::source::IncludeArgs;
use crate::{Outcome, exit, files};

const EXAMPLES: &str = "\
Examples:
  monobox sweep types -s all
  monobox sweep value-size --values 8,64,512 --save-source generated
  monobox sweep nursery hash_map --values 256KiB,4MiB
  monobox sweep budget --values 0%,10%,50%
  monobox sweep n mine.gen --values 100,1000,10000";

/// Measure how the costs grow with one parameter
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What is varied
    #[arg(value_name = "NAME", value_parser = kind_parser())]
    kind: Kind,
    /// The workload, for a sweep over nursery, budget or n
    #[arg(value_name = "FILE|WORKLOAD", value_hint = clap::ValueHint::FilePath)]
    workload: Option<PathBuf>,
    /// The values to measure at, instead of the sweep's own
    #[arg(long, value_name = "A,B", value_delimiter = ',', num_args = 1..)]
    values: Vec<String>,
    /// Strategies, variants and peers, or `all` [default: mono,erased; for budget, mono,witness,guided]
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    strategies: Vec<String>,
    /// Also write the generated programs into this folder
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    save_source: Option<PathBuf>,
    #[command(flatten)]
    include: IncludeArgs,
    #[command(flatten)]
    run: RunArgs,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(kinds().into_iter().map(|kind| PossibleValue::new(kind.name).help(kind.description)))
        .try_map(|name| kinds().into_iter().find(|kind| kind.name == name).ok_or("no such sweep"))
}

pub fn run(args: Args) -> Outcome {
    let kind = args.kind;
    if args.workload.is_some() && kind.is_generated() {
        return Err(exit::usage(format_args!(
            "the sweep `{}` generates its programs, and takes no workload",
            kind.name
        )));
    }
    if args.workload.is_some() && args.save_source.is_some() {
        return Err(exit::usage("--save-source writes generated programs, and this sweep is of a given workload"));
    }
    let values = match &args.values[..] {
        [] => Values::Default,
        given => Values::Given(given.iter().map(|text| kind.parse_value(text)).try_collect()?),
    };
    let workload = args.workload.map(|path| plan::named_workload(&path, &args.include, None)).transpose()?;
    let mut plan =
        plan::new(&plan::or_default(&args.strategies, kind.default_strategies()), args.run.sampling.options())?;
    let sweep = kind.plan(&resume::strategy_names(&plan), workload, values)?;
    if let Some(folder) = &args.save_source {
        save_source(&sweep, folder)?;
    }
    plan.sweeps.push(sweep);
    Session::run(plan, &args.run.out.folder)
}

/// A sweep's own programs import only standard units, so each is one file.
fn save_source(sweep: &Sweep, folder: &Path) -> Result<()> {
    files::create_folder(folder)?;
    let mut roots = sweep.points.iter().filter_map(|point| point.sources.first()).unique_by(|root| &root.path);
    roots.try_for_each(|root| files::write(&folder.join(&root.path), &root.text))
}
