//! What the page holds in compressed form, with each text that repeats held once.

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::json;

use crate::Results;
use crate::model::packed;

/// Texts, each under a number.
#[derive(Default)]
pub(super) struct Pool(IndexSet<String>);

impl Pool {
    pub fn add(&mut self, text: &str) -> usize {
        self.0.insert_full(text.into()).0
    }

    pub fn get(&self, number: usize) -> &str {
        &self.0[number]
    }

    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }
}

/// `results.json` as `parts`, which give its very bytes when they are joined in their `order`.
///
/// Every program has its own copy of the standard library, too far from the last for gzip to see, so the file is cut
/// around each source.
pub(super) fn results(results: &Results) -> String {
    let of_sweeps = results.sweeps.iter().flat_map(|sweep| &sweep.points).flat_map(|point| &point.sources);
    let of_peers = results.peer_runs.iter().flat_map(|run| &run.workloads).flat_map(|workload| &workload.sources);
    let sources = results.workloads.iter().flat_map(|workload| &workload.sources).chain(of_sweeps).chain(of_peers);
    let (file, mut parts, mut order) = (results.json(), Pool::default(), Vec::new());
    let mut rest = &*file;
    for source in sources {
        let text = json!(source.text).to_string();
        if let Some((before, after)) = rest.split_once(&text) {
            order.extend([parts.add(before), parts.add(&text)]);
            rest = after;
        }
    }
    order.push(parts.add(rest));
    packed(&json!({ "parts": parts.iter().collect_vec(), "order": order }))
}
