//! What else a builder pays, and how runs of large programs and of the whole suite save time.

use monobox_reports::{Metric, Results};

use crate::support::{Folder, SUMS};

const ROOT: &str = "use twice; use leaf;
#[bench(n = 100, expect = 306)] fn f(n: i64) -> i64 { twice(n).0 + twice(true).1 as i64 + leaf(n) }";
const TWICE: &str = "fn twice<T>(x: T) -> (T, T) { (x, x) }";
const LEAF: &str = "use twice; fn leaf(n: i64) -> i64 { twice(n as i32).0 as i64 + n + 5 }";

fn sample_counts(results: &Results, metric: Metric) -> Vec<usize> {
    results.workloads[0].cells.iter().map(|cell| cell.rounds(metric).len()).collect()
}

#[test]
fn costs_are_measured_on_request() {
    let folder = Folder::with(&[("app.gen", ROOT), ("twice.gen", TWICE), ("leaf.gen", LEAF)]);
    let printed = folder.run("bench app.gen --quick --costs -s mono,erased,reified").exits(0);
    assert!(printed.contains("no separate compilation under reified"), "{printed}");

    let (results, csv) = (folder.results(), folder.read("monobox-results/results.csv"));
    for metric in [Metric::DebugCompileTime, Metric::GenericEditTime, Metric::LeafEditTime, Metric::ProcessTime] {
        assert_eq!(sample_counts(&results, metric), [1, 1, 1], "{metric:?}");
        assert!(csv.contains(&format!("app,erased,{},", metric.name())), "{metric:?}");
    }
    let cells = &results.workloads[0].cells;
    assert!(cells.iter().all(|cell| cell.value(Metric::CompileMemory) > Some(1e6)));
    assert!(cells[0].exact[&Metric::DebugBinarySize] > cells[0].exact[&Metric::BinarySize]);
    let units = |metric| cells.iter().map(|cell| cell.exact.get(&metric).copied()).collect::<Vec<_>>();
    assert_eq!(units(Metric::GenericEditUnits), [Some(3), Some(1), None]);
    assert_eq!(units(Metric::LeafEditUnits), [Some(1), Some(1), None]);
    assert!(folder.read("monobox-results/index.html").contains("rebuild after editing a generic"));
}

#[test]
fn a_large_application_is_compiled_three_times_for_ten_rounds() {
    let folder = Folder::with(&[("sums.gen", &format!("//! group: applications\n{SUMS}{}", "\n".repeat(2500)))]);
    folder.run("bench sums.gen -s mono").exits(0);
    let counts = [Metric::RunTime, Metric::CompileTime, Metric::DebugCompileTime, Metric::ProcessTime];
    assert_eq!(counts.map(|metric| sample_counts(&folder.results(), metric)[0]), [10, 3, 1, 1]);
}

#[test]
fn an_abridged_quick_run_compiles_once_and_has_the_same_sizes_and_counts() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    folder.run("bench sums.gen --quick -s mono,guided,reified").exits(0);
    let mut usual = folder.results();
    usual.options.abridged = true;
    usual.save(&folder.path("")).unwrap();
    folder.run("reproduce results.json");
    let abridged = folder.results();
    assert_eq!(sample_counts(&abridged, Metric::CompileTime), [1, 1, 1]);
    assert_eq!(sample_counts(&abridged, Metric::RunTime), [3, 3, 3]);
    for (usual, abridged) in usual.workloads[0].cells.iter().zip(&abridged.workloads[0].cells) {
        let mut linked = abridged.exact.clone();
        linked.insert(Metric::FileSize, usual.exact[&Metric::FileSize]);
        assert_eq!(linked, usual.exact);
    }
}
