//! What stands behind each mean: its median and range, what decides it, and its groups.

use itertools::Itertools;

use crate::Metric;
use crate::analysis::Analysis;
use crate::document::{Block, Entry, Table};
use crate::means::{DECISIVE_SHIFT, Mean};
use crate::text::{capitalized, listed, number, times};
use crate::tiers::Tier;

const MEAN_METRICS: [Metric; 4] = [Metric::RunTime, Metric::CompileTime, Metric::BackEndTime, Metric::BinarySize];

/// One column of the headline: a metric over a tier.
pub(super) struct Cost<'a> {
    pub label: String,
    pub tier: &'a Tier<'a>,
    pub metric: Metric,
}

pub(super) fn costs<'a>(analysis: &'a Analysis) -> Vec<Cost<'a>> {
    let of_metric = |metric: Metric| {
        analysis.tiers_of(metric).iter().enumerate().map(move |(index, tier)| {
            let label =
                if index == 0 { metric.label().into() } else { format!("{} of {}s", metric.label(), tier.noun) };
            Cost { label, tier, metric }
        })
    };
    MEAN_METRICS.into_iter().flat_map(of_metric).collect()
}

impl<'a> Cost<'a> {
    /// There is none to spread unless it is over several workloads.
    fn mean(&self, analysis: &Analysis<'a>, strategy: &str) -> Option<Mean<'a>> {
        analysis.mean_over(self.tier, strategy, self.metric).filter(|mean| mean.count > 1)
    }
}

fn plain(value: f64) -> Entry {
    Entry::number(times(value), value)
}

/// One table for a single rival, and else one for each cost.
pub(super) fn ranges(analysis: &Analysis) -> Vec<Block> {
    let (costs, baseline) = (costs(analysis), analysis.name(analysis.baseline));
    let table = |name: &str, caption: String, first_column, rows: Vec<(String, Option<Mean>)>| {
        let mut table = Table::new(caption, &[first_column], ["mean", "median", "lowest", "highest"]).named(name);
        for (label, mean) in rows {
            let Some(mean) = mean else { continue };
            let [lowest, highest] = [mean.lowest, mean.highest].map(|(value, name)| plain(value).noted(name));
            table.push(&[&label], [Entry::ratio(mean.ratio), plain(mean.median), lowest, highest]);
        }
        (!table.rows.is_empty()).then_some(Block::Table(table))
    };
    match analysis.rivals()[..] {
        [rival] => {
            let rows = costs.iter().map(|cost| (cost.label.clone(), cost.mean(analysis, rival))).collect();
            let caption = format!("{} relative to {baseline}: the spread of each mean", analysis.name(rival));
            Vec::from_iter(table("spread", caption, "cost", rows))
        }
        ref rivals => {
            let of_cost = |cost: &Cost| {
                let rows = rivals.iter().map(|rival| (analysis.starred(rival), cost.mean(analysis, rival))).collect();
                let subject = capitalized(cost.metric.label());
                let caption =
                    format!("{subject} relative to {baseline}, over {}: median and range", cost.tier.counted());
                table(&format!("{}-spread", cost.label.replace(' ', "-")), caption, "strategy", rows)
            };
            costs.iter().filter_map(of_cost).collect()
        }
    }
}

/// The means that hang on one workload, task or group.
pub(super) fn decisive(analysis: &Analysis) -> Vec<Block> {
    let costs = costs(analysis);
    let pairs = analysis.rivals().into_iter().cartesian_product(&costs);
    let means = pairs.filter_map(|(rival, cost)| Some((rival, cost, cost.mean(analysis, rival)?))).collect_vec();
    let lines = means.iter().filter_map(|(rival, cost, mean)| {
        let others = listed(mean.decisive().iter().map(|it| format!("{} without {}", times(it.value), it.name)));
        let value = times(mean.ratio.value);
        (!others.is_empty())
            .then(|| format!("Under {}, {} is {value}, but {others}.", analysis.name(rival), cost.label))
    });
    let lines = lines.collect_vec();
    let effect = format!("across 1 or by over {}%", number(DECISIVE_SHIFT * 100.0));
    if !lines.is_empty() {
        let opening = format!("Leaving out one workload or group moves these means {effect}:");
        return vec![Block::Text(opening), Block::List(lines)];
    }
    Vec::from_iter(means.first().map(|_| Block::Text(format!("No one workload or group moves a mean {effect}."))))
}

/// One table for a single rival, and else one for each metric.
pub(super) fn by_group(analysis: &Analysis) -> Vec<Block> {
    let table = |name: &str, subject: &str, columns: Vec<_>| {
        let caption = format!("{subject} relative to {}, by group", analysis.name(analysis.baseline));
        Some(Block::Table(groups(analysis, caption, &columns)?.named(name)))
    };
    match analysis.rivals()[..] {
        [rival] => {
            let columns = MEAN_METRICS.map(|metric| (metric.label().into(), rival, metric));
            Vec::from_iter(table("by-group", &analysis.name(rival), columns.into()))
        }
        ref rivals => {
            let columns = |metric| rivals.iter().map(|&rival| (analysis.starred(rival), rival, metric)).collect();
            let of_metric =
                |it: Metric| table(&format!("{}-by-group", it.name()), &capitalized(it.label()), columns(it));
            MEAN_METRICS.into_iter().filter_map(of_metric).collect()
        }
    }
}

/// For each column (a heading, a strategy and a metric), each group's mean.
fn groups(analysis: &Analysis, caption: String, columns: &[(String, &str, Metric)]) -> Option<Table> {
    let mut table = Table::new(caption, &["group (workloads)"], columns.iter().map(|(heading, ..)| heading));
    for (group, workloads) in analysis.groups() {
        let entries = columns.iter().map(|&(_, rival, metric)| {
            let mean = analysis.mean_between(&workloads, (rival, analysis.baseline), metric);
            mean.map_or_else(Entry::undefined, |mean| plain(mean.ratio.value))
        });
        table.push(&[&format!("{group} ({})", workloads.len())], entries);
    }
    let has_numbers = table.rows.iter().flatten().any(|entry| entry.key.is_some());
    (table.rows.len() > 1 && has_numbers).then_some(table)
}
