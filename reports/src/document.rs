//! A report before it has a format: sections of text, tables and figures.
//!
//! Invariant: every string here is plain text. Each output escapes it in its own way.

use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::chart::Figure;
use crate::stats::Ratio;
use crate::text::{interval, plain, times};
use crate::{Cell, Metric, Status, Unit};

pub(crate) const TITLE: &str = "What generics cost";

#[derive(Serialize)]
pub(crate) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub(crate) enum Block {
    /// What a reader must know before quoting anything.
    Notice(String),
    Heading(String),
    Text(String),
    List(Vec<String>),
    Table(Table),
    /// A table that is folded away where the format allows.
    Detail(Table),
    Figure(Figure),
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Table {
    pub caption: String,
    /// How many columns, from the left, hold words. The others hold numbers.
    pub word_columns: usize,
    pub head: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
    /// Rows that stay at the bottom when the table is sorted.
    pub foot: Vec<Vec<Entry>>,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Entry {
    pub text: String,
    /// Smaller text beside or below it, such as an interval.
    pub note: Option<String>,
    /// What it sorts by.
    pub key: Option<f64>,
}

/// Marks a ratio whose interval holds 1.
pub(crate) const UNDETECTED: &str = "≈";

impl Table {
    pub fn new(
        caption: impl Into<String>,
        words: &[&str],
        numbers: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let head = words.iter().map(|&word| word.to_owned()).chain(numbers.into_iter().map(Into::into)).collect();
        Self { caption: caption.into(), word_columns: words.len(), head, ..Self::default() }
    }

    /// A table without numbers.
    pub fn of_words(caption: impl Into<String>, words: &[&str]) -> Self {
        Self::new(caption, words, [""; 0])
    }

    pub fn push(&mut self, words: &[&str], numbers: impl IntoIterator<Item = Entry>) {
        self.rows.push(row(words, numbers));
    }

    pub fn push_foot(&mut self, words: &[&str], numbers: impl IntoIterator<Item = Entry>) {
        self.foot.push(row(words, numbers));
    }

    pub fn without_notes(mut self) -> Self {
        self.rows.iter_mut().chain(&mut self.foot).flatten().for_each(|entry| entry.note = None);
        self
    }

    /// The width of each column in characters, given that its heading may break between words.
    pub fn widths(&self) -> Vec<usize> {
        let width = |(column, head): (usize, &String)| {
            let entries = self.rows.iter().chain(&self.foot).map(|row| row[column].line().width());
            entries.chain(head.split(' ').map(str::width)).max().unwrap_or(0)
        };
        self.head.iter().enumerate().map(width).collect()
    }

    /// The table cut into ones that fit a page, each with all columns of words, and the widths of their columns.
    ///
    /// A column takes `gap` characters beyond its width. Words that do not fit are left to the caller to wrap.
    pub fn fitted(&self, page: usize, gap: usize) -> Vec<(Table, Vec<usize>)> {
        let mut widths = self.widths();
        let (words, count) = (self.word_columns, self.head.len());
        let room = |widths: &[usize]| widths.iter().map(|width| width + gap).sum::<usize>();
        widths.iter_mut().for_each(|width| *width = page.min(*width));
        let for_words = page - room(&widths[words..]).min(page * 3 / 4);
        while room(&widths[..words]) > for_words {
            let widest = widths[..words].iter().position_max().expect("only a column takes room");
            widths[widest] -= 1;
        }
        let for_numbers = page - room(&widths[..words]);
        widths[words..].iter_mut().for_each(|width| *width = (for_numbers - gap).min(*width));

        let mut runs: Vec<Range<usize>> = Vec::from([Range { start: words, end: words }]);
        for column in words..count {
            match runs.last_mut() {
                Some(run) if room(&widths[run.start..=column]) <= for_numbers => run.end += 1,
                _ => runs.push(column..column + 1),
            }
        }
        let part = |run: Range<usize>| {
            let rows = |rows: &[Vec<Entry>]| rows.iter().map(|row| columns(row, words, &run)).collect();
            let (caption, head) = (self.caption.clone(), columns(&self.head, words, &run));
            let mut widths = columns(&widths, words, &run);
            let spare = page - room(&widths);
            widen_for_headings(&mut widths, &head, spare);
            (Table { caption, word_columns: words, head, rows: rows(&self.rows), foot: rows(&self.foot) }, widths)
        };
        runs.into_iter().map(part).collect()
    }
}

/// Spends spare characters on keeping headings on one line, the cheapest first.
fn widen_for_headings(widths: &mut [usize], head: &[String], mut spare: usize) {
    let lacking = widths.iter_mut().zip(head).map(|(width, heading)| (heading.width().saturating_sub(*width), width));
    for (lack, width) in lacking.sorted_by_key(|(lack, _)| *lack) {
        let added = lack.min(spare);
        *width += added;
        spare -= added;
    }
}

fn columns<T: Clone>(row: &[T], words: usize, numbers: &Range<usize>) -> Vec<T> {
    [&row[..words], &row[numbers.clone()]].concat()
}

fn row(words: &[&str], numbers: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    words.iter().map(|&word| Entry::words(word)).chain(numbers).collect()
}

impl Entry {
    pub fn words(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn number(text: String, key: f64) -> Self {
        Self { text, note: None, key: Some(key) }
    }

    pub fn undefined() -> Self {
        Self::words("n/a")
    }

    /// Says why a cell gives no number.
    pub fn absent(cell: Option<&Cell>) -> Self {
        match Status::of(cell) {
            Status::Ok => Self::undefined(),
            status => Self::words(status.name()),
        }
    }

    pub fn amount(metric: Metric, value: f64) -> Self {
        Self::number(metric.unit().show(value), value)
    }

    pub fn count(count: f64) -> Self {
        Self::number(Unit::Count.show(count), count)
    }

    pub fn optional(metric: Metric, value: Option<f64>) -> Self {
        value.map_or_else(Self::undefined, |value| Self::amount(metric, value))
    }

    pub fn value(cell: Option<&Cell>, metric: Metric) -> Self {
        let value = cell.and_then(|cell| cell.value(metric));
        value.map_or_else(|| Self::absent(cell), |value| Self::amount(metric, value))
    }

    pub fn ratio(ratio: Ratio) -> Self {
        let mark = if ratio.is_undetected() { UNDETECTED } else { "" };
        Self { text: format!("{mark}{}", times(ratio.value)), note: interval(&ratio), key: Some(ratio.value) }
    }

    /// The ratio, or else why `cell` has none.
    pub fn ratio_of(cell: Option<&Cell>, ratio: Option<Ratio>) -> Self {
        ratio.map_or_else(|| Self::absent(cell), Self::ratio)
    }

    pub fn noted(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// The text and its note on one line.
    pub fn line(&self) -> String {
        plain(&self.note.as_ref().map_or_else(|| self.text.clone(), |note| format!("{} ({note})", self.text)))
    }
}
