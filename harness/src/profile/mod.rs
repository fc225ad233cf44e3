//! `monobox profile`'s measurements: each strategy's profile and, of two, their times and what `exact=` wins back.

mod candidates;
mod race;

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use monobox_pipeline::{Share, Specializable, Strategy};
use monobox_reports::{Profiled, Profiling};
use rayon::prelude::*;

use self::race::{Runner, race};
use crate::exit;
use crate::measure::lab::Subject;
use crate::measure::toolchain::Rejection;
use crate::measure::worker::Task;

/// How long two strategies are timed to see which is slower, and then how long they are beside the candidates.
const FIRST_RACE: Duration = Duration::from_millis(100);
const FINAL_RACE: Duration = Duration::from_millis(700);

/// Samples it for so much CPU time, or for one call if that is longer.
pub fn of_one(subject: &Subject, strategy: &Strategy, sampling: Duration) -> Result<Profiling> {
    let reply = subject.ask(&Task::Profile { strategy: strategy.to_string(), sampling }).map_err(Rejection::Failed);
    let profile = reply.and_then(|(profile, _)| profile).map_err(|rejection| error_of(strategy, rejection))?;
    Ok(Profiling::One(Profiled { strategy: strategy.to_string(), profile }))
}

pub fn of_two(subject: &Subject, strategies: [&Strategy; 2], sampling: Duration) -> Result<Profiling> {
    let prepare = |strategy: &Strategy| {
        let (runner, profile) = Runner::start(subject, strategy, Some(sampling))?;
        let profile = profile.with_context(|| format!("under `{strategy}` the run that is counted did not end"))?;
        anyhow::Ok((Profiled { strategy: strategy.to_string(), profile }, runner))
    };
    let shares = |strategy: &Strategy| strategy.point().share != Share::None;
    let ((first, second), generics) = thread::scope(|scope| {
        // The generics may not be needed, but to find them later would leave all cores but one idle.
        let sharing = strategies.into_iter().find(|strategy| shares(strategy));
        let search = sharing.map(|strategy| scope.spawn(|| specializable(subject, strategy)));
        let prepared = rayon::join(|| prepare(strategies[0]), || prepare(strategies[1]));
        (prepared, search.map(|search| search.join().expect("asking does not panic")))
    });
    let (profiled, mut runners): (Vec<_>, Vec<_>) = [first?, second?].into_iter().unzip();
    let timed = race(&mut runners, FIRST_RACE)?;
    let times = [0, 1].map(|side| (&profiled[side].profile, timed[side].call_ns()));

    let (faster, slower) = if times[0].1 <= times[1].1 { (0, 1) } else { (1, 0) };
    if let Some(generics) = generics
        && shares(strategies[slower])
        && timed[slower].seems_slower_than(&timed[faster])
    {
        let coverage = if subject.is_large() { candidates::COARSE } else { candidates::FINE };
        let candidates = candidates::choose(strategies[slower], [times[slower], times[faster]], &generics?, coverage);
        let started = candidates.par_iter().map(|strategy| Ok(Runner::start(subject, strategy, None)?.0));
        runners.extend(started.collect::<Result<Vec<_>>>()?);
    }
    let mut timed = race(&mut runners, FINAL_RACE)?.into_iter();
    let sides = profiled.into_iter().zip(&mut timed).collect_array().expect("there are two");
    Ok(Profiling::Two { sides: Box::new(sides), slower, candidates: timed.collect() })
}

fn specializable(subject: &Subject, strategy: &Strategy) -> Result<Vec<Specializable>> {
    let reply = subject.ask(&Task::Specializable { strategy: strategy.to_string() });
    reply.map(|(generics, _)| generics).map_err(|error| anyhow!(error))
}

fn error_of(strategy: &Strategy, rejection: Rejection) -> anyhow::Error {
    match rejection {
        Rejection::Refused(why) => exit::refusal(why),
        Rejection::Failed(why) => anyhow!("under `{strategy}`: {why}"),
    }
}
