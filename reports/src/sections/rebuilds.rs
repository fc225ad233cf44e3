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

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let rebuilds = &analysis.results.rebuilds;
    if rebuilds.is_empty() {
        return Vec::new();
    }
    let units = listed(rebuilds.iter().map(|rebuild| rebuild.units).unique());
    let table = |subject: &str, metrics: &[Metric]| {
        let caption = format!("{subject} a project of {units} units, compiled separately");
        let mut table = Table::new(caption, &["strategy"], metrics.iter().map(|metric| metric.label()));
        for rebuild in rebuilds {
            table.push(&[&rebuild.name()], metrics.iter().map(|&metric| Entry::value(Some(&rebuild.cell), metric)));
        }
        Block::Table(table)
    };
    vec![table("Time to build, rebuild and run", &TIMES), table("Work done for", &WORK)]
}
