//! Where measuring meets the machine: makes entrants of a program, and runs their processes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;
use monobox_lang::tree::Program;
use monobox_pipeline::Strategy;
use monobox_reports::{Cell, Listings, Source, Status};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::checksum::Reference;
use super::contestant::Contestant;
use super::effort::Effort;
use super::entrant::{Entrant, Worker};
use super::guard::Guard;
use super::ours::Ours;
use super::peer::Peer;
use super::process::Process;
use super::profile::Entered;
use super::sampler::{Field, Sampled, Sampler};
use super::scratch::Scratch;
use super::toolchain::Rejection;
use super::worker::Task;
use super::{listings, peer};
use crate::{bundle, files};

/// Without the standard library's.
const LARGE_PROGRAM_LINES: usize = 2500;

pub struct Lab {
    /// The executable whose `worker` command runs our strategies.
    monobox: PathBuf,
    guard: Arc<Guard>,
    scratch: Scratch,
    /// For each request to a process.
    timeout: Duration,
}

/// A program that is set up for measuring.
pub struct Subject<'a> {
    pub(super) lab: &'a Lab,
    pub(super) program: Program,
    pub(super) n: i64,
    /// As [`Effort::takes_census`].
    pub takes_census: bool,
    /// As [`Effort::takes_counts`].
    pub(super) takes_counts: bool,
    pub takes_fingerprint: bool,
    pub takes_profile: bool,
    /// As [`Effort::times_surveys`].
    pub(super) times_surveys: bool,
    /// As [`Effort::times_variant_peers`].
    pub(super) times_variant_peers: bool,
    /// The layouts of the executables that serve as workers. If there are none, each worker compiles in memory.
    pub(super) layout_seeds: Vec<u64>,
    /// Holds the sources, for our workers.
    folder: TempDir,
}

impl Lab {
    /// A process has one lab. From now on its temporary files are made inside `parent`, and removed with the lab.
    pub fn new(monobox: &Path, parent: &Path, timeout: Duration) -> Result<Lab> {
        let scratch =
            Scratch::new(parent).with_context(|| format!("cannot create a folder in {}", parent.display()))?;
        tempfile::env::override_temp_dir(scratch.path()).ok().context("this process has a lab already")?;
        let guard = Guard::start(monobox).with_context(|| format!("cannot start {}", monobox.display()))?;
        Ok(Lab { monobox: monobox.to_owned(), guard: Arc::new(guard), scratch, timeout })
    }

    pub fn subject(&self, sources: &[Source], n: i64) -> Result<Subject<'_>> {
        let subject = self.any_subject(sources, n)?;
        subject.program.bench.with_context(|| format!("{} has no #[bench] function", sources[0].path))?;
        Ok(subject)
    }

    /// The same for a program that may have only `main`.
    pub fn any_subject(&self, sources: &[Source], n: i64) -> Result<Subject<'_>> {
        let subject = Subject {
            lab: self,
            program: bundle::check(sources)?,
            n,
            takes_census: true,
            takes_counts: true,
            takes_fingerprint: false,
            takes_profile: false,
            times_surveys: false,
            times_variant_peers: true,
            layout_seeds: Vec::new(),
            folder: files::scratch_folder()?,
        };
        files::write(&subject.sources_file(), serde_json::to_vec(sources)?)?;
        Ok(subject)
    }

    pub(super) fn monobox(&self) -> Command {
        Command::new(&self.monobox)
    }

    pub(super) fn start(&self, command: Command) -> Result<Process, String> {
        Process::start(command, &self.guard, self.timeout)
    }

    /// Whole-process times in ns that a peer takes to compile a program that does nothing.
    pub fn time_empty_compile(&self, contestant: &Contestant, rounds: u32) -> Result<Vec<f64>> {
        let Contestant::Peer(toolchain) = *contestant else { return Ok(Vec::new()) };
        let program = monobox_lang::check_text("fn main() {}")?;
        // If the toolchain is broken, its cells say how.
        let times = (0..rounds).map_while(|_| peer::time_compile(self, toolchain, &program).ok());
        Ok(times.map(|time| time.as_nanos() as f64).collect())
    }

    /// Results are published, so a message in them keeps only the last part of each absolute path.
    pub(super) fn anonymize(&self, message: &mut String) {
        let text = message.replace(&*self.scratch.path().to_string_lossy(), "/");
        let text = text.replace(&*self.monobox.to_string_lossy(), "monobox");
        *message = text.split(' ').map(without_folders).join(" ");
    }
}

/// A new, empty folder, for one step of an entrant.
pub(super) fn scratch() -> Result<TempDir, String> {
    files::scratch_folder().map_err(|error| format!("{error:#}"))
}

fn read_reply<Reply: DeserializeOwned>(path: &Path) -> Result<Reply, String> {
    let read = || anyhow::Ok(serde_json::from_str(&files::read_text(path)?)?);
    read().map_err(|error| format!("{error:#}"))
}

fn without_folders(word: &str) -> &str {
    let is_path = word.trim_start_matches(['\'', '"', '`', '(']).starts_with('/') && word.len() > 1;
    word.rsplit_once('/').filter(|_| is_path).map_or(word, |(_, last)| last)
}

/// A subject, and what it is measured under.
pub struct Lineup<'a> {
    pub subject: &'a Subject<'a>,
    /// Each comes with its cell's name.
    pub entrants: Vec<(&'a str, Box<dyn Entrant + 'a>)>,
    /// That of earlier results, if there are any.
    pub checksum: Option<i64>,
}

impl Lab {
    /// Measures the lineups in the same rounds. `seed` and `name` together decide the order and the layouts, so that
    /// neither depends on what else the run measures.
    pub fn measure(&self, lineups: &[Lineup], (seed, name): (u64, &str), effort: Effort) -> Result<Vec<Sampled>> {
        let hash = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(name).finalize();
        let sampler = Sampler { seed: u64::from_le_bytes(hash[..8].try_into()?), effort };
        let fields = lineups.iter().map(|Lineup { subject, entrants, checksum }| Field {
            n: subject.n,
            entrants: entrants.iter().map(|(name, entrant)| (*name, &**entrant as &dyn Entrant)).collect(),
            reference: Box::new(|| subject.reference(*checksum)),
        });
        let mut sampled = sampler.sample(&fields.collect_vec());
        for Cell { reason, warnings, .. } in sampled.iter_mut().flat_map(|sampled| &mut sampled.cells) {
            warnings.iter_mut().chain([reason]).for_each(|message| self.anonymize(message));
        }
        Ok(sampled)
    }
}

/// Suits `effort` to the size of the subjects, which are to be measured together, and plans their surveys by it.
pub fn plan_effort(subjects: &mut [Subject], effort: Effort, seed: u64) -> Effort {
    let effort = if subjects.iter().any(Subject::is_large) { effort.for_large_program() } else { effort };
    subjects.iter_mut().for_each(|subject| subject.plan_surveys(&effort, seed));
    effort
}

impl Subject<'_> {
    /// Whether compiling it would take most of the time of every round.
    pub fn is_large(&self) -> bool {
        let own = self.program.units.iter().filter(|unit| !bundle::is_standard(&unit.path));
        own.map(|unit| unit.text.lines().count()).sum::<usize>() >= LARGE_PROGRAM_LINES
    }

    /// Has its surveys do what `effort` asks of them.
    fn plan_surveys(&mut self, effort: &Effort, seed: u64) {
        let workers = if effort.links_workers { effort.rounds.div_ceil(effort.rounds_per_worker) } else { 0 };
        self.layout_seeds = ChaCha8Rng::seed_from_u64(seed).random_iter().take(workers as usize).collect();
        self.takes_census = effort.takes_census;
        self.takes_counts = effort.takes_counts;
        self.times_surveys = effort.times_surveys;
        self.times_variant_peers = effort.times_variant_peers;
    }

    /// Where a survey puts the executable with one of the layouts.
    pub(super) fn linked_worker(&self, strategy: &str, layout: usize) -> PathBuf {
        // A strategy's name can be longer than a file's.
        let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(strategy);
        self.folder.path().join(format!("{name:x}-{layout}"))
    }

    /// Has a fresh worker write an executable, or unless `links` an object.
    pub(super) fn build(&self, strategy: &str, links: bool, output: &Path) -> Result<(), String> {
        let mut command = self.worker(&Task::Build { strategy: strategy.to_owned(), links }, self.n);
        command.arg("--output").arg(output);
        self.lab.start(command)?.finish().map(drop)
    }

    /// Each contestant comes with its cell's name.
    pub fn lineup<'a>(&'a self, contestants: &'a [(String, Contestant)], checksum: Option<i64>) -> Result<Lineup<'a>> {
        let beside_peers = contestants.iter().any(|(_, contestant)| contestant.is_peer());
        let entrants = contestants.iter().map(|(name, who)| anyhow::Ok((&**name, self.entrant(who, beside_peers)?)));
        Ok(Lineup { subject: self, entrants: entrants.try_collect()?, checksum })
    }

    pub(super) fn entrant(&self, contestant: &Contestant, beside_peers: bool) -> Result<Box<dyn Entrant + '_>> {
        Ok(match *contestant {
            Contestant::Ours(ref strategy) => Box::new(Ours::new(self, strategy, beside_peers)),
            Contestant::Peer(toolchain) => {
                Box::new(Peer { subject: self, toolchain, folder: files::scratch_folder()? })
            }
        })
    }

    pub(super) fn reference(&self, earlier: Option<i64>) -> Reference {
        let expected = self.program.bench.filter(|bench| bench.n == self.n).and_then(|bench| bench.expect);
        match expected.or(earlier) {
            Some(checksum) => Reference::Checksum(checksum),
            None => self.ask(&Task::Reference).map_or(Reference::Unknown, |(reference, _)| reference),
        }
    }

    /// The explorer's listings, for the first `most` of our strategies whose cells are good.
    pub fn listings(&self, contestants: &[(String, Contestant)], cells: &[Cell], most: usize) -> Listings {
        let good = contestants.iter().zip(cells).filter(|((_, who), cell)| !who.is_peer() && cell.status == Status::Ok);
        let bodies = (good.take(most).collect_vec().into_par_iter())
            .filter_map(|((_, strategy), _)| self.ask(&Task::List { strategy: strategy.to_string() }).ok())
            .flat_map_iter(|(bodies, _): (Vec<_>, _)| bodies);
        let room = if self.is_large() { Listings::APPLICATION_ROOM } else { Listings::KERNEL_ROOM };
        listings::pack(&self.program, bodies.collect(), cells, room)
    }

    /// A worker that has made one call, and before it a profile if there is a time to sample for.
    pub fn enter(
        &self,
        strategy: &Strategy,
        sampling: Option<Duration>,
    ) -> Result<(Box<dyn Worker>, Entered), Rejection> {
        let folder = scratch().map_err(Rejection::Failed)?;
        let reply = folder.path().join("reply.json");
        let mut command = self.worker(&Task::Race { strategy: strategy.to_string(), sampling }, self.n);
        command.arg("--output").arg(&reply);
        let mut worker = self.lab.start(command).map_err(Rejection::Failed)?;
        match (worker.call(1), read_reply(&reply)) {
            (_, Ok(Err(rejection))) => Err(rejection),
            (Err(why), _) | (_, Err(why)) => Err(Rejection::Failed(why)),
            (Ok(_), Ok(Ok(entered))) => Ok((Box::new(worker), entered)),
        }
    }

    /// The command of a worker of ours that does `task` on this program.
    pub(super) fn worker(&self, task: &Task, n: i64) -> Command {
        let mut command = self.lab.monobox();
        let task = serde_json::to_string(task).expect("a task is plain data");
        command.arg("worker").arg(self.sources_file()).arg(task).arg(format!("--n={n}"));
        command
    }

    /// Has a fresh worker do `task`. Gives its reply, and the last line that the program printed.
    pub fn ask<Reply: DeserializeOwned>(&self, task: &Task) -> Result<(Reply, String), String> {
        let folder = scratch()?;
        let reply = folder.path().join("reply.json");
        let mut command = self.worker(task, self.n);
        command.arg("--output").arg(&reply);
        let mut worker = self.lab.start(command)?;
        worker.send("go");
        let printed = worker.finish()?;
        Ok((read_reply(&reply)?, printed))
    }

    fn sources_file(&self) -> PathBuf {
        self.folder.path().join("sources.json")
    }
}
