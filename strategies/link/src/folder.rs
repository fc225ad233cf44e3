//! The files of compiled units, which lie side by side: `UNIT.o`, `UNIT.geni`, `UNIT.ii` and `UNIT.etr`.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use crate::{Error, Host};

/// The symbols of the instances that are assigned to a unit.
pub type Assignments = BTreeSet<String>;

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub path: &'a Path,
    pub host: &'a dyn Host,
}

impl Folder<'_> {
    pub fn file(&self, unit: &str, extension: &str) -> PathBuf {
        self.path.join(format!("{unit}.{extension}"))
    }

    /// Leaves a file alone that has these bytes already, so that `make` sees no change.
    pub fn update(&self, unit: &str, extension: &str, text: &str) -> Result<(), Error> {
        let path = self.file(unit, extension);
        if std::fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        self.host.write(&path, text.as_bytes()).map_err(Error::Input)
    }

    /// The list only saves the prelinker work, which assigns again whatever a missing or damaged one has lost.
    pub fn assignments(&self, unit: &str) -> Assignments {
        let bytes = std::fs::read(self.file(unit, "ii")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').split_whitespace().map(str::to_owned).collect()
    }

    pub fn write_assignments<'s>(&self, unit: &str, symbols: impl Iterator<Item = &'s str>) -> Result<(), Error> {
        self.update(unit, "ii", &symbols.sorted().map(|symbol| format!("{symbol}\n")).join(""))
    }

    /// The way from this folder to `target`, which still holds after both are moved together.
    pub fn way_to(&self, target: &Path) -> PathBuf {
        let (from, to) = (resolved(self.path), resolved(target));
        let common = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
        let up = from.components().skip(common).map(|_| Component::ParentDir);
        up.chain(to.components().skip(common)).collect()
    }
}

/// The absolute path, through the links to its folder. A link to a file keeps its name, which is the unit's.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let (folder, file) = match path.file_name() {
        Some(name) if !path.is_dir() => (folder_of(path), Some(name)),
        _ => (path, None),
    };
    let mut resolved = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    resolved.extend(file);
    resolved
}

/// It is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
