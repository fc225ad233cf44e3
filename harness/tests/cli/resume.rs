//! `--resume`: each option left out is as it was, and nothing finished is lost.

use itertools::Itertools;

use crate::support::{Folder, SUMS};

/// Gives the workloads that were measured, and then the `n` of each that the results hold.
#[track_caller]
fn resume(folder: &Folder, arguments: &str) -> String {
    let ran = folder.run(&format!("bench --resume {arguments}"));
    let measured = ran.stderr.lines().filter_map(|line| Some(line.strip_prefix('[')?.split_once("] ")?.1)).join(" ");
    ran.exits(0);
    let results = folder.results();
    assert!(results.is_complete());
    format!("{measured}; {}", results.workloads.iter().map(|it| format!("{}={}", it.name, it.n)).join(" "))
}

fn edited() -> String {
    format!("{SUMS}// Edited.\n")
}

#[test]
fn n_and_the_files_are_as_they_were() {
    let folder = Folder::with(&[("a.gen", SUMS), ("b.gen", SUMS), ("c.gen", SUMS)]);
    folder.run("bench a.gen b.gen -n 50 --quick -s mono").exits(0);
    let first = folder.results();
    for arguments in ["", "a.gen b.gen", "-n 50", "b.gen", "b.gen -n 50", "--group other"] {
        assert_eq!(resume(&folder, arguments), "; a=50 b=50", "{arguments}");
        assert_eq!(folder.results().workloads, first.workloads);
    }
    folder.write("b.gen", edited());
    let bare = folder.run("bench --resume").stderr;
    assert!(bare.contains("a.gen, b.gen") && bare.contains("must be named"), "{bare}");
    assert_eq!(resume(&folder, "b.gen c.gen"), "b c; a=50 b=50 c=50");
    assert_eq!(resume(&folder, "a.gen b.gen -n 60"), "a b; a=60 b=60 c=50");
    assert_eq!(resume(&folder, "-n 60"), "c; a=60 b=60 c=60");
}

#[test]
fn the_group_and_the_import_folders_are_as_they_were() {
    let root = format!("//! group: mine\nuse library; use util;\n{SUMS} fn both() -> i64 {{ near() + through() }}");
    let folder = Folder::with(&[
        ("a.gen", &root),
        ("b.gen", SUMS),
        ("util.gen", "fn near() -> i64 { 1 }"),
        ("lib/library.gen", "use util; use vec; fn through() -> i64 { far() }"),
        ("lib/util.gen", "fn far() -> i64 { 2 }"),
    ]);
    folder.run("bench a.gen b.gen -I lib --group mine --quick -s mono").exits(0);
    assert_eq!(resume(&folder, "a.gen b.gen"), "; a=2000");
    folder.write("util.gen", "fn near() -> i64 { 3 }");
    assert_eq!(resume(&folder, "a.gen"), "a; a=2000");
    folder.write("lib/util.gen", "fn far() -> i64 { 4 }");
    assert!(folder.run("bench --resume a.gen").stderr.contains("give -I again"));
    assert_eq!(resume(&folder, "a.gen -I lib"), "a; a=2000");
}

#[test]
fn a_shard_keeps_its_workloads() {
    let folder = Folder::with(&[("a.gen", SUMS), ("b.gen", SUMS), ("c.gen", SUMS)]);
    folder.run("bench a.gen b.gen c.gen --shard 1/2 --quick -s mono").exits(0);
    let hash = folder.results().provenance.suite_hash;
    for arguments in ["c.gen", "a.gen b.gen c.gen"] {
        assert_eq!(resume(&folder, arguments), "; a=2000 c=2000");
        assert_eq!(folder.results().provenance.suite_hash, hash);
    }
    folder.write("c.gen", edited());
    folder.run("bench --resume c.gen").fails(2, "this shard would lose `a`");
    assert_eq!(resume(&folder, "a.gen b.gen c.gen"), "c; a=2000 c=2000");
}

#[test]
fn a_sweep_outlasts_a_file_that_is_added() {
    let folder = Folder::with(&[("a.gen", SUMS)]);
    folder.run("sweep n a.gen --values 10 --quick -s mono").exits(0);
    let sweeps = folder.results().sweeps;
    assert_eq!(resume(&folder, "a.gen"), "a; a=2000");
    assert_eq!(folder.results().sweeps, sweeps);
}
