//! `index.html`: one file that needs no network, with the figures inline and the explorer's data.

use minijinja::{Environment, context};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::analysis::Analysis;
use crate::chart::{Figure, NARROW, WIDE};
use crate::document::{Section, TITLE};
use crate::text::{QUICK, plain};

pub(super) fn render(analysis: &Analysis, sections: &[Section]) -> String {
    let page = context! {
        title => TITLE,
        quick => analysis.results.options.quick.then_some(QUICK),
        provenance => analysis.results.provenance,
        sections,
        explorer => explorer(analysis),
        style => include_str!("../../page/style.css"),
        script => include_str!("../../page/script.js"),
    };
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    // The name's ending turns escaping on.
    let html = environment.render_named_str("index.html", include_str!("../../page/index.html"), page);
    html.expect("the template fits the sections").lines().map(|line| plain(line) + "\n").collect()
}

/// What the page's script reads, as JSON that cannot end the element that holds it.
fn explorer(analysis: &Analysis) -> Option<String> {
    let listed = analysis.results.workloads.iter().filter_map(|workload| {
        let listings = workload.listings.as_ref()?;
        Some(json!({ "name": workload.name, "packed": listings.packed, "omitted": listings.omitted.len() }))
    });
    let workloads: Vec<_> = listed.collect();
    let strategies: Vec<_> = analysis.strategies().into_iter().filter(|name| !analysis.results.is_peer(name)).collect();
    let data = json!({ "strategies": strategies, "workloads": workloads });
    (!workloads.is_empty()).then(|| data.to_string().replace('<', "\\u003c"))
}

/// The template gets a figure in both of its widths, and the style sheet shows one.
impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let description = format!("{}. {}", self.title, self.subtitle);
        context! { name => self.name, description, wide => self.svg(WIDE), narrow => self.svg(NARROW) }
            .serialize(serializer)
    }
}
