//! `monobox worker`, which the sampler starts. It is no part of the contract.

use std::path::PathBuf;

use crate::measure::worker::Task;
use crate::{Outcome, files};

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// A program's sources, in JSON
    sources: PathBuf,
    /// In JSON
    task: String,
    #[arg(long)]
    n: i64,
    #[arg(long, default_value = "/dev/null")]
    output: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    let sources: Vec<_> = serde_json::from_str(&files::read_text(&args.sources)?)?;
    serde_json::from_str::<Task>(&args.task)?.perform(&sources, args.n, &args.output)
}
