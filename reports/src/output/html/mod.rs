//! `index.html`: one file that needs no network.
//!
//! Every block is rendered here, once for each baseline under which it differs, and is called a piece. The page holds
//! the pieces of its first view as they are, as far as there is room, and all others compressed. Its script only puts
//! pieces in place, and so does no statistics but a geometric mean.

mod grid;
mod packing;

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use minijinja::{Environment, Value, context, escape_formatter};
use serde_json::json;

use self::grid::Names;
use self::packing::{Pool, packed};
use super::Report;
use crate::analysis::Analysis;
use crate::chart::{Chart, NARROW, WIDE};
use crate::document::{Block, Section};
use crate::sections;
use crate::text::{QUICK, plain, spans};
use crate::vocabulary::TERMS;

/// How much of the first view is there before the script has run.
const STATIC_BYTES: usize = 200_000;
/// Each baseline that the reader can choose adds its ratio tables to the page.
const MOST_BASELINES: usize = 10;

/// Modules that import each other. Joined in this order, they need no imports.
const SCRIPTS: [&str; 9] = [
    include_str!("../../../page/dom.js"),
    include_str!("../../../page/data.js"),
    include_str!("../../../page/address.js"),
    include_str!("../../../page/tips.js"),
    include_str!("../../../page/tables.js"),
    include_str!("../../../page/choices.js"),
    include_str!("../../../page/workload.js"),
    include_str!("../../../page/explorer.js"),
    include_str!("../../../page/main.js"),
];

pub(super) fn render(report: &Report) -> String {
    let analysis = &report.analysis;
    let mut page = Page { templates: templates(), names: Names::new(analysis), pieces: Pool::default() };
    let sections = on_page(report.sections());
    let home = sections.iter().map(|section| page.pieces_of(&section.blocks)).collect_vec();
    let is_whole = report.only.is_empty();

    let mut views = vec![(plain(analysis.baseline), home.clone())];
    for baseline in other_baselines(analysis).filter(|_| is_whole) {
        let others = on_page(sections::report(&Analysis { baseline, ..analysis.clone() }));
        let pieces = sections.iter().zip(&home).map(|(section, pieces)| page.changed(section, pieces, &others));
        views.push((plain(baseline), pieces.collect()));
    }
    let workloads = if is_whole { page.workloads(analysis) } else { Vec::new() };

    let shown = page.shown_at_once(&sections, &home);
    let parts = sections.iter().zip(&home).map(|(section, pieces)| {
        let pieces = pieces.iter().filter(|&piece| shown.contains(piece));
        let pieces = pieces.map(|&number| context! { number, html => page.pieces.get(number) }).collect_vec();
        context! { id => section.id, title => section.title, pieces }
    });
    let strategy = |name: &&str| json!({ "name": plain(name), "shown": plain(&analysis.name(name)) });
    let data = json!({
        "sections": sections.iter().map(|section| section.id).collect_vec(),
        "views": views,
        "pieces": page.pieces.iter().enumerate().map(|(at, it)| (!shown.contains(&at)).then_some(it)).collect_vec(),
        "strategies": analysis.strategies().iter().map(strategy).collect_vec(),
        "workloads": workloads,
        "terms": &TERMS[..],
    });
    let script = SCRIPTS.iter().flat_map(|it| it.lines()).filter(|line| !line.starts_with("import ")).join("\n");
    let values = context! {
        title => report.title(),
        quick => analysis.results.options.quick.then_some(QUICK),
        provenance => analysis.results.provenance,
        sections => parts.collect_vec(),
        is_whole,
        is_complete => home.iter().flatten().all(|piece| shown.contains(piece)),
        has_listings => is_whole && analysis.results.workloads.iter().any(|it| it.listings.is_some()),
        data => packed(&data),
        results => is_whole.then(|| packing::results(analysis.results)),
        style => include_str!("../../../page/style.css"),
        script,
    };
    page.fill("index.html", values)
}

/// Our own strategies come before peers.
fn other_baselines<'a>(analysis: &Analysis<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let has_ratios = analysis.results.exploration().is_none();
    let rivals = analysis.rivals().into_iter().sorted_by_key(|name| analysis.results.is_peer(name));
    rivals.take(if has_ratios { MOST_BASELINES - 1 } else { 0 })
}

/// The page draws bars in a table of ratios, so that table stands in the place of their chart.
fn on_page(mut sections: Vec<Section>) -> Vec<Section> {
    for section in &mut sections {
        let mut blocks = Vec::new();
        for block in section.blocks.drain(..) {
            let is_chart_of = |name: &str| matches!(blocks.last(), Some(Block::Figure(it)) if it.name == name && matches!(it.chart, Chart::Ratios { .. }));
            match block {
                Block::Table(table) | Block::Detail(table) if is_chart_of(&table.name) => {
                    blocks.pop();
                    blocks.push(Block::Table(table));
                }
                other => blocks.push(other),
            }
        }
        section.blocks = blocks;
    }
    sections
}

struct Page {
    templates: Environment<'static>,
    names: Names,
    pieces: Pool,
}

impl Page {
    fn fill(&self, template: &str, values: Value) -> String {
        let html = self.templates.get_template(template).and_then(|template| template.render(values));
        html.expect("the template fits its values")
    }

    fn piece(&mut self, block: &Block) -> usize {
        let values = match block {
            Block::Notice(text) => context! { notice => text },
            Block::Heading(text) => context! { heading => text },
            Block::Text(text) => context! { text },
            Block::List(items) => context! { items },
            Block::Commands(commands) => context! { commands },
            Block::Table(table) => context! { table => self.names.grid(table) },
            Block::Detail(table) => context! { table => self.names.grid(table), is_folded => true },
            Block::Figure(it) => {
                let description = format!("{}. {}", it.title, it.subtitle).replace('`', "");
                context! { figure => context! { name => it.name, description, wide => it.svg(WIDE), narrow => it.svg(NARROW) } }
            }
        };
        let html = self.fill("piece.html", values);
        self.pieces.add(&html)
    }

    fn pieces_of(&mut self, blocks: &[Block]) -> Vec<usize> {
        blocks.iter().map(|block| self.piece(block)).collect()
    }

    /// The pieces of a section among `others`. Only the blocks that differ from its own are rendered.
    fn changed(&mut self, section: &Section, pieces: &[usize], others: &[Section]) -> Vec<usize> {
        let blocks = others.iter().filter(|other| other.id == section.id).flat_map(|other| &other.blocks);
        let piece = |(at, block)| if section.blocks.get(at) == Some(block) { pieces[at] } else { self.piece(block) };
        blocks.enumerate().map(piece).collect()
    }

    fn workloads(&mut self, analysis: &Analysis) -> Vec<serde_json::Value> {
        let members = analysis.tiers.iter().flat_map(|tier| tier.workloads.iter().map(|it| (&it.name, tier.noun)));
        let tiers: HashMap<_, _> = members.collect();
        let described = analysis.results.workloads.iter().map(|workload| {
            json!({
                "name": plain(&workload.name),
                "group": plain(workload.group_name()),
                "task": workload.task,
                "tier": tiers.get(&workload.name),
                "description": self.piece(&Block::Text(workload.description.clone())),
                "pieces": self.pieces_of(&sections::workload::blocks(analysis, workload)),
            })
        });
        described.collect()
    }

    /// The pieces that fit [`STATIC_BYTES`]. Folded tables are the last to get room.
    fn shown_at_once(&self, sections: &[Section], pieces: &[Vec<usize>]) -> BTreeSet<usize> {
        let blocks = sections.iter().flat_map(|section| &section.blocks).zip(pieces.iter().flatten().copied());
        let ranked = blocks.sorted_by_key(|(block, _)| matches!(block, Block::Detail(_))).map(|(_, piece)| piece);
        let mut room = STATIC_BYTES;
        let mut shown = BTreeSet::new();
        for piece in ranked {
            if let Some(left) = room.checked_sub(self.pieces.get(piece).len()) {
                room = left;
                shown.insert(piece);
            }
        }
        shown
    }
}

fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => escape_formatter(out, state, &plain(text).into()),
        _ => escape_formatter(out, state, value),
    });
    templates.add_filter("spans", |text: &str| Value::from_serialize(spans(text).collect_vec()));
    // The ending of a name turns escaping on.
    for (name, source) in [
        ("index.html", include_str!("../../../page/index.html")),
        ("piece.html", include_str!("../../../page/piece.html")),
    ] {
        templates.add_template(name, source).expect("the template is valid");
    }
    templates
}
