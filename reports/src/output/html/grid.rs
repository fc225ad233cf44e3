//! A table as the page has it: its headings and rows say which strategy or workload they are of.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::analysis::Analysis;
use crate::document::{Entry, Table};

/// What the names in tables stand for.
pub(super) struct Names {
    strategies: HashMap<String, String>,
    workloads: HashSet<String>,
}

#[derive(Serialize)]
pub(super) struct Grid<'a> {
    name: &'a str,
    caption: &'a str,
    word_columns: usize,
    head: Vec<Heading<'a>>,
    rows: Vec<Row<'a>>,
    foot: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Heading<'a> {
    text: &'a str,
    strategy: Option<&'a str>,
}

#[derive(Serialize)]
struct Row<'a> {
    strategy: Option<&'a str>,
    fields: Vec<Field<'a>>,
}

#[derive(Serialize)]
struct Field<'a> {
    text: &'a str,
    note: Option<&'a str>,
    /// Five digits are enough to sort by and to average, and all of them would double the page.
    /// A count needs none, since its text says it.
    key: Option<f64>,
    is_ratio: bool,
    doubt: Option<String>,
    /// The metric, the tier and the strategy.
    mean: Option<[&'a str; 3]>,
    /// Whether the text, or else the note, names a workload.
    links_text: bool,
    links_note: bool,
}

impl Names {
    pub fn new(analysis: &Analysis) -> Self {
        let spellings = |&it: &&str| [analysis.name(it), analysis.starred(it)].map(|shown| (shown, it.to_owned()));
        Self {
            strategies: analysis.all_strategies.iter().flat_map(spellings).collect(),
            workloads: analysis.results.workloads.iter().map(|workload| workload.name.clone()).collect(),
        }
    }

    fn strategy(&self, text: &str) -> Option<&str> {
        self.strategies.get(text).map(String::as_str)
    }

    pub fn grid<'a>(&'a self, table: &'a Table) -> Grid<'a> {
        let strategy_column = table.head.iter().position(|heading| heading == "strategy");
        let row = |entries: &'a Vec<Entry>| Row {
            strategy: strategy_column.and_then(|column| self.strategy(&entries[column].text)),
            fields: entries.iter().zip(&table.head).map(|(entry, heading)| self.field(entry, heading)).collect(),
        };
        let heading = |(column, text): (usize, &'a String)| Heading {
            text,
            strategy: self.strategy(text).filter(|_| column >= table.word_columns && strategy_column.is_none()),
        };
        Grid {
            name: &table.name,
            caption: &table.caption,
            word_columns: table.word_columns,
            head: table.head.iter().enumerate().map(heading).collect(),
            rows: table.rows.iter().map(row).collect(),
            foot: table.foot.iter().map(row).collect(),
        }
    }

    fn field<'a>(&self, entry: &'a Entry, heading: &str) -> Field<'a> {
        let note = entry.note.as_deref();
        let is_count = entry.text.chars().all(|it| it.is_ascii_digit() || it == ',');
        Field {
            text: &entry.text,
            note,
            key: entry.key.filter(|_| !is_count).and_then(|key| format!("{key:.4e}").parse().ok()),
            is_ratio: entry.ratio.is_some(),
            doubt: entry.doubt.as_ref().map(|doubt| doubt.replace('`', "")),
            mean: entry.mean.as_ref().map(|mean| [mean.metric.name(), mean.tier, &mean.strategy]),
            links_text: heading == "workload" && self.workloads.contains(&entry.text),
            links_note: ["lowest", "highest"].contains(&heading) && note.is_some_and(|it| self.workloads.contains(it)),
        }
    }
}
