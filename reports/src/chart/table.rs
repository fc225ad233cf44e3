//! A table as a picture, for a post that takes no other.

use itertools::Itertools;
use plotters::style::text_anchor::HPos;

use super::scene::{Label, Scene};
use super::style::{BAND, GAP, LINE, MARGIN, MUTED};
use crate::document::{Entry, Table};

const WIDEST_WORDS: f64 = 330.0;
const WIDEST_NUMBERS: f64 = 130.0;

/// The lines of each entry of a row.
type Row = Vec<Vec<Label>>;

/// The width of the picture, with its margins.
pub(super) fn width(table: &Table) -> f64 {
    column_widths(&rows(table)).iter().sum::<f64>() + 2.0 * MARGIN
}

pub(super) fn draw(scene: &mut Scene, table: &Table) {
    let rows = rows(table);
    let widths = column_widths(&rows);
    let stretch = scene.room() / widths.iter().sum::<f64>();
    for (index, row) in rows.into_iter().enumerate() {
        let top = scene.bottom;
        scene.bottom += row.iter().map(Vec::len).max().unwrap_or(1) as f64 * LINE + GAP;
        let (right, bottom) = (scene.width - MARGIN, scene.bottom);
        if index % 2 == 1 {
            scene.rectangle((MARGIN, top), (right, bottom), BAND);
        }
        if index == 1 || index == 1 + table.rows.len() {
            scene.line([(MARGIN, top), (right, top)], MUTED, 1.0);
        }
        let mut left = MARGIN;
        for (column, (lines, width)) in row.into_iter().zip(&widths).enumerate() {
            let width = width * stretch;
            let (x, anchor) =
                if column < table.word_columns { (left + GAP, HPos::Left) } else { (left + width - GAP, HPos::Right) };
            scene.lines((x, top + (GAP + LINE) / 2.0), anchor, lines);
            left += width;
        }
    }
    scene.bottom += GAP;
}

fn rows(table: &Table) -> Vec<Row> {
    let room = |column| if column < table.word_columns { WIDEST_WORDS } else { WIDEST_NUMBERS };
    let head = table.head.iter().enumerate().map(|(column, text)| Label::new(text).bold().wrapped(room(column)));
    let lines = |(column, entry): (usize, &Entry)| {
        let note = entry.note.iter().flat_map(|note| Label::new(note).coloured(MUTED).wrapped(room(column)));
        Label::new(&entry.marked()).wrapped(room(column)).into_iter().chain(note).collect()
    };
    let body = table.rows.iter().chain(&table.foot).map(|row| row.iter().enumerate().map(lines).collect());
    [head.collect()].into_iter().chain(body).collect()
}

fn column_widths(rows: &[Row]) -> Vec<f64> {
    let widest = |column: usize| rows.iter().flat_map(|row| &row[column]).map(Label::width).fold(0.0, f64::max);
    (0..rows[0].len()).map(|column| widest(column) + 2.0 * GAP).collect_vec()
}
