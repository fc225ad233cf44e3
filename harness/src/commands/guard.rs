//! `monobox guard`, which the sampler starts. It is no part of the contract.

use std::process::ExitCode;

use crate::Outcome;
use crate::measure::guard;

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(Args {}: Args) -> Outcome {
    guard::keep_watch();
    Ok(ExitCode::SUCCESS)
}
