//! Every workload is described, checks, and gives its checksums.

use expect_test::expect_file;
use itertools::Itertools;
use monobox_suite::{Header, NEW_WORKLOAD, Workload, standard_unit, workloads};

use crate::{checked, checksums};

const GROUPS: [&str; 10] = [
    "abstraction",
    "algorithms",
    "applications",
    "containers",
    "controls",
    "features",
    "footprint",
    "holdout",
    "mixed",
    "numerics",
];

/// The `n` and the `expect` of the bench function.
fn declared(workload: &Workload) -> (i64, Option<i64>) {
    let bench = checked(workload).bench.unwrap();
    (bench.n, bench.expect)
}

#[test]
fn every_workload_has_a_group_a_description_and_a_checksum() {
    for workload in workloads() {
        let name = &workload.name;
        assert!(GROUPS.contains(&workload.group.as_str()), "{name} is in an unknown group");
        assert!(!workload.description.is_empty(), "{name} has no description");
        assert!(declared(&workload).1.is_some(), "{name} has no `expect`");
    }
}

#[test]
fn no_unit_of_the_suite_hides_a_standard_one() {
    for workload in workloads() {
        for name in workload.units.iter().map(|unit| &unit.name).chain([&workload.name]) {
            assert_eq!(standard_unit(name), None, "{name}");
        }
    }
}

#[test]
fn the_forms_of_a_task_declare_the_same_work() {
    let forms = workloads().into_iter().filter_map(|form| Some((Header::parse(&form.source).task?, form)));
    for (task, forms) in forms.into_group_map() {
        assert!(forms.len() > 1 && forms.iter().any(|form| form.name == task), "{task} lacks a form");
        assert!(forms.iter().map(declared).all_equal(), "the forms of {task} differ");
        assert!(forms.iter().map(|form| checksums(form, [2])).all_equal(), "the forms of {task} differ");
    }
}

#[test]
fn small_sizes_give_the_stored_checksums_on_every_call() {
    let row = |workload: &Workload| {
        let small = (declared(workload).0 / 40).max(8);
        let [first, none, one, again, next] = checksums(workload, [small, 0, 1, small, small + 1]);
        assert_eq!(first, again, "{} keeps state between calls", workload.name);
        assert_ne!(first, next, "{} ignores its last step", workload.name);
        format!("{} 0:{none} 1:{one} {small}:{first}\n", workload.name)
    };
    // The harness tests the applications, as compiled code.
    let kernels = workloads().into_iter().filter(|workload| workload.group != "applications");
    expect_file!["small_checksums.txt"].assert_eq(&kernels.map(|kernel| row(&kernel)).join(""));
}

#[test]
#[ignore = "slow; every measurement verifies these checksums too"]
fn full_sizes_give_the_declared_checksums() {
    for workload in workloads() {
        let (n, expect) = declared(&workload);
        assert_eq!(Some(checksums(&workload, [n])[0]), expect, "{}", workload.name);
    }
}

#[test]
fn the_template_for_new_workloads_runs() {
    let template = Workload::new("mine", NEW_WORKLOAD, Vec::new());
    assert_eq!(template.group, "mine");
    let [none, some] = checksums(&template, [0, 100]);
    assert_ne!(none, some);
}
