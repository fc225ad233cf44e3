//! `build --incremental` and `bench --rebuild`.

use monobox_reports::{Metric, Status};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{GENERAL, compiled, diamond};
use crate::support::Folder;

impl Folder {
    /// Gives the names of the units that it compiled.
    #[track_caller]
    pub(super) fn rebuild(&self, options: &str) -> String {
        let built = self.run(&format!("build app.gen --incremental out -o app -v {options}"));
        assert_eq!(built.status, Some(0), "{}", built.stderr);
        compiled(&built.stderr).join(" ")
    }
}

#[test]
fn editing_a_generics_body_recompiles_its_unit_and_those_with_its_instances() {
    let cases = [("erased", "lib"), ("witness", "lib"), ("mono", "left lib"), ("shape -T linkonce", "left lib right")];
    for (strategy, expected) in cases {
        let (folder, options) = (diamond(), format!("-s {strategy}"));
        folder.edit("lib.gen", "Self::reads += 1; Self::reads", "1");
        assert_eq!(folder.rebuild(&options), "app left lib right");
        folder.edit("lib.gen", "general", "GENERAL");
        assert_eq!(folder.rebuild(&options), expected, "{strategy}");
        assert_eq!(folder.execute(), "GENERAL\n1\nGENERAL\n1\n");
    }
}

#[test]
fn only_contents_count() {
    let folder = diamond();
    folder.rebuild("");
    folder.append("lib.gen", "");
    assert_eq!(folder.rebuild(""), "");
    folder.edit("lib.gen", "{ self.value }", "{ opaque(self.value) }");
    assert_eq!(folder.rebuild(""), "lib");
    folder.append("right.gen", "fn added() {}");
    assert_eq!(folder.rebuild(""), "app right");
    folder.write("out/right.o", "cut short");
    assert_eq!(folder.rebuild(""), "right");
    assert_eq!(folder.rebuild("-T linkonce"), "app left lib right");
    assert_eq!(folder.execute(), GENERAL);
}

#[test]
fn any_series_of_edits_ends_as_a_clean_build_does() {
    let random = &mut ChaCha8Rng::seed_from_u64(5);
    for strategy in super::INSTANTIATING {
        let folder = diamond();
        for step in 0..12 {
            let value = ["1", "1", "true", "0.5"].choose(random).unwrap();
            let unit = *["left", "right"].choose(random).unwrap();
            let uses = format!("print(relay({value})); print(Cell {{ value: {value} }}.read());");
            match random.random_range(0..5) {
                0 => folder.write("lib.gen", super::LIB.replace("general", &format!("step {step}"))),
                1 => folder.write("app.gen", format!("use {unit}; fn main() {{ {unit}(); }}")),
                2 => folder.write("app.gen", format!("use special; {}", super::APP)),
                _ => folder.write(&format!("{unit}.gen"), format!("use lib; fn {unit}() {{ {uses} }}")),
            }
            folder.rebuild(&format!("-s {strategy}"));
            assert_eq!(folder.execute(), folder.run("run app.gen -s interp").exits(0), "{strategy}, step {step}");
        }
    }
}

#[test]
fn a_workload_of_the_suite_builds_by_units_under_variants() {
    let folder = Folder::with(&[]);
    let expected = folder.run("run hash_map -n 50 -s interp").exits(0);
    for strategy in ["mono:box=on", "erased:cache=off+opt=off", "witness:inline=off", "shape:opt=off"] {
        folder.run(&format!("build hash_map --incremental out -o app -s {strategy}")).exits(0);
        let printed =
            crate::support::Ran::of(std::process::Command::new(folder.path("app")).args(["50", "1"])).exits(0);
        assert!(printed.starts_with(&expected), "{strategy}: {printed}");
    }
}

#[test]
fn rebuilds_are_measured_and_reported() {
    let folder = Folder::with(&[]);
    let table = folder.run("bench --rebuild --quick --units 8 -s mono,erased,guided -T auto,none,all").exits(0);
    assert!(table.contains("mono -T none") && folder.read("monobox-results/index.html").contains("mono -T auto"));
    let rebuilds = folder.results().rebuilds;
    let [auto, none, all, erased, guided] = [0, 1, 2, 3, 4].map(|index| &rebuilds[index].cell);
    assert!(all.status == Status::Refused && all.reason.contains("duplicate") && guided.status == Status::Refused);
    let counts = [Metric::GenericEditUnits, Metric::LeafEditUnits, Metric::InstancesDiscarded, Metric::PrelinkRounds];
    let figures = [auto, none, erased].map(|cell| counts.map(|metric| cell.exact[&metric]));
    assert_eq!(figures, [[3, 1, 0, 1], [3, 1, 0, 0], [1, 1, 0, 0]]);
    assert!(auto.exact[&Metric::InstancesMade] > 0 && erased.exact[&Metric::InstancesMade] == 0);
    for metric in [Metric::CleanBuildTime, Metric::GenericEditTime, Metric::LeafEditTime, Metric::RunTime] {
        assert_eq!(auto.rounds(metric).len(), 3);
    }
}
