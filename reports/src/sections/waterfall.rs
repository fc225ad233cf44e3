//! Where a strategy's overhead comes from: measured variants that each add one factor.

use itertools::Itertools;

use super::mark;
use crate::analysis::Analysis;
use crate::chart::{Chart, Stage};
use crate::document::{Block, Entry, Table};
use crate::{Metric, Step, Workload};

const COUNTS: [Metric; 6] =
    [Metric::Bodies, Metric::Allocations, Metric::Boxes, Metric::Casts, Metric::IndirectCalls, Metric::Lookups];

const ORDER_MATTERS: &str = "A waterfall goes from one strategy to another. Each step is a measured variant that adds \
    one factor to the step before, so the steps multiply to the total. The order of the steps matters: the factors \
    interact, and another order would share \
    out the same total differently. A count that changes where its factor does not shows a second factor in \
    that step.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let explained = analysis.results.workloads.iter().filter(|workload| workload.waterfall.len() > 1);
    let mut blocks = Vec::new();
    for (number, workload) in (1..).zip(explained) {
        let steps = &workload.waterfall;
        let (from, to) = (analysis.name(&steps[0].cell.strategy), analysis.name(&steps[steps.len() - 1].cell.strategy));
        let title = format!("Run time of {}, from {from} to {to}", workload.name);
        let subtitle = format!(
            "Relative to {from}, on a logarithmic scale. Each step has its own ratio and 95% interval; their order matters."
        );
        let name = format!("waterfall-{number}");
        let table = table(analysis, title.clone(), steps).named(&name);
        blocks.push(analysis.figure(&name, title, subtitle, chart(steps)));
        blocks.extend([Block::Table(table), Block::Table(counts(workload).named(&format!("{name}-counts")))]);
    }
    if !blocks.is_empty() {
        blocks.push(Block::Text(ORDER_MATTERS.into()));
    }
    blocks
}

fn chart(steps: &[Step]) -> Chart {
    let over = |step: &Step, other: &Step| mark(Some(&step.cell), step.cell.over(&other.cell, Metric::RunTime));
    let stage = |label: &str, step, before| Stage {
        label: label.into(),
        total: over(step, &steps[0]),
        step: over(step, before),
    };
    let stages = steps.iter().tuple_windows().map(|(before, step)| stage(&step.label, step, before));
    Chart::Waterfall(stages.chain([stage("total", &steps[steps.len() - 1], &steps[0])]).collect())
}

fn table(analysis: &Analysis, caption: String, steps: &[Step]) -> Table {
    let mut table = Table::new(caption, &["step", "variant"], ["run time", "this step", "so far"]);
    for (index, Step { label, cell }) in steps.iter().enumerate() {
        let over = |other: usize| match index {
            0 => Entry::default(),
            _ => Entry::ratio_of(Some(cell), cell.over(&steps[other].cell, Metric::RunTime)),
        };
        let entries = [Entry::value(Some(cell), Metric::RunTime), over(index.saturating_sub(1)), over(0)];
        table.push(&[label, &analysis.name(&cell.strategy)], entries);
    }
    table
}

fn counts(workload: &Workload) -> Table {
    let caption = format!("Exact counts of {} at each step, for one iteration", workload.name);
    let mut table = Table::new(caption, &["step"], COUNTS.map(Metric::label));
    for Step { label, cell } in &workload.waterfall {
        table.push(&[label], COUNTS.map(|metric| Entry::value(Some(cell), metric)));
    }
    table
}
