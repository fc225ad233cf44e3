//! Entrants that build a generated project unit by unit, edit it, and build it again.
//!
//! Invariant: each timed build is a fresh `monobox build --incremental` on one thread, linking included. An edit must
//! change the executable, and no build may change the checksum.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use monobox_pipeline::separate::{Compiler, Event, Mode, Requests, Settings};
use monobox_pipeline::{Strategy, Threads};
use monobox_reports::{Metric, Rebuild};
use monobox_suite::generate::Project;
use monobox_suite::{Unit, Workload};
use tempfile::TempDir;

use super::checksum::verify;
use super::contestant::Contestant;
use super::entrant::{Entrant, Figures, Worker};
use super::lab::Subject;
use super::peer::{serve, time_compile};
use super::process::time_whole;
use super::toolchain::{Rejection, Runtime, Toolchain};
use crate::files;
use crate::separate::{Disk, source_file, write_sources};
use crate::source::IncludeArgs;

impl<'a> Subject<'a> {
    /// `project` is this subject's program.
    pub fn rebuilder(&'a self, project: &Project, planned: &Rebuild) -> Result<Box<dyn Entrant + 'a>> {
        let contestant = planned.cell.strategy.parse().map_err(anyhow::Error::msg)?;
        let strategy = match contestant {
            Contestant::Ours(strategy) => strategy,
            Contestant::Peer(toolchain) => {
                return Ok(Box::new(Translated { subject: self, toolchain, peer: self.entrant(&contestant, true)? }));
            }
        };
        let mode = planned.mode.as_deref().map(|name| Mode::named(name).context("the mode is unknown")).transpose()?;
        let (project, surveyed) = (project.clone(), Site::new()?);
        let mut rebuilder = Rebuilder { subject: self, strategy, mode, project, surveyed };
        if mode == Some(Mode::None) {
            rebuilder.paste_requests()?;
        }
        Ok(Box::new(rebuilder))
    }
}

/// A peer has the project as one file, so it has only a clean build. That does not include linking.
struct Translated<'a> {
    subject: &'a Subject<'a>,
    toolchain: &'static dyn Toolchain,
    peer: Box<dyn Entrant + 'a>,
}

impl Entrant for Translated<'_> {
    fn runtime(&self) -> Runtime {
        self.peer.runtime()
    }

    fn survey(&self) -> Result<Figures, Rejection> {
        Ok(Figures { checksum: self.peer.survey()?.checksum, ..Figures::default() })
    }

    fn time_build(&self, _links: bool) -> Result<Figures, String> {
        let mut figures = Figures::default();
        figures
            .add_time(Metric::CleanBuildTime, time_compile(self.subject.lab, self.toolchain, &self.subject.program)?);
        Ok(figures)
    }

    fn start(&self, n: i64, layout_seed: u64) -> Result<Box<dyn Worker>, String> {
        self.peer.start(n, layout_seed)
    }
}

/// A folder with the project's sources, its objects and its executable.
struct Site(TempDir);

impl Site {
    fn new() -> Result<Site> {
        let site = Site(files::scratch_folder()?);
        files::create_folder(&site.objects())?;
        Ok(site)
    }

    fn objects(&self) -> PathBuf {
        self.0.path().join("objects")
    }

    fn executable(&self) -> PathBuf {
        self.0.path().join("program")
    }

    fn edit(&self, unit: &Unit) -> Result<()> {
        files::write(&source_file(self.0.path(), &unit.name), &unit.source)
    }

    fn object_bytes(&self) -> Result<u64> {
        let entries: Vec<_> = self.objects().read_dir()?.try_collect()?;
        let objects = entries.iter().filter(|entry| entry.path().extension().is_some_and(|it| it == "o"));
        objects.map(|entry| Ok(entry.metadata()?.len())).sum()
    }
}

/// What one build did.
#[derive(Default)]
struct Work {
    units: Vec<String>,
    instances_made: usize,
    instances_kept: usize,
    rounds: usize,
}

struct Rebuilder<'a> {
    subject: &'a Subject<'a>,
    strategy: Strategy,
    mode: Option<Mode>,
    project: Project,
    /// Holds the clean build that the workers run.
    surveyed: Site,
}

impl Rebuilder<'_> {
    /// `-T none` makes only what is named, so each unit names what the prelinker would assign to it.
    fn paste_requests(&mut self) -> Result<()> {
        let site = Site::new()?;
        let root = write_sources(&self.project.workload, site.0.path())?;
        self.count(&site, &root, Settings { requests: Some(Requests::Assigned), ..Settings::of(Mode::Auto) })?;
        let Project { workload: Workload { name, source, units, .. }, generic_edit, leaf_edit } = &mut self.project;
        let units = units.iter_mut().chain([generic_edit, leaf_edit]).map(|unit| (&unit.name, &mut unit.source));
        for (name, source) in units.chain([(&*name, source)]) {
            *source += &files::read_text(&site.objects().join(format!("{name}.etr")))?;
        }
        Ok(())
    }

    /// Builds in this process, untimed.
    fn count(&self, site: &Site, root: &Path, settings: Settings) -> Result<Work> {
        let work = Mutex::new(Work::default());
        let host = Disk(|event| {
            let mut work = work.lock().expect("no holder panics");
            match event {
                Event::Compiled { unit, instances } => {
                    work.units.push(unit);
                    work.instances_made += instances;
                }
                Event::Round(round) => work.rounds = round,
                Event::Linked { instances, .. } => work.instances_kept = instances,
                Event::Assigned { .. } | Event::Released { .. } | Event::Warning(_) => {}
            }
        });
        let program = IncludeArgs::default().load(root, Default::default())?.program;
        let executable =
            Compiler::new(&host, &self.strategy, Threads::One)?.build(program, settings, &site.objects())?;
        files::write_executable(&site.executable(), &executable)?;
        Ok(work.into_inner()?)
    }

    fn count_all(&self) -> Result<Figures> {
        let (site, settings) = (Site::new()?, Settings::of(self.mode.unwrap_or_default()));
        let root = write_sources(&self.project.workload, site.0.path())?;
        let clean = self.count(&site, &root, settings)?;
        std::fs::copy(site.executable(), self.surveyed.executable())?;
        let mut exact = vec![
            (Metric::InstancesMade, clean.instances_made as u64),
            (Metric::InstancesDiscarded, (clean.instances_made - clean.instances_kept) as u64),
            (Metric::PrelinkRounds, clean.rounds as u64),
            (Metric::ObjectBytes, site.object_bytes()?),
        ];
        let Project { generic_edit, leaf_edit, .. } = &self.project;
        for (metric, edit) in [(Metric::GenericEditUnits, generic_edit), (Metric::LeafEditUnits, leaf_edit)] {
            site.edit(edit)?;
            exact.push((metric, self.count(&site, &root, settings)?.units.iter().unique().count() as u64));
        }
        Ok(Figures { exact, checksum: Some(self.checksum(&site)?), ..Figures::default() })
    }

    fn time_all(&self) -> Result<Figures> {
        let (site, mut figures) = (Site::new()?, Figures::default());
        let Project { workload, generic_edit, leaf_edit } = &self.project;
        let root = write_sources(workload, site.0.path())?;
        let edits = [(Metric::GenericEditTime, Some(generic_edit)), (Metric::LeafEditTime, Some(leaf_edit))];
        for (metric, edit) in [(Metric::CleanBuildTime, None)].into_iter().chain(edits) {
            edit.map(|edit| site.edit(edit)).transpose()?;
            let before = std::fs::read(site.executable()).ok();
            let build = || self.subject.lab.start(self.command(&site, &root))?.finish();
            figures.add_time(metric, time_whole(build).map_err(anyhow::Error::msg)?.0);
            ensure!(before != Some(std::fs::read(site.executable())?), "an edit left the executable as it was");
            let checksum = self.checksum(&site)?;
            verify(checksum, *figures.checksum.get_or_insert(checksum)).map_err(anyhow::Error::msg)?;
        }
        Ok(figures)
    }

    fn command(&self, site: &Site, root: &Path) -> Command {
        let mut command = self.subject.lab.monobox();
        command.arg("build").arg(root).args(["-s", &self.strategy.to_string()]).env("RAYON_NUM_THREADS", "1");
        command.args(self.mode.iter().flat_map(|mode| ["-T", mode.name()]));
        command.arg("--incremental").arg(site.objects()).arg("-o").arg(site.executable());
        command
    }

    fn checksum(&self, site: &Site) -> Result<i64> {
        let call = || serve(self.subject.lab, Command::new(site.executable()), self.subject.n)?.call(1);
        Ok(call().map_err(anyhow::Error::msg)?.checksum)
    }
}

impl Entrant for Rebuilder<'_> {
    fn survey(&self) -> Result<Figures, Rejection> {
        self.count_all().map_err(|error| {
            let first_line = format!("{error:#}").lines().next().unwrap_or_default().to_owned();
            match error.downcast_ref::<monobox_pipeline::Error>() {
                Some(error) if error.is_refusal() || error.is_duplicate() => Rejection::Refused(first_line),
                _ => Rejection::Failed(first_line),
            }
        })
    }

    fn time_build(&self, _links: bool) -> Result<Figures, String> {
        self.time_all().map_err(|error| format!("{error:#}"))
    }

    /// Its code lies where the linker put it.
    fn start(&self, n: i64, _layout_seed: u64) -> Result<Box<dyn Worker>, String> {
        Ok(Box::new(serve(self.subject.lab, Command::new(self.surveyed.executable()), n)?))
    }
}
