//! `monobox run-image`, which an executable image of generic IR starts. It acts as any built executable does.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Context;
use itertools::Itertools;
use monobox_pipeline::{self as pipeline, Action, RunOptions};

use crate::{Outcome, exit, terminal};

#[derive(clap::Args)]
#[command(hide = true, disable_help_flag = true)]
pub struct Args {
    image: PathBuf,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(Args { image, arguments }: Args) -> Outcome {
    let Some(action) = Action::parse(&arguments.iter().map(|argument| argument.as_bytes()).collect_vec()) else {
        terminal::note(pipeline::USAGE);
        return Ok(exit::USAGE.into());
    };
    let cannot_run = || format!("cannot run {}", image.display());
    let bytes = std::fs::read(&image).with_context(cannot_run)?;
    let (program, strategy) = pipeline::read_image(&bytes).with_context(cannot_run)?;
    Ok(pipeline::run(&program, &strategy, action, &RunOptions::default())?.exit_code.into())
}
