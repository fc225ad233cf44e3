//! The `monobox` executable.

use std::process::ExitCode;

use clap::Parser;
use monobox::commands::Cli;

// The compiler makes many small allocations, and compile time is one of the things measured.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    monobox::exit::conclude(Cli::parse().run())
}
