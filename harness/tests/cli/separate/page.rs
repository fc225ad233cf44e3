//! The walk through `docs/separate-compilation.md` works as it is written.

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, Ran};

/// A `gen` block starts with a comment that names its file. In a `console` block each command has its output after it.
#[test]
fn every_command_of_the_page_prints_what_it_shows() {
    let folder = Folder::with(&[]);
    let binaries = Path::new(env!("CARGO_BIN_EXE_monobox")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut commands = 0;
    for block in include_str!("../../../../docs/separate-compilation.md").split("```").skip(1).step_by(2) {
        if let Some(source) = block.strip_prefix("gen\n// ") {
            let (file, text) = source.split_once('\n').unwrap();
            folder.write(file, text);
        }
        for step in block.strip_prefix("console").into_iter().flat_map(|steps| steps.trim_end().split("\n$ ").skip(1)) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>&1; {command}")]).env("PATH", &path).env("LC_ALL", "C");
            let ran = Ran::of(shell.current_dir(folder.root()));
            assert_eq!(ran.exits(expected.starts_with("error").into()).trim_end(), expected, "{command}");
            commands += 1;
        }
    }
    assert!(commands > 10);
}
