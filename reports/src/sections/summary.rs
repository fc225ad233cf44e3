//! The first screen: the answer in sentences, size against speed, and the means.

use itertools::Itertools;

use super::{problems, ratios, spread, sweeps};
use crate::Metric;
use crate::analysis::{Analysis, ERASED, MONO};
use crate::chart::{Chart, Curve, Plane, Point, Scale};
use crate::document::{Block, Table};
use crate::means::Mean;
use crate::text::{capitalized, interval, listed, times};
use crate::tiers::Tier;

const THE_TWO: &str = "The strategy mono compiles a generic once for each type, as C++ and Rust do. The strategy \
    erased compiles it once for all types and boxes the values, as Java does.";
const NO_MEAN: &str =
    "There is no mean, since no workload but a control, a feature or a stress test ran under every strategy.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = problems::notices(analysis);
    if [MONO, ERASED].iter().all(|name| analysis.results.strategy(name).is_some()) {
        blocks.push(Block::Text(THE_TWO.into()));
    }
    blocks.extend(answer(analysis));
    blocks.extend(sweeps::cost_per_type(analysis).map(Block::Text));
    if has_means(analysis) {
        blocks.extend([size_against_speed(analysis), Block::Table(means(analysis))]);
        blocks.extend(meaning_of_means(analysis));
        blocks.extend(ratios::key(analysis));
        blocks.extend(spread::ranges(analysis));
        blocks.extend(spread::decisive(analysis));
        blocks.extend(spread::by_group(analysis));
    }
    blocks
}

pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = Vec::new();
    if has_means(analysis) {
        blocks.extend(spread::by_group(analysis));
        blocks.extend(spread::ranges(analysis));
        blocks.extend(spread::decisive(analysis));
        blocks.push(Block::Table(means(analysis)));
        blocks.extend(meaning_of_means(analysis));
    }
    blocks.extend(ratios::key(analysis));
    blocks.extend(answer(analysis));
    blocks
}

fn has_means(analysis: &Analysis) -> bool {
    !analysis.averaged.is_empty() && !analysis.rivals().is_empty()
}

/// What the figures are over, and a sentence for each strategy.
fn answer(analysis: &Analysis) -> Vec<Block> {
    match &analysis.results.workloads[..] {
        [] => Vec::new(),
        _ if analysis.rivals().is_empty() => Vec::new(),
        [only] => {
            let lone = Tier { noun: "workload", workloads: vec![only] };
            sentences(analysis, &lone, None, analysis.baseline_of(only))
        }
        _ => match analysis.tiers.first() {
            Some(leading) => sentences(analysis, leading, analysis.tiers.get(1), analysis.baseline),
            None => vec![Block::Text(NO_MEAN.into())],
        },
    }
}

fn sentences<'a>(
    analysis: &Analysis<'a>,
    leading: &Tier<'a>,
    kernels: Option<&Tier<'a>>,
    baseline: &str,
) -> Vec<Block> {
    let sentence = |rival: &str| {
        let cost = |tier: &Tier<'a>, metric| {
            analysis.mean_between(&tier.workloads, (rival, baseline), metric).as_ref().map(in_words)
        };
        let costs = [Metric::RunTime, Metric::BinarySize, Metric::CompileTime].into_iter();
        let costs =
            listed(costs.filter_map(|metric| Some(format!("{} is {}", metric.label(), cost(leading, metric)?))));
        let apart =
            kernels.and_then(|it| Some(format!(" On {}, run time is {}.", it.described(), cost(it, Metric::RunTime)?)));
        (!costs.is_empty()).then(|| format!("Under {rival}, {costs}.{}", apart.unwrap_or_default()))
    };
    let rivals = analysis.strategies().into_iter().filter(|&name| name != baseline);
    let sentences = rivals.filter_map(sentence).collect_vec();
    if sentences.is_empty() {
        return Vec::new();
    }
    let intervals = if leading.workloads.len() > 1 { "over workloads" } else { "for noise" };
    let mut opening = format!("On {}, relative to {baseline}", leading.described());
    if baseline != analysis.baseline {
        opening += &format!(" since {} refuses it", analysis.baseline);
    }
    vec![Block::Text(format!("{opening}, with 95% intervals {intervals}:")), Block::List(sentences)]
}

fn in_words(mean: &Mean) -> String {
    let value = times(mean.ratio.value);
    match interval(&mean.ratio) {
        Some(interval) if mean.count == 1 && mean.ratio.is_undetected() => {
            format!("{value} ({interval}, no detectable difference)")
        }
        Some(interval) => format!("{value} ({interval})"),
        None => value,
    }
}

fn meaning_of_means(analysis: &Analysis) -> Option<Block> {
    let (averaged, all) = (analysis.averaged.len(), analysis.results.workloads.len());
    let tiers = match &analysis.tiers[..] {
        [_, _] => " Size and compile time are the applications', since a kernel is too small to tell.",
        [only] if only.is_applications() => "",
        _ => {
            " None of them is an application, and the size and compile time of a small program say little of a large one's."
        }
    };
    (all > 1).then(|| {
        Block::Text(format!(
            "Means are geometric. They take in the {averaged} of {all} workloads that every strategy ran and that are no \
             control, feature or stress test.{tiers} The forms of a task count as one workload. A mean's interval is \
             over workloads: it says how far the mean might move with others of their kind."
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
    let over = if analysis.leading().len() > 1 { " over workloads" } else { "" };
    let subtitle = format!(
        "{scope}, on logarithmic axes. Lower left is smaller and faster; a whisker is run time's 95% interval{over}."
    );
    analysis.figure(
        "size-against-speed",
        "Size against speed".into(),
        subtitle,
        Chart::Planes { legend, planes: vec![plane] },
    )
}

fn means(analysis: &Analysis) -> Table {
    let costs = spread::costs(analysis);
    let mut caption = format!("Ratios to {}: {}", analysis.baseline, analysis.scope("geometric"));
    caption.extend(analysis.tiers.get(1).map(|kernels| format!(", and apart over {}", kernels.counted())));
    let mut table = Table::new(caption, &["strategy"], costs.iter().map(|cost| &cost.label));
    for strategy in analysis.rivals() {
        let entries = costs.iter().map(|cost| ratios::mean_entry(analysis, cost.tier, strategy, cost.metric));
        table.push(&[&analysis.starred(strategy)], entries);
    }
    table
}
