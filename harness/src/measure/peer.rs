//! A peer as an entrant.

use std::process::Command;
use std::time::Duration;

use monobox_lang::tree::Program;
use monobox_reports::Metric;
use tempfile::TempDir;

use super::entrant::{Entrant, Figures, Worker};
use super::lab::{Lab, Subject, scratch};
use super::process::{Process, time_whole};
use super::toolchain::{Rejection, Runtime, Toolchain};

pub struct Peer<'a> {
    pub subject: &'a Subject<'a>,
    pub toolchain: &'static dyn Toolchain,
    /// Holds the build that the workers run.
    pub folder: TempDir,
}

impl Peer<'_> {
    fn build_and_call(&self) -> Result<Figures, String> {
        self.subject.lab.start(self.toolchain.build(self.folder.path()))?.finish()?;
        let built = self.toolchain.finish(self.folder.path())?;
        let checksum = self.start(self.subject.n, 0)?.call(1)?.checksum;
        let mut figures = Figures { checksum: Some(checksum), ..Figures::default() };
        figures.add_sizes(built.code, built.metadata, built.data, None);
        figures.exact.push((Metric::FileSize, built.file));
        Ok(figures)
    }
}

impl Entrant for Peer<'_> {
    fn runtime(&self) -> Runtime {
        self.toolchain.runtime()
    }

    fn survey(&self) -> Result<Figures, Rejection> {
        self.toolchain.prepare(&self.subject.program, self.folder.path())?;
        self.build_and_call().map_err(Rejection::Failed)
    }

    fn time_build(&self, _links: bool) -> Result<Figures, String> {
        if self.toolchain.is_variant() && !self.subject.times_variant_peers {
            return Ok(Figures::default());
        }
        let time = time_compile(self.subject.lab, self.toolchain, &self.subject.program)?;
        let mut figures = Figures::default();
        figures.add_time(Metric::CompileTime, time);
        figures.add_time(Metric::ProcessCompileTime, time);
        time_whole_run(self.subject, self.toolchain.executable(self.folder.path()), &mut figures)?;
        Ok(figures)
    }

    /// A peer's code lies where its toolchain put it.
    fn start(&self, n: i64, _layout_seed: u64) -> Result<Box<dyn Worker>, String> {
        Ok(Box::new(serve(self.subject.lab, self.toolchain.executable(self.folder.path()), n)?))
    }
}

/// One compile as a whole process, in a new folder, so that nothing is left from the sample before.
pub fn time_compile(lab: &Lab, toolchain: &dyn Toolchain, program: &Program) -> Result<Duration, String> {
    let folder = scratch()?;
    toolchain.prepare(program, folder.path()).map_err(|(Rejection::Refused(why) | Rejection::Failed(why))| why)?;
    Ok(time_whole(|| lab.start(toolchain.compile(folder.path()))?.finish())?.0)
}

/// Adds the time and the memory of an executable that starts, makes one call and ends.
pub fn time_whole_run(subject: &Subject, executable: Command, figures: &mut Figures) -> Result<(), String> {
    let (time, (answer, memory)) = time_whole(|| {
        let mut process = serve(subject.lab, executable, subject.n)?;
        let seen = (process.call(1)?, process.peak_memory());
        process.finish().map(|_| seen)
    })?;
    figures.checksum = Some(answer.checksum);
    figures.add_time(Metric::ProcessTime, time);
    figures.samples.extend(memory.map(|bytes| (Metric::ProcessMemory, bytes as f64)));
    Ok(())
}

pub fn serve(lab: &Lab, mut executable: Command, n: i64) -> Result<Process, String> {
    executable.arg("--serve").arg(n.to_string());
    lab.start(executable)
}
