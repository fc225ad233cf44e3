//! Gathers the explorer's listings: each Gen function beside what the strategies made of it.

use std::collections::HashMap;

use itertools::Itertools;
use monobox_lang::tree::{FnId, Program};
use monobox_pipeline::{self as pipeline, Lister, Stage, Strategy};
use monobox_reports::{Cell, ListedBody, ListedFunction, Listings};

/// The optimized bodies under one strategy, each with the function that it comes from.
pub fn bodies(program: &Program, strategy: &Strategy) -> Result<Vec<(FnId, ListedBody)>, pipeline::Error> {
    let mut lister = Lister::new(program, strategy, pipeline::host())?;
    lister.keep_optimized_bodies();
    let assembly = lister.list(Stage::Asm)?;
    let mut assembly: HashMap<_, _> = assembly.into_iter().map(|listed| (listed.name, listed.text)).collect();
    let mut listed_so_far = HashMap::new();
    let bodies = lister.list(Stage::Opt)?.into_iter().filter_map(|listed| {
        let (function, asm) = (listed.source?, assembly.remove(&listed.name)?);
        let count = *listed_so_far.entry(function).and_modify(|count| *count += 1).or_insert(1);
        let body = ListedBody { strategy: strategy.to_string(), name: listed.name, ir: listed.text, asm };
        (count <= Listings::MOST_BODIES).then_some((function, body))
    });
    Ok(bodies.collect())
}

/// What fits in so many bytes is kept. The hottest functions come first, then the workload's own, and generic ones
/// before others. A hot one that was inlined everywhere is listed for its source.
pub fn pack(program: &Program, bodies: Vec<(FnId, ListedBody)>, cells: &[Cell], room: usize) -> Listings {
    let heat = heat(cells);
    let name_of = pipeline::function_names(program);
    let mut bodies = bodies.into_iter().into_group_map();
    let functions = program.functions.iter_enumerated().filter_map(|(id, function)| {
        let (name, bodies) = (name_of(id), bodies.remove(&id).unwrap_or_default());
        let heat = heat.get(name.as_str()).copied().unwrap_or(0.0);
        let rank = (-heat, function.span.unit != program.root, function.generics.is_empty());
        let source = program.source(function.span).to_owned();
        (heat > 0.0 || !bodies.is_empty()).then_some((rank, ListedFunction { name, source, bodies }))
    });
    let ranked = functions.sorted_by(|a, b| a.0.partial_cmp(&b.0).expect("a share is a number"));
    Listings::pack(ranked.map(|(_, function)| function).collect(), room)
}

/// Each function's shares of the time, summed over the strategies. One that holds the code of a hotter one is almost
/// as hot as that, so that it follows it.
fn heat(cells: &[Cell]) -> HashMap<&str, f64> {
    let shares = || cells.iter().flat_map(|cell| &cell.profile).flat_map(|profile| profile.time_shares());
    let mut heat = shares().map(|(row, share)| (row.function.as_str(), share)).into_grouping_map().sum();
    let held = shares().filter_map(|(row, share)| Some(((row.inlined_into.as_deref()?, &row.function), share)));
    for ((holder, _), share) in held.into_grouping_map().sum() {
        let own = heat.entry(holder).or_default();
        *own = own.max(share.next_down());
    }
    heat
}
