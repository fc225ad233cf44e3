//! Whether the strategies come in the same order in two results whose figures cannot be compared one by one.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::analysis::Analysis;
use crate::document::{Entry, Table};
use crate::stats::{rank_correlation, typical};
use crate::text::counted;
use crate::{Metric, Results, Workload};

const METRICS: [Metric; 3] = [Metric::RunTime, Metric::CompileTime, Metric::BinarySize];

/// Each strategy's old and new value.
type Values<'a> = BTreeMap<&'a str, (f64, f64)>;

/// Peers are left out, since their toolchains differ too.
pub(super) fn table(old: &Results, new: &Results) -> Table {
    let caption = "Rank correlation of the strategies, old against new (Spearman's); 1 is the same order";
    let mut table = Table::new(caption, &["workload"], METRICS.map(Metric::label));
    let again = |before: &'_ Workload| new.workload(&before.name);
    for (before, after) in old.workloads.iter().filter_map(|before| Some((before, again(before)?))) {
        table.push(&[&before.name], METRICS.map(|metric| correlation(&values(old, before, after, metric))));
    }
    for tier in &Analysis::new(old).tiers {
        let common = tier.workloads.iter().filter_map(|&before| Some((before, again(before)?))).collect_vec();
        if common.len() > 1 {
            let of_means = |metric| {
                let each = common.iter().map(|(before, after)| values(old, before, after, metric));
                correlation(&means(&each.collect_vec()))
            };
            table.push_foot(&[&format!("mean of {}", counted(common.len(), tier.noun))], METRICS.map(of_means));
        }
    }
    table
}

fn values<'a>(old: &Results, before: &'a Workload, after: &Workload, metric: Metric) -> Values<'a> {
    let ours = before.cells.iter().filter(|cell| !old.is_peer(&cell.strategy));
    ours.filter_map(|cell| Some((&*cell.strategy, (cell.value(metric)?, after.cell(&cell.strategy)?.value(metric)?))))
        .collect()
}

/// Of the strategies that have a value in every workload.
fn means<'a>(workloads: &[Values<'a>]) -> Values<'a> {
    let mean = |strategy: &'a str| {
        let pairs = workloads.iter().map(|values| values.get(strategy).copied());
        let (old, new): (Vec<_>, Vec<_>) = pairs.collect::<Option<_>>()?;
        Some((strategy, (typical(&old)?, typical(&new)?)))
    };
    workloads[0].keys().copied().filter_map(mean).collect()
}

fn correlation(values: &Values) -> Entry {
    let rho = rank_correlation(&values.values().copied().collect_vec());
    rho.map_or_else(Entry::undefined, |rho| Entry::number(format!("{rho:.2}"), rho))
}
