//! Our strategies beside real toolchains: how far each is from the best of them, and from each one.

use itertools::Itertools;

use super::{calibration, problems, ratios};
use crate::analysis::{Analysis, MONO};
use crate::calibration::{Agreement, Prediction};
use crate::chart::Chart;
use crate::document::{Block, Entry, Table};
use crate::means::Mean;
use crate::peers::Yardstick;
use crate::stats;
use crate::text::{capitalized, counted, listed, times};
use crate::{Metric, Results, Unit, Workload};

/// An arena never frees within a call. Beyond this it outgrows the caches, which a collector would not.
const LARGE_ARENA_BYTES: f64 = 64e6;
const METRICS: [Metric; 5] =
    [Metric::RunTime, Metric::ProcessCompileTime, Metric::CodeSize, Metric::ProcessTime, Metric::ProcessMemory];
/// With more peers than this, the table of every pair is folded away.
const FEW_PEERS: usize = 5;

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = Vec::new();
    for run in analysis.results.runs_with_peers() {
        if std::ptr::eq(run, analysis.results) {
            blocks.extend(of_run(analysis));
            continue;
        }
        let (analysis, made) = (Analysis::new(run), &run.provenance);
        blocks.push(Block::Text(format!("From a run of its own, started at {}: {}", made.started, made.command)));
        blocks.extend(
            [problems::notices(&analysis), of_run(&analysis), problems::blocks(&analysis)].into_iter().flatten(),
        );
    }
    if analysis.results.calibrations().is_empty() {
        blocks.extend(whole_systems(analysis));
    }
    blocks
}

fn of_run(analysis: &Analysis) -> Vec<Block> {
    let run = analysis.results;
    let yardsticks = run.yardsticks();
    let mut blocks = Vec::from_iter(against_the_best(analysis, &yardsticks));
    blocks.extend(gaps(analysis, &analysis.averaged));

    let large = run.workloads.iter().filter(|it| has_large_arena(it)).map(|it| &it.name).collect_vec();
    if !large.is_empty() {
        blocks.push(Block::Text(format!(
            "In {}, one call takes more than {} from the arena of C++ or Rust, which frees nothing until the call ends.",
            listed(large),
            Unit::Bytes.show_round(LARGE_ARENA_BYTES),
        )));
    }
    let small = analysis.averaged.iter().copied().filter(|it| !has_large_arena(it)).collect_vec();
    if small.len() < analysis.averaged.len() {
        blocks.extend(gaps(analysis, &small));
    }
    blocks.extend(METRICS.into_iter().filter_map(|metric| each_workload(run, &yardsticks, metric)));
    blocks.push(Block::Table(toolchains(run)));
    let whole_process = [Metric::ProcessCompileTime, Metric::ProcessTime, Metric::ProcessMemory, Metric::ArenaBytes];
    blocks.extend(ratios::details(analysis, &whole_process));
    blocks
}

fn has_large_arena(workload: &Workload) -> bool {
    workload.cells.iter().filter_map(|cell| cell.value(Metric::ArenaBytes)).any(|bytes| bytes > LARGE_ARENA_BYTES)
}

fn against_the_best<'a>(analysis: &Analysis<'a>, yardsticks: &[Yardstick<'a>]) -> Option<Block> {
    let caption = "Ours relative to the best peer on each workload: geometric means";
    let mut table = Table::new(caption, &["metric", "pair", "over"], ["mean", "highest"]).named("peers");
    for yardstick in yardsticks {
        for tier in analysis.tiers_of(yardstick.metric) {
            let Some(Mean { ratio, highest, count, .. }) = yardstick.mean(&tier.workloads) else { continue };
            let highest = Entry::number(times(highest.0), highest.0).noted(highest.1);
            let words = [yardstick.metric.label(), &yardstick.name(), &counted(count, tier.noun)];
            table.push(&words, [Entry::ratio(ratio), highest]);
        }
    }
    (!table.rows.is_empty()).then_some(Block::Table(table))
}

/// It has the workloads outside the means too.
fn each_workload(run: &Results, yardsticks: &[Yardstick], metric: Metric) -> Option<Block> {
    let yardsticks = yardsticks.iter().filter(|it| it.metric == metric).collect_vec();
    let caption = format!("{}, relative to the best peer on each workload", capitalized(metric.label()));
    let mut table = Table::new(caption, &["workload"], yardsticks.iter().map(|it| it.name()));
    for workload in run.workloads.iter().filter(|workload| yardsticks.iter().any(|it| it.on(workload).is_some())) {
        let entry = |yardstick: &&Yardstick| match yardstick.on(workload) {
            Some((peer, ratio)) if yardstick.peers.len() > 1 => Entry::ratio(ratio).noted(peer),
            Some((_, ratio)) => Entry::ratio(ratio),
            None => Entry::absent(workload.cell(yardstick.peers[0])),
        };
        table.push(&[&workload.name], yardsticks.iter().map(entry));
    }
    (!table.rows.is_empty()).then_some(Block::Detail(table))
}

/// Each of our strategies over each toolchain that stands beside it.
fn gaps<'a>(analysis: &Analysis<'a>, workloads: &[&'a Workload]) -> Option<Block> {
    let run = analysis.results;
    let mut caption = "Ours relative to each peer: geometric means".to_owned();
    if workloads.len() < analysis.averaged.len() {
        caption += ", without the workloads with a large arena";
    }
    let mut table = Table::new(caption, &["pair", "metric"], ["mean", "lowest", "highest", "workloads"]);
    let pairs = run.peers().filter_map(|(peer, _)| Some((run.beside(peer)?, peer))).collect_vec();
    // The size of bytecode says nothing of machine code.
    let is_comparable =
        |&(pair, metric): &(&(&str, &str), Metric)| metric != Metric::CodeSize || !run.is_bytecode(pair.1);
    for (&pair, metric) in pairs.iter().cartesian_product(METRICS).filter(is_comparable) {
        let Some(mean) = analysis.mean_between(workloads, pair, metric) else { continue };
        let [lowest, highest] = [mean.lowest, mean.highest].map(|(it, _)| Entry::number(times(it), it));
        let numbers = [Entry::ratio(mean.ratio), lowest, highest, Entry::count(mean.count as f64)];
        table.push(&[&format!("{} / {}", pair.0, pair.1), metric.label()], numbers);
    }
    let block = if pairs.len() > FEW_PEERS { Block::Detail } else { Block::Table };
    (!table.rows.is_empty()).then(|| block(table))
}

/// For want of an expansion, a peer that shares code over one that monomorphizes: Java over C++, say.
fn whole_systems(analysis: &Analysis) -> Vec<Block> {
    let run = analysis.results;
    let Some((native, _)) = run.rival_peers().find(|&(_, beside)| beside == MONO) else { return Vec::new() };
    let (mut blocks, mut planes) = (Vec::new(), Vec::new());
    for (peer, strategy) in run.rival_peers().filter(|&(_, beside)| beside != MONO) {
        let predictions = run.workloads.iter().filter_map(|workload| {
            let ratio = |pair| run.positive_ratio(workload, pair, Metric::RunTime);
            Some(Prediction { workload, real: ratio((peer, native))?, predicted: ratio((strategy, MONO))? })
        });
        let predictions = predictions.collect_vec();
        let Some(Agreement { rank_correlation, count, .. }) = Agreement::of(&predictions) else { continue };
        let (ours, theirs) = (format!("{strategy} / {MONO}"), format!("{peer} / {native}"));
        let workloads = counted(count, "workload");
        let correlation = match rank_correlation {
            Some(rho) => {
                format!("Over {workloads}, the rank correlation of {ours} with {theirs} is {rho:.2} (Spearman's).")
            }
            None => format!("A rank correlation of {ours} with {theirs} is not defined for {workloads}."),
        };
        let remark = "That compares two whole systems; `monobox calibrate` compares their generics alone.";
        let mut table =
            Table::new("Run-time ratios, ours beside the real toolchains'", &["workload"], [&ours, &theirs]);
        for Prediction { workload, real, predicted } in &predictions {
            table.push(&[&workload.name], [*predicted, *real].map(Entry::ratio));
        }
        blocks.extend([Block::Text(format!("{correlation} {remark}")), Block::Table(table)]);
        planes.extend(calibration::scatter(&predictions, analysis.series(strategy), [theirs, ours]));
    }
    if !planes.is_empty() {
        let title = "The cost of sharing code, here and between real toolchains".to_owned();
        let chart = Chart::Planes { legend: Vec::new(), planes };
        blocks.insert(0, analysis.figure("calibration", title, calibration::SCATTER.into(), chart));
    }
    blocks
}

fn toolchains(run: &Results) -> Table {
    let caption = "The toolchains, and their time to compile an empty program";
    let mut table = Table::new(caption, &["peer", "version", "flags"], ["empty program"]);
    for (name, peer) in run.peers() {
        let empty = Entry::optional(Metric::CompileTime, stats::typical(&peer.empty_compile_ns));
        table.push(&[name, &peer.version, &peer.flags], [empty]);
    }
    table
}
