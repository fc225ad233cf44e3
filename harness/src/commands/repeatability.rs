//! `monobox repeatability`.

use std::path::PathBuf;

use anyhow::Context;
use itertools::Itertools;
use monobox_reports::{Repeatability, Results};

use crate::{Outcome, exit, terminal};

const EXAMPLES: &str = "\
Examples:
  for seed in 1 2 3 4 5; do monobox bench --seed $seed --out five; done
  monobox repeatability five/runs/*";

/// Say how well several runs of one suite agree
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Results files, or folders that hold one
    #[arg(required = true, num_args = 2.., value_hint = clap::ValueHint::FilePath)]
    results: Vec<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let runs: Vec<_> = args.results.iter().map(|path| Results::read(path)).try_collect()?;
    let repeatability = Repeatability::new(&runs)
        .context("the runs must be complete, and of the same workloads under the same two or more strategies")?;
    terminal::print(&repeatability)?;
    Ok(exit::verdict(repeatability.held()))
}
