//! `explore`, with real workers.

use itertools::Itertools;
use monobox_pipeline::{STRATEGIES, Strategy};
use monobox_reports::{Cell, Metric};

use crate::support::{Folder, SUMS};

#[test]
fn every_point_has_a_row_and_each_code_is_measured_once() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    let printed = folder.run("explore sums.gen --quick -n 100").exits(0);
    let table = folder.read("monobox-results/results.csv");
    let rows = table.lines().map(|row| row.split(',').collect_vec()).filter(|row| row[2] == "run_time");
    let names = rows.map(|row| row[1]).collect_vec();
    assert_eq!((names[0], names.len()), ("mono", Strategy::distinct().len()));
    assert!(STRATEGIES.iter().all(|strategy| names.contains(&strategy.name)));

    let workload = folder.results().workloads.remove(0);
    let copy = workload.cell("witness:exact=visible").unwrap();
    assert_eq!(copy.same_code_as.as_deref(), Some("mono"));
    assert_eq!(copy.samples, workload.cells[0].samples);
    for apart in ["witness", "erased", "tagged", "typeclass", "reified", "guided"] {
        assert_eq!(workload.cell(apart).unwrap().same_code_as, None, "{apart}");
    }
    assert!(workload.cells.iter().all(|cell| !cell.exact.contains_key(&Metric::Boxes)), "nothing was counted");

    // No noise can take the smallest code off the front.
    let size = |cell: &Cell| cell.exact[&Metric::BinarySize];
    let front = printed.lines().filter_map(|line| line.strip_prefix("-s ")?.split(' ').next());
    let smallest = front.map(|name| size(workload.cell(name).unwrap())).min();
    assert_eq!(smallest, workload.cells.iter().map(size).min(), "{printed}");
    assert!(printed.contains("with the others held"));
}
