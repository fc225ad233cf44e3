//! One metric for each workload, as a chart and as tables.

use itertools::Itertools;

use super::mark;
use crate::analysis::{Analysis, MAIN_METRICS};
use crate::chart::{Chart, Panel};
use crate::document::{Block, DOUBTED, Entry, MeanOf, Table, UNDETECTED};
use crate::stats::Ratio;
use crate::text::{NOT_AHEAD_OF_TIME, capitalized, counted, sentence};
use crate::tiers::Tier;
use crate::{Metric, Unit, Workload};

const WHOLE_PROCESS: &str = " Against an outside toolchain, compile time is that of a whole process on both sides.";
/// A time's ratio is noisy if its interval reaches further than this.
const NOISY: f64 = 0.1;

pub(super) fn blocks(analysis: &Analysis, metric: Metric) -> Vec<Block> {
    if analysis.results.workloads.is_empty() {
        return Vec::new();
    }
    if analysis.rivals().is_empty() {
        return vec![Block::Table(values(analysis, metric).named(metric.name()))];
    }
    let table = table(analysis, metric);
    let mut blocks = vec![Block::Text(meaning(metric).into()), figure(analysis, metric)];
    if metric == Metric::RunTime {
        blocks.push(Block::Table(table));
        blocks.extend(key(analysis).map(Block::Text));
    } else {
        blocks.push(Block::Detail(table));
    }
    blocks.push(Block::Detail(values(analysis, metric)));
    blocks
}

fn meaning(metric: Metric) -> &'static str {
    match metric {
        Metric::RunTime => {
            "Run time is the CPU time of one iteration: one call of a workload's bench function, with the garbage \
             collector's share."
        }
        Metric::CompileTime => {
            "Compile time runs from source text to object code, on one thread. Its front end, which parses and checks \
             types, is the same under every strategy."
        }
        _ => {
            "Binary size is the program's own code, data and metadata (its layouts, vtables and stack maps), without \
             the runtime that all share."
        }
    }
}

/// The baseline against its first rival in full, and then the ratios of all.
pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    let tables = match analysis.rivals()[..] {
        _ if analysis.results.workloads.is_empty() => Vec::new(),
        [] => MAIN_METRICS.map(|metric| values(analysis, metric)).into(),
        [rival] => vec![head_to_head(analysis, rival)],
        // The table of means has all the ratios of a lone workload.
        [rival, ..] if analysis.results.workloads.len() == 1 && analysis.averaged.len() == 1 => {
            vec![head_to_head(analysis, rival)]
        }
        [rival, ..] => {
            let all = MAIN_METRICS.map(|metric| table(analysis, metric).without_notes());
            [head_to_head(analysis, rival)].into_iter().chain(all).collect()
        }
    };
    tables.into_iter().map(Block::Table).collect()
}

/// What the signs in the tables mean.
pub(crate) fn key(analysis: &Analysis) -> Option<String> {
    analysis.results.workloads.first().and(analysis.rivals().first())?;
    let mut text = format!(
        "A ratio below 1 is faster or smaller than {}. A range is a 95% interval, and {UNDETECTED} marks one that \
         holds 1: no detectable difference.",
        analysis.name(analysis.baseline)
    );
    if analysis.tiers.iter().any(|tier| tier.workloads.len() > 1) {
        text += " A workload's interval covers noise, and a mean's is over workloads.";
    }
    if analysis.strategies().iter().any(|strategy| analysis.is_just_in_time(strategy)) {
        text += &format!(" A * marks what is {NOT_AHEAD_OF_TIME}: it compiles while the program runs.");
    }
    let cells = analysis.results.workloads.iter().cartesian_product(analysis.strategies());
    if cells.cartesian_product(MAIN_METRICS).any(|((it, name), metric)| doubt(analysis, it, name, metric).is_some()) {
        text += &format!(" A {DOUBTED} marks a time that is noisy (beyond ±10%), or that the run warned of.");
    }
    if has_peer(analysis) {
        text += WHOLE_PROCESS;
    }
    Some(text)
}

fn has_peer(analysis: &Analysis) -> bool {
    analysis.results.strategies.iter().any(|strategy| strategy.peer.is_some())
}

/// A workload's name, which says so where its ratios are not to the baseline.
fn row_name(analysis: &Analysis, workload: &Workload) -> Entry {
    match analysis.baseline_of(workload) {
        baseline if baseline == analysis.baseline => Entry::words(&workload.name),
        stand_in => Entry::words(&workload.name).noted(format!("against {}", analysis.name(stand_in))),
    }
}

fn shown_ratio(analysis: &Analysis, workload: &Workload, strategy: &str, metric: Metric) -> Option<Ratio> {
    analysis.ratio_between(workload, (strategy, analysis.baseline_of(workload)), metric)
}

/// The warnings of a cell are about its run time. A quick run says once that all its times are rough.
fn doubt(analysis: &Analysis, workload: &Workload, strategy: &str, metric: Metric) -> Option<String> {
    let cell =
        workload.cell(strategy).filter(|cell| metric.unit() == Unit::Nanoseconds && cell.value(metric).is_some())?;
    if metric == Metric::RunTime && !cell.warnings.is_empty() {
        return Some(cell.warnings.iter().map(|warning| capitalized(&sentence(warning))).join(" "));
    }
    let ratio = shown_ratio(analysis, workload, strategy, metric).filter(|ratio| ratio.interval.is_some())?;
    let is_noisy = ratio.half_width() > NOISY && !analysis.results.options.quick;
    is_noisy.then(|| "Noisy: the interval is wider than ±10%.".into())
}

/// The baseline shows its value, and so does a strategy that stands in for it.
fn ratio_entry(analysis: &Analysis, workload: &Workload, strategy: &str, metric: Metric) -> Entry {
    let cell = workload.cell(strategy);
    let entry = if strategy == analysis.baseline {
        Entry::value(cell, metric)
    } else if strategy == analysis.baseline_of(workload) {
        Entry { key: Some(1.0), ..Entry::value(cell, metric) }
    } else {
        Entry::ratio_of(cell, shown_ratio(analysis, workload, strategy, metric))
    };
    Entry { doubt: doubt(analysis, workload, strategy, metric), ..entry }
}

/// The tiers that get a row of means, which one workload does not need.
fn mean_rows<'a>(analysis: &'a Analysis, metric: Metric) -> Vec<(String, &'a Tier<'a>)> {
    let tiers = analysis.tiers_of(metric).iter().filter(|tier| tier.workloads.len() > 1);
    tiers.map(|tier| (format!("mean of {}", tier.counted()), tier)).collect()
}

pub(super) fn mean_entry<'a>(analysis: &Analysis<'a>, tier: &Tier<'a>, strategy: &str, metric: Metric) -> Entry {
    let Some(mean) = analysis.mean_over(tier, strategy, metric) else { return Entry::undefined() };
    let mut entry = Entry::ratio(mean.ratio);
    if mean.count < tier.workloads.len() {
        let part = format!("{} of {}", mean.count, tier.workloads.len());
        entry.note = Some(entry.note.into_iter().chain([part]).join(", "));
    }
    if let [only] = tier.workloads[..] {
        entry.doubt = doubt(analysis, only, strategy, metric);
    }
    Entry { mean: Some(MeanOf { strategy: strategy.into(), metric, tier: tier.noun }), ..entry }
}

pub(super) fn head_to_head(analysis: &Analysis, rival: &str) -> Table {
    let baseline = analysis.baseline;
    let (over, under) = (analysis.name(rival), analysis.name(baseline));
    let caption = format!(
        "{} against {}: each cost under {under}, and the ratio to it",
        analysis.starred(baseline),
        analysis.starred(rival)
    );
    let head = MAIN_METRICS.iter().flat_map(|it| [it.label().into(), format!("{over} / {under}")]);
    let mut table = Table::new(caption, &["workload"], head);
    for workload in &analysis.results.workloads {
        let pair = |metric| [baseline, rival].map(|strategy| ratio_entry(analysis, workload, strategy, metric));
        let entries = MAIN_METRICS.into_iter().flat_map(pair);
        table.rows.push([row_name(analysis, workload)].into_iter().chain(entries).collect());
    }
    for (label, tier) in mean_rows(analysis, Metric::RunTime) {
        let pair = |metric| {
            let has_mean = analysis.tiers_of(metric).iter().any(|it| it.noun == tier.noun);
            [Entry::default(), if has_mean { mean_entry(analysis, tier, rival, metric) } else { Entry::default() }]
        };
        table.push_foot(&[&label], MAIN_METRICS.into_iter().flat_map(pair));
    }
    table
}

pub(super) fn table(analysis: &Analysis, metric: Metric) -> Table {
    table_of(analysis, metric, &analysis.rivals())
}

pub(super) fn table_of(analysis: &Analysis, metric: Metric, rivals: &[&str]) -> Table {
    let (subject, baseline) = (capitalized(metric.label()), analysis.name(analysis.baseline));
    let caption = format!("{subject} under {baseline}, and the others' ratios to it");
    let strategies = [&[analysis.baseline], rivals].concat();
    let head = strategies.iter().map(|strategy| analysis.starred(strategy));
    let mut table = Table::new(caption, &["workload"], head).named(metric.name());
    for workload in &analysis.results.workloads {
        let entries = strategies.iter().map(|strategy| ratio_entry(analysis, workload, strategy, metric));
        table.rows.push([row_name(analysis, workload)].into_iter().chain(entries).collect());
    }
    for (label, tier) in mean_rows(analysis, metric) {
        let means = rivals.iter().map(|rival| mean_entry(analysis, tier, rival, metric));
        table.push_foot(&[&label], [Entry::default()].into_iter().chain(means));
    }
    table
}

/// The metric itself, under the strategies that have it.
pub(super) fn values(analysis: &Analysis, metric: Metric) -> Table {
    let is_shown = |strategy: &&str| MAIN_METRICS.contains(&metric) || analysis.has(strategy, metric);
    let strategies = analysis.strategies().into_iter().filter(is_shown).collect_vec();
    let caption = format!("{}, by workload", capitalized(metric.label()));
    let mut table = Table::new(caption, &["workload"], strategies.iter().map(|strategy| analysis.starred(strategy)));
    for workload in &analysis.results.workloads {
        table.push(&[&workload.name], strategies.iter().map(|strategy| Entry::value(workload.cell(strategy), metric)));
    }
    table.named(&format!("{}-values", metric.name()))
}

/// A folded table for each of the metrics that was measured.
pub(super) fn details(analysis: &Analysis, metrics: &[Metric]) -> Vec<Block> {
    let tables = metrics.iter().map(|&metric| values(analysis, metric));
    tables.filter(|table| table.head.len() > table.word_columns).map(Block::Detail).collect()
}

fn figure(analysis: &Analysis, metric: Metric) -> Block {
    let (workloads, mean_rows) = (&analysis.results.workloads, mean_rows(analysis, metric));
    let panel = |rival: &str| {
        let marks = workloads.iter().map(|it| mark(it.cell(rival), shown_ratio(analysis, it, rival, metric)));
        let means = mean_rows.iter().map(|(_, tier)| {
            analysis.mean_over(tier, rival, metric).map(|mean| mean.ratio).ok_or(Entry::undefined().text)
        });
        Panel { series: analysis.series(rival), marks: marks.chain(means).collect() }
    };
    let panels = analysis.rivals().into_iter().map(panel).collect();
    let mut subtitle = "Logarithmic scale; left of 1× is ".to_owned();
    subtitle += match metric.unit() {
        Unit::Nanoseconds => "faster. A whisker is a 95% interval, drawn where it is wider than its mark.",
        _ => "smaller. Sizes are exact.",
    };
    if metric == Metric::CompileTime && has_peer(analysis) {
        subtitle += WHOLE_PROCESS;
    }
    let outside = workloads.len() - analysis.averaged.len();
    if !mean_rows.is_empty() {
        subtitle += " A mean is geometric, and its whisker is a 95% interval over workloads.";
        if outside > 0 {
            let outside = counted(outside, "workload");
            subtitle += &format!(" Means leave out {outside}: controls, features, stress tests and any with a gap.");
        }
    }
    let means = mean_rows.len();
    let labels = workloads.iter().map(|workload| row_name(analysis, workload).line());
    let labels = labels.chain(mean_rows.into_iter().map(|(label, _)| label)).collect();
    let title =
        format!("{} relative to {}", capitalized(metric.label()), analysis.name_with_language(analysis.baseline));
    analysis.figure(metric.name(), title, subtitle, Chart::Ratios { labels, panels, means })
}
