//! Markdown as GitHub shows it, with the figures as SVG files beside it.

use itertools::Itertools;

use crate::document::{Block, Entry, Section, Table};
use crate::text::{plain, spans};

/// The folder of the figures.
pub(super) const FIGURES: &str = "figures/";

pub(super) fn render(title: &str, sections: &[Section]) -> String {
    let mut paragraphs = vec![format!("# {}", escaped(title))];
    for section in sections {
        paragraphs.extend((!section.title.is_empty()).then(|| format!("## {}", section.title)));
        paragraphs.extend(section.blocks.iter().map(block));
    }
    paragraphs.join("\n\n") + "\n"
}

pub(crate) fn block(block: &Block) -> String {
    match block {
        Block::Notice(text) => format!("> **{}**", escaped(text)),
        Block::Heading(text) => format!("### {}", escaped(text)),
        Block::Text(text) => paragraph(text),
        Block::List(items) => items.iter().map(|item| format!("- {}", paragraph(item))).join("\n"),
        Block::Table(table) => format!("**{}**\n\n{}", escaped(&table.caption), grid(table)),
        Block::Detail(table) => {
            let summary = plain(&table.caption).replace('&', "&amp;").replace('<', "&lt;");
            format!("<details>\n<summary>{summary}</summary>\n\n{}\n\n</details>", grid(table))
        }
        Block::Commands(commands) => format!("```sh\n{}\n```", commands.join("\n")),
        Block::Figure(figure) => format!("![{}]({FIGURES}{}.svg)", escaped(&figure.title), figure.name),
    }
}

fn grid(table: &Table) -> String {
    let line = |fields: Vec<String>| format!("| {} |", fields.join(" | "));
    let entries = |row: &Vec<Entry>| line(row.iter().map(|entry| escaped(&entry.line())).collect());
    let alignment = |column| if column < table.word_columns { "---" } else { "--:" }.to_owned();
    let head = [table.head.iter().map(|text| escaped(text)).collect(), (0..table.head.len()).map(alignment).collect()];
    head.map(line).into_iter().chain(table.rows.iter().chain(&table.foot).map(entries)).join("\n")
}

/// At the start of a line, a dash, a plus or a number could also open a list.
fn paragraph(text: &str) -> String {
    let mut text = escaped(text);
    let start = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    if text[start..].starts_with(['-', '+', '.', ')']) {
        text.insert(start, '\\');
    }
    text
}

fn escaped(text: &str) -> String {
    let span = |(text, is_code)| if is_code { format!("<code>{}</code>", literal(text)) } else { literal(text) };
    spans(plain(text).trim()).map(span).collect()
}

fn literal(text: &str) -> String {
    let mut result = String::new();
    for character in text.chars() {
        // A number after `#` would be linked to an issue.
        if character.is_ascii_digit() && result.ends_with('#') {
            result += "&#8288;";
        }
        match character {
            '<' => result += "&lt;",
            '&' => result += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '|' | '#' | '~' | '$' => result.extend(['\\', character]),
            _ => result.push(character),
        }
    }
    // GitHub would link an address, and in a comment a person. A word joiner is not seen, and breaks that.
    let links = [("@", "@&#8288;"), ("://", ":&#8288;//"), ("www.", "www&#8288;.")];
    links.iter().fold(result, |text, (link, broken)| text.replace(link, broken))
}
