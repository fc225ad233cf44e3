//! Joins the shards of one run, and the sweeps, rebuilds, waterfalls and runs with peers that were measured beside it.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::text::listed;
use crate::{Error, Options, Results, Sweep, Workload};

impl Results {
    /// The result does not depend on the order of the shards.
    pub fn merge(parts: Vec<Results>) -> Result<Results, Error> {
        merge(parts).map_err(Error::Merge)
    }

    /// Whether it holds only sweeps, rebuilds or waterfalls.
    fn is_supplement(&self) -> bool {
        self.options.shard.is_none() && self.workloads.iter().all(|workload| !workload.waterfall.is_empty())
    }
}

fn merge(mut parts: Vec<Results>) -> Result<Results, String> {
    if parts.len() <= 1 {
        return parts.pop().ok_or_else(|| "there are none".into());
    }
    require_same("versions of monobox", &parts, |part| part.provenance.version.clone())?;
    require_same("commits", &parts, |part| part.provenance.commit.clone().unwrap_or_else(|| "unknown".into()))?;
    require_same("targets", &parts, |part| part.provenance.machine.target.clone())?;
    require_same("options", &parts, |part| if part.options.quick { "--quick" } else { "no --quick" }.into())?;
    let cpus = parts.iter().map(|part| part.provenance.machine.cpu.clone()).sorted().dedup().collect_vec();
    let peer_runs = take_peer_runs(&mut parts)?;
    parts.sort_by_key(|part| (part.is_supplement(), part.workloads.is_empty(), part.options.shard.map(|it| it.index)));

    let supplements = parts.split_off(parts.iter().filter(|part| !part.is_supplement()).count().max(1));
    let mut merged = if parts.len() == 1 { parts.remove(0) } else { join_shards(parts)? };
    for supplement in supplements {
        merged.provenance.command += &format!("; {}", supplement.provenance.command);
        check_swept_strategies(&merged, &supplement)?;
        attach_waterfalls(&mut merged, &supplement.workloads)?;
        add_the_rest(&mut merged, supplement);
    }
    merged.peer_runs = peer_runs;
    if let Some(name) = merged.workloads.iter().map(|workload| &workload.name).duplicates().next() {
        return Err(format!("two shards hold the workload `{name}`"));
    }
    if cpus.len() > 1 {
        merged.warnings.push(format!("the parts of this run were measured on different CPUs: {}", listed(&cpus)));
        merged.provenance.machine.cpu = cpus.join(" / ");
    }
    merged.warnings = merged.warnings.into_iter().unique().collect();
    Ok(merged)
}

/// Takes out the whole runs that have peers and other strategies than the main run, and those that earlier merges left.
///
/// The main run is the first that has no peers, or else the first of all.
fn take_peer_runs(parts: &mut Vec<Results>) -> Result<Vec<Results>, String> {
    let names = |part: &Results| part.strategies.iter().map(|strategy| &strategy.name).join(",");
    let has_peers = |part: &Results| part.peers().next().is_some();
    let mut runs = parts.iter_mut().flat_map(|part| std::mem::take(&mut part.peer_runs)).collect_vec();
    let main = parts.iter().filter(|part| !part.is_supplement()).find_or_first(|part| !has_peers(part)).map(names);
    let is_beside_main = |part: &mut Results| {
        has_peers(part) && !part.is_supplement() && part.options.shard.is_none() && Some(names(part)) != main
    };
    runs.extend(parts.extract_if(.., is_beside_main));
    // The explorer shows those of the main run.
    runs.iter_mut().flat_map(|run| &mut run.workloads).for_each(|workload| workload.listings = None);
    runs.sort_by_key(|run| (run.provenance.started.clone(), names(run)));
    match runs.iter().tuple_windows().find(|(a, b)| a == b) {
        Some((run, _)) => Err(format!("the run of {} is given twice", names(run))),
        None => Ok(runs),
    }
}

fn join_shards(mut parts: Vec<Results>) -> Result<Results, String> {
    require_same("suites", &parts, |part| part.provenance.suite_hash.clone())?;
    require_same("strategies", &parts, |part| part.strategies.iter().map(|strategy| &strategy.name).join(","))?;
    require_same("toolchains", &parts, |part| {
        let peers = part.strategies.iter().flat_map(|strategy| &strategy.peer);
        peers.map(|peer| format!("{} {}", peer.version, peer.flags)).join("; ")
    })?;
    let descriptions = parts.iter().map(|part| describe(&part.options)).collect_vec();
    for option in 0..descriptions[0].len() {
        require_same("options", &descriptions, |description| description[option].clone())?;
    }
    let Some(shards) = parts.iter().map(|part| part.options.shard).collect::<Option<Vec<_>>>() else {
        return Err("a whole run is not a shard; to set two runs side by side, use `monobox compare`".into());
    };
    require_same("numbers of shards", &shards, |shard| shard.count.to_string())?;
    if let Some(index) = shards.iter().map(|shard| shard.index).duplicates().next() {
        return Err(format!("shard {index} is given twice"));
    }

    let present: BTreeSet<_> = shards.iter().map(|shard| shard.index).collect();
    let mut merged = parts.remove(0);
    merged.options.shard = None;
    merged.missing_shards = (1..=shards[0].count).filter(|index| !present.contains(index)).collect();
    for mut part in parts {
        merged.workloads.append(&mut part.workloads);
        add_the_rest(&mut merged, part);
    }
    merged.workloads.sort_by(|a, b| (&a.group, &a.name).cmp(&(&b.group, &b.name)));
    Ok(merged)
}

/// The options that shards must share, apart from those that the suite's hash covers.
fn describe(options: &Options) -> [String; 6] {
    let Options { seed, rounds, timeout_seconds, precision, time_limit_seconds, few_compiles, .. } = options;
    let precision = precision.map_or("no precision".into(), |precision| format!("precision {precision}"));
    let limit = time_limit_seconds.map_or("no time limit".into(), |seconds| format!("time limit {seconds} s"));
    let compiles = if *few_compiles { "--few-compiles" } else { "no --few-compiles" }.into();
    [
        format!("seed {seed}"),
        format!("{rounds} rounds"),
        format!("timeout {timeout_seconds} s"),
        precision,
        limit,
        compiles,
    ]
}

/// Only the main run's list of strategies is kept, and it is what marks a peer or one that is not ahead-of-time.
fn check_swept_strategies(merged: &Results, supplement: &Results) -> Result<(), String> {
    let swept = supplement.sweeps.iter().flat_map(Sweep::strategies).filter_map(|name| supplement.strategy(name));
    match swept.filter(|it| it.just_in_time || it.peer.is_some()).find(|it| merged.strategy(&it.name).is_none()) {
        Some(strategy) => Err(format!("a sweep measures `{}`, so the main run must measure it too", strategy.name)),
        None => Ok(()),
    }
}

fn attach_waterfalls(merged: &mut Results, explained: &[Workload]) -> Result<(), String> {
    for other in explained {
        let is_same = |workload: &&mut Workload| {
            workload.name == other.name && workload.sources == other.sources && workload.waterfall.is_empty()
        };
        let Some(workload) = merged.workloads.iter_mut().find(is_same) else {
            return Err(format!("the waterfall of `{}` stands twice, or is of no workload in the run", other.name));
        };
        workload.waterfall.clone_from(&other.waterfall);
    }
    Ok(())
}

fn add_the_rest(merged: &mut Results, part: Results) {
    merged.sweeps.extend(part.sweeps);
    merged.rebuilds.extend(part.rebuilds);
    merged.warnings.extend(part.warnings);
}

fn require_same<T>(what: &str, parts: &[T], value: impl Fn(&T) -> String) -> Result<(), String> {
    match parts.iter().map(value).all_equal_value() {
        Err(Some((one, another))) => Err(format!("they have different {what}: `{one}` and `{another}`")),
        _ => Ok(()),
    }
}
