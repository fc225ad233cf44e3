//! A picture as a list of shapes, built from the top down, and its painting by plotters.

use std::sync::Once;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontStyle, register_font};
use unicode_width::UnicodeWidthChar;

use super::Series;
use super::style::{GAP, INK, LINE, MARGIN, PAPER};
use crate::text::{NOT_AHEAD_OF_TIME, plain};

/// Device pixels to a CSS pixel in a PNG.
const PNG_SCALE: f64 = 2.0;
/// plotters sets text on a bitmap this much above the middle that it is given.
const PNG_TEXT_DROP: f64 = 2.5;
/// What a browser draws. Text is measured in DejaVu Sans, which is wider, so a label that fits here fits there.
const FAMILY: &str = "Helvetica, Arial, sans-serif";

pub(super) type Position = (f64, f64);

pub(super) struct Scene {
    pub width: f64,
    /// Where the next thing goes.
    pub bottom: f64,
    shapes: Vec<Shape>,
}

enum Shape {
    Line(Vec<Position>, RGBColor, f64),
    Area(Vec<Position>, RGBColor),
    Text(Position, HPos, Label),
}

#[derive(Clone)]
pub(super) struct Label {
    text: String,
    size: f64,
    style: FontStyle,
    colour: RGBColor,
}

impl Label {
    pub fn new(text: &str) -> Self {
        Self { text: plain(text), size: 15.0, style: FontStyle::Normal, colour: INK }
    }

    pub fn bold(self) -> Self {
        Self { style: FontStyle::Bold, ..self }
    }

    pub fn title(self) -> Self {
        Self { size: 18.0, ..self.bold() }
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    fn with_text(&self, text: String) -> Self {
        Self { text, ..*self }
    }

    fn font(&self, scale: f64) -> FontDesc<'static> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            for (style, bytes) in
                [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
            {
                assert!(register_font(FAMILY, style, bytes).is_ok(), "the embedded font is valid");
            }
        });
        FontDesc::new(FontFamily::Name(FAMILY), self.size * scale, self.style)
    }

    pub fn width(&self) -> f64 {
        let (width, _) = self.font(1.0).box_size(&self.text).expect("the font is registered");
        // The font lacks East Asian characters, and its stand-in for them is half as wide as they are.
        let wide_characters = self.text.chars().filter(|character| character.width() == Some(2)).count();
        f64::from(width) + wide_characters as f64 * self.size / 2.0
    }

    /// Cut in the middle to fit, since long names tend to differ at either end.
    pub fn shortened(self, room: f64) -> Self {
        if self.width() <= room {
            return self;
        }
        let characters = self.text.chars().collect_vec();
        let keeping = |count: usize| {
            let (start, end) = (&characters[..count.div_ceil(2)], &characters[characters.len() - count / 2..]);
            self.with_text(start.iter().chain(&['…']).chain(end).collect())
        };
        let counts = (1..characters.len().min(room as usize)).collect_vec();
        keeping(counts.partition_point(|&count| keeping(count).width() <= room))
    }

    /// Broken at spaces into lines that fit.
    pub fn wrapped(&self, room: f64) -> Vec<Self> {
        let words = self.text.split(' ').map(|word| self.with_text(word.into()).shortened(room));
        let lines = words.coalesce(|line, word| {
            let joined = self.with_text(format!("{} {}", line.text, word.text));
            if joined.width() <= room { Ok(joined) } else { Err((line, word)) }
        });
        lines.collect()
    }
}

impl Scene {
    pub fn new(width: f64) -> Self {
        Self { width, bottom: MARGIN, shapes: Vec::new() }
    }

    /// The width between the margins.
    pub fn room(&self) -> f64 {
        self.width - 2.0 * MARGIN
    }

    pub fn line(&mut self, points: impl Into<Vec<Position>>, colour: RGBColor, width: f64) {
        self.shapes.push(Shape::Line(points.into(), colour, width));
    }

    pub fn rectangle(&mut self, (left, top): Position, (right, bottom): Position, colour: RGBColor) {
        self.shapes.push(Shape::Area(vec![(left, top), (right, top), (right, bottom), (left, bottom)], colour));
    }

    /// The label is centred on the position's height.
    pub fn text(&mut self, at: Position, anchor: HPos, label: Label) {
        self.shapes.push(Shape::Text(at, anchor, label));
    }

    pub fn marker(&mut self, (x, y): Position, series: &Series) {
        let corners = |scale: f64| {
            series.outline().iter().map(|(dx, dy)| (x.round() + dx * scale, y.round() + dy * scale)).collect()
        };
        self.shapes.push(Shape::Area(corners(1.0), series.colour()));
        if series.just_in_time {
            self.shapes.push(Shape::Area(corners(0.55), PAPER));
        }
    }

    pub fn paragraph(&mut self, label: Label) {
        for line in label.wrapped(self.room()) {
            let height = line.size + 2.0;
            self.text((MARGIN, self.bottom + height / 2.0), HPos::Left, line);
            self.bottom += height;
        }
        self.bottom += 2.0;
    }

    /// Flows the names across the page, and returns the place of each one's symbol.
    pub fn legend(&mut self, names: impl Iterator<Item = String>) -> Vec<Position> {
        let mut left = MARGIN;
        let place = |name: String| {
            let label = Label::new(&name).shortened(self.room() - 2.0 * GAP);
            let width = 2.0 * GAP + label.width();
            if left + width > self.width - MARGIN {
                left = MARGIN;
                self.bottom += LINE;
            }
            let (x, y) = (left, self.bottom + LINE / 2.0);
            self.text((x + 2.0 * GAP, y), HPos::Left, label);
            left += width + 1.5 * GAP;
            (x + 5.0, y)
        };
        let places: Vec<_> = names.map(place).collect();
        if !places.is_empty() {
            self.bottom += LINE + GAP;
        }
        places
    }

    pub fn legend_of_series<'a>(&mut self, all: impl Iterator<Item = &'a Series> + Clone) {
        let name =
            |it: &Series| if it.just_in_time { format!("{} ({NOT_AHEAD_OF_TIME})", it.name) } else { it.name.clone() };
        for (place, series) in self.legend(all.clone().map(name)).into_iter().zip(all) {
            self.marker(place, series);
        }
    }

    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.paint(SVGBackend::with_string(&mut svg, self.size(1.0)).into_drawing_area(), 1.0, 0.0);
        // plotters spells out a default and the font on every element, which doubles the file.
        let font = format!(" font-family=\"{FAMILY}\"");
        svg.replace(" opacity=\"1\"", "").replace(&font, "").replacen("<svg", &format!("<svg{font}"), 1)
    }

    pub fn png(&self) -> Vec<u8> {
        let (width, height) = self.size(PNG_SCALE);
        let mut pixels = vec![0; width as usize * height as usize * 3];
        self.paint(
            BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(),
            PNG_SCALE,
            PNG_TEXT_DROP,
        );
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
        written.expect("the pixels fill the picture");
        file
    }

    fn size(&self, scale: f64) -> (u32, u32) {
        ((self.width * scale) as u32, (self.bottom * scale) as u32)
    }

    fn paint<Backend: DrawingBackend>(&self, area: DrawingArea<Backend, Shift>, scale: f64, text_drop: f64) {
        let pixel = |&(x, y): &Position| ((x * scale).round() as i32, (y * scale).round() as i32);
        let pixels = |points: &[Position]| points.iter().map(pixel).dedup().collect_vec();
        let paint = |shape: &Shape| match shape {
            Shape::Line(points, colour, width) => {
                area.draw(&PathElement::new(pixels(points), colour.stroke_width((width * scale) as u32)))
            }
            Shape::Area(corners, colour) => area.draw(&Polygon::new(pixels(corners), colour)),
            Shape::Text(at, anchor, label) => {
                let style = label.font(scale).color(&label.colour).pos(Pos::new(*anchor, VPos::Center));
                area.draw_text(&label.text, &style, pixel(&(at.0, at.1 + text_drop)))
            }
        };
        let painted = area.fill(&PAPER).and_then(|()| self.shapes.iter().try_for_each(paint));
        painted.and_then(|()| area.present()).expect("painting in memory cannot fail");
    }
}
