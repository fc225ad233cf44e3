//! `monobox run`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::bail;
use monobox_lang::interp::{Interpreter, Stop};
use monobox_lang::tree::Program;
use monobox_pipeline::{self as pipeline, Action, RunOptions, Strategy};
use monobox_reports::Metric;

use crate::measure::survey::counts;
use crate::source::SourceArgs;
use crate::{Outcome, exit, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox run mine.gen
  monobox run mine.gen -s erased --stats
  monobox run sorting -s interp -n 100";

/// Compile a program in memory and run it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// A strategy, a variant, or `interp` for the reference interpreter
    #[arg(short, long, default_value = "mono")]
    strategy: Engine,
    /// Call the bench function with this argument, and print its result
    #[arg(short, allow_negative_numbers = true)]
    n: Option<i64>,
    /// Then write exact counts to standard error: bodies, allocations, boxes, casts and more
    #[arg(long)]
    stats: bool,
    /// Collect at every allocation
    #[arg(long)]
    gc_stress: bool,
}

#[derive(Clone)]
enum Engine {
    Interpreter,
    Compiler(Strategy),
}

impl FromStr for Engine {
    type Err = <Strategy as FromStr>::Err;

    fn from_str(name: &str) -> Result<Engine, Self::Err> {
        if name == "interp" { Ok(Engine::Interpreter) } else { name.parse().map(Engine::Compiler) }
    }
}

pub fn run(args: Args) -> Outcome {
    let program = args.source.load()?.program;
    if args.n.is_some() && program.bench.is_none() {
        return Err(exit::usage(format_args!(
            "-n needs a #[bench] function, and {} has none",
            args.source.file.display()
        )));
    }
    let Engine::Compiler(strategy) = &args.strategy else {
        if args.stats || args.gc_stress {
            return Err(exit::usage("--stats and --gc-stress are about compiled code, so they need a strategy"));
        }
        return interpret(&program, args.n);
    };
    let action = args.n.map_or(Action::Default, |n| Action::Bench { n });
    let options = RunOptions { count: args.stats, gc_stress: args.gc_stress, ..RunOptions::default() };
    let outcome = pipeline::run(&program, strategy, action, &options)?;
    if args.stats {
        report_stats(strategy, &outcome);
    }
    Ok(outcome.exit_code.into())
}

fn report_stats(strategy: &Strategy, outcome: &pipeline::Outcome) {
    let (mut figures, stats) = (counts(outcome), outcome.stats);
    figures.push((Metric::GcTime, stats.gc_time_ns));
    if !strategy.is_ahead_of_time() {
        figures.push((Metric::LateCompileTime, stats.late_compile_ns));
        figures.push((Metric::LateCodeSize, stats.late_compiled_bytes));
    }
    figures.into_iter().for_each(|(metric, value)| terminal::note(format_args!("{}: {value}", metric.name())));
}

fn interpret(program: &Program, n: Option<i64>) -> Outcome {
    // Standard output goes out line by line, which is what a terminal wants.
    let mut out = BufWriter::with_capacity(if io::stdout().is_terminal() { 0 } else { 1 << 16 }, io::stdout());
    let bench = program.bench.filter(|_| n.is_some() || program.main.is_none());
    let mut interpreter = Interpreter::new(program, &mut out);
    let ending = match bench {
        Some(bench) => interpreter.call_bench(n.unwrap_or(bench.n)).map(Some),
        None => interpreter.call_main().map(|()| None),
    };
    drop(interpreter);
    terminal::check_output(out.flush())?;
    match ending {
        Ok(None) => {}
        Ok(Some(checksum)) => {
            terminal::print(format_args!("{checksum}\n"))?;
            let expected = bench.filter(|bench| n.is_none_or(|n| n == bench.n)).and_then(|bench| bench.expect);
            if let Some(expected) = expected.filter(|&expected| expected != checksum) {
                bail!("the checksum is {checksum}, but `expect` says {expected}");
            }
        }
        Err(Stop::Panic(cause)) => {
            terminal::note(format_args!("panic: {cause}"));
            return Ok(exit::PANIC.into());
        }
        Err(Stop::Output(error)) => terminal::check_output(Err(error))?,
        Err(Stop::Budget) => unreachable!("this interpreter has no budget"),
    }
    Ok(ExitCode::SUCCESS)
}
