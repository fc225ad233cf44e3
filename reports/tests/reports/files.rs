//! Reading and writing `results.json`: the stored sample, the schema, and files that went through other hands.

use std::fs;
use std::path::Path;

use expect_test::{Expect, expect, expect_file};
use monobox_reports::*;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::scripted::*;

fn parse(bytes: impl AsRef<[u8]>) -> Result<Results, Error> {
    Results::parse(bytes.as_ref(), Path::new("r.json"))
}

fn small() -> Value {
    serde_json::to_value(two(vec![pair("a", "", 2.0)])).unwrap()
}

#[test]
fn schema_is_current() {
    expect_file!["../../results.schema.json"].assert_eq(&schema());
}

/// The sample is a real run. It stands for the files that people have published, so it is never made again.
#[test]
fn stored_sample_of_version_1_still_reads() {
    let text = include_str!("../sample.json");
    let sample = parse(text).unwrap();
    assert_holds(&shown(sample.terminal()), "sums 4.60 µs† ≈1.11×† (0.70–1.77) 1.29 ms ≈1.13× (0.93–1.38) 269 B 2.00×");
    assert_eq!(serde_json::to_value(sample).unwrap(), serde_json::from_str::<Value>(text).unwrap());
}

/// It has a peer, a refusal, a failure, a waterfall, a sweep and rebuilds. Like the sample, it is never made again.
#[test]
fn results_of_the_first_release_open_whole() {
    let text = include_str!("../release-0.1.0.json");
    let results = parse(text).unwrap();
    assert_eq!(serde_json::to_value(&results).unwrap(), serde_json::from_str::<Value>(text).unwrap());
    let report = exported(&results, Format::Markdown, "report.md");
    for heading in ["Summary", "Counts", "Waterfall", "Sweeps", "Rebuilds", "Features", "Gaps and warnings"] {
        assert_holds(&report, &format!("## {heading}\n"));
    }
}

#[test]
fn file_that_an_editor_saved_again_reads_the_same() {
    let all = everything(&["mono", "erased"], &AWKWARD);
    // A `Value` sorts the keys.
    let sorted = serde_json::to_string_pretty(&serde_json::to_value(&all).unwrap()).unwrap();
    let resaved = format!("\u{feff}{}", sorted.replace('\n', "\r\n").replace("  ", "\t").replace(".0,", ","));
    assert!(resaved.find("\"features\"") < resaved.find("\"format_version\""));
    assert_eq!(parse(resaved).unwrap(), all);
}

#[test]
fn checksum_is_text_which_no_tool_rounds() {
    let mut all = everything(&["mono", "erased"], &AWKWARD);
    all.workloads[0].checksum = Some(i64::MIN + 1);
    let file = serde_json::to_value(&all).unwrap();
    assert_eq!(file["workloads"][0]["checksum"], "-9223372036854775807");
    assert_eq!(parse(file.to_string()).unwrap(), all);
}

#[test]
fn newer_or_damaged_file_gets_one_line() {
    #[track_caller]
    fn check(bytes: impl AsRef<[u8]>, expected: Expect) {
        expected.assert_eq(&parse(bytes).unwrap_err().to_string());
    }
    let with = |pointer: &str, value: Value| {
        let mut file = small();
        *file.pointer_mut(pointer).unwrap() = value;
        file.to_string()
    };
    check(
        r#"{"format_version": 2, "all": "new"}"#,
        expect!["r.json has format version 2, which is newer than this monobox reads; update monobox"],
    );
    check("", expect!["r.json is damaged, or is not a results file: EOF while parsing a value at line 1 column 0"]);
    check(
        "{}",
        expect!["r.json is damaged, or is not a results file: missing field `format_version` at line 1 column 2"],
    );
    check(b"\xff\xfe{\0", expect!["r.json is damaged, or is not a results file: it is not UTF-8 text"]);
    check(
        &small().to_string()[..40],
        expect!["r.json is damaged, or is not a results file: EOF while parsing a string at line 1 column 40"],
    );
    check(
        with("/workloads/0/cells/0/samples/run_time/0", json!(-1)),
        expect!["r.json is damaged, or is not a results file: -1.0 cannot be a measured value"],
    );
    check(
        with("/workloads/0/cells/0/strategy", json!("erased")),
        expect!["r.json is damaged, or is not a results file: a cell of `erased` stands twice"],
    );
    check(
        with("/options/shard", json!({"index": 3, "count": 2})),
        expect!["r.json is damaged, or is not a results file: there is no shard 3 of 2"],
    );
}

#[test]
fn saving_replaces_the_file_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("new folder");
    let mut all = two(vec![pair("a", "", 2.0), workload("b", "", vec![])]);
    all.save(&out).unwrap();
    let interrupted = Results::read(&out).unwrap();
    assert!(!interrupted.is_complete());
    assert_holds(
        &exported(&interrupted, Format::Html, "index.html"),
        "This run is incomplete: it has 2 missing cells.",
    );

    all.workloads[1] = pair("b", "", 3.0);
    all.save(&out).unwrap();
    assert!(Results::read(&out).unwrap().is_complete());
    assert_eq!(fs::read_dir(&out).unwrap().count(), 1);
}

#[test]
fn planned_sweep_point_is_missing_until_it_is_measured() {
    let mut all = two(vec![]);
    all.sweeps.push(Sweep { points: vec![SweepPoint::default()], ..Default::default() });
    assert!(!all.is_complete());
    all.sweeps[0].points[0].cells = pair("", "", 1.0).cells;
    assert!(all.is_complete());
    all.sweeps[0].points.push(SweepPoint::default());
    assert_eq!(all.notices(), ["This run is incomplete: it has 2 missing cells."]);
}

#[test]
fn failed_write_leaves_no_part_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("results.json")).unwrap();
    assert_holds(&two(vec![]).save(folder.path()).unwrap_err().to_string(), "cannot write ");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

/// Changes one value, somewhere below this one.
fn mutate(value: &mut Value, random: &mut ChaCha8Rng) {
    let child = match value {
        Value::Array(items) if !items.is_empty() && random.random_ratio(1, 6) => {
            match random.random_range(0..3) {
                0 => items.truncate(random.random_range(0..2)),
                1 => items.push(items[0].clone()),
                _ => items.reverse(),
            }
            return;
        }
        Value::Array(items) => items.iter_mut().choose(random),
        Value::Object(fields) => fields.values_mut().choose(random),
        _ => None,
    };
    if let Some(child) = child {
        return mutate(child, random);
    }
    let texts = [&AWKWARD[..], &["", " ", "mono", "java", "failed", "controls"]].concat();
    *value = match value {
        Value::Number(number) if number.is_f64() => json!([0.0, 1e-12, 1.0, 1e20, 1e300, -1.0].choose(random)),
        Value::Number(_) => json!([0, 1, u64::from(u32::MAX), u64::MAX].choose(random)),
        Value::String(_) => json!(texts.choose(random)),
        Value::Bool(flag) => json!(!*flag),
        _ => Value::Null,
    };
}

#[test]
fn mutated_file_gives_a_report_or_a_message() {
    let original = everything(&["mono", "erased", "g++", "java"], &["a", "b", "c"]);
    let mut readable = 0;
    for seed in 0..60 {
        println!("seed {seed}");
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut file = serde_json::to_value(&original).unwrap();
        // A change that makes the file unreadable is taken back, so that the others pile up.
        for _ in 0..40 {
            let mut changed = file.clone();
            mutate(&mut changed, &mut random);
            if parse(changed.to_string()).is_ok() {
                file = changed;
                readable += 1;
            }
        }
        let mutated = parse(file.to_string()).unwrap();
        for format in [Format::Html, Format::Csv, Format::Latex, Format::Markdown] {
            mutated.report(None).unwrap().export(format);
        }
        let text = mutated.terminal() + &Comparison::new(&original, &mutated, RULES).to_string();
        assert!(!text.contains("NaN"));
        let _ = Results::merge(vec![mutated, original.clone()]);
    }
    assert!(readable > 1000, "{readable}");
}
