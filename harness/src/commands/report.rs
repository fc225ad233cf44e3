//! `monobox report`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use monobox_reports::{Format, Results};

use crate::{Outcome, exit, files, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox report monobox-results/results.json
  monobox report results.json --format latex,png --baseline erased --out paper
  monobox report shard-*/results.json --out merged";

/// Make tables and figures from saved results, merging shards
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A results.json or its folder. Several are merged: shards, and runs of `sweep`, `explain`, `calibrate` and `bench --rebuild`
    #[arg(required = true, value_hint = clap::ValueHint::FilePath)]
    results: Vec<PathBuf>,
    /// What to write. Without it, the tables are printed, and json, csv and html are written
    #[arg(long, value_delimiter = ',', value_parser = format_parser())]
    format: Vec<Format>,
    /// The strategy that ratios are taken against [default: the first that was measured]
    #[arg(long, value_name = "STRATEGY")]
    baseline: Option<String>,
    /// The folder to write into
    #[arg(long, value_name = "DIR", default_value = "monobox-report", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let named = |name: String| Format::ALL.into_iter().find(|format| format.name() == name).ok_or("no such format");
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(named)
}

pub fn run(args: Args) -> Outcome {
    let inputs = args.results.iter().map(|path| Results::file_at(path)).collect_vec();
    let results = Results::merge(inputs.iter().map(|path| Results::read(path)).try_collect()?)?;
    let report = results.report(args.baseline.as_deref()).map_err(exit::usage)?;
    let formats = if args.format.is_empty() { &Format::STANDARD[..] } else { &args.format };
    let outputs = formats.iter().flat_map(|&format| report.export(format)).collect_vec();
    ensure!(!outputs.is_empty(), "these results have nothing to draw: a figure compares two strategies or more");

    for output in &outputs {
        let path = args.out.join(&output.path);
        // An input may stay where it is, beside its report.
        let is_unchanged = || fs::read(&path).is_ok_and(|old| old == output.bytes);
        files::check_output(&inputs, &path).or_else(|error| if is_unchanged() { Ok(()) } else { Err(error) })?;
    }
    files::create_folder(&args.out)?;
    outputs.iter().try_for_each(|output| output.write_into(&args.out))?;

    if args.format.is_empty() {
        terminal::print(report.terminal())?;
    } else {
        results.notices().iter().chain(&results.warnings).for_each(terminal::warn);
    }
    outputs.iter().for_each(|output| terminal::note(format_args!("wrote {}", args.out.join(&output.path).display())));
    Ok(ExitCode::SUCCESS)
}
