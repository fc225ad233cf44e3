//! Figures. A chart lays itself out as a [`Scene`] of a given width, which is written as SVG or PNG.
//!
//! Invariant: what has no number is written as a word, and never drawn as zero. No name is cut: it is wrapped.

mod axis;
mod plane;
mod rows;
mod scene;
mod style;
mod svg;
mod table;

pub(crate) use axis::Scale;
pub(crate) use plane::{Curve, Plane, Point};
pub(crate) use rows::{Mark, Panel, Stack, Stage};
pub(crate) use style::Series;

use crate::Unit;
use crate::document::Table;
use crate::text::QUICK;
use scene::{Label, Scene};
use style::{LINE, MARGIN, MUTED};

/// The widths in CSS pixels that a figure is laid out for: a page, and a phone.
pub(crate) const WIDE: u32 = 900;
pub(crate) const NARROW: u32 = 360;

/// A chart with all the words that it needs to be pasted on its own.
#[derive(PartialEq)]
pub(crate) struct Figure {
    /// The stem of its files. It never holds a user's text.
    pub name: String,
    pub title: String,
    /// What the axes and the marks mean.
    pub subtitle: String,
    /// How far the languages that it names were checked.
    pub footnote: Option<String>,
    pub quick: bool,
    pub chart: Chart,
}

#[derive(PartialEq)]
pub(crate) enum Chart {
    /// A row for each label, and a panel of ratios for each strategy. The last rows are `means`.
    Ratios {
        labels: Vec<String>,
        panels: Vec<Panel>,
        means: usize,
    },
    /// A bar for each stack, made of the named parts.
    Stacks {
        parts: Vec<&'static str>,
        unit: Unit,
        stacks: Vec<Stack>,
    },
    /// The steps, and then their total.
    Waterfall(Vec<Stage>),
    /// Plots of one quantity against another, which share a legend.
    Planes {
        legend: Vec<Series>,
        planes: Vec<Plane>,
    },
    Table(Table),
}

impl Chart {
    /// The strategies that it names.
    pub fn strategies(&self) -> Vec<&str> {
        let series: Vec<_> = match self {
            Self::Ratios { panels, .. } => panels.iter().map(|panel| &panel.series).collect(),
            Self::Stacks { stacks, .. } => stacks.iter().map(|stack| &stack.series).collect(),
            Self::Planes { legend, .. } => legend.iter().collect(),
            Self::Waterfall(_) | Self::Table(_) => Vec::new(),
        };
        series.into_iter().filter_map(|series| series.strategy.as_deref()).collect()
    }
}

impl Figure {
    pub fn svg(&self, width: u32) -> String {
        svg::render(&self.scene(width))
    }

    pub fn png(&self) -> Vec<u8> {
        self.scene(WIDE).png()
    }

    fn scene(&self, width: u32) -> Scene {
        let needed = if let Chart::Table(table) = &self.chart { table::width(table) } else { 0.0 };
        let mut scene = Scene::new(needed.ceil().max(width.into()));
        scene.paragraph(Label::new(&self.title).title());
        if !self.subtitle.is_empty() {
            scene.paragraph(Label::new(&self.subtitle).coloured(MUTED));
        }
        if self.quick {
            scene.paragraph(Label::new(&format!("From a {QUICK}.")).bold());
        }
        scene.bottom += LINE / 2.0;
        match &self.chart {
            Chart::Ratios { labels, panels, means } => rows::ratios(&mut scene, labels, panels, *means),
            Chart::Stacks { parts, unit, stacks } => rows::stacks(&mut scene, parts, *unit, stacks),
            Chart::Waterfall(stages) => rows::waterfall(&mut scene, stages),
            Chart::Planes { legend, planes } => plane::planes(&mut scene, legend, planes),
            Chart::Table(table) => table::draw(&mut scene, table),
        }
        if let Some(footnote) = &self.footnote {
            scene.bottom += LINE / 2.0;
            scene.paragraph(Label::new(footnote).coloured(MUTED));
        }
        scene.bottom += MARGIN;
        scene
    }
}
