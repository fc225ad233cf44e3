//! `monobox profile`.

use std::process::ExitCode;
use std::time::Duration;

use monobox_pipeline::Strategy;
use monobox_reports::Rank;

use crate::measure::effort::seconds_to_duration;
use crate::measure::lab::Lab;
use crate::measure::scratch;
use crate::session::args::{TIMEOUT_SECONDS, seconds};
use crate::session::{self, plan};
use crate::source::SourceArgs;
use crate::{Outcome, bundle, exit, os, profile, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox profile mine.gen -s witness
  monobox profile mine.gen -s mono,witness     Where witness loses, and the exact=... that wins most back
  monobox profile compiler --by size           Which generics the machine code comes from
  monobox profile mine.gen -s erased --format csv";

/// Show which functions a strategy's time, boxes, lookups and machine code come from
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// One strategy or variant, or two to set against each other
    #[arg(short, long, value_name = "A[,B]", value_delimiter = ',', default_value = "mono")]
    strategies: Vec<Strategy>,
    /// The argument of the bench function, instead of its own
    #[arg(short, allow_negative_numbers = true)]
    n: Option<i64>,
    /// What the rows are ranked by
    #[arg(long, value_enum, default_value = "time")]
    by: By,
    /// How many rows the text has, beside one for all others
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// How the rows are printed
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The CPU time for which each strategy is sampled; at least one call is
    #[arg(long, value_name = "SECS", value_parser = seconds, default_value_t = 0.4)]
    time: f64,
    /// Fail if the compiler or a call takes this long
    #[arg(long, value_name = "SECS", value_parser = seconds, default_value_t = TIMEOUT_SECONDS)]
    timeout: f64,
}

#[derive(Clone, clap::ValueEnum)]
enum By {
    Time,
    Size,
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
    Text,
    /// Every row, for each strategy
    Csv,
}

pub fn run(args: Args) -> Outcome {
    if args.strategies.len() > 2 {
        return Err(exit::usage("a profile is of one strategy, or of two; `monobox bench` stores one for any number"));
    }
    let program = plan::named_program(&args.source.file, &args.source.include, &[])?;
    if program.bench.is_none() && (args.n.is_some() || args.strategies.len() > 1) {
        let file = args.source.file.display();
        return Err(exit::usage(format_args!(
            "-n and a second strategy need a #[bench] function, and {file} has none"
        )));
    }
    os::catch_interrupts();
    let sampling = seconds_to_duration(args.time);
    let timeout = Duration::saturating_add(seconds_to_duration(args.timeout), sampling);
    let lab = Lab::new(&session::this_executable()?, &std::env::temp_dir(), timeout)?;
    scratch::remove_abandoned(&std::env::temp_dir());
    let n = args.n.or(program.bench.map(|bench| bench.n)).unwrap_or_default();
    let subject = lab.any_subject(&bundle::pack(&program), n)?;
    let profiling = match &args.strategies[..] {
        [a, b] => profile::of_two(&subject, [a, b], sampling)?,
        one => profile::of_one(&subject, &one[0], sampling)?,
    };
    let rank = match args.by {
        By::Time => Rank::Time,
        By::Size => Rank::Size,
    };
    match args.format {
        Format::Text => terminal::print(profiling.terminal(rank, args.top))?,
        Format::Csv => {
            terminal::print(profiling.csv(rank))?;
            profiling.advice().into_iter().for_each(terminal::note);
        }
    }
    Ok(ExitCode::SUCCESS)
}
