//! Reads one unit for compiling. Its imports come from their interfaces, or from the sources that those name.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use monobox_lang::{Loader, Options, Source};
use rustc_hash::FxHashMap;

use crate::folder::{folder_of, resolved};
use crate::interface::{InterfaceFile, Kind};
use crate::units::{Units, two_of_one_name};
use crate::{Error, Host};

pub struct Search<'a> {
    pub host: &'a dyn Host,
    /// Where the unit's own files go.
    pub out: &'a Path,
    /// Given with `-I`.
    pub folders: &'a [PathBuf],
    /// Whether to read an import's source, for the definitions of its generics.
    pub implicit_include: bool,
}

impl Search<'_> {
    pub fn load(&self, mut source: Source, kind: Kind) -> Result<Units, Error> {
        source.id = source.name.clone();
        let top = Found { source: source.clone(), kind, file: None };
        let mut loader = InterfaceLoader { search: self, found: FxHashMap::from_iter([(source.name.clone(), top)]) };
        let program = monobox_lang::check(source, &mut loader, Options { needs_entry: kind == Kind::Root })?;
        let found = program.units.iter().map(|unit| &loader.found[&unit.name]).collect_vec();
        let units = Units::new(program, &found.iter().map(|found| found.kind).collect_vec());
        for (Found { source, file, .. }, id) in found.into_iter().zip(units.program.units.indices()) {
            if let Some(file) = file.as_ref().filter(|file| file.interface != *units.interface(id)) {
                let (source, interface) = (&source.path, file.path.display());
                return Err(Error::Input(format!("{source} has changed since {interface} was made; compile it again")));
            }
        }
        Ok(units)
    }
}

struct Found {
    source: Source,
    kind: Kind,
    /// `None` for the unit at hand and for standard units.
    file: Option<InterfaceFile>,
}

impl Found {
    fn source_path(&self) -> Option<&Path> {
        match &self.file {
            Some(file) => file.source.as_deref(),
            None => Some(Path::new(&self.source.path)).filter(|_| self.kind != Kind::Standard),
        }
    }
}

struct InterfaceLoader<'a> {
    search: &'a Search<'a>,
    found: FxHashMap<String, Found>,
}

/// What a `use` means, before its text is read.
enum Import {
    Standard(Source),
    Compiled(Box<InterfaceFile>),
    /// The unit at hand, which closes a cycle.
    Top,
}

impl Loader for InterfaceLoader<'_> {
    fn load(&mut self, importer: &Source, name: &str) -> Result<Source, String> {
        let import = self.find(&self.found[&importer.name], name)?;
        if let Some(known) = self.found.get(name) {
            let other = match import {
                Import::Standard(source) if known.kind != Kind::Standard => source.path,
                Import::Compiled(file) if known.file.as_ref().is_none_or(|known| known.interface != file.interface) => {
                    file.path.display().to_string()
                }
                _ => return Ok(known.source.clone()),
            };
            return Err(two_of_one_name(name, &known.source.path, &other));
        }
        let (source, kind, file) = match import {
            Import::Standard(source) => (source, Kind::Standard, None),
            Import::Compiled(file) => match file.source.as_ref().filter(|_| self.search.implicit_include) {
                Some(path) => (self.search.host.read_unit(path)?, file.interface.kind, Some(*file)),
                None => (file.interface.as_source(&file.path), file.interface.kind, Some(*file)),
            },
            Import::Top => unreachable!("it is found from the start"),
        };
        let source = Source { id: name.to_owned(), name: name.to_owned(), ..source };
        self.found.insert(name.to_owned(), Found { source: source.clone(), kind, file });
        Ok(source)
    }
}

impl InterfaceLoader<'_> {
    fn find(&self, importer: &Found, name: &str) -> Result<Import, String> {
        let Search { host, out, folders, .. } = *self.search;
        let missing = || format!("there is no {name}.geni in {} or in a folder given with -I", out.display());
        let standard = || host.standard_unit(name).map(Import::Standard).ok_or_else(missing);
        let listed = |file: &InterfaceFile| file.interface.standard_imports.iter().any(|import| import == name);
        if importer.kind == Kind::Standard || importer.file.as_ref().is_some_and(listed) {
            return standard();
        }
        // What the name would mean in a whole program.
        let places = importer.source_path().map(folder_of).into_iter().chain(folders.iter().map(PathBuf::as_path));
        let source = places.map(|folder| folder.join(format!("{name}.gen"))).find(|path| path.is_file());
        let top = self.found.get(name).filter(|known| known.file.is_none()).and_then(Found::source_path);
        if top.is_some() && top.map(resolved) == source.as_deref().map(resolved) {
            return Ok(Import::Top);
        }
        match (self.interface_file(importer, name)?, source) {
            (Some(file), source) => match (&file.source, &source) {
                (Some(named), Some(meant)) if !have_same_contents(named, meant) => {
                    Err(two_of_one_name(name, &named.to_string_lossy(), &meant.to_string_lossy()))
                }
                _ => Ok(Import::Compiled(Box::new(file))),
            },
            (None, Some(source)) => Err(format!("{}; compile {} first", missing(), source.display())),
            (None, None) if importer.file.is_some() => Err(missing()),
            (None, None) => standard(),
        }
    }

    /// A standard unit's file is passed over: its source is built in.
    fn interface_file(&self, importer: &Found, name: &str) -> Result<Option<InterfaceFile>, String> {
        let beside = importer.file.as_ref().map(|file| folder_of(&file.path));
        let folders = beside.into_iter().chain([self.search.out]).chain(self.search.folders.iter().map(AsRef::as_ref));
        for path in folders.map(|folder| folder.join(format!("{name}.geni"))).filter(|path| path.is_file()) {
            let known = self.found.get(name).and_then(|known| known.file.clone()).filter(|file| file.path == path);
            let file = known.map_or_else(|| InterfaceFile::read(&path, self.search.host), Ok)?;
            if file.interface.kind != Kind::Standard {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }
}

fn have_same_contents(a: &Path, b: &Path) -> bool {
    a == b || std::fs::read(a).ok() == std::fs::read(b).ok()
}
