//! Snapshots of compile errors as the user sees them. `UPDATE_EXPECT=1 cargo test` rewrites them.
//!
//! Each `errors/NAME.txt` holds programs, parted by `====` lines, and `errors/NAME.expected` what is reported for them.
//! Within a program, a line `---- NAME` starts another unit.

use std::fs;
use std::path::Path;

use expect_test::expect_file;
use itertools::Itertools;
use monobox_lang::check_text;

fn report(program: &str) -> String {
    let text = format!("main\n{program}");
    let units: Vec<_> = text.split("---- ").map(|unit| unit.split_once('\n').unwrap()).collect();
    crate::check_units(&units).map(drop).expect_err(program).render(false)
}

#[test]
fn snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/errors");
    for name in ["syntax", "items", "traits", "bodies", "patterns", "units", "rust"] {
        let programs = fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap();
        let reports = programs.split("====\n").map(report).join("====\n");
        expect_file![folder.join(format!("{name}.expected"))].assert_eq(&reports);
    }
}

#[test]
fn a_column_counts_characters() {
    let errors = check_text("\u{feff}fn main() {\r\n\tlet 幅é = \"✓\"; x\u{1b}\r\n}").map(drop).unwrap_err();
    assert_eq!(errors.iter().map(|error| (error.line, error.column)).collect_vec(), [(2, 17)]);
    assert!(errors.to_string().contains("main.gen:2:17"));
    assert!(!errors.render(false).contains('\u{1b}') && errors.render(true).contains("\u{1b}["));
}
