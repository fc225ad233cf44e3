//! The first screen, with the strategies and their means, and what stands behind those.

use itertools::Itertools;

use super::{problems, ratios, spread, sweeps};
use crate::Metric;
use crate::analysis::Analysis;
use crate::chart::{Chart, Curve, Plane, Point, Scale};
use crate::document::{Block, Entry, Table};
use crate::means::Mean;
use crate::naming::NOT_CHECKED;
use crate::text::{capitalized, interval, listed, ratio_value, sentence, times};
use crate::tiers::Tier;
use crate::vocabulary::{language_of, named};

const OPENING: &str = "A strategy is a way of implementing generics. All compile the same programs, the workloads, \
    with one optimizer and one collector.";
const TWO_TIERS: &str = " An application is a workload of thousands of lines, and a kernel a small one.";
const MODELS: &str = "Each strategy models its language's mechanism, and is not that language. Its typical error is \
    the factor by which its run-time ratios miss the real toolchain's, or for mono its times those of the fastest C++ \
    or Rust compiler. “Not checked” says that this run has no such comparison.";
/// With more strategies, the peers have a table of their own, and stay out of the figure.
const AT_A_GLANCE: usize = 10;
const NO_MEAN: &str =
    "There is no mean, since no workload but a control, a feature or a stress test ran under every strategy.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = problems::notices(analysis);
    let (ours, peers) = ours_and_peers(analysis);
    blocks.push(Block::Text(OPENING.to_owned() + if analysis.tiers.len() > 1 { TWO_TIERS } else { "" }));
    blocks.extend(ours.first().map(|_| Block::Table(headline(analysis, &ours))));
    if has_means(analysis) {
        blocks.extend(ratios::key(analysis).map(Block::Text));
    } else {
        blocks.extend(answer(analysis));
        blocks.extend(sweeps::cost_per_type(analysis).map(Block::Text));
    }
    if ours.iter().any(|strategy| language_of(strategy).is_some()) {
        blocks.push(Block::Text(MODELS.into()));
    }
    if has_means(analysis) && !peers.is_empty() {
        let mut table = means(analysis, &peers).named("peer-means");
        table.caption = format!("The peers: real toolchains, on translations of the workloads. {}", table.caption);
        blocks.push(Block::Table(table));
    }
    blocks
}

pub(super) fn behind(analysis: &Analysis) -> Vec<Block> {
    if !has_means(analysis) {
        return Vec::new();
    }
    let mut blocks = vec![size_against_speed(analysis)];
    blocks.extend(meaning_of_means(analysis));
    blocks.extend(answer(analysis));
    blocks.extend(sweeps::cost_per_type(analysis).map(Block::Text));
    blocks.extend(spread::ranges(analysis).into_iter().map(Block::folded));
    blocks.extend(spread::by_group(analysis).into_iter().map(Block::folded));
    blocks.extend(spread::decisive(analysis));
    blocks
}

/// The strategies of the first table, and the peers that do not fit in it.
pub(super) fn ours_and_peers<'a>(analysis: &Analysis<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
    let all = analysis.strategies();
    all.iter()
        .partition(|&&name| all.len() <= AT_A_GLANCE || name == analysis.baseline || !analysis.results.is_peer(name))
}

pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    let mut blocks = Vec::new();
    if has_means(analysis) {
        blocks.extend(spread::by_group(analysis));
        blocks.extend(spread::ranges(analysis));
        blocks.extend(spread::decisive(analysis));
        blocks.push(Block::Table(means(analysis, &analysis.rivals())));
        blocks.extend(meaning_of_means(analysis));
    }
    blocks.extend(ratios::key(analysis).map(Block::Text));
    blocks.extend(answer(analysis));
    blocks
}

pub(super) fn has_means(analysis: &Analysis) -> bool {
    !analysis.averaged.is_empty() && !analysis.rivals().is_empty()
}

/// What the figures are over, and a sentence for each strategy.
pub(super) fn answer(analysis: &Analysis) -> Vec<Block> {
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
        (!costs.is_empty()).then(|| format!("Under {}, {costs}.{}", analysis.name(rival), apart.unwrap_or_default()))
    };
    let rivals = analysis.strategies().into_iter().filter(|&name| name != baseline);
    let sentences = rivals.filter_map(sentence).collect_vec();
    if sentences.is_empty() {
        return Vec::new();
    }
    let intervals = if leading.workloads.len() > 1 { "over workloads" } else { "for noise" };
    let mut opening = format!("On {}, relative to {}", leading.described(), analysis.name(baseline));
    if baseline != analysis.baseline {
        opening += &format!(" since {} refuses it", analysis.name(analysis.baseline));
    }
    vec![Block::Text(format!("{opening}, with 95% intervals {intervals}:")), Block::List(sentences)]
}

fn in_words(mean: &Mean) -> String {
    let value = ratio_value(&mean.ratio);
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
             control (without generics), feature (there to be refused) or stress test.{tiers} The forms of a task, \
             which write it in different ways, count as one workload. A mean's interval is over workloads: it says \
             how far the mean might move with others of their kind."
        ))
    })
}

fn size_against_speed(analysis: &Analysis) -> Block {
    let baseline = analysis.name(analysis.baseline);
    let curve = |strategy: &str| {
        let [size, time] = [Metric::BinarySize, Metric::RunTime].map(|metric| analysis.mean(strategy, metric));
        let point = size.zip(time).map(|(size, time)| Point {
            x: size.ratio.value,
            y: time.ratio.value,
            y_interval: time.ratio.interval,
            name: Some(analysis.name_with_language(strategy)),
            shows_name: true,
        });
        Curve { series: analysis.series(strategy), points: vec![point] }
    };
    let curves = ours_and_peers(analysis).0.into_iter().map(curve).collect_vec();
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

pub(super) fn means(analysis: &Analysis, strategies: &[&str]) -> Table {
    let mut costs = spread::costs(analysis);
    costs.retain(|cost| cost.metric != Metric::BackEndTime);
    let mut caption = format!("Ratios to {}: {}", analysis.name(analysis.baseline), analysis.scope("geometric"));
    caption.extend(analysis.tiers.get(1).map(|kernels| format!(", and apart over {}", kernels.counted())));
    let mut table = Table::new(caption, &["strategy"], costs.iter().map(|cost| &cost.label));
    for &strategy in strategies {
        let entry = |cost: &spread::Cost| match cost.tier.workloads[..] {
            _ if strategy != analysis.baseline => ratios::mean_entry(analysis, cost.tier, strategy, cost.metric),
            [only] => Entry::number(times(1.0), 1.0).noted(Entry::value(only.cell(strategy), cost.metric).text),
            _ => Entry::number(times(1.0), 1.0).noted("baseline"),
        };
        table.push(&[&analysis.starred(strategy)], costs.iter().map(entry));
    }
    table
}

/// The means, with each strategy's language and idea.
fn headline(analysis: &Analysis, strategies: &[&str]) -> Table {
    let mut table = means(analysis, strategies).named("means");
    if !has_means(analysis) {
        table.caption = "The strategies".into();
        table.head.truncate(1);
        table.rows.iter_mut().for_each(|row| row.truncate(1));
    }
    table.head.splice(1..1, ["modelled on".into(), "how it works".into()]);
    table.word_columns = 3;
    for (row, strategy) in table.rows.iter_mut().zip(strategies) {
        row.splice(1..1, [model(analysis, strategy), Entry::words(idea(analysis, strategy))]);
    }
    table
}

fn model(analysis: &Analysis, strategy: &str) -> Entry {
    let Some(language) = language_of(strategy) else { return Entry::default() };
    let error = analysis.typical_error(strategy).map(|error| format!("typical error {}", times(error)));
    Entry::words(language).noted(error.unwrap_or(NOT_CHECKED.into()))
}

fn idea(analysis: &Analysis, strategy: &str) -> String {
    if let Some(named) = named(strategy) {
        return named.idea.into();
    }
    match strategy.split_once(':') {
        Some((base, options)) => format!("A variant of {}, with {}.", analysis.name(base), listed(options.split('+'))),
        None => capitalized(&sentence(analysis.results.strategy(strategy).map_or("", |it| &it.summary))),
    }
}
