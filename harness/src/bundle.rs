//! A program's sources in the form that results hold and workers read: complete, and with no path of this machine.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use monobox_lang::tree::{Program, Unit};
use monobox_lang::{Loader, Options};
use monobox_reports::{Source, Workload};

use crate::source::STANDARD;

const STANDARD_FOLDER: &str = "std/";
/// How the ids and paths of [`SavedUnits`] begin.
const SAVED: &str = "<saved>/";

/// The root unit, and then all others.
pub fn pack(program: &Program) -> Vec<Source> {
    let order = || [program.root].into_iter().chain(program.units.indices()).unique();
    let mut taken = HashSet::new();
    let paths: HashMap<_, _> = order().map(|id| (id, unique_path(&program.units[id], &mut taken))).collect();
    order()
        .map(|id| Source {
            path: paths[&id].clone(),
            text: program.units[id].text.clone(),
            imports: program.units[id].imports.iter().map(|import| paths[import].clone()).collect(),
        })
        .collect()
}

fn unique_path(unit: &Unit, taken: &mut HashSet<String>) -> String {
    let folder = if unit.path.starts_with(STANDARD) { STANDARD_FOLDER } else { "" };
    let mut path = format!("{folder}{}.gen", unit.name);
    if taken.contains(&path) {
        path = format!("{}/{path}", taken.len());
    }
    taken.insert(path.clone());
    path
}

/// Checks what [`pack`] gave. It reads no file, whatever the paths say.
pub fn check(sources: &[Source]) -> Result<Program> {
    let root = sources.first().context("the workload has no source")?;
    let mut loader = BundleLoader(sources.iter().map(|source| (source.path.as_str(), source)).collect());
    Ok(monobox_lang::check(unit(root), &mut loader, Options::default())?)
}

fn unit(source: &Source) -> monobox_lang::Source {
    monobox_lang::Source::new(source.path.as_str(), source.text.as_str())
}

/// Whether [`pack`] took the unit at this path from the standard library.
pub fn is_standard(path: &str) -> bool {
    Path::new(path).parent().is_some_and(|folder| folder.ends_with(STANDARD_FOLDER))
}

struct BundleLoader<'a>(HashMap<&'a str, &'a Source>);

impl Loader for BundleLoader<'_> {
    fn load(&mut self, importer: &monobox_lang::Source, name: &str) -> Result<monobox_lang::Source, String> {
        let path = self.0[importer.id.as_str()].imports.iter().find(|path| is_named(path, name));
        let source = path.and_then(|path| self.0.get(path.as_str()));
        source.map(|source| unit(source)).ok_or_else(|| format!("the results do not hold {name}.gen"))
    }
}

fn is_named(path: &str, name: &str) -> bool {
    Path::new(path).file_stem().is_some_and(|stem| stem == name)
}

/// The user's own units that an earlier run saved.
pub struct SavedUnits<'a>(Vec<&'a Source>);

impl<'a> SavedUnits<'a> {
    /// Those of the workload that `file` is, or those of all if it is new.
    pub fn for_file(file: &Path, saved: &'a [Workload]) -> SavedUnits<'a> {
        let own = saved.iter().find(|workload| is_named(&file.to_string_lossy(), &workload.name));
        let workloads = own.map_or(saved, std::slice::from_ref);
        let sources = workloads.iter().flat_map(|workload| workload.sources.iter().skip(1));
        SavedUnits(sources.filter(|source| !source.path.starts_with(STANDARD_FOLDER)).collect())
    }

    pub fn holds(unit: &monobox_lang::Source) -> bool {
        unit.id.starts_with(SAVED)
    }

    /// What `use NAME;` meant. Of two units with that name, it is the one that the importer had.
    pub fn import(&self, importer: &monobox_lang::Source, name: &str) -> Option<monobox_lang::Source> {
        if importer.id.starts_with(STANDARD) {
            return None;
        }
        let saved_importer = self.0.iter().find(|source| importer.id.strip_prefix(SAVED) == Some(&source.path));
        let is_imported = |source: &Source| saved_importer.is_none_or(|it| it.imports.contains(&source.path));
        let source = self.0.iter().find(|source| is_named(&source.path, name) && is_imported(source))?;
        Some(monobox_lang::Source::new(format!("{SAVED}{}", source.path), source.text.as_str()))
    }
}
