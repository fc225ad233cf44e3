//! The generators' output checks, runs, and has the form that they promise.

use itertools::Itertools;
use monobox_suite::generate::{SWEEPS, hot_and_cold, project, sweep};

use crate::{checked, checksums};

#[test]
fn every_sweep_runs_at_its_values_and_its_limits() {
    for sweep in &SWEEPS {
        let limits = [*sweep.range.start(), *sweep.range.end()];
        for value in sweep.values.iter().chain(sweep.short_values).chain(&limits).unique() {
            let [none, some] = checksums(&sweep.workload(*value).unwrap(), [0, 4]);
            assert_ne!(none, some, "{} at {value}", sweep.name);
        }
    }
}

#[test]
fn a_value_without_a_program_is_named() {
    let message = |name, value| sweep(name).unwrap().workload(value).unwrap_err().to_string();
    assert_eq!(message("types", 0), "the sweep `types` takes values from 1 to 1000, not 0");
    assert_eq!(message("value-size", 12), "the sweep `value-size` takes multiples of 8 from 8 to 1024, not 12");
}

#[test]
fn the_layouts_sweep_has_as_many_layouts_as_asked() {
    for count in [1, 5, 32] {
        let source = sweep("layouts").unwrap().workload(count).unwrap().source;
        let layouts = source.lines().filter_map(|line| line.strip_prefix("struct ")?.split_once(' ')).collect_vec();
        assert_eq!(layouts.len(), 32);
        assert_eq!(layouts.iter().unique_by(|(_, fields)| fields).count() as u64, count);
    }
}

#[test]
fn hot_and_cold_runs_at_any_number_of_types() {
    for types in [0, 100] {
        let [one, two] = checksums(&hot_and_cold(types), [1, 2]);
        assert_ne!(one, two);
    }
}

#[test]
fn a_project_has_as_many_units_as_asked_with_imports_first() {
    for count in [7, 8, 50] {
        let workload = project(count).workload;
        checked(&workload);
        assert_eq!(workload.units.len() + 1, count);
        for (earlier, later) in workload.units.iter().tuple_combinations() {
            assert!(!earlier.source.contains(&format!("use {};", later.name)));
        }
    }
}

#[test]
fn an_edit_changes_a_unit_and_keeps_the_checksum() {
    let project = project(50);
    let before = checksums(&project.workload, [1]);
    for edit in [project.generic_edit, project.leaf_edit] {
        let mut edited = project.workload.clone();
        let unit = edited.units.iter_mut().find(|unit| unit.name == edit.name).unwrap();
        assert_ne!(unit.source, edit.source);
        *unit = edit;
        assert_eq!(checksums(&edited, [1]), before);
    }
}
