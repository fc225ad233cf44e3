//! Plans and measures `monobox explore`: one workload at every distinct point of the design space.

use std::slice;

use anyhow::Result;
use itertools::Itertools;
use monobox_pipeline::{COORDINATES, Choice, OPTIONS, Setting, Share, Strategy};
use monobox_reports::{Cell, Contrast, Options, Results, Workload};

use super::plan;
use crate::measure::contestant::Contestant;
use crate::measure::effort::Effort;
use crate::measure::lab::{Lab, plan_effort};
use crate::measure::same_code::first_with_same_code;
use crate::measure::sampler::Sampled;

pub fn plan(workload: Workload, options: Options) -> Result<Results> {
    let points = Strategy::distinct();
    // The first of several with the same code stands for them, so the shortest names come first, `mono` before all.
    let names = points.iter().sorted_by_key(|point| point.changes().count()).map(Strategy::to_string).collect_vec();
    let mut plan = plan::new(&names.iter().map(String::as_str).collect_vec(), options)?;
    plan.contrasts = contrasts(&points);
    plan::set_workloads(&mut plan, vec![workload])?;
    Ok(plan)
}

/// Each change of one coordinate, with all the pairs of points that it leads between.
fn contrasts(points: &[Strategy]) -> Vec<Contrast> {
    let mut contrasts = Vec::new();
    for Choice { name: coordinate, values, .. } in &OPTIONS[..COORDINATES] {
        let place = |value: &&Setting| values.to_string().split('|').position(|word| word == value.to_string());
        let values = points.iter().map(|point| point.setting(coordinate)).unique().sorted_by_key(place).collect_vec();
        for (from, to) in values.into_iter().tuple_combinations() {
            let at = |value| points.iter().filter(move |point| point.setting(coordinate) == value);
            let pairs = at(from).cartesian_product(at(to)).filter(|(a, b)| differ_only_in(coordinate, a, b));
            let pairs = pairs.map(|(before, after)| [before, after].map(Strategy::to_string)).collect();
            contrasts.push(Contrast {
                coordinate: coordinate.to_string(),
                from: from.to_string(),
                to: to.to_string(),
                pairs,
            });
        }
    }
    contrasts
}

fn differ_only_in(coordinate: &str, a: &Strategy, b: &Strategy) -> bool {
    // What shares nothing looks nothing up, so it is the same point under every `lookup`.
    let any_lookup = coordinate == "share" && [a, b].iter().any(|point| point.point().share == Share::None);
    let is_held = |name: &&str| *name != coordinate && !(any_lookup && *name == "lookup");
    OPTIONS[..COORDINATES]
        .iter()
        .map(|option| option.name)
        .filter(is_held)
        .all(|name| a.setting(name) == b.setting(name))
}

/// Measures each code once, and gives the other points that have it a copy of its cell.
pub(super) fn measure(
    lab: &Lab,
    workload: &Workload,
    contestants: &[(String, Contestant)],
    seed: (u64, &str),
    options: &Options,
) -> Result<Sampled> {
    let mut subject = lab.subject(&workload.sources, workload.n)?;
    let effort = plan_effort(slice::from_mut(&mut subject), Effort::exploring(options), seed.0);
    subject.takes_fingerprint = true;
    let mut lineup = subject.lineup(contestants, workload.checksum)?;
    let firsts = first_with_same_code(contestants, &lineup);
    lineup.entrants.retain(|(name, _)| firsts.iter().any(|&first| contestants[first].0 == *name));
    let sampled = lab.measure(&[lineup], seed, effort)?.remove(0);
    let cells = contestants.iter().zip(firsts).filter_map(|((name, _), first)| {
        let cell = sampled.cells.iter().find(|cell| cell.strategy == contestants[first].0)?;
        let same_code_as = (cell.strategy != *name).then(|| cell.strategy.clone());
        Some(Cell { strategy: name.clone(), same_code_as, ..cell.clone() })
    });
    Ok(Sampled { cells: cells.collect(), ..sampled })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_differs_in_one_coordinate() {
        let contrasts = contrasts(&Strategy::distinct());
        let change = |a: &str, b: &str| {
            let joins = |contrast: &&Contrast| contrast.pairs.iter().any(|pair| *pair == [a, b]);
            contrasts.iter().filter(joins).map(|it| format!("{} {} {}", it.coordinate, it.from, it.to)).join(", ")
        };
        assert_eq!(change("mono", "witness"), "share none all");
        assert_eq!(change("mono", "shape"), "share none layout");
        assert_eq!(change("witness", "typeclass"), "box off on");
        assert_eq!(change("typeclass", "erased"), "lookup tables header");
        assert_eq!(change("witness", "guided"), "exact none hot");
        assert_eq!(change("shape:share=refs", "reified"), "compile ahead late");
        assert_eq!([change("mono", "erased"), change("mono", "guided")], ["", ""]);
    }
}
