//! Chooses the lists for `exact=` that are worth measuring: a few, each longer than the last.

use std::collections::BTreeSet;

use itertools::Itertools;
use monobox_pipeline::{Setting, Specializable, Strategy};
use monobox_reports::{Profile, ProfileRow};

/// A list ends with the function that brings it to this share of the time that all generic functions lose.
pub const FINE: &[f64] = &[0.0, 0.5, 0.85, 0.99];
/// For a program that takes long to compile.
pub const COARSE: &[f64] = &[0.5, 0.95];

/// A profile, and the time of a call.
type Times<'a> = (&'a Profile, f64);

/// Variants of the slower strategy, whose times come first.
pub fn choose(strategy: &Strategy, times: [Times; 2], generics: &[Specializable], coverage: &[f64]) -> Vec<Strategy> {
    let variant = |names: BTreeSet<String>| {
        let unbudgeted = strategy.with_setting("budget", Setting::Word("off")).ok()?;
        unbudgeted.with_setting("exact", Setting::Names(names.into_iter().collect())).ok()
    };
    lists(times, generics, coverage).into_iter().filter_map(variant).filter(|variant| variant != strategy).collect()
}

fn lists([slower, faster]: [Times; 2], generics: &[Specializable], coverage: &[f64]) -> Vec<BTreeSet<String>> {
    let [slow_ns, fast_ns] = [slower, faster].map(|(profile, call_ns)| call_ns / profile.total().samples.max(1) as f64);
    let lost = |row: &ProfileRow| {
        row.samples as f64 * slow_ns - faster.0.row(&row.function).map_or(0, |row| row.samples) as f64 * fast_ns
    };
    // The runtime works for those that box and look up, so what it loses is shared among them.
    let events = |row: &ProfileRow| (row.boxes + row.lookups) as f64;
    let in_runtime: f64 = slower.0.rows.iter().filter(|row| row.function.starts_with('{')).map(lost).sum();
    let per_event = in_runtime.max(0.0) / events(&slower.0.total()).max(1.0);
    let loss = |generic: &Specializable| {
        slower.0.row(&generic.function).map_or(0.0, |row| (lost(row) + per_event * events(row)).max(0.0))
    };
    let ranked = generics.iter().map(|it| (it, loss(it))).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
    let total: f64 = ranked.iter().map(|(_, loss)| loss).sum();

    let list = |coverage: f64| {
        let (mut names, mut covered) = (BTreeSet::new(), 0.0);
        for (generic, loss) in &ranked {
            names.extend(generic.names.iter().cloned());
            covered += loss;
            if covered > coverage * total {
                break;
            }
        }
        names
    };
    // A function that loses nothing itself can still cost its callers, so the last list has all that ran.
    let all = generics.iter().flat_map(|generic| generic.names.iter().cloned()).collect();
    coverage.iter().copied().map(list).chain([all]).filter(|names| !names.is_empty()).dedup().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_grow_by_the_time_that_is_lost_and_hold_the_callers() {
        let row = |function: &str, samples, boxes| ProfileRow {
            function: function.into(),
            samples,
            boxes,
            ..Default::default()
        };
        let slower =
            Profile::new([row("hot", 40, 0), row("boxing", 0, 9), row("same", 40, 0), row("{collector}", 20, 0)]);
        let faster = Profile::new([row("hot", 10, 0), row("same", 40, 0)]);
        let generics = [("same", "same"), ("boxing", "Vec"), ("hot", "hot/outer")].map(|(function, names)| {
            Specializable { function: function.into(), names: names.split('/').map(String::from).collect() }
        });
        let chosen = choose(&"guided:budget=0%".parse().unwrap(), [(&slower, 100.0), (&faster, 50.0)], &generics, FINE);
        assert_eq!(
            chosen.iter().join(" "),
            "guided:exact=hot/outer guided:exact=Vec/hot/outer guided:exact=Vec/hot/outer/same"
        );
    }
}
