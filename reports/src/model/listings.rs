//! The explorer's listings. They are stored compressed, since they outweigh all else many times.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// The packed bytes of a workload's listings. They keep the report of the whole suite under 5 MB.
    pub const KERNEL_ROOM: usize = 24_000;
    pub const APPLICATION_ROOM: usize = 100_000;
    /// Of one function under one strategy. One with hundreds of instances would otherwise take the room of all others.
    pub const MOST_BODIES: usize = 6;
    /// So many of the first functions are kept under fewer strategies, rather than not at all.
    const FAVOURED: usize = 3;

    /// Packs the functions that fit in so many bytes. Earlier ones are preferred.
    pub fn pack(functions: Vec<ListedFunction>, mut room: usize) -> Self {
        let (mut kept, mut omitted) = (Vec::new(), Vec::new());
        for mut function in functions {
            let size = function.shrink(room / 3, (kept.len() < Listings::FAVOURED).then_some(room));
            if size <= room {
                room -= size;
                kept.push(function);
            } else {
                omitted.push(function.name);
            }
        }
        Self { packed: packed(&kept), omitted }
    }
}

impl ListedFunction {
    /// Keeps fewer of each strategy's bodies until it has the wanted size, but at least one. For the sake of `limit` it
    /// then leaves out the last strategies. Gives its packed size.
    fn shrink(&mut self, wanted: usize, limit: Option<usize>) -> usize {
        let mut size = packed(self).len();
        for most in [Listings::MOST_BODIES / 2, 1] {
            if size > wanted {
                let by_strategy = self.bodies.chunk_by(|a, b| a.strategy == b.strategy);
                self.bodies = by_strategy.flat_map(|bodies| bodies.iter().take(most)).cloned().collect_vec();
                size = packed(self).len();
            }
        }
        while limit.is_some_and(|limit| size > limit) && self.bodies.pop().is_some() {
            size = packed(self).len();
        }
        size
    }
}

fn packed(value: &impl Serialize) -> String {
    BASE64_STANDARD.encode(gzipped(value))
}

/// Gzip of JSON.
pub(crate) fn gzipped(value: &impl Serialize) -> Vec<u8> {
    let json = serde_json::to_vec(value).expect("every key is a string");
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&json).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}
