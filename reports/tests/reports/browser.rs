//! Drives `index.html` in headless Chromium. The checks are in `browser.js`, which is added to the page.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use monobox_reports::Format;

use crate::scripted::*;

#[test]
#[ignore = "needs chromium"]
fn page_works_in_a_browser() {
    let names: Vec<_> =
        AWKWARD.map(String::from).into_iter().chain((0..31).map(|it| format!("workload_{it}"))).collect();
    let page = exported(&everything(&[&SEVEN[..], &["g++", "java"]].concat(), &names), Format::Html, "index.html");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("index.html");
    fs::write(&file, format!("{page}<script type=\"module\">{}</script>", include_str!("browser.js"))).unwrap();

    let mut chromium = Command::new("timeout");
    chromium.args(["60", "chromium", "--enable-logging=stderr"]);
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--window-size=1200,900"]);
    // Chromium's sandbox does not start as root.
    if fs::metadata(&file).unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = chromium.arg(&file).output().unwrap();
    assert_holds(&String::from_utf8_lossy(&output.stderr), "verdict: passed");
}
