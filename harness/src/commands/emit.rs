//! `monobox emit`.

use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use monobox_lang::Options;
use monobox_lang::tree::Program;
use monobox_pipeline::separate::{self, Mode};
use monobox_pipeline::{self as pipeline, Units};

use super::args::{StrategyArgs, TargetArgs};
use crate::separate::mode_parser;
use crate::source::SourceArgs;
use crate::{Outcome, exit, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox emit identity -s erased --stage opt
  monobox emit mine.gen --stage asm --function max
  monobox emit mine.gen --stage asm --target aarch64
  monobox emit lib.gen --stage symbols -T none";

/// Print a program at one stage of the compiler
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    strategy: StrategyArgs,
    #[command(flatten)]
    target: TargetArgs,
    /// What to print
    #[arg(long)]
    stage: Stage,
    /// Only the functions or units whose names hold this text
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
    /// For `symbols`: which instances the unit's object holds
    #[arg(short = 'T', value_name = "MODE", default_value = "linkonce", value_parser = mode_parser())]
    mode: Mode,
    /// For `symbols`: list the object of the whole program, as `build -c` writes it
    #[arg(long, conflicts_with = "mode")]
    whole: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Stage {
    /// The source of every unit, imports first
    Expanded,
    /// What an importer sees of the unit
    Interface,
    /// The flat IR, as the strategy made it
    Ir,
    /// The flat IR after the optimizer
    Opt,
    /// Cranelift's IR
    Clif,
    /// Machine code
    Asm,
    /// The symbols of the unit's object, demangled
    Symbols,
    /// Each function's frame, saved registers and reference slots
    Frames,
}

impl Args {
    fn is_whole(&self) -> bool {
        self.whole || self.strategy.chosen.units() == Units::Together
    }
}

pub fn run(args: Args) -> Outcome {
    let load = |needs_entry| args.source.include.load(&args.source.file, Options { needs_entry });
    let loaded = load(true).or_else(|error| {
        if args.is_whole() && !matches!(args.stage, Stage::Expanded | Stage::Interface) {
            return Err(error);
        }
        let library = load(false)?;
        let is_empty = library.program.units[library.program.root].text.trim().is_empty();
        if is_empty { Err(error) } else { Ok(library) }
    });
    let mut parts = parts(&loaded?.program, &args)?;
    if let Some(wanted) = &args.function {
        parts.retain(|(name, _)| name.contains(wanted));
        if parts.is_empty() {
            return Err(exit::usage(format_args!("no name holds `{wanted}`; the function may be inlined or unused")));
        }
    }
    // Parts of several lines are set apart.
    let gap = if parts.iter().any(|(_, text)| text.trim_end().contains('\n')) { "\n\n" } else { "\n" };
    terminal::print(format_args!("{}\n", parts.iter().map(|(_, text)| text.trim_end()).format(gap)))?;
    Ok(ExitCode::SUCCESS)
}

/// Each part's name and text.
fn parts(program: &Program, args: &Args) -> Result<Vec<(String, String)>> {
    let (strategy, target) = (&args.strategy.chosen, args.target.processor);
    let stage = match args.stage {
        Stage::Expanded => {
            let units = program.units.iter();
            return Ok(units
                .map(|unit| (unit.name.clone(), format!("// ---- {}\n{}", unit.path, unit.text)))
                .collect());
        }
        Stage::Interface => {
            return Ok(vec![(
                program.units[program.root].name.clone(),
                monobox_lang::interface(program, program.root),
            )]);
        }
        Stage::Symbols => {
            let symbols = match args.is_whole() {
                true => separate::whole_symbols(program, strategy, target)?,
                false => separate::unit_symbols(program, strategy, args.mode, target)?,
            };
            return Ok(symbols.into_iter().map(|symbol| (symbol.name, symbol.text)).collect());
        }
        Stage::Ir => pipeline::Stage::Ir,
        Stage::Opt => pipeline::Stage::Opt,
        Stage::Clif => pipeline::Stage::Clif,
        Stage::Asm => pipeline::Stage::Asm,
        Stage::Frames => pipeline::Stage::Frames,
    };
    // Only the flat IR names its functions itself.
    let is_named = matches!(stage, pipeline::Stage::Ir | pipeline::Stage::Opt);
    let part =
        |pipeline::Listed { name, text, .. }| (name.clone(), if is_named { text } else { format!("{name}:\n{text}") });
    Ok(pipeline::Lister::new(program, strategy, target)?.list(stage)?.into_iter().map(part).collect())
}
