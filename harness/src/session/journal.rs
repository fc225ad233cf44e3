//! A run's folder, `DIR/runs/TIMESTAMP/`, and the copies of the latest report in `DIR`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use monobox_reports::Results;

use crate::files;
use crate::measure::scratch;

const RUNS: &str = "runs";
const REPORT: &str = "index.html";
const RESULTS: &str = "results.json";
const COPIED: [&str; 3] = [RESULTS, "results.csv", REPORT];
/// While a run goes on, at most one part in this many of its time is spent on writing reports.
const REPORT_SHARE: u32 = 100;

pub struct Journal {
    folder: PathBuf,
    /// Where the copies go.
    latest: Option<PathBuf>,
    next_report: Instant,
}

impl Journal {
    pub fn create(out: &Path) -> Result<Journal> {
        files::create_folder(&out.join(RUNS))?;
        runs_in(out).for_each(|run| scratch::remove_abandoned(&run));
        loop {
            let folder = out.join(RUNS).join(jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ").to_string());
            match fs::create_dir(&folder) {
                Ok(()) => return Ok(Journal { folder, latest: Some(out.to_owned()), next_report: Instant::now() }),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                Err(error) => return Err(error).context(format!("cannot create the folder {}", folder.display())),
            }
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn spare(&mut self, input: &Path) {
        let holds = |out: &Path| files::is_same_file(out, input) || files::is_same_file(&out.join(RESULTS), input);
        self.latest.take_if(|out| holds(out));
    }

    /// Saves the results, so that they survive a kill, and now and then the whole report.
    pub fn checkpoint(&mut self, results: &Results) -> Result<()> {
        if Instant::now() >= self.next_report {
            return self.publish(results).map(drop);
        }
        results.save(&self.folder)?;
        self.copy(RESULTS)
    }

    /// Writes the whole report, and gives the path of its own page, which no later run replaces.
    pub fn publish(&mut self, results: &Results) -> Result<PathBuf> {
        let started = Instant::now();
        results.write_report(&self.folder)?;
        COPIED.into_iter().try_for_each(|name| self.copy(name))?;
        self.next_report = Instant::now() + started.elapsed() * REPORT_SHARE;
        Ok(self.folder.join(REPORT))
    }

    fn copy(&self, name: &str) -> Result<()> {
        let Some(out) = &self.latest else { return Ok(()) };
        files::write(&out.join(name), files::read_text(&self.folder.join(name))?)
    }
}

fn runs_in(out: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(out.join(RUNS)).into_iter().flatten().flatten().map(|run| run.path())
}

/// The results of the last run in `out`.
pub fn last_results(out: &Path) -> Result<Results> {
    let last = runs_in(out).map(|run| run.join(RESULTS)).filter(|results| results.is_file()).max();
    Ok(Results::read(&last.with_context(|| format!("{} holds no run to resume", out.display()))?)?)
}
