//! A worker's first look at a program: all that one compile can tell.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use monobox_lang::tree::Program;
use monobox_pipeline::{self as pipeline, Action, RunOptions, Strategy, Threads};
use monobox_reports::{GenericUse, Metric};
use serde::{Deserialize, Serialize};

use super::entrant::Figures;
use super::fingerprint::{self, Fingerprint};
use super::{build_time, clock, profile};
use crate::files;

/// The CPU time for which a stored profile is sampled.
const SAMPLING: Duration = Duration::from_millis(30);

#[derive(Clone, Serialize, Deserialize)]
pub struct Survey {
    pub takes_census: bool,
    pub takes_counts: bool,
    pub takes_profile: bool,
    pub fingerprint: Option<Fingerprint>,
    /// Whether it also gives the sizes, and a sample of compile time. This and `layouts` are for ahead-of-time code.
    pub is_timed: bool,
    /// Executables to link, each with the seed of its layout. A machine without a linker gets none.
    pub layouts: Vec<(u64, PathBuf)>,
}

impl Survey {
    pub fn perform(&self, program: &Program, strategy: &Strategy, n: i64, front_end: Duration) -> Result<Figures> {
        let (compilation, choosing) = clock::time(|| profile::begin(program, strategy, self.takes_profile));
        let mut compilation = compilation?;
        let mut figures = Figures::default();
        if self.is_timed {
            let (compiled, compiling) = clock::time(|| compilation.compile(Threads::One, None));
            figures = build_time::figures_of(&compiled?, (front_end, choosing + compiling), None)?;
            figures.samples.extend(build_time::peak_memory());
        }
        for (seed, path) in &self.layouts {
            let Ok(executable) = pipeline::executable(&compilation.compile(Threads::All, Some(*seed))?) else { break };
            files::write_executable(path, &executable)?;
        }
        if self.fingerprint == Some(Fingerprint::Object) {
            figures.fingerprint = Some(fingerprint::of_object(&compilation.compile(Threads::All, None)?.bytes)?);
        }
        let generics = match self.takes_census.then(|| compilation.census()) {
            None | Some(Err(pipeline::Error::Endless { .. })) => Vec::new(),
            Some(census) => census?.generics,
        };
        figures.generics.extend(generics.into_iter().map(|generic| GenericUse {
            name: generic.name,
            instances: generic.instances,
            bodies: generic.bodies,
            bytes: generic.bytes,
        }));
        let fingerprints_call = self.fingerprint == Some(Fingerprint::Call);
        // A checksum that misses `expect` is the sampler's to report, so the exit code is not looked at.
        let outcome = if self.takes_profile {
            let (outcome, profile) = profile::take(&mut compilation, Some(n), SAMPLING)?;
            figures.profile = profile.map(|profile| profile.abridged());
            outcome
        } else {
            let options = RunOptions { count: self.takes_counts || fingerprints_call, ..RunOptions::default() };
            compilation.run(Action::Bench { n }, &options)?
        };
        if fingerprints_call {
            figures.fingerprint = Some(fingerprint::of_call(outcome.stats.late_compiled_bytes, &counts(&outcome)));
        }
        if self.takes_counts {
            figures.exact.extend(counts(&outcome));
        }
        Ok(figures)
    }
}

/// The exact figures of a run.
pub fn counts(pipeline::Outcome { stats, bodies, .. }: &pipeline::Outcome) -> Vec<(Metric, u64)> {
    let counted = [
        (Metric::Allocations, stats.counts.allocations),
        (Metric::AllocatedBytes, stats.counts.allocated_bytes),
        (Metric::Boxes, stats.counts.boxes),
        (Metric::Casts, stats.counts.casts),
        (Metric::IndirectCalls, stats.counts.indirect_calls),
        (Metric::Lookups, stats.counts.lookups),
        (Metric::Collections, stats.collections),
        (Metric::PeakHeap, stats.peak_heap),
    ];
    bodies.map(|bodies| (Metric::Bodies, bodies)).into_iter().chain(counted).collect()
}
