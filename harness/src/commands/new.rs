//! `monobox new`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use crate::{Outcome, exit, files, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox new mine && monobox bench mine.gen";

/// Write a commented workload that runs as it is
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The workload is written to NAME.gen
    name: PathBuf,
}

pub fn run(Args { name: mut path }: Args) -> Outcome {
    if path.file_name().is_none() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(exit::usage(format_args!("{} names a folder; add the workload's name", path.display())));
    }
    if path.extension().is_none_or(|extension| extension != "gen") {
        path.add_extension("gen");
    }
    if path.symlink_metadata().is_ok() {
        bail!("{} exists already", path.display());
    }
    files::write(&path, monobox_suite::NEW_WORKLOAD)?;
    terminal::print(format_args!("{}\n", path.display()))?;
    Ok(ExitCode::SUCCESS)
}
