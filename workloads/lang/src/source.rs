//! A unit's text, and the loader through which the front end asks for more.

use std::path::Path;

use rustc_hash::FxHashMap;

/// The largest unit, in bytes.
pub const MAX_UNIT_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub struct Source {
    /// Sources with one id are one unit, by whatever route they are imported.
    pub id: String,
    /// The file's stem.
    pub name: String,
    /// The path as diagnostics show it.
    pub path: String,
    pub text: String,
    /// Whether the text is what [`interface`](crate::interface) prints, so that a function may lack its body.
    pub is_interface: bool,
    /// The names of `use` items that are not followed, since nothing in the text depends on them.
    pub skipped_imports: Vec<String>,
    /// Whether it is part of the standard library.
    pub is_standard: bool,
}

impl Source {
    /// A unit that its path identifies and names.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Source {
        let path = path.into();
        let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Source {
            id: path.clone(),
            name,
            path,
            text: text.into(),
            is_interface: false,
            skipped_imports: Vec::new(),
            is_standard: false,
        }
    }

    /// Drops a byte-order mark and the CR of each CRLF, so that nothing later has to know of them.
    pub(crate) fn clean(&mut self) {
        if self.text.starts_with('\u{feff}') {
            self.text.remove(0);
        }
        if self.text.contains('\r') {
            self.text = self.text.replace("\r\n", "\n");
        }
    }
}

/// Finds the unit that a `use` names.
pub trait Loader {
    /// An error is one line that says why there is no such unit.
    fn load(&mut self, importer: &Source, name: &str) -> Result<Source, String>;
}

/// Units held in memory, by name. The path of each is `NAME.gen`.
#[derive(Clone, Debug, Default)]
pub struct MemoryLoader {
    texts: FxHashMap<String, String>,
}

impl MemoryLoader {
    pub fn insert(&mut self, name: impl Into<String>, text: impl Into<String>) {
        self.texts.insert(name.into(), text.into());
    }
}

impl<Name: Into<String>, Text: Into<String>> FromIterator<(Name, Text)> for MemoryLoader {
    fn from_iter<Units: IntoIterator<Item = (Name, Text)>>(units: Units) -> Self {
        MemoryLoader { texts: units.into_iter().map(|(name, text)| (name.into(), text.into())).collect() }
    }
}

impl Loader for MemoryLoader {
    fn load(&mut self, _importer: &Source, name: &str) -> Result<Source, String> {
        let path = format!("{name}.gen");
        let text = self.texts.get(name).ok_or_else(|| format!("there is no `{path}`"))?;
        Ok(Source::new(path, text))
    }
}
