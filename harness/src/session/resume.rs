//! Plans from earlier results: to run them again, and to go on where they stopped.
//!
//! Invariant: a results file gives sources, numbers and the names of strategies, and nothing else. No path, command or
//! flag in it is ever used.

use anyhow::Result;
use itertools::Itertools;
use monobox_reports::{Cell, Rebuild, Results, Status, Step, Sweep, SweepPoint, Workload};

pub use super::journal::last_results;
use super::plan::missing;
use crate::exit;

pub fn strategy_names(results: &Results) -> Vec<&str> {
    results.strategies.iter().map(|strategy| strategy.name.as_str()).collect()
}

/// Plans all of `earlier`'s workloads, sweeps and rebuilds again. Their checksums stay, and must come out the same.
pub fn repeat(plan: &mut Results, earlier: &Results) {
    let workload = |old: &Workload| Workload {
        cells: Vec::new(),
        waterfall: old
            .waterfall
            .iter()
            .map(|step| Step { cell: missing(&step.cell.strategy), ..step.clone() })
            .collect(),
        listings: None,
        ..old.clone()
    };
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
    plan.workloads = earlier.workloads.iter().map(workload).collect();
    plan.provenance.suite_hash.clone_from(&earlier.provenance.suite_hash);
}

/// Takes over what `earlier` finished of the plan. Whatever has a failed cell or another source is left to measure.
pub fn adopt(plan: &mut Results, earlier: Results) -> Result<()> {
    let facts = conditions(&earlier).into_iter().zip(conditions(plan));
    if let Some(((what, was), (_, is))) = facts.into_iter().find(|(was, is)| was != is) {
        return Err(exit::usage(format_args!("cannot resume: the last run had {what} {was}, and this one has {is}")));
    }
    plan.provenance.command = format!("{}; {}", earlier.provenance.command, plan.provenance.command);
    for mut old in earlier.workloads {
        let is_same = |new: &&mut Workload| (&new.name, new.n, &new.sources) == (&old.name, old.n, &old.sources);
        if let Some(new) = plan.workloads.iter_mut().find(is_same).filter(|_| is_finished(&old.cells)) {
            if !is_finished(old.waterfall.iter().map(|step| &step.cell)) {
                old.waterfall = std::mem::take(&mut new.waterfall);
            }
            *new = old;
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
fn conditions(results: &Results) -> [(&'static str, String); 8] {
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
        ("the version", [&provenance.version].into_iter().chain(&provenance.commit).join(" ")),
        ("the CPU", provenance.machine.cpu.clone()),
    ]
}
