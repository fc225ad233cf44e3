//! What can go wrong, each as one line for the user.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is damaged, or is not a results file: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} has format version {version}, which is newer than this monobox reads; update monobox", path.display())]
    Newer { path: PathBuf, version: u32 },
    #[error("cannot merge the results: {0}")]
    Merge(String),
    #[error("`{name}` was not measured, so it cannot be the baseline; the results hold: {known}")]
    UnknownBaseline { name: String, known: String },
}
