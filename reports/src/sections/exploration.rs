//! What `monobox explore` finds: the Pareto front, and each coordinate's effect.

use itertools::Itertools;

use crate::analysis::{Analysis, MAIN_METRICS};
use crate::chart::{Chart, Curve, Plane, Point, Scale, Series};
use crate::document::{Block, Entry, Table};
use crate::exploration::{Exploration, Measured};
use crate::text::{NOT_AHEAD_OF_TIME, counted, factor, times};
use crate::{Metric, Status};

const EFFECTS: &str = "A pair is two points that differ in that coordinate alone. Each figure is the geometric mean of \
    the pairs' ratios, with the lowest and the highest: the further apart these lie, the more the effect depends on \
    the other coordinates. Checked casts come and go with lookup=header.";

pub(super) fn front(analysis: &Analysis, exploration: Exploration) -> Vec<Block> {
    let points = exploration.points();
    let front = points.iter().filter(|point| point.is_on_front).collect_vec();
    let mut blocks = vec![Block::Text(overview(exploration, &points))];
    if !front.is_empty() {
        let caption = "The Pareto front: no point beats these in run time, compile time and size together";
        blocks.extend([
            figure(analysis, &points, &front),
            Block::Table(table(analysis, caption, &front).named("pareto-front")),
        ]);
        blocks.push(Block::Text(format!(
            "The last column counts the points that give that code. Points whose times differ by less than their intervals may change places in another run. The size and \
             compile time of a point that is {NOT_AHEAD_OF_TIME} include what one iteration compiles."
        )));
        blocks
            .push(Block::Detail(table(analysis, "Every measured point", &points.iter().collect_vec()).named("points")));
        blocks.push(Block::Detail(twins(&points)));
    }
    blocks
}

fn overview(exploration: Exploration, points: &[Measured]) -> String {
    let (name, cells) = (&exploration.workload.name, &exploration.workload.cells);
    let count = |status| cells.iter().filter(|cell| cell.status == status).count();
    format!(
        "{name} runs at {} of {} of the design space. Those that give the same code were measured once, which leaves \
         {}, and {} of these are on the Pareto front.",
        count(Status::Ok),
        counted(cells.len(), "point"),
        points.len(),
        points.iter().filter(|point| point.is_on_front).count()
    )
}

fn table(analysis: &Analysis, caption: &str, points: &[&Measured]) -> Table {
    let head = MAIN_METRICS.map(Metric::label).into_iter().chain(["points"]);
    let mut table =
        Table::new(format!("{caption}. Ratios are to {}", analysis.name(analysis.baseline)), &["option"], head);
    for Measured { cell, twins, .. } in points {
        let entry = |metric| match analysis.ratio(&analysis.results.workloads[0], &cell.strategy, metric) {
            Some(ratio) if cell.strategy != analysis.baseline => Entry::ratio(ratio),
            Some(_) => Entry::number(times(1.0), 1.0).noted(Entry::value(Some(cell), metric).text),
            None => Entry::value(Some(cell), metric),
        };
        let entries = MAIN_METRICS.map(entry).into_iter().chain([Entry::count(1.0 + twins.len() as f64)]);
        table.push(&[&format!("-s {}", cell.strategy)], entries);
    }
    table
}

fn twins(points: &[Measured]) -> Table {
    let mut table = Table::of_words("Points that give the same code", &["measured as", "stands for"]);
    for point in points.iter().filter(|point| !point.twins.is_empty()) {
        table.push(&[&point.cell.strategy, &point.twins.join(", ")], []);
    }
    table
}

fn figure(analysis: &Analysis, points: &[Measured], front: &[&Measured]) -> Block {
    let rest = Series::background("beaten by another point");
    let numbered = front.iter().enumerate().map(|(index, point)| {
        let strategy = &point.cell.strategy;
        let series = analysis.series(strategy);
        Series { name: format!("{}: {}", index + 1, series.name), index: Some(index), ..series }
    });
    let legend = numbered.chain([rest.clone()]).collect_vec();
    let plane = |across: Metric| {
        let curve = |point: &Measured, series: &Series| {
            let [x, y] = [across, Metric::RunTime].map(|metric| point.cell.value(metric).filter(|&value| value > 0.0));
            let name = Some(series.index.map_or_else(|| point.cell.strategy.clone(), |index| (index + 1).to_string()));
            Curve {
                series: series.clone(),
                points: vec![x.zip(y).map(|(x, y)| Point {
                    x,
                    y,
                    y_interval: None,
                    name,
                    shows_name: point.is_on_front,
                })],
            }
        };
        let beaten = points.iter().filter(|point| !point.is_on_front).map(|point| curve(point, &rest));
        let curves = beaten.chain(front.iter().zip(&legend).map(|(point, series)| curve(point, series))).collect();
        let axis = |metric: Metric| (Scale::Logarithmic(metric.unit()), metric.label().to_owned());
        Plane { x: axis(across), y: axis(Metric::RunTime), curves, diagonal: false }
    };
    let planes = [Metric::BinarySize, Metric::CompileTime].map(plane).into();
    let title = format!("The design space of {}", analysis.results.workloads[0].name);
    let subtitle = "On logarithmic axes; lower left is better. The numbered points are the Pareto front of all three \
                    costs, so one may look beaten in either plot alone.";
    analysis.figure("pareto-front", title, subtitle.into(), Chart::Planes { legend, planes })
}

pub(super) fn effects(exploration: Exploration) -> Vec<Block> {
    let head = MAIN_METRICS.map(Metric::label).into_iter().chain(["pairs"]);
    let mut table = Table::new("Each coordinate's effect, with the others held", &["coordinate", "from", "to"], head);
    for contrast in exploration.contrasts {
        let effects = MAIN_METRICS.map(|metric| exploration.effect(contrast, metric));
        let Some(pairs) = effects.iter().flatten().map(|effect| effect.pairs).max() else { continue };
        let entries = effects.iter().map(|effect| match effect {
            Some(it) => {
                Entry::number(times(it.mean), it.mean).noted(format!("{} to {}", factor(it.lowest), factor(it.highest)))
            }
            None => Entry::undefined(),
        });
        table.push(&[&contrast.coordinate, &contrast.from, &contrast.to], entries.chain([Entry::count(pairs as f64)]));
    }
    if table.rows.is_empty() {
        Vec::new()
    } else {
        vec![Block::Table(table.named("coordinates")), Block::Text(EFFECTS.into())]
    }
}
