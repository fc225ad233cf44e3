//! What Go, .NET and Java pay for their generics, beside what the strategies predict.

use itertools::Itertools;

use crate::analysis::Analysis;
use crate::calibration::{Agreement, Pair, Prediction};
use crate::chart::{Chart, Curve, Plane, Point, Scale, Series};
use crate::document::{Block, Entry, Table};
use crate::text::{capitalized, factor, times};
use crate::{Metric, Status, Workload};

const METHOD: &str = "Each toolchain builds a program twice: with generics, and expanded, with every instance copied \
    out in the source. The ratio of the two is what its generics cost, and what our strategy over mono predicts. \
    The error is the larger of predicted over real and real over predicted, and the typical error is its geometric mean.";
const VARIANTS: &str = "A strategy shows what its technique can do. Its variant lacks optimizations that the real \
    toolchain lacks, as does the mono that it is taken over, and so shows what the language does today.";
/// So many of the points furthest from the diagonal are named, since they are the ones that need a reason.
const NAMED: usize = 6;

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    let pairs = analysis.results.calibrations();
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![introduction(&pairs)];
    blocks.extend(agreements(&pairs));
    blocks.extend([Metric::RunTime, Metric::CodeSize].into_iter().filter_map(|it| figure(analysis, &pairs, it)));
    blocks.extend(workload_tables(&pairs).map(Block::Detail));
    blocks
}

/// A terminal shows what comes last, so the means do.
pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    let pairs = analysis.results.calibrations();
    if pairs.is_empty() {
        return Vec::new();
    }
    let tables =
        workload_tables(&pairs).filter(|table| table.rows.len() > 1).map(|it| Block::Table(it.without_notes()));
    tables.chain([introduction(&pairs)]).chain(agreements(&pairs)).collect()
}

fn introduction(pairs: &[Pair]) -> Block {
    let has_variants = pairs.iter().any(|pair| pair.predictors.len() > 1);
    Block::Text(if has_variants { format!("{METHOD} {VARIANTS}") } else { METHOD.to_owned() })
}

fn agreements(pairs: &[Pair]) -> Vec<Block> {
    let tables = [Metric::RunTime, Metric::CodeSize].map(|metric| agreement_table(pairs, metric));
    tables.into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table).collect()
}

fn agreement_table(pairs: &[Pair], metric: Metric) -> Table {
    let pairs = pairs.iter().filter(|pair| pair.metrics().contains(&metric));
    let predictors = pairs.flat_map(|pair| pair.predictors.iter().map(move |&predictor| (pair, predictor)));
    let rows = predictors.filter_map(|(pair, predictor)| Some((pair, predictor, pair.agreement(predictor, metric)?)));
    let rows = rows.collect_vec();

    let only = rows.iter().map(|(.., it)| (it.count == 1).then_some(&it.worst.workload.name)).all_equal_value();
    let (scope, columns): (String, &[&str]) = match only {
        Ok(Some(name)) => (format!("of {name}"), &["real", "predicted", "error"]),
        _ => (
            "as geometric means".into(),
            &["real", "predicted", "typical error", "rank correlation", "workloads", "largest error"],
        ),
    };
    let caption = format!("What generics cost in {}, {scope}", metric.label());
    let mut table = Table::new(caption, &["toolchain", "predicted by"], columns.iter().copied()).named(name(metric));
    for (pair, predictor, Agreement { real, predicted, typical_error, rank_correlation, worst, count }) in rows {
        let numbers = [
            // Over several workloads, an interval of noise alone would mislead.
            if count == 1 { Entry::ratio(real) } else { Entry::number(times(real.value), real.value) },
            if count == 1 { Entry::ratio(predicted) } else { Entry::number(times(predicted.value), predicted.value) },
            error(typical_error),
            rank_correlation.map_or_else(Entry::undefined, |rho| Entry::number(format!("{rho:.2}"), rho)),
            Entry::count(count as f64),
            error(worst.error()).noted(&worst.workload.name),
        ];
        table.push(&[pair.generic, predictor.strategy], numbers.into_iter().take(columns.len()));
    }
    table
}

/// Of the figure and its table.
fn name(metric: Metric) -> &'static str {
    if metric == Metric::RunTime { "calibration" } else { "calibration-size" }
}

fn error(value: f64) -> Entry {
    Entry::number(factor(value), value)
}

fn workload_tables<'a>(pairs: &'a [Pair]) -> impl Iterator<Item = Table> + 'a {
    pairs.iter().flat_map(|pair| pair.metrics().iter().map(|&metric| workload_table(pair, metric)))
}

fn workload_table(pair: &Pair, metric: Metric) -> Table {
    let Pair { generic, expanded, .. } = *pair;
    let caption = format!("{}: {generic} over {expanded}, and our predictions", capitalized(metric.label()));
    let predicted = pair.predictors.iter().flat_map(|&predictor| [predictor.name(), "error".into()]);
    let mut table = Table::new(caption, &["workload"], [generic.to_owned()].into_iter().chain(predicted));
    for workload in &pair.run.workloads {
        let ratio = |over, under| match pair.run.positive_ratio(workload, (over, under), metric) {
            Some(ratio) => Entry::ratio(ratio),
            None => absent(workload, over, under),
        };
        let predicted = pair.predictors.iter().flat_map(|&predictor| {
            let prediction = pair.prediction(workload, predictor, metric);
            [
                ratio(predictor.strategy, predictor.baseline),
                prediction.map_or_else(Entry::undefined, |it| error(it.error())),
            ]
        });
        table.push(&[&workload.name], [ratio(generic, expanded)].into_iter().chain(predicted));
    }
    table
}

/// Why one of the two cells gives no number.
fn absent(workload: &Workload, over: &str, under: &str) -> Entry {
    let is_at_fault = |name| Status::of(workload.cell(name)) != Status::Ok;
    Entry::absent(workload.cell(if is_at_fault(over) { over } else { under }))
}

fn figure(analysis: &Analysis, pairs: &[Pair], metric: Metric) -> Option<Block> {
    let pairs = pairs.iter().filter(|pair| pair.metrics().contains(&metric));
    let planes = pairs.flat_map(|pair| {
        pair.predictors.iter().filter_map(move |&predictor| {
            let series = analysis.series(pair.run.beside(pair.generic)?);
            let axes = [format!("{} / {}", pair.generic, pair.expanded), predictor.name()];
            scatter(&pair.predictions(predictor, metric), series, axes)
        })
    });
    let planes = planes.collect_vec();
    if planes.is_empty() {
        return None;
    }
    let title = format!("What generics cost in {}: predicted against real", metric.label());
    Some(analysis.figure(name(metric), title, SCATTER.into(), Chart::Planes { legend: Vec::new(), planes }))
}

pub(super) const SCATTER: &str = "Ratios on logarithmic axes, one point for each workload. On the slanted line the two \
    agree; the points furthest from it are named.";

/// The real ratios lie along the first axis.
pub(super) fn scatter(predictions: &[Prediction], series: Series, [x, y]: [String; 2]) -> Option<Plane> {
    let ranked = predictions.iter().sorted_by(|a, b| b.error().total_cmp(&a.error()));
    let points = ranked.enumerate().flat_map(|(rank, Prediction { workload, real, predicted })| {
        let (name, shows_name) = (Some(workload.name.clone()), rank < NAMED);
        // The gap after each point keeps a line from joining them.
        [Some(Point { x: real.value, y: predicted.value, y_interval: None, name, shows_name }), None]
    });
    let curves = vec![Curve { series, points: points.collect() }];
    (!predictions.is_empty()).then_some(Plane { x: (Scale::Ratio, x), y: (Scale::Ratio, y), curves, diagonal: true })
}
