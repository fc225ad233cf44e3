//! The command behind `scripts/differential.sh`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use monobox_differential::{Tally, Tester, program_of};
use rayon::prelude::*;

/// Progress is reported, and a mismatch ends the run, after so many seeds.
const BATCH: u64 = 200;

/// Compare every strategy with the interpreter on random programs
#[derive(Parser)]
struct Args {
    /// The executable to test
    #[arg(long)]
    monobox: PathBuf,
    #[arg(default_value_t = 0)]
    first_seed: u64,
    #[arg(default_value_t = 1000)]
    count: u64,
    /// Try only the ways whose commands hold this text, such as `witness` or `link`
    #[arg(long, value_name = "TEXT", default_value = "", allow_hyphen_values = true)]
    only: String,
    /// The executable stands for one on an emulated processor, so build most programs
    #[arg(long)]
    emulated: bool,
    /// List all seeds that fail, and shrink none
    #[arg(long)]
    keep_going: bool,
    /// Print the first seed's program, and run nothing
    #[arg(long)]
    show: bool,
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    if args.show {
        print!("{}", program_of(args.first_seed)?.0);
        return Ok(ExitCode::SUCCESS);
    }
    let mut tester = Tester::new(&args.monobox)?;
    (tester.only, tester.is_emulated) = (args.only, args.emulated);
    let end = args.first_seed.saturating_add(args.count);
    let (mut total, mut mismatches) = (Tally::default(), 0);
    for first in (args.first_seed..end).step_by(BATCH as usize) {
        let batch = first..end.min(first.saturating_add(BATCH));
        for outcome in batch.clone().into_par_iter().map(|seed| tester.test(seed)).collect::<Vec<_>>() {
            match outcome? {
                Ok(tally) => total += tally,
                Err(mismatch) if args.keep_going => {
                    println!("{}", mismatch.summary());
                    mismatches += 1;
                }
                Err(mismatch) => {
                    eprintln!("{}\nshrinking...", mismatch.summary());
                    print!("{}", tester.shrink(*mismatch));
                    return Ok(ExitCode::FAILURE);
                }
            }
        }
        eprintln!("{} of {} seeds", batch.end - args.first_seed, args.count);
    }
    println!("{mismatches} mismatches; {total}");
    Ok(if mismatches == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
