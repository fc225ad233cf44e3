//! Builds plans: results that say what is to be measured, and hold no figure yet.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use itertools::{Either, Itertools};
use monobox_lang::tree::Program;
use monobox_pipeline::{Choice, Feature, STRATEGIES, Strategy};
use monobox_reports::{self as reports, Cell, Options, Results, Shard, Status, Workload};
use monobox_suite::Header;

use super::provenance;
use crate::measure::contestant::Contestant;
use crate::measure::toolchain::Runtime;
use crate::source::IncludeArgs;
use crate::{bundle, exit, peers, source, terminal};

/// The two that the project began with. The first is the baseline.
pub const DEFAULT_STRATEGIES: [&str; 2] = ["mono", "erased"];
/// Stands for every strategy, without variants.
pub const ALL: &str = "all";
/// Stands for every peer.
const PEERS: &str = "peers";

/// A plan with no workload yet. A peer that is not installed is left out, with a warning.
pub fn new(strategies: &[&str], options: Options) -> Result<Results> {
    of(select(strategies)?.into_iter().map(|contestant| (contestant.to_string(), contestant)).collect(), options)
}

/// The same with the strategies of `earlier`, spelled as there: a later default may have made a variant plain.
pub fn as_recorded(earlier: &Results, options: Options) -> Result<Results> {
    of(
        earlier.strategies.iter().map(|it| contestant(&it.name).map(|who| (it.name.clone(), who))).try_collect()?,
        options,
    )
}

fn of(contestants: Vec<(String, Contestant)>, options: Options) -> Result<Results> {
    let mut plan =
        Results { provenance: provenance::of_this_run(), options, features: features(), ..Results::default() };
    for (name, contestant) in contestants {
        match describe(name, &contestant) {
            Ok(strategy) => plan.strategies.push(strategy),
            Err(remedy) => skip(&mut plan, &remedy),
        }
    }
    if plan.strategies.is_empty() {
        return Err(exit::usage("no strategy is left to measure"));
    }
    if cfg!(debug_assertions) {
        plan.warnings.push("This monobox is a debug build, so its compile times mean little.".to_owned());
    }
    Ok(plan)
}

/// Says that a peer is left out, and how to get it.
pub fn skip(plan: &mut Results, remedy: &str) {
    let warning = format!("skipped: {remedy}");
    if !plan.warnings.contains(&warning) {
        terminal::warn(&warning);
        plan.warnings.push(warning);
    }
}

/// The names that were `given` with `-s`, or else the `default` ones.
pub fn or_default<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}

/// What a name in a plan means.
pub fn contestant(name: &str) -> Result<Contestant> {
    name.parse().map_err(|error| anyhow!("{error}"))
}

/// What the names given with `-s` mean. `erased,all` is all eight, with `erased` as the baseline.
fn select(names: &[&str]) -> Result<Vec<Contestant>> {
    let parse = |name: &str| contestant(name.trim()).map_err(exit::usage);
    // `fold=on` is a documented variant and also the default, so beside its strategy it is measured once.
    let is_checked = |name: &&str| ![ALL, PEERS].contains(name) && !name.contains("fold=on");
    let named: Vec<_> = names.iter().copied().filter(is_checked).map(parse).try_collect()?;
    if let Some(twice) = named.iter().map(Contestant::to_string).duplicates().next() {
        return Err(exit::usage(format_args!("the strategy {twice} is named twice")));
    }
    let expanded = names.iter().flat_map(|&name| match name {
        ALL => STRATEGIES.iter().map(|strategy| strategy.name).collect(),
        PEERS => peers::all().iter().map(|peer| peer.name()).collect(),
        name => vec![name],
    });
    expanded.map(parse).process_results(|contestants| contestants.unique_by(Contestant::to_string).collect())
}

/// For a peer that is not installed, how to get it.
fn describe(name: String, contestant: &Contestant) -> Result<reports::Strategy, String> {
    Ok(match contestant {
        Contestant::Ours(strategy) => reports::Strategy {
            name,
            summary: summary(strategy),
            just_in_time: !strategy.is_ahead_of_time(),
            peer: None,
        },
        Contestant::Peer(toolchain) => {
            let summary = "a real toolchain, on a translation of the workload".to_owned();
            let just_in_time = matches!(toolchain.runtime(), Runtime::Tiered { .. });
            reports::Strategy { name, summary, just_in_time, peer: Some(toolchain.describe()?) }
        }
    })
}

/// What the strategy does, and what a variant changes.
fn summary(strategy: &Strategy) -> String {
    let changes = strategy.changes().map(|(Choice { name, summary, .. }, setting, usual)| {
        format!("Here the option {name} ({summary}) is {setting}, not {usual}")
    });
    [strategy.definition().summary.to_owned()].into_iter().chain(changes).join(". ")
}

/// Which strategy accepts which feature, from the data that the refusals use.
pub fn features() -> Vec<reports::Feature> {
    let row = |feature: &Feature| {
        let (refused_by, accepted_by) = Strategy::named().partition_map(|strategy| {
            let name = strategy.name().to_owned();
            if strategy.refuses(*feature) { Either::Left(name) } else { Either::Right(name) }
        });
        reports::Feature { name: feature.name().to_owned(), accepted_by, refused_by }
    };
    Feature::ALL.iter().map(row).collect()
}

/// A program as a workload, at `n` or else at its own.
pub fn workload(program: &Program, n: Option<i64>) -> Result<Workload> {
    let root = &program.units[program.root];
    let bench = program.bench.with_context(|| format!("{} has no #[bench] function to measure", root.path))?;
    let Header { group, task, description } = Header::parse(&root.text);
    let (name, n, sources) = (root.name.clone(), n.unwrap_or(bench.n), bundle::pack(program));
    Ok(Workload { name, group, task, description, n, sources, ..Workload::default() })
}

/// The same for a workload of the suite, or a generated one.
pub fn embedded_workload(embedded: &monobox_suite::Workload, n: Option<i64>) -> Result<Workload> {
    workload(&source::check_workload(embedded)?, n)
}

/// The same for a file, or a name of the suite.
pub fn named_workload(path: &Path, include: &IncludeArgs, n: Option<i64>) -> Result<Workload> {
    workload(&named_program(path, include, &[])?, n)
}

/// An import that is not found is taken from `saved`, as [`IncludeArgs::load_over`] says.
pub fn named_program(path: &Path, include: &IncludeArgs, saved: &[Workload]) -> Result<Program> {
    let is_bare_name = path.extension().is_none() && path.components().count() == 1 && !path.exists();
    if is_bare_name && source::suite_workload(path).is_none() {
        let name = path.display();
        return Err(exit::usage(format_args!("`{name}` is neither a file nor a workload; `monobox list` names them")));
    }
    Ok(include.load_over(path, Default::default(), saved)?.program)
}

/// Puts into the plan those of `workloads` that its shard is to measure.
pub fn set_workloads(plan: &mut Results, workloads: Vec<Workload>) -> Result<()> {
    check_names(&workloads)?;
    plan.provenance.suite_hash = provenance::suite_hash(&workloads);
    let total = workloads.len();
    plan.workloads = workloads;
    if plan.options.forms {
        let reference = plan.workloads.first().map(|workload| workload.name.clone());
        plan.workloads.iter_mut().for_each(|workload| workload.task.clone_from(&reference));
    }
    if let Some(Shard { index, count }) = plan.options.shard {
        // By name, so that the shards fit together in whatever order each was given its files.
        plan.workloads.sort_by(|a, b| (&a.group, &a.name).cmp(&(&b.group, &b.name)));
        let sets = plan.measured_together().into_iter().skip(index as usize - 1).step_by(count as usize);
        plan.workloads = sets.flatten().sorted().map(|position| plan.workloads[position].clone()).collect();
        if plan.workloads.is_empty() {
            return Err(exit::usage(format_args!("shard {index}/{count} is empty: there are {total} workloads")));
        }
    }
    Ok(())
}

pub fn check_names(workloads: &[Workload]) -> Result<()> {
    match workloads.iter().map(|workload| &workload.name).duplicates().next() {
        Some(name) => Err(exit::usage(format_args!("two workloads have the name `{name}`; rename one of the files"))),
        None => Ok(()),
    }
}

/// A cell that is still to be measured.
pub fn missing(strategy: &str) -> Cell {
    Cell { status: Status::Missing, ..Cell::new(strategy) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_says_what_it_changes() {
        let [plain, variant] = ["erased", "erased:casts=off"].map(|name| summary(&name.parse().unwrap()));
        let change = variant.strip_prefix(&plain).unwrap();
        assert!(change.starts_with(". Here the option casts (") && change.ends_with(") is off, not on"), "{change}");
    }
}
