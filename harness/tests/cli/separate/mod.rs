//! Separate compilation. That each conformance program works unit by unit is tested with the other ways to run it.

mod bad_input;
mod incremental;
mod libraries;
mod linkers;
mod modes;
mod page;
mod prelinker;
mod sharing;
mod symbols;

use std::process::Command;

use itertools::Itertools;

use crate::support::{Folder, Ran};

/// The strategies that make instances.
const INSTANTIATING: [&str; 2] = ["mono", "shape"];

/// A generic function that calls another, and a generic type with a static and a member that nothing calls.
const LIB: &str = "
fn describe<T>(x: T) -> str { \"general\" }
fn relay<T>(x: T) -> str { describe(x) }
class Cell<T> { value: T }
impl<T> Cell<T> {
    static reads: i64 = 0;
    fn read(self) -> i64 { Self::reads += 1; Self::reads }
    fn unused(self) -> T { self.value }
}
";
const LEFT: &str = "use lib; fn left() { print(relay(1)); print(Cell { value: 1 }.read()); }\n";
const RIGHT: &str = "use lib; fn right() { print(relay(2)); print(Cell { value: 2 }.read()); }\n";
const APP: &str = "use left; use right; fn main() { left(); right(); }\n";
const SPECIAL: &str = "use lib; specialize fn describe<i64>(x: i64) -> str { \"special\" }\n";

/// What the diamond prints, without and with `special`.
const GENERAL: &str = "general\n1\ngeneral\n2\n";
const SPECIALIZED: &str = "special\n1\nspecial\n2\n";

const DESCRIBE: &str = "_ZN3lib8describeIlEEN3gen3strET_";

/// Two units that use one library at one type, and a specialization that nothing imports.
fn diamond() -> Folder {
    let units =
        [("lib.gen", LIB), ("left.gen", LEFT), ("right.gen", RIGHT), ("app.gen", APP), ("special.gen", SPECIAL)];
    Folder::with(&units)
}

const DIAMOND: &str = "lib left right app";

impl Folder {
    /// Into `out`. The unit `app` is the root.
    #[track_caller]
    fn compile(&self, units: &str, options: &str) {
        for unit in units.split_whitespace() {
            let root = if unit.ends_with("app") { "--root" } else { "" };
            self.run(&format!("compile {unit}.gen --out-dir out {root} {options}")).exits(0);
        }
    }

    /// A name with a point is a file, and any other a unit in `out`.
    fn link(&self, inputs: &str) -> Ran {
        let file = |name: &str| if name.contains('.') { name.to_owned() } else { format!("out/{name}.o") };
        self.run(&format!("link -v -o app {}", inputs.split_whitespace().map(file).join(" ")))
    }

    /// Links, and gives what the linker said once the executable has printed what it should.
    #[track_caller]
    fn link_and_expect(&self, inputs: &str, expected: &str) -> String {
        let linked = self.link(inputs);
        assert_eq!(linked.status, Some(0), "{}", linked.stderr);
        assert_eq!(self.execute(), expected, "{inputs}");
        linked.stderr
    }

    #[track_caller]
    fn execute(&self) -> String {
        Ran::of(&mut Command::new(self.path("app"))).exits(0)
    }

    /// Runs a program of the system's. `line` is split at spaces.
    #[track_caller]
    fn tool(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        Ran::of(Command::new(words.next().unwrap()).args(words).current_dir(self.root())).exits(0)
    }

    /// The letter that `nm` gives each entry of a symbol in these files.
    fn bindings(&self, files: &str, symbol: &str) -> String {
        let listing = self.tool(&format!("nm {files}"));
        listing.lines().filter_map(|line| line.strip_suffix(symbol)?.split_whitespace().last()).collect()
    }

    fn append(&self, file: &str, text: &str) {
        self.write(file, self.read(file) + text);
    }

    #[track_caller]
    fn edit(&self, file: &str, from: &str, to: &str) {
        assert!(self.read(file).contains(from), "{file} lacks {from}");
        self.write(file, self.read(file).replace(from, to));
    }
}

impl Ran {
    /// It ended with `status`, and one line of its error output holds all `parts`.
    #[track_caller]
    fn says(&self, status: i32, parts: &[&str]) {
        let has_line = self.stderr.lines().any(|line| parts.iter().all(|part| line.contains(part)));
        assert!(self.status == Some(status) && has_line, "{parts:?} in {self:?}");
    }
}

/// The units that `-v` reports as compiled.
fn compiled(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| line.strip_prefix("compiled ")).sorted().dedup().collect()
}
