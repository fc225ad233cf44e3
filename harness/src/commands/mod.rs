//! The command line. Each command is a file with its `Args` and its `run`.

mod args;
mod bench;
mod build;
mod calibrate;
mod census;
mod check;
mod compare;
mod compile;
mod completions;
mod emit;
mod explain;
mod explore;
mod guard;
mod link;
mod list;
mod new;
mod profile;
mod repeatability;
mod report;
mod reproduce;
mod run;
mod run_image;
mod selection;
mod sweep;
mod translate;
mod worker;

use clap::{Parser, Subcommand};

use crate::Outcome;

const EXAMPLES: &str = "\
Examples:
  monobox bench --quick            A first look at mono against erased, on the whole suite
  monobox new mine                 Write a workload, mine.gen
  monobox bench mine.gen -s all    Measure it under all eight strategies
  monobox explain mine.gen         See which of erasure's choices its overhead comes from
  monobox profile mine.gen         See which functions its time goes to
  monobox explore mine.gen         Find the best way to implement its generics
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
    Run(run::Args),
    Build(build::Args),
    Compile(compile::Args),
    Link(link::Args),
    Emit(emit::Args),
    List(list::Args),
    Bench(bench::Args),
    Explain(explain::Args),
    Profile(profile::Args),
    Explore(explore::Args),
    Calibrate(calibrate::Args),
    Census(census::Args),
    Sweep(sweep::Args),
    Report(report::Args),
    Compare(compare::Args),
    Reproduce(reproduce::Args),
    Repeatability(repeatability::Args),
    New(new::Args),
    Translate(translate::Args),
    Completions(completions::Args),
    RunImage(run_image::Args),
    Worker(worker::Args),
    Guard(guard::Args),
}

impl Cli {
    pub fn run(self) -> Outcome {
        match self.command {
            Command::Check(args) => check::run(args),
            Command::Run(args) => run::run(args),
            Command::Build(args) => build::run(args),
            Command::Compile(args) => compile::run(args),
            Command::Link(args) => link::run(args),
            Command::Emit(args) => emit::run(args),
            Command::List(args) => list::run(args),
            Command::Bench(args) => bench::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Profile(args) => profile::run(args),
            Command::Explore(args) => explore::run(args),
            Command::Calibrate(args) => calibrate::run(args),
            Command::Census(args) => census::run(args),
            Command::Sweep(args) => sweep::run(args),
            Command::Report(args) => report::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Reproduce(args) => reproduce::run(args),
            Command::Repeatability(args) => repeatability::run(args),
            Command::RunImage(args) => run_image::run(args),
            Command::Worker(args) => worker::run(args),
            Command::Guard(args) => guard::run(args),
            Command::New(args) => new::run(args),
            Command::Translate(args) => translate::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
