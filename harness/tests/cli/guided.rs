//! What `exact=hot` keeps exact, and what it shares.

use itertools::Itertools;

use crate::support::Folder;

const TYPES: usize = 12;

/// A large generic function `work`, at types whose code differs, with `outer` as a thin generic caller.
fn library() -> String {
    let types = (0..TYPES).map(|index| {
        format!(
            "struct T{index} {{ key: i64 }}
            impl Key for T{index} {{ fn key(self) -> i64 {{ self.key * {} + {index} }} }}",
            2 * index + 3
        )
    });
    let steps = (1..30).map(|step| format!("if sum % {} == 0 {{ sum ^= item.key() + opaque({step}); }}", step + 2));
    format!(
        "trait Key {{ fn key(self) -> i64; }} {}
        #[noinline] fn work<T: Key>(item: T, n: i64) -> i64 {{ let mut sum = 0; for i in 0..n {{ sum += i; {} }} sum }}
        #[noinline] fn outer<T: Key>(item: T, n: i64) -> i64 {{ work(item, n) + 1 }}",
        types.format("\n"),
        steps.format("\n")
    )
}

/// Calls `outer` at each type, for that many iterations.
fn calls(iterations: impl Fn(usize) -> u64) -> String {
    (0..TYPES).map(|index| format!("outer(T{index} {{ key: 1 }}, {})", iterations(index))).join(" + ")
}

/// The type arguments of the bodies of `function` under `guided`, where a shared one has `?`.
fn bodies(entry: &str, function: &str) -> String {
    let folder = Folder::with(&[("p.gen", &format!("{}\n{entry}", library()))]);
    let listing = folder.run("emit p.gen -s guided --stage opt").exits(0);
    let start = format!("fn @\"{function}::<");
    let arguments = listing.lines().filter_map(|line| line.strip_prefix(&start)?.split_once(">\""));
    arguments.map(|(it, _)| if it.len() > 1 && it.starts_with('T') { it } else { "?" }).sorted().join(" ")
}

fn assert_code_is_that_of_mono(folder: &Folder, arguments: &str) {
    let code = |name| folder.run(&format!("emit {arguments} -s {name} --stage asm")).exits(0);
    assert_eq!(code("guided"), code("mono"));
}

#[test]
fn hot_instances_and_their_callers_are_exact_and_the_rest_share_a_body() {
    let main = format!("fn main() {{ print({}); }}", calls(|index| if index == 3 { 10_000 } else { 1 }));
    assert_eq!(bodies(&main, "work"), "? T3");
    assert!(bodies(&main, "outer").contains("T3"));
}

#[test]
fn a_late_phase_is_seen_and_a_panic_only_ends_the_training() {
    let iterations = |index| match index {
        0 => 1_000_000,
        11 => 100_000,
        _ => 1,
    };
    let main = format!("fn main() {{ print({}); panic(\"the end\"); }}", calls(iterations));
    assert_eq!(bodies(&main, "work"), "? T0 T11");
}

#[test]
fn the_set_up_is_no_part_of_the_training() {
    let entry = format!(
        "fn input(n: i64) -> i64 {{ {} }}
        #[bench(n = 1, setup = input)] fn bench(input: i64) -> i64 {{ outer(T5 {{ key: input }}, 100) }}",
        calls(|index| if index == 2 { 100_000 } else { 1 })
    );
    assert_eq!(bodies(&entry, "work"), "? T5");
}

#[test]
fn where_sharing_saves_nothing_the_code_is_that_of_mono() {
    let program = "#[noinline] fn id<T>(x: T) -> T { x } fn main() { print(id(1)); print(id(2.5)); print(id(\"a\")); }";
    assert_code_is_that_of_mono(&Folder::with(&[("p.gen", program)]), "p.gen");
}

/// Sharing makes this workload's x86-64 code a few bytes smaller, and its hot closures larger.
#[test]
fn where_sharing_saves_a_few_bytes_the_code_is_that_of_mono() {
    assert_code_is_that_of_mono(&Folder::with(&[]), "folds --target x86_64");
}

#[test]
fn training_prints_nothing() {
    let main = format!("fn main() {{ print({}); }}", calls(|index| if index == 3 { 10_000 } else { 1 }));
    let folder = Folder::with(&[("p.gen", &format!("{}\n{main}", library()))]);
    assert_eq!(folder.run("run p.gen -s guided").exits(0), folder.run("run p.gen -s mono").exits(0));
}
