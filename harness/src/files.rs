//! Reading and writing files, with errors that name the path.
//!
//! Invariant: a file is written beside its place and then renamed, so it is either whole or as it was.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
pub use monobox_pipeline::separate::folder_of;
use monobox_reports::{FileKind, write_atomically};

use crate::exit;

/// A file's text, without a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    decode(bytes, path)
}

/// The text in `bytes`, which came from `path`, without a byte-order mark.
pub fn decode(bytes: Vec<u8>, path: &Path) -> Result<String> {
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let line = valid.split('\n').count();
        let column = valid.chars().rev().take_while(|&c| c != '\n').count() + 1;
        anyhow!("{}:{line}:{column}: the file is not UTF-8; save it with that encoding", path.display())
    })?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_as(FileKind::Data, path, bytes.as_ref())
}

pub fn write_executable(path: &Path, bytes: &[u8]) -> Result<()> {
    write_as(FileKind::Executable, path, bytes)
}

fn write_as(kind: FileKind, path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, bytes, kind).with_context(|| format!("cannot write {}", path.display()))
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

/// A folder that is removed when the value is dropped.
pub fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("monobox-").tempdir().context("cannot create a temporary folder")
}

/// Where `-o` writes: a symbolic link to a file, such as `/dev/stdout` may be, stands for that file.
pub fn followed(output: &Path) -> PathBuf {
    let target = fs::canonicalize(output).ok().filter(|target| output.is_symlink() && target.is_file());
    target.unwrap_or_else(|| output.to_owned())
}

/// Refuses to write `output` if that is one of the `inputs`.
pub fn check_output(inputs: &[PathBuf], output: &Path) -> Result<()> {
    match inputs.iter().find(|input| is_same_file(input, output)) {
        Some(input) => Err(exit::usage(format_args!("the output would overwrite the input {}", input.display()))),
        None => Ok(()),
    }
}

/// Whether both paths lead to one file, through whatever links.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path| fs::metadata(path).map(|found| (found.dev(), found.ino()));
    matches!((identity(a), identity(b)), (Ok(a), Ok(b)) if a == b)
}
