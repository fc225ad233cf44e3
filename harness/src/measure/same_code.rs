//! Finds the points of the design space that give a program the same code, so that each code is measured once.

use std::collections::HashMap;

use monobox_pipeline::{Compile, Exact, Point, Strategy};
use rayon::prelude::*;

use super::contestant::Contestant;
use super::lab::Lineup;

/// For each contestant, the position of the first that gives the same code. Their surveys must take fingerprints.
///
/// A point that trains, or that compiles late, takes another time to compile, and so matches only its like.
pub fn first_with_same_code(contestants: &[(String, Contestant)], lineup: &Lineup) -> Vec<usize> {
    // One with further options may differ outside its code, as in its nursery.
    let plain_point = |(_, contestant): &(String, Contestant)| match contestant {
        Contestant::Ours(strategy) => Some(strategy.point()).filter(|point| Strategy::at(point) == *strategy),
        Contestant::Peer(_) => None,
    };
    let points: Vec<_> = contestants.iter().map(plain_point).collect();
    let entrants: Vec<_> = lineup.entrants.iter().map(|(_, entrant)| &**entrant).collect();
    let fingerprints: HashMap<&Point, u64> = (points.par_iter().zip(entrants).with_max_len(1))
        .filter_map(|(point, entrant)| Some((point.as_ref()?, entrant.survey().ok()?.fingerprint?)))
        .collect();
    // Late code is never in an object. It is the same if it would be so ahead of time, and a call compiles and
    // counts the same.
    let identity = |point: &Point| {
        let ahead = fingerprints.get(&Point { compile: Compile::Ahead, ..point.clone() })?;
        Some((*ahead, *fingerprints.get(point)?, point.compile, point.exact == Exact::Hot))
    };
    let mut firsts = HashMap::new();
    let first = |(index, point): (usize, &Option<Point>)| match point.as_ref().and_then(identity) {
        Some(identity) => *firsts.entry(identity).or_insert(index),
        None => index,
    };
    points.iter().enumerate().map(first).collect()
}
