//! `monobox completions`.

use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::{Outcome, terminal};

const EXAMPLES: &str = "\
Examples:
  source <(monobox completions bash)
  monobox completions fish > ~/.config/fish/completions/monobox.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Outcome {
    // The generator would offer the hidden commands too.
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = Command::new("monobox").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    // `generate` panics if it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "monobox", &mut script);
    terminal::print(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
