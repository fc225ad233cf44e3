//! What a running program promises: its arguments, exit codes and counts, and how it meets limits.

use std::io::Write;
use std::process::{Command, Stdio};

use libtest_mimic::Trial;

use crate::{WAYS, Way, executable, run, summary, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![trial("counts are exact", counts), trial("garbage takes no memory", garbage)];
    trials.push(trial("a queue's dead links are not promoted", queue));
    // Arm is tested under an emulator, which needs more than these limits for itself.
    if cfg!(target_arch = "x86_64") {
        trials.push(trial("short address space is shared out", short_address_space));
    }
    for way in WAYS {
        trials.push(trial(format!("arguments {way:?}"), move || arguments(way)));
        trials.push(trial(format!("limits {way:?}"), move || limits(way)));
    }
    trials
}

/// Doubles `n`, and adds the number of calls so far if `n` is negative.
const BENCH: &str = "
entry bench @bench n 4 expect 9
data @calls = variable [0]
fn @bench(n: i64) -> i64 {
  print_signed 7
  before: i64 = load mut0 [@calls]
  after: i64 = add before, 1
  store mut0 [@calls], after
  is_negative: i8 = lt n, 0
  extra: i64 = select is_negative, before, 0
  doubled: i64 = add n, n
  result: i64 = add doubled, extra
  return result
}
";

fn arguments(way: Way) {
    let call = |arguments: &str, input: &str| {
        let folder = tempfile::tempdir().unwrap();
        let mut command = executable(BENCH, way, "", folder.path());
        command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        summary(&child.wait_with_output().unwrap())
    };
    assert_eq!(call("", ""), ("7\n8\n".into(), "error: the checksum is 8, but `expect` says 9\n".into(), Some(1)));
    let (printed, _, code) = call("5 3", "");
    assert!(printed.strip_prefix("7\n7\n7\n10\n").unwrap().trim_end().parse::<u64>().is_ok() && code == Some(0));
    let (answers, _, code) = call("--serve 5", "2\r\n1");
    let shapes: Vec<_> = answers.lines().map(|line| (&line[..3], line.split(' ').count())).collect();
    assert_eq!((shapes, code), (vec![("10 ", 5); 2], Some(0)));
    let changed = "error: the checksum changed between calls, from -2 to -1\n";
    assert_eq!(call("--serve -1", "2\n"), (String::new(), changed.into(), Some(1)));
    for (arguments, input) in [("5", ""), ("5 0", ""), ("x 1", ""), ("1 2 3 4", ""), ("--serve 5", "many\n")] {
        assert_eq!(call(arguments, input).2, Some(2), "{arguments}");
    }
}

/// A `main` that does `step` to `state` so many times.
fn repeating(times: u64, first: &str, step: &str) -> String {
    format!(
        "entry main @main
data @link = metadata [0x100000400, 8]
data @references = metadata [0x100000008, 0x200000010]
fn @main() {{
  first: ref = {first}
  jump head(0, first)
head(i: i64, state: ref):
  {step}
  next: i64 = add i, 1
  again: i8 = ult next, {times}
  branch again, head(next, after), done
done:
  return
}}
"
    )
}

/// The same command under a limit of the shell's.
fn limited(command: &Command, limit: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit}; exec \"$0\"")]).arg(command.get_program());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

fn limits(way: Way) {
    let folder = tempfile::tempdir().unwrap();
    let endless = |step| executable(&repeating(u64::MAX, "opaque null", step), way, "", folder.path());
    for (step, cause) in [
        ("after: ref = new @link, 1024\n init mut0 [after + 8], state", "out of memory"),
        ("after: ref = new_array @references, 100000, state", "out of memory"),
        ("after: ref = new_array @references, 0x7fffffffffffffff, state", "out of memory"),
        ("after: ref = new_array @references, 3000000000, state", "out of memory"),
        ("after: ref = new_array @references, -1, state", "negative array length"),
    ] {
        let kib = if way == Way::Linked { 500_000 } else { 900_000 };
        let output = limited(&endless(step), &format!("-v {kib}")).output().unwrap();
        assert_eq!(summary(&output), (String::new(), format!("panic: {cause}\n"), Some(101)), "{step}");
    }
    let mut printer = endless("after: ref = opaque state\n print_signed i");
    let mut child = printer.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(summary(&child.wait_with_output().unwrap()), (String::new(), String::new(), Some(0)));
}

/// At some of these limits a whole stack fits, and leaves too little for the other or for the heap.
fn short_address_space() {
    let folder = tempfile::tempdir().unwrap();
    let text = repeating(20_000, "opaque null", "after: ref = new @link, 1024\n init mut0 [after + 8], state");
    let command = executable(&text, Way::Linked, "", folder.path());
    for mib in (260..=420).step_by(10) {
        let output = limited(&command, &format!("-v {}", mib << 10)).output().unwrap();
        assert_eq!(summary(&output), (String::new(), String::new(), Some(0)), "{mib} MiB");
    }
}

fn stat(text: &str, way: Way, name: &str) -> u64 {
    let (_, stats, _) = summary(&run(text, way, "count"));
    let (_, rest) = stats.split_once(&format!(" {name}: ")).unwrap_or_else(|| panic!("{stats}"));
    rest.split([',', ' ']).next().unwrap().parse().unwrap()
}

fn counts() {
    let text = "entry main @main
data @int = metadata [16, 8]
data @bytes = metadata [1, 0x200000010]
data @table = metadata [@method, lazy @int]
fn @method() {
  return
}
fn @main() {
  b: ref = box 1000 {@int, size 16, i64 at 8}
  cast b {@int}
  cast b {@int}
  array: ref = new_array @bytes, 9, 0i8
  code: i64 = load evidence [@table]
  int: i64 = lazy_load @table {8}
  object: ref = new_box int, 16
  call_indirect code()
  return
}
";
    let names = ["allocations", "allocated_bytes", "boxes", "casts", "indirect_calls", "lookups", "collections"];
    assert_eq!(names.map(|name| stat(text, Way::Eager, name)), [3, 64, 2, 2, 1, 2, 0]);
    assert_eq!(stat(text, Way::Eager, "late_compiled_bytes"), 0);
    assert!(stat(text, Way::Lazy, "late_compiled_bytes") > 0);
}

/// Allocates 1 GB, while a ring keeps the latest 10 MB alive.
fn garbage() {
    let step = "link: ref = new @link, 1024
  init mut0 [link + 8], null
  place: i64 = urem i, 10000
  store mut1 [state + 16 + place * 8], link
  after: ref = opaque state";
    let peak = stat(&repeating(1_000_000, "new_array @references, 10000, null", step), Way::Eager, "peak_heap");
    assert!((10 << 20..48 << 20).contains(&peak), "{peak}");
}

/// Each link refers to the next, and only the last is alive. Once one is old, a minor collection copies all later ones.
fn queue() {
    let step = "after: ref = new @link, 1024
  init mut0 [after + 8], null
  store mut0 [state + 8], after";
    let peak =
        stat(&repeating(100_000, "new @link, 1024\n  init mut0 [first + 8], null", step), Way::Eager, "peak_heap");
    assert!(peak < (4 << 20) + 4096, "{peak}");
}
