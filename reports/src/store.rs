//! Reading and writing `results.json`. What is read is checked here, so that nothing later has to doubt it.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use crate::atomic::{FileKind, write_atomically};
use crate::text::plain;
use crate::{Error, FormatVersion, Results};

pub(crate) const RESULTS_FILE: &str = "results.json";

/// Far beyond any measurement, and small enough that no sum or ratio overflows.
const SANE_MAGNITUDES: std::ops::RangeInclusive<f64> = 1e-12..=1e20;
const MOST_SHARDS: u32 = 100_000;

impl Results {
    /// Reads a results file, or the one that a folder holds.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let path = Self::file_at(path);
        match fs::read(&path) {
            Ok(bytes) => Self::parse(&bytes, &path),
            Err(cause) => Err(Error::Read { path, cause }),
        }
    }

    /// The file that [`Results::read`] reads.
    pub fn file_at(path: &Path) -> PathBuf {
        if path.is_dir() { path.join(RESULTS_FILE) } else { path.to_owned() }
    }

    /// The `path` is for messages only.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `format_version`")]
        struct Header {
            format_version: u32,
        }

        let damaged = |cause: String| Error::Damaged { path: path.to_owned(), cause: plain(&cause) };
        let text = str::from_utf8(bytes).map_err(|_| damaged("it is not UTF-8 text".into()))?;
        let text = text.trim_start_matches('\u{feff}');
        let header: Header = serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
        if header.format_version > FormatVersion::default().0 {
            return Err(Error::Newer { path: path.to_owned(), version: header.format_version });
        }
        let results: Self = serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
        results.check().map_err(damaged)?;
        Ok(results)
    }

    /// Writes `results.json` alone, which is cheap enough to do after every workload.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        write(folder.join(RESULTS_FILE), self.json().as_bytes())
    }

    pub(crate) fn json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n"
    }

    fn check(&self) -> Result<(), String> {
        if self.format_version != FormatVersion::default() {
            return Err(format!("there is no format version {}", self.format_version.0));
        }
        if self.strategies.is_empty() && !self.workloads.is_empty() {
            return Err("it lists no strategy".into());
        }
        if let Some(shard) = self.options.shard
            && !(shard.count <= MOST_SHARDS && (1..=shard.count).contains(&shard.index))
        {
            return Err(format!("there is no shard {} of {}", shard.index, shard.count));
        }
        check_distinct("the strategy", self.strategies.iter().map(|strategy| &strategy.name))?;
        check_distinct("the workload", self.workloads.iter().map(|workload| &workload.name))?;
        for workload in &self.workloads {
            check_distinct("a cell of", workload.cells.iter().map(|cell| &cell.strategy))?;
            if let Some(cell) = workload.cells.iter().find(|cell| self.strategy(&cell.strategy).is_none()) {
                return Err(format!("`{}` has a cell of the unlisted strategy `{}`", workload.name, cell.strategy));
            }
        }
        if self.peer_runs.iter().any(|run| !run.peer_runs.is_empty()) {
            return Err("a run with peers holds further runs".into());
        }
        self.peer_runs.iter().try_for_each(Results::check)?;
        let programs = self.programs();
        let samples = programs.iter().flat_map(|program| &program.cells).flat_map(|cell| cell.samples.values());
        let empty_times = self.strategies.iter().flat_map(|strategy| &strategy.peer).map(|peer| &peer.empty_compile_ns);
        let swept = self.sweeps.iter().flat_map(|sweep| &sweep.points).map(|point| &point.value);
        let mut numbers = samples.chain(empty_times).flatten().chain(swept);
        match numbers.find(|&&number| number != 0.0 && !SANE_MAGNITUDES.contains(&number)) {
            Some(number) => Err(format!("{number:?} cannot be a measured value")),
            None => Ok(()),
        }
    }
}

fn check_distinct<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<(), String> {
    names.duplicates().next().map_or(Ok(()), |name| Err(format!("{what} `{name}` stands twice")))
}

/// Writes a file atomically, and first any folder above it.
pub(crate) fn write(path: PathBuf, bytes: &[u8]) -> Result<(), Error> {
    let written = fs::create_dir_all(path.parent().unwrap_or(&path))
        .and_then(|()| write_atomically(&path, bytes, FileKind::Data));
    written.map_err(|cause| Error::Write { path, cause })
}

/// The JSON Schema of `results.json`.
pub fn schema() -> String {
    serde_json::to_string_pretty(&schemars::schema_for!(Results)).expect("a schema is JSON") + "\n"
}
