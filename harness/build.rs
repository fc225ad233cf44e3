//! Links the allocator's settings into the executable, and records the commit that a release build is made from,
//! for the provenance of its results.

use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}

fn link_allocator_settings() {
    const SOURCE: &str = "src/allocator.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    let headers = std::env::var_os("DEP_MIMALLOC_INCLUDE_DIR").expect("libmimalloc-sys says where its header is");
    // As an object: nothing refers to it, so the linker would not take it from a library.
    for object in cc::Build::new().file(SOURCE).include(headers).compile_intermediates() {
        println!("cargo::rustc-link-arg-bins={}", object.display());
    }
}

fn main() {
    link_allocator_settings();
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
