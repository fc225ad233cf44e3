//! `monobox emit`.

use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use monobox_lang::Options;
use monobox_lang::tree::Program;
use monobox_pipeline::{self as pipeline, Strategy};

use crate::source::SourceArgs;
use crate::{Outcome, exit, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox emit identity -s erased --stage opt
  monobox emit mine.gen --stage asm --function max";

/// Print a program at one stage of the compiler
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// A strategy or a variant
    #[arg(short, long, default_value = "mono")]
    strategy: Strategy,
    /// What to print
    #[arg(long)]
    stage: Stage,
    /// Only the functions or units whose names hold this text
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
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
    /// Each function's frame, saved registers and reference slots
    Frames,
}

pub fn run(args: Args) -> Outcome {
    let needs_entry = !matches!(args.stage, Stage::Expanded | Stage::Interface);
    let program = args.source.include.load(&args.source.file, Options { needs_entry })?.program;
    let mut parts = parts(&program, &args.strategy, args.stage)?;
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
fn parts(program: &Program, strategy: &Strategy, stage: Stage) -> Result<Vec<(String, String)>> {
    let stage = match stage {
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
    Ok(pipeline::listing(program, strategy, stage)?.into_iter().map(part).collect())
}
