//! Plain text for a terminal. Figures and folded tables are left out.

use itertools::Itertools;
use tabled::builder::Builder;
use tabled::settings::formatting::AlignmentStrategy;
use tabled::settings::object::Columns;
use tabled::settings::style::HorizontalLine;
use tabled::settings::themes::Theme;
use tabled::settings::{Alignment, Padding, Style};

use crate::document::{Block, Entry, Table};
use crate::text::plain;

const PAGE_WIDTH: usize = 116;
const COLUMN_GAP: usize = 2;

pub(crate) fn render(blocks: &[Block]) -> String {
    let paragraphs = blocks.iter().map(|block| match block {
        Block::Notice(text) | Block::Heading(text) | Block::Text(text) => wrapped(text, PAGE_WIDTH),
        Block::List(items) => {
            items.iter().map(|item| format!("- {}", wrapped(item, PAGE_WIDTH - 2).replace('\n', "\n  "))).join("\n")
        }
        Block::Table(table) if !table.rows.is_empty() => {
            let parts = table.fitted(PAGE_WIDTH + COLUMN_GAP, COLUMN_GAP);
            let parts = parts.iter().map(|(part, widths)| grid(part, widths)).join("\n\n");
            format!("{}\n\n{parts}", wrapped(&table.caption, PAGE_WIDTH))
        }
        Block::Table(_) | Block::Detail(_) | Block::Figure(_) => String::new(),
    });
    paragraphs.filter(|text| !text.is_empty()).map(|text| text + "\n").join("\n")
}

fn wrapped(text: &str, width: usize) -> String {
    textwrap::fill(
        &plain(text),
        textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}

fn grid(table: &Table, widths: &[usize]) -> String {
    let mut builder = Builder::new();
    let rows = table.rows.iter().chain(&table.foot).map(|row| row.iter().map(Entry::line).collect());
    for row in [table.head.clone()].into_iter().chain(rows) {
        builder.push_record(row.iter().zip(widths).map(|(text, &width)| wrapped(text, width)));
    }
    let mut theme = Theme::from_style(Style::blank());
    let rule = HorizontalLine::new('─').intersection('─');
    theme.insert_horizontal_line(1, rule);
    if !table.foot.is_empty() {
        theme.insert_horizontal_line(1 + table.rows.len(), rule);
    }
    let mut grid = builder.build();
    grid.with(theme).with(Padding::zero()).with(AlignmentStrategy::PerLine);
    grid.modify(Columns::new(1..), Padding::new(COLUMN_GAP - 1, 0, 0, 0));
    grid.modify(Columns::new(table.word_columns..), Alignment::right());
    grid.to_string().lines().map(str::trim_end).join("\n")
}
