//! Programs of several units, and the interfaces that stand in for them.

use std::mem::discriminant;

use expect_test::expect;
use itertools::Itertools;
use monobox_lang::tree::Program;
use monobox_lang::{Loader, MemoryLoader, Options, Source, check, check_all, check_text, interface, reach};

use crate::conformance::programs;
use crate::{check_units, output};

const LIBRARY: Options = Options { needs_entry: false };

fn interface_of(text: &str) -> String {
    let mut loader = MemoryLoader::from_iter([("other", "")]);
    let program = check(Source::new("unit.gen", text), &mut loader, LIBRARY).unwrap();
    interface(&program, program.root)
}

/// Hands out the interfaces of a program's units.
struct Interfaces<'a>(&'a Program);

impl Interfaces<'_> {
    fn get(&self, name: &str) -> Source {
        let unit = self.0.units.position(|unit| unit.name == name).unwrap();
        Source { is_interface: true, ..Source::new(format!("{name}.geni"), interface(self.0, unit)) }
    }
}

impl Loader for Interfaces<'_> {
    fn load(&mut self, _importer: &Source, name: &str) -> Result<Source, String> {
        Ok(self.get(name))
    }
}

const SAMPLE: &str = "//! A sample.
    use other;
    const LOW : i64 = - 5 ; static calls:u8=0;
    struct Empty{} class Cell<T>{value:T,next:fn(T,[u8])->Cell<Cell<T>>}
    enum Option<T>{None,Some(T)}
    trait Show<T>{fn show(self,mut other:T)->str;}
    impl<T:Show<T>+Mark>Cell<T>{static made:i32=0;fn get(self)->T{self.value}
        #[inline]fn shift(self,n:i64)->i64{let f=|x:i64|-x>>1;if !(n>=0){return f(n);}id::<i64>([n;2][0])}}
    trait Mark{}
    fn id<T>(x:T)->T{ /* the body */ x }
    instantiate id::<u8>;
    specialize fn id<bool>(x:bool)->bool{!x}
    #[bench(n=3,expect=-3)]fn work(n:i64)->i64{-n}";

#[test]
fn an_interface_has_only_inline_bodies() {
    expect![[r#"
        use other;
        const LOW: i64 = -5;
        static calls: u8 = 0;
        struct Empty {}
        class Cell<T> { value: T, next: fn(T, [u8]) -> Cell<Cell<T>> }
        enum Option<T> { None, Some(T) }
        trait Show<T> {
            fn show(self, mut other: T) -> str;
        }
        impl<T: Show<T> + Mark> Cell<T> {
            static made: i32 = 0;
            fn get(self) -> T;
            #[inline] fn shift(self, n: i64) -> i64 { let f = |x: i64| -x >> 1; if !(n >= 0) { return f(n); } id::<i64>([n; 2][0]) }
        }
        trait Mark {}
        fn id<T>(x: T) -> T;
        specialize fn id<bool>(x: bool) -> bool;
        #[bench(n = 3, expect = -3)] fn work(n: i64) -> i64;
    "#]].assert_eq(&interface_of(SAMPLE));
}

#[test]
fn an_interface_changes_only_with_what_importers_need() {
    let changes = |from, to| SAMPLE.contains(from) && interface_of(&SAMPLE.replace(from, to)) != interface_of(SAMPLE);
    assert!(
        !changes("A sample", "Another") && !changes(";", " ;\n") && !changes(">>{", "> > {") && !changes("{!x}", "{x}")
    );
    assert!(!changes("id::<u8>", "id::<f32>") && !changes("(", " ( "));
    assert!(changes("x>>1", "x>>2") && changes("- 5", "6") && changes("[u8]", "[f32]") && changes("+Mark", ""));
}

#[test]
fn every_program_checks_against_interfaces_and_they_read_back_unchanged() {
    for (name, text, checked) in programs(str::to_owned) {
        let Ok(program) = checked else { continue };
        let mut interfaces = Interfaces(&program);
        check(Source::new("main.gen", text), &mut interfaces, Options::default()).unwrap();
        let root = interfaces.get(&name);
        let read_back = check(root.clone(), &mut interfaces, Options::default()).unwrap();
        assert_eq!(interface(&read_back, read_back.root), root.text);
    }
}

#[test]
fn an_inline_body_has_the_same_tree_in_an_interface() {
    for (name, text, checked) in programs(|text| text.replace("\nfn main(", "\n#[inline] fn main(")) {
        let Some(program) = checked.ok().filter(|_| text.contains("\nfn main(")) else { continue };
        let mut interfaces = Interfaces(&program);
        let read_back = check(interfaces.get(&name), &mut interfaces, Options::default()).unwrap();
        let [before, after] = [&program, &read_back].map(|it| {
            let body = it.functions[it.main.unwrap()].body.as_ref().unwrap();
            body.exprs
                .iter()
                .map(|expr| (discriminant(&expr.kind), it.type_name(&it.types, expr.ty, &[""; 0])))
                .collect_vec()
        });
        assert_eq!(before, after, "{name}");
    }
}

#[test]
fn a_unit_that_nothing_imports_may_specialize() {
    let mut loader = MemoryLoader::from_iter([("name", "fn name<T>() -> str { \"any\" }")]);
    let root = Source::new("main.gen", "use name; fn main() { print(name::<u8>() + name::<i32>()); }");
    let extra = Source::new("extra.gen", "use name; specialize fn name<u8>() -> str { \"byte\" } fn main(x: u8) {}");
    let program = check_all(root, vec![extra.clone(), extra], &mut loader, Options::default()).unwrap();
    assert_eq!(program.units.iter().map(|unit| &unit.name).join(" "), "name main extra");
    assert_eq!(output(&program), "byteany\n");
}

#[test]
fn a_library_has_no_entry_point() {
    let text = "fn main(x: u8) {} #[bench(n = 1)] fn a() {} #[bench(n = 2)] fn b() {}";
    let program = check(Source::new("lib.gen", text), &mut MemoryLoader::default(), LIBRARY).unwrap();
    assert!(program.main.is_none() && program.bench.is_none());
}

#[test]
fn an_own_trait_wins_over_the_imported_one_that_it_hides() {
    let unit = |text| {
        format!("trait Name {{ fn name(self) -> str; }} impl Name for u8 {{ fn name(self) -> str {{ \"{text}\" }} }}")
    };
    let units = [("main", unit("own") + "use lib; fn main() { print(1u8.name()); }"), ("lib", unit("imported"))];
    assert_eq!(output(&check_units(&units).unwrap()), "own\n");
}

#[test]
fn a_for_loop_needs_no_import_of_the_trait() {
    let units = [
        ("main", "use once; fn main() { for x in once(7) { print(x); } }"),
        (
            "once",
            "use iter; class Once { item: Option<i64> } fn once(x: i64) -> Once { Once { item: Some(x) } }
            impl Iterator for Once { fn next(self) -> Option<i64> { let item = self.item; self.item = None; item } }",
        ),
        ("iter", "enum Option<T> { None, Some(T) } trait Iterator { fn next(self) -> Option<i64>; }"),
    ];
    assert_eq!(output(&check_units(&units).unwrap()), "7\n");
}

#[test]
fn an_interface_says_which_methods_have_a_body() {
    let text = "trait Source<K>: Sized where K: Sized { type Item: Sized; fn get(self) -> Self::Item;
        fn each(self, (a, _): (K, K), f: impl Fn(K)) { f(a) } #[inline] fn first(p: (u8, u8)) -> u8 { p.0 } }
        trait Sized {} fn apply(f: impl Fn() -> u8) -> u8 { f() } #[inline] fn wrap() { 'a: loop { break 'a; } }";
    expect![[r#"
        trait Source<K>: Sized where K: Sized {
            type Item: Sized;
            fn get(self) -> Self::Item;
            fn each(self, (a, _): (K, K), f: impl Fn(K)) {..}
            #[inline] fn first(p: (u8, u8)) -> u8 { p.0 }
        }
        trait Sized {}
        fn apply(f: impl Fn() -> u8) -> u8;
        #[inline] fn wrap() { 'a: loop { break 'a; } }
    "#]]
    .assert_eq(&interface_of(text));
}

#[test]
fn instances_are_named_as_they_are_written() {
    let text = "trait Source { type Item; fn get(self) -> Self::Item; fn again(self) -> Self::Item { self.get() }
            fn map<B>(self, f: impl Fn(Self::Item) -> B) -> B { f(self.get()) } }
        impl<A, B> Source for (A, B) { type Item = A; fn get(self) -> A { self.0 } }
        fn use_it<S: Source>(source: S) { source.map(|item| 1u8); }
        fn main() { use_it((true, 1) as dyn Source<Item = bool>); }";
    let program = check_text(text).unwrap();
    let mut types = program.types.clone();
    let instances = reach::instances(&program, &mut types, reach::entry_points(&program).map(reach::plain)).unwrap();
    expect![[r#"
        main
        <(bool, i64) as Source>::get
        <(bool, i64) as Source>::again
        <(bool, i64) as Source>::again
        use_it::<dyn Source<Item = bool>>
        <dyn Source<Item = bool> as Source>::map::<u8, use_it::{closure#0}<dyn Source<Item = bool>>>
        <dyn Source<Item = bool> as Source>::get
        <use_it::{closure#0}<dyn Source<Item = bool>> as Fn(bool) -> u8>::call
    "#]]
    .assert_eq(&instances.iter().map(|it| program.instance_name(&types, it) + "\n").join(""));
}

#[test]
fn an_import_is_exposed_by_what_the_interface_keeps() {
    let lib = "struct S {} enum E { V } const C: u8 = 1; type A = u8; fn f<T>() {}
        trait Less { type Item; fn less(self, other: Self) -> bool; }
        impl<A, B> Less for (A, B) { type Item = A; fn less(self, other: Self) -> bool { true } }";
    let exposes = |text: &str, lib: &str| {
        let program = check_units(&[("main", &*format!("use lib; {text} fn main() {{}}")), ("lib", lib)]).unwrap();
        !program.units[program.root].exposed_imports.is_empty()
    };
    for text in ["fn g(x: S) {}", "struct T { x: A }", "fn g<T: Less>() {}", "type P = (u8, u8); fn g(x: P::Item) {}"] {
        assert!(exposes(text, lib), "{text}");
    }
    for body in ["S {}", "V", "C", "f::<u8>()", "(1, 2) < (3, 4)"] {
        assert!(exposes(&format!("#[inline] fn g() {{ {body}; }}"), lib), "{body}");
        assert!(!exposes(&format!("fn g<T>() {{ {body}; }} instantiate f::<u8>;"), lib), "{body}");
    }
    assert!(exposes("", "fn f<T>() {} specialize fn f<u8>() {}"));
}

#[test]
fn a_mark_and_carriage_returns_move_no_place() {
    let program =
        check_text("\u{feff}// note\r\n//! One.\r\n//!\r\n//!  Two.\r\nfn main() {}\r\n//! Not this.").unwrap();
    assert_eq!(program.location(program.functions[program.main.unwrap()].span), "main.gen:5:1");
}

#[test]
fn a_directive_names_instances() {
    let text = "trait Show { fn show(self); } struct S<T> {} fn id<T>() {} fn main() {}
        impl Show for u8 { fn show(self) {} }
        impl<T> S<T> { static n: u8 = 0; fn plain() {} fn generic<U>() {} }
        impl<T: Show> S<T> { fn bounded() {} }
        impl<T: Show> Show for S<T> { fn show(self) {} }
        instantiate S::<u8>; instantiate S::<bool>; can_instantiate id::<S<()>>; instantiate S::<u8>::n;
        do_not_instantiate S::<u8>::generic::<str>; instantiate S::<u8>::show; instantiate <S<S<u8>> as Show>::show;";
    let program = check_text(text).unwrap();
    let listing = program.directives.iter().map(|directive| {
        let names = directive.instances.iter().map(|instance| program.instance_name(&program.types, instance));
        format!("{} [{}]\n", program.source(directive.span), names.format(", "))
    });
    expect![[r#"
        instantiate S::<u8>; [S::<u8>::plain, S::<u8>::bounded, <S<u8> as Show>::show]
        instantiate S::<bool>; [S::<bool>::plain]
        can_instantiate id::<S<()>>; [id::<S<()>>]
        instantiate S::<u8>::n; []
        do_not_instantiate S::<u8>::generic::<str>; [S::<u8>::generic::<str>]
        instantiate S::<u8>::show; [<S<u8> as Show>::show]
        instantiate <S<S<u8>> as Show>::show; [<S<S<u8>> as Show>::show]
    "#]]
    .assert_eq(&listing.collect::<String>());
}
