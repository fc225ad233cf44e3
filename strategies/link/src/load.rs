//! Reads one unit for compiling. Its imports come from their interfaces, or from the sources that those name.
//!
//! If each unit of a long chain read all that it imports, the time would grow as the square of their number. So past
//! the first few, an import is read *in part*: its interface, without the imports that this does not depend on. If the
//! unit's object turns out to need more, it is read again with more. The object is the same either way.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use monobox_lang::tree::UnitId;
use monobox_lang::{Loader, Options, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::folder::{Assignments, folder_of, resolved};
use crate::interface::{InterfaceFile, Kind};
use crate::plan::Plan;
use crate::record::{Obstacle, Role};
use crate::settings::Mode;
use crate::units::{Units, two_of_one_name};
use crate::{Error, Host};

/// So many imports are read whole before any is known to be needed, which saves most units a second reading.
const FIRST_WHOLE: usize = 16;

/// What a unit is read for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// An object of a strategy that makes no instances.
    Shared,
    /// An object whose instances follow from these, as for [`Plan::adopting`].
    Instances {
        mode: Mode,
        assigned: &'a Assignments,
        adopts: &'a dyn Fn(&str) -> bool,
    },
    Anything,
}

/// What is still to be read whole.
pub(crate) enum Lack {
    Units(Vec<String>),
    All,
}

impl Purpose<'_> {
    pub(crate) fn lack(self, units: &Units) -> Option<Lack> {
        let program = &*units.program;
        if program.units.indices().all(|id| units.is_whole(id)) {
            return None;
        }
        // The root's symbols depend on the names of all that it imports.
        let (mode, assigned, adopts) = match self {
            _ if units.subject().root.is_some() => return Some(Lack::All),
            Purpose::Shared => return None,
            Purpose::Instances { mode, assigned, adopts } if mode != Mode::All => (mode, assigned, adopts),
            _ => return Some(Lack::All),
        };
        // Any import may add to the members of a type that a directive names, or lead to an assigned instance.
        let has_directives = program.directives.iter().any(|directive| directive.span.unit == units.unit);
        let Some(plan) = Plan::adopting(units.subject(), mode, assigned, adopts).ok().filter(|_| !has_directives)
        else {
            return Some(Lack::All);
        };
        let defined =
            plan.roles().filter(|&(_, role)| role.instantiates() || role == Role::Needs(Obstacle::NoDefinition));
        let definers = defined.map(|(instance, _)| program.functions[instance.function].span.unit).unique();
        let lacking = definers.filter(|&id| !units.is_whole(id)).map(|id| program.units[id].name.clone()).collect_vec();
        if !lacking.is_empty() {
            return Some(Lack::Units(lacking));
        }
        let mentioned: FxHashSet<&String> = plan.mentions().map(|mention| &mention.symbol).collect();
        assigned.iter().any(|symbol| !mentioned.contains(symbol)).then_some(Lack::All)
    }
}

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
    pub fn load(&self, mut source: Source, kind: Kind, purpose: Purpose) -> Result<Units, Error> {
        source.id = source.name.clone();
        let mut wanted = monobox_lang::import_names(&source.text).into_iter().map(str::to_owned).collect();
        let mut others =
            if kind == Kind::Root || matches!(purpose, Purpose::Anything) { usize::MAX } else { FIRST_WHOLE };
        loop {
            let units = self.read(source.clone(), kind, &wanted, others)?;
            match purpose.lack(&units) {
                None => return Ok(units),
                // The count grows too, so that a long chain of definitions takes few readings.
                Some(Lack::Units(names)) => {
                    wanted.extend(names);
                    others = others.saturating_mul(2);
                }
                Some(Lack::All) => others = usize::MAX,
            }
        }
    }

    /// Reads the imports that are `wanted` whole, and so many `others`.
    fn read(&self, source: Source, kind: Kind, wanted: &FxHashSet<String>, others: usize) -> Result<Units, Error> {
        let (name, top) = (source.name.clone(), Found { source: source.clone(), kind, file: None, is_whole: true });
        let found = FxHashMap::from_iter([(name.clone(), top)]);
        let mut loader = InterfaceLoader { search: self, top: name, wanted, others, found };
        let program = monobox_lang::check(source, &mut loader, Options { needs_entry: kind == Kind::Root })?;
        let found = program.units.iter().map(|unit| &loader.found[&unit.name]).collect_vec();
        let partial = |id: UnitId| found[id.index()].file.as_ref().filter(|_| !found[id.index()].is_whole);
        let kinds = found.iter().map(|found| found.kind).collect_vec();
        let units = Units::new(program, &kinds, |id| partial(id).map(|file| file.interface.clone()));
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
    is_whole: bool,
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
    top: String,
    wanted: &'a FxHashSet<String>,
    /// How many more may be read whole although they are not wanted.
    others: usize,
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
        let is_wanted = matches!(import, Import::Standard(_)) || self.wanted.contains(name);
        let is_whole = is_wanted || self.others > 0;
        self.others = self.others.saturating_sub(usize::from(!is_wanted));
        let (source, kind, file) = match import {
            Import::Standard(source) => (source, Kind::Standard, None),
            Import::Compiled(file) if !is_whole => {
                // An import of the unit at hand stays, to be reported as a cycle.
                let skipped_imports =
                    file.interface.hidden_imports.iter().filter(|&it| *it != self.top).cloned().collect();
                (Source { skipped_imports, ..file.interface.as_source(&file.path) }, file.interface.kind, Some(*file))
            }
            Import::Compiled(file) => match file.source.as_ref().filter(|_| self.search.implicit_include) {
                Some(path) => (self.search.host.read_unit(path)?, file.interface.kind, Some(*file)),
                None => (file.interface.as_source(&file.path), file.interface.kind, Some(*file)),
            },
            Import::Top => unreachable!("it is found from the start"),
        };
        let source = Source { id: name.to_owned(), name: name.to_owned(), ..source };
        self.found.insert(name.to_owned(), Found { source: source.clone(), kind, file, is_whole });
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
