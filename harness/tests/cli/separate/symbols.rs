//! Symbols: they are what `g++` gives, every tool reads them, and no two things share one.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use monobox::source::IncludeArgs;
use monobox_pipeline::STRATEGIES;
use monobox_pipeline::separate::whole_symbols;
use rayon::prelude::*;

use super::{DIAMOND, diamond};
use crate::support::{Folder, Ran};

const LIB_GEN: &str = "
class Vec<T> { item: T }
struct Pair<A, B> { a: A, b: B }
static calls: i64 = 0;
trait Ord { fn less(self, other: Self) -> bool; }
impl Ord for i64 { fn less(self, other: i64) -> bool { self < other } }
impl<T> Vec<T> {
    static made: i64 = 0;
    fn push(self, item: T) { Self::made += 1; }
    fn fold<B>(self, start: B, f: fn(B, T) -> B, again: fn(B, T) -> B) -> B { start }
    fn join(self, other: Self, flat: [f64], more: [f64]) {}
}
fn swap<A, B>(pair: Pair<A, B>) -> Pair<B, A> { Pair { a: pair.b, b: pair.a } }
fn plain(a: u8, b: i32, c: i64, d: u64, e: f32, f: f64, g: bool) {}
fn many<A, B, C, D, E, F>(a: Vec<A>, b: Vec<B>, c: Vec<C>, d: Vec<D>, e: Vec<E>, f: Vec<F>, again: Vec<F>) {}
";

const APP_GEN: &str = "
use lib;
struct Own<T> { t: T }
struct Point {}
impl Point { fn near(self, other: Point) {} }
impl<T> Ord for Own<T> { fn less(self, other: Self) -> bool { true } }
fn identity<T>(x: T) -> T { x }
fn größe(run: fn()) {}
instantiate identity::<i32>; instantiate identity::<f32>; instantiate identity::<Own<Own<Point>>>;
instantiate Vec::<i64>::push; instantiate Vec::<Vec<Point>>::fold::<f64>; instantiate Vec::<u8>::join;
instantiate swap::<Vec<i64>, Vec<bool>>; instantiate <Own<i64> as Ord>::less;
instantiate many::<u8, i32, i64, u64, f32, f64>;
fn main() {}
";

const SAME_IN_CPP: &str = "
namespace lib {
template<class A, class B> struct Pair {};
long calls;
template<class S> struct Ord { bool less(S) { return true; } };
template<class T> struct Vec {
    static inline long made;
    void push(T) { made++; }
    template<class B> B fold(B start, B (*)(B, T), B (*)(B, T)) { return start; }
    void join(Vec, double*, double*) {}
};
template<class A, class B> Pair<B, A> swap(Pair<A, B>) { return {}; }
void plain(unsigned char, int, long, unsigned long, float, double, bool) {}
template<class A, class B, class C, class D, class E, class F>
void many(Vec<A>, Vec<B>, Vec<C>, Vec<D>, Vec<E>, Vec<F>, Vec<F>) {}
}
using namespace lib;
template<class T> struct Own {};
struct Point { void near(Point); };
void Point::near(Point) {}
template<class T> T identity(T x) { return x; }
void größe(void (*)()) {}
void use() {
    identity(1); identity(1.0f); identity(Own<Own<Point>>{});
    Vec<long>{}.push(1); Vec<Vec<Point>>{}.fold<double>(0, 0, 0); Vec<unsigned char>{}.join({}, 0, 0);
    swap(Pair<Vec<long>, Vec<bool>>{}); Ord<Own<long>>{}.less({}); Ord<long>{}.less(1);
    many<unsigned char, int, long, unsigned long, float, double>({}, {}, {}, {}, {}, {}, {});
}
";

#[test]
fn they_are_those_that_gxx_gives_the_same_declarations() {
    if is_missing("g++") {
        return;
    }
    let folder = Folder::with(&[("lib.gen", LIB_GEN), ("app.gen", APP_GEN), ("same.cpp", SAME_IN_CPP)]);
    folder.compile("lib app", "");
    folder.tool("g++ -std=c++20 -c same.cpp");
    let defined = |files| -> BTreeSet<String> {
        let listing = folder.tool(&format!("nm --defined-only --extern-only --just-symbols {files}"));
        listing.lines().filter(|line| line.starts_with("_Z") && !line.contains('$')).map(str::to_owned).collect()
    };
    let (ours, theirs) = (defined("out/lib.o out/app.o"), defined("same.o"));
    assert_eq!(ours.symmetric_difference(&theirs).collect_vec(), ["_Z3usev", "_Z4mainv"]);
    assert!(ours.contains("_Z8identityIiET_S0_") && ours.contains("_Z8identityIfET_S0_"));
}

/// Checks that `c++filt` reads each, and gives what it makes of them.
#[track_caller]
fn demangled(symbols: &[String]) -> Vec<String> {
    let filter = |some: &[String]| Ran::of(std::process::Command::new("c++filt").args(some)).exits(0);
    let names = symbols.chunks(1000).map(filter).join("").lines().map(str::to_owned).collect_vec();
    assert_eq!(symbols.iter().zip_eq(&names).find(|(symbol, name)| symbol == name), None);
    names
}

/// Those of the program's object, without the runtime's.
fn symbols_of(file: &Path, strategy: &str) -> Option<Vec<String>> {
    let program = IncludeArgs::default().load(file, Default::default()).ok()?.program;
    let listed =
        whole_symbols(&program, &format!("{strategy}:opt=off").parse().unwrap(), monobox_pipeline::host()).ok()?;
    let symbols = listed.iter().map(|listed| listed.text.rsplit(' ').next().unwrap().to_owned());
    let symbols = symbols.filter(|symbol| !symbol.starts_with("monobox_")).collect_vec();
    assert_eq!(symbols.iter().duplicates().next(), None, "{}", file.display());
    // Our own demangler reads them too.
    assert_eq!(listed.iter().map(|it| &it.name).find(|name| name.starts_with("_Z")), None);
    Some(symbols)
}

#[test]
fn every_symbol_of_every_conformance_program_is_distinct_and_demangles() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../workloads/conformance");
    let outputs = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files =
        outputs.filter(|path| path.extension().is_some_and(|it| it == "out")).map(|it| it.with_extension("gen"));
    let cases = files.cartesian_product(STRATEGIES).collect_vec();
    let compiled: Vec<_> = cases.par_iter().filter_map(|(file, strategy)| symbols_of(file, strategy.name)).collect();
    assert!(compiled.len() > cases.len() * 9 / 10, "all but a few refusals compile");
    demangled(&compiled.into_iter().flatten().unique().collect_vec());
}

#[test]
fn things_that_are_spelled_alike_stay_apart() {
    let app = "
        use lib; use other;
        struct lib {} impl lib { fn f() -> i64 { 1 } }
        struct Array<T> { t: T } struct a_b {} struct a {} struct b {} struct P<A, B> { a: A, b: B }
        fn id<T>() {}
        fn main() {
            print(lib::f() + f() + g());
            id::<fn(())>(); id::<fn()>(); id::<Array<i64>>(); id::<[i64]>(); arrays(id::<()>);
            id::<P<a_b, a>>(); id::<P<a, P<b, a>>>(); id::<P<P<a, b>, a>>();
        }";
    let lib = "fn f() -> i64 { 2 } fn arrays(run: fn()) {}";
    let other = [("inner/other.gen", "use lib; fn g() -> i64 { f() }"), ("inner/lib.gen", "fn f() -> i64 { 4 }")];
    let folder = Folder::with(&[[("1 app.gen", app), ("lib.gen", lib)], other].concat());
    for output in ["-o app", "-c -o app.o"] {
        Ran::of(folder.command(&format!("build -s mono:inline=off -I inner {output}")).arg("1 app.gen")).exits(0);
    }
    assert_eq!(folder.execute(), "7\n");
    // The executable also holds the runtime's symbols, which rustc names.
    let listing = folder.tool("nm --just-symbols app.o");
    let names = demangled(&listing.lines().filter(|it| it.starts_with("_Z")).map(str::to_owned).collect_vec());
    assert_eq!(names.iter().duplicates().next(), None);
    let named_f = names.iter().filter(|name| name.ends_with("::f()")).sorted().collect_vec();
    assert_eq!(named_f, ["lib$2::f()", "lib$root::f()", "lib::f()"]);
    assert_eq!(names.iter().filter(|name| name.starts_with("void id<")).count(), 8);
}

#[test]
fn they_stay_short_for_a_type_that_doubles_and_a_long_name() {
    let (lets, long) = ("let x = pair(x); ".repeat(200), "f".repeat(3000));
    let source = format!(
        "class P<A, B> {{ a: A, b: B }} fn pair<T>(x: T) -> P<T, T> {{ P {{ a: x, b: x }} }}
        fn {long}() {{}} fn main() {{ let x = 1; {lets} {long}(); }}"
    );
    let folder = Folder::with(&[("app.gen", &source)]);
    let symbols = symbols_of(&folder.path("app.gen"), "mono").unwrap();
    assert!(symbols.len() > 200 && symbols.iter().chain(&demangled(&symbols)).all(|name| name.len() < 1000));
    folder.compile("app", "");
    assert!(folder.link_and_expect("app", "").lines().all(|line| line.len() < 1000));
}

#[test]
fn a_units_object_has_readable_symbols_under_every_strategy() {
    let lib = "trait T { fn m(self); } impl T for i64 { fn m(self) {} } fn call<X: T>(x: X) { x.m(); }";
    let folder = Folder::with(&[("lib.gen", lib), ("app.gen", "use lib; fn main() { call(1); }")]);
    for strategy in ["mono", "erased", "witness", "shape"] {
        folder.rebuild(&format!("-s {strategy}"));
        let listing = folder.tool("nm --demangle out/lib.o out/app.o app");
        assert!(!listing.contains("_Z") && listing.contains(&format!("lib::interface${strategy}$")), "{listing}");
        assert!(folder.tool("objdump -dC out/app.o").contains("<main()>:"));
    }
}

#[test]
fn emit_lists_defined_weak_and_undefined_symbols() {
    let folder = diamond();
    let has = |options: &str, binding: &str, name: &str| {
        let listing = folder.run(&format!("emit {options} --stage symbols")).exits(0);
        assert!(listing.lines().any(|line| line.starts_with(binding) && line.contains(name)), "{listing}");
    };
    has("left.gen", "defined", " left::left() ");
    has("left.gen", "weak", " lib::relay<long>(long) ");
    has("left.gen -T none", "undefined", " lib::relay<long>(long) ");
    folder.write("other.gen", "struct Größe {} fn 大小(x: Größe) {}");
    has("other.gen", "defined", " other::大小(other::Größe) ");
    has("app.gen --whole", "local", " main() ");
}

#[test]
fn gdb_shows_a_readable_backtrace() {
    if is_missing("gdb") {
        return;
    }
    let folder = diamond();
    folder.edit("lib.gen", "\"general\"", "panic(\"stop\")");
    folder.compile(DIAMOND, "");
    folder.link(DIAMOND).exits(0);
    folder.write("script", "catch syscall exit_group\nrun\nbacktrace\n");
    let trace = folder.tool("gdb -batch -nx -x script ./app");
    let frames = ["lib::describe<long>(long)", "lib::relay<long>(long)", "left::left()", "main()"];
    let positions = frames.map(|frame| trace.find(frame));
    assert!(positions[0].is_some() && positions.is_sorted(), "{trace}");
}

/// `.ci/run` installs these tools.
#[expect(clippy::explicit_write, reason = "the test runner hides what `eprintln!` writes")]
fn is_missing(tool: &str) -> bool {
    let is_missing = std::process::Command::new(tool).arg("--version").output().is_err();
    if is_missing {
        writeln!(std::io::stderr(), "skipped: {tool} is not installed").unwrap();
    }
    is_missing
}
