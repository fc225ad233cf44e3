//! What the strategies and their variants are. Tests take it from here, and not from the compiler that they test.

use monobox_random::Dice;

/// The features that a strategy may refuse.
type Refusals = &'static [&'static str];

const LISTS_INSTANCES: Refusals = &["polymorphic-recursion"];
const MERGES_INSTANCES: Refusals = &["specialize", "generic-static"];
const DOES_BOTH: Refusals = &["specialize", "generic-static", "polymorphic-recursion"];
const ASKS_OBJECTS: Refusals = &["specialize", "generic-static", "static-evidence"];

pub const STRATEGIES: [(&str, Refusals); 8] = [
    ("mono", LISTS_INSTANCES),
    ("erased", ASKS_OBJECTS),
    ("witness", MERGES_INSTANCES),
    ("shape", LISTS_INSTANCES),
    ("reified", &[]),
    ("guided", MERGES_INSTANCES),
    ("tagged", MERGES_INSTANCES),
    ("typeclass", MERGES_INSTANCES),
];

/// How a strategy compiles unit by unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separately {
    Refuses,
    FromInterfaces,
    /// It takes an instantiation mode.
    WithInstances,
}

/// Each distinct combination of `share`, `box` and `lookup`, ahead of time and with nothing exact.
pub const MECHANISMS: [(&str, Refusals, Separately); 15] = [
    ("mono", LISTS_INSTANCES, Separately::WithInstances),
    ("mono:box=on", LISTS_INSTANCES, Separately::WithInstances),
    ("mono:box=tagged", LISTS_INSTANCES, Separately::WithInstances),
    ("witness:share=refs", DOES_BOTH, Separately::Refuses),
    ("shape:share=refs", LISTS_INSTANCES, Separately::WithInstances),
    ("witness:share=layout", DOES_BOTH, Separately::Refuses),
    ("shape", LISTS_INSTANCES, Separately::WithInstances),
    ("witness", MERGES_INSTANCES, Separately::FromInterfaces),
    ("witness:lookup=dictionary", LISTS_INSTANCES, Separately::WithInstances),
    ("erased", ASKS_OBJECTS, Separately::FromInterfaces),
    ("typeclass", MERGES_INSTANCES, Separately::FromInterfaces),
    ("typeclass:lookup=dictionary", LISTS_INSTANCES, Separately::WithInstances),
    ("erased:box=tagged", ASKS_OBJECTS, Separately::FromInterfaces),
    ("tagged", MERGES_INSTANCES, Separately::FromInterfaces),
    ("tagged:lookup=dictionary", LISTS_INSTANCES, Separately::WithInstances),
];

/// Options that are no coordinates, each on a strategy where it has an effect.
pub const VARIANTS: [&str; 12] = [
    "mono:fold=off+hoist=off",
    "mono:box=on+casts=on",
    "erased:casts=off",
    "erased:cache=off",
    "erased:dispatch=table",
    "erased:box=tagged+dispatch=table",
    "reified:dispatch=table",
    "erased:devirtualize=off",
    "shape:devirtualize=off+inline=small+hoist=off+vectorize=off",
    "typeclass:casts=on",
    "tagged:casts=on",
    "guided:budget=25%",
];
pub const COMMON_OPTIONS: [&str; 6] =
    ["inline=off", "inline=unit", "opt=off", "nursery=64KiB", "cpu=native", "rewrite=off"];

/// Every distinct point of the design space, leaving out lists of names.
pub fn points() -> Vec<String> {
    let mut points = Vec::new();
    for (mechanism, ..) in MECHANISMS {
        let exact: &[&str] = match mechanism {
            _ if mechanism.starts_with("mono") => &[],
            _ if mechanism.contains("share=refs") => &["exact=visible", "exact=hot"],
            _ => &["exact=primitives", "exact=visible", "exact=hot"],
        };
        for point in [mechanism.to_owned(), with_option(mechanism, "compile=late")] {
            points.extend(exact.iter().map(|exact| with_option(&point, exact)));
            points.push(point);
        }
    }
    points
}

/// A named strategy for one draw in three, and otherwise any point.
pub fn any_strategy(dice: &Dice) -> String {
    if dice.percent(33) { dice.pick(&STRATEGIES).0.to_owned() } else { dice.pick(&points()) }
}

pub fn with_option(strategy: &str, option: &str) -> String {
    format!("{strategy}{}{option}", if strategy.contains(':') { '+' } else { ':' })
}

/// Whether the strategy may refuse the feature. It must be one from this file, with any further options.
pub fn may_refuse(strategy: &str, feature: &str) -> bool {
    let is_of_mechanism = |part: &&str| match part.split_once('=') {
        Some((option, _)) => matches!(option, "share" | "box" | "lookup"),
        None => true,
    };
    let mechanism = strategy.split([':', '+']).filter(is_of_mechanism).map(str::to_owned);
    let mechanism = mechanism.reduce(|strategy, option| with_option(&strategy, &option)).unwrap_or_default();
    let mut known = MECHANISMS.iter().map(|&(name, refusals, _)| (name, refusals)).chain(STRATEGIES);
    let is_listed = known.any(|(name, refusals)| name == mechanism && refusals.contains(&feature));
    is_listed && !(feature == "polymorphic-recursion" && strategy.contains("compile=late"))
}

/// A message may spell a feature with spaces.
pub fn names_feature(message: &str, feature: &str) -> bool {
    message.replace('-', " ").contains(&feature.replace('-', " "))
}
