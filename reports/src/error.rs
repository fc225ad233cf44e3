//! What can go wrong, each as one line for the user.

use std::io;
use std::path::PathBuf;

use crate::text::plain;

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
    #[error("there is no {what} `{name}`; the results hold: {known}")]
    Unknown { what: &'static str, name: String, known: String },
    #[error("{0}")]
    Presentation(String),
}

impl Error {
    pub(crate) fn unless_known<'a>(
        what: &'static str,
        names: impl IntoIterator<Item = &'a String>,
        known: &[&str],
    ) -> Result<(), Error> {
        let Some(name) = names.into_iter().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
        let known = if known.is_empty() { "none".into() } else { plain(&known.join(", ")) };
        Err(Error::Unknown { what, name: plain(name), known })
    }
}
