//! A picture as a list of shapes, built from the top down, and its painting as PNG by plotters.

use std::sync::Once;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontStyle, register_font};
use unicode_width::UnicodeWidthChar;

use super::Series;
use super::style::{GAP, INK, LINE, MARGIN, PAPER};
use crate::text::{NOT_AHEAD_OF_TIME, plain, words};

/// Device pixels to a CSS pixel in a PNG.
const PNG_SCALE: f64 = 2.0;
/// plotters sets text on a bitmap this much above the middle that it is given.
const PNG_TEXT_DROP: f64 = 2.5;
const IN_MEMORY: &str = "painting in memory cannot fail";
/// What a browser draws. Text is measured in DejaVu Sans, which is wider, so a label that fits here fits there.
pub(super) const FAMILY: &str = "Helvetica, Arial, sans-serif";

pub(super) type Position = (f64, f64);

pub(super) struct Scene {
    pub width: f64,
    /// Where the next thing goes.
    pub bottom: f64,
    pub shapes: Vec<Shape>,
}

pub(super) enum Shape {
    Line(Vec<Position>, RGBColor, f64),
    Area(Vec<Position>, RGBColor),
    Text(Position, HPos, Label),
    Group(Group, Vec<Shape>),
}

/// What some shapes stand for.
pub(super) struct Group {
    pub strategy: Option<String>,
    pub tip: Option<String>,
}

impl Group {
    pub fn of(series: &Series) -> Self {
        Self { strategy: series.strategy.clone(), tip: None }
    }

    pub fn tip(text: String) -> Self {
        Self { strategy: None, tip: Some(text) }
    }
}

#[derive(Clone)]
pub(super) struct Label {
    pub text: String,
    pub size: f64,
    pub style: FontStyle,
    pub colour: RGBColor,
    /// The strategy that it names, if it is to go when that is hidden.
    pub strategy: Option<String>,
}

impl Label {
    pub fn new(text: &str) -> Self {
        Self { text: plain(text).replace('`', ""), size: 15.0, style: FontStyle::Normal, colour: INK, strategy: None }
    }

    pub fn of(series: &Series) -> Self {
        Self { strategy: series.strategy.clone(), ..Self::new(&series.name) }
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
        Self { text, strategy: self.strategy.clone(), ..*self }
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

    /// Broken into parts that fit, after a sign where there is one, and else anywhere.
    fn broken(self, room: f64) -> Vec<Self> {
        if self.width() <= room {
            return vec![self];
        }
        let fitting = |part: &str| match self.with_text(part.into()) {
            whole if whole.width() <= room => vec![whole],
            _ => part.chars().map(|character| self.with_text(character.into())).collect(),
        };
        self.joined(self.text.split_inclusive(['_', ':', '+', '=', '/', '-']).flat_map(fitting), "", room)
    }

    /// Broken into lines that fit.
    pub fn wrapped(&self, room: f64) -> Vec<Self> {
        if self.width() <= room {
            return vec![self.clone()];
        }
        self.joined(words(&self.text).flat_map(|word| self.with_text(word).broken(room)), " ", room)
    }

    fn joined(&self, words: impl Iterator<Item = Self>, separator: &str, room: f64) -> Vec<Self> {
        let lines = words.map(|word| word.text).coalesce(|line, word| {
            let joined = self.with_text(format!("{line}{separator}{word}"));
            if joined.width() <= room { Ok(joined.text) } else { Err((line, word)) }
        });
        lines.map(|line| self.with_text(line)).collect()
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

    /// The position is that of the first line.
    pub fn lines(&mut self, (x, y): Position, anchor: HPos, lines: Vec<Label>) {
        for (number, line) in lines.into_iter().enumerate() {
            self.text((x, y + number as f64 * LINE), anchor, line);
        }
    }

    /// Makes a group of all that `draw` adds.
    pub fn group(&mut self, group: Group, draw: impl FnOnce(&mut Self)) {
        let start = self.shapes.len();
        draw(self);
        let shapes = self.shapes.split_off(start);
        self.shapes.push(Shape::Group(group, shapes));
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

    /// Flows the names across the page. `symbol` draws what stands before the name of that number.
    pub fn legend(&mut self, names: Vec<(String, Group)>, symbol: impl Fn(&mut Self, usize, Position)) {
        let (mut left, mut height) = (MARGIN, 0.0);
        for (number, (name, group)) in names.into_iter().enumerate() {
            let lines = Label::new(&name).wrapped(self.room() - 2.0 * GAP);
            let width = if let [only] = &lines[..] { 2.0 * GAP + only.width() } else { self.room() };
            if left + width > self.width - MARGIN {
                left = MARGIN;
                self.bottom += height;
            }
            height = lines.len() as f64 * LINE;
            let y = self.bottom + LINE / 2.0;
            self.group(group, |scene| {
                scene.lines((left + 2.0 * GAP, y), HPos::Left, lines);
                symbol(scene, number, (left + 5.0, y));
            });
            left += width + 1.5 * GAP;
        }
        if height > 0.0 {
            self.bottom += height + GAP;
        }
    }

    pub fn legend_of_series<'a>(&mut self, all: impl Iterator<Item = &'a Series>) {
        let all = all.collect_vec();
        let name =
            |it: &Series| if it.just_in_time { format!("{}, {NOT_AHEAD_OF_TIME}", it.name) } else { it.name.clone() };
        let names = all.iter().map(|series| (name(series), Group::of(series))).collect();
        self.legend(names, |scene, number, place| scene.marker(place, all[number]));
    }

    pub fn png(&self) -> Vec<u8> {
        let (width, height) = self.size(PNG_SCALE);
        let mut pixels = vec![0; width as usize * height as usize * 3];
        let area = BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area();
        area.fill(&PAPER).expect(IN_MEMORY);
        paint(&area, &self.shapes);
        area.present().expect(IN_MEMORY);
        drop(area);
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
        written.expect("the pixels fill the picture");
        file
    }

    pub fn size(&self, scale: f64) -> (u32, u32) {
        ((self.width * scale) as u32, (self.bottom * scale) as u32)
    }
}

fn paint(area: &DrawingArea<BitMapBackend, Shift>, shapes: &[Shape]) {
    let pixel = |&(x, y): &Position| ((x * PNG_SCALE).round() as i32, (y * PNG_SCALE).round() as i32);
    let pixels = |points: &[Position]| points.iter().map(pixel).dedup().collect_vec();
    for shape in shapes {
        match shape {
            Shape::Line(points, colour, width) => {
                let stroke = colour.stroke_width((width * PNG_SCALE) as u32);
                area.draw(&PathElement::new(pixels(points), stroke)).expect(IN_MEMORY);
            }
            Shape::Area(corners, colour) => area.draw(&Polygon::new(pixels(corners), colour)).expect(IN_MEMORY),
            Shape::Text((x, y), anchor, label) => {
                let style = label.font(PNG_SCALE).color(&label.colour).pos(Pos::new(*anchor, VPos::Center));
                area.draw_text(&label.text, &style, pixel(&(*x, y + PNG_TEXT_DROP))).expect(IN_MEMORY);
            }
            Shape::Group(_, shapes) => paint(area, shapes),
        }
    }
}
