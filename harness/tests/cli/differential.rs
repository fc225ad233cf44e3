//! Same answer, on random programs. `scripts/differential.sh` tries any number of them.

use std::path::Path;
use std::process::Command;

use monobox_differential::{Tally, Tester, program_of};
use rayon::prelude::*;

use crate::support::{Folder, Ran};

const MONOBOX: &str = env!("CARGO_BIN_EXE_monobox");

#[test]
fn a_hundred_random_programs_agree() {
    let tester = Tester::new(Path::new(MONOBOX)).unwrap();
    let mut total = Tally::default();
    for outcome in (0..100).into_par_iter().map(|seed| tester.test(seed).unwrap()).collect::<Vec<_>>() {
        total += outcome.unwrap_or_else(|mismatch| panic!("{}", tester.shrink(*mismatch)));
    }
    // A generator that has lost its reach would agree as well.
    assert!(total.panicking > 5 && total.refusals > 5 && total.dropped < 10 && total.agreements > 260, "{total}");
}

#[test]
fn a_mismatch_is_found_and_shrunk() {
    let folder =
        Folder::with(&[("script", &format!("#!/bin/sh\n! grep -q '^ *note(' ./*.gen && exec '{MONOBOX}' \"$@\"\n"))]);
    // A file that this process wrote may still be open in another test's child, and then cannot be run.
    Ran::of(Command::new("install").args(["script", "monobox"]).current_dir(folder.root())).exits(0);
    let tester = Tester::new(&folder.path("monobox")).unwrap();
    let mismatch = tester.test(1).unwrap().expect_err("the program holds the call that fails");
    let report = tester.shrink(*mismatch).to_string();
    assert!(report.starts_with("seed 1: monobox "), "{report}");
    assert!(report.contains("note(") && report.lines().count() < 20, "{report}");
}

#[test]
fn random_loops_are_vectorized() {
    let samples = (0..100).map(|seed| program_of(seed).unwrap().0);
    let mut with_loops = samples.filter(|it| it.needs.is_empty() && it.root().1.contains("fn flat"));
    let is_reached = with_loops.any(|sample| {
        let folder = Folder::with(&[]);
        sample.units.iter().for_each(|(name, text)| folder.write(&format!("{name}.gen"), text));
        let listing = folder.run("emit main.gen -s mono --stage opt").exits(0);
        listing.split("\nfn @").any(|function| function.starts_with("flat") && function.contains("= vector "))
    });
    assert!(is_reached);
}
