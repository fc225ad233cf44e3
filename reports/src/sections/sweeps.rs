//! How costs grow with one parameter: curves, what they say in words, and fitted slopes.

use itertools::Itertools;

use crate::analysis::{Analysis, MAIN_METRICS};
use crate::chart::{Chart, Curve, Plane, Point, Scale};
use crate::document::{Block, Entry, Table};
use crate::text::{capitalized, listed, number, sentence};
use crate::{Metric, Sweep, SweepPoint, Unit};

/// The sweep over the number of types.
const TYPES: &str = "types";

const MEANING: &str = "A sweep measures one program at several values of one parameter. Where two strategies change \
    places is interpolated between two values at which they are told apart, and rounded up. A slope is that of a \
    least-squares line, and means little where R², the share of the variation that the line explains, is far from 1.";

pub(super) fn blocks(analysis: &Analysis) -> Vec<Block> {
    each_sweep(analysis, |number, sweep| {
        let mut blocks = vec![figure(analysis, number, sweep)];
        let name = |part: &str| format!("sweep-{number}-{part}");
        blocks.extend(findings(analysis, sweep).map(|table| Block::Table(table.named(&format!("sweep-{number}")))));
        blocks.push(Block::Detail(slopes(analysis, sweep).named(&name("slopes"))));
        blocks.extend(MAIN_METRICS.map(|it| Block::Detail(values(analysis, sweep, it).named(&name(it.name())))));
        blocks
    })
}

/// The values are left out where the sweeps are only a part of the run.
pub(super) fn brief(analysis: &Analysis) -> Vec<Block> {
    each_sweep(analysis, |_, sweep| {
        let metrics = MAIN_METRICS.into_iter().filter(|_| analysis.results.workloads.is_empty());
        let tables = metrics.map(|metric| values(analysis, sweep, metric)).chain([slopes(analysis, sweep)]);
        tables.chain(findings(analysis, sweep)).map(Block::Table).collect()
    })
}

fn each_sweep<'a>(analysis: &Analysis<'a>, blocks: impl Fn(u32, &'a Sweep) -> Vec<Block>) -> Vec<Block> {
    let sweeps = &analysis.results.sweeps;
    let meaning = sweeps.first().map(|_| Block::Text(MEANING.into()));
    meaning.into_iter().chain((1..).zip(sweeps).flat_map(|(number, sweep)| blocks(number, sweep))).collect()
}

/// What one more type costs each strategy.
pub(super) fn cost_per_type(analysis: &Analysis) -> Option<String> {
    let sweep = analysis.results.sweeps.iter().find(|sweep| sweep.name == TYPES)?;
    let slopes = |strategy: &str| {
        let slope = |metric: Metric| Some(metric.unit().show(sweep.fit(strategy, metric)?.slope));
        slope(Metric::BinarySize).zip(slope(Metric::CompileTime))
    };
    let (size, time) = slopes(analysis.baseline)?;
    let ours = format!("{size} of binary and {time} of compile time under {}", analysis.name(analysis.baseline));
    let theirs = analysis.rivals().into_iter().filter_map(|rival| {
        let (size, time) = slopes(rival)?;
        Some(format!("{size} and {time} under {}", analysis.name(rival)))
    });
    let theirs = theirs.reduce(|text, more| format!("{text}; {more}")).map(|text| format!(", against {text}"));
    Some(format!("In the sweep over types, each further type adds {ours}{}.", theirs.unwrap_or_default()))
}

fn slopes(analysis: &Analysis, sweep: &Sweep) -> Table {
    let caption = format!("Sweep of {}: the cost of each further {}", sweep.name, sweep.unit);
    let mut slopes = Table::new(caption, &["strategy"], MAIN_METRICS.map(Metric::label));
    for strategy in sweep.strategies() {
        slopes.push(&[&analysis.starred(strategy)], MAIN_METRICS.map(|metric| slope(sweep, strategy, metric)));
    }
    slopes
}

fn findings<'a>(analysis: &Analysis<'a>, sweep: &'a Sweep) -> Option<Table> {
    let baseline = analysis.sweep_baseline(sweep);
    let caption = format!("Sweep of {}: {} against each other strategy", sweep.name, analysis.name(baseline));
    let mut table = Table::of_words(caption, &[&["strategy"], &MAIN_METRICS.map(Metric::label)[..]].concat());
    for strategy in sweep.strategies().into_iter().filter(|&strategy| strategy != baseline) {
        let [run, compile, size] = MAIN_METRICS.map(|metric| finding(analysis, sweep, strategy, metric));
        table.push(&[&analysis.starred(strategy), &run, &compile, &size], []);
    }
    (!table.rows.is_empty()).then_some(table)
}

/// Such as "From 2 types on, mono is larger."
fn finding<'a>(analysis: &Analysis<'a>, sweep: &'a Sweep, strategy: &str, metric: Metric) -> String {
    let baseline = analysis.sweep_baseline(sweep);
    let has_ratio = |it: &&SweepPoint| {
        it.cell(strategy).zip(it.cell(baseline)).and_then(|(a, b)| analysis.results.ratio(a, b, metric)).is_some()
    };
    let measured = sweep.points.iter().filter(has_ratio).count();
    let gaps = analysis.gaps(sweep, strategy, metric);
    let Some(&(_, first_gap)) = gaps.first() else {
        return if measured == 0 { "Not measured under both." } else { "No detectable difference." }.into();
    };
    let mut words = if metric.unit() == Unit::Bytes { ["smaller", "larger"] } else { ["faster", "slower"] };
    if first_gap < 0.0 {
        words.reverse();
    }
    let (name, mut words) = (analysis.name(baseline), words.into_iter().cycle());
    let mut next_word = || words.next().expect("a cycle has no end");
    let at_first = next_word();
    let crossings = analysis.crossings(sweep, strategy, metric);
    if crossings.is_empty() {
        if gaps.len() == sweep.points.len() {
            return format!("Throughout, {name} is {at_first}.");
        }
        let values = listed(gaps.iter().map(|(value, _)| parameter_value(*value)));
        let unit = if let [(1.0, _)] = gaps[..] { sweep.unit.clone() } else { units(sweep) };
        return format!("At {values} {unit}, {name} is {at_first}; elsewhere, no difference was found.");
    }
    let is_whole = sweep.points.iter().all(|point| point.value.fract() == 0.0);
    let change = |(index, crossing): (usize, f64)| {
        // At the crossing itself the two are equal, however it was rounded.
        let from = if is_whole { (crossing + 1e-9).floor() + 1.0 } else { crossing };
        let unit = if from == 1.0 { sweep.unit.clone() } else { units(sweep) };
        let (from, word) = (parameter_value(from), next_word());
        if index == 0 { format!("From {from} {unit} on, {name} is {word}") } else { format!("from {from} on, {word}") }
    };
    crossings.into_iter().enumerate().map(change).join("; ") + "."
}

fn parameter_value(value: f64) -> String {
    if value.fract() == 0.0 { Unit::Count.show(value) } else { number(value) }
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
        let point =
            |(x, y): (f64, Option<f64>)| Some(Point { x, y: y?, y_interval: None, name: None, shows_name: false });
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
