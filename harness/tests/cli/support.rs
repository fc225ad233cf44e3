//! A folder to work in, and `monobox` run inside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use monobox_reports::Results;
use tempfile::TempDir;

/// A small workload with generics at two types. Its checksum at `n` is `n * (n - 1)`.
pub const SUMS: &str = "\
//! Sums through a generic function.
#[noinline]
fn identity<T>(x: T) -> T { x }

#[bench(n = 2000, expect = 3998000)]
fn sums(n: i64) -> i64 {
    let mut sum = 0;
    for i in 0..n { sum += identity(i) + identity(i as f64) as i64; }
    sum
}
";

pub const HANGS: &str = "#[bench(n = 1, expect = 0)] fn hangs(n: i64) -> i64 { while opaque(true) {} n }";

pub struct Folder(TempDir);

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::Builder::new().prefix("monobox tëst ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Those of the last run in the default folder.
    pub fn results(&self) -> Results {
        Results::read(&self.path("monobox-results")).unwrap()
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_monobox"));
        command.args(line.split_whitespace()).current_dir(self.root());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Gives what it printed.
    #[track_caller]
    pub fn exits(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// It ended with `status`, after one line of error that holds `cause`.
    #[track_caller]
    pub fn fails(self, status: i32, cause: &str) {
        let is_one_line = self.stderr.lines().count() == 1 && self.stderr.starts_with("error: ");
        assert!(self.status == Some(status) && is_one_line && self.stderr.contains(cause), "{self:?}");
    }
}
