//! `report` and `compare`, on the stored sample of the results format.

use monobox_reports::{Metric, Results, Shard};

use crate::support::Folder;

const SAMPLE: &str = include_str!("../../../reports/tests/sample.json");

/// A folder with the sample as `results.json`, and a changed copy of it as `other.json`.
fn with_other(change: impl FnOnce(&mut Results)) -> Folder {
    let mut other: Results = serde_json::from_str(SAMPLE).unwrap();
    change(&mut other);
    Folder::with(&[("results.json", SAMPLE), ("other.json", &serde_json::to_string(&other).unwrap())])
}

#[test]
fn report_writes_what_is_asked_for() {
    let folder = with_other(|_| ());
    assert!(folder.run("report results.json --baseline erased").exits(0).starts_with("erased against mono"));
    assert!(folder.read("monobox-report/index.html").contains("Run time under erased, and"));
    let ran = folder.run("report . --format md,latex --out paper");
    assert!(ran.stderr.contains("not for publication"));
    ran.exits(0);
    assert_eq!(folder.names("paper"), ["figures", "report.md", "report.tex"]);
}

#[test]
fn report_names_what_is_wrong_and_writes_nothing() {
    let folder = with_other(|other| other.provenance.version = "0.0.1".into());
    folder.write("cut.json", &SAMPLE[..100]);
    folder.run("report results.json --baseline shape").fails(2, "the results hold: mono, erased");
    folder.run("report absent.json").fails(1, "cannot read absent.json");
    folder.run("report cut.json").fails(1, "cut.json is damaged");
    folder.run("report results.json other.json").fails(1, "different versions");
    folder.run("report results.json --out .").fails(2, "would overwrite the input results.json");
    assert_eq!(folder.names(""), ["cut.json", "other.json", "results.json"]);
}

#[test]
fn report_names_missing_shards() {
    let folder = with_other(|other| other.options.shard = Some(Shard { index: 2, count: 3 }));
    assert!(folder.run("report other.json").exits(0).contains("Missing shards: 1 and 3."));
}

#[test]
fn compare_fails_on_a_changed_size() {
    let folder = with_other(|other| *other.workloads[0].cells[1].exact.get_mut(&Metric::CodeSize).unwrap() += 1);
    assert!(folder.run("compare results.json results.json").exits(0).contains("and 0 failed"));
    assert!(folder.run("compare results.json other.json").exits(1).contains("and 1 failed"));
}

#[test]
fn strict_compare_fails_on_what_is_inconclusive() {
    let folder = with_other(|_| ());
    assert!(folder.run("compare results.json results.json --strict").exits(1).contains("every claim must hold"));
    folder.run("compare results.json results.json --strict --tolerance 1000%").exits(0);
}

#[test]
fn report_gives_one_figure_for_a_post() {
    let folder = with_other(|_| ());
    let post = "report results.json --only run-time -w sums -s mono,erased:casts=on --label erased=Java --title Costs";
    assert!(folder.run(post).exits(0).contains("Java"));
    assert_eq!(folder.names("monobox-report"), ["run-time.csv", "run-time.svg"]);
    let figure = folder.read("monobox-report/run-time.svg");
    assert!(figure.contains("\nCosts\n") && figure.contains("\nJava\n"), "{figure}");
}

#[test]
fn a_wrong_name_gets_the_right_ones() {
    let folder = with_other(|_| ());
    let fails = |options, cause| folder.run(&format!("report results.json {options}")).fails(2, cause);
    fails("-s mono,shape", "no strategy `shape`; the results hold: mono, erased");
    fails("--label shape=Go", "no strategy `shape`; the results hold: mono, erased");
    fails("--workload sum", "no workload `sum`; the results hold: sums");
    fails("--group numerics", "no group `numerics`; the results hold: other");
    fails("--without sum", "the results hold: other, sums");
    fails("--without sums", "that leaves no workload");
    fails("--only runtime", "no figure or table `runtime`; the results hold: means, size-against-speed, run-time");
    fails("--label Java", "--label takes STRATEGY=TEXT");
    fails("--label erased=mono", "two strategies would be called `mono`");
    assert_eq!(folder.names(""), ["other.json", "results.json"]);
}
