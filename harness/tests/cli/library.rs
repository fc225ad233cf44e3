//! The standard library under the strategies. The suite's own tests hold it to its answers in the interpreter.

use monobox_differential::specification::STRATEGIES;

use crate::support::Folder;

/// Such a program prints only its wrong answers.
#[track_caller]
fn check(members: &str) {
    let known = include_str!("../../../workloads/suite/tests/suite/members/known.gen");
    let folder = Folder::with(&[("known.gen", known), ("members.gen", members)]);
    for (strategy, _) in STRATEGIES {
        assert_eq!(folder.run(&format!("run members.gen -s {strategy}")).exits(0), "", "{strategy}");
    }
}

#[test]
fn values() {
    check(include_str!("../../../workloads/suite/tests/suite/members/values.gen"));
}

#[test]
fn vectors() {
    check(include_str!("../../../workloads/suite/tests/suite/members/vectors.gen"));
}

#[test]
fn iterators() {
    check(include_str!("../../../workloads/suite/tests/suite/members/iterators.gen"));
}

#[test]
fn maps() {
    check(include_str!("../../../workloads/suite/tests/suite/members/maps.gen"));
}

#[test]
fn texts() {
    check(include_str!("../../../workloads/suite/tests/suite/members/texts.gen"));
}

#[test]
fn under_mono_a_chain_of_adapters_allocates_nothing_and_calls_nothing_indirectly() {
    let counts = |workload| {
        let ran = Folder::with(&[]).run(&format!("run {workload} -s mono -n 1 --stats"));
        let count = |name| ran.stderr.lines().find_map(|line| line.strip_prefix(name)?.parse::<u64>().ok()).unwrap();
        (count("allocations: "), count("indirect_calls: "))
    };
    assert_eq!(counts("pipeline"), (0, 0));
    let (allocations, indirect_calls) = counts("pipeline_dyn");
    assert!(allocations > 0 && indirect_calls > 10_000, "the form with `dyn` no longer measures it");
}

#[test]
fn the_example_of_the_manual_prints_what_it_says() {
    let example = include_str!("../../../docs/standard-library.md").split("```\n").nth(1).unwrap();
    let printed = Folder::with(&[("example.gen", example)]).run("run example.gen").exits(0);
    assert_eq!(example.split_once("// ").unwrap().1.lines().next(), printed.lines().next());
}
