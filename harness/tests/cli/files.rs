//! Files as people save them, and places that cannot be read or written.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Folder, Ran, SUMS};

/// Every command that reads a program, without the file.
const READERS: [&str; 10] = [
    "check",
    "run",
    "build -o out",
    "emit --stage ir",
    "emit --stage interface",
    "translate --to cpp -o out",
    "bench",
    "explain",
    "profile",
    "sweep n",
];

fn as_saved_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.trim_end().replace("    ", "\t").replace('\n', "\r\n"))
}

#[test]
fn a_file_from_another_editor_gives_the_same_object() {
    let source = format!("use größe;\n{SUMS}");
    let library = "//! Größe\nfn 大きさ() -> i64 {\n    1\n}\n";
    let clean = Folder::with(&[("süm s.gen", &source), ("größe.gen", library)]);
    let saved =
        Folder::with(&[("süm s.gen", &as_saved_on_windows(&source)), ("größe.gen", &as_saved_on_windows(library))]);
    let [clean, saved] = [clean, saved].map(|folder| {
        assert_eq!(Ran::of(folder.command("run").arg("süm s.gen")).exits(0), "3998000\n");
        Ran::of(folder.command("build -c -o out.o").arg(folder.path("süm s.gen"))).exits(0);
        fs::read(folder.path("out.o")).unwrap()
    });
    assert!(clean == saved);
}

#[test]
fn lines_may_end_in_cr_alone() {
    assert_eq!(Folder::with(&[("sums.gen", &SUMS.replace('\n', "\r"))]).run("run sums.gen").exits(0), "3998000\n");
}

#[test]
fn a_diagnostic_counts_lines_and_characters() {
    let source = "fn é() -> i64 { true }\nfn main() {\n    let ß = \"日本\"; print(nothing);\n}\n";
    let ran = Folder::with(&[("main.gen", &as_saved_on_windows(source))]).run("check main.gen");
    assert!(ran.stderr.contains("main.gen:1:17") && ran.stderr.contains("main.gen:3:22"), "{}", ran.stderr);
    assert!(ran.status == Some(1) && !ran.stderr.contains('\x1b'));
}

#[test]
fn unreadable_input_gets_one_line_from_every_command() {
    let folder = Folder::with(&[("folder.gen/inside", ""), ("empty.gen", "")]);
    folder.write("latin1.gen", b"fn main() {}\n// caf\xe9\n");
    folder.write("utf16.gen", b"\xff\xfef\0n\0");
    let before = folder.names(".");
    for command in READERS {
        folder.run(&format!("{command} latin1.gen")).fails(1, "latin1.gen:2:7: the file is not UTF-8");
        folder.run(&format!("{command} utf16.gen")).fails(1, "utf16.gen:1:1: the file is not UTF-8");
        folder.run(&format!("{command} folder.gen")).fails(1, "cannot read folder.gen: Is a directory");
        folder.run(&format!("{command} absent.gen")).fails(1, "cannot read absent.gen: No such file");
        folder.run(&format!("{command} empty.gen")).fails(1, "empty.gen:1:1: the file is empty");
    }
    folder.run("check /dev/zero").fails(1, "over the limit of 16 MiB");
    assert_eq!(folder.names("."), before);
}

#[test]
fn the_output_never_replaces_an_input() {
    let (main, library) = ("use library; fn main() {}", "fn unused() {}");
    let folder = Folder::with(&[("main.gen", main), ("library.gen", library)]);
    symlink(".", folder.path("here")).unwrap();
    symlink("library.gen", folder.path("link")).unwrap();
    for output in ["-o main.gen", "-c -o ./library.gen", "-o here/library.gen", "-o link", "--incremental out -o link"]
    {
        folder.run(&format!("build main.gen {output}")).fails(2, "would overwrite the input");
    }
    folder.run("build main.gen --incremental out -o app").exits(0);
    for command in ["build main.gen --incremental out", "link out/main.o"] {
        for output in ["out/library.o", "out/library.geni", "out/main.ii"] {
            folder.run(&format!("{command} -o {output}")).fails(2, "would take the place of a unit's file");
        }
    }
    folder.run("link out/main.o out/library.o -o link").fails(2, "library.gen would take the place");
    assert_eq!([folder.read("main.gen"), folder.read("library.gen")], [main, library]);
}

#[test]
fn a_link_is_followed_only_where_it_is_named() {
    let folder = Folder::with(&[("sums.gen", SUMS), ("program", "old"), ("notes", "mine"), ("out/other", "")]);
    symlink("program", folder.path("link")).unwrap();
    folder.run("build sums.gen -o link").exits(0);
    assert!(folder.path("link").is_symlink());
    assert_eq!(Ran::of(&mut Command::new(folder.path("program"))).exits(0), "3998000\n");

    symlink("../notes", folder.path("out/main.cpp")).unwrap();
    folder.run("translate sums.gen --to cpp -o out").exits(0);
    assert_eq!(folder.read("notes"), "mine");
}

#[test]
fn a_place_that_cannot_be_written_gets_one_line() {
    let folder = Folder::with(&[("sums.gen", SUMS), ("file", ""), ("folder/inside", "")]);
    for command in ["build sums.gen -o", "build sums.gen -c -o", "bench sums.gen --out", "new"] {
        folder.run(&format!("{command} file/out")).fails(1, "file/out");
    }
    folder.run("build sums.gen -o folder").fails(1, "cannot write folder");
    folder.run("build sums.gen -c -o /dev/full").fails(1, "No space left");
    folder.run("build sums.gen -o /dev/full").fails(1, "No space left");
    assert_eq!(folder.names("."), ["file", "folder", "sums.gen"]);
}

#[test]
fn without_a_linker_nothing_is_built_and_all_else_is_measured() {
    let folder = Folder::with(&[("sums.gen", SUMS), ("out", "old")]);
    Ran::of(folder.command("build sums.gen -o out").env("PATH", "")).fails(1, "cc");
    assert_eq!((folder.names("."), folder.read("out")), (vec!["out".into(), "sums.gen".into()], "old".into()));
    let mut bench = folder.command("bench sums.gen --quick -s mono,g++");
    let tables = Ran::of(bench.env("PATH", "").env_remove("MONOBOX_GXX")).exits(0);
    assert!(tables.contains("g++ is not installed") && tables.contains("there is no link time"), "{tables}");
}

#[test]
fn a_linker_that_fails_in_silence_is_reported_with_its_status() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    std::os::unix::fs::symlink("/bin/false", folder.path("cc")).unwrap();
    Ran::of(folder.command("build sums.gen -o out").env("PATH", folder.root())).fails(1, "`cc` failed: exit status: 1");
}

const PRINTERS: [&str; 5] =
    ["run sums.gen", "run sums.gen -s interp", "emit sums.gen --stage ir", "list options", "completions zsh"];

#[test]
fn a_full_disk_gets_one_line() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    for command in PRINTERS {
        Ran::of(folder.command(command).stdout(File::create("/dev/full").unwrap())).fails(1, "cannot write");
    }
}

#[test]
fn a_closed_pipe_gets_silence() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    for command in PRINTERS {
        // Unlike closing a pipe, this holds while another test's child briefly shares the descriptor.
        let (writer, _reader) = std::os::unix::net::UnixStream::pair().unwrap();
        writer.shutdown(std::net::Shutdown::Write).unwrap();
        let ran = Ran::of(folder.command(command).stdout(std::os::fd::OwnedFd::from(writer)));
        assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""), "{command}");
    }
}
