//! The CSV files: one row for each number, in base units and at full precision.

use itertools::Itertools;

use crate::analysis::{Analysis, MAIN_METRICS};
use crate::document::{Entry, Table};
use crate::exploration::{Effect, Exploration};
use crate::stats::Ratio;
use crate::text::QUICK;
use crate::{Cell, Metric, Results, Status};

/// The columns of `results.csv` are fixed, so a quick run is labelled by a row of this metric in each cell.
const QUICK_METRIC: &str = "quick_not_for_publication";
const MEASURE_COLUMNS: &str = "strategy,metric,unit,value,ratio,ratio_low,ratio_high,status,n,rounds";

/// The name and contents of each file.
pub(crate) fn files(analysis: &Analysis) -> Vec<(&'static str, String)> {
    let mut files = vec![
        ("results.csv", results(analysis)),
        ("summary.csv", summary(analysis)),
        ("sweeps.csv", sweeps(analysis)),
        ("samples.csv", samples(analysis)),
    ];
    if !analysis.results.rebuilds.is_empty() {
        files.push(("rebuilds.csv", rebuilds(analysis)));
    }
    if !analysis.results.forms().is_empty() {
        files.push(("forms.csv", forms(analysis)));
    }
    if !analysis.results.calibrations().is_empty() {
        files.push(("calibration.csv", calibration(analysis)));
    }
    if analysis.results.runs_with_peers().next().is_some() {
        files.push(("peers.csv", peers(analysis)));
    }
    if let Some(exploration) = analysis.results.exploration() {
        files.extend([("points.csv", points(analysis, exploration)), ("effects.csv", effects(analysis, exploration))]);
    }
    files
}

/// A table of the report. A column with intervals is followed by two for their ends.
pub(crate) fn of_table(analysis: &Analysis, shown: &Table) -> String {
    let rows = shown.rows.iter().chain(&shown.foot);
    let bounds = |entry: &Entry| entry.ratio.and_then(|ratio| ratio.interval);
    let has_bounds = |column: usize| rows.clone().any(|row| bounds(&row[column]).is_some());
    let has_bounds = (0..shown.head.len()).map(has_bounds).collect_vec();
    let fields = |(column, all): (usize, [String; 3])| all.into_iter().take(if has_bounds[column] { 3 } else { 1 });
    let head = shown.head.iter().map(|heading| ["", " low", " high"].map(|end| words(heading) + end));
    let head = head.enumerate().flat_map(fields).chain(["note".into()]).collect();
    let entry = |entry: &Entry| {
        let (low, high) = bounds(entry).unzip();
        [entry.key.map_or_else(|| words(&entry.line()), |key| key.to_string()), optional(low), optional(high)]
    };
    let row =
        |row: &Vec<Entry>| row.iter().map(entry).enumerate().flat_map(fields).chain([note(analysis).into()]).collect();
    written([head].into_iter().chain(rows.clone().map(row)))
}

fn results(analysis: &Analysis) -> String {
    let workloads = &analysis.results.workloads;
    let metrics = measured(workloads.iter().flat_map(|workload| &workload.cells));
    let mut rows = Vec::new();
    for (workload, strategy) in workloads.iter().cartesian_product(&analysis.results.strategies) {
        let (name, strategy) = (vec![words(&workload.name)], &*strategy.name);
        let cell = workload.cell(strategy);
        for &metric in metrics.iter().filter(|&&metric| has_row(cell, metric)) {
            let ratio = analysis.ratio(workload, strategy, metric);
            rows.push([name.clone(), measure(&analysis.name(strategy), cell, metric, ratio, workload.n)].concat());
        }
        if analysis.results.options.quick {
            let (status, n) = (Status::of(cell), workload.n.to_string());
            let value = if status == Status::Ok { "1" } else { "" };
            let label =
                [&*words(&analysis.name(strategy)), QUICK_METRIC, "count", value, "", "", "", status.name(), &n, ""];
            rows.push([name, label.map(String::from).to_vec()].concat());
        }
    }
    table(&format!("workload,{MEASURE_COLUMNS}"), rows)
}

fn summary(analysis: &Analysis) -> String {
    let metrics = measured(analysis.averaged.iter().flat_map(|workload| &workload.cells));
    let mut rows = Vec::new();
    let kernels = analysis.tiers.get(1).map(|kernels| ("all_kernels", kernels.workloads.clone()));
    for (group, workloads) in [("all", analysis.averaged.clone())].into_iter().chain(analysis.groups()).chain(kernels) {
        for (strategy, &metric) in analysis.strategies().into_iter().cartesian_product(&metrics) {
            let Some(mean) = analysis.mean_between(&workloads, (strategy, analysis.baseline), metric) else { continue };
            let mut row = vec![
                words(group),
                words(&analysis.name(strategy)),
                words(&analysis.name(analysis.baseline)),
                metric.name().into(),
            ];
            row.extend(ratio_fields(Some(mean.repeated)));
            row.push(mean.count.to_string());
            row.extend([mean.lowest, mean.highest].iter().flat_map(|(ratio, name)| [ratio.to_string(), words(name)]));
            let (low, high) = mean.ratio.interval.filter(|_| mean.count > 1).unzip();
            row.extend([note(analysis).into(), mean.median.to_string(), optional(low), optional(high)]);
            rows.push(row);
        }
    }
    let head = "group,strategy,baseline,metric,ratio,ratio_low,ratio_high,\
                workloads,lowest,lowest_workload,highest,highest_workload,note,median,workloads_low,workloads_high";
    table(head, rows)
}

fn sweeps(analysis: &Analysis) -> String {
    let mut rows = Vec::new();
    for sweep in &analysis.results.sweeps {
        let metrics = measured(sweep.points.iter().flat_map(|point| &point.cells));
        let baseline = analysis.sweep_baseline(sweep);
        for (strategy, &metric) in sweep.strategies().into_iter().cartesian_product(&metrics) {
            let slope = optional(sweep.fit(strategy, metric).map(|fit| fit.slope));
            let course = vec![slope, analysis.crossings(sweep, strategy, metric).iter().join(" ")];
            for point in sweep.points.iter().filter(|point| has_row(point.cell(strategy), metric)) {
                let cell = point.cell(strategy);
                let ratio = cell.zip(point.cell(baseline)).and_then(|(a, b)| analysis.results.ratio(a, b, metric));
                let place = vec![words(&sweep.name), point.value.to_string()];
                rows.push(
                    [place, measure(&analysis.name(strategy), cell, metric, ratio, point.n), course.clone()].concat(),
                );
            }
        }
    }
    noted_table(analysis, &format!("sweep,parameter,{MEASURE_COLUMNS},slope,crossings"), rows)
}

fn samples(analysis: &Analysis) -> String {
    let mut rows = Vec::new();
    for program in analysis.results.programs() {
        for cell in program.cells.iter().filter(|cell| cell.status == Status::Ok) {
            let (name, strategy) = (words(&program.name), words(&analysis.name(&cell.strategy)));
            for (metric, samples) in &cell.samples {
                let start = [program.kind, &name, &strategy, metric.name(), metric.unit().name()].map(String::from);
                let row = |(round, value): (u32, &f64)| [&start[..], &[round.to_string(), value.to_string()]].concat();
                rows.extend((1..).zip(samples).map(row));
            }
        }
    }
    noted_table(analysis, "kind,workload,strategy,metric,unit,round,value", rows)
}

fn rebuilds(analysis: &Analysis) -> String {
    let rebuilds = &analysis.results.rebuilds;
    let metrics = measured(rebuilds.iter().map(|rebuild| &rebuild.cell));
    let pairs = rebuilds.iter().cartesian_product(metrics).filter(|(it, metric)| has_row(Some(&it.cell), *metric));
    let rows = pairs.map(|(rebuild, metric)| {
        let cell = &rebuild.cell;
        let place = [
            words(&analysis.name(&cell.strategy)),
            words(rebuild.mode.as_deref().unwrap_or("")),
            rebuild.units.to_string(),
        ];
        let measure = [metric.name(), metric.unit().name(), &optional(cell.value(metric)), cell.status.name()];
        place.into_iter().chain(measure.map(String::from)).collect()
    });
    noted_table(analysis, "strategy,mode,units,metric,unit,value,status", rows.collect())
}

fn forms(analysis: &Analysis) -> String {
    let mut rows = Vec::new();
    for (form, strategy) in analysis.results.forms().into_iter().cartesian_product(analysis.strategies()) {
        for metric in MAIN_METRICS {
            let place = [&form.workload.name, &form.reference.name, &analysis.name(strategy), metric.name()].map(words);
            rows.push([&place[..], &ratio_fields(form.ratio(strategy, metric))].concat());
        }
    }
    noted_table(analysis, "workload,reference,strategy,metric,ratio,ratio_low,ratio_high", rows)
}

fn calibration(analysis: &Analysis) -> String {
    let mut rows = Vec::new();
    for pair in analysis.results.calibrations() {
        for (&predictor, &metric) in pair.predictors.iter().cartesian_product(pair.metrics()) {
            let averaged = pair.predictions(predictor, metric);
            for it in pair.run.workloads.iter().filter_map(|workload| pair.prediction(workload, predictor, metric)) {
                let mut row = [&*it.workload.name, pair.generic, predictor.strategy, predictor.baseline, metric.name()]
                    .map(words)
                    .to_vec();
                row.extend([it.real, it.predicted].into_iter().flat_map(|ratio| ratio_fields(Some(ratio))));
                let is_averaged = averaged.iter().any(|other| std::ptr::eq(other.workload, it.workload));
                row.extend([it.error().to_string(), is_averaged.to_string()]);
                rows.push(row);
            }
        }
    }
    let head = "workload,peer,strategy,baseline,metric,real,real_low,real_high,\
                predicted,predicted_low,predicted_high,error,in_typical_error";
    noted_table(analysis, head, rows)
}

fn peers(analysis: &Analysis) -> String {
    let mut rows = Vec::new();
    for yardstick in analysis.results.runs_with_peers().flat_map(Results::yardsticks) {
        for workload in &yardstick.run.workloads {
            let Some((peer, ratio)) = yardstick.on(workload) else { continue };
            let (name, group) = (&*workload.name, &*workload.group);
            let place = [name, group, yardstick.strategy, &yardstick.against, peer, yardstick.metric.name()].map(words);
            rows.push([&place[..], &ratio_fields(Some(ratio))].concat());
        }
    }
    noted_table(analysis, "workload,group,strategy,against,peer,metric,ratio,ratio_low,ratio_high", rows)
}

fn points(analysis: &Analysis, exploration: Exploration) -> String {
    let mut rows = Vec::new();
    for point in exploration.points() {
        for strategy in [&*point.cell.strategy].into_iter().chain(point.twins) {
            let mut row = vec![
                words(&analysis.name(strategy)),
                words(&analysis.name(&point.cell.strategy)),
                point.is_on_front.to_string(),
            ];
            row.extend(MAIN_METRICS.map(|metric| optional(point.cell.value(metric))));
            rows.push(row);
        }
    }
    noted_table(analysis, "strategy,measured_as,on_front,run_time,compile_time,binary_size", rows)
}

fn effects(analysis: &Analysis, exploration: Exploration) -> String {
    let rows = exploration.contrasts.iter().cartesian_product(MAIN_METRICS).filter_map(|(contrast, metric)| {
        let Effect { mean, lowest, highest, pairs } = exploration.effect(contrast, metric)?;
        let place = [&contrast.coordinate, &contrast.from, &contrast.to, metric.name()].map(words);
        Some(place.into_iter().chain([mean, lowest, highest, pairs as f64].map(|it| it.to_string())).collect())
    });
    noted_table(analysis, "coordinate,from,to,metric,ratio,lowest,highest,pairs", rows.collect())
}

/// The main metrics, and those that any of the cells has.
fn measured<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> Vec<Metric> {
    let is_measured = |metric: &Metric| cells.clone().any(|cell| cell.value(*metric).is_some());
    Metric::ALL.iter().copied().filter(|metric| MAIN_METRICS.contains(metric) || is_measured(metric)).collect()
}

/// A cell that is not `ok` has a row for every metric, so that a filter on one still shows it.
fn has_row(cell: Option<&Cell>, metric: Metric) -> bool {
    cell.is_none_or(|cell| cell.status != Status::Ok || cell.value(metric).is_some())
}

/// The fields of [`MEASURE_COLUMNS`].
fn measure(strategy: &str, cell: Option<&Cell>, metric: Metric, ratio: Option<Ratio>, n: i64) -> Vec<String> {
    let rounds = cell.map(|cell| cell.reported_rounds(metric).len()).filter(|&rounds| rounds > 0);
    let mut fields = vec![words(strategy), metric.name().into(), metric.unit().name().into()];
    fields.push(optional(cell.and_then(|cell| cell.value(metric))));
    fields.extend(ratio_fields(ratio));
    fields.extend([Status::of(cell).name().into(), n.to_string(), optional(rounds)]);
    fields
}

fn ratio_fields(ratio: Option<Ratio>) -> [String; 3] {
    let (low, high) = ratio.and_then(|ratio| ratio.interval).unzip();
    [ratio.map(|ratio| ratio.value), low, high].map(optional)
}

pub(crate) fn optional(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// Text that a spreadsheet will not take for a formula.
pub(crate) fn words(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

fn note(analysis: &Analysis) -> &'static str {
    if analysis.results.options.quick { QUICK } else { "" }
}

/// A table with a last column that labels a quick run.
fn noted_table(analysis: &Analysis, head: &str, mut rows: Vec<Vec<String>>) -> String {
    rows.iter_mut().for_each(|row| row.push(note(analysis).into()));
    table(&format!("{head},note"), rows)
}

pub(crate) fn table(head: &str, rows: Vec<Vec<String>>) -> String {
    written([head.split(',').map(String::from).collect()].into_iter().chain(rows))
}

fn written(rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("every row has the columns of the head");
    }
    String::from_utf8(writer.into_inner().expect("writing to memory cannot fail")).expect("the fields are text")
}
