//! What the page holds in compressed form, with each text that repeats held once.

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::model::gzipped;
use crate::{Results, Workload};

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

/// Gzip of JSON, in Ascii85 with the digits `(` to `|`, which is 6% shorter than Base64. `~` stands for the digit `<`.
pub(super) fn packed(value: &Value) -> String {
    let mut text = String::new();
    for bytes in gzipped(value).chunks(4) {
        let mut word = [0; 4];
        word[..bytes.len()].copy_from_slice(bytes);
        let digits = [4, 3, 2, 1, 0].map(|place| b'(' + (u32::from_be_bytes(word) / 85u32.pow(place) % 85) as u8);
        text.extend(digits[..=bytes.len()].iter().map(|&digit| char::from(digit)));
    }
    text.replace('<', "~")
}

/// `results.json` as `parts`, which give its very bytes when they are joined in their `order`.
///
/// Gzip sees only 32 kB back. So the file is cut around each source and listing: a source that many workloads import is
/// held once, and the samples come to lie together.
pub(super) fn results(results: &Results) -> String {
    let texts = long_texts(results).map(|text| json!(text).to_string()).collect_vec();
    let mut parts = Pool::default();
    // Listings are Base64, which has no space and compresses best apart from other text.
    for text in texts.iter().sorted_by_key(|text| text.contains(' ')) {
        parts.add(text);
    }
    let (file, mut order) = (results.json(), Vec::new());
    let mut rest = &*file;
    for text in &texts {
        if let Some((before, after)) = rest.split_once(text) {
            order.extend([parts.add(before), parts.add(text)]);
            rest = after;
        }
    }
    order.push(parts.add(rest));
    packed(&json!({ "parts": parts.iter().collect_vec(), "order": order }))
}

/// In the order of the file.
fn long_texts(results: &Results) -> impl Iterator<Item = &String> {
    fn of_workload(workload: &Workload) -> impl Iterator<Item = &String> {
        workload.sources.iter().map(|source| &source.text).chain(workload.listings.iter().map(|it| &it.packed))
    }
    let of_sweeps = results.sweeps.iter().flat_map(|sweep| &sweep.points).flat_map(|point| &point.sources);
    let of_peers = results.peer_runs.iter().flat_map(|run| &run.workloads).flat_map(of_workload);
    results.workloads.iter().flat_map(of_workload).chain(of_sweeps.map(|source| &source.text)).chain(of_peers)
}
