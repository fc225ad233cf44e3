//! A project of many units, for measuring separate compilation.
//!
//! It has three generic libraries, models that define types, leaves that use the libraries at the types of two models,
//! and a root that calls every leaf. Many leaves need the same instances.

use itertools::Itertools;

use super::item::Item;
use crate::{Unit, Workload};

const SUMMARY: &str = include_str!("../../templates/project/summary.gen");
const LIBRARIES: [(&str, &str); 3] = [
    ("ranking", include_str!("../../templates/project/ranking.gen")),
    ("window", include_str!("../../templates/project/window.gen")),
    ("summary", SUMMARY),
];
const TYPES_IN_A_MODEL: usize = 3;
const FEWEST_MODELS: usize = 2;

/// A program with two edits. Each replaces the unit of its name, and changes the machine code but not the checksum.
#[derive(Clone, Debug)]
pub struct Project {
    /// Its `units` are in an order in which each comes after those that it imports.
    pub workload: Workload,
    /// Changes the body of a generic function that every leaf uses, and no interface.
    pub generic_edit: Unit,
    /// Changes the body of a function that only the root calls, and no interface.
    pub leaf_edit: Unit,
}

/// A project of `units` units (at least 7), with the root and without the standard units that it imports.
pub fn project(units: usize) -> Project {
    let models = (units / 6).max(FEWEST_MODELS);
    let leaves = units.saturating_sub(LIBRARIES.len() + models + 1).max(1);
    let units = LIBRARIES
        .into_iter()
        .map(|(name, source)| Unit::new(name, source))
        .chain((0..models).map(model))
        .chain((0..leaves).map(|index| leaf(index, models, "16")))
        .collect();
    Project {
        workload: Workload::new("project", root(leaves), units),
        generic_edit: Unit::new("summary", SUMMARY.replace("sorted.len() / 2", "opaque(sorted.len()) / 2")),
        leaf_edit: leaf(0, models, "opaque(16)"),
    }
}

fn item(model: usize, position: usize) -> Item {
    Item::mixed(model * TYPES_IN_A_MODEL + position % TYPES_IN_A_MODEL)
}

fn model(index: usize) -> Unit {
    let items = (0..TYPES_IN_A_MODEL).map(|position| item(index, position).source()).join("");
    Unit::new(format!("model{index}"), format!("//! Types that several leaves use.\nuse checksum;\nuse ord;\n{items}"))
}

fn leaf(index: usize, models: usize, length: &str) -> Unit {
    let turn = index / models;
    let first = index % models;
    let second = (first + 1 + turn % (models - 1)) % models;
    let makers = [item(first, turn), item(first, turn + 1), item(second, index)].map(|item| item.maker());
    let series = makers.iter().map(|maker| format!("series_of(keys, {maker})")).chain(["keys".to_owned()]);
    let summarize = |series| {
        format!("    let series = {series};\n    sum = mix(mix(sum, median(series).digest()), troughs(series));")
    };
    let statements = series.map(summarize).join("\n");
    let source = format!(
        "//! Summarizes series of four types.
use checksum;
use model{first};
use model{second};
use random;
use summary;
use vec;

fn report{index}(random: Random) -> i64 {{
    let keys = Vec::<i64>::new();
    for _ in 0..{length} {{ keys.push(random.below(1000000)); }}
    let mut sum = {index};
{statements}
    sum
}}
"
    );
    Unit::new(format!("leaf{index}"), source)
}

fn root(leaves: usize) -> String {
    let imports = (0..leaves).map(|index| format!("use leaf{index};")).join("\n");
    let calls = (0..leaves).map(|index| format!("        sum = mix(sum, report{index}(random));")).join("\n");
    format!(
        "//! {leaves} units that use three generic libraries at overlapping types.
//! group: generated
use checksum;
use random;
{imports}

#[bench(n = 20)]
fn bench(n: i64) -> i64 {{
    let random = Random::new(1);
    let mut sum = 0;
    for round in 0..n {{
{calls}
    }}
    sum
}}
"
    )
}
