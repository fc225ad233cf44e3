//! What the sampler measures through. Real entrants start processes; those of the tests follow a script.

use std::str::FromStr;
use std::time::Duration;

use monobox_reports::{Cell, GenericUse, Metric, Profile};
use serde::{Deserialize, Serialize};

use super::toolchain::{Rejection, Runtime};

/// One program under one strategy or peer. An error is one line, and costs that cell alone.
pub trait Entrant: Sync {
    fn runtime(&self) -> Runtime {
        Runtime::Native
    }

    /// Builds the program and makes one call, whose checksum it gives. It comes first, and nothing in it is timed.
    fn survey(&self) -> Result<Figures, Rejection>;

    /// One round's compile times, from a fresh process. Nothing else runs meanwhile.
    fn time_build(&self, links: bool) -> Result<Figures, String>;

    /// A fresh process that calls the bench function with `n`.
    fn start(&self, n: i64, layout_seed: u64) -> Result<Box<dyn Worker>, String>;
}

pub trait Worker: Send {
    /// From now on it runs on this core only.
    fn pin(&mut self, core: usize);

    /// Answers each request for a number of calls, and does not pause between them.
    fn call_in_a_row(&mut self, requests: &[u64]) -> Result<Vec<Answer>, String>;

    fn call(&mut self, calls: u64) -> Result<Answer, String> {
        Ok(self.call_in_a_row(&[calls])?[0])
    }
}

/// Part of a cell.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Figures {
    pub samples: Vec<(Metric, f64)>,
    pub exact: Vec<(Metric, u64)>,
    pub generics: Vec<GenericUse>,
    pub profile: Option<Profile>,
    pub warnings: Vec<String>,
    /// What the program gave, if it was run for these figures.
    pub checksum: Option<i64>,
    /// A hash that is equal where the code is.
    pub fingerprint: Option<u64>,
}

impl Figures {
    pub fn add_time(&mut self, metric: Metric, time: Duration) {
        self.samples.push((metric, time.as_nanos() as f64));
    }

    /// `late` is the code that is compiled while the program runs, if the strategy has any.
    pub fn add_sizes(&mut self, code: u64, metadata: u64, data: u64, late: Option<u64>) {
        let total = code + metadata + data + late.unwrap_or(0);
        self.exact.extend([(Metric::CodeSize, code), (Metric::MetadataSize, metadata), (Metric::DataSize, data)]);
        self.exact.extend(late.map(|bytes| (Metric::LateCodeSize, bytes)));
        self.exact.push((Metric::BinarySize, total));
    }

    pub fn add_to(self, cell: &mut Cell) {
        self.samples.into_iter().for_each(|(metric, value)| cell.push(metric, value));
        cell.exact.extend(self.exact);
        cell.generics.extend(self.generics);
        cell.profile = self.profile.or(cell.profile.take());
        self.warnings.into_iter().for_each(|text| super::warning::add(cell, text));
    }
}

/// A worker's reply to one request. Times are totals over its calls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Answer {
    pub checksum: i64,
    pub cpu_ns: u64,
    pub wall_ns: u64,
    /// Only our own runtime tells.
    pub collector: Option<Collector>,
    /// The most that one call took from a peer's arena.
    pub arena_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Collector {
    pub ns: u64,
    pub collections: u64,
}

impl Answer {
    pub fn collections(&self) -> u64 {
        self.collector.map_or(0, |collector| collector.collections)
    }
}

/// `CHECKSUM CPU_NS WALL_NS`, then perhaps `GC_NS COLLECTIONS` or `arena=BYTES`.
impl FromStr for Answer {
    type Err = String;

    fn from_str(line: &str) -> Result<Answer, String> {
        parse(&line.split_whitespace().collect::<Vec<_>>()).ok_or_else(|| format!("the worker answered {line:?}"))
    }
}

fn parse(words: &[&str]) -> Option<Answer> {
    let ([checksum, cpu, wall], rest) = words.split_first_chunk()?;
    let (collector, arena_bytes) = match rest {
        [] => (None, None),
        [arena] => (None, Some(arena.strip_prefix("arena=")?.parse().ok()?)),
        [ns, collections] => (Some(Collector { ns: ns.parse().ok()?, collections: collections.parse().ok()? }), None),
        _ => return None,
    };
    let (checksum, cpu_ns, wall_ns) = (checksum.parse().ok()?, cpu.parse().ok()?, wall.parse().ok()?);
    Some(Answer { checksum, cpu_ns, wall_ns, collector, arena_bytes })
}
