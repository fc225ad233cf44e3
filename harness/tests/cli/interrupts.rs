//! Finished measurements survive an interrupt or a kill, no worker is left behind, and `--resume` goes on.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use monobox_reports::Metric;

use crate::support::{Folder, HANGS, SUMS};

/// The processes that work in `folder`.
fn processes_in(folder: &Folder) -> usize {
    let root = folder.root().canonicalize().unwrap();
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes.filter(|process| fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == root)).count()
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let holds = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    });
    assert!(holds);
}

/// Measures one workload, and gets `signal` while the worker of the next one hangs. Gives the exit code.
fn stopped_by(signal: &str) -> (Folder, Option<i32>) {
    let folder = Folder::with(&[("sums.gen", SUMS), ("hangs.gen", HANGS)]);
    let mut command = folder.command("bench sums.gen hangs.gen --quick -s mono");
    let mut bench = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(bench.stderr.as_mut().unwrap()).lines().any(|line| line.unwrap() == "[2/2] hangs"));
    // Itself, its guard and the worker.
    wait_until(|| processes_in(&folder) > 2);
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", bench.id())).status().unwrap().success());
    let code = bench.wait().unwrap().code();
    wait_until(|| processes_in(&folder) == 0);

    let results = folder.results();
    assert_eq!(results.workloads[0].cells[0].rounds(Metric::RunTime).len(), 3);
    assert!(results.workloads[1].cells.is_empty() && !results.is_complete());
    let table = folder.read("monobox-results/results.csv");
    assert!(table.lines().any(|row| row.starts_with("hangs,mono,run_time,") && row.contains(",missing,")), "{table}");
    (folder, code)
}

#[test]
fn ctrl_c_keeps_what_is_finished_and_resume_measures_the_rest() {
    let (folder, code) = stopped_by("INT");
    assert_eq!(code, Some(1));
    let finished = folder.results().workloads.remove(0);

    folder.run("bench --resume -s erased").fails(2, "the last run had the strategies mono");
    folder.write("hangs.gen", SUMS);
    let resumed = folder.run("bench sums.gen hangs.gen --resume");
    assert_eq!((resumed.status, resumed.stderr.as_str()), (Some(0), "[1/1] hangs\n"));
    assert_eq!(folder.results().workloads[0], finished);
}

#[test]
fn a_kill_keeps_what_is_finished_and_resume_needs_no_file() {
    let (folder, _) = stopped_by("KILL");
    fs::remove_file(folder.path("hangs.gen")).unwrap();
    let killed = format!("monobox-results/runs/{}", folder.names("monobox-results/runs")[0]);
    let has_scratch = || folder.names(&killed).iter().any(|name| name.starts_with(".scratch"));
    assert!(has_scratch());
    let resumed = folder.run("bench --resume --timeout 0.2");
    assert!(resumed.status == Some(1) && resumed.stderr.ends_with("\n[1/1] hangs\n"), "{resumed:?}");
    assert!(!has_scratch());
}
