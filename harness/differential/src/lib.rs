//! Runs random programs through a `monobox` executable, and compares each way with the reference interpreter.
//!
//! It links no part of the compiler: a fault there can only end a child process.

mod process;
pub mod specification;
mod way;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use monobox_random::{Answer, NoAnswer, Sample};
use process::Ran;
use tempfile::TempDir;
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
    way: Way,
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
    /// Only the ways whose commands hold this text are tried.
    pub only: String,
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
        Ok(Tester { monobox, only: String::new() })
    }

    pub fn test(&self, seed: u64) -> Result<Result<Tally, Box<Mismatch>>> {
        let (sample, answer, dropped) = program_of(seed)?;
        let (folder, expected) = (write(&sample)?, Ran::expected(&answer));
        let mut tally = Tally { programs: 1, panicking: answer.panic.iter().len() as u64, dropped, ..Tally::default() };
        let mut ways = Way::all_for(seed);
        ways.retain(|way| way.commands(&sample).iter().any(|command| command.contains(&self.only)));
        for way in ways {
            match self.judge(&way, &sample, folder.path(), &expected)? {
                Verdict::Agrees => tally.agreements += 1,
                Verdict::Refuses => tally.refusals += 1,
                Verdict::LacksToolchain => tally.skipped += 1,
                Verdict::Differs(got) => return Ok(Err(Box::new(Mismatch { seed, way, sample, expected, got }))),
            }
        }
        Ok(Ok(tally))
    }

    pub fn shrink(&self, mut mismatch: Mismatch) -> Mismatch {
        mismatch.sample = monobox_random::shrink(mismatch.sample.clone(), |sample, answer| {
            let expected = Ran::expected(answer);
            let verdict = write(sample).and_then(|folder| self.judge(&mismatch.way, sample, folder.path(), &expected));
            let Ok(Verdict::Differs(got)) = verdict else { return false };
            (mismatch.expected, mismatch.got) = (expected, got);
            true
        });
        mismatch
    }

    fn judge(&self, way: &Way, sample: &Sample, folder: &Path, expected: &Ran) -> Result<Verdict> {
        let mut commands = way.commands(sample).into_iter().peekable();
        while let Some(command) = commands.next() {
            let mut words = command.split(' ');
            let program = match words.next().unwrap_or_default() {
                MONOBOX => self.monobox.clone(),
                local if local.starts_with("./") => folder.join(local),
                toolchain => toolchain.into(),
            };
            let ran = match Ran::of(Command::new(&program).args(words).current_dir(folder)) {
                Err(error) if error.kind() == ErrorKind::NotFound && program.is_relative() => {
                    return Ok(Verdict::LacksToolchain);
                }
                ran => ran.with_context(|| format!("cannot run `{command}`"))?,
            };
            let is_allowed = |feature| way.may_refuse(feature) && specification::names_feature(&ran.stderr, feature);
            if ran.status.code() == Some(3) && ran.stdout.is_empty() && sample.needs.is_some_and(is_allowed) {
                return Ok(Verdict::Refuses);
            }
            let is_right = if commands.peek().is_some() { ran.status.success() } else { ran == *expected };
            if !is_right {
                return Ok(Verdict::Differs(ran));
            }
        }
        Ok(Verdict::Agrees)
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
        let Mismatch { seed, way, sample, expected, got } = self;
        format!("seed {seed}: {}\n  expected {expected}\n  got {got}", way.commands(sample).join(" && "))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.summary(), self.sample)
    }
}
