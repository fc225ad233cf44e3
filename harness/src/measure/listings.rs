//! Gathers the explorer's listings: each Gen function beside what the strategies made of it.

use std::collections::HashMap;

use itertools::Itertools;
use monobox_lang::tree::{FnId, Program};
use monobox_pipeline::{self as pipeline, Stage, Strategy};
use monobox_reports::{ListedBody, ListedFunction, Listings};

/// A function with hundreds of instances would otherwise take the room of all others.
const BODIES_PER_FUNCTION: usize = 6;

/// The optimized bodies under one strategy, each with the function that it comes from.
pub fn bodies(program: &Program, strategy: &Strategy) -> Result<Vec<(FnId, ListedBody)>, pipeline::Error> {
    let assembly = pipeline::listing(program, strategy, Stage::Asm)?;
    let mut assembly: HashMap<_, _> = assembly.into_iter().map(|listed| (listed.name, listed.text)).collect();
    let mut listed_so_far = HashMap::new();
    let bodies = pipeline::listing(program, strategy, Stage::Opt)?.into_iter().filter_map(|listed| {
        let (function, asm) = (listed.source?, assembly.remove(&listed.name)?);
        let count = *listed_so_far.entry(function).and_modify(|count| *count += 1).or_insert(1);
        let body = ListedBody { strategy: strategy.to_string(), name: listed.name, ir: listed.text, asm };
        (count <= BODIES_PER_FUNCTION).then_some((function, body))
    });
    Ok(bodies.collect())
}

/// What fits is kept, so the workload's own functions come first, and generic ones before others.
pub fn pack(program: &Program, bodies: Vec<(FnId, ListedBody)>) -> Listings {
    let rank =
        |id: FnId| (program.functions[id].span.unit != program.root, program.functions[id].generics.is_empty(), id);
    let functions = bodies.into_iter().into_group_map().into_iter().sorted_by_key(|&(id, _)| rank(id));
    let listed = functions.map(|(id, bodies)| ListedFunction {
        name: program.function_name(id),
        source: program.source(program.functions[id].span).to_owned(),
        bodies,
    });
    Listings::pack(&listed.collect_vec())
}
