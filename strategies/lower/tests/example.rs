//! The example in `docs/adding-a-strategy.md` works on a copy of the project.

use std::fs;
use std::path::Path;
use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Each file that the page changes, with its new text.
fn changed_files() -> Vec<(String, String)> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/adding-a-strategy.md")).unwrap();
    let change = |block: &str| {
        // A block is indented as part of a list.
        let mut lines = block.split("   ```").next().unwrap().lines().map(|line| &line[3..]);
        let path = lines.next().unwrap().strip_prefix("--- ").unwrap();
        let without = |mark| {
            lines
                .clone()
                .filter(|line| !line.starts_with(mark))
                .map(|line| format!("{}\n", &line[1..]))
                .collect::<String>()
        };
        let (text, old) = (fs::read_to_string(Path::new(ROOT).join(path)).unwrap(), without('+'));
        assert_eq!(text.matches(&old).count(), 1, "{path} does not have this once:\n{old}");
        (path.to_owned(), text.replace(&old, &without('-')))
    };
    page.split("```diff\n").skip(1).map(change).collect()
}

#[test]
fn the_example_applies() {
    assert_eq!(changed_files().len(), 4);
}

#[test]
#[ignore = "builds the front end and the engine anew"]
fn the_example_compiles_and_passes_its_test() {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("adding-a-strategy");
    let copy = scratch.join("project");
    if copy.exists() {
        fs::remove_dir_all(&copy).unwrap();
    }
    fs::create_dir_all(&copy).unwrap();
    let parts = ["Cargo.toml", "Cargo.lock", "harness", "reports", "strategies", "workloads"];
    assert!(Command::new("cp").arg("-R").args(parts).arg(&copy).current_dir(ROOT).status().unwrap().success());
    for (path, text) in changed_files() {
        fs::write(copy.join(path), text).unwrap();
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--offline", "-p", "monobox-lower", "--test", "mechanisms", "hybrid"]);
    let ran = cargo.current_dir(&copy).env("CARGO_TARGET_DIR", scratch.join("target")).output().unwrap();
    let (output, errors) = (String::from_utf8_lossy(&ran.stdout), String::from_utf8_lossy(&ran.stderr));
    assert!(ran.status.success() && output.contains("1 passed"), "{output}{errors}");
}
