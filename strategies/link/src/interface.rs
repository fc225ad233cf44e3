//! A unit's interface, and its file `UNIT.geni`: Gen source without bodies, after some lines of comment.
//!
//! Invariant: neither depends on the strategy, nor changes with a body that is not `#[inline]`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use monobox_lang::Source;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::folder::{Folder, folder_of};
use crate::{Error, Host};

const FIRST_LINE: &str = "// monobox interface";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Ordinary,
    /// It has the entry point, and its symbols stand in no namespace.
    Root,
    Standard,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interface {
    pub name: String,
    pub kind: Kind,
    /// Which of its imports are standard units. A unit of the user's may have the name of one.
    pub standard_imports: Vec<String>,
    /// Which of its imports only the bodies that are left out depend on.
    pub hidden_imports: Vec<String>,
    pub text: String,
}

impl Interface {
    pub fn digest(&self) -> Digest {
        Digest::of([&self.name, &self.heading(), &self.text])
    }

    pub(crate) fn as_source(&self, path: &Path) -> Source {
        Source { name: self.name.clone(), is_interface: true, ..Source::new(path.to_string_lossy(), &self.text) }
    }

    fn heading(&self) -> String {
        let kind = match self.kind {
            Kind::Ordinary => "",
            Kind::Root => "// kind: root\n",
            Kind::Standard => "// kind: standard\n",
        };
        let imports = self.standard_imports.iter().map(|name| format!("// standard: {name}\n"));
        let hidden = self.hidden_imports.iter().map(|name| format!("// hidden: {name}\n"));
        format!("{FIRST_LINE}\n{kind}{}", imports.chain(hidden).format(""))
    }

    /// The file names its source by the way from its own folder, so a project has the same bytes wherever it lies.
    pub(crate) fn write(&self, folder: Folder, source: &Path) -> Result<(), Error> {
        let way = (self.kind != Kind::Standard).then(|| folder.way_to(source).to_string_lossy().into_owned());
        let line = way.filter(|way| !way.contains('\n')).map(|way| format!("// source: {way}\n")).unwrap_or_default();
        folder.update(&self.name, "geni", &(self.heading() + &line + &self.text))
    }
}

/// An interface as it was read from its file.
#[derive(Clone)]
pub struct InterfaceFile {
    pub path: PathBuf,
    pub interface: Interface,
    /// The source that it names, or else the one beside it, if there is one.
    pub source: Option<PathBuf>,
}

impl InterfaceFile {
    pub fn read(path: &Path, host: &dyn Host) -> Result<InterfaceFile, String> {
        let Source { name, text, .. } = host.read_unit(path)?;
        let mut lines = text.lines().peekable();
        if lines.next() != Some(FIRST_LINE) {
            return Err(format!("{} is not an interface that `monobox compile` wrote", path.display()));
        }
        let (mut kind, mut standard_imports, mut hidden_imports, mut named) = (Kind::Ordinary, vec![], vec![], None);
        while let Some(line) = lines.next_if(|line| line.starts_with("//")) {
            match line.split_once(": ") {
                Some(("// kind", "root")) => kind = Kind::Root,
                Some(("// kind", "standard")) => kind = Kind::Standard,
                Some(("// standard", name)) => standard_imports.push(name.to_owned()),
                Some(("// hidden", name)) => hidden_imports.push(name.to_owned()),
                Some(("// source", way)) => named = Some(folder_of(path).join(way)),
                _ => {}
            }
        }
        let source = named.into_iter().chain([path.with_extension("gen")]).find(|source| source.is_file());
        let interface = Interface { name, kind, standard_imports, hidden_imports, text: lines.join("\n") + "\n" };
        Ok(InterfaceFile { path: path.to_owned(), interface, source })
    }
}
