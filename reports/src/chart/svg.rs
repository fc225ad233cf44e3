//! A scene as SVG. Its groups carry tooltips, and name the strategy that they show, so that the page can hide them.

use itertools::Itertools;
use plotters::style::text_anchor::HPos;
use plotters::style::{FontStyle, RGBColor};

use super::scene::{FAMILY, Group, Position, Scene, Shape};
use super::style::PAPER;
use crate::text::plain;

/// A label's size is the height of its line, and a font's is this much less.
const LINE_PER_EM: f64 = 1.24;

pub(super) fn render(scene: &Scene) -> String {
    let (width, height) = scene.size(1.0);
    let opening = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"{FAMILY}\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n",
        hex(PAPER)
    );
    opening + &elements(&scene.shapes) + "</svg>\n"
}

fn elements(shapes: &[Shape]) -> String {
    shapes.iter().map(element).collect()
}

fn element(shape: &Shape) -> String {
    match shape {
        Shape::Line(corners, colour, width) => format!(
            "<polyline fill=\"none\" stroke=\"{}\" stroke-width=\"{width}\" points=\"{}\"/>\n",
            hex(*colour),
            points(corners)
        ),
        Shape::Area(corners, colour) => {
            format!("<polygon fill=\"{}\" points=\"{}\"/>\n", hex(*colour), points(corners))
        }
        Shape::Text((x, y), anchor, label) => {
            let anchor = match anchor {
                HPos::Left => "",
                HPos::Center => " text-anchor=\"middle\"",
                HPos::Right => " text-anchor=\"end\"",
            };
            let weight = if matches!(label.style, FontStyle::Bold) { " font-weight=\"bold\"" } else { "" };
            let (size, fill, text) = (label.size / LINE_PER_EM, hex(label.colour), escaped(&label.text));
            let place = format!("x=\"{x:.0}\" y=\"{y:.0}\" dy=\"0.5ex\"{anchor}");
            let strategy = attribute(label.strategy.as_deref());
            format!("<text {place}{strategy} font-size=\"{size:.1}\"{weight} fill=\"{fill}\">\n{text}\n</text>\n")
        }
        Shape::Group(Group { strategy, tip }, shapes) => {
            let strategy = attribute(strategy.as_deref());
            let title = tip.as_ref().map(|tip| format!("<title>{}</title>", escaped(tip)));
            format!("<g{}>{}\n{}</g>\n", strategy, title.unwrap_or_default(), elements(shapes))
        }
    }
}

fn attribute(strategy: Option<&str>) -> String {
    strategy.map(|it| format!(" data-strategy=\"{}\"", escaped(it))).unwrap_or_default()
}

fn points(corners: &[Position]) -> String {
    corners.iter().map(|(x, y)| format!("{x:.0},{y:.0}")).join(" ")
}

fn hex(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

fn escaped(text: &str) -> String {
    plain(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
