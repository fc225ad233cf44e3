//! Runs random programs through a `monobox` executable and through the evaluator of the IR, and compares each run with
//! the reference interpreter's.
//!
//! Machine code runs only in child processes, so a fault in it cannot end this one.

mod evaluation;
mod process;
pub mod specification;
mod trial;
mod way;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
pub use evaluation::evaluated;
use monobox_random::{Answer, NoAnswer, Sample};
pub use process::Ran;
use tempfile::TempDir;
use trial::Trial;
use way::{MONOBOX, Way};

/// What became of the seeds that found nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub programs: u64,
    /// Those of the programs that end in a panic.
    pub panicking: u64,
    /// Programs that ran too long, and whose seeds drew another.
    pub dropped: u64,
    pub agreements: u64,
    pub refusals: u64,
    /// Translations whose toolchain is not installed.
    pub skipped: u64,
}

pub struct Mismatch {
    seed: u64,
    trial: Trial,
    sample: Sample,
    expected: Ran,
    got: Ran,
}

enum Verdict {
    Agrees,
    Refuses,
    LacksToolchain,
    Differs(Ran),
}

pub struct Tester {
    monobox: PathBuf,
    /// Only the runs whose commands hold this text are tried.
    pub only: String,
    /// Whether `monobox` stands for one on an emulated processor. The IR is the same there, and is not evaluated.
    pub is_emulated: bool,
}

/// The program of a seed with its answer, and how many were dropped before it.
pub fn program_of(seed: u64) -> Result<(Sample, Answer, u64)> {
    for (sample, dropped) in monobox_random::samples(seed).zip(0..) {
        match sample.answer() {
            Ok(answer) => return Ok((sample, answer, dropped)),
            Err(NoAnswer::TooLong) => {}
            Err(NoAnswer::Rejected(errors)) => bail!("seed {seed}: the checker rejects the program\n{errors}"),
        }
    }
    unreachable!("a seed's programs have no end")
}

impl Tester {
    pub fn new(monobox: &Path) -> Result<Tester> {
        let monobox = monobox.canonicalize().with_context(|| format!("cannot find {}", monobox.display()))?;
        Ok(Tester { monobox, only: String::new(), is_emulated: false })
    }

    pub fn test(&self, seed: u64) -> Result<Result<Tally, Box<Mismatch>>> {
        let (sample, answer, dropped) = program_of(seed)?;
        let folder = write(&sample)?;
        let mut tally = Tally { programs: 1, panicking: answer.panic.iter().len() as u64, dropped, ..Tally::default() };
        let trials = if self.is_emulated { vec![Trial::Commands(Way::emulated(seed))] } else { Trial::all_for(seed) };
        for trial in trials.into_iter().filter(|trial| trial.describe(&sample).contains(&self.only)) {
            match self.judge(&trial, &sample, &answer, folder.path())? {
                Verdict::Agrees => tally.agreements += 1,
                Verdict::Refuses => tally.refusals += 1,
                Verdict::LacksToolchain => tally.skipped += 1,
                Verdict::Differs(got) => {
                    return Ok(Err(Box::new(Mismatch { seed, trial, sample, expected: Ran::expected(&answer), got })));
                }
            }
        }
        Ok(Ok(tally))
    }

    pub fn shrink(&self, mut mismatch: Mismatch) -> Mismatch {
        mismatch.sample = monobox_random::shrink(mismatch.sample.clone(), |sample, answer| {
            let verdict = write(sample).and_then(|folder| self.judge(&mismatch.trial, sample, answer, folder.path()));
            let Ok(Verdict::Differs(got)) = verdict else { return false };
            (mismatch.expected, mismatch.got) = (Ran::expected(answer), got);
            true
        });
        mismatch
    }

    fn judge(&self, trial: &Trial, sample: &Sample, answer: &Answer, folder: &Path) -> Result<Verdict> {
        let ran = match trial {
            Trial::Evaluation(strategy) => Some(evaluated(&answer.program, strategy)),
            Trial::Commands(way) => self.run(&way.commands(sample), folder)?,
        };
        let Some(ran) = ran else { return Ok(Verdict::LacksToolchain) };
        let is_allowed = |feature| trial.may_refuse(feature) && specification::names_feature(&ran.stderr, feature);
        if ran.status.code() == Some(3) && ran.stdout.is_empty() && sample.needs.iter().copied().any(is_allowed) {
            return Ok(Verdict::Refuses);
        }
        Ok(if ran == Ran::expected(answer) { Verdict::Agrees } else { Verdict::Differs(ran) })
    }

    /// The outcome of the first command that fails, or else of the last. `None` if a toolchain is missing.
    fn run(&self, commands: &[String], folder: &Path) -> Result<Option<Ran>> {
        let mut last = None;
        for command in commands {
            let mut words = command.split(' ');
            let program = match words.next().unwrap_or_default() {
                MONOBOX => self.monobox.clone(),
                local if local.starts_with("./") => folder.join(local),
                toolchain => toolchain.into(),
            };
            let ran = match Ran::of(Command::new(&program).args(words).current_dir(folder)) {
                Err(error) if error.kind() == ErrorKind::NotFound && program.is_relative() => return Ok(None),
                ran => ran.with_context(|| format!("cannot run `{command}`"))?,
            };
            if !last.insert(ran).status.success() {
                break;
            }
        }
        Ok(last)
    }
}

fn write(sample: &Sample) -> Result<TempDir> {
    let folder = TempDir::new().context("cannot make a temporary folder")?;
    for (name, text) in &sample.units {
        fs::write(folder.path().join(format!("{name}.gen")), text).context("cannot write a temporary file")?;
    }
    Ok(folder)
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.programs += other.programs;
        self.panicking += other.panicking;
        self.dropped += other.dropped;
        self.agreements += other.agreements;
        self.refusals += other.refusals;
        self.skipped += other.skipped;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Tally { programs, panicking, dropped, agreements, refusals, skipped } = self;
        write!(f, "{programs} programs ({panicking} end in a panic; {dropped} more ran too long and were dropped): ")?;
        write!(f, "{agreements} runs agree, {refusals} rightly refuse, {skipped} lack a toolchain")
    }
}

impl Mismatch {
    /// The seed, the commands and both outcomes, without the program.
    pub fn summary(&self) -> String {
        let Mismatch { seed, trial, sample, expected, got } = self;
        format!("seed {seed}: {}\n  expected {expected}\n  got {got}", trial.describe(sample))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.summary(), self.sample)
    }
}
