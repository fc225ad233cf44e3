//! Programs that use one generic library at many types. Each varies one thing about those types.

use itertools::Itertools;

use super::item::Item;
use crate::Workload;

const IMPORTS: &str = "use checksum;\nuse ord;\nuse random;\nuse sort;\nuse vec;\n";
const LIBRARY: &str = include_str!("../../templates/library.gen");
const LAYER: &str = include_str!("../../templates/layer.gen");

/// Each of these fields is an `i32` or an `f32`, by one bit of the layout's number.
const LAYOUT_BITS: usize = 5;
pub(super) const MOST_LAYOUTS: usize = 1 << LAYOUT_BITS;
const HOT_TYPES: usize = 4;
/// Enough for each of 1,000 types to run, and too many for a branch predictor to learn by heart.
const BATCHES: usize = 2000;

/// The types of a program, as source and as one expression of type `fn(i64) -> T` for each.
struct Types {
    source: String,
    makers: Vec<String>,
}

impl FromIterator<Item> for Types {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Types {
        let (source, makers) = items.into_iter().map(|item| (item.source(), item.maker())).unzip();
        Types { source, makers }
    }
}

/// The library at `count` types. The work of a call is the same at every count.
pub(super) fn types(count: usize) -> Workload {
    let description = format!("One generic library at {count} types, which take turns.");
    in_turn(format!("types_{count}"), &description, (0..count).map(Item::mixed).collect())
}

/// The library at a fixed number of types of one size, which have `count` layouts among them.
pub(super) fn layouts(count: usize) -> Workload {
    let item = |index| {
        let field = |bit| if (index % count) >> bit & 1 == 0 { "i32" } else { "f32" };
        Item { index, is_class: false, key: "i32", fields: (0..LAYOUT_BITS).map(field).collect() }
    };
    let description = format!("One generic library at {MOST_LAYOUTS} types that have {count} layouts among them.");
    in_turn(format!("layouts_{count}"), &description, (0..MOST_LAYOUTS).map(item).collect())
}

/// The library at three structs of `bytes` each, which is a multiple of 8.
pub(super) fn value_size(bytes: usize) -> Workload {
    let item = |(index, key)| Item { index, is_class: false, key, fields: vec![key; bytes / 8 - 1] };
    let description = format!("One generic library at three structs of {bytes} bytes.");
    let types = ["i64", "u64", "i64"].into_iter().enumerate().map(item).collect();
    in_turn(format!("value_size_{bytes}"), &description, types)
}

/// The library at three types, each inside `levels` generic wrappers that add nothing to its size.
pub(super) fn depth(levels: usize) -> Workload {
    let Types { source, makers } = (0..3).map(Item::mixed).collect();
    let wrapped = |maker| format!("|key: i64| {}{maker}(key){}", "wrap(".repeat(levels), ")".repeat(levels));
    let types = Types { source: source + LAYER, makers: makers.iter().map(wrapped).collect() };
    let description = format!("One generic library at three types that are nested {levels} deep.");
    in_turn(format!("depth_{levels}"), &description, types)
}

/// The library at `types` types (at least 5), of which four do nearly all the work. A call runs every type.
pub fn hot_and_cold(types: usize) -> Workload {
    let count = types.max(HOT_TYPES + 1);
    let cold = count - HOT_TYPES;
    let round = format!(
        "        let hot = jobs.get(round % {HOT_TYPES});
        let cold = jobs.get({HOT_TYPES} + round % {cold});
        sum = mix(mix(sum, hot(random, 256)), cold(random, 2));"
    );
    let description = format!("One generic library at {count} types, of which {HOT_TYPES} do nearly all the work.");
    program(format!("hot_and_cold_{count}"), &description, (0..count).map(Item::mixed).collect(), cold.max(200), &round)
}

fn in_turn(name: String, description: &str, types: Types) -> Workload {
    let round = "        let job = jobs.get(round % jobs.len());\n        sum = mix(sum, job(random, 24));";
    program(name, description, types, BATCHES, round)
}

/// A program whose bench function makes a job for each type, and then runs the statements of `round` `n` times.
fn program(name: String, description: &str, types: Types, n: usize, round: &str) -> Workload {
    let definitions = types.source;
    let jobs = types.makers.iter().map(|maker| format!("    add_job(jobs, {maker});")).join("\n");
    let source = format!(
        "//! {description}
//! group: generated
{IMPORTS}{LIBRARY}{definitions}
#[bench(n = {n})]
fn bench(n: i64) -> i64 {{
    let jobs = Vec::<fn(Random, i64) -> i64>::new();
{jobs}
    let random = Random::new(1);
    let mut sum = 0;
    for round in 0..n {{
{round}
    }}
    sum
}}
"
    );
    Workload::new(name, source, Vec::new())
}
