//! The way from one strategy to another, one option at a time.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::options::{COORDINATES, Choice, OPTIONS};
#[cfg(test)]
use super::point::Feature;
use super::point::Point;
use super::strategy::Strategy;

/// Where several orders are equally good: how data is stored comes before what is shared.
const USUAL_ORDER: [&str; COORDINATES] = ["box", "share", "lookup", "compile", "exact"];

#[derive(Clone)]
pub struct Step {
    /// The option that this step changes.
    pub option: &'static Choice,
    pub reached: Strategy,
}

impl Strategy {
    /// Steps through valid strategies, of which the last is `end`. The way back has the same ones.
    ///
    /// Of all orders of the coordinates it takes one with the fewest points that `accepts` rejects, and then one in
    /// which the most coordinates have a step to themselves. One that makes no difference where it changes, as `lookup`
    /// does where nothing is shared, has none.
    pub fn way_to(&self, end: &Strategy, accepts: &dyn Fn(&Strategy) -> bool) -> Vec<Step> {
        let distance = |strategy: &Strategy| {
            (OPTIONS.iter().filter(|it| *strategy.setting(it.name) != it.default).count(), strategy.to_string())
        };
        if distance(self) <= distance(end) {
            return outward(self, end, accepts);
        }
        let steps = outward(end, self, accepts);
        let before = [end].into_iter().chain(steps.iter().map(|step| &step.reached));
        let back = steps.iter().zip(before).map(|(step, before)| Step { option: step.option, reached: before.clone() });
        back.collect_vec().into_iter().rev().collect()
    }
}

fn outward(start: &Strategy, end: &Strategy, accepts: &dyn Fn(&Strategy) -> bool) -> Vec<Step> {
    let differs = |option: &&Choice| start.setting(option.name) != end.setting(option.name);
    let coordinates = OPTIONS[..COORDINATES].iter().filter(differs);
    let coordinates =
        coordinates.sorted_by_key(|it| USUAL_ORDER.iter().position(|&name| name == it.name)).collect_vec();
    // Casts need boxes and a budget needs `exact=hot`, so such an option is given up first and taken up last.
    let (first, last): (Vec<_>, Vec<_>) =
        OPTIONS[COORDINATES..].iter().filter(differs).partition(|it| *end.setting(it.name) == it.default);

    let orders = coordinates.iter().copied().permutations(coordinates.len());
    let ways = orders.filter_map(|order| follow(start, end, &[&first[..], &order, &last].concat()));
    let mut verdicts = FxHashMap::<Point, bool>::default();
    let best = ways.min_by_key(|steps| {
        let is_accepted = |step: &Step| *verdicts.entry(step.reached.point()).or_insert_with(|| accepts(&step.reached));
        (steps.iter().map(is_accepted).filter(|accepted| !accepted).count(), Reverse(steps.len()))
    });
    best.expect("boxes can come before headers, and go after them")
}

/// `None` if a strategy on the way is not valid.
fn follow(start: &Strategy, end: &Strategy, options: &[&'static Choice]) -> Option<Vec<Step>> {
    let (mut steps, mut here) = (Vec::new(), start.clone());
    for &option in options {
        let reached = here.with_setting(option.name, end.setting(option.name).clone()).ok()?;
        if !USUAL_ORDER.contains(&option.name) || reached.point() != here.point() {
            steps.push(Step { option, reached: reached.clone().shortest() });
        }
        here = reached;
    }
    // The last step is spelled as it was asked for.
    let last = steps.pop().map(|step| step.option).or(options.last().copied());
    steps.extend(last.map(|option| Step { option, reached: end.clone() }));
    Some(steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn way(start: &str, end: &str, accepts: &dyn Fn(&Strategy) -> bool) -> String {
        let [start, end] = [start, end].map(|name| name.parse::<Strategy>().unwrap());
        start.way_to(&end, accepts).iter().map(|step| format!("{} {}", step.option.name, step.reached)).join(", ")
    }

    #[test]
    fn a_step_changes_one_option() {
        let way = |start, end| way(start, end, &|_| true);
        assert_eq!(way("mono", "erased"), "box mono:box=on, share typeclass, lookup erased:casts=off, casts erased");
        assert_eq!(way("erased", "mono"), "casts erased:casts=off, lookup typeclass, share mono:box=on, box mono");
        assert_eq!(way("mono", "witness"), "share witness");
        assert_eq!(way("guided:budget=5%", "witness"), "budget guided, exact witness");
        assert_eq!(way("mono", "mono:lookup=dictionary"), "lookup mono:lookup=dictionary");
        assert_eq!(way("shape", "shape"), "");
    }

    #[test]
    fn the_way_goes_round_points_that_refuse_the_program() {
        assert_eq!(way("mono", "shape", &|it| !it.refuses(Feature::Specialize)), "share shape");
        let steps = way("witness", "reified", &|it| !it.refuses(Feature::PolymorphicRecursion));
        assert!(steps.starts_with("compile witness:compile=late, "), "{steps}");
    }

    #[test]
    fn points_have_a_way_to_and_from_the_named_strategies() {
        for (start, end) in Strategy::named().cartesian_product(Strategy::distinct()).step_by(5) {
            for (start, end) in [(&start, &end), (&end, &start)] {
                let mut here = start.clone();
                for Step { option, reached } in start.way_to(end, &|_| true) {
                    assert_eq!(reached.to_string().parse::<Strategy>().unwrap(), reached);
                    assert_ne!(here.setting(option.name), reached.setting(option.name), "{start} to {end}");
                    here = reached;
                }
                assert_eq!(here, *end);
            }
        }
    }
}
