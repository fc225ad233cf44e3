//! The commands that do not measure.

use std::process::Command;

use expect_test::expect;

use crate::support::{Folder, Ran, SUMS};

#[test]
fn run_calls_the_bench_function_at_any_n() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    for strategy in ["interp", "mono"] {
        assert_eq!(folder.run(&format!("run sums.gen -s {strategy} -n 10")).exits(0), "90\n");
        assert_eq!(folder.run(&format!("run sums.gen -s {strategy} -n -3")).exits(0), "0\n");
    }
}

#[test]
fn a_missed_expect_fails_alike_when_interpreted_and_compiled() {
    let folder = Folder::with(&[("wrong.gen", &SUMS.replace("3998000", "7"))]);
    let interpreted = folder.run("run wrong.gen -s interp");
    assert_eq!(interpreted, folder.run("run wrong.gen"));
    interpreted.fails(1, "the checksum is 3998000, but `expect` says 7");
}

#[test]
fn stats_count_bodies_and_boxes() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    let stats = |strategy| {
        let ran = folder.run(&format!("run sums.gen -s {strategy} -n 10 --stats"));
        assert_eq!(ran.stdout, "90\n");
        ran.stderr.lines().filter(|line| line.starts_with("bo")).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(stats("mono"), "bodies: 2, boxes: 0");
    assert_eq!(stats("erased:cache=off"), "bodies: 1, boxes: 20");
}

#[test]
fn tagged_allocates_only_for_what_does_not_fit_a_word() {
    let program = "enum Side { Left, Right } #[noinline] fn id<T>(x: T) -> T { x }
        fn main() { id(1000); id(-1 << 62); id(0.5f32); id(Right); id(()); id(1u64 << 62); id(1 << 62); id(0.5); }";
    let ran = Folder::with(&[("main.gen", program)]).run("run main.gen -s tagged --stats");
    assert!(ran.stderr.contains("allocations: 2\n") && ran.stderr.contains("boxes: 2\n"), "{ran:?}");
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    let folder = Folder::with(&[("main.gen", "fn main() {}")]);
    folder.run("run main.gen -n 1").fails(2, "-n needs a #[bench] function");
    folder.run("run main.gen -s interp --stats").fails(2, "need a strategy");
    let unknown = folder.run("run main.gen -s erased:boxes=off");
    assert!(unknown.status == Some(2) && unknown.stderr.contains("casts=on|off"), "{unknown:?}");
}

#[test]
fn imports_are_found_beside_the_importer_then_in_each_folder_then_in_the_standard_library() {
    let which = |place| format!("fn which() -> str {{ \"{place}\" }}");
    let folder = Folder::with(&[
        ("main.gen", "use option; use vec; fn main() { print(which()); print(Vec::<i64>::new().len()); }"),
        ("first/option.gen", &which("first")),
        ("second/option.gen", &which("second")),
    ]);
    // The standard `vec` keeps its own `option` all along.
    assert_eq!(folder.run("run main.gen -I first -I second").exits(0), "first\n0\n");
    assert_eq!(folder.run("run main.gen -I second -I first").exits(0), "second\n0\n");
    folder.write("option.gen", which("beside"));
    assert_eq!(folder.run("run main.gen -I first").exits(0), "beside\n0\n");
    folder.run("run main.gen -I absent").fails(1, "-I absent: no such folder");
}

#[test]
fn an_executable_takes_repeats_and_serves() {
    let folder = Folder::with(&[("sums.gen", SUMS), ("requests", "2\n3\n")]);
    for strategy in ["erased", "reified"] {
        folder.run(&format!("build sums.gen -s {strategy} -o sums")).exits(0);
        let executable = || Command::new(folder.path("sums"));
        assert!(Ran::of(executable().args(["10", "4"])).exits(0).starts_with("90\n"));
        let requests = std::fs::File::open(folder.path("requests")).unwrap();
        let answers = Ran::of(executable().args(["--serve", "-1"]).stdin(requests)).exits(0);
        assert_eq!(answers.lines().map(|line| &line[..2]).collect::<Vec<_>>(), ["0 "; 2]);
        Ran::of(executable().arg("--help")).fails(2, "--serve N");
    }
}

#[test]
fn emit_prints_every_stage() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    for stage in ["expanded", "interface", "ir", "opt", "clif", "asm", "symbols", "frames"] {
        let listing = folder.run(&format!("emit sums.gen -s mono --stage {stage}")).exits(0);
        assert!(listing.contains("identity"), "{stage}: {listing}");
    }
    assert!(!folder.run("emit sums.gen --stage opt --function identity").exits(0).contains("sums"));
    folder.run("emit sums.gen --stage opt --function absent").fails(2, "no name holds `absent`");
}

#[test]
fn list_shows_who_accepts_which_feature() {
    expect![[r#"
         feature               | mono    | erased  | witness | shape   | reified | guided  | tagged  | typeclass
        -----------------------+---------+---------+---------+---------+---------+---------+---------+-----------
         specialize            | yes     | refused | refused | yes     | yes     | refused | refused | refused
         generic-static        | yes     | refused | refused | yes     | yes     | refused | refused | refused
         polymorphic-recursion | refused | yes     | yes     | refused | yes     | yes     | yes     | yes
         static-evidence       | yes     | refused | yes     | yes     | yes     | yes     | yes     | yes
    "#]]
    .assert_eq(&Folder::with(&[]).run("list features").exits(0));
}

#[test]
fn new_writes_a_workload_that_runs_and_replaces_nothing() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("new mine.v2").exits(0), "mine.v2.gen\n");
    assert_eq!(folder.run("run mine.v2.gen -n 50").exits(0), folder.run("run mine.v2.gen -n 50 -s interp").exits(0));
    folder.run("new mine.v2.gen").fails(1, "exists already");
}

#[test]
fn every_command_has_examples_completions_and_a_place_in_the_manual() {
    use clap::CommandFactory;
    let (cli, manual) = (monobox::commands::Cli::command(), include_str!("../../../docs/commands.md"));
    cli.clone().debug_assert();
    let completions = Folder::with(&[]).run("completions bash").exits(0);
    for command in cli.get_subcommands().filter(|command| !command.is_hide_set()) {
        let usage = format!("monobox {}", command.get_name());
        assert!(command.get_after_help().is_some_and(|help| help.to_string().contains(&usage)), "{usage}: no example");
        assert!(completions.contains(command.get_name()) && manual.contains(&usage), "{usage}");
        for flag in command.get_arguments().filter(|it| it.get_short().is_none()).filter_map(|it| it.get_long()) {
            assert!(manual.contains(&format!("--{flag}")), "docs/commands.md lacks `{usage} --{flag}`");
        }
    }
}

#[test]
fn completions_offer_only_the_commands_that_help_shows() {
    let script = Folder::with(&[]).run("completions fish").exits(0);
    assert!(script.contains("-a \"bench\"") && script.contains("-l precision"));
    assert!(["worker", "guard", "run-image"].iter().all(|hidden| !script.contains(&format!("-a \"{hidden}\""))));
}
