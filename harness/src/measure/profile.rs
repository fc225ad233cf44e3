//! One profile, inside a worker.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use monobox_lang::tree::Program;
use monobox_pipeline::{Charge, Child, Compilation, Compiled, Outcome, Strategy, Threads};
use monobox_reports::{Profile, ProfileRow};
use serde::{Deserialize, Serialize};

/// What a worker tells before it is timed beside others.
#[derive(Serialize, Deserialize)]
pub struct Entered {
    /// Unless code is compiled late.
    pub binary_size: Option<u64>,
    /// If one was asked for, and the program did not panic.
    pub profile: Option<Profile>,
}

pub fn begin<'p>(program: &'p Program, strategy: &'p Strategy, is_profiled: bool) -> Result<Compilation<'p>> {
    Ok(if is_profiled { Compilation::for_profile(program, strategy)? } else { Compilation::new(program, strategy)? })
}

/// Compiles once, for the profile and for the calls that follow. A process runs only one program, so a child takes it.
pub fn enter<'p>(
    program: &'p Program,
    strategy: &'p Strategy,
    n: i64,
    sampling: Option<Duration>,
) -> Result<(Compilation<'p>, Entered)> {
    let mut compilation = begin(program, strategy, sampling.is_some())?;
    let compiled = strategy.is_ahead_of_time().then(|| compilation.compile(Threads::All, None)).transpose()?;
    let binary_size = compiled.map(|Compiled { sizes, .. }| sizes.code + sizes.metadata + sizes.data);
    let mut profile = None;
    if let Some(sampling) = sampling {
        let child = Child::start(|| {
            serde_json::to_vec(&whole(&mut compilation, Some(n), sampling).map_err(|error| error.to_string())).ok()
        });
        let (reply, _) = child?.finish()?;
        let taken = serde_json::from_slice::<Result<Profile, String>>(&reply).ok();
        profile = taken.transpose().map_err(|error| anyhow!(error))?;
    }
    Ok((compilation, Entered { binary_size, profile }))
}

/// The profile of a program whose calls all give the right checksum.
pub fn whole(compilation: &mut Compilation, n: Option<i64>, sampling: Duration) -> Result<Profile> {
    let (outcome, profile) = take(compilation, n, sampling)?;
    ensure!(outcome.exit_code == 0, "the checksum is not what `expect` says");
    profile.context("a later call failed, or gave another checksum than the first")
}

/// As [`Compilation::profile`].
pub fn take(compilation: &mut Compilation, n: Option<i64>, sampling: Duration) -> Result<(Outcome, Option<Profile>)> {
    let (outcome, charges) = compilation.profile(n, sampling)?;
    Ok((outcome, charges.as_deref().map(summed)))
}

fn summed(charges: &[Charge]) -> Profile {
    let by_function = charges.iter().into_group_map_by(|charge| &charge.function);
    let rows = by_function.into_values().flat_map(|charges| {
        let inlined_into = main_holder(&charges).filter(|&holder| *holder != charges[0].function).cloned();
        charges.into_iter().map(move |charge| ProfileRow { inlined_into: inlined_into.clone(), ..row(charge) })
    });
    Profile::new(rows)
}

/// The function whose bodies hold most of the samples.
fn main_holder<'a>(charges: &[&'a Charge]) -> Option<&'a String> {
    let sampled = charges.iter().filter(|charge| charge.samples > 0).map(|charge| (&charge.holder, charge.samples));
    sampled.into_grouping_map().sum().into_iter().max_by_key(|&(holder, samples)| (samples, holder)).map(|it| it.0)
}

fn row(charge: &Charge) -> ProfileRow {
    let &Charge { samples, boxes, casts, lookups, indirect_calls, instances, code_size, .. } = charge;
    let function = charge.function.clone();
    ProfileRow { function, inlined_into: None, samples, boxes, casts, lookups, indirect_calls, instances, code_size }
}
