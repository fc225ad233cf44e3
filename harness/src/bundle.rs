//! A program's sources in the form that results hold and workers read: complete, and with no path of this machine.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use monobox_lang::tree::{Program, Unit};
use monobox_lang::{Loader, Options};
use monobox_reports::Source;

use crate::source::STANDARD;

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
    let folder = if unit.path.starts_with(STANDARD) { "std/" } else { "" };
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

struct BundleLoader<'a>(HashMap<&'a str, &'a Source>);

impl Loader for BundleLoader<'_> {
    fn load(&mut self, importer: &monobox_lang::Source, name: &str) -> Result<monobox_lang::Source, String> {
        let imports = &self.0[importer.id.as_str()].imports;
        let path = imports.iter().find(|path| Path::new(path).file_stem().is_some_and(|stem| stem == name));
        let source = path.and_then(|path| self.0.get(path.as_str()));
        source.map(|source| unit(source)).ok_or_else(|| format!("the results do not hold {name}.gen"))
    }
}
