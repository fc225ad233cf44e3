//! Symbols, unit interfaces, the prelinker and the call to the system linker.
//!
//! This crate decides what each object holds and whether objects fit together. It makes no machine code.

mod digest;
mod folder;
mod hazards;
mod host;
mod interface;
mod load;
mod mangle;
mod members;
mod object;
mod plan;
mod prelink;
mod record;
mod requests;
mod selection;
mod settings;
mod spelling;
mod system;
mod units;

use itertools::Itertools;

pub use self::folder::{Assignments, Folder, folder_of};
pub use self::host::{Event, Host};
pub use self::interface::{Interface, Kind};
pub use self::load::{Purpose, Search};
pub use self::mangle::{Mangler, demangle};
pub use self::object::{ListedSymbol, Object, symbols_in};
pub use self::plan::{Plan, Subject};
pub use self::prelink::{Job, Prelinker};
pub use self::record::{Flavor, Mention, RECORD_SECTION, Record, Role};
pub use self::requests::requests;
pub use self::selection::Selection;
pub use self::settings::{Mode, Requests, Settings};
pub use self::system::{LinkError, Linker, link_executable};
pub use self::units::{Units, imports_of};

/// How many faults of one kind are spelled out.
const MAX_LINES: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A line for each fault in the files.
    #[error("{0}")]
    Input(String),
    /// A line for each instance that several objects hold as the only copy.
    #[error("{0}")]
    Duplicates(String),
    #[error(transparent)]
    Diagnostics(#[from] monobox_lang::Diagnostics),
    #[error(transparent)]
    Refused(monobox_lower::Refusal),
}

impl Error {
    /// Fails if there is a line.
    fn from_lines(lines: impl Iterator<Item = String>) -> Result<(), Error> {
        let mut lines = lines.unique().collect_vec();
        if lines.len() > MAX_LINES {
            let more = lines.drain(MAX_LINES..).count();
            lines.push(format!("and {more} more"));
        }
        if lines.is_empty() { Ok(()) } else { Err(Error::Input(lines.join("\n"))) }
    }
}
