//! What the real `gdb` and `perf` make of our code.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use itertools::Itertools;

use crate::support::{Folder, Ran};

/// Under `witness`, `leaf` calls the runtime's `copy`, which has no frame.
const NESTED: &str = "\
struct Wide { a: i64, b: i64, c: i64 }
#[noinline]
fn leaf<T>(x: T) -> T { x }
#[noinline]
fn middle<T>(x: T) -> T { opaque(0); let y = leaf(x); opaque(0); y }
#[bench(n = 1)]
fn outer(n: i64) -> i64 {
    let mut sum = 0;
    for i in 0..n { sum += middle(Wide { a: i, b: i, c: i }).c; }
    sum
}
";

/// Steps through one call of `leaf`, and prints the names on the stack at each instruction.
const STEPS: &str = "\
import gdb, re
def stack():
    frame, names = gdb.newest_frame(), []
    while frame and 'outer' not in names:
        names.append(re.sub('::<.*|::h[0-9a-f]{16}', '', frame.name() or '?').split('::')[-1].removeprefix('monobox_'))
        frame = frame.older()
    return names
while stack()[0] != 'middle':
    print('stack:', *stack())
    gdb.execute('stepi', to_string=True)
";

const MONOBOX: &str = env!("CARGO_BIN_EXE_monobox");

fn tool(folder: &Folder, program: &str, arguments: &[&str]) -> String {
    Ran::of(Command::new(program).args(arguments).current_dir(folder.root()).env("HOME", folder.root())).exits(0)
}

#[test]
#[ignore = "needs gdb"]
fn gdb_names_and_unwinds_every_instruction_of_a_leaf() {
    let folder = Folder::with(&[("nested.gen", NESTED), ("steps.py", STEPS)]);
    folder.run("build nested.gen -s witness -g -o nested").exits(0);
    let in_memory = [MONOBOX, "run", "nested.gen", "-s", "witness"];
    // Code in memory is not there until it has been announced.
    let announced = ["break __jit_debug_register_code", "run", "finish", "delete"];
    for (command, start) in [(&["./nested"][..], &["starti"][..]), (&in_memory, &announced)] {
        let script = [start, &["break *'leaf::<T>'", "continue", "backtrace", "source steps.py"]].concat();
        let script = script.into_iter().flat_map(|line| ["-ex", line]).collect_vec();
        let text = tool(&folder, "gdb", &[&["-batch", "-nx"], &script[..], &["--args"], command].concat());
        let stacks = text.lines().filter_map(|line| line.strip_prefix("stack: ")).dedup().collect_vec();
        assert_eq!(stacks, ["leaf middle outer", "copy leaf middle outer", "leaf middle outer"], "{text}");
        assert!(text.contains(" in middle::<T> ()"), "{text}");
    }
}

#[test]
#[ignore = "needs perf, and the right to use it"]
fn perf_names_and_unwinds_code_in_memory_and_in_a_file() {
    let folder = Folder::with(&[("nested.gen", NESTED)]);
    folder.run("build nested.gen -s witness -g -o nested").exits(0);
    // Each sample's stack, from the innermost function.
    let stacks = |unwinder: &str, command: &[&str]| {
        let record = ["record", "--quiet", "--event=cpu-clock:u", "--freq=2000", "--output=samples", unwinder, "--"];
        tool(&folder, "perf", &[&record, command].concat());
        let text = tool(&folder, "perf", &["script", "--input=samples", "--no-inline", "--fields=pid,ip,sym"]);
        let _ = fs::remove_file(format!("/tmp/perf-{}.map", text.split_whitespace().next().unwrap()));
        let name = |line: &str| line.trim().split_once(' ').map(|(_, name)| name.to_owned());
        text.split("\n\n").map(|sample| sample.lines().filter_map(name).join(", ")).collect_vec()
    };
    let in_file = stacks("--call-graph=dwarf,1024", &["./nested", "20000000", "1"]);
    for start in ["leaf::<T>, ", "monobox_copy, "] {
        let mut stacks = in_file.iter().filter(|stack| stack.starts_with(start)).peekable();
        assert!(stacks.peek().is_some() && stacks.all(|it| it.contains("middle::<T>, outer, ")), "{in_file:?}");
    }
    for (strategy, stack) in [("witness", "leaf::<T>, middle::<T>, outer"), ("reified", "middle::<Wide>, outer")] {
        let stacks = stacks("-g", &[MONOBOX, "run", "nested.gen", "-s", strategy, "-n", "40000000"]);
        assert!(stacks.iter().any(|it| it.contains(stack)) && !stacks.concat().contains(".Lfn"), "{stacks:?}");
    }
}

#[test]
fn a_map_for_perf_is_written_only_on_request() {
    let folder = Folder::with(&[("nested.gen", NESTED)]);
    let map_with = |variable: &str| {
        let mut command = folder.command("run nested.gen -s witness");
        command.env_remove("PERF_BUILDID_DIR").env(variable, "1").stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        assert!(child.wait().unwrap().success());
        let path = Path::new("/tmp").join(format!("perf-{}.map", child.id()));
        let map = fs::read_to_string(&path).unwrap_or_default();
        let _ = fs::remove_file(path);
        map
    };
    assert_eq!(map_with("UNRELATED"), "");
    for map in ["MONOBOX_SYMBOLS", "PERF_BUILDID_DIR"].map(map_with) {
        assert!(map.contains(" leaf::<T>\n") && !map.contains(".Lfn"), "{map}");
    }
}
