//! `reproduce`. The tolerance is so wide that only sizes, counts and checksums decide.

use std::sync::LazyLock;

use monobox_reports::{Metric, Results};

use crate::support::{Folder, Ran, SUMS};

/// Of a program with two units of one name, whose files are gone.
static MEASURED: LazyLock<Results> = LazyLock::new(|| {
    let folder = Folder::with(&[
        ("sums.gen", &format!("use util; use library; use vec;\n{SUMS} fn both() -> i64 {{ near() + through() }}")),
        ("util.gen", "fn near() -> i64 { 1 }"),
        ("lib/library.gen", "use util; fn through() -> i64 { far() }"),
        ("lib/util.gen", "fn far() -> i64 { 2 }"),
    ]);
    folder.run("bench sums.gen -I lib --quick").exits(0);
    folder.results()
});

fn reproduce(edit: impl FnOnce(&mut Results)) -> (Folder, Ran) {
    let mut results = MEASURED.clone();
    edit(&mut results);
    // As an editor on Windows would save it.
    let text = format!("\u{feff}{}", serde_json::to_string_pretty(&results).unwrap().replace('\n', "\r\n"));
    let folder = Folder::with(&[("out/results.json", &text)]);
    let ran = folder.run("reproduce out/results.json --tolerance 10000% --out out");
    assert!(folder.read("out/results.json") == text, "the input is kept");
    (folder, ran)
}

#[test]
fn claims_hold_from_the_file_alone() {
    assert!(reproduce(|_| ()).1.exits(0).contains("and 0 failed"));
}

#[test]
fn a_false_count_fails() {
    let (_, ran) = reproduce(|results| *results.workloads[0].cells[1].exact.get_mut(&Metric::Boxes).unwrap() += 1);
    assert!(ran.exits(1).contains("and 1 failed"));
}

#[test]
fn no_name_in_the_file_becomes_a_path() {
    let (folder, ran) = reproduce(|results| {
        results.workloads[0].name = "../../../escaped".into();
        results.workloads[0].sources[0].path = "../../../../sums.gen".into();
    });
    ran.exits(0);
    assert_eq!(
        (folder.names("."), folder.names("out")),
        (vec!["out".into()], vec!["results.json".into(), "runs".into()])
    );
    assert_eq!(folder.names("out/runs").len(), 1);
}

#[test]
fn a_strategy_in_the_file_is_only_a_name() {
    let (_, ran) = reproduce(|results| {
        results.strategies[1].name = "g++ -O3".into();
        results.workloads[0].cells[1].strategy = "g++ -O3".into();
    });
    ran.fails(1, "unknown strategy `g++ -O3`");
}

#[test]
fn results_of_another_commit_say_so_first_and_fail_on_no_count() {
    let (_, ran) = reproduce(|results| {
        results.provenance.commit = Some("0123456789ab".into());
        *results.workloads[0].cells[1].exact.get_mut(&Metric::Boxes).unwrap() += 1;
        // As an old file spells what has since become the default.
        results.strategies[1].name = "erased:casts=on".into();
        results.workloads[0].cells[1].strategy = "erased:casts=on".into();
    });
    let printed = ran.exits(0);
    assert!(printed.lines().next().unwrap().contains("commit 0123456789ab"), "{printed}");
    assert!(printed.contains("1 not compared"), "{printed}");
}

/// The file was saved at commit 89fd72f. Without a compiler of C++ its peer is skipped, which keeps this quick.
#[test]
fn results_of_the_first_release_are_saved_again_whole_and_measured_again() {
    let text = include_str!("../../../reports/tests/release-0.1.0.json");
    let folder = Folder::with(&[("old.json", text)]);
    folder.run("report old.json --format json --out saved").exits(0);
    let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(value(&folder.read("saved/results.json")), value(text));

    let mut reproduce = folder.command("reproduce old.json --tolerance 1000000%");
    let printed = Ran::of(reproduce.env("MONOBOX_GXX", folder.path("absent"))).exits(0);
    assert!(printed.contains("commit 89fd72f") && printed.contains("and 0 failed"), "{printed}");
    let (old, new) = (Results::read(&folder.path("old.json")).unwrap(), folder.results());
    let outcomes = |results: &Results| {
        let workloads = results.workloads.iter().map(|it| (it.checksum, it.cell("erased").map(|cell| cell.status)));
        let points = results.sweeps.iter().flat_map(|sweep| &sweep.points).map(|point| (point.checksum, None));
        let steps = results.workloads.iter().flat_map(|it| &it.waterfall).map(|step| &step.cell);
        let cells = steps.chain(results.rebuilds.iter().map(|it| &it.cell)).map(|cell| (None, Some(cell.status)));
        workloads.chain(points).chain(cells).collect::<Vec<_>>()
    };
    assert_eq!(outcomes(&new), outcomes(&old));
}
