//! Finds the units of a program, on disk or in the binary, and checks them.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use monobox_lang::tree::Program;
use monobox_lang::{Loader, MAX_UNIT_BYTES, Options, Source};
use monobox_suite::Workload;

use crate::bundle::SavedUnits;
use crate::files;

/// How the ids and paths of units that are not files begin.
pub const STANDARD: &str = "<std>/";
const SUITE: &str = "<suite>/";

/// The arguments that name a program.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// The root unit, or the name of a workload of the suite
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub file: PathBuf,
    #[command(flatten)]
    pub include: IncludeArgs,
}

#[derive(clap::Args, Default)]
pub struct IncludeArgs {
    /// A folder to look for imports in, after the importer's own and before the standard library
    #[arg(short = 'I', value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub folders: Vec<PathBuf>,
}

/// A checked program.
pub struct Loaded {
    pub program: Program,
    /// The files that were read for it.
    pub inputs: Vec<PathBuf>,
}

impl SourceArgs {
    pub fn load(&self) -> Result<Loaded> {
        self.include.load(&self.file, Options::default())
    }
}

impl IncludeArgs {
    pub fn existing_folders(&self) -> Result<&[PathBuf]> {
        if let Some(missing) = self.folders.iter().find(|folder| !folder.is_dir()) {
            bail!("-I {}: no such folder", missing.display());
        }
        Ok(&self.folders)
    }

    /// Checks the file at `path` or, if there is no such file, the suite's workload of that name.
    pub fn load(&self, path: &Path, options: Options) -> Result<Loaded> {
        self.load_over(path, options, &[])
    }

    /// The same, where `saved` stands for the `-I` folders of an earlier run, which results do not record.
    pub fn load_over(&self, path: &Path, options: Options, saved: &[monobox_reports::Workload]) -> Result<Loaded> {
        let folders = self.existing_folders()?;
        if let Some(workload) = suite_workload(path) {
            return Ok(Loaded { program: check_workload(&workload)?, inputs: Vec::new() });
        }
        let mut loader = FileLoader { folders, saved: SavedUnits::for_file(path, saved), inputs: Vec::new() };
        let root = loader.read(path)?;
        if options.needs_entry && root.text.trim().is_empty() {
            bail!("{}:1:1: the file is empty; a program needs `main` or a #[bench] function", path.display());
        }
        let program = monobox_lang::check(root, &mut loader, options)?;
        Ok(Loaded { program, inputs: loader.inputs })
    }
}

/// The workload that `path` means, if it is not a file.
pub fn suite_workload(path: &Path) -> Option<Workload> {
    path.to_str().filter(|_| !path.is_file()).and_then(monobox_suite::workload)
}

impl Loaded {
    /// Refuses to write `output` if that is one of the program's own files.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        files::check_output(&self.inputs, output)
    }
}

/// Checks a workload of the suite, or a generated one.
pub fn check_workload(workload: &Workload) -> Result<Program> {
    let root = embedded(SUITE, &workload.name, &workload.source);
    Ok(monobox_lang::check(root, &mut WorkloadLoader(workload), Options::default())?)
}

fn embedded(place: &str, name: &str, text: &str) -> Source {
    Source::new(format!("{place}{name}.gen"), text)
}

/// The standard unit that `use NAME;` means.
pub fn standard_unit(name: &str) -> Option<Source> {
    monobox_suite::standard_unit(name).map(|text| Source { is_standard: true, ..embedded(STANDARD, name, text) })
}

/// A standard unit imports only standard units, so that a user's `option.gen` does not change what `vec` means.
fn is_standard(unit: &Source) -> bool {
    unit.id.starts_with(STANDARD)
}

struct WorkloadLoader<'a>(&'a Workload);

impl Loader for WorkloadLoader<'_> {
    fn load(&mut self, importer: &Source, name: &str) -> Result<Source, String> {
        let own = self.0.units.iter().find(|unit| unit.name == name && !is_standard(importer));
        own.map(|unit| embedded(SUITE, name, &unit.source))
            .or_else(|| standard_unit(name))
            .ok_or_else(|| format!("neither the workload nor the standard library has {name}.gen"))
    }
}

struct FileLoader<'a> {
    folders: &'a [PathBuf],
    saved: SavedUnits<'a>,
    inputs: Vec<PathBuf>,
}

impl FileLoader<'_> {
    fn read(&mut self, path: &Path) -> Result<Source> {
        self.inputs.push(path.to_owned());
        read_unit(path)
    }
}

impl Loader for FileLoader<'_> {
    fn load(&mut self, importer: &Source, name: &str) -> Result<Source, String> {
        let file = format!("{name}.gen");
        let beside = Path::new(&importer.path).with_file_name(&file);
        let mut places = [beside].into_iter().chain(self.folders.iter().map(|folder| folder.join(&file)));
        match places.find(|place| !is_standard(importer) && !SavedUnits::holds(importer) && place.exists()) {
            Some(path) => self.read(&path).map_err(|error| format!("{error:#}")),
            None => self.saved.import(importer, name).or_else(|| standard_unit(name)).ok_or_else(|| {
                format!("there is no {file} beside this unit, in a folder given with -I, or in the standard library")
            }),
        }
    }
}

/// Reads one unit from disk. Its id is the same by whatever path its folder is reached.
pub fn read_unit(path: &Path) -> Result<Source> {
    let cannot_read = || format!("cannot read {}", path.display());
    // The bound keeps a huge or endless file out of memory.
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_UNIT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(cannot_read)?;
    if bytes.len() > MAX_UNIT_BYTES {
        bail!("{}:1:1: the unit is over the limit of {} MiB", path.display(), MAX_UNIT_BYTES >> 20);
    }
    let mut source = Source::new(path.to_string_lossy(), files::decode(bytes, path)?);
    // Where CR alone ends the lines, the first `//` would hide the rest of the file.
    if !source.text.contains('\n') {
        source.text = source.text.replace('\r', "\n");
    }
    let folder = fs::canonicalize(files::folder_of(path)).with_context(cannot_read)?;
    source.id = folder.join(path.file_name().unwrap_or_default()).to_string_lossy().into_owned();
    Ok(source)
}
