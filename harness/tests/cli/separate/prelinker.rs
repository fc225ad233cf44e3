//! `-T auto`.

use super::{DESCRIBE, DIAMOND, GENERAL, INSTANTIATING, compiled, diamond};
use crate::support::Folder;

const OBJECTS: &str = "out/lib.o out/left.o out/right.o";

#[test]
fn each_instance_gets_one_home_and_a_second_link_compiles_nothing() {
    let folder = diamond();
    folder.compile(DIAMOND, "");
    let report = folder.link_and_expect(DIAMOND, GENERAL);
    assert!(report.contains("assigned `gen::str lib::describe<long>(long)` (`describe::<i64>`) to left"), "{report}");
    assert_eq!(compiled(&report), ["left"]);
    assert_eq!(folder.bindings(OBJECTS, DESCRIBE), "T");
    assert!(folder.read("out/left.ii").lines().any(|line| line == DESCRIBE));
    assert_eq!(folder.link_and_expect("app right left lib", GENERAL), "linked: units 4, instances 3\n");
    folder.compile("left", "");
    assert_eq!(folder.link_and_expect(DIAMOND, GENERAL), "linked: units 4, instances 3\n");
}

#[test]
fn an_instance_finds_a_new_home_when_its_unit_changes_or_goes() {
    for strategy in INSTANTIATING {
        let (folder, options) = (diamond(), format!("-s {strategy}"));
        folder.compile(DIAMOND, &options);
        folder.link_and_expect(DIAMOND, GENERAL);
        folder.write("left.gen", "use lib; fn left() {}");
        folder.compile("left", &options);
        assert_eq!(compiled(&folder.link_and_expect(DIAMOND, "general\n1\n")), ["right"]);
        assert_eq!(folder.read("out/left.ii"), "");

        folder.write("app.gen", "use lib; fn main() { print(relay(5)); }");
        folder.compile("app", &options);
        assert_eq!(compiled(&folder.link_and_expect("lib app", "general\n")), ["app"]);
        let report = folder.link_and_expect(DIAMOND, "general\n");
        assert!(report.contains("right gives up") && report.ends_with("instances 3\n"), "{report}");
    }
}

#[test]
fn an_edited_definition_is_made_again_under_auto_and_refused_otherwise() {
    for mode in ["auto", "linkonce"] {
        let (folder, options) = (diamond(), format!("-T {mode}"));
        folder.compile(DIAMOND, &options);
        folder.link_and_expect(DIAMOND, GENERAL);
        folder.edit("lib.gen", "general", "edited");
        folder.compile("lib", &options);
        match mode {
            "auto" => assert_eq!(compiled(&folder.link_and_expect(DIAMOND, "edited\n1\nedited\n2\n")), ["left"]),
            _ => folder.link(DIAMOND).says(1, &["left.o", "stale", "`describe::<T>`"]),
        }
    }
}

#[test]
fn directives_forbid_an_instance_and_offer_a_home() {
    let folder = diamond();
    for unit in ["left.gen", "right.gen"] {
        folder.append(unit, "do_not_instantiate relay::<i64>;");
    }
    folder.compile(DIAMOND, "");
    folder.link(DIAMOND).says(1, &["lib::relay<long>", "unresolved", "do_not_instantiate"]);
    folder.append("lib.gen", "can_instantiate relay::<i64>; can_instantiate relay::<u8>;");
    folder.compile("lib", "-T linkonce");
    folder.link(DIAMOND).says(1, &["lib::relay<long>", "unresolved"]);
    folder.compile("lib", "");
    assert_eq!(compiled(&folder.link_and_expect(DIAMOND, GENERAL)), ["lib"]);
    assert_eq!(folder.bindings("out/lib.o", DESCRIBE), "T");
    assert!(!folder.tool("nm -C app").contains("unsigned char"));
}

#[test]
fn polymorphic_recursion_stops_it_unless_a_specialization_ends_the_chain() {
    let lib =
        "struct W<T> { w: T } fn nest<T>(x: T, n: i64) -> i64 { if n == 0 { 0 } else { nest(W { w: x }, n - 1) } }";
    let end = "use lib; specialize fn nest<W<W<i64>>>(x: W<W<i64>>, n: i64) -> i64 { n }";
    let app = "use lib; fn main() { print(nest(1, 9)); }";
    let folder = Folder::with(&[("lib.gen", lib), ("end.gen", end), ("app.gen", app)]);
    folder.compile("lib end app", "");
    folder.link("lib app").fails(3, "`nest` calls itself at ever larger types (polymorphic recursion)");
    folder.link_and_expect("lib app end", "7\n");
}

#[test]
fn an_importer_makes_what_an_archive_needs() {
    let folder = diamond();
    folder.compile(DIAMOND, "");
    folder.tool("ar rcs parts.a out/lib.o out/left.o out/right.o");
    assert_eq!(compiled(&folder.link_and_expect("parts.a app", GENERAL)), ["app"]);
    assert!(compiled(&folder.link_and_expect("app parts.a", GENERAL)).is_empty());
}

#[test]
fn sources_and_objects_can_move_together() {
    let folder = diamond();
    folder.compile(DIAMOND, "");
    let moved = Folder::with(&[]);
    for name in folder.names(".") {
        std::fs::rename(folder.path(&name), moved.path(&name)).unwrap();
    }
    moved.link_and_expect(DIAMOND, GENERAL);
}

#[test]
fn a_project_has_the_same_bytes_wherever_it_is_built() {
    let folders = [diamond(), diamond()];
    for folder in &folders {
        folder.compile(DIAMOND, "--etr-file all");
        folder.link_and_expect(DIAMOND, GENERAL);
        folder.run("build app.gen -s reified -c -o out/image").exits(0);
    }
    for name in folders[0].names("out").iter().map(|name| format!("out/{name}")).chain(["app".into()]) {
        let [first, second] = folders.each_ref().map(|folder| std::fs::read(folder.path(&name)).unwrap());
        assert!(first == second, "{name}");
    }
}

#[test]
fn units_that_import_much_are_recompiled_over_several_rounds() {
    let folder = diamond();
    folder.append("lib.gen", &" ".repeat(5 << 20));
    folder.edit("right.gen", "relay(2)", "relay(true)");
    folder.compile(DIAMOND, "");
    let report = folder.link_and_expect(DIAMOND, GENERAL);
    assert!(report.contains("round 2") && report.ends_with("instances 5\n"), "{report}");
    folder.edit("lib.gen", "general", "edited");
    folder.compile("lib", "");
    assert_eq!(compiled(&folder.link_and_expect(DIAMOND, "edited\n1\nedited\n2\n")), ["left", "right"]);
}
