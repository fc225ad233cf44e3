//! Damaged files give a message, or do no harm.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{DIAMOND, GENERAL, diamond};

#[test]
fn what_is_not_an_object_is_named() {
    let folder = diamond();
    folder.compile(DIAMOND, "");
    folder.run("build app.gen -c -o whole.o").exits(0);
    folder.write("cut.a", "!<arch>\nshort");
    folder.link("whole.o").fails(1, "whole.o is not an object that `monobox compile` wrote");
    folder.link("app.gen").fails(1, "app.gen is not an object");
    folder.link("absent.o").fails(1, "cannot read absent.o");
    folder.link("cut.a").fails(1, "the archive cut.a is damaged");
    folder.run("link out/app.o -o out/app.o").fails(2, "would overwrite");
    folder.run("link out/app.o -o lib.gen").fails(2, "the place of a unit");
    folder.run("compile out/app.o").fails(2, "name the source");
    folder.write("out/lib.geni", "fn relay();");
    folder.run("compile left.gen --out-dir out").says(1, &["out/lib.geni is not an interface"]);
}

#[test]
fn files_with_other_line_endings_or_unknown_assignments_work() {
    let folder = diamond();
    folder.edit("lib.gen", "\n", "\r\n");
    folder.compile("lib", "");
    folder.write("out/lib.geni", "\u{feff}".to_owned() + &folder.read("out/lib.geni").replace('\n', "\r\n"));
    folder.write("out/left.ii", "_Z7unknownv\r\nno symbol");
    folder.compile("left right app", "");
    folder.link_and_expect(DIAMOND, GENERAL);
}

#[test]
fn a_changed_byte_in_an_object_is_found() {
    let (folder, mut random) = (diamond(), ChaCha8Rng::seed_from_u64(1));
    folder.rebuild("");
    let object = std::fs::read(folder.path("out/left.o")).unwrap();
    for _ in 0..40 {
        let mut damaged = object.clone();
        damaged[random.random_range(0..object.len())] ^= random.random_range(1..=255);
        folder.write("out/left.o", &damaged);
        folder.link(DIAMOND).says(1, &["out/left.o is "]);
    }
    assert_eq!(folder.rebuild(""), "left");
    assert_eq!(std::fs::read(folder.path("out/left.o")).unwrap(), object);
}

#[test]
fn a_damaged_list_of_assignments_is_written_again() {
    let folder = diamond();
    folder.rebuild("");
    let list = folder.read("out/left.ii");
    assert!(!list.is_empty());
    for damaged in [&b"\xff\xfe\0"[..], b"", &list.as_bytes()[..list.len() / 2]] {
        folder.write("out/left.ii", damaged);
        assert_eq!(folder.rebuild(""), "");
        assert_eq!(folder.read("out/left.ii"), list);

        folder.write("out/left.ii", damaged);
        folder.append("left.gen", "// An edit.\n");
        assert_eq!(folder.rebuild(""), "left");
        assert_eq!((folder.read("out/left.ii"), folder.execute()), (list.clone(), GENERAL.into()));
    }
}

#[test]
fn a_mutated_interface_or_list_of_assignments_gives_a_message_or_does_no_harm() {
    let (folder, mut random) = (diamond(), ChaCha8Rng::seed_from_u64(2));
    folder.compile(DIAMOND, "");
    folder.link_and_expect(DIAMOND, GENERAL);
    let home = DIAMOND.split(' ').max_by_key(|unit| folder.read(&format!("out/{unit}.ii")).len()).unwrap();
    let files = [("out/lib.geni".to_owned(), "left"), (format!("out/{home}.ii"), home)];
    for (text, file, reader) in files.map(|(file, reader)| (folder.read(&file).into_bytes(), file, reader)) {
        for _ in 0..40 {
            // A piece of the file takes the place of another, so that most of what is read looks right.
            let [cut, piece] = [(); 2].map(|()| {
                let start = random.random_range(0..text.len());
                start..text.len().min(start + random.random_range(0..8))
            });
            folder.write(&file, [&text[..cut.start], &text[piece], &text[cut.end..]].concat());
            let ran = folder.run(&format!("compile {reader}.gen --out-dir out"));
            assert!(ran.status == Some(0) || ran.status == Some(1) && ran.stderr.contains("error"), "{ran:?}");
        }
        folder.write(&file, text);
    }
    folder.compile(DIAMOND, "");
    folder.link_and_expect(DIAMOND, GENERAL);
}
