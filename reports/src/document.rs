//! A report before it has a format: sections of text, tables and figures.
//!
//! Invariant: every string here is plain text. Each output escapes it in its own way.

use std::ops::Range;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::chart::Figure;
use crate::stats::Ratio;
use crate::text::{interval, is_number, plain, ratio_value, words};
use crate::{Cell, Metric, Status, Unit};

pub(crate) const TITLE: &str = "What generics cost";

pub(crate) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

#[derive(PartialEq)]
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
    /// Commands for a shell, one a line.
    Commands(Vec<String>),
}

impl Block {
    /// That of a table or a figure.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Table(table) | Self::Detail(table) => Some(&table.name),
            Self::Figure(figure) => Some(&figure.name),
            _ => None,
        }
    }

    /// The same, but a table is folded away.
    pub fn folded(self) -> Self {
        if let Self::Table(table) = self { Self::Detail(table) } else { self }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Table {
    /// For links, files and `report --only`. It holds no user's text, and a figure of the same numbers shares it.
    pub name: String,
    pub caption: String,
    /// How many columns, from the left, hold words. The others hold numbers.
    pub word_columns: usize,
    pub head: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
    /// Rows that stay at the bottom when the table is sorted.
    pub foot: Vec<Vec<Entry>>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Entry {
    pub text: String,
    /// Smaller text beside or below it, such as an interval.
    pub note: Option<String>,
    /// What it sorts by.
    pub key: Option<f64>,
    /// What it shows, if that is a ratio.
    pub ratio: Option<Ratio>,
    /// Why it is to be doubted.
    pub doubt: Option<String>,
    /// What it is the mean of, so that the page can take that again over fewer workloads.
    pub mean: Option<MeanOf>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct MeanOf {
    pub strategy: String,
    pub metric: Metric,
    /// The noun of its tier.
    pub tier: &'static str,
}

/// Marks a ratio whose interval holds 1.
pub(crate) const UNDETECTED: &str = "≈";
/// Marks a number that is noisy, or that the run warned of.
pub(crate) const DOUBTED: &str = "†";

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

    pub fn named(self, name: &str) -> Self {
        Self { name: name.replace('_', "-"), ..self }
    }

    pub fn push(&mut self, words: &[&str], numbers: impl IntoIterator<Item = Entry>) {
        self.rows.push(row(words, numbers));
    }

    pub fn push_foot(&mut self, words: &[&str], numbers: impl IntoIterator<Item = Entry>) {
        self.foot.push(row(words, numbers));
    }

    /// Only those of numbers go.
    pub fn without_notes(mut self) -> Self {
        let rows = self.rows.iter_mut().chain(&mut self.foot);
        rows.flat_map(|row| &mut row[self.word_columns..]).for_each(|entry| entry.note = None);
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

    /// The width of a column's widest number, which no line may break.
    fn least_width(&self, column: usize) -> usize {
        let lines = self.rows.iter().chain(&self.foot).map(|row| row[column].line()).collect_vec();
        let numbers = lines.iter().flat_map(|line| words(line)).filter(|word| is_number(word));
        numbers.map(|number| number.width()).max().unwrap_or(1)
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
        let least = (0..words).map(|column| self.least_width(column)).collect_vec();
        while room(&widths[..words]) > for_words {
            let shrinkable = (0..words).filter(|&column| widths[column] > least[column]);
            let Some(widest) = shrinkable.max_by_key(|&column| widths[column]) else { break };
            widths[widest] -= 1;
        }
        let for_numbers = page.saturating_sub(room(&widths[..words])).max(gap + 1);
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
            let spare = page.saturating_sub(room(&widths));
            widen_for_headings(&mut widths, &head, spare);
            let (name, rows, foot) = (self.name.clone(), rows(&self.rows), rows(&self.foot));
            (Table { name, caption, word_columns: words, head, rows, foot }, widths)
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
        Self { text, key: Some(key), ..Self::default() }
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
        let number = Self::number(format!("{mark}{}", ratio_value(&ratio)), ratio.value);
        Self { note: interval(&ratio), ratio: Some(ratio), ..number }
    }

    /// The ratio, or else why `cell` has none.
    pub fn ratio_of(cell: Option<&Cell>, ratio: Option<Ratio>) -> Self {
        ratio.map_or_else(|| Self::absent(cell), Self::ratio)
    }

    pub fn noted(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// The text, with the mark of any doubt.
    pub fn marked(&self) -> String {
        self.text.clone() + if self.doubt.is_some() { DOUBTED } else { "" }
    }

    /// The text and its note on one line.
    pub fn line(&self) -> String {
        plain(&self.note.as_ref().map_or_else(|| self.marked(), |note| format!("{} ({note})", self.marked())))
    }
}
