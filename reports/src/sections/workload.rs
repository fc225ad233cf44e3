//! All that is known of one workload and depends on no baseline. The page adds its ratios and its source.

use itertools::Itertools;

use super::breakdown::{MEMORY, OPERATIONS, largest_generics};
use crate::analysis::{Analysis, MAIN_METRICS};
use crate::document::{Block, Entry, Table};
use crate::text::sentence;
use crate::{Cell, Metric, Profile, ProfileRow, Status, Unit, Workload};

const LARGEST_GENERICS: usize = 10;

pub(crate) fn blocks(analysis: &Analysis, workload: &Workload) -> Vec<Block> {
    let cells = analysis.strategies().into_iter().filter_map(|strategy| workload.cell(strategy)).collect_vec();
    let mut blocks = Vec::from_iter(remarks(analysis, &cells));
    blocks.extend(values(analysis, "Measured values", &cells, &MAIN_METRICS).map(Block::Detail));
    let counts = [OPERATIONS, MEMORY].concat();
    blocks.extend(values(analysis, "Counts of one iteration", &cells, &counts).map(Block::Table));
    blocks.extend(profiles(analysis, workload, &cells));
    blocks.extend(largest_generics(analysis, std::slice::from_ref(workload), LARGEST_GENERICS).map(Block::Detail));
    blocks
}

/// Why a cell has no number, and what was warned of.
fn remarks(analysis: &Analysis, cells: &[&Cell]) -> Option<Block> {
    let of_cell = |cell: &&Cell| {
        let absence =
            (cell.status != Status::Ok).then(|| sentence(&format!("{}: {}", cell.status.name(), cell.reason)));
        let remarks = absence.into_iter().chain(cell.warnings.iter().map(|warning| sentence(warning)));
        remarks.map(|remark| format!("Under {}, {remark}", analysis.name(&cell.strategy))).collect_vec()
    };
    let remarks = cells.iter().flat_map(of_cell).collect_vec();
    (!remarks.is_empty()).then_some(Block::List(remarks))
}

fn values(analysis: &Analysis, caption: &str, cells: &[&Cell], metrics: &[Metric]) -> Option<Table> {
    let metrics = metrics.iter().filter(|&&metric| cells.iter().any(|it| it.value(metric).is_some())).collect_vec();
    let mut table = Table::new(caption, &["strategy"], metrics.iter().map(|metric| metric.label()));
    for cell in cells.iter().filter(|cell| metrics.iter().any(|&&metric| cell.value(metric).is_some())) {
        table.push(&[&analysis.starred(&cell.strategy)], metrics.iter().map(|&&it| Entry::value(Some(cell), it)));
    }
    (!table.rows.is_empty()).then_some(table)
}

fn profiles(analysis: &Analysis, workload: &Workload, cells: &[&Cell]) -> Vec<Block> {
    let sampled = cells.iter().filter_map(|&cell| Some((cell, cell.profile.as_ref().filter(|it| samples(it) > 0)?)));
    let sampled = sampled.collect_vec();
    let Some(fewest) = sampled.iter().map(|(_, profile)| samples(profile)).min() else {
        let name = &workload.name;
        return vec![Block::Text(format!("These results hold no profile of {name}. `monobox profile` makes one."))];
    };
    // The widest 95% interval of a share is that of one half.
    let points = (98.0 / (fewest as f64).sqrt()).ceil();
    let text = format!(
        "Inlined code is charged to the function that it came from, and names in braces are parts of the runtime. Each \
         strategy keeps its hottest functions, and a blank is part of {{other}}. With {fewest} samples or more, a share is good to \
         about ±{points} points."
    );
    let details = sampled.iter().map(|(cell, profile)| Block::Detail(counts(analysis, cell, profile)));
    [Block::Table(shares(analysis, &sampled)), Block::Text(text)].into_iter().chain(details).collect()
}

fn samples(profile: &Profile) -> u64 {
    profile.total().samples
}

fn share(profile: &Profile, function: &str) -> Option<f64> {
    profile.time_shares().find(|(row, _)| row.function == function).map(|(_, share)| share)
}

fn percentage(share: f64) -> Entry {
    Entry::number(format!("{:.0}%", share * 100.0), share)
}

fn shares(analysis: &Analysis, sampled: &[(&Cell, &Profile)]) -> Table {
    let head = sampled.iter().map(|(cell, _)| analysis.starred(&cell.strategy));
    let mut table = Table::new("Profile: each function's share of the run time, and that time", &["function"], head);
    let heat = |function: &str| sampled.iter().filter_map(|(_, profile)| share(profile, function)).sum::<f64>();
    let functions = sampled.iter().flat_map(|(_, profile)| &profile.rows).map(|row| &*row.function).unique();
    let ranked =
        functions.map(|it| (it, heat(it))).filter(|(_, heat)| *heat > 0.0).sorted_by(|a, b| b.1.total_cmp(&a.1));
    for (function, _) in ranked.sorted_by_key(|(function, _)| *function == ProfileRow::OTHER) {
        let entry = |(cell, profile): &(&Cell, &Profile)| {
            let Some(share) = share(profile, function) else { return Entry::default() };
            let time = cell.value(Metric::RunTime).map(|time| Unit::Nanoseconds.show((time * share).round()));
            Entry { note: time, ..percentage(share) }
        };
        table.push(&[function], sampled.iter().map(entry));
    }
    table
}

fn counts(analysis: &Analysis, cell: &Cell, profile: &Profile) -> Table {
    let caption = format!("Profile under {}, with each function's counts", analysis.name(&cell.strategy));
    let head = ["time", "boxes", "casts", "lookups", "indirect calls", "instances", "bytes of code"];
    let mut table = Table::new(caption, &["function"], head);
    for (row, share) in profile.time_shares() {
        let counts = [row.boxes, row.casts, row.lookups, row.indirect_calls].map(Some);
        let counts = counts.into_iter().chain([row.instances, Some(row.code_size)]);
        let counts = counts.map(|count| count.map_or_else(Entry::default, |count| Entry::count(count as f64)));
        table.push(&[&row.function], [percentage(share)].into_iter().chain(counts));
    }
    table
}
