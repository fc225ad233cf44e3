//! `profile`, and the profiles that `bench` stores. Where a test looks at time, one function takes nearly all of it.

use std::collections::HashMap;
use std::io::Read;

use itertools::Itertools;
use monobox_pipeline::{Compilation, Threads, compile};
use monobox_reports::Metric;

use crate::support::{Folder, SUMS};

/// `churn` is inlined into `work` and takes the time. The set-up takes longer still, and boxes.
const CHURN: &str = "\
#[noinline]
fn keep<T>(x: T) -> T { x }

#[inline]
fn churn<T>(x: T, n: i64) -> i64 {
    let mut state = 1;
    for i in 0..n { state = (state * 31 + i) ^ (state >> 7); }
    state
}

#[noinline]
fn prepare(n: i64) -> i64 {
    let mut state = 1;
    for i in 0..3 * n { state = state * 31 ^ i; }
    keep(state as f64);
    n
}

#[bench(n = 2000000, setup = prepare)]
fn work(n: i64) -> i64 { churn(1.5, n) + keep(n) + keep(0.5) as i64 }
";

type Row = HashMap<String, String>;

fn rows(folder: &Folder, arguments: &str) -> Vec<Row> {
    let text = folder.run(&format!("profile {arguments} --time 0.03 --format csv")).exits(0);
    csv::Reader::from_reader(text.as_bytes()).deserialize().try_collect().unwrap()
}

fn sum(rows: &[Row], column: &str) -> f64 {
    rows.iter().map(|row| row[column].parse::<f64>().unwrap()).sum()
}

#[test]
fn inlined_code_is_charged_to_its_generic_and_a_set_up_to_nobody() {
    let folder = Folder::with(&[("churn.gen", CHURN)]);
    for strategy in ["mono", "erased", "reified"] {
        let rows = rows(&folder, &format!("churn.gen -s {strategy}"));
        let row = |name: &str| rows.iter().find(|row| row["function"] == name).unwrap();
        assert_eq!([&rows[0]["function"], &rows[0]["inlined_into"]], ["churn::<T>", "work"], "{rows:?}");
        assert!(sum(&rows[..1], "time_share") > 0.9 && sum(&rows[..1], "code_size") > 0.0, "{rows:?}");
        assert!((sum(&rows, "time_share") - 1.0).abs() < 1e-9);
        assert_eq!(
            [&row("prepare")["samples"], &row("prepare")["boxes"], &row("keep::<T>")["instances"]],
            ["0", "0", "2"]
        );
        assert_eq!(row("work")["boxes"], if strategy == "erased" { "2" } else { "0" });
    }
}

#[test]
fn the_collector_and_the_helpers_have_rows_under_main_too() {
    let folder = Folder::with(&[
        (
            "lives.gen",
            "class Node { next: Option<Node> } use option;
            fn main() { let mut list = None; for _ in 0..2000000 { list = Some(Node { next: list }); } opaque(list); }",
        ),
        ("fills.gen", "fn main() { for i in 0..20000 { opaque(Array::filled(4000, i)); } print(1); }"),
    ]);
    assert_eq!(rows(&folder, "lives.gen")[0]["function"], "{collector}");
    assert_eq!(rows(&folder, "fills.gen")[0]["function"], "{runtime new_array}");
    folder.run("profile fills.gen -s mono,erased").fails(2, "need a #[bench] function");
}

#[test]
fn stored_rows_add_up_to_the_cell_and_the_hottest_is_listed_first() {
    let folder = Folder::with(&[("churn.gen", CHURN)]);
    folder.run("bench churn.gen nested -s erased,witness -n 300 --quick").exits(0);
    for cell in folder.results().workloads.iter().flat_map(|workload| &workload.cells) {
        let total = cell.profile.as_ref().unwrap().total();
        let metrics = [Metric::Boxes, Metric::Casts, Metric::Lookups, Metric::IndirectCalls, Metric::CodeSize];
        let sums = [total.boxes, total.casts, total.lookups, total.indirect_calls, total.code_size];
        assert_eq!(sums, metrics.map(|metric| cell.exact[&metric]));
    }
    let packed = folder.results().workloads.remove(0).listings.unwrap().packed;
    let packed = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, packed).unwrap();
    let mut json = String::new();
    flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut json).unwrap();
    let listed: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!([&listed[0]["name"], &listed[1]["name"]], ["churn::<T>", "work"]);
}

#[test]
fn two_strategies_are_measured_beside_exact_bodies() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    let text = folder.run("profile sums.gen -s witness,erased --time 0.02").exits(0);
    assert!(text.contains("From witness to erased") && text.contains(":exact=identity "), "{text}");
}

#[test]
fn what_cannot_be_profiled_says_why() {
    let folder =
        Folder::with(&[("wrong.gen", &SUMS.replace("3998000", "1")), ("stops.gen", "fn main() { panic(\"stop\"); }")]);
    folder.run("profile specialization -s erased").fails(3, "refuses");
    folder.run("profile wrong.gen --time 0.01").fails(1, "checksum");
    folder.write("counts.gen", "static CALLS: i64 = 0; #[bench(n = 1)] fn counts(n: i64) -> i64 { CALLS += n; CALLS }");
    folder.run("profile counts.gen").fails(1, "a later call");
    folder.run("profile stops.gen").fails(1, "panic: stop");
    folder.run("profile wrong.gen -s mono,erased,shape").fails(2, "one strategy, or of two");
}

#[test]
fn noting_origins_and_describing_for_tools_change_no_code() {
    let program = monobox::source::check_workload(&monobox_suite::workload("decoder").unwrap()).unwrap();
    for strategy in ["erased", "witness"].map(|name| name.parse().unwrap()) {
        let plain = compile(&program, &strategy, Threads::One).unwrap();
        let mut compilation = Compilation::for_profile(&program, &strategy).unwrap();
        assert!(compilation.compile(Threads::One, None).unwrap().bytes == plain.bytes);
        compilation.describe_for_tools();
        assert_eq!(compilation.compile(Threads::One, None).unwrap().sizes, plain.sizes);
    }
}
