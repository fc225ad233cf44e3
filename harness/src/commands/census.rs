//! `monobox census`.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use itertools::Itertools;
use monobox_lang::Options;
use monobox_lang::tree::Program;
use monobox_pipeline::{Threads, compile};
use monobox_reports::Unit;
use rayon::prelude::*;

use crate::census::Census;
use crate::source::{IncludeArgs, check_workload, suite_workload};
use crate::{Outcome, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox census target/release/mine
  monobox census mine.gen json --top 10";

/// Count the copies of generic functions in Rust or C++ binaries, and in workloads under mono
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// ELF files with symbols, Gen files, or names of workloads of the suite
    #[arg(required = true, value_name = "BINARY|FILE|NAME", value_hint = clap::ValueHint::FilePath)]
    programs: Vec<PathBuf>,
    #[command(flatten)]
    include: IncludeArgs,
    /// Also list this many generics of each, those with the most bytes in further copies first
    #[arg(long, value_name = "N", default_value_t = 0)]
    top: usize,
}

pub fn run(Args { programs, include, top }: Args) -> Outcome {
    let counted: Vec<Census> = programs.iter().map(|path| count(path, &include)).try_collect()?;
    let has_outsider = programs.iter().any(|path| suite_workload(path).is_none());
    let applications = if has_outsider { applications()? } else { Vec::new() };

    let headings =
        ["program", "code", "functions", "in copied generics", "copies: median, 99%, most", "one copy of each"];
    let mut rows = vec![headings.map(String::from).to_vec()];
    rows[0].extend((!applications.is_empty()).then(|| "most like".to_string()));
    for (path, census) in programs.iter().zip(&counted) {
        let copies = [50, 99, 100]
            .map(|percentile| census.copies_at(percentile).map_or("-".into(), |it| Unit::Count.show(it as f64)));
        let mut row = vec![
            path.display().to_string(),
            Unit::Bytes.show(census.code as f64),
            Unit::Count.show(census.functions as f64),
            format!("{:.0}%", 100.0 * census.copied_share()),
            copies.join(" / "),
            format!("{:.2}", census.share_with_one_copy()),
        ];
        let nearest = applications.iter().min_by(|a, b| census.distance(&a.1).total_cmp(&census.distance(&b.1)));
        row.extend(nearest.map(|(name, _)| name.clone()));
        rows.push(row);
    }
    terminal::print(format_args!("{}\n", terminal::table(rows.into())))?;
    for (path, census) in programs.iter().zip(&counted).filter(|_| top > 0) {
        terminal::print(format_args!("\n{}\n{}\n", path.display(), largest_generics(census, top)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn largest_generics(census: &Census, count: usize) -> String {
    let rows = census.copied.iter().take(count).map(|generic| {
        vec![
            Unit::Count.show(generic.copies as f64),
            Unit::Bytes.show(generic.bytes as f64),
            generic.name.escape_debug().to_string(),
        ]
    });
    terminal::table([["copies", "code", "generic"].map(String::from).to_vec()].into_iter().chain(rows).collect())
}

fn count(path: &Path, include: &IncludeArgs) -> Result<Census> {
    let mut magic = [0; 4];
    let is_elf = File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF";
    if !is_elf {
        return under_mono(&include.load(path, Options::default())?.program);
    }
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Census::of_elf(&bytes).with_context(|| format!("cannot count {}", path.display()))
}

fn under_mono(program: &Program) -> Result<Census> {
    Census::of_elf(&compile(program, &"mono".parse()?, Threads::All)?.bytes)
}

fn applications() -> Result<Vec<(String, Census)>> {
    let applications = monobox_suite::workloads().into_par_iter().filter(|it| it.group == "applications");
    applications.map(|it| Ok((it.name.clone(), under_mono(&check_workload(&it)?)?))).collect()
}
