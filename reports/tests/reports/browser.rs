//! Drives `index.html` in headless Chromium. The checks are in `browser.js`, which opens the page in frames of two widths.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use itertools::Itertools;
use monobox_reports::{Format, Subset};
use serde_json::json;

use crate::scripted::*;

#[test]
#[ignore = "needs chromium"]
fn page_works_in_a_browser() {
    let names: Vec<_> =
        AWKWARD.map(String::from).into_iter().chain((0..31).map(|it| format!("workload_{it}"))).collect();
    let mut results = everything(&[&SEVEN[..], &["g++", "java"]].concat(), &names);
    [12, 13].into_iter().for_each(|index| results.workloads[index].task = Some("task".into()));
    let without = vec!["numerics".into(), "workload_7".into()];
    let part = results.subset(&Subset { without, ..Subset::default() }).unwrap();
    let summary = part.report(Some("shape")).unwrap().export(Format::Csv).remove(1).bytes;
    let mean = str::from_utf8(&summary).unwrap().lines().find_map(|it| it.strip_prefix("all,erased,shape,run_time,"));
    let expected = json!({
        "file": exported(&results, Format::Json, "results.json"),
        "meanOfPart": mean.unwrap().split(',').next(),
    });

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.html");
    fs::write(folder.path().join("index.html"), exported(&results, Format::Html, "index.html")).unwrap();
    let (expected, script) = (expected.to_string().replace('<', "\\u003c"), include_str!("browser.js"));
    let scripts =
        format!("<script type=\"application/json\">{expected}</script><script type=\"module\">{script}</script>");
    fs::write(&file, format!("<!DOCTYPE html><meta charset=\"utf-8\"><body>{scripts}")).unwrap();

    let mut chromium = Command::new("timeout");
    chromium.args(["300", "chromium", "--enable-logging=stderr", "--allow-file-access-from-files"]);
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--window-size=1400,1000"]);
    // Chromium's sandbox does not start as root.
    if fs::metadata(&file).unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let mut browser = chromium.arg(&file).stderr(Stdio::piped()).spawn().unwrap();
    let log = BufReader::new(browser.stderr.take().unwrap()).lines().map_while(Result::ok);
    let log = log.take_while_inclusive(|line| !line.contains("verdict: ")).join("\n");
    // A page with a history may not close its window. `timeout` passes the signal on.
    Command::new("sh").args(["-c", &format!("kill {}", browser.id())]).status().unwrap();
    browser.wait().unwrap();
    assert_holds(&log, "verdict: passed");
}
