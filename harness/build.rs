//! Records the commit that a release build is made from, for the provenance of its results.

use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Debug builds are not published, and would be compiled again after every commit.
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release")
        // Packaged sources may be unpacked inside some other repository.
        && git(&["ls-files", "--error-unmatch", "build.rs"]).is_some()
        && let Some(commit) = git(&["rev-parse", "--short=12", "HEAD"])
        && let Some(log) = git(&["rev-parse", "--git-path", "logs/HEAD"])
    {
        println!("cargo::rustc-env=MONOBOX_COMMIT={commit}");
        println!("cargo::rerun-if-changed={log}");
    }
}
