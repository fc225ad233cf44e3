//! The explorer's listings. They are stored compressed, since they outweigh all else many times.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Keeps the report of 40 workloads under 5 MB.
const PACKED_BYTES_PER_WORKLOAD: usize = 80_000;

/// A Gen function, and the bodies that the strategies made of it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ListedFunction {
    pub name: String,
    pub source: String,
    pub bodies: Vec<ListedBody>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListedBody {
    pub strategy: String,
    pub name: String,
    pub ir: String,
    pub asm: String,
}

/// The Gen source, IR and assembly of a workload's functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Listings {
    /// Base64 of gzip of JSON: `[{name, source, bodies: [{strategy, name, ir, asm}]}]`.
    pub packed: String,
    /// The functions that were left out for lack of room.
    pub omitted: Vec<String>,
}

impl Listings {
    /// Packs the functions that fit a workload's share of the report. Earlier ones are preferred.
    pub fn pack(functions: &[ListedFunction]) -> Self {
        let mut room = PACKED_BYTES_PER_WORKLOAD;
        let (kept, omitted): (Vec<_>, Vec<_>) = functions
            .iter()
            .partition(|function| room.checked_sub(packed(function).len()).map(|left| room = left).is_some());
        let omitted = omitted.iter().map(|function| function.name.clone()).collect();
        Self { packed: packed(&kept), omitted }
    }
}

/// Base64 of gzip of JSON.
pub(crate) fn packed(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("listings are plain strings");
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let bytes = encoder.write_all(&json).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(bytes.expect("writing to memory cannot fail"))
}
