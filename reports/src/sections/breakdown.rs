//! What compile time and size are made of, and the exact counts.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use statrs::statistics::Statistics;

use super::ratios::{self, details};
use crate::analysis::Analysis;
use crate::chart::{Chart, Stack};
use crate::document::{Block, Entry, Table};
use crate::means::by_task;
use crate::stats;
use crate::text::capitalized;
use crate::{Cell, GenericUse, Metric, Workload};

const PHASES: [Metric; 8] = [
    Metric::FrontEndTime,
    Metric::TrainTime,
    Metric::TrialsTime,
    Metric::LowerTime,
    Metric::OptimizeTime,
    Metric::CodegenTime,
    Metric::WriteTime,
    Metric::LateCompileTime,
];
const SECTIONS: [Metric; 4] = [Metric::CodeSize, Metric::MetadataSize, Metric::DataSize, Metric::LateCodeSize];
pub(super) const OPERATIONS: [Metric; 5] =
    [Metric::Bodies, Metric::Boxes, Metric::Casts, Metric::IndirectCalls, Metric::Lookups];
pub(super) const MEMORY: [Metric; 5] =
    [Metric::Allocations, Metric::AllocatedBytes, Metric::Collections, Metric::GcTime, Metric::PeakHeap];
/// How many generic functions each workload of a suite lists.
const LARGEST_GENERICS: usize = 5;

pub(super) fn compile_time(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = ratios::blocks(analysis, Metric::CompileTime);
    if analysis.has(analysis.baseline, Metric::BackEndTime) {
        blocks.push(Block::Detail(ratios::table(analysis, Metric::BackEndTime)));
    }
    blocks.extend(composition(analysis, Metric::CompileTime, "phase", &PHASES));
    blocks.extend(details(analysis, &[Metric::LinkTime]));
    blocks
}

pub(super) fn size(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = ratios::blocks(analysis, Metric::BinarySize);
    blocks.extend(composition(analysis, Metric::BinarySize, "section", &SECTIONS));
    blocks.extend(details(analysis, &[Metric::CodeSize, Metric::MetadataSize, Metric::FileSize]));
    blocks.extend(generics(analysis).map(Block::Detail));
    blocks
}

pub(super) fn counts(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (name, subject, metrics) in [("operations", "Bodies and operations", OPERATIONS), ("memory", "Memory", MEMORY)]
    {
        let means =
            Averages::of(analysis, &metrics, |strategy, metric| average(analysis, strategy, |cell| cell.value(metric)));
        let caption = format!("{subject}: {}", analysis.scope("arithmetic"));
        blocks.extend(means.map(|means| Block::Table(means.table(analysis, caption).named(name))));
        blocks.extend(details(analysis, &metrics));
    }
    let text = "A body is one compiled copy of a generic function, counted before inlining. A box puts a value on the \
                heap, and a cast checks an object's type. An indirect call goes through a pointer, as from a vtable, \
                and a lookup reads what a shared body must know of its types. Counts are exact, and cover the first \
                iteration in a process of its own. Collector time is per iteration, from the timed rounds.";
    if !blocks.is_empty() {
        blocks.insert(0, Block::Text(text.into()));
    }
    blocks
}

/// A figure of each workload of the headline, by task.
fn figures(analysis: &Analysis, strategy: &str, figure: impl Fn(&Cell) -> Option<f64>) -> Vec<Vec<Option<f64>>> {
    by_task(analysis.leading().iter().map(|&workload| (workload, workload.cell(strategy).and_then(&figure))))
}

/// The arithmetic mean, for a figure that may be zero. A workload that lacks it has none of it.
fn average(analysis: &Analysis, strategy: &str, figure: impl Fn(&Cell) -> Option<f64>) -> Option<f64> {
    let tasks = figures(analysis, strategy, figure);
    tasks.iter().flatten().flatten().next()?;
    Some(tasks.iter().map(|forms| forms.iter().map(|value| value.unwrap_or(0.0)).mean()).mean())
}

/// The geometric mean, so that one strategy's over another's is the ratio of the headline.
fn typical(analysis: &Analysis, strategy: &str, metric: Metric) -> Option<f64> {
    let tasks = figures(analysis, strategy, |cell| cell.value(metric)).into_iter();
    let tasks = tasks.filter_map(|forms| stats::typical(&forms.into_iter().flatten().collect_vec()));
    stats::typical(&tasks.collect_vec())
}

/// The part's mean share of the whole's geometric mean, so that the parts add up to that.
fn portion(analysis: &Analysis, strategy: &str, part: Metric, whole: Metric) -> Option<f64> {
    let share = |cell: &Cell| Some(cell.value(part)? / cell.value(whole).filter(|&whole| whole > 0.0)?);
    Some(average(analysis, strategy, share)? * typical(analysis, strategy, whole)?)
}

/// The averages of some metrics, for each strategy that has any of them.
struct Averages<'a> {
    /// Those that some strategy has.
    metrics: Vec<Metric>,
    rows: Vec<(&'a str, Vec<Option<f64>>)>,
}

impl<'a> Averages<'a> {
    fn of(analysis: &Analysis<'a>, metrics: &[Metric], average: impl Fn(&str, Metric) -> Option<f64>) -> Option<Self> {
        let ours = analysis.strategies().into_iter().filter(|name| !analysis.results.is_peer(name)).collect_vec();
        let is_present = |metric: &Metric| ours.iter().any(|strategy| average(strategy, *metric).is_some());
        let metrics = metrics.iter().copied().filter(is_present).collect_vec();
        let row = |strategy| (strategy, metrics.iter().map(|&metric| average(strategy, metric)).collect_vec());
        let rows = ours.iter().copied().map(row).filter(|(_, values)| values.iter().any(Option::is_some)).collect();
        (!metrics.is_empty()).then_some(Self { metrics, rows })
    }

    fn table(&self, analysis: &Analysis, caption: String) -> Table {
        let mut table = Table::new(caption, &["strategy"], self.metrics.iter().map(|metric| metric.label()));
        for (strategy, values) in &self.rows {
            let entries = values.iter().zip(&self.metrics).map(|(&value, &metric)| Entry::optional(metric, value));
            table.push(&[&analysis.starred(strategy)], entries);
        }
        table
    }
}

fn composition(analysis: &Analysis, whole: Metric, part: &str, parts: &[Metric]) -> Vec<Block> {
    let averages = Averages::of(analysis, parts, |strategy, part| portion(analysis, strategy, part, whole));
    let Some(averages) = averages else { return Vec::new() };
    // A bar is as long as its whole, so what no part accounts for is a part too.
    let stack = |(strategy, values): &(&str, Vec<Option<f64>>)| {
        let mut values = values.iter().map(|value| value.unwrap_or(0.0)).collect_vec();
        let rest = typical(analysis, strategy, whole).unwrap_or(0.0) - values.iter().sum::<f64>();
        // Less than a byte or a nanosecond is an error of rounding.
        values.push(if rest < 1.0 { 0.0 } else { rest });
        Stack { series: analysis.series(strategy), values }
    };
    let stacks = averages.rows.iter().map(stack).collect_vec();
    let rest = stacks.iter().any(|stack| stack.values.last() >= Some(&1.0)).then_some("the rest");
    let parts = averages.metrics.iter().map(|metric| metric.label()).chain(rest).collect();
    let chart = Chart::Stacks { parts, unit: whole.unit(), stacks };
    let title = format!("{} by {part}", capitalized(whole.label()));
    let mut scope = analysis.scope("geometric");
    if analysis.leading().len() > 1 {
        scope += &format!(", split by each {part}'s mean share");
    }
    let table = averages.table(analysis, format!("{title}: {scope}"));
    let (name, subtitle) = (format!("{}-by-{part}", whole.name()), capitalized(&scope) + ".");
    vec![analysis.figure(&name, title, subtitle, chart), Block::Detail(table.named(&name))]
}

/// For each generic function its instances, and its bytes and bodies under each strategy.
pub(super) fn generics(analysis: &Analysis) -> Option<Table> {
    let workloads = &analysis.results.workloads[..];
    let most = if workloads.len() > 1 { LARGEST_GENERICS } else { usize::MAX };
    Some(largest_generics(analysis, workloads, most)?.named("generics"))
}

pub(super) fn largest_generics(analysis: &Analysis, workloads: &[Workload], most: usize) -> Option<Table> {
    let has_census =
        |strategy: &&str| workloads.iter().flat_map(|it| it.cell(strategy)).any(|it| !it.generics.is_empty());
    let strategies = analysis.strategies().into_iter().filter(has_census).collect_vec();
    strategies.first()?;
    let is_suite = workloads.len() > 1;
    let mut caption = "Bytes of code for each generic function, with its number of bodies".to_owned();
    if is_suite {
        caption += &format!(": the {most} largest of each workload");
    } else if census(&workloads[0], &strategies).count() > most {
        caption += &format!(": the {most} largest");
    }
    let first_column = usize::from(!is_suite);
    let words = &["workload", "generic"][first_column..];
    let head = ["instances".into()].into_iter().chain(strategies.iter().map(|strategy| analysis.starred(strategy)));
    let mut table = Table::new(caption, words, head);
    for workload in workloads {
        for (name, uses) in census(workload, &strategies).take(most) {
            let instances = uses.iter().flatten().filter_map(|it| it.instances).max();
            let instances = instances.map_or_else(Entry::undefined, |count| Entry::count(count as f64));
            let entry = |(it, strategy): (&Option<&GenericUse>, &&str)| match it {
                Some(it) => Entry::count(it.bytes as f64).noted(it.bodies.to_string()),
                None => Entry::absent(workload.cell(strategy)),
            };
            let entries = [instances].into_iter().chain(uses.iter().zip(&strategies).map(entry));
            table.push(&[&*workload.name, name][first_column..], entries);
        }
    }
    Some(table)
}

/// Each generic with its use under each strategy, the largest first.
fn census<'a>(
    workload: &'a Workload,
    strategies: &[&str],
) -> impl Iterator<Item = (&'a str, Vec<Option<&'a GenericUse>>)> {
    let mut census = IndexMap::new();
    for (column, strategy) in strategies.iter().enumerate() {
        for generic in workload.cell(strategy).into_iter().flat_map(|cell| &cell.generics) {
            census.entry(&*generic.name).or_insert_with(|| vec![None; strategies.len()])[column] = Some(generic);
        }
    }
    census.into_iter().sorted_by_key(|(_, uses)| Reverse(uses.iter().flatten().map(|generic| generic.bytes).max()))
}
