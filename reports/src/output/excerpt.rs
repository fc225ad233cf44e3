//! Some figures and tables of a report, chosen by name.

use itertools::Itertools;

use crate::Error;
use crate::analysis::Analysis;
use crate::chart::{Chart, Figure};
use crate::document::{Block, Section, Table};
use crate::sections;

pub(super) fn check(analysis: &Analysis, names: &[String]) -> Result<(), Error> {
    if names.is_empty() {
        return Ok(());
    }
    let sections = sections::report(analysis);
    let known = sections.iter().flat_map(|section| &section.blocks).filter_map(Block::name).unique().collect_vec();
    Error::unless_known("figure or table", names, &known)
}

/// One section without a title: the notices, the named blocks, and what their signs mean.
pub(super) fn section(analysis: &Analysis, names: &[String], title: Option<&str>) -> Section {
    let all = sections::report(analysis).into_iter().flat_map(|section| section.blocks);
    let place = |block: &Block| names.iter().position(|name| block.name() == Some(name));
    let title = title.filter(|_| names.iter().all_equal()).map(String::from);
    let chosen = all.filter(|block| place(block).is_some()).sorted_by_key(place).map(|block| match block {
        Block::Figure(it) => Block::Figure(retitled(it, title.clone())),
        Block::Detail(table) => Block::Table(table),
        other => other,
    });
    let mut blocks = analysis.results.notices().into_iter().map(Block::Notice).chain(chosen).collect_vec();
    let key = tables(&blocks).find_map(|table| key(analysis, table));
    blocks.extend(key.map(Block::Text));
    Section { id: "excerpt", title: "", blocks }
}

/// The old title says what is drawn, and so stays, in the subtitle.
fn retitled(figure: Figure, title: Option<String>) -> Figure {
    let Some(title) = title else { return figure };
    Figure { title, subtitle: format!("{}. {}", figure.title, figure.subtitle), ..figure }
}

pub(super) fn tables(blocks: &[Block]) -> impl Iterator<Item = &Table> {
    blocks.iter().filter_map(|block| if let Block::Table(table) = block { Some(table) } else { None })
}

fn key(analysis: &Analysis, table: &Table) -> Option<String> {
    table.rows.iter().flatten().find(|entry| entry.ratio.is_some()).and(sections::key(analysis))
}

/// A table as a figure.
pub(super) fn picture(analysis: &Analysis, table: &Table, title: Option<&str>) -> Figure {
    let figure = Figure {
        name: table.name.clone(),
        title: table.caption.clone(),
        subtitle: String::new(),
        footnote: key(analysis, table),
        quick: analysis.results.options.quick,
        chart: Chart::Table(table.clone()),
    };
    retitled(figure, title.map(String::from))
}
