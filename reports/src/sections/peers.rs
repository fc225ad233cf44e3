//! Our strategies beside real toolchains: how far apart they are, and whether they rank workloads alike.

use itertools::Itertools;

use super::ratios;
use crate::analysis::{Analysis, ERASED, MONO};
use crate::chart::{Chart, Curve, Plane, Point, Scale};
use crate::document::{Block, Entry, Table};
use crate::stats::{self, Ratio};
use crate::text::{counted, listed, times};
use crate::{Metric, Peer, Unit, Workload};

const JAVA: &str = "java";
const CPP: [&str; 2] = ["g++", "clang++"];
/// An arena never frees within a call. Beyond this it outgrows the caches, which a collector would not.
const LARGE_ARENA_BYTES: f64 = 64e6;
const METRICS: [Metric; 5] =
    [Metric::RunTime, Metric::ProcessCompileTime, Metric::CodeSize, Metric::ProcessTime, Metric::ProcessMemory];

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let peers = analysis.results.strategies.iter().filter_map(|it| Some((&*it.name, it.peer.as_ref()?))).collect_vec();
    if peers.is_empty() {
        return Vec::new();
    }
    let pairs = peers.iter().map(|&(peer, _)| (if peer == JAVA { ERASED } else { MONO }, peer)).collect_vec();
    let mut blocks = Vec::from_iter(gaps(analysis, &pairs, &analysis.averaged));

    let large = analysis.results.workloads.iter().filter(|it| has_large_arena(it)).map(|it| &it.name).collect_vec();
    if !large.is_empty() {
        blocks.push(Block::Text(format!(
            "In {}, one call takes more than {} from the arena of C++ or Rust, which frees nothing until the call ends.",
            listed(large),
            Unit::Bytes.show_round(LARGE_ARENA_BYTES),
        )));
    }
    let small = analysis.averaged.iter().copied().filter(|it| !has_large_arena(it)).collect_vec();
    if small.len() < analysis.averaged.len() {
        blocks.extend(gaps(analysis, &pairs, &small));
    }
    blocks.extend(calibration(analysis));
    blocks.push(Block::Table(toolchains(&peers)));
    let whole_process = [Metric::ProcessCompileTime, Metric::ProcessTime, Metric::ProcessMemory, Metric::ArenaBytes];
    blocks.extend(ratios::details(analysis, &whole_process));
    blocks
}

fn has_large_arena(workload: &Workload) -> bool {
    workload.cells.iter().filter_map(|cell| cell.value(Metric::ArenaBytes)).any(|bytes| bytes > LARGE_ARENA_BYTES)
}

/// Each of our strategies over the toolchain that it stands in for.
fn gaps<'a>(analysis: &Analysis<'a>, pairs: &[(&str, &str)], workloads: &[&'a Workload]) -> Option<Block> {
    let mut caption = format!("Ours relative to theirs: geometric means over {}", counted(workloads.len(), "workload"));
    if workloads.len() < analysis.averaged.len() {
        caption += ", without those with a large arena";
    }
    let mut table = Table::new(caption, &["pair", "metric"], ["mean", "lowest", "highest"]);
    // Java's code is bytecode, whose size says nothing of machine code.
    let is_comparable = |&(pair, metric): &(&(&str, &str), Metric)| pair.1 != JAVA || metric != Metric::CodeSize;
    for (&pair, metric) in pairs.iter().cartesian_product(METRICS).filter(is_comparable) {
        let Some(mean) = analysis.mean_between(workloads, pair, metric) else { continue };
        let [lowest, highest] = [mean.lowest, mean.highest].map(|(it, _)| Entry::number(times(it), it));
        table.push(&[&format!("{} / {}", pair.0, pair.1), metric.label()], [Entry::ratio(mean.ratio), lowest, highest]);
    }
    (!table.rows.is_empty()).then_some(Block::Table(table))
}

/// Our `erased` over `mono` beside Java over C++.
fn calibration(analysis: &Analysis) -> Vec<Block> {
    let Some(cpp) = CPP.into_iter().find(|name| analysis.results.is_peer(name)) else { return Vec::new() };
    let both = |workload: &Workload| {
        let [ours, theirs] =
            [(ERASED, MONO), (JAVA, cpp)].map(|it| analysis.ratio_between(workload, it, Metric::RunTime));
        Some((workload.name.clone(), ours.filter(|it| it.value > 0.0)?, theirs.filter(|it| it.value > 0.0)?))
    };
    let rows = analysis.results.workloads.iter().filter_map(both).collect_vec();
    if rows.is_empty() {
        return Vec::new();
    }
    let (ours, theirs) = (format!("{ERASED} / {MONO}"), format!("{JAVA} / {cpp}"));
    let mut table = Table::new("Run-time ratios, ours beside the real toolchains'", &["workload"], [&ours, &theirs]);
    for (name, ours, theirs) in &rows {
        table.push(&[name], [*ours, *theirs].map(Entry::ratio));
    }

    let values = rows.iter().map(|(_, ours, theirs)| (ours.value, theirs.value)).collect_vec();
    let workloads = counted(rows.len(), "workload");
    let correlation = match stats::rank_correlation(&values) {
        Some(rho) => {
            format!("Over {workloads}, the rank correlation of {ours} with {theirs} is {rho:.2} (Spearman's).")
        }
        None => format!("A rank correlation of {ours} with {theirs} is not defined for {workloads}."),
    };

    // The points furthest from the diagonal are named, since they are the ones that need a reason.
    const NAMED: usize = 8;
    let disagreement = |(_, ours, theirs): &&(_, Ratio, Ratio)| (ours.value / theirs.value).ln().abs();
    let ranked = rows.iter().sorted_by(|a, b| disagreement(b).total_cmp(&disagreement(a)));
    let curves = ranked.enumerate().map(|(rank, (name, ours, theirs))| {
        let point =
            Point { x: theirs.value, y: ours.value, y_interval: None, name: (rank < NAMED).then(|| name.clone()) };
        Curve { series: analysis.series(ERASED), points: vec![Some(point)] }
    });
    let plane = Plane { x: (Scale::Ratio, theirs), y: (Scale::Ratio, ours), curves: curves.collect(), diagonal: true };
    let subtitle = "Run-time ratios on logarithmic axes, one point for each workload. On the slanted line the two agree; \
                    the points furthest from it are named.";
    let chart = Chart::Planes { legend: Vec::new(), planes: vec![plane] };
    let figure = analysis.figure("calibration", "The cost of erasure, here and in Java".into(), subtitle.into(), chart);
    vec![figure, Block::Text(correlation), Block::Table(table)]
}

fn toolchains(peers: &[(&str, &Peer)]) -> Table {
    let caption = "The toolchains, and their time to compile an empty program";
    let mut table = Table::new(caption, &["peer", "version", "flags"], ["empty program"]);
    for (name, peer) in peers {
        let empty = Entry::optional(Metric::CompileTime, stats::typical(&peer.empty_compile_ns));
        table.push(&[name, &peer.version, &peer.flags], [empty]);
    }
    table
}
