//! What each `-T` mode puts into an object, and its hazard.

use super::{DESCRIBE, DIAMOND, GENERAL, INSTANTIATING, SPECIALIZED, compiled, diamond};
use crate::support::Folder;

#[test]
fn linkonce_keeps_one_of_the_copies_and_makes_no_unused_member() {
    let folder = diamond();
    folder.compile(DIAMOND, "-T linkonce");
    assert!(compiled(&folder.link_and_expect(DIAMOND, GENERAL)).is_empty());
    assert_eq!(folder.bindings("out/lib.o out/left.o out/right.o", DESCRIBE), "WW");
    assert_eq!(folder.bindings("app", DESCRIBE), "W");
    assert_eq!(folder.bindings("app", "_ZN3lib4CellIlE5readsE"), "V");
    assert!(folder.tool("readelf -g out/left.o").contains(DESCRIBE));
    assert!(!folder.tool("nm app").contains("unused"));
}

#[test]
fn none_leaves_unresolved_what_no_directive_names() {
    for strategy in INSTANTIATING {
        let (folder, options) = (diamond(), format!("-s {strategy} -T none"));
        folder.compile(DIAMOND, &options);
        let message = ["lib::relay<long>(long)", "unresolved", "left.o", "right.o", "`instantiate relay::<i64>;`"];
        folder.link(DIAMOND).says(1, &message);
        assert!(!folder.path("app").exists());
        folder.append("lib.gen", "instantiate relay::<i64>; instantiate describe::<i64>; instantiate Cell::<i64>;");
        folder.compile("lib", &options);
        folder.link_and_expect(DIAMOND, GENERAL);
    }
}

#[test]
fn all_makes_every_member_and_two_copies_are_a_duplicate() {
    for strategy in INSTANTIATING {
        let (folder, options) = (diamond(), format!("-s {strategy} -T all"));
        folder.compile(DIAMOND, &options);
        assert!(folder.tool("nm -C out/left.o").contains("lib::Cell<long>::unused()"));
        folder.link(DIAMOND).says(1, &["lib::relay<long>(long)", "duplicate", "left.o", "right.o", "-T linkonce"]);
        folder.append("right.gen", "do_not_instantiate relay::<i64>; do_not_instantiate Cell::<i64>;");
        folder.compile("right", &options);
        folder.link_and_expect(DIAMOND, GENERAL);
    }
}

#[test]
fn all_passes_over_a_member_that_grows_without_end_or_whose_bounds_fail() {
    let source = "
        trait Show<T> { fn show(self) -> T; } impl Show<str> for i64 { fn show(self) -> str { \"\" } }
        class W<T> { t: T }
        impl<T> W<T> { fn grow(self) { W { t: self }.grow(); } fn wrap(self) -> W<W<T>> { W { t: self } } }
        impl<T: Show<str>> W<T> { fn met(self) -> str { self.t.show() } }
        impl<T: Show<u8>> W<T> { fn unmet(self) -> u8 { self.t.show() } }
        fn main() { print(W { t: 7 }.t); }";
    let symbols = Folder::with(&[("app.gen", source)]).run("emit app.gen --stage symbols -T all").exits(0);
    let members: Vec<_> =
        ["grow", "wrap", "met", "unmet"].map(|it| symbols.matches(&format!("::{it}()")).count()).into();
    assert_eq!(members, [0, 1, 1, 0], "{symbols}");
}

#[test]
fn local_warns_of_each_split_static_and_missed_specialization() {
    for strategy in INSTANTIATING {
        let folder = diamond();
        folder.compile("lib left right app special", &format!("-s {strategy} -T local"));
        let linked = folder.link("lib left right app special");
        linked.says(0, &["warning", "lib::Cell<long>::reads", "split", "left.o", "right.o", "-T auto"]);
        linked.says(0, &["warning", "lib::describe<long>(long)", "special.o", "missed", "left.o", "right.o"]);
        assert_eq!(folder.execute(), "general\n1\ngeneral\n1\n");
    }
}

#[test]
fn a_specialization_wins_in_any_order_and_from_an_archive() {
    let ways =
        [("mono", "auto"), ("mono", "linkonce"), ("mono:fold=off", "all"), ("shape", "auto"), ("shape", "linkonce")];
    for (strategy, mode) in ways {
        let folder = diamond();
        if mode == "all" {
            folder.append("right.gen", "do_not_instantiate relay::<i64>; do_not_instantiate Cell::<i64>;");
        }
        folder.compile("lib left right app special", &format!("-s {strategy} -T {mode}"));
        folder.link_and_expect(DIAMOND, GENERAL);
        folder.tool("ar rcs special.a out/special.o");
        for inputs in ["special.a lib left right app", "app right left lib special"] {
            folder.link_and_expect(inputs, SPECIALIZED);
        }
    }
}

#[test]
fn an_inline_instance_is_made_where_it_is_used_even_under_none() {
    let lib = "#[inline] fn count<T>(x: T, n: i64) -> i64 { if n == 0 { 0 } else { 1 + count(x, n - 1) } }";
    let folder = Folder::with(&[("lib.gen", lib), ("app.gen", "use lib; fn main() { print(count(0.5, opaque(9))); }")]);
    for strategy in INSTANTIATING {
        folder.compile("lib app", &format!("-s {strategy} -T none --no-implicit-include"));
        folder.link_and_expect("lib app", "9\n");
    }
}

#[test]
fn the_assigned_requests_link_under_none() {
    let app = "
        use lib; use sort; use vec;
        fn main() {
            let negated = |x: i64| -x;
            let v = Vec::generate(3, |i: i64| 3 - i).map(negated);
            sort(v);
            print(relay(v));
            print(digest_of(v));
        }";
    let lib = "
        use checksum; use pair;
        fn relay<T>(x: T) -> i64 { size(Pair { first: x, second: 1u8 }) }
        fn size<T>(x: T) -> i64 { 2 }
        fn digest_of<T: Digest>(x: T) -> bool { x.digest() != 0 }";
    for strategy in INSTANTIATING {
        let folder = Folder::with(&[("lib.gen", lib), ("app.gen", app)]);
        folder.compile("lib app", &format!("-s {strategy} --etr-file all"));
        let needed = folder.read("out/app.etr");
        folder.compile("app", &format!("-s {strategy} --etr-file assigned"));
        assert_eq!(folder.read("out/app.etr"), "");
        folder.link_and_expect("lib app", "2\ntrue\n");
        let assigned = folder.read("out/app.etr");
        assert!(assigned.contains("use pair;\n") && assigned.contains("instantiate size::<Pair<Vec<i64>, u8>>;\n"));
        assert_eq!(assigned, needed);

        std::fs::remove_file(folder.path("out/app.etr")).unwrap();
        folder.run("link out/app.o out/lib.o --etr-file assigned -o app").exits(0);
        folder.append("app.gen", &folder.read("out/app.etr"));
        folder.compile("lib app", &format!("-s {strategy} -T none"));
        folder.link_and_expect("lib app", "2\ntrue\n");
    }
}
