//! The standard library under the strategies. The suite's own tests hold it to its answers in the interpreter.

use std::path::Path;

use monobox_differential::specification::STRATEGIES;
use rayon::prelude::*;

use crate::support::{Folder, Ran};

/// These programs print only their wrong answers.
#[test]
fn every_member_gives_its_known_answer() {
    let members = Path::new(env!("CARGO_MANIFEST_DIR")).join("../workloads/suite/tests/suite/members");
    let files = members.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = files.filter(|file| !file.ends_with("known.gen")).collect();
    assert!(!programs.is_empty());
    programs.par_iter().for_each(|program| {
        for (strategy, _) in STRATEGIES {
            let ran = Ran::of(Folder::with(&[]).command(&format!("run -s {strategy}")).arg(program));
            assert_eq!(ran.exits(0), "", "{} under {strategy}", program.display());
        }
    });
}

#[test]
fn under_mono_a_chain_of_adapters_allocates_nothing_and_calls_nothing_indirectly() {
    let counts = |workload| {
        let ran = Folder::with(&[]).run(&format!("run {workload} -s mono -n 1 --stats"));
        let count = |name| ran.stderr.lines().find_map(|line| line.strip_prefix(name)?.parse::<u64>().ok()).unwrap();
        (count("allocations: "), count("indirect_calls: "))
    };
    assert_eq!(counts("pipeline"), (0, 0));
    let (allocations, indirect_calls) = counts("pipeline_dyn");
    assert!(allocations > 0 && indirect_calls > 10_000, "the form with `dyn` no longer measures it");
}

#[test]
fn the_example_of_the_manual_prints_what_it_says() {
    let example = include_str!("../../../docs/standard-library.md").split("```\n").nth(1).unwrap();
    let printed = Folder::with(&[("example.gen", example)]).run("run example.gen").exits(0);
    assert_eq!(example.split_once("// ").unwrap().1.lines().next(), printed.lines().next());
}
