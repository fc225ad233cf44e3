//! `monobox census`.

use std::process::Command;

use crate::support::Folder;

/// The cells of the row that starts with `first`.
fn row<'a>(table: &'a str, first: &str) -> Vec<&'a str> {
    let mut rows = table.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    rows.find(|cells| cells[0] == first).unwrap_or_else(|| panic!("no row for {first} in\n{table}"))
}

/// Assembles functions of known sizes, one of them with a second name and one with a cold part.
fn assemble(folder: &Folder, flags: &[&str]) {
    let functions = [
        ("_Z3maxIiET_S0_", 100),
        ("_Z3maxIdET_S0_", 50),
        ("_Z3maxIcET_S0_", 30),
        ("_Z3maxIcET_S0_.cold", 20),
        ("main", 200),
    ];
    let define = |(name, size)| format!(".type {name}, %function\n{name}: .zero {size}\n.size {name}, {size}\n");
    folder.write("sizes.s", format!(".text\n{}.set other_name, main\n", functions.map(define).concat()));
    let mut cc = Command::new("cc");
    assert!(cc.args(flags).args(["sizes.s", "-o", "sizes"]).current_dir(folder.root()).status().unwrap().success());
}

#[test]
fn a_binarys_copies_are_counted_from_its_symbols() {
    let folder = Folder::with(&[]);
    assemble(&folder, &["-c"]);
    let tables = folder.run("census sizes --top 1").exits(0);
    let cells = row(&tables, "sizes");
    assert_eq!(cells[1..6], ["400 B", "4", "50%", "3 / 3 / 3", "0.75"]);
    assert_eq!(monobox_suite::workload(cells[6]).unwrap().group, "applications");
    assert_eq!(row(&tables, "3"), ["3", "200 B", "max"]);
}

#[test]
fn a_binary_without_symbols_or_a_damaged_one_gets_a_message() {
    let folder = Folder::with(&[("damaged", "\x7fELF and no more")]);
    assemble(&folder, &["-shared", "-nostdlib", "-s"]);
    folder.run("census sizes").fails(1, "not stripped");
    folder.run("census damaged").fails(1, "not a valid ELF file");
}

#[test]
fn a_workloads_copies_are_counted_under_mono() {
    let tables = Folder::with(&[]).run("census sorting --top 100").exits(0);
    assert!(row(&tables, "sorting")[3].ends_with('%'));
    let partition = tables.lines().find(|line| line.ends_with("sort::partition")).unwrap();
    assert!(partition.split('|').next().unwrap().trim().parse::<u32>().unwrap() >= 3);
}
