//! The Gen files that are built into the binary.
//!
//! `std/NAME.gen` is a standard unit. A workload is `programs/NAME.gen`, or `programs/NAME/NAME.gen` with its further
//! units beside it. The other forms of its task stand in that folder too, and share those units.

use std::path::Path;

use include_dir::{Dir, File, include_dir};

use crate::{Header, Unit, Workload};

static STANDARD_LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/std");
static PROGRAMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/programs");

/// The name and source of every standard unit, by name.
pub fn standard_units() -> impl Iterator<Item = (&'static str, &'static str)> {
    units_in(&STANDARD_LIBRARY)
}

/// The source of the standard unit that `use NAME;` means.
pub fn standard_unit(name: &str) -> Option<&'static str> {
    standard_units().find(|(unit, _)| *unit == name).map(|(_, source)| source)
}

/// The whole suite, by group and then by name.
pub fn workloads() -> Vec<Workload> {
    let single_units = units_in(&PROGRAMS).map(|(name, source)| Workload::new(name, source, Vec::new()));
    let mut suite: Vec<_> = single_units.chain(PROGRAMS.dirs().flat_map(workloads_in)).collect();
    suite.sort_by(|a, b| (&a.group, &a.name).cmp(&(&b.group, &b.name)));
    suite
}

/// What a run measures unless it is told otherwise: all but the held-out programs.
pub fn default_workloads() -> Vec<Workload> {
    workloads().into_iter().filter(|workload| workload.group != "holdout").collect()
}

/// The suite's workload of this name.
pub fn workload(name: &str) -> Option<Workload> {
    workloads().into_iter().find(|workload| workload.name == name)
}

fn workloads_in(folder: &'static Dir) -> impl Iterator<Item = Workload> {
    let name = stem(folder.path());
    let is_root = |(unit, source): &(&str, &str)| *unit == name || Header::parse(source).task.is_some();
    let (roots, others): (Vec<_>, Vec<_>) = units_in(folder).partition(is_root);
    assert!(!roots.is_empty(), "programs/{name} has no {name}.gen");
    let units: Vec<_> = others.into_iter().map(|(name, source)| Unit::new(name, source)).collect();
    roots.into_iter().map(move |(name, source)| Workload::new(name, source, units.clone()))
}

fn units_in(folder: &'static Dir) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_gen = |file: &&File| file.path().extension().is_some_and(|extension| extension == "gen");
    folder.files().filter(is_gen).map(|file| (stem(file.path()), file.contents_utf8().expect("Gen files are UTF-8")))
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).expect("embedded files have UTF-8 names")
}
