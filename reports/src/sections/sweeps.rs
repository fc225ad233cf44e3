//! How costs grow with one parameter: curves, fitted slopes and crossings.

use itertools::Itertools;

use crate::analysis::{Analysis, MAIN_METRICS};
use crate::chart::{Chart, Curve, Plane, Point, Scale};
use crate::document::{Block, Entry, Table};
use crate::text::{capitalized, listed, number, sentence};
use crate::{Metric, Sweep, Unit};

/// The sweep over the number of types.
const TYPES: &str = "types";

const MEANING: &str = "A slope is that of a least-squares line, and means little where R² is far from 1. A crossing \
    is interpolated between two points at which the strategies are told apart.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    each_sweep(analysis, |number, sweep| {
        let mut blocks = vec![figure(analysis, number, sweep)];
        blocks.extend(findings(analysis, sweep));
        blocks.extend(MAIN_METRICS.map(|metric| Block::Detail(values(analysis, sweep, metric))));
        blocks
    })
}

/// The values are left out where the sweeps are only a part of the run.
pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    each_sweep(analysis, |_, sweep| {
        let metrics = MAIN_METRICS.into_iter().filter(|_| analysis.results.workloads.is_empty());
        metrics.map(|metric| Block::Table(values(analysis, sweep, metric))).chain(findings(analysis, sweep)).collect()
    })
}

fn each_sweep<'a>(analysis: &Analysis<'a>, blocks: impl Fn(u32, &'a Sweep) -> Vec<Block>) -> Vec<Block> {
    let sweeps = &analysis.results.sweeps;
    let meaning = sweeps.first().map(|_| Block::Text(MEANING.into()));
    (1..).zip(sweeps).flat_map(|(number, sweep)| blocks(number, sweep)).chain(meaning).collect()
}

/// What one more type costs each strategy.
pub(super) fn cost_per_type(analysis: &Analysis) -> Option<String> {
    let sweep = analysis.results.sweeps.iter().find(|sweep| sweep.name == TYPES)?;
    let slopes = |strategy: &str| {
        let slope = |metric: Metric| Some(metric.unit().show(sweep.fit(strategy, metric)?.slope));
        slope(Metric::BinarySize).zip(slope(Metric::CompileTime))
    };
    let (size, time) = slopes(analysis.baseline)?;
    let ours = format!("{size} of binary and {time} of compile time under {}", analysis.baseline);
    let theirs = analysis.rivals().into_iter().filter_map(|rival| {
        let (size, time) = slopes(rival)?;
        Some(format!("{size} and {time} under {rival}"))
    });
    let theirs = theirs.reduce(|text, more| format!("{text}; {more}")).map(|text| format!(", against {text}"));
    Some(format!("In the sweep over types, each further type adds {ours}{}.", theirs.unwrap_or_default()))
}

fn findings<'a>(analysis: &Analysis<'a>, sweep: &'a Sweep) -> Vec<Block> {
    let caption = format!("Sweep of {}: the cost of each further {}", sweep.name, sweep.unit);
    let mut slopes = Table::new(caption, &["strategy"], MAIN_METRICS.map(Metric::label));
    let mut crossings = Vec::new();
    let baseline = analysis.sweep_baseline(sweep);
    for strategy in sweep.strategies() {
        slopes.push(&[&analysis.starred(strategy)], MAIN_METRICS.map(|metric| slope(sweep, strategy, metric)));
        let mut places = MAIN_METRICS.into_iter().filter_map(|metric| {
            let values = analysis.crossings(sweep, strategy, metric);
            values.first()?;
            Some(format!("in {} near {} {}", metric.label(), listed(values.into_iter().map(number)), units(sweep)))
        });
        let places = places.join(", ");
        if !places.is_empty() {
            crossings.push(format!("{strategy} crosses {baseline} {places}."));
        }
    }
    if crossings.is_empty() && slopes.rows.len() > 1 {
        crossings.push(format!("No curve crosses that of {baseline} within the sweep."));
    }
    [Block::Table(slopes)].into_iter().chain((!crossings.is_empty()).then_some(Block::List(crossings))).collect()
}

/// `types`, `KiB`, `steps of n`.
fn units(sweep: &Sweep) -> String {
    let (noun, rest) = sweep.unit.split_at(sweep.unit.find(" of ").unwrap_or(sweep.unit.len()));
    format!("{noun}{}{rest}", if noun.ends_with(char::is_lowercase) { "s" } else { "" })
}

/// What is varied, with its unit unless the name says it.
fn parameter(sweep: &Sweep) -> String {
    let units = units(sweep);
    if units.ends_with(&sweep.name) { sweep.name.clone() } else { format!("{}, in {units}", sweep.name) }
}

fn slope(sweep: &Sweep, strategy: &str, metric: Metric) -> Entry {
    let Some(fit) = sweep.fit(strategy, metric) else { return Entry::undefined() };
    let note = fit.correlation.map(|correlation| format!("R² {:.2}", correlation * correlation));
    Entry { note, ..Entry::amount(metric, fit.slope) }
}

fn values(analysis: &Analysis, sweep: &Sweep, metric: Metric) -> Table {
    let strategies = sweep.strategies();
    let caption = format!("Sweep of {}: {}", sweep.name, metric.label());
    let mut table =
        Table::new(caption, &[&parameter(sweep)], strategies.iter().map(|strategy| analysis.starred(strategy)));
    for point in &sweep.points {
        let entries = strategies.iter().map(|strategy| Entry::value(point.cell(strategy), metric));
        table.push(&[&number(point.value)], entries);
        table.rows.last_mut().expect("a row was just added")[0].key = Some(point.value);
    }
    table
}

fn figure(analysis: &Analysis, number: u32, sweep: &Sweep) -> Block {
    let strategies = sweep.strategies();
    let plane = |metric: Metric| {
        let point = |(x, y): (f64, Option<f64>)| Some(Point { x, y: y?, y_interval: None, name: None });
        let curve = |strategy: &&str| Curve {
            series: analysis.series(strategy),
            points: sweep.curve(strategy, metric).into_iter().map(point).collect(),
        };
        let x = (Scale::Amount(if sweep.unit == "byte" { Unit::Bytes } else { Unit::Count }), parameter(sweep));
        let y = (Scale::Amount(metric.unit()), metric.label().into());
        Plane { x, y, curves: strategies.iter().map(curve).collect(), diagonal: false }
    };
    let legend = strategies.iter().map(|strategy| analysis.series(strategy)).collect();
    let chart = Chart::Planes { legend, planes: MAIN_METRICS.map(plane).into() };
    let subtitle = capitalized(&sentence(&sweep.description)) + " An axis that does not start at 0 is logarithmic.";
    let title = format!("Sweep of {}", sweep.name);
    analysis.figure(&format!("sweep-{number}"), title, subtitle.trim_start().into(), chart)
}
