//! Code for another processor, and for an older one. `scripts/arm.sh` runs the code for Arm.

use std::process::Command;

use monobox_pipeline::{TARGETS, Target, host};

use crate::support::{Folder, Ran, SUMS};

fn foreign() -> &'static dyn Target {
    TARGETS.into_iter().find(|target| !target.is_host()).unwrap()
}

#[test]
fn listings_and_objects_need_no_tool() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    let run = |line: String| Ran::of(folder.command(&line).env("PATH", "")).exits(0);
    for (target, call, machine) in [("x86_64", "call identity::<i64>", 62), ("aarch64", "bl identity::<i64>", 183)] {
        assert!(run(format!("emit sums.gen --stage asm --target {target}")).contains(call));
        run(format!("build sums.gen -s guided -c --target {target} -o sums.o"));
        assert_eq!(std::fs::read(folder.path("sums.o")).unwrap()[18], machine);
    }
}

#[test]
fn what_cross_compiling_lacks_is_named() {
    let (folder, target) = (Folder::with(&[("sums.gen", SUMS)]), foreign());
    let build = |options| folder.command(&format!("build sums.gen --target {} {options} -o sums", target.name()));
    let remedy = match target.runtime_object() {
        Ok(_) => format!("{}-linux-gnu-gcc", target.name()),
        Err(_) => format!("rustup target add {}", target.triple()),
    };
    Ran::of(build("").env("PATH", "")).fails(1, &remedy);
    Ran::of(&mut build("-s mono:cpu=native")).fails(1, "`cpu=native` means this machine's processor");
}

#[test]
fn objects_for_two_processors_are_kept_apart() {
    let app = "use lib; fn main() { print(seven()); }";
    let folder = Folder::with(&[("lib.gen", "fn seven() -> i64 { 7 }"), ("app.gen", app)]);
    let (own, other) = (host().name(), foreign().name());
    folder.run(&format!("compile lib.gen --out-dir out --target {other}")).exits(0);
    folder.run("compile app.gen --root --out-dir out").exits(0);
    folder.run("link out/app.o out/lib.o -o app").fails(1, &format!("is for {other} and out/app.o for {own}"));
    folder.run("build app.gen --incremental out -o app").exits(0);
    assert_eq!(Ran::of(&mut Command::new(folder.path("app"))).exits(0), "7\n");
}

#[test]
fn an_executable_can_be_built_for_stress() {
    let bench = "#[bench(n = 9, expect = 9)] fn f(n: i64) -> i64 { for i in 0..n { opaque([i; 9]); } n }";
    let folder = Folder::with(&[("arrays.gen", bench), ("calls", "1\n")]);
    let collections = |option| {
        folder.run(&format!("build arrays.gen {option} -o arrays")).exits(0);
        let mut serve = Command::new(folder.path("arrays"));
        serve.args(["--serve", "9"]).stdin(std::fs::File::open(folder.path("calls")).unwrap());
        Ran::of(&mut serve).exits(0).split_whitespace().last().unwrap().to_owned()
    };
    assert_eq!([collections(""), collections("--gc-stress")], ["0", "9"]);
    folder.run("build arrays.gen -s reified --gc-stress -o arrays").fails(2, "an image cannot");
}

#[test]
#[ignore = "needs qemu-user"]
#[cfg(target_arch = "x86_64")]
fn an_older_processor_gets_code_of_its_own_level() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    let conformance = concat!(env!("CARGO_MANIFEST_DIR"), "/../workloads/conformance");
    // The last has AVX, and not all the rest of the third level.
    for (cpu, level) in [("qemu64", "x86-64"), ("Nehalem", "x86-64-v2"), ("max,-bmi2", "x86-64-v2")] {
        let run = |arguments: &[&str]| {
            let mut emulator = Command::new("qemu-x86_64");
            emulator.args(["-cpu", cpu, env!("CARGO_BIN_EXE_monobox")]).args(arguments).current_dir(folder.root());
            Ran::of(&mut emulator).exits(0)
        };
        for name in ["floors", "floats", "arrays", "float_comparisons_unaligned"] {
            let expected = std::fs::read_to_string(format!("{conformance}/{name}.out")).unwrap();
            assert_eq!(run(&["run", &format!("{conformance}/{name}.gen")]), expected, "{name} on {cpu}");
        }
        run(&["bench", "sums.gen", "-s", "mono", "--quick"]);
        assert_eq!(folder.results().provenance.machine.target, level);
    }
}
