//! The first screen: the answer in sentences, size against speed, and the means with their spread.

use itertools::Itertools;

use super::{problems, ratios, sweeps};
use crate::Metric;
use crate::analysis::{Analysis, ERASED, MONO, Mean};
use crate::chart::{Chart, Curve, Plane, Point, Scale};
use crate::document::{Block, Entry, Table};
use crate::text::{capitalized, counted, interval, listed, times};

const MEAN_METRICS: [Metric; 4] = [Metric::RunTime, Metric::CompileTime, Metric::BackEndTime, Metric::BinarySize];
const THE_TWO: &str = "The strategy mono compiles a generic once for each type, as C++ and Rust do. The strategy \
    erased compiles it once for all types and boxes the values, as Java does.";
const NO_MEAN: &str = "There is no mean, since no workload but a control or a feature ran under every strategy.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = problems::notices(analysis);
    if [MONO, ERASED].iter().all(|name| analysis.results.strategy(name).is_some()) {
        blocks.push(Block::Text(THE_TWO.into()));
    }
    let sentences = [answer(analysis), sweeps::cost_per_type(analysis)].into_iter().flatten();
    blocks.extend(sentences.reduce(|text, more| format!("{text} {more}")).map(Block::Text));
    if has_means(analysis) {
        blocks.extend([size_against_speed(analysis), Block::Table(means(analysis))]);
        blocks.extend(meaning_of_means(analysis));
        blocks.extend(ratios::key(analysis));
        blocks.extend(spreads(analysis));
    }
    blocks
}

pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = Vec::new();
    if has_means(analysis) {
        blocks.extend(spreads(analysis));
        blocks.push(Block::Table(means(analysis)));
        blocks.extend(meaning_of_means(analysis));
    }
    blocks.extend(ratios::key(analysis));
    blocks.extend(answer(analysis).map(Block::Text));
    blocks
}

fn has_means(analysis: &Analysis) -> bool {
    !analysis.averaged.is_empty() && !analysis.rivals().is_empty()
}

/// The first rival against the baseline, in sentences.
fn answer(analysis: &Analysis) -> Option<String> {
    let (rival, baseline) = (*analysis.rivals().first()?, analysis.baseline);
    let (scope, workloads) = match (&analysis.averaged[..], &analysis.results.workloads[..]) {
        (_, []) => return None,
        ([], [only]) | (&[only], _) => (format!("On {}", only.name), vec![only]),
        ([], _) => return Some(NO_MEAN.into()),
        (all, _) => (format!("Over {}", counted(all.len(), "workload")), all.to_vec()),
    };
    let mean = |metric| analysis.mean_between(&workloads, (rival, baseline), metric);
    let run_time = mean(Metric::RunTime)?;
    let mut text = match times(run_time.ratio.value) {
        _ if run_time.ratio.is_undetected() => {
            format!("{scope}, there is no detectable difference in run time between {rival} and {baseline}")
        }
        ratio => format!("{scope}, code takes {ratio} as long to run under {rival} as under {baseline}"),
    };
    text.extend(interval(&run_time.ratio).map(|interval| format!(" (95% interval {interval}, for noise only)")));
    if run_time.count > 1 {
        let [lowest, highest] =
            [run_time.lowest, run_time.highest].map(|(it, name)| format!("{} on {name}", times(it)));
        text += &format!(", from {lowest} to {highest}");
    }
    text.push('.');
    let others = [Metric::BinarySize, Metric::CompileTime]
        .into_iter()
        .filter_map(|metric| Some(format!("{} is {}", metric.label(), in_words(&mean(metric)?, baseline))))
        .collect_vec();
    if !others.is_empty() {
        text += &format!(" Under {rival}, {}.", listed(others));
    }
    Some(text)
}

fn in_words(mean: &Mean, baseline: &str) -> String {
    let undetected = mean.ratio.is_undetected().then(|| "no detectable difference".to_owned());
    let range = (mean.count > 1).then(|| format!("from {} to {}", times(mean.lowest.0), times(mean.highest.0)));
    let remarks = undetected.into_iter().chain(range).join("; ");
    let text = format!("{} that of {baseline}", times(mean.ratio.value));
    if remarks.is_empty() { text } else { format!("{text} ({remarks})") }
}

fn meaning_of_means(analysis: &Analysis) -> Option<Block> {
    let (averaged, all) = (analysis.averaged.len(), analysis.results.workloads.len());
    (all > 1).then(|| {
        Block::Text(format!(
            "A mean is geometric, over the {averaged} of {all} workloads that every strategy ran, without controls and \
             features. Its 95% interval covers measurement noise only: other workloads would give another mean."
        ))
    })
}

fn size_against_speed(analysis: &Analysis) -> Block {
    let baseline = analysis.baseline;
    let curve = |strategy: &str| {
        let [size, time] = [Metric::BinarySize, Metric::RunTime].map(|metric| analysis.mean(strategy, metric));
        let point = size.zip(time).map(|(size, time)| Point {
            x: size.ratio.value,
            y: time.ratio.value,
            y_interval: time.ratio.interval,
            name: Some(strategy.into()),
        });
        Curve { series: analysis.series(strategy), points: vec![point] }
    };
    let curves = analysis.strategies().into_iter().map(curve).collect_vec();
    let legend = curves.iter().map(|curve| curve.series.clone()).collect();
    let axis = |metric: Metric| (Scale::Ratio, format!("{} relative to {baseline}", metric.label()));
    let plane = Plane { x: axis(Metric::BinarySize), y: axis(Metric::RunTime), curves, diagonal: false };
    let scope = capitalized(&analysis.scope("geometric"));
    let subtitle =
        format!("{scope}, on logarithmic axes. Lower left is smaller and faster; a whisker is a 95% interval.");
    analysis.figure(
        "size-against-speed",
        "Size against speed".into(),
        subtitle,
        Chart::Planes { legend, planes: vec![plane] },
    )
}

fn means(analysis: &Analysis) -> Table {
    let caption = format!("Ratios to {}: {}", analysis.baseline, analysis.scope("geometric"));
    let mut table = Table::new(caption, &["strategy"], MEAN_METRICS.map(Metric::label));
    for strategy in analysis.rivals() {
        table.push(
            &[&analysis.starred(strategy)],
            MEAN_METRICS.map(|metric| ratios::mean_entry(analysis, strategy, metric)),
        );
    }
    table
}

/// One table for a single rival, and else one for each metric.
fn spreads(analysis: &Analysis) -> Vec<Block> {
    let table = |subject: &str, columns: Vec<_>| {
        spread(analysis, format!("{subject} relative to {}, by group", analysis.baseline), &columns).map(Block::Table)
    };
    match analysis.rivals()[..] {
        [rival] => {
            Vec::from_iter(table(rival, MEAN_METRICS.map(|metric| (metric.label().into(), rival, metric)).into()))
        }
        ref rivals => {
            let columns = |metric| rivals.iter().map(|&rival| (analysis.starred(rival), rival, metric)).collect();
            MEAN_METRICS.into_iter().filter_map(|metric| table(&capitalized(metric.label()), columns(metric))).collect()
        }
    }
}

/// For each column (a heading, a strategy and a metric), each group's mean and the lowest and highest ratio.
fn spread(analysis: &Analysis, caption: String, columns: &[(String, &str, Metric)]) -> Option<Table> {
    let means = columns.iter().map(|&(_, rival, metric)| analysis.mean(rival, metric)).collect_vec();
    means.iter().flatten().find(|mean| mean.count > 1)?;
    let mut table = Table::new(caption, &["group (workloads)"], columns.iter().map(|(heading, ..)| heading));
    let plain = |value: Option<f64>| value.map_or_else(Entry::undefined, |value| Entry::number(times(value), value));
    for (group, workloads) in analysis.groups() {
        let mean = |rival, metric| analysis.mean_between(&workloads, (rival, analysis.baseline), metric);
        let entries = columns.iter().map(|&(_, rival, metric)| plain(mean(rival, metric).map(|mean| mean.ratio.value)));
        table.push(&[&format!("{group} ({})", workloads.len())], entries);
    }
    let mut foot = |name: &str, value: fn(&Mean) -> f64| {
        table.push_foot(&[name], means.iter().map(|mean| plain(mean.as_ref().map(value))));
    };
    foot(&format!("all ({})", analysis.averaged.len()), |mean| mean.ratio.value);
    foot("lowest workload", |mean| mean.lowest.0);
    foot("highest workload", |mean| mean.highest.0);
    Some(table)
}
