//! Arguments that several commands share.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use monobox_pipeline::{Strategy, TARGETS, Target, host, target_named};
use monobox_reports::Rules;

use crate::files;
use crate::session::args::{SamplingArgs, percentage};

#[derive(clap::Args)]
pub struct StrategyArgs {
    /// A strategy or a variant
    #[arg(short = 's', long = "strategy", value_name = "STRATEGY", default_value = "mono")]
    pub chosen: Strategy,
}

#[derive(clap::Args)]
pub struct TargetArgs {
    /// The processor to compile for
    #[arg(long = "target", value_name = "PROCESSOR", default_value = host().name())]
    #[arg(value_parser = target_parser())]
    pub processor: &'static dyn Target,
}

fn target_parser() -> impl TypedValueParser<Value = &'static dyn Target> {
    PossibleValuesParser::new(TARGETS.map(Target::name)).map(|name| target_named(&name).expect("it is listed"))
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// The file to write
    #[arg(short = 'o', long = "output", value_name = "EXE", value_hint = clap::ValueHint::FilePath)]
    #[arg(value_parser = PathBufValueParser::new().map(|path| files::followed(&path)))]
    pub path: PathBuf,
}

#[derive(clap::Args)]
pub struct OutArgs {
    /// The folder for results; each run gets a new one inside it
    #[arg(long = "out", value_name = "DIR", default_value = "monobox-results", value_hint = clap::ValueHint::DirPath)]
    pub folder: PathBuf,
}

/// Those of a command that starts a run.
#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub out: OutArgs,
    #[command(flatten)]
    pub sampling: SamplingArgs,
}

#[derive(clap::Args)]
pub struct RulesArgs {
    /// A time ratio holds when it has surely changed by less than this, and fails when surely by more
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = percentage)]
    tolerance: f64,
    /// Also fail if a claim is inconclusive or could not be compared
    #[arg(long)]
    strict: bool,
}

impl RulesArgs {
    pub fn rules(&self) -> Rules {
        Rules { tolerance: self.tolerance, is_strict: self.strict, allows_other_code: false }
    }
}
