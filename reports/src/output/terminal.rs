//! Plain text for a terminal. Figures and folded tables are left out.

use itertools::Itertools;
use tabled::builder::Builder;
use tabled::settings::formatting::AlignmentStrategy;
use tabled::settings::object::Columns;
use tabled::settings::style::HorizontalLine;
use tabled::settings::themes::Theme;
use tabled::settings::{Alignment, Padding, Style};
use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;

use crate::document::{Block, Entry, Table};
use crate::text::{is_number, plain, words};

const PAGE_WIDTH: usize = 116;
const LEAST_PAGE_WIDTH: usize = 40;
const COLUMN_GAP: usize = 2;

pub(crate) fn render(blocks: &[Block]) -> String {
    render_within(blocks, None)
}

/// A terminal would break a line that is beyond its `width` anywhere, also in a number.
pub(crate) fn render_within(blocks: &[Block], width: Option<usize>) -> String {
    let page = width.unwrap_or(PAGE_WIDTH).clamp(LEAST_PAGE_WIDTH, PAGE_WIDTH);
    let paragraphs = blocks.iter().map(|block| match block {
        Block::Notice(text) | Block::Heading(text) | Block::Text(text) => wrapped(text, page),
        Block::List(items) => {
            items.iter().map(|item| format!("- {}", wrapped(item, page - 2).replace('\n', "\n  "))).join("\n")
        }
        Block::Commands(commands) => commands.join("\n"),
        Block::Table(table) if !table.rows.is_empty() => {
            let parts = table.fitted(page + COLUMN_GAP, COLUMN_GAP);
            let parts = parts.iter().map(|(part, widths)| grid(part, widths)).join("\n\n");
            format!("{}\n\n{parts}", wrapped(&table.caption, page))
        }
        Block::Table(_) | Block::Detail(_) | Block::Figure(_) => String::new(),
    });
    paragraphs.filter(|text| !text.is_empty()).map(|text| text + "\n").join("\n")
}

/// A word that is too long is broken, but never a number.
fn wrapped(text: &str, width: usize) -> String {
    let words = words(&plain(text)).map(|word| word + " ").collect_vec();
    let whole = words.iter().map(|word| Word::from(word));
    let parts = whole.flat_map(|it| if is_number(&it) { vec![it] } else { it.break_apart(width.max(1)).collect() });
    let parts = parts.collect_vec();
    let line = |parts: &[Word]| parts.iter().flat_map(|it| [it.word, it.whitespace]).join("").trim_end().to_owned();
    wrap_first_fit(&parts, &[width as f64]).into_iter().map(line).join("\n")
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
