//! `bench`, `explain` and `sweep`, with real workers. No test here looks at how long anything took.

use std::fs::{self, File};

use itertools::Itertools;
use monobox_reports::{Metric, Results, Status};

use crate::support::{Folder, HANGS, Ran, SUMS};

/// Each cell as `WORKLOAD/STRATEGY STATUS: REASON`.
fn cells(results: &Results) -> Vec<String> {
    let cells = results.workloads.iter().flat_map(|workload| workload.cells.iter().map(move |cell| (workload, cell)));
    cells
        .map(|(workload, cell)| format!("{}/{} {:?}: {}", workload.name, cell.strategy, cell.status, cell.reason))
        .collect()
}

#[test]
fn a_run_leaves_its_files_and_names_no_folder_of_this_machine() {
    let folder = Folder::with(&[("work/sums.gen", &format!("use extra;\n{SUMS}")), ("lib/extra.gen", "use vec;")]);
    let mut bench = folder.command("bench --quick -s mono,erased:casts=on,reified");
    let ran = Ran::of(bench.arg(folder.path("work/sums.gen")).arg("-I").arg(folder.path("lib")));
    assert_eq!(ran.stderr, "[1/1] sums\n");
    let printed = ran.exits(0);

    assert_eq!(folder.names("monobox-results"), ["index.html", "results.csv", "results.json", "runs"]);
    let run = format!("monobox-results/runs/{}", folder.names("monobox-results/runs").concat());
    assert!(printed.ends_with(&format!("Report: {run}/index.html\n")));
    assert_eq!(
        folder.names(&run),
        ["index.html", "results.csv", "results.json", "samples.csv", "summary.csv", "sweeps.csv"]
    );
    for name in folder.names(&run) {
        assert!(!folder.read(&format!("{run}/{name}")).contains("monobox tëst"), "{name}");
    }

    let results = folder.results();
    assert_eq!(cells(&results), ["sums/mono Ok: ", "sums/erased Ok: ", "sums/reified Ok: "]);
    let workload = &results.workloads[0];
    assert_eq!((workload.checksum, workload.listings.is_some()), (Some(3998000), true));
    assert_eq!(workload.cells.iter().map(|cell| cell.exact[&Metric::Bodies]).collect_vec(), [2, 1, 2]);
    for metric in [Metric::RunTime, Metric::WallTime, Metric::CompileTime, Metric::FrontEndTime, Metric::LowerTime] {
        assert!(workload.cells.iter().all(|cell| cell.rounds(metric).len() == 3), "{metric:?}");
    }
    let reified = &workload.cells[2].exact;
    assert!(reified[&Metric::LateCodeSize] > 0);
    assert_eq!(reified[&Metric::BinarySize], reified[&Metric::DataSize] + reified[&Metric::LateCodeSize]);
}

#[test]
fn a_bad_workload_costs_only_its_own_cells() {
    let folder = Folder::with(&[
        ("panics.gen", "#[bench(n = 0)] fn f(n: i64) -> i64 { print(\"noise\"); 1 / n }"),
        ("wrong.gen", &SUMS.replace("3998000", "7")),
        ("drifts.gen", "static calls: i64 = 0; #[bench(n = 1)] fn f(n: i64) -> i64 { calls += 1; calls.min2() }
            trait Min2 { fn min2(self) -> i64; } impl Min2 for i64 { fn min2(self) -> i64 { if self > 1 { 2 } else { 1 } } }"),
        ("chatty.gen", "#[bench(n = 3)] fn f(n: i64) -> i64 { for i in 0..n { print(i); } -n }"),
    ]);
    folder.run("bench panics.gen wrong.gen drifts.gen chatty.gen --quick -s mono").exits(1);
    let expected = [
        "panics/mono Failed: panic: division by zero",
        "wrong/mono Failed: wrong checksum: 3998000, expected 7",
        "drifts/mono Failed: wrong checksum: 2, expected 1",
        "chatty/mono Ok: ",
    ];
    let results = folder.results();
    assert_eq!(cells(&results), expected);
    assert!(results.workloads[..3].iter().all(|workload| workload.cells[0].samples.is_empty()));
}

#[test]
fn a_function_that_grows_a_static_fails_with_that_cause() {
    let grows = "static calls: i64 = 0;
        #[bench(n = 1, expect = 1)] fn f(n: i64) -> i64 { calls += 1; for i in 0..1000 * calls { opaque(i); } n }";
    let folder = Folder::with(&[("grows.gen", grows)]);
    folder.run("bench grows.gen -s mono").exits(1);
    assert!(cells(&folder.results())[0].contains("Failed: drift: the bench function gets slower with each call"));
}

#[test]
fn a_hang_ends_at_the_timeout() {
    let folder = Folder::with(&[("hangs.gen", HANGS)]);
    folder.run("bench hangs.gen --quick -s mono --timeout 0.3").exits(1);
    assert!(cells(&folder.results())[0].starts_with("hangs/mono Failed: timed out after 0.3 s"));
}

#[test]
fn a_refusal_is_a_cell_and_no_failure() {
    let folder = Folder::with(&[]);
    folder.run("bench polymorphic_recursion --quick -n 4 -s mono,reified").exits(0);
    let cells = &folder.results().workloads[0].cells;
    assert_eq!([cells[0].status, cells[1].status], [Status::Refused, Status::Ok]);
    assert!(cells[0].reason.contains("polymorphic"), "{}", cells[0].reason);
}

#[test]
fn a_wrong_selection_is_refused_before_anything_is_written() {
    let folder = Folder::with(&[("a/sums.gen", SUMS), ("b/sums.gen", SUMS), ("main.gen", "fn main() {}")]);
    folder.run("bench a/sums.gen b/sums.gen").fails(2, "two workloads have the name `sums`");
    folder.run("bench srting").fails(2, "neither a file nor a workload");
    folder.run("bench a/sums.gen --group numerics").fails(2, "the groups are other");
    folder.run("bench a/sums.gen -s mono,mono:opt=on").fails(2, "mono is named twice");
    folder.run("bench a/sums.gen -s interp").fails(2, "the strategies are mono, erased");
    folder.run("bench a/sums.gen --shard 2/2").fails(2, "shard 2/2 is empty");
    folder.run("bench main.gen").fails(1, "no #[bench] function");
    folder.run("bench --resume").fails(1, "no run to resume");
    folder.run("sweep types --values 1001").fails(2, "from 1 to 1000");
    folder.run("sweep nursery --values 4").fails(2, "such as 64KiB");
    folder.run("sweep budget -s mono").fails(2, "none of mono takes `budget=0%`");
    assert_eq!(folder.names("."), ["a", "b", "main.gen"]);
}

#[test]
fn shards_split_by_workload_and_merge_into_the_whole() {
    let folder = Folder::with(&[("a.gen", SUMS), ("b.gen", SUMS), ("c.gen", SUMS)]);
    folder.run("bench a.gen b.gen c.gen --quick -s mono --shard 1/2 --out 1").exits(0);
    folder.run("bench c.gen a.gen b.gen --quick -s mono --shard 2/2 --out 2").exits(0);
    let shards = ["1", "2"].map(|out| Results::read(&folder.path(out)).unwrap());
    assert_eq!(cells(&shards[1]), ["b/mono Ok: "]);
    assert_eq!(cells(&Results::merge(shards.into()).unwrap()), ["a/mono Ok: ", "b/mono Ok: ", "c/mono Ok: "]);
}

#[test]
fn an_edit_is_measured_whatever_the_files_time_says() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    folder.run("bench sums.gen --quick -s mono").exits(0);
    let modified = fs::metadata(folder.path("sums.gen")).unwrap().modified().unwrap();
    folder.write("sums.gen", SUMS.replace("as f64) as i64", "as i64) as i64"));
    File::open(folder.path("sums.gen")).unwrap().set_modified(modified).unwrap();
    folder.run("bench sums.gen --resume").exits(0);
    let cell = &folder.results().workloads[0].cells[0];
    assert_eq!(cell.exact[&Metric::Bodies], 1);
    assert!(cell.rounds(Metric::CodegenTime).iter().all(|&ns| ns > 0.0), "every sample generates code");
}

#[test]
fn explain_measures_the_waterfall_and_counts_each_generic() {
    let stored = SUMS.replace("identity(i)", "identity(Array::filled(1, i))[0]");
    let folder = Folder::with(&[("sums.gen", &stored)]);
    let text = folder.run("explain sums.gen --quick -s mono,erased").exits(0);
    assert!(
        ["boxed data", "checked casts", "identity", "order", "indirect calls"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    let steps = folder.results().workloads.remove(0).waterfall;
    let has = |metric| steps.iter().map(|step| step.cell.exact[&metric] > 0).collect_vec();
    assert_eq!(
        (has(Metric::Boxes), has(Metric::Casts)),
        (vec![false, true, true, true, true], vec![false, false, false, false, true])
    );
}

#[test]
fn explain_goes_between_the_strategies_that_are_named() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    let text = folder.run("explain sums.gen --quick -s tagged,witness").exits(0);
    assert!(text.contains("from tagged to witness") && text.contains("data without boxes"), "{text}");
    let steps = folder.results().workloads.remove(0).waterfall;
    assert_eq!(steps.iter().map(|step| &step.cell.strategy).collect_vec(), ["tagged", "witness"]);
}

#[test]
fn a_folder_stands_for_its_workloads() {
    let folder = Folder::with(&[
        ("mine/sums.gen", &format!("use helper;\n{SUMS}")),
        ("mine/helper.gen", "// Not a #[bench].\nfn help() {}"),
        ("mine/tool.gen", "fn main() {}"),
        ("mine/more/deep.gen", SUMS),
        ("mine/.old/sums.gen", SUMS),
        ("empty/notes.txt", SUMS),
    ]);
    folder.run("bench mine -s mono --quick").exits(0);
    assert_eq!(folder.results().workloads.iter().map(|workload| &workload.name).collect_vec(), ["deep", "sums"]);
    folder.run("bench empty").fails(2, "no .gen file in empty has a #[bench] function");
    folder.write("mine/broken.gen", "#[bench(n = 1)] fn broken(");
    let ran = folder.run("bench mine");
    assert!(ran.status == Some(1) && ran.stderr.contains("broken.gen:1"), "{ran:?}");
}

#[test]
fn a_sweep_varies_its_parameter() {
    let folder = Folder::with(&[
        ("sums.gen", SUMS),
        ("more.gen", &SUMS.replace("n = 2000", "n = 3000").replace("3998000", "8997000")),
    ]);
    let curve = |arguments: &str, metric| {
        folder.run(&format!("sweep {arguments} --quick")).exits(0);
        let points = folder.results().sweeps.remove(0).points;
        points.iter().map(|point| (point.value, point.cells[0].exact[&metric])).collect_vec()
    };
    assert_eq!(curve("n sums.gen --values 30,10 -s erased:cache=off", Metric::Boxes), [(10.0, 20), (30.0, 60)]);
    let collections = curve("nursery more.gen --values 64KiB,1MiB -s erased:cache=off", Metric::Collections);
    assert_eq!(collections, [(64.0, 1), (1024.0, 0)], "6,000 boxes of 16 bytes");
    let bodies = curve("types --values 1,2 -s mono --save-source saved", Metric::Bodies);
    assert!(bodies[0].1 < bodies[1].1);
    folder.run("check saved/types_2.gen").exits(0);
}

#[test]
fn forms_are_measured_together_and_stay_in_one_shard() {
    let form = format!("//! task: b\n{SUMS}");
    let folder = Folder::with(&[("a.gen", &form), ("b.gen", &form), ("c.gen", SUMS), ("d.gen", SUMS)]);
    let ran = folder.run("bench a.gen b.gen c.gen --quick -s mono --shard 1/2");
    assert_eq!(ran.stderr, "[1/1] a, b\n");
    assert!(ran.exits(0).contains("a / b"));

    assert!(folder.run("bench d.gen c.gen --forms --quick -s mono").exits(0).contains("c / d"));
    folder.write("c.gen", format!("{SUMS}// Edited."));
    let resumed = folder.run("bench c.gen --resume");
    assert!(resumed.stderr.ends_with("[1/1] d, c\n") && resumed.stdout.contains("c / d"), "{resumed:?}");
    folder.run("bench c.gen --forms").fails(2, "name two or more");
}
