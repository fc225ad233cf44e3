//! Figures. A chart lays itself out as a [`Scene`] of a given width, which plotters paints as SVG or PNG.
//!
//! Invariant: what has no number is written as a word, and never drawn as zero.

mod axis;
mod plane;
mod rows;
mod scene;
mod style;

pub(crate) use axis::Scale;
pub(crate) use plane::{Curve, Plane, Point};
pub(crate) use rows::{Mark, Panel, Stack, Stage};
pub(crate) use style::Series;

use crate::Unit;
use crate::text::QUICK;
use scene::{Label, Scene};
use style::{LINE, MARGIN, MUTED};

/// The widths in CSS pixels that a figure is laid out for: a page, and a phone.
pub(crate) const WIDE: u32 = 900;
pub(crate) const NARROW: u32 = 360;

/// A chart with all the words that it needs to be pasted on its own.
pub(crate) struct Figure {
    /// The stem of its files. It never holds a user's text.
    pub name: String,
    pub title: String,
    /// What the axes and the marks mean.
    pub subtitle: String,
    pub quick: bool,
    pub chart: Chart,
}

pub(crate) enum Chart {
    /// A row for each label, and a panel of ratios for each strategy. The last rows are `means`.
    Ratios { labels: Vec<String>, panels: Vec<Panel>, means: usize },
    /// A bar for each stack, made of the named parts.
    Stacks { parts: Vec<&'static str>, unit: Unit, stacks: Vec<Stack> },
    /// The steps, and then their total.
    Waterfall(Vec<Stage>),
    /// Plots of one quantity against another, which share a legend.
    Planes { legend: Vec<Series>, planes: Vec<Plane> },
}

impl Figure {
    pub fn svg(&self, width: u32) -> String {
        self.scene(width).svg()
    }

    pub fn png(&self) -> Vec<u8> {
        self.scene(WIDE).png()
    }

    fn scene(&self, width: u32) -> Scene {
        let mut scene = Scene::new(width.into());
        scene.paragraph(Label::new(&self.title).title());
        scene.paragraph(Label::new(&self.subtitle).coloured(MUTED));
        if self.quick {
            scene.paragraph(Label::new(&format!("From a {QUICK}.")).bold());
        }
        scene.bottom += LINE / 2.0;
        match &self.chart {
            Chart::Ratios { labels, panels, means } => rows::ratios(&mut scene, labels, panels, *means),
            Chart::Stacks { parts, unit, stacks } => rows::stacks(&mut scene, parts, *unit, stacks),
            Chart::Waterfall(stages) => rows::waterfall(&mut scene, stages),
            Chart::Planes { legend, planes } => plane::planes(&mut scene, legend, planes),
        }
        scene.bottom += MARGIN;
        scene
    }
}
