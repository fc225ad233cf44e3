//! Each application passes the checks of its own `main`, and gives its checksums.

use std::process::Command;

use monobox_differential::specification::STRATEGIES;
use monobox_suite::Workload;

use crate::support::{Folder, Ran};

fn applications() -> impl Iterator<Item = Workload> {
    monobox_suite::workloads().into_iter().filter(|workload| workload.group == "applications")
}

/// Gives what `main` prints, and the checksums at the smallest sizes.
fn check(application: &Workload, strategy: &str) -> [String; 3] {
    let folder = Folder::with(&[]);
    folder.run(&format!("build {} -s {strategy} -o program", application.name)).exits(0);
    let execute = |arguments: &[&str]| Ran::of(Command::new(folder.path("program")).args(arguments)).exits(0);
    // The second of two calls sees what the first left behind.
    let checksum = |n: i64| execute(&[&n.to_string(), "2"]).lines().next().unwrap().to_owned();

    let bench = monobox::source::check_workload(application).unwrap().bench.unwrap();
    assert_eq!(checksum(bench.n), bench.expect.unwrap().to_string(), "{} under {strategy}", application.name);
    [execute(&[]), checksum(0), checksum(1)]
}

/// One strategy each, since a test build verifies every function after every pass.
#[test]
fn each_passes_its_own_checks() {
    for (application, (strategy, _)) in applications().zip(STRATEGIES.into_iter().cycle()) {
        let [printed, none, one] = check(&application, strategy);
        assert!(!printed.is_empty() && none != one, "{} under {strategy}", application.name);
    }
}

#[test]
#[ignore = "slow"]
fn each_agrees_with_the_interpreter_under_every_strategy() {
    for application in applications() {
        let run = |options| Folder::with(&[]).run(&format!("run {} -s interp {options}", application.name)).exits(0);
        let expected = [run(""), run("-n 0").trim_end().to_owned(), run("-n 1").trim_end().to_owned()];
        for (strategy, _) in STRATEGIES {
            assert_eq!(check(&application, strategy), expected, "{} under {strategy}", application.name);
        }
    }
}
