//! Charts with one labelled row for each thing: ratios, stacked bars and the waterfall.

use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use super::Series;
use super::axis::{Axis, Scale, reach};
use super::scene::{Group, Label, Scene};
use super::style::{BAND, GAP, INK, LINE, MARGIN, MUTED, PAPER, PART_COLOURS};
use crate::Unit;
use crate::document::Entry;
use crate::stats::Ratio;
use crate::text::times;

const ROW: f64 = 20.0;
/// Has room for the values, and for an axis with labels beside that of 1.
const LEAST_PANEL_WIDTH: f64 = 210.0;
/// The room for a value written at the end of a row.
const VALUE_WIDTH: f64 = 58.0;
/// A longer chart has its axis on top as well.
const ROWS_AT_A_GLANCE: usize = 12;

/// A positive ratio, or the word that says why there is none.
pub(crate) type Mark = Result<Ratio, String>;

#[derive(PartialEq)]
pub(crate) struct Panel {
    pub series: Series,
    pub marks: Vec<Mark>,
}

#[derive(PartialEq)]
pub(crate) struct Stack {
    pub series: Series,
    pub values: Vec<f64>,
}

#[derive(PartialEq)]
pub(crate) struct Stage {
    pub label: String,
    /// Over the first stage.
    pub total: Mark,
    /// Over the stage before.
    pub step: Mark,
}

/// The rows of a chart: their labels on the left, and a band behind every other one.
struct Rows {
    top: f64,
    bottom: f64,
    middles: Vec<f64>,
}

impl Rows {
    fn draw(scene: &mut Scene, labels: &[Label], height: f64) -> Self {
        let (top, room) = (scene.bottom, after_labels(scene, labels) - MARGIN - 1.5 * GAP);
        let mut middles = Vec::new();
        for (row, label) in labels.iter().enumerate() {
            let lines = label.wrapped(room);
            let extra = lines.len().saturating_sub(1) as f64 * LINE;
            let y = scene.bottom + (height + extra) / 2.0;
            if row.is_multiple_of(2) {
                bar(scene, (MARGIN, scene.width - MARGIN), y, height + extra, BAND);
            }
            scene.lines((MARGIN + GAP / 2.0, y - extra / 2.0), HPos::Left, lines);
            scene.bottom += height + extra;
            middles.push(y);
        }
        let rows = Self { top, bottom: scene.bottom, middles };
        scene.bottom += LINE + GAP;
        rows
    }

    /// Rows with one axis, which leaves room for a value at the end of each.
    fn with_axis(scene: &mut Scene, labels: &[Label], scale: Scale, values: impl Iterator<Item = f64>) -> (Self, Axis) {
        let rows = Self::draw(scene, labels, ROW + GAP);
        let axis = Axis::new(scale, values, (after_labels(scene, labels), scene.width - MARGIN - VALUE_WIDTH - GAP));
        axis.draw_across(scene, rows.top, rows.bottom, &[rows.axis_height()]);
        (rows, axis)
    }

    fn write_value(&self, scene: &mut Scene, row: usize, value: &str) {
        scene.text((scene.width - MARGIN - GAP / 2.0, self.middle(row)), HPos::Right, Label::new(value));
    }

    /// Writes why a row has no number, clear of the grid, and right of the baseline if there is room.
    fn excuse(&self, scene: &mut Scene, axis: &Axis, row: usize, word: &str) {
        let (label, y) = (Label::new(word).coloured(MUTED), self.middle(row));
        let (start, baseline, end) = (axis.place(0.0), axis.place(1.0), axis.place(f64::MAX));
        let left = if end - baseline > label.width() { baseline + GAP / 2.0 } else { start };
        bar(scene, (left, left + label.width()), y, LINE - 2.0, if row.is_multiple_of(2) { BAND } else { PAPER });
        scene.text((left, y), HPos::Left, label);
    }

    fn middle(&self, row: usize) -> f64 {
        self.middles[row]
    }

    fn axis_height(&self) -> f64 {
        self.bottom + LINE * 0.7
    }
}

/// Where the plot starts: after the longest label, or after a third of the page.
fn after_labels(scene: &Scene, labels: &[Label]) -> f64 {
    let longest = labels.iter().map(Label::width).fold(0.0, f64::max);
    MARGIN + (longest + 2.0 * GAP).min(scene.room() * 0.36)
}

fn extents<'a>(marks: impl Iterator<Item = &'a Mark>) -> impl Iterator<Item = f64> {
    marks.flatten().flat_map(|ratio| reach(ratio.value, ratio.interval))
}

fn bar(scene: &mut Scene, (from, to): (f64, f64), y: f64, thickness: f64, colour: RGBColor) {
    scene.rectangle((from.min(to), y - thickness / 2.0), (from.max(to), y + thickness / 2.0), colour);
}

/// An end that is cut at the edge of the axis has no cap.
fn whisker(scene: &mut Scene, axis: &Axis, (low, high): (f64, f64), y: f64) {
    let ends = [axis.place(low), axis.place(high)];
    scene.line(ends.map(|x| (x, y)), INK, 1.0);
    for x in ends.into_iter().filter(|&x| axis.place(0.0) < x && x < axis.place(f64::MAX)) {
        scene.line([(x, y - 3.0), (x, y + 3.0)], INK, 1.0);
    }
}

pub(super) fn ratios(scene: &mut Scene, labels: &[String], panels: &[Panel], means: usize) {
    let is_mean = |row: usize| row + means >= labels.len();
    let label = |row, text: &str| if is_mean(row) { Label::new(text).bold() } else { Label::new(text) };
    let labels: Vec<_> = labels.iter().enumerate().map(|(row, text)| label(row, text)).collect();
    let left = after_labels(scene, &labels);
    let room = scene.width - MARGIN - left;
    let blocks = panels.len().div_ceil(((room / LEAST_PANEL_WIDTH) as usize).max(1));
    let panels_per_block = panels.len().div_ceil(blocks.max(1)).max(1);
    let width = room / panels_per_block as f64;

    scene.legend_of_series(panels.iter().map(|panel| &panel.series).filter(|series| series.just_in_time));
    for block in panels.chunks(panels_per_block) {
        let starts = (0..block.len()).map(|column| left + column as f64 * width);
        panel_headings(scene, block, starts.clone(), width);
        let mut axis_heights = Vec::new();
        if labels.len() > ROWS_AT_A_GLANCE {
            axis_heights.push(scene.bottom + LINE / 2.0);
            scene.bottom += LINE;
        }
        let rows = Rows::draw(scene, &labels, ROW);
        axis_heights.push(rows.axis_height());
        for (panel, start) in block.iter().zip(starts) {
            let end = start + width - VALUE_WIDTH - GAP;
            let axis = Axis::new(Scale::Ratio, extents(panels.iter().flat_map(|panel| &panel.marks)), (start, end));
            axis.draw_across(scene, rows.top, rows.bottom, &axis_heights);
            // A gap in the bands shows which panel a value belongs to.
            scene.rectangle((start + width - GAP, rows.top), (start + width, rows.bottom), PAPER);
            for (row, mark) in panel.marks.iter().enumerate() {
                let y = rows.middle(row);
                match mark {
                    Ok(ratio) => {
                        let tip =
                            format!("{}, {}: {}", labels[row].text, panel.series.name, Entry::ratio(*ratio).line());
                        let group = Group { tip: Some(tip), ..Group::of(&panel.series) };
                        scene.group(group, |scene| ratio_bar(scene, &axis, ratio, y, &panel.series));
                    }
                    Err(word) => rows.excuse(scene, &axis, row, word),
                }
                if let Ok(ratio) = mark {
                    scene.text((start + width - 1.5 * GAP, y), HPos::Right, label(row, &times(ratio.value)));
                }
            }
        }
    }
}

fn panel_headings(scene: &mut Scene, panels: &[Panel], starts: impl Iterator<Item = f64>, width: f64) {
    let mut most_lines = 1;
    for (panel, start) in panels.iter().zip(starts) {
        let lines = Label::of(&panel.series).wrapped(width - 2.25 * GAP);
        most_lines = most_lines.max(lines.len());
        scene.marker((start + 5.0, scene.bottom + LINE / 2.0), &panel.series);
        scene.lines((start + 2.0 * GAP, scene.bottom + LINE / 2.0), HPos::Left, lines);
    }
    scene.bottom += most_lines as f64 * LINE + GAP / 2.0;
}

fn ratio_bar(scene: &mut Scene, axis: &Axis, ratio: &Ratio, y: f64, series: &Series) {
    let x = axis.place(ratio.value);
    bar(scene, (axis.place(1.0), x), y, 2.0, series.colour());
    if let Some(interval) = ratio.interval.filter(|&(low, high)| axis.place(high) - axis.place(low) > GAP) {
        whisker(scene, axis, interval, y);
    }
    scene.marker((x, y), series);
}

pub(super) fn stacks(scene: &mut Scene, parts: &[&str], unit: Unit, stacks: &[Stack]) {
    let colour = |part: usize| PART_COLOURS[part % PART_COLOURS.len()];
    let names = parts.iter().map(|&part| (part.into(), Group { strategy: None, tip: None })).collect();
    scene.legend(names, |scene, part, (x, y)| bar(scene, (x - 5.0, x + 5.0), y, 10.0, colour(part)));
    let labels: Vec<_> = stacks.iter().map(|stack| Label::of(&stack.series)).collect();
    let totals = stacks.iter().map(|stack| stack.values.iter().sum());
    let (rows, axis) = Rows::with_axis(scene, &labels, Scale::Length(unit), totals);
    for (row, stack) in stacks.iter().enumerate() {
        scene.group(Group::of(&stack.series), |scene| {
            let mut total = 0.0;
            for (part, (&value, name)) in stack.values.iter().zip(parts).enumerate().filter(|(_, (it, _))| **it > 0.0) {
                let tip = Group::tip(format!("{}, {name}: {}", stack.series.name, unit.show(value)));
                let ends = (axis.place(total), axis.place(total + value));
                scene.group(tip, |scene| bar(scene, ends, rows.middle(row), 16.0, colour(part)));
                total += value;
            }
            rows.write_value(scene, row, &unit.show(total));
        });
    }
    scene.legend_of_series(stacks.iter().map(|stack| &stack.series).filter(|series| series.just_in_time));
}

/// Each bar runs from the total before its step to the total after, and the whisker is that of the step.
pub(super) fn waterfall(scene: &mut Scene, stages: &[Stage]) {
    let labels: Vec<_> = stages.iter().map(|stage| Label::new(&stage.label)).collect();
    let (rows, axis) = Rows::with_axis(scene, &labels, Scale::Ratio, extents(stages.iter().map(|stage| &stage.total)));
    for (row, stage) in stages.iter().enumerate() {
        match (&stage.total, &stage.step) {
            (Ok(total), Ok(step)) => {
                let (before, y) = (total.value / step.value, rows.middle(row));
                let colour = PART_COLOURS[if row + 1 == stages.len() { 2 } else { 5 }];
                let tip = format!("{}: {}; so far {}", stage.label, Entry::ratio(*step).line(), times(total.value));
                let ends = (axis.place(before), axis.place(total.value));
                scene.group(Group::tip(tip), |scene| bar(scene, ends, y, 16.0, colour));
                whisker(scene, &axis, (before * step.bounds().0, before * step.bounds().1), y);
                rows.write_value(scene, row, &times(step.value));
            }
            (Err(word), _) | (_, Err(word)) => rows.excuse(scene, &axis, row, word),
        }
    }
}
