//! A translation takes the arguments of any built executable.

use crate::toolchains::Executable;

/// The program is `programs/contract.gen`.
pub fn check(executable: &Executable) {
    let run = executable.run(&["4", "3"], "");
    let lines: Vec<&str> = run.output.lines().collect();
    assert_eq!((run.status, &lines[..4]), (0, &["called", "called", "called", "8"][..]));
    assert!(lines.len() == 5 && lines[4].parse::<u64>().is_ok(), "{lines:?}");

    let run = executable.run(&["--serve", "5"], "1\n3\n");
    assert_eq!((run.status, run.output.lines().count()), (0, 2));
    for answer in run.output.lines() {
        let numbers: Vec<u64> = answer.split(' ').take(3).map(|word| word.parse().unwrap()).collect();
        assert_eq!((numbers[0], numbers.len()), (10, 3));
        // The arena is reset after each call, so three calls take no more of it than one.
        assert!(answer.split(' ').skip(3).all(|extra| extra == "arena=40"), "{answer}");
    }

    for (args, status, message) in [
        (&["3", "1"][..], 1, "`expect`"),
        (&["0", "2"], 1, "changed between calls"),
        (&["-1", "1"], 101, "panic: negative array length"),
        (&["1000000000000000", "1"], 101, "panic: out of memory"),
        (&["4"], 2, "N REPEATS"),
        (&["4", "0"], 2, "N REPEATS"),
        (&["four", "1"], 2, "N REPEATS"),
    ] {
        let run = executable.run(args, "");
        assert!(run.status == status && run.errors.contains(message), "{args:?}: {} {}", run.status, run.errors);
    }
}

/// The program is `programs/kept_input.gen`.
pub fn check_set_up(executable: &Executable) {
    let run = executable.run(&["5", "6"], "");
    assert_eq!((run.status, run.output.lines().count()), (0, 3), "{}", run.errors);
    assert!(run.output.starts_with("set up\n5\n"), "{}", run.output);

    let run = executable.run(&["--serve", "7"], "1\n3\n2\n");
    assert_eq!((run.status, run.output.lines().count()), (0, 3), "{}", run.errors);
    for (answer, arena) in run.output.lines().zip(["arena=32", "arena=64", "arena=64"]) {
        // What the set-up allocates is in no figure of a call.
        assert!(answer.starts_with("7 ") && answer.split(' ').skip(3).all(|extra| extra == arena), "{answer}");
    }
}
