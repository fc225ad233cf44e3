//! What separate compilation costs: clean builds and rebuilds, for each strategy and mode.

use itertools::Itertools;

use crate::Metric;
use crate::analysis::Analysis;
use crate::document::{Block, Entry, Table};
use crate::text::listed;

const TIMES: [Metric; 4] = [Metric::CleanBuildTime, Metric::GenericEditTime, Metric::LeafEditTime, Metric::RunTime];
const WORK: [Metric; 6] = [
    Metric::GenericEditUnits,
    Metric::LeafEditUnits,
    Metric::InstancesMade,
    Metric::InstancesDiscarded,
    Metric::PrelinkRounds,
    Metric::ObjectBytes,
];

const MEANING: &str = "A unit is a source file, and a leaf is one without generics. The mode after -T decides which \
    unit's object file holds an instance; under auto the prelinker, a step before linking, assigns each to one.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let rebuilds = &analysis.results.rebuilds;
    if rebuilds.is_empty() {
        return Vec::new();
    }
    let units = listed(rebuilds.iter().map(|rebuild| rebuild.units).unique());
    let table = |name: &str, subject: &str, metrics: &[Metric]| {
        let caption = format!("{subject} a project of {units} units, compiled separately");
        let mut table = Table::new(caption, &["strategy"], metrics.iter().map(|metric| metric.label())).named(name);
        for rebuild in rebuilds {
            let strategy = &rebuild.cell.strategy;
            let name = rebuild.name().replacen(strategy, &analysis.name(strategy), 1);
            table.push(&[&name], metrics.iter().map(|&metric| Entry::value(Some(&rebuild.cell), metric)));
        }
        Block::Table(table)
    };
    let times = table("rebuild-times", "Time to build, rebuild and run", &TIMES);
    vec![times, table("rebuild-work", "Work done for", &WORK), Block::Text(MEANING.into())]
}
