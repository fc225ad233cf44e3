//! Finds the workloads in a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::{exit, source};

/// Puts in the place of each folder its workloads. The bare name of a workload of the suite stays that, and
/// `NAME.gen` is meant as a file.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_folder = |path: &Path| path.is_dir() && !has_unit_name(path) && source::suite_workload(path).is_none();
    let found = paths.iter().map(|path| if is_folder(path) { workloads_in(path) } else { Ok(vec![path.clone()]) });
    found.flatten_ok().collect()
}

/// The `.gen` files with a bench function, at any depth and by name. What is hidden is left out.
fn workloads_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut workloads = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let path = entry.with_context(|| format!("cannot list {}", folder.display()))?.into_path();
        if has_unit_name(&path) && path.is_file() && monobox_lang::has_bench(&source::read_unit(&path)?.text) {
            workloads.push(path);
        }
    }
    if workloads.is_empty() {
        return Err(exit::usage(format_args!("no .gen file in {} has a #[bench] function", folder.display())));
    }
    Ok(workloads)
}

fn has_unit_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gen")
}
