//! What the commands for separate compilation share: their options, and the files and messages of the compiler.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use monobox_lang::Source;
use monobox_pipeline::separate::{Event, Host, Mode, Requests, Settings};
use monobox_pipeline::{Strategy, Units};
use monobox_suite::Workload;

use crate::{exit, files, source, terminal};

#[derive(clap::Args)]
pub struct ModeArgs {
    /// Which instances a unit's object holds, where the strategy makes any [default: auto]
    #[arg(short = 'T', value_name = "MODE", value_parser = mode_parser())]
    pub mode: Option<Mode>,
}

impl ModeArgs {
    pub fn settings(&self, strategy: &Strategy) -> Settings {
        if self.mode.is_some() && strategy.units() == Units::SharedBodies {
            terminal::warn(format_args!("-T has no effect: `{}` makes no instances", strategy.name()));
        }
        Settings::of(self.mode.unwrap_or_default())
    }
}

pub fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.map(|mode| PossibleValue::new(mode.name()).help(mode.summary())))
        .try_map(|name| Mode::named(&name).ok_or("no such mode"))
}

#[derive(clap::Args)]
pub struct RequestArgs {
    /// Write UNIT.etr: `instantiate` lines for all instances that the unit needs, or for those assigned to it
    #[arg(long, value_name = "WHICH", value_parser = requests_parser())]
    pub etr_file: Option<Requests>,
}

fn requests_parser() -> impl TypedValueParser<Value = Requests> {
    PossibleValuesParser::new(["all", "assigned"])
        .map(|it| if it == "all" { Requests::All } else { Requests::Assigned })
}

#[derive(clap::Args)]
pub struct VerboseArgs {
    /// Say which units are compiled, and what the prelinker assigns to whom
    #[arg(short, long)]
    verbose: bool,
}

impl VerboseArgs {
    pub fn host(&self) -> impl Host {
        Disk(|event| match event {
            Event::Warning(_) => terminal::warn(event),
            _ if self.verbose => terminal::note(event),
            _ => {}
        })
    }
}

/// Whether it is named as one of the files that `compile` writes.
pub fn is_compiled(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["o", "geni", "ii", "etr"].iter().any(|it| extension == *it))
}

/// Linking finds objects, interfaces and sources by itself, so any file with such a name may be an input.
pub fn check_executable_name(output: &Path) -> Result<()> {
    if is_compiled(output) || output.extension().is_some_and(|extension| extension == "gen") {
        return Err(exit::usage(format_args!("the output {} would take the place of a unit's file", output.display())));
    }
    Ok(())
}

/// Writes a workload's units into a folder, and gives the root's file.
pub fn write_sources(workload: &Workload, folder: &Path) -> Result<PathBuf> {
    files::create_folder(folder)?;
    for unit in &workload.units {
        files::write(&source_file(folder, &unit.name), &*unit.source)?;
    }
    let root = source_file(folder, &workload.name);
    files::write(&root, &*workload.source)?;
    Ok(root)
}

pub fn source_file(folder: &Path, unit: &str) -> PathBuf {
    folder.join(format!("{unit}.gen"))
}

/// The real files and the standard library. It gives each event to a function.
pub struct Disk<Report>(pub Report);

impl<Report: Fn(Event) + Sync> Host for Disk<Report> {
    fn read_unit(&self, path: &Path) -> Result<Source, String> {
        source::read_unit(path).map_err(|error| format!("{error:#}"))
    }

    fn standard_unit(&self, name: &str) -> Option<Source> {
        source::standard_unit(name)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        files::write(path, bytes).map_err(|error| format!("{error:#}"))
    }

    fn report(&self, event: Event) {
        self.0(event);
    }
}
