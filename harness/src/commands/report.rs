//! `monobox report`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use monobox_pipeline::{STRATEGIES, Strategy};
use monobox_reports::{Format, Presentation, Results, Subset};

use crate::session::plan;
use crate::{Outcome, exit, files, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox report monobox-results/results.json
  monobox report results.json --format latex,png --baseline erased --out paper
  monobox report results.json --only run-time --group applications -s mono,erased,shape \\
      --label erased=Java --label shape=Go --title 'What generics cost' --format png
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
    /// Only these strategies, in this order
    #[arg(short, long, value_name = "A,B", value_delimiter = ',', help_heading = PART)]
    strategies: Vec<String>,
    /// Only these workloads, and those of --group
    #[arg(short, long, alias = "workloads", value_name = "A,B", value_delimiter = ',', help_heading = PART)]
    workload: Vec<String>,
    /// Only the workloads of these groups, and those of --workload
    #[arg(long, value_name = "G", value_delimiter = ',', help_heading = PART)]
    group: Vec<String>,
    /// Leave out these workloads and groups
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = PART)]
    without: Vec<String>,
    /// Only these figures and tables, such as means or run-time; a wrong name gets the list. Without --format, svg and
    /// csv are written
    #[arg(long, visible_aliases = ["figure", "table"], value_name = "NAME", value_delimiter = ',', help_heading = PART)]
    only: Vec<String>,
    /// The title of the report and its figures
    #[arg(long, value_name = "TEXT", help_heading = PART)]
    title: Option<String>,
    /// What to call a strategy, such as shape=Go; may be repeated
    #[arg(long, value_name = "STRATEGY=TEXT", help_heading = PART)]
    label: Vec<String>,
}

const PART: &str = "For a post or a paper";

/// A variant's name holds `=` too, so the strategy is the longest start that the results know.
fn parse_label(results: &Results, text: &str) -> anyhow::Result<(String, String)> {
    let splits = text.rmatch_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
    match splits.find_or_first(|(strategy, _)| results.strategy(strategy).is_some()) {
        Some((strategy, label)) if !label.trim().is_empty() => Ok((strategy.into(), label.into())),
        _ => Err(exit::usage(format_args!("--label takes STRATEGY=TEXT, such as shape=Go, and not `{text}`"))),
    }
}

/// The names that the results have for what `-s` says, so that `all` and any spelling of a variant are understood.
fn stored_names(results: &Results, given: &[String]) -> Vec<String> {
    let stored = |name: &String| match &**name {
        _ if results.strategy(name).is_some() => vec![name.clone()],
        plan::ALL => STRATEGIES.iter().filter_map(|it| Some(results.strategy(it.name)?.name.clone())).collect(),
        _ => vec![name.parse::<Strategy>().map_or_else(|_| name.clone(), |strategy| strategy.to_string())],
    };
    given.iter().flat_map(stored).collect()
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let named = |name: String| Format::ALL.into_iter().find(|format| format.name() == name).ok_or("no such format");
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(named)
}

pub fn run(args: Args) -> Outcome {
    let inputs = args.results.iter().map(|path| Results::file_at(path)).collect_vec();
    let whole = Results::merge(inputs.iter().map(|path| Results::read(path)).try_collect()?)?;
    let strategies = stored_names(&whole, &args.strategies);
    let subset = Subset { strategies, workloads: args.workload, groups: args.group, without: args.without };
    let results = whole.subset(&subset).map_err(exit::usage)?;
    let labels: Vec<_> = args.label.iter().map(|text| parse_label(&whole, text)).try_collect()?;
    let (baseline, title) = (args.baseline.as_deref(), args.title.as_deref());
    let presentation = Presentation { baseline, title, labels: &labels, only: &args.only, whole: Some(&whole) };
    let report = results.present(presentation).map_err(exit::usage)?;

    let usual = if args.only.is_empty() { &Format::STANDARD[..] } else { &[Format::Svg, Format::Csv] };
    let formats = if args.format.is_empty() { usual } else { &args.format };
    let outputs = formats.iter().flat_map(|&format| report.export(format)).collect_vec();
    let lack = match &args.only[..] {
        [] => "these results have nothing to draw: a figure compares two strategies or more",
        _ => "that is a figure without a table, so ask for it as svg, png, html or md",
    };
    ensure!(!outputs.is_empty(), lack);

    for output in &outputs {
        let path = args.out.join(&output.path);
        // An input may stay where it is, beside its report.
        let is_unchanged = || fs::read(&path).is_ok_and(|old| old == output.bytes);
        files::check_output(&inputs, &path).or_else(|error| if is_unchanged() { Ok(()) } else { Err(error) })?;
    }
    files::create_folder(&args.out)?;
    outputs.iter().try_for_each(|output| output.write_into(&args.out))?;

    if args.format.is_empty() {
        terminal::print(report.terminal(terminal::width()))?;
    } else {
        results.notices().iter().chain(&results.warnings).for_each(terminal::warn);
    }
    outputs.iter().for_each(|output| terminal::note(format_args!("wrote {}", args.out.join(&output.path).display())));
    Ok(ExitCode::SUCCESS)
}
