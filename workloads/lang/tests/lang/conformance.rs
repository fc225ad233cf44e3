//! Every conformance program gives its expected result under the interpreter.

use std::fs;
use std::path::{Path, PathBuf};

use monobox_lang::tree::{ExprId, Program};
use monobox_lang::{Diagnostics, MemoryLoader, Options, Source, check};

/// The files of the conformance set with this extension.
fn files(extension: &str) -> impl Iterator<Item = PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance");
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(move |path| path.extension().is_some_and(|it| it == extension))
}

/// The name and text of each unit, sorted.
pub fn units() -> Vec<(String, String)> {
    let unit = |path: PathBuf| (path.file_stem().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap());
    let mut units: Vec<_> = files("gen").map(unit).collect();
    units.sort();
    units
}

/// Checks each program, after `edit` has been applied to the text of every unit.
pub fn programs(edit: fn(&str) -> String) -> impl Iterator<Item = (String, String, Result<Program, Diagnostics>)> {
    let mut loader: MemoryLoader = units().into_iter().map(|(name, text)| (name, edit(&text))).collect();
    units().into_iter().filter(|(name, _)| !name.starts_with("lib_")).map(move |(name, text)| {
        let checked = check(Source::new(format!("{name}.gen"), edit(&text)), &mut loader, Options::default());
        (name, text, checked)
    })
}

/// The invariants that the typed tree states for a body.
pub fn verify(program: &Program) {
    for body in program.functions.iter().filter_map(|function| function.body.as_ref()) {
        let mut parts: Vec<ExprId> = vec![body.root];
        for (id, expr) in body.exprs.iter_enumerated() {
            assert!(!program.types.has_opaque(expr.ty));
            expr.kind.for_each_child(|part| {
                assert!(part < id);
                parts.push(part);
            });
        }
        parts.sort();
        assert!(parts.into_iter().eq(body.exprs.indices()), "each expression is part of the tree once");
    }
}

#[test]
fn every_program_gives_its_expected_result() {
    run_all(str::to_owned);
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    run_all(|text| format!("\u{feff}{}", text.trim_end().replace("\n    ", "\n\t").replace('\n', "\r\n")));
}

fn run_all(edit: fn(&str) -> String) {
    let mut failures = Vec::new();
    for (name, text, checked) in programs(edit) {
        let header = |key: &str| text.lines().next().unwrap().strip_prefix(key);
        let expected = match header("// error-line: ") {
            Some(line) => format!("error on line {line}\n"),
            None => {
                let printed =
                    fs::read_to_string(files("out").find(|path| path.ends_with(format!("{name}.out"))).unwrap())
                        .unwrap();
                printed + &header("// panics: ").map(|cause| format!("panic: {cause}")).unwrap_or_default()
            }
        };
        let found = match &checked {
            Ok(program) => {
                verify(program);
                crate::output(program)
            }
            Err(errors) => errors.iter().map(|error| format!("error on line {}\n", error.line)).collect(),
        };
        if found != expected {
            let errors = checked.err().map(|errors| errors.to_string()).unwrap_or_default();
            failures.push(format!("{name}: expected\n{expected}\nfound\n{found}\n{errors}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
