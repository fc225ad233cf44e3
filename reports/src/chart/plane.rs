//! Charts of one quantity against another: scattered points with their names, and curves.

use itertools::Itertools;
use plotters::style::text_anchor::HPos;

use super::Series;
use super::axis::{Axis, Scale, reach};
use super::scene::{Group, Label, Position, Scene};
use super::style::{GAP, INK, LINE, MARGIN, MUTED, PAPER};

const LEAST_WIDTH: f64 = 270.0;
/// A plane with more gets the whole width.
const CURVES_SIDE_BY_SIDE: usize = 20;
/// The room for the labels of the upright axis.
const TICK_WIDTH: f64 = 54.0;

#[derive(PartialEq)]
pub(crate) struct Plane {
    /// What each axis measures, and its title.
    pub x: (Scale, String),
    pub y: (Scale, String),
    pub curves: Vec<Curve>,
    /// Whether to draw the line on which both quantities are equal.
    pub diagonal: bool,
}

#[derive(PartialEq)]
pub(crate) struct Curve {
    pub series: Series,
    /// A line joins neighbours, and `None` breaks it.
    pub points: Vec<Option<Point>>,
}

#[derive(PartialEq)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    pub y_interval: Option<(f64, f64)>,
    /// What it is of, where its curve does not say.
    pub name: Option<String>,
    /// Whether the name is written beside it, if there is room, and not only in its tooltip.
    pub shows_name: bool,
}

pub(super) fn planes(scene: &mut Scene, legend: &[Series], planes: &[Plane]) {
    scene.legend_of_series(legend.iter());
    let is_crowded = planes.iter().any(|plane| plane.curves.len() > CURVES_SIDE_BY_SIDE);
    let per_row = if is_crowded { 1 } else { ((scene.room() / LEAST_WIDTH) as usize).min(planes.len()).max(1) };
    let width = scene.room() / per_row as f64;
    let height = (width * 0.66).min(if is_crowded { 420.0 } else { 280.0 }) + 3.6 * LINE;
    for row in planes.chunks(per_row) {
        let top = scene.bottom;
        for (column, plane) in row.iter().enumerate() {
            let left = MARGIN + column as f64 * width;
            plane.draw(scene, Area { left, top, right: left + width - GAP, bottom: top + height });
        }
        scene.bottom += height;
    }
}

#[derive(Clone, Copy)]
struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Area {
    fn around((x, y): Position, width: f64, height: f64) -> Self {
        Self { left: x - width / 2.0, top: y - height / 2.0, right: x + width / 2.0, bottom: y + height / 2.0 }
    }

    fn touches(&self, other: &Area) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    fn holds(&self, other: &Area) -> bool {
        self.left <= other.left && other.right <= self.right && self.top <= other.top && other.bottom <= self.bottom
    }

    fn nearest(&self, (x, y): Position) -> Position {
        (x.clamp(self.left, self.right), y.clamp(self.top, self.bottom))
    }
}

impl Plane {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.curves.iter().flat_map(|curve| &curve.points).flatten()
    }

    fn draw(&self, scene: &mut Scene, whole: Area) {
        let title = |text: String| Label::new(&text).wrapped(whole.right - whole.left);
        let (above, below) = (title(format!("↑ {}", self.y.1)), title(format!("{} →", self.x.1)));
        let top = whole.top + (above.len() as f64 + 0.5) * LINE;
        let bottom = whole.bottom - (below.len() as f64 + 1.4) * LINE;
        let plot = Area { left: whole.left + TICK_WIDTH, top, right: whole.right, bottom };
        scene.lines((whole.left, whole.top + LINE / 2.0), HPos::Left, above);
        scene.lines((whole.right, bottom + 1.9 * LINE), HPos::Right, below);

        // With a diagonal both axes cover the same values, so that it runs from corner to corner.
        let xs = || self.points().map(|point| point.x);
        let ys = || self.points().flat_map(|point| reach(point.y, point.y_interval));
        let x_axis = Axis::new(self.x.0, xs().chain(ys().filter(|_| self.diagonal)), (plot.left, plot.right));
        let y_axis = Axis::new(self.y.0, ys().chain(xs().filter(|_| self.diagonal)), (plot.bottom, plot.top));
        x_axis.draw_across(scene, plot.top, plot.bottom, &[plot.bottom + 0.9 * LINE]);
        y_axis.draw_upward(scene, plot.left, plot.right);
        if self.diagonal {
            scene.line([(plot.left, plot.bottom), (plot.right, plot.top)], MUTED, 1.0);
        }

        let place = |point: &Point| (x_axis.place(point.x), y_axis.place(point.y));
        for curve in &self.curves {
            scene.group(Group::of(&curve.series), |scene| {
                for (from, to) in curve.points.iter().tuple_windows() {
                    if let (Some(from), Some(to)) = (from, to) {
                        scene.line([place(from), place(to)], curve.series.colour(), 2.0);
                    }
                }
                for point in curve.points.iter().flatten() {
                    if let Some(ends) = point.y_interval.map(<[f64; 2]>::from) {
                        scene.line(ends.map(|end| (place(point).0, y_axis.place(end))), INK, 1.0);
                    }
                    let tip = Group::tip(self.tip(point, &curve.series));
                    scene.group(tip, |scene| scene.marker(place(point), &curve.series));
                }
            });
        }
        let mut taken = self.points().map(|point| Area::around(place(point), 12.0, 12.0)).collect_vec();
        let (x, y) = (x_axis.place(1.0), y_axis.place(1.0));
        let mut lines = vec![Area { top: y, bottom: y, ..plot }, Area { left: x, right: x, ..plot }];
        lines.extend(self.points().filter_map(|point| {
            let ((low, high), x) = (point.y_interval?, place(point).0);
            Some(Area { left: x, right: x, top: y_axis.place(high), bottom: y_axis.place(low) })
        }));
        for curve in &self.curves {
            let named = curve.points.iter().flatten().filter(|point| point.shows_name);
            for (point, name) in named.filter_map(|point| Some((point, point.name.as_ref()?))) {
                let draw = |scene: &mut _| name_point(scene, place(point), Label::new(name), &plot, &lines, &mut taken);
                scene.group(Group::of(&curve.series), draw);
            }
        }
    }

    fn tip(&self, point: &Point, series: &Series) -> String {
        let name = point.name.iter().filter(|name| !series.name.starts_with(*name)).chain([&series.name]).join(", ");
        let (x, y) = (self.x.0.show(point.x), self.y.0.show(point.y));
        let interval = point.y_interval.map(|(low, high)| format!(" ({}–{})", self.y.0.show(low), self.y.0.show(high)));
        format!("{name}. {}: {y}{}; {}: {x}", self.y.1, interval.unwrap_or_default(), self.x.1)
    }
}

/// Writes a name in the nearest free place, with a line to its point if that is not right beside it.
/// Where it cannot keep off the `lines`, it covers them, so that it does not look struck out.
fn name_point(scene: &mut Scene, (x, y): Position, label: Label, plot: &Area, lines: &[Area], taken: &mut Vec<Area>) {
    const DIRECTIONS: [Position; 8] =
        [(1.0, 0.0), (-1.0, 0.0), (1.0, -1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (0.0, -1.0), (0.0, 1.0)];
    let width = label.width();
    let places = [GAP, 2.5 * GAP, 4.0 * GAP].into_iter().cartesian_product(DIRECTIONS).map(|(distance, (dx, dy))| {
        let centre =
            (x + dx * (distance + width / 2.0), y + dy * (distance + if dx == 0.0 { LINE / 2.0 } else { 2.0 }));
        (distance, dx, centre.1, Area::around(centre, width, LINE))
    });
    let is_free = |area: &Area| plot.holds(area) && !taken.iter().any(|other| other.touches(area));
    let is_crossed = |area: &Area| lines.iter().any(|line| line.touches(area));
    let best = places.filter(|(.., area)| is_free(area)).min_by_key(|(.., area)| is_crossed(area));
    let Some((distance, side, height, area)) = best else { return };
    if is_crossed(&area) {
        scene.rectangle((area.left, area.top), (area.right, area.bottom), PAPER);
    }
    if distance > GAP {
        let end = area.nearest((x, y));
        scene.line([Area::around((x, y), 8.0, 8.0).nearest(end), end], MUTED, 1.0);
    }
    match side {
        1.0 => scene.text((area.left, height), HPos::Left, label),
        -1.0 => scene.text((area.right, height), HPos::Right, label),
        _ => scene.text((x, height), HPos::Center, label),
    }
    taken.push(area);
}
