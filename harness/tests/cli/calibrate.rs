//! `calibrate`, the options that keep a run with peers short, and those that model a toolchain.

use monobox_reports::Metric;

use crate::support::{Folder, Ran, SUMS};

const LEAST: &str = "
trait Ord { fn less(self, other: Self) -> bool; }
impl Ord for i64 { fn less(self, other: i64) -> bool { self < other } }
impl Ord for i32 { fn less(self, other: i32) -> bool { self < other } }
impl Ord for f64 { fn less(self, other: f64) -> bool { self < other } }
#[inline]
fn least<T: Ord>(x: T, y: T) -> T { if x.less(y) { x } else { y } }

#[bench(n = 1000)]
fn bench(n: i64) -> i64 {
    let mut sum = 0;
    for i in 0..n { sum += least(i, sum) + least(i as i32, 7) as i64 + least(i as f64, 0.5) as i64; }
    sum
}
";

fn count(folder: &Folder, program: &str, strategy: &str, name: &str) -> u64 {
    let stats = folder.run(&format!("run {program} -s {strategy} --stats")).stderr;
    stats.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse().ok()).unwrap()
}

#[test]
fn a_dictionary_gives_shared_code_the_vtable_of_exact_code() {
    let source = "
        trait Area { fn area(self) -> i64; }
        struct Square { side: i64 }
        struct Strip { length: i64 }
        impl Area for Square { fn area(self) -> i64 { self.side * self.side } }
        impl Area for Strip { fn area(self) -> i64 { self.length } }
        struct Held<T> { items: Array<T> }
        impl<T: Area> Area for Held<T> { fn area(self) -> i64 { 1 } }
        #[noinline]
        fn hide<T: Area>(shape: T) -> dyn Area { shape as dyn Area }
        #[bench(n = 100, expect = 333400)]
        fn bench(n: i64) -> i64 {
            let held = Held { items: Array::filled(1, hide(Strip { length: 0 })) };
            let mut sum = 0;
            for i in 0..n { sum += hide(Square { side: i }).area() + hide(Strip { length: i }).area() + hide(held).area(); }
            sum
        }";
    let folder = Folder::with(&[("areas.gen", source)]);
    for strategy in ["mono", "shape", "reified"] {
        assert_eq!(folder.run(&format!("run areas.gen -s {strategy}")).exits(0), "333400\n");
        assert_eq!(count(&folder, "areas.gen", strategy, "indirect_calls"), 300, "{strategy}");
    }
}

#[test]
fn gos_budget_has_room_for_two_calls_only_where_they_are_exact() {
    let twice = LEAST.replace("if x.less(y)", "if x.less(y) && !y.less(x)");
    let folder = Folder::with(&[("once.gen", LEAST), ("twice.gen", &twice)]);
    let is_kept = |file: &str, strategy: &str| {
        folder.run(&format!("emit {file}.gen -s {strategy} --stage opt")).exits(0).contains("fn @\"least::")
    };
    assert!(is_kept("twice", "shape:inline=small"));
    assert!(
        !is_kept("twice", "mono:inline=small") && !is_kept("once", "shape:inline=small") && !is_kept("twice", "shape")
    );
}

/// `go build -gcflags=-m=2` gives the translations of these two a cost of 80 and 81.
#[test]
fn gos_budget_counts_the_nodes_of_gos_tree() {
    let program = |last: &str| {
        format!(
            "enum Step {{ Stop, Go(i64) }}
            class Walk {{ at: i64, end: i64 }}
            impl Walk {{
                fn step(self) -> Step {{ if self.at < self.end {{ Step::Go(self.at) }} else {{ Step::Stop }} }}
            }}
            #[inline]
            fn stride(walk: Walk, count: i64) -> Step {{
                let mut sum = count;
                for i in 0..count {{ sum += i; }}
                match walk.step() {{ Step::Go(at) => Step::Go({last} * sum + count * (at - sum) + at * at * at), Step::Stop => Step::Stop }}
            }}
            fn main() {{
                match stride(Walk {{ at: opaque(1), end: opaque(2) }}, opaque(3)) {{ Step::Go(at) => print(at), _ => {{}} }}
            }}"
        )
    };
    let is_kept = |last: &str| {
        let folder = Folder::with(&[("walk.gen", &program(last))]);
        folder.run("emit walk.gen -s mono:inline=small --stage opt").exits(0).contains("fn @stride")
    };
    assert_eq!(["at + sum", "at + -sum"].map(is_kept), [false, true]);
}

#[test]
fn gos_budget_charges_a_function_value_for_its_own_code_alone() {
    let long = "sum += opaque(sum);".repeat(30);
    let source = format!(
        "fn double(x: i64) -> i64 {{ x + x }}
        #[inline]
        fn adder(step: i64) -> fn(i64) -> i64 {{ |x: i64| {{ let mut sum = x + step; {long} sum }} }}
        fn main() {{
            let (named, short): (fn(i64) -> i64, fn(i64) -> i64) = (double, |x: i64| x + 1);
            let mut sum = named(short(adder(1)(opaque(2))));
            {long}
            print(sum);
        }}"
    );
    let listing =
        Folder::with(&[("values.gen", &source)]).run("emit values.gen -s mono:inline=small --stage opt").exits(0);
    let kept: Vec<_> =
        listing.lines().filter(|line| line.starts_with("fn @") && !line.starts_with("fn @main(")).collect();
    assert!(matches!(kept[..], [only] if only.contains("adder::{closure")), "{kept:?}");
}

#[test]
fn hoisting_can_be_turned_off() {
    let source = "#[bench(n = 100)] fn scaled(n: i64) -> i64 {
        let mut sum = 0;
        for i in 0..n { sum = opaque(sum + i) ^ (n * n); }
        sum
    }";
    let folder = Folder::with(&[("loop.gen", source)]);
    let multiplies_first = |strategy: &str| {
        let listing = folder.run(&format!("emit loop.gen -s {strategy} --stage opt")).exits(0);
        listing.rfind("= mul").unwrap() < listing.rfind("opaque").unwrap()
    };
    assert_eq!(["mono:vectorize=off", "mono:hoist=off+vectorize=off"].map(multiplies_first), [true, false]);
}

#[test]
fn vectorizing_can_be_turned_off() {
    let source = "#[bench(n = 100)] fn doubled(n: i64) -> i64 {
        let values = Array::filled(n, 3);
        for i in 0..n { values[i] = values[i] + values[i]; }
        values[n - 1]
    }";
    let folder = Folder::with(&[("loop.gen", source)]);
    let emit = |strategy: &str| folder.run(&format!("emit loop.gen -s {strategy} --stage opt")).exits(0);
    assert_eq!(["mono", "mono:vectorize=off"].map(|it| emit(it).contains("i64x2")), [true, false]);
}

#[test]
fn without_devirtualizing_an_inlined_body_still_calls_indirectly() {
    let folder = Folder::with(&[("least.gen", LEAST)]);
    let indirect_calls = |strategy: &str| count(&folder, "least.gen", strategy, "indirect_calls");
    for strategy in ["shape", "erased", "witness"] {
        let counts = [indirect_calls(strategy), indirect_calls(&format!("{strategy}:devirtualize=off"))];
        assert_eq!(counts, [0, 3000], "{strategy}");
    }
    assert_eq!(indirect_calls("mono:devirtualize=off"), 0);
}

#[test]
fn a_toolchain_that_is_missing_or_unknown_is_named() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    let ran = Ran::of(folder.command("calibrate sums.gen --only go,dotnet").env("PATH", "").env("MONOBOX_GO", "/none"));
    assert_eq!(ran.status, Some(1));
    assert!(ran.stderr.contains("MONOBOX_GO names no") && ran.stderr.contains("dotnet is not installed"), "{ran:?}");
    folder.run("calibrate sums.gen --only rustc").fails(2, "the peers that can are java, go, dotnet");
    assert_eq!(folder.names(""), ["sums.gen"]);
}

#[test]
fn rounds_and_few_compiles_are_kept_to_and_leave_the_sizes() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    folder.run("bench sums.gen -s mono,rustc --rounds 2 --few-compiles").exits(0);
    for cell in &folder.results().workloads[0].cells {
        assert_eq!([Metric::RunTime, Metric::ProcessCompileTime].map(|it| cell.rounds(it).len()), [2, 0]);
        assert!(cell.exact[&Metric::CodeSize] > 0);
    }
}

#[test]
#[ignore = "needs a JDK, Go and .NET"]
fn every_peer_with_an_expansion_is_calibrated_and_joins_a_main_run() {
    let folder = Folder::with(&[("least.gen", LEAST)]);
    let printed = folder.run("calibrate least.gen --quick -n 100000 --out peers").exits(0);
    assert!(printed.contains("What generics cost in run time, of least"), "{printed}");
    folder.run("bench least.gen --quick --out main").exits(0);
    folder.run("report main peers --out both").exits(0);
    let table = folder.read("both/calibration.csv");
    for row in [
        "java,erased,mono,run_time",
        "go,shape,mono,run_time",
        "go,shape,mono,code_size",
        "dotnet,reified,mono,run_time",
    ] {
        assert!(table.contains(&format!("\nleast,{row},")), "{table}");
    }
}
