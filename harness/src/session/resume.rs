//! Plans from earlier results: to run them again, and to go on where they stopped.
//!
//! Invariant: a results file gives sources, numbers and the names of strategies, and nothing else. No path, command or
//! flag in it is ever used.

use anyhow::Result;
use itertools::Itertools;
use monobox_reports::{Cell, Rebuild, Results, Status, Step, Sweep, SweepPoint, Workload};

pub use super::journal::last_results;
use super::plan::{self, missing};
use super::provenance::suite_hash;
use crate::exit;
use crate::source::IncludeArgs;

pub fn strategy_names(results: &Results) -> Vec<&str> {
    results.strategies.iter().map(|strategy| strategy.name.as_str()).collect()
}

/// Plans all of `earlier`'s workloads, sweeps and rebuilds again. Their checksums stay, and must come out the same.
pub fn repeat(plan: &mut Results, earlier: &Results) {
    let is_skipped = |name: &str| plan.strategy(name).is_none() && earlier.strategy(name).is_some();
    let point = |old: &SweepPoint| {
        let names = old.cells.iter().map(|cell| &cell.strategy).filter(|name| !is_skipped(name));
        SweepPoint { cells: names.map(|name| missing(name)).collect(), ..old.clone() }
    };
    let sweep = |old: &Sweep| Sweep { points: old.points.iter().map(point).collect(), ..old.clone() };
    let rebuilds = earlier.rebuilds.iter().filter(|old| plan.strategy(&old.cell.strategy).is_some());
    let rebuilds = rebuilds.map(|old| Rebuild { cell: missing(&old.cell.strategy), ..old.clone() }).collect();
    plan.sweeps = earlier.sweeps.iter().map(sweep).collect();
    plan.rebuilds = rebuilds;
    plan.contrasts.clone_from(&earlier.contrasts);
    plan.workloads = earlier.workloads.iter().map(|old| unmeasured_at(old, old.n)).collect();
    plan.provenance.suite_hash.clone_from(&earlier.provenance.suite_hash);
}

/// A workload of earlier results, to be measured again at `n`.
pub fn unmeasured_at(old: &Workload, n: i64) -> Workload {
    let waterfall = old.waterfall.iter().map(|step| Step { cell: missing(&step.cell.strategy), ..step.clone() });
    let checksum = old.checksum.filter(|_| n == old.n);
    Workload { n, checksum, cells: Vec::new(), waterfall: waterfall.collect(), listings: None, ..old.clone() }
}

/// A workload that was read again, with the `n` that `-n` gave it in `earlier`, if that had one.
pub fn at_earlier_n(workload: Workload, earlier: &Results) -> Workload {
    let Some(given) = earlier.options.n else { return workload };
    Workload { n: earlier.workload(&workload.name).map_or(given, |old| old.n), ..workload }
}

pub fn is_built_in(workload: &Workload) -> bool {
    let root = workload.sources.first().map(|root| &*root.text);
    monobox_suite::workload(&workload.name).is_some_and(|built_in| root == Some(&built_in.source))
}

/// Says which edits a resumed run cannot see, given the workloads that it has `read` again.
pub fn unseen_edits(earlier: &Results, read: &[Workload], include: &IncludeArgs) -> Vec<String> {
    let is_unread = |old: &&Workload| !is_built_in(old) && read.iter().all(|new| new.name != old.name);
    let files = earlier.workloads.iter().filter(is_unread).map(|old| format!("{}.gen", old.name)).join(", ");
    let mut notes = Vec::new();
    if !files.is_empty() {
        notes.push(format!(
            "note: {files}: taken as the last run saved it; an edited file must be named to be measured"
        ));
    }
    let had_folders = earlier.provenance.command.split(' ').any(|argument| argument.starts_with("-I"));
    if had_folders && include.folders.is_empty() && !read.is_empty() {
        notes.push(
            "note: units from -I folders are taken as the last run saved them; give -I again to see edits".into(),
        );
    }
    notes.into_iter().map(|note| note.replace(char::is_control, " ")).collect()
}

/// Puts `selected` into a plan that [`repeat`] has filled. Each replaces the workload of its name, and none is dropped.
pub fn revise(plan: &mut Results, selected: Vec<Workload>) -> Result<()> {
    plan::check_names(&selected)?;
    let is_planned = |new: &Workload| plan.workload(&new.name).is_some_and(|old| is_same_work(old, new));
    if selected.iter().all(is_planned) || suite_hash(&selected) == plan.provenance.suite_hash {
        return Ok(());
    }
    let mut workloads = std::mem::take(&mut plan.workloads);
    if plan.options.shard.is_some() {
        // Which workloads a shard has depends on those of the other shards, which only the command line can give.
        plan::set_workloads(plan, selected)?;
        return match workloads.iter().find(|old| plan.workload(&old.name).is_none()) {
            None => Ok(()),
            Some(lost) => Err(exit::usage(format_args!(
                "cannot resume: this shard would lose `{}`; to change a shard, name the workloads of all shards",
                lost.name
            ))),
        };
    }
    for new in selected {
        match workloads.iter_mut().find(|old| old.name == new.name) {
            Some(old) => *old = Workload { waterfall: std::mem::take(&mut old.waterfall), ..new },
            None => workloads.push(new),
        }
    }
    plan::set_workloads(plan, workloads)
}

fn is_same_work(a: &Workload, b: &Workload) -> bool {
    let texts = |workload: &Workload| workload.sources.iter().map(|source| source.text.clone()).collect_vec();
    (&a.name, a.n) == (&b.name, b.n) && texts(a) == texts(b)
}

/// Takes over what `earlier` finished of the plan. Whatever has a failed cell or another source is left to measure.
pub fn adopt(plan: &mut Results, earlier: Results) -> Result<()> {
    let facts = conditions(&earlier).into_iter().zip(conditions(plan));
    if let Some(((what, was), (_, is))) = facts.into_iter().find(|(was, is)| was != is) {
        return Err(exit::usage(format_args!("cannot resume: the last run had {what} {was}, and this one has {is}")));
    }
    plan.provenance.command = format!("{}; {}", earlier.provenance.command, plan.provenance.command);
    for old in earlier.workloads {
        let Some(new) = plan.workloads.iter_mut().find(|new| is_same_work(new, &old)) else { continue };
        if is_finished(old.waterfall.iter().map(|step| &step.cell)) {
            new.waterfall = old.waterfall;
        }
        if is_finished(&old.cells) {
            (new.cells, new.checksum, new.listings) = (old.cells, old.checksum, old.listings);
        }
    }
    if !plan.rebuilds.is_empty() && is_finished(earlier.rebuilds.iter().map(|rebuild| &rebuild.cell)) {
        plan.rebuilds = earlier.rebuilds;
    }
    // Sweeps are planned only by `repeat`, so both have the same points.
    let old_points = earlier.sweeps.into_iter().flat_map(|sweep| sweep.points);
    for (new, old) in plan.sweeps.iter_mut().flat_map(|sweep| &mut sweep.points).zip(old_points) {
        if is_finished(&old.cells) {
            *new = old;
        }
    }
    Ok(())
}

fn is_finished<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> bool {
    let mut cells = cells.into_iter().peekable();
    cells.peek().is_some() && cells.all(|cell| matches!(cell.status, Status::Ok | Status::Refused))
}

/// What must be the same for two parts to be one run.
fn conditions(results: &Results) -> [(&'static str, String); 12] {
    let Results { provenance, options, .. } = results;
    let or_none = |value: Option<String>| value.unwrap_or_else(|| "none".to_owned());
    let peers = results.strategies.iter().flat_map(|strategy| &strategy.peer);
    [
        ("the strategies", strategy_names(results).join(",")),
        ("the toolchains", peers.map(|peer| &peer.version).join(", ")),
        ("the seed", options.seed.to_string()),
        ("the least rounds", options.rounds.to_string()),
        ("the precision", or_none(options.precision.map(|precision| format!("{}%", precision * 100.0)))),
        ("the shard", or_none(options.shard.map(|shard| format!("{}/{}", shard.index, shard.count)))),
        ("--costs", if options.costs { "on" } else { "off" }.to_owned()),
        ("--few-compiles", if options.few_compiles { "on" } else { "off" }.to_owned()),
        ("--forms", if options.forms { "on" } else { "off" }.to_owned()),
        ("the version", provenance.maker()),
        ("the CPU", provenance.machine.cpu.clone()),
        ("the target", provenance.machine.target.clone()),
    ]
}
