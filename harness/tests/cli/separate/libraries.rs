//! Libraries without their source, and objects that do not belong together.

use super::{DIAMOND, GENERAL, compiled, diamond};
use crate::support::Folder;

const SHAPES: &str = "
use vec;
trait Area { fn area(self) -> i64; fn scaled(self, by: f64) -> f64; }
impl Area for i64 { fn area(self) -> i64 { self * self } fn scaled(self, by: f64) -> f64 { by } }
fn total<T: Area>(a: T, b: T) -> i64 {
    let both = Vec::new();
    both.push(a);
    both.push(b);
    both.fold(0, |sum: i64, x: T| sum + x.area())
}
instantiate total::<i64>;
";

/// It has its own type with the library's trait, and its own trait for the library's type.
const NEW_TYPES: &str = "
use shapes;
struct Rect { w: i64, h: i64, name: str }
impl Area for Rect { fn area(self) -> i64 { self.w * self.h } fn scaled(self, by: f64) -> f64 { by } }
trait Twice { fn twice(self) -> Self; }
impl Twice for i64 { fn twice(self) -> i64 { self * 2 } }
fn twice<T: Twice>(x: T) -> T { x.twice() }
fn main() { print(twice(total(Rect { w: 2, h: 3, name: \"a\" }, Rect { w: 4, h: 5, name: \"b\" }))); }
";

/// `ship` has the library's archive and interface, and nothing else is left of it.
fn shipped(options: &str) -> Folder {
    let folder = Folder::with(&[("src/shapes.gen", SHAPES), ("app.gen", NEW_TYPES)]);
    folder.compile("src/shapes", options);
    folder.write("ship/shapes.geni", folder.read("out/shapes.geni"));
    folder.tool("ar rcs ship/shapes.a out/shapes.o");
    folder.tool("rm -r src out");
    folder
}

#[test]
fn a_library_without_source_works_at_new_types_where_bodies_are_shared() {
    for strategy in ["erased", "witness"] {
        let folder = shipped(&format!("-s {strategy}"));
        assert!(!folder.read("ship/shapes.geni").contains("both"));
        folder.compile("app", &format!("-s {strategy} -I ship"));
        assert!(compiled(&folder.link_and_expect("app ship/shapes.a", "52\n")).is_empty());
    }
}

#[test]
fn a_library_without_source_has_only_the_instances_that_it_holds() {
    for strategy in super::INSTANTIATING {
        let (folder, options) = (shipped(&format!("-s {strategy} -T linkonce")), format!("-s {strategy} -I ship"));
        folder.compile("app", &options);
        folder.link("app ship/shapes.a").says(1, &["shapes::total<Rect>", "app.o", "definition is needed"]);
        folder.write("app.gen", "use shapes; fn main() { print(total(2, 3)); }");
        folder.compile("app", &options);
        folder.link_and_expect("app ship/shapes.a", "13\n");

        folder.write("app.gen", NEW_TYPES.to_owned() + "instantiate total::<Rect>;");
        folder
            .run(&format!("compile app.gen {options}"))
            .fails(1, "app.gen:9:1: to instantiate `total::<Rect>` its def");
        folder.write("ship/shapes.gen", SHAPES);
        folder.compile("app", &options);
        folder.link_and_expect("app ship/shapes.a", "52\n");
    }
}

#[test]
fn a_thin_archive_links_while_its_members_are_there() {
    let folder = diamond();
    folder.compile(DIAMOND, "-T linkonce");
    folder.tool("ar rcsT out/parts.a out/lib.o out/left.o out/right.o");
    folder.link_and_expect("app out/parts.a", GENERAL);
    folder.tool("rm out/left.o");
    folder.link("app out/parts.a").fails(1, "cannot read out/left.o");
}

#[test]
fn the_code_of_a_unit_without_an_entry_point_is_listed() {
    let folder = diamond();
    folder.edit("lib.gen", "Self::reads += 1; Self::reads", "1");
    for stage in ["ir", "opt", "clif", "asm", "frames"] {
        assert!(folder.run(&format!("emit left.gen --stage {stage}")).exits(0).contains("describe::<i64>"), "{stage}");
        assert!(
            folder.run(&format!("emit lib.gen -s erased --stage {stage}")).exits(0).contains("relay::<T>"),
            "{stage}"
        );
    }
    folder.run("emit left.gen -s guided --stage ir").says(1, &["no entry point"]);
}

#[test]
fn implicit_include_can_be_turned_off() {
    let folder = diamond();
    folder.compile(DIAMOND, "--no-implicit-include");
    folder.link(DIAMOND).says(1, &["lib::relay<long>", "definition is needed", "implicit include"]);
}

#[test]
fn a_standard_unit_that_is_not_beside_an_object_is_made() {
    let folder = Folder::with(&[("app.gen", "use random; fn main() { print(Random::new(1).below(1)); }")]);
    folder.compile("app", "-s erased");
    assert!(compiled(&folder.link_and_expect("app", "0\n")).is_empty());
    folder.tool("mv out/app.o app.o");
    assert_eq!(compiled(&folder.link_and_expect("app.o", "0\n")), ["random"]);
}

#[test]
fn objects_that_do_not_belong_together_are_refused_by_name() {
    let folder = diamond();
    folder.compile(DIAMOND, "-T linkonce");
    folder.link("lib left app").fails(1, "out/app.o imports `right`, which is not among the objects");
    folder.link("lib left right").fails(1, "--root");

    let object = std::fs::read(folder.path("out/left.o")).unwrap();
    let version = env!("CARGO_PKG_VERSION").as_bytes();
    let at = object.windows(version.len()).position(|window| window == version).unwrap();
    folder.write("old.o", [&object[..at], b"9", &object[at + 1..]].concat());
    folder.link("lib old.o right app").fails(1, "old.o is of monobox version 9");

    folder.compile("left", "-s shape");
    folder.link(DIAMOND).fails(1, "out/left.o is of the strategy `shape` and out/app.o of `mono`");

    folder.edit("lib.gen", "value: T }", "value: T } fn added() {}");
    folder.run("compile left.gen --out-dir out").fails(1, "lib.gen has changed since out/lib.geni was made");
    folder.compile("lib left app", "-T linkonce");
    folder.link(DIAMOND).fails(1, "out/right.o is stale: the interface of `lib`");
    folder.compile("right", "-T linkonce");
    folder.link_and_expect(DIAMOND, GENERAL);
}

#[test]
fn an_import_must_be_compiled_first_and_have_a_name_of_its_own() {
    let folder =
        Folder::with(&[("option.gen", "fn own() {}"), ("app.gen", "use option; use vec; fn main() { own(); }")]);
    folder.run("compile app.gen --root").says(1, &["option.geni", "compile ./option.gen first"]);
    folder.run("compile option.gen").exits(0);
    folder.run("compile app.gen --root").says(1, &["two units have the name `option`"]);
    folder.run("build app.gen --incremental out -o app").fails(1, "two units have the name `option`");
}

#[test]
fn a_strategy_that_needs_the_whole_program_refuses() {
    for strategy in ["reified", "guided"] {
        diamond().run(&format!("compile lib.gen -s {strategy}")).fails(3, "use one of mono, erased, witness, shape");
    }
}
