//! An axis: where a value lies, and which ticks have room for their labels.

use itertools::Itertools;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use super::scene::{Label, Scene};
use super::style::{GAP, GRID, LINE, MUTED};
use crate::Unit;
use crate::text::{number, times};

/// What an axis measures.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    /// Logarithmic, with a line at 1.
    Ratio,
    /// Logarithmic where the values are positive and far apart, and else linear from zero.
    Amount(Unit),
    /// Logarithmic, over just the values, which are positive.
    Logarithmic(Unit),
    /// Linear from zero.
    Length(Unit),
}

impl Scale {
    pub(super) fn show(self, value: f64) -> String {
        match self {
            Self::Ratio => times(value),
            Self::Amount(unit) | Self::Logarithmic(unit) | Self::Length(unit) => unit.show(value),
        }
    }
}

/// The least factor between the ends of a logarithmic axis of amounts.
const WIDE_SPREAD: f64 = 25.0;
/// The least that an axis of ratios reaches to each side of 1, so that noise does not look large.
const LEAST_RATIO_REACH: f64 = 1.1;

pub(super) struct Axis {
    scale: Scale,
    logarithmic: bool,
    low: f64,
    high: f64,
    /// The pixels of `low` and `high`.
    ends: (f64, f64),
}

impl Axis {
    pub fn new(scale: Scale, values: impl Iterator<Item = f64>, ends: (f64, f64)) -> Self {
        let (least, most) = values.minmax().into_option().unwrap_or((1.0, 1.0));
        let (low, high, logarithmic) = match scale {
            Scale::Ratio => (least.min(1.0 / LEAST_RATIO_REACH), most.max(LEAST_RATIO_REACH), true),
            Scale::Amount(_) if least > 0.0 && most / least >= WIDE_SPREAD => (least, most, true),
            Scale::Amount(_) => (0.0, most.max(1.0) * 1.05, false),
            Scale::Logarithmic(_) => (least / LEAST_RATIO_REACH, most * LEAST_RATIO_REACH, true),
            Scale::Length(_) => (0.0, most.max(1.0), false),
        };
        let padding = if logarithmic { ((high.ln() - low.ln()) * 0.06).exp().min(2.0) } else { 1.0 };
        Self { scale, logarithmic, low: low / padding, high: high * padding, ends }
    }

    /// The pixel of a value. One beyond the axis stays at its end.
    pub fn place(&self, value: f64) -> f64 {
        let stretched = |value: f64| if self.logarithmic { value.ln() } else { value };
        let (low, high) = (stretched(self.low), stretched(self.high));
        let share = (stretched(value.clamp(self.low, self.high)) - low) / (high - low);
        self.ends.0 + share * (self.ends.1 - self.ends.0)
    }

    /// Draws grid lines from `top` to `bottom`, with their labels at each of the `heights`.
    pub fn draw_across(&self, scene: &mut Scene, top: f64, bottom: f64, heights: &[f64]) {
        for tick in self.ticks(|label| label.width() + GAP) {
            let (x, label) = (self.place(tick), self.label(tick));
            let half = label.width() / 2.0;
            if is_one(tick) || (x - half >= self.ends.0 - 1.5 * GAP && x + half <= self.ends.1 + 1.25 * GAP) {
                scene.line([(x, top), (x, bottom)], self.grid_colour(tick), 1.0);
                heights.iter().for_each(|&y| scene.text((x, y), HPos::Center, label.clone()));
            }
        }
    }

    /// Draws grid lines from `left` to `right`, with their labels on the left.
    pub fn draw_upward(&self, scene: &mut Scene, left: f64, right: f64) {
        for tick in self.ticks(|_| 1.5 * LINE) {
            let y = self.place(tick);
            scene.line([(left, y), (right, y)], self.grid_colour(tick), 1.0);
            scene.text((left - GAP / 2.0, y), HPos::Right, self.label(tick));
        }
    }

    fn grid_colour(&self, tick: f64) -> RGBColor {
        if self.scale == Scale::Ratio && is_one(tick) { MUTED } else { GRID }
    }

    fn label(&self, tick: f64) -> Label {
        let text = match self.scale {
            Scale::Ratio => number(tick) + "×",
            Scale::Amount(unit) | Scale::Logarithmic(unit) | Scale::Length(unit) => unit.show_round(tick),
        };
        Label::new(&text).coloured(MUTED)
    }

    /// The finest set of round values whose labels, each taking `room`, do not touch.
    fn ticks(&self, room: impl Fn(&Label) -> f64) -> Vec<f64> {
        let are_apart = |(&a, &b): (&f64, &f64)| {
            (self.place(a) - self.place(b)).abs() >= (room(&self.label(a)) + room(&self.label(b))) / 2.0
        };
        let has_baseline = |ticks: &[f64]| self.scale != Scale::Ratio || ticks.iter().any(|&tick| is_one(tick));
        let is_usable = |ticks: &Vec<f64>| has_baseline(ticks) && ticks.iter().tuple_windows().all(are_apart);
        self.tick_choices().into_iter().find(is_usable).unwrap_or_else(|| vec![1f64.clamp(self.low, self.high)])
    }

    fn tick_choices(&self) -> Vec<Vec<f64>> {
        let mut choices = Vec::new();
        if !self.logarithmic || self.high / self.low < 4.0 {
            let range = RangedCoordf64::from(self.low..self.high);
            choices.extend([10, 6, 4, 2].map(|most: usize| range.key_points(most)));
        }
        if self.logarithmic {
            let decades = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
            let patterns: [(&[f64], i32); 7] = [
                (&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], 1),
                (&[1.0, 2.0, 5.0], 1),
                (&[1.0, 3.0], 1),
                (&[1.0], 1),
                (&[1.0], 2),
                (&[1.0], 3),
                (&[1.0], 6),
            ];
            choices.extend(patterns.map(|(multiples, stride)| {
                let pairs = decades.clone().filter(|decade| decade % stride == 0).cartesian_product(multiples);
                let ticks = pairs.map(|(decade, multiple)| multiple * 10f64.powi(decade));
                ticks.filter(|tick| (self.low..=self.high).contains(tick)).collect()
            }));
        }
        if self.scale == Scale::Amount(Unit::Count) {
            choices.iter_mut().for_each(|ticks| ticks.retain(|tick| (tick - tick.round()).abs() < 1e-9));
        }
        choices
    }
}

/// What an axis must cover for a value. A wild interval is cut, so that it does not squeeze all else.
pub(super) fn reach(value: f64, interval: Option<(f64, f64)>) -> [f64; 2] {
    interval.map_or([value; 2], |(low, high)| [low.max(value / 2.0), high.min(value * 2.0)])
}

fn is_one(tick: f64) -> bool {
    (tick - 1.0).abs() < 1e-9
}
