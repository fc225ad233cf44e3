//! `build --incremental` compiles its units from one checked program, and no object shows it.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use monobox_lang::{MemoryLoader, Options, Source};
use monobox_pipeline::Threads;
use monobox_pipeline::separate::{Compiler, Event, Host, Mode, Request, Settings};

use super::{APP, DIAMOND, diamond};
use crate::support::Folder;

/// Counts the sources and interfaces that are read.
#[derive(Default)]
struct Counting(AtomicUsize);

impl Host for Counting {
    fn read_unit(&self, path: &Path) -> Result<Source, String> {
        self.0.fetch_add(usize::from(path.extension().is_some_and(|it| it != "ii")), Ordering::Relaxed);
        Ok(Source::new(path.to_string_lossy(), fs::read_to_string(path).unwrap()))
    }

    fn standard_unit(&self, _name: &str) -> Option<Source> {
        None
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        fs::write(path, bytes).map_err(|error| error.to_string())
    }

    fn report(&self, _event: Event) {}
}

#[test]
fn a_chain_of_units_is_built_without_reading_one_again() {
    let unit = |index: usize| match index.checked_sub(1) {
        None => "fn f0<T>(x: T) -> T { x }".to_owned(),
        Some(last) => {
            format!("use unit{last}; fn f{index}<T>(x: T) -> T {{ f{last}(x) }} fn g() -> i64 {{ f{last}(1) }}")
        }
    };
    for (strategy, mode) in [("erased", Mode::Auto), ("mono", Mode::Auto), ("mono", Mode::LinkOnce)] {
        let (folder, host) = (Folder::with(&[]), Counting::default());
        let mut loader: MemoryLoader = (0..10).map(|index| (format!("unit{index}"), unit(index))).collect();
        let root = Source::new("app.gen", "use unit9; fn main() { print(f9(7)); }");
        let program = monobox_lang::check(root, &mut loader, Options::default()).unwrap();
        let compiler = Compiler::new(&host, &strategy.parse().unwrap(), Threads::One).unwrap();
        compiler.build(program, Settings::of(mode), folder.root()).unwrap();
        assert_eq!(host.0.into_inner(), 0, "{strategy}");
    }
}

/// A chain in which a unit's interface names nothing of the one before, but for every fifth. Some units reach a
/// definition at the chain's far end, through all the others.
fn long_chain(length: usize) -> (Folder, String) {
    let folder = Folder::with(&[("base.gen", "fn relay<T>(x: T) -> str { \"general\" }")]);
    folder.write(
        "u0.gen",
        "struct S0 { x: i64 } fn g0<T>(x: T) -> i64 { 0 } fn deep0<T>() -> i64 { 0 } fn f0() -> i64 { 0 }",
    );
    for index in 1..length {
        let last = index - 1;
        let exposing = if index % 5 == 0 {
            format!("#[inline] fn wrap() -> S{last} {{ S{last} {{ x: 1 }} }}")
        } else {
            String::new()
        };
        let far = if index == 38 { format!("deep{last}::<u8>()") } else { "0".into() };
        let text = format!(
            "use u{last}; use base; struct S{index} {{ x: i64 }} {exposing}
            fn g{index}<T>(x: T) -> i64 {{ S{last} {{ x: 1 }}.x + relay(x).len() }}
            fn deep{index}<T>() -> i64 {{ deep{last}::<T>() + 1 }}
            fn f{index}() -> i64 {{ f{last}() + g{last}(S{index} {{ x: 0 }}) + {far} }}"
        );
        folder.write(&format!("u{index}.gen"), text);
    }
    folder.write("app.gen", format!("use u{0}; fn main() {{ print(f{0}()); }}", length - 1));
    (folder, format!("base {} app", (0..length).map(|index| format!("u{index}")).join(" ")))
}

#[test]
fn a_unit_reads_no_more_of_a_longer_chain() {
    for strategy in ["erased", "mono"] {
        let (folder, units) = long_chain(61);
        let (host, out) = (Counting::default(), folder.path("out"));
        fs::create_dir(&out).unwrap();
        let compiler = Compiler::new(&host, &strategy.parse().unwrap(), Threads::One).unwrap();
        let request = Request { out: &out, folders: &[], settings: Settings::of(Mode::Auto) };
        let costs = units.split(' ').map(|unit| {
            compiler.compile(&folder.path(&format!("{unit}.gen")), unit == "app", request).unwrap();
            (host.0.swap(0, Ordering::Relaxed), fs::metadata(out.join(format!("{unit}.o"))).unwrap().len())
        });
        let costs = costs.collect_vec();
        assert_eq!(costs[31], costs[61], "{strategy}");
    }
}

#[test]
fn objects_are_the_same_however_much_of_a_chain_is_read() {
    let (folder, units) = long_chain(40);
    for options in ["-s erased", "-s mono", "-s shape -T linkonce"] {
        let [built, compiled] = objects_both_ways(&folder, &units, options);
        assert!(built == compiled, "{options}");
        assert_eq!(folder.execute(), format!("{}\n", 38 * 8 + 37));
    }
}

#[test]
fn an_instance_is_stale_with_an_import_of_its_definition() {
    let folder = Folder::with(&[
        ("inner.gen", "struct Pair { a: i64, b: i64 } fn pair() -> Pair { Pair { a: 1, b: 2 } }"),
        ("lib.gen", "use inner; fn first<T>() -> i64 { pair().a }"),
        ("app.gen", "use lib; fn main() { print(first::<u8>()); }"),
    ]);
    for (options, status) in [("-s mono -T linkonce", 1), ("-s erased", 0)] {
        folder.compile("inner lib app", options);
        folder.edit("inner.gen", "struct Pair { ", "struct Pair { c: i64, ");
        folder.edit("inner.gen", "{ a: 1", "{ c: 0, a: 1");
        folder.compile("inner lib", options);
        assert_eq!(folder.link("inner lib app").status, Some(status), "{options}");
        folder.edit("inner.gen", "c: i64, ", "");
        folder.edit("inner.gen", "c: 0, ", "");
    }
    assert_eq!(folder.execute(), "1\n");
}

/// Gives the object files after `build`, and after `compile` and `link`. Under `-T all` they may hold duplicates.
fn objects_both_ways(folder: &Folder, units: &str, options: &str) -> [Vec<Vec<u8>>; 2] {
    let take_objects = || {
        let objects = units.split(' ').map(|unit| fs::read(folder.path(&format!("out/{unit}.o"))).unwrap()).collect();
        fs::remove_dir_all(folder.path("out")).unwrap();
        objects
    };
    let ran = folder.run(&format!("build app.gen --incremental out -o app {options}"));
    assert!(ran.status == Some(0) || ran.stderr.contains("duplicate"), "{ran:?}");
    let built = take_objects();
    folder.compile(units, options);
    folder.link(units);
    [built, take_objects()]
}

#[test]
fn objects_are_those_of_compile_whatever_the_units_that_are_not_imported_hold() {
    let adds_member = |name: &str| {
        format!("use lib; trait {name} {{ fn get(self); }} impl<T> {name} for Cell<T> {{ fn get(self) {{}} }}\n")
    };
    let plain = diamond();
    plain.edit("lib.gen", "Self::reads += 1; Self::reads", "1");
    let special = diamond();
    special.write("app.gen", format!("use special; {APP}"));
    let members = diamond();
    members.write("one.gen", adds_member("One"));
    members.write("two.gen", adds_member("Two"));
    members.write("app.gen", format!("use two; use one; {APP}"));
    members.append("left.gen", "instantiate Cell::<bool>;");
    members.append("right.gen", "use one; use two; instantiate Cell::<f64>;");
    let cases: [(_, _, &[_]); 3] = [
        (plain, DIAMOND, &["-s erased", "-s witness", "-s mono", "-s shape", "-T linkonce"]),
        (special, "lib left right special app", &["-s mono", "-s shape -T linkonce"]),
        (members, "lib one two left right app", &["-T linkonce", "-T all"]),
    ];
    for (folder, units, all_options) in cases {
        for options in all_options {
            let [built, compiled] = objects_both_ways(&folder, units, options);
            assert!(built == compiled, "{units}: {options}");
        }
    }
}
