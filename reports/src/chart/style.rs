//! Colours and measures. The page's style sheet swaps the neutral colours by value for its dark theme.

use plotters::style::RGBColor;

pub(super) const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub(super) const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub(super) const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub(super) const GRID: RGBColor = RGBColor(0xDD, 0xE1, 0xE6);
pub(super) const BAND: RGBColor = RGBColor(0xF4, 0xF6, 0xF8);
const PALE: RGBColor = RGBColor(0xA8, 0xAE, 0xB6);

/// Okabe and Ito's colours for colour-blind readers, and then some of Paul Tol's.
const STRATEGY_COLOURS: [RGBColor; 11] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x88, 0x88, 0x88),
    RGBColor(0xAA, 0x44, 0x99),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0x44, 0xAA, 0x99),
    RGBColor(0xCC, 0x66, 0x77),
];

/// For the parts of a whole: hues that no strategy has, with neighbours told apart by lightness.
pub(super) const PART_COLOURS: [RGBColor; 8] = [
    RGBColor(0x4B, 0x3A, 0x8F),
    RGBColor(0xC9, 0xBF, 0xF0),
    RGBColor(0x7C, 0x68, 0xC9),
    RGBColor(0xD9, 0xD2, 0xC0),
    RGBColor(0x6B, 0x62, 0x50),
    RGBColor(0xA3, 0x93, 0xE0),
    RGBColor(0xA8, 0x9D, 0x82),
    RGBColor(0xC4, 0xC8, 0xCE),
];

pub(super) const MARGIN: f64 = 12.0;
pub(super) const GAP: f64 = 8.0;
/// The height of a line of text.
pub(super) const LINE: f64 = 17.0;

/// A strategy as every chart shows it.
#[derive(Clone, PartialEq)]
pub(crate) struct Series {
    /// Its name in the results.
    pub strategy: Option<String>,
    /// What the chart calls it.
    pub name: String,
    /// Decides its colour and its marker. Without one it is a small, pale mark.
    pub index: Option<usize>,
    /// Its marker is hollow.
    pub just_in_time: bool,
}

impl Series {
    /// For the many points that others are to stand out from.
    pub fn background(name: &str) -> Series {
        Series { strategy: None, name: name.into(), index: None, just_in_time: false }
    }

    pub(super) fn colour(&self) -> RGBColor {
        self.index.map_or(PALE, |index| STRATEGY_COLOURS[index % STRATEGY_COLOURS.len()])
    }

    /// The corners of its marker, around the origin.
    pub(super) fn outline(&self) -> &'static [(f64, f64)] {
        const OUTLINES: [&[(f64, f64)]; 4] = [
            &[(-4.0, -4.0), (4.0, -4.0), (4.0, 4.0), (-4.0, 4.0)],
            &[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)],
            &[(0.0, -5.0), (5.0, 4.0), (-5.0, 4.0)],
            &[(0.0, 5.0), (5.0, -4.0), (-5.0, -4.0)],
        ];
        const SMALL: &[(f64, f64)] = &[(-2.0, -2.0), (2.0, -2.0), (2.0, 2.0), (-2.0, 2.0)];
        self.index.map_or(SMALL, |index| OUTLINES[index % OUTLINES.len()])
    }
}
