//! What each language refuses, and in which words. These need no toolchain.

use expect_test::{Expect, expect};
use itertools::Itertools;
use libtest_mimic::Trial;
use monobox_translate::{Form, Language, translate};

fn check(source: &str, expected: Expect) {
    let program = monobox_lang::check_text(source).unwrap_or_else(|errors| panic!("{errors}"));
    let refusals = Language::ALL.into_iter().filter_map(|language| translate(&program, language, Form::Generic).err());
    expected.assert_eq(&refusals.map(|refusal| format!("{refusal}\n")).join(""));
}

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn features() {
    check(
        "fn f<T>() {} specialize fn f<u8>() {} fn main() { f::<u8>(); }",
        expect![[r#"
            main.gen:1:14: the translation to Go refuses `specialize`: the language cannot replace one instance of a generic function
            main.gen:1:14: the translation to Java refuses `specialize`: the language cannot replace one instance of a generic function
            main.gen:1:14: the translation to Rust refuses `specialize`: the language cannot replace one instance of a generic function
        "#]],
    );
    check(
        "struct S<T> {} impl<T> S<T> { static n: i64 = 0; } fn main() { S::<u8>::n = 1; }",
        expect![[r#"
            main.gen:1:38: the translation to Go refuses a generic static (generic-static): the language has no static for each instance
            main.gen:1:38: the translation to Java refuses a generic static (generic-static): the language has no static for each instance
            main.gen:1:38: the translation to Rust refuses a generic static (generic-static): the language has no static for each instance
        "#]],
    );
    check(
        "struct S<T> {} fn f<T>() { f::<S<T>>(); } fn main() { f::<u8>(); }",
        expect![[r#"
            main.gen:1:16: the translation to C++ refuses polymorphic recursion (polymorphic-recursion): there would be instances without end
            main.gen:1:16: the translation to Go refuses polymorphic recursion (polymorphic-recursion): there would be instances without end
            main.gen:1:16: the translation to Rust refuses polymorphic recursion (polymorphic-recursion): there would be instances without end
        "#]],
    );
}

fn factories() {
    let traits = "trait Zero { fn zero() -> Self; } impl Zero for u8 { fn zero() -> u8 { 0 } } struct S<T> {}";
    check(
        &format!(
            "{traits} trait Run {{ fn run(self); }}
            impl<T: Zero> Run for S<T> {{ fn run(self) {{ T::zero(); }} }}
            fn main() {{ (S::<u8> {{}} as dyn Run).run(); }}"
        ),
        expect![[r#"
            main.gen:2:42: the translation to Java refuses static evidence (static-evidence): a `dyn` calls this method, so nothing can pass it a factory for its impl
        "#]],
    );
    let both = "{ T::zero(); T::one(); S {} }";
    check(
        &format!(
            "{traits} trait One {{ fn one() -> Self; }} impl One for u8 {{ fn one() -> u8 {{ 1 }} }}
            impl<T: Zero + One> Zero for S<T> {{ fn zero() -> Self {both} }}
            impl<T: Zero + One> One for S<T> {{ fn one() -> Self {both} }}
            fn main() {{ let x: {}u8{} = Zero::zero(); }}",
            "S<".repeat(60),
            ">".repeat(60),
        ),
        expect![[r#"
            main.gen:4:13: the translation to C# refuses what passes a limit of its toolchain: more than 4096 policies in one call
            main.gen:4:13: the translation to Go refuses what passes a limit of its toolchain: more than 4096 operations types in one call
            main.gen:4:13: the translation to Java refuses what passes a limit of its toolchain: more than 4096 factories in one call
        "#]],
    );
}

fn features_that_nothing_reaches() {
    let source = "struct S<T> {} impl<T> S<T> { static n: i64 = 0; }
        fn grow<T>() { grow::<S<T>>(); } specialize fn grow<bool>() {}
        fn unused() { grow::<u8>(); S::<u8>::n = 1; } fn main() {}";
    check(source, expect![""]);
}

fn types_that_double() {
    let steps = repeated(60, |i| format!("let x{} = Two {{ a: x{i}, b: x{i} }};", i + 1));
    check(
        &format!("class Two<A, B> {{ a: A, b: B }} fn main() {{ let x0 = 1; {steps} }}"),
        expect![[r#"
            main.gen:1:32: the translation to C++ refuses what passes a limit of its toolchain: more than 4096 parts in one type
            main.gen:1:32: the translation to C# refuses what passes a limit of its toolchain: more than 4096 parts in one type
            main.gen:1:32: the translation to Go refuses what passes a limit of its toolchain: more than 4096 parts in one type
            main.gen:1:32: the translation to Java refuses what passes a limit of its toolchain: more than 4096 parts in one type
            main.gen:1:32: the translation to Rust refuses what passes a limit of its toolchain: more than 4096 parts in one type
        "#]],
    );
    let structs = repeated(60, |i| format!("struct S{} {{ a: S{i}, b: S{i} }}", i + 1));
    check(
        &format!("struct S0 {{ x: i64 }} fn main() {{ Array::<S60>::empty(); }} {structs}"),
        expect![[r#"
            main.gen:1:22: the translation to C++ refuses what passes a limit of its toolchain: more than 65536 bytes in one value
            main.gen:1:385: the translation to C# refuses what passes a limit of its toolchain: more than 65535 bytes in one value
            main.gen:1:22: the translation to Go refuses what passes a limit of its toolchain: more than 65536 bytes in one value
            main.gen:1:22: the translation to Rust refuses what passes a limit of its toolchain: more than 65536 bytes in one value
        "#]],
    );
}

fn bodies_that_are_too_large() {
    let chain = |links| repeated(links, |i| format!("if x == {i} {{ print({i}); }} else "));
    check(
        &format!("fn main() {{ let x = 1; {} {{}} }}", chain(1100)),
        expect![[r#"
            main.gen:1:1: the translation to C# refuses what passes a limit of its toolchain: more than 1000 links in a chain of `else if`
            main.gen:1:1: the translation to Java refuses what passes a limit of its toolchain: more than 1000 links in a chain of `else if`
        "#]],
    );
    check(
        &format!("fn main() {{ let x = 1; {} {{}} }}", chain(4000)),
        expect![[r#"
            main.gen:1:1: the translation to C# refuses what passes a limit of its toolchain: more than 1000 links in a chain of `else if`
            main.gen:1:1: the translation to Java refuses what passes a limit of its toolchain: more than 65535 bytes of code in one method, by estimate
        "#]],
    );
    let fields = repeated(128, |i| format!("f{i}: i64,"));
    check(
        &format!("class Wide {{ {fields} }} fn main() {{ Array::<Wide>::empty(); }}"),
        expect![[r#"
        main.gen:1:7: the translation to Java refuses what passes a limit of its toolchain: more than 254 parameter slots in one method or constructor
    "#]],
    );
}

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 5] = [
        ("features", features),
        ("factories", factories),
        ("features_that_nothing_reaches", features_that_nothing_reaches),
        ("types_that_double", types_that_double),
        ("bodies_that_are_too_large", bodies_that_are_too_large),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(format!("refusals::{name}"), move || {
            test();
            Ok(())
        })
    });
    trials.into()
}
