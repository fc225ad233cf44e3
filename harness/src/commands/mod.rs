//! The command line. Each command is a file with its `Args` and its `run`.

mod check;
mod completions;
mod new;
mod report;
mod translate;

use clap::{Parser, Subcommand};

use crate::Outcome;

const EXAMPLES: &str = "\
Examples:
  monobox bench --quick            A first look at mono against erased, on the whole suite
  monobox new mine                 Write a workload, mine.gen
  monobox bench mine.gen -s all    Measure it under all six strategies
  monobox explain mine.gen         See where erasure's overhead comes from
  monobox list                     The workloads, the strategies and their options";

/// Measures what each way of implementing generics costs, when nothing else differs
#[derive(Parser)]
#[command(name = "monobox", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Report(report::Args),
    New(new::Args),
    Translate(translate::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Outcome {
        match self.command {
            Command::Check(args) => check::run(args),
            Command::Report(args) => report::run(args),
            Command::New(args) => new::run(args),
            Command::Translate(args) => translate::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
