//! `monobox compare`.

use std::path::PathBuf;

use monobox_reports::{Comparison, Results};

use super::args::RulesArgs;
use crate::{Outcome, exit, terminal};

const EXAMPLES: &str = "\
The status is 1 if a time ratio has left the tolerance, or a size or count of an unedited workload differs.
Absolute times are shown and never fail.

Examples:
  monobox compare main/results.json branch/results.json
  monobox compare old.json new.json --tolerance 10% --strict";

/// Show what changed between two saved measurements
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A results.json, or a folder that holds one
    #[arg(value_hint = clap::ValueHint::FilePath)]
    old: PathBuf,
    /// The results to hold against it
    #[arg(value_hint = clap::ValueHint::FilePath)]
    new: PathBuf,
    #[command(flatten)]
    rules: RulesArgs,
    /// How the verdict is printed
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
    Text,
    /// Markdown that fits a comment on GitHub
    Md,
}

pub fn run(args: Args) -> Outcome {
    let comparison = Comparison::new(&Results::read(&args.old)?, &Results::read(&args.new)?, args.rules.rules());
    match args.format {
        Format::Text => terminal::print(&comparison)?,
        Format::Md => terminal::print(comparison.markdown())?,
    }
    Ok(exit::verdict(comparison.passed()))
}
