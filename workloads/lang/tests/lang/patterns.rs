//! Random matches against a direct reading of their patterns: which arm is taken, what it binds, how often its guard
//! runs, and whether the arms cover the type.

use itertools::{Itertools, iproduct};
use monobox_lang::check_text;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// A `u8` is tested only against these, so they and the values between stand for all.
const ENDS: [u8; 4] = [0, 1, 3, 255];
const BYTES: [u8; 6] = [0, 1, 2, 3, 4, 255];
const ITEMS: &str = "enum E { A, B(u8), C(bool, u8) } static runs: i64 = 0;
    fn guard(x: u8) -> bool { runs += 1; x % 2 == 1 }";

#[derive(Clone, Debug)]
enum Pattern {
    Any,
    /// The name `x`, for a `u8`.
    Bind,
    Range(u8, u8),
    /// `""` for the tuple, and `true` and `false` too.
    Applied(&'static str, Vec<Pattern>),
    Or(Vec<Pattern>),
}

impl Pattern {
    fn text(&self) -> String {
        match self {
            Pattern::Any => "_".into(),
            Pattern::Bind => "x".into(),
            Pattern::Range(low, high) if low == high => low.to_string(),
            Pattern::Range(low, high) => format!("{low}..={high}"),
            Pattern::Applied(name, parts) if parts.is_empty() => name.to_string(),
            Pattern::Applied(name, parts) => format!("{name}({})", parts.iter().map(Pattern::text).join(", ")),
            Pattern::Or(alternatives) => format!("({})", alternatives.iter().map(Pattern::text).join(" | ")),
        }
    }

    /// Each way in which it fits a value, in order, with what that binds. A value is a pattern of constants.
    fn ways(&self, value: &Pattern) -> Vec<Option<u8>> {
        match (self, value) {
            (Pattern::Any, _) => vec![None],
            (Pattern::Bind, &Pattern::Range(byte, _)) => vec![Some(byte)],
            (Pattern::Range(low, high), Pattern::Range(byte, _)) if (low..=high).contains(&byte) => vec![None],
            (Pattern::Or(alternatives), _) => alternatives.iter().flat_map(|it| it.ways(value)).collect(),
            (Pattern::Applied(name, parts), Pattern::Applied(other, fields)) if name == other => {
                let ways = parts.iter().zip(fields).map(|(part, field)| part.ways(field));
                ways.fold(vec![None], |all, ways| iproduct!(all, ways).map(|(a, b)| a.or(b)).collect())
            }
            _ => Vec::new(),
        }
    }
}

fn with_alternatives(single: BoxedStrategy<Pattern>) -> BoxedStrategy<Pattern> {
    prop_oneof![3 => single.clone(), 1 => prop::collection::vec(single, 2..4).prop_map(Pattern::Or)].boxed()
}

fn applied(name: &'static str, parts: Vec<BoxedStrategy<Pattern>>) -> BoxedStrategy<Pattern> {
    parts.prop_map(move |parts| Pattern::Applied(name, parts)).boxed()
}

fn byte(binds: bool) -> BoxedStrategy<Pattern> {
    let end = || prop::sample::select(&ENDS[..]);
    let range = (end(), end()).prop_map(|(a, b)| Pattern::Range(a.min(b), a.max(b)));
    if binds { Just(Pattern::Bind).boxed() } else { with_alternatives(prop_oneof![Just(Pattern::Any), range].boxed()) }
}

fn flag() -> BoxedStrategy<Pattern> {
    with_alternatives(prop_oneof![Just(Pattern::Any), applied("true", vec![]), applied("false", vec![])].boxed())
}

fn variant(binds: bool) -> BoxedStrategy<Pattern> {
    let with_byte = prop_oneof![applied("B", vec![byte(binds)]), applied("C", vec![flag(), byte(binds)])];
    let any = prop_oneof![2 => with_byte.clone(), 1 => applied("A", vec![]), 2 => Just(Pattern::Any)];
    with_alternatives(if binds { with_byte.boxed() } else { any.boxed() })
}

/// A pattern for an `(E, E)`, which may bind `x`, and whether it has a guard.
fn arm() -> impl Strategy<Value = (Pattern, bool)> {
    let pair = |first, second| applied("", vec![variant(first), variant(second)]);
    let binding = with_alternatives(prop_oneof![pair(true, false), pair(false, true)].boxed());
    (prop_oneof![binding, with_alternatives(pair(false, false))], prop::bool::weighted(0.3))
}

fn values() -> Vec<Pattern> {
    let bytes = BYTES.map(|byte| Pattern::Range(byte, byte));
    let flags = ["true", "false"].map(|name| Pattern::Applied(name, vec![]));
    let mut variants = vec![Pattern::Applied("A", vec![])];
    variants.extend(bytes.iter().map(|byte| Pattern::Applied("B", vec![byte.clone()])));
    variants.extend(iproduct!(flags, bytes).map(|(flag, byte)| Pattern::Applied("C", vec![flag, byte])));
    iproduct!(variants.clone(), variants).map(|(a, b)| Pattern::Applied("", vec![a, b])).collect()
}

/// What the program below prints for a value.
fn outcome(arms: &[(Pattern, bool)], value: &Pattern) -> String {
    let mut runs = 0;
    for (index, (pattern, is_guarded)) in arms.iter().enumerate() {
        for x in pattern.ways(value).into_iter().map(|x| x.map_or(2, i64::from)) {
            runs += i64::from(*is_guarded);
            if !is_guarded || x % 2 == 1 {
                return format!("{}\n", (index as i64 * 1000 + x) * 1000 + runs);
            }
        }
    }
    format!("{}\n", runs - 1000)
}

#[test]
fn a_match_does_what_its_patterns_say() {
    let values = values();
    let calls = values.iter().map(|value| format!("show({});", value.text())).join("\n");
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&prop::collection::vec(arm(), 1..12), |arms| {
        let texts = arms.iter().enumerate().map(|(index, (pattern, is_guarded))| {
            let guard = if *is_guarded { "if guard(x)" } else { "" };
            format!("{} {guard} => {index} * 1000 + x as i64,", pattern.text())
        });
        let texts = texts.format("\n").to_string();
        let program = |last: &str, calls: &str| {
            let body = format!("runs = 0; let x = 2u8; print(match value {{ {texts} {last} }} * 1000 + runs);");
            check_text(&format!("{ITEMS} fn show(value: (E, E)) {{ {body} }} fn main() {{ {calls} }}"))
        };
        let is_covered =
            |value| arms.iter().any(|(pattern, is_guarded)| !is_guarded && !pattern.ways(value).is_empty());
        let covers = values.iter().all(is_covered);
        if !covers {
            prop_assert!(program("", "").is_err_and(|errors| errors.to_string().contains("does not cover")));
        }
        let program = program(if covers { "" } else { "_ => -1" }, &calls).unwrap_or_else(|errors| panic!("{errors}"));
        crate::conformance::verify(&program);
        prop_assert_eq!(crate::output(&program), values.iter().map(|value| outcome(&arms, value)).join(""));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}
