//! A translation keeps a generic generic, and leaves out what nothing reaches, and has no cliff. These need no toolchain.

use libtest_mimic::Failed;
use monobox_translate::{Form, Language, translate_without_support};

const SOURCE: &str = "
    trait Ord { fn less(self, other: Self) -> bool; }
    impl Ord for i64 { fn less(self, other: i64) -> bool { self < other } }
    impl Ord for bool { fn less(self, unreached: bool) -> bool { unreached } }
    fn max<T: Ord>(x: T, y: T) -> T { if x.less(y) { y } else { x } }
    fn unreached() {}
    fn main() { let a = 1; print(max(max(a, 2), 3)); print(a.less(4)); }";

pub fn check(language: Language) -> Result<(), Failed> {
    let expected: &[&str] = match language {
        Language::Cpp => {
            &["template <class T> T max(T x, T y) {", "if (Ord<T>::less(x, y)) {", "Ord<i64>::less(a, 4L)"]
        }
        Language::CSharp => &[
            "static T max<T>(T x, T y) where T : struct, Ord<T> {",
            "readonly struct I64 : Ord<I64> {",
            "max<I64>(max<I64>(new I64(a), new I64(2L)), new I64(3L)).Value",
            "I64.less(a, 4L)",
        ],
        Language::Go => &[
            "func max[T Ord[T]](x T, y T) T {",
            "func (self I64) less(other I64) Bool {",
            "max[I64](max[I64](a, 2), 3)",
        ],
        Language::Java => &[
            "static <T extends Ord<T>> T max(T x, T y) {",
            "static final class I64 implements Ord<I64> {",
            // A box is handed on as it is, and a call at a known type needs none.
            "Main.<I64>max(Main.<I64>max(I64.of(a), I64.of(2L)), I64.of(3L)).value",
            "I64.less(a, 4L)",
        ],
        Language::Rust => &["fn max<T: Ord>(x: T, y: T) -> T {", "impl Ord for i64 {"],
    };
    let text = translate_without_support(&monobox_lang::check_text(SOURCE)?, language, Form::Generic)?;
    assert!(expected.iter().all(|line| text.contains(line)) && !text.contains("unreached"), "{text}");
    Ok(())
}

const COSTS: &str = "
    trait Zero { fn zero() -> Self; }
    impl Zero for i64 { fn zero() -> i64 { 0 } }
    trait Shape { fn area(self) -> i64; }
    class Square { side: i64 }
    impl Shape for Square { fn area(self) -> i64 { self.side } }
    fn from_zero<T: Zero, F: Fn(T) -> T>(f: F) -> T { f(T::zero()) }
    fn same<T: Zero>(x: T) -> T { x }
    fn main() { let shape = Square { side: 2 } as dyn Shape; print(same(from_zero(|x: i64| x + shape.area()))); }";

/// A closure is a type argument, a class is its own `dyn`, and only a function that uses a factory takes one.
pub fn check_costs(language: Language) -> Result<(), Failed> {
    let expected: &[&str] = match language {
        Language::Cpp => {
            &["from_zero<i64, Closure0_main>(", "struct Square : ShapeAdapter<Square*> {", "shape->area()"]
        }
        Language::CSharp => &[
            "static T from_zero<T, F>(F f) where T : struct, Zero<T> where F : struct, Fn1<T, T> {",
            "static abstract Self zero();",
            "f.call(T.zero())",
            "sealed class Square : Shape {",
        ],
        Language::Go => &[
            "func from_zero[T Zero[T], F Fn1[T, T]](f F) T {",
            "f.call((*new(T)).zero())",
            "func same[T any](x T) T {",
            "ShapeObject(&Square{side: 2})",
        ],
        Language::Java => &[
            "static <T, F extends Fn.Of1<T, T>> T from_zero(F f, ZeroFactory<T> T$Zero) {",
            "static <T> T same(T x) {",
            "class Square implements Shape {",
        ],
        Language::Rust => &["from_zero::<i64, Closure0_main>(", "fn to_dyn(self) -> &'static dyn ShapeObject { self }"],
    };
    let text = translate_without_support(&monobox_lang::check_text(COSTS)?, language, Form::Generic)?;
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
    Ok(())
}

/// In C#, a bound is a plain constraint unless a conditional impl reaches it, and no class goes through an adapter.
pub fn check_policies() -> Result<(), Failed> {
    let program = monobox_lang::check_text(
        "trait Size { fn size(self) -> i64; }
        class Node {}
        impl Size for Node { fn size(self) -> i64 { 1 } }
        impl Size for u8 { fn size(self) -> i64 { 1 } }
        impl<A: Size, B> Size for (A, B) { fn size(self) -> i64 { self.0.size() } }
        fn plain<T: Size>(x: T) -> i64 { x.size() }
        fn mixed<T: Size>(x: T) -> i64 { x.size() }
        fn of_node<T: Size>(x: T) -> i64 { mixed(x) }
        fn of_byte<T: Size>(x: T) -> i64 { mixed(x) }
        fn main() { plain(Node {}); mixed((1u8, 2)); of_node(Node {}); of_byte(1u8); }",
    )?;
    let text = translate_without_support(&program, Language::CSharp, Form::Generic)?;
    let expected = [
        "static long plain<T>(T x) where T : Size {",
        "static long mixed<T, _Size_0>(T x) where _Size_0 : struct, SizePolicy<T> {",
        "of_node<Node, SizeForNode>(new Node());",
        "return mixed<T, SizeAdapter<T>>(x);",
    ];
    assert!(expected.iter().all(|line| text.contains(line)) && !text.contains("object"), "{text}");
    Ok(())
}

/// Only where the types let a call store a reference in its input is the arena scanned after each call.
pub fn check_scanning() -> Result<(), Failed> {
    for (statement, is_scanned) in [
        ("input[0].numbers[0] = 1;", false),
        ("Array::filled(1, \"own\")[0] = \"text\";", false),
        ("input[0].numbers = [0; 1];", true),
        ("input[0] = input[1];", true),
    ] {
        let program = monobox_lang::check_text(&format!(
            "class Row {{ numbers: [i64] }}
            fn make(n: i64) -> Array<Row> {{ Array::filled(n, Row {{ numbers: [0; 1] }}) }}
            #[bench(n = 2, setup = make)] fn bench(input: Array<Row>) -> i64 {{ {statement} 0 }}"
        ))?;
        let text = translate_without_support(&program, Language::Rust, Form::Generic)?;
        assert!(text.contains(&format!("input_may_keep_objects: {is_scanned}")), "{statement}");
    }
    Ok(())
}

/// Work for each pair of types would make this hang, and a stack frame for each arm would overflow.
pub fn check_large(language: Language) -> Result<(), Failed> {
    let classes: String = (0..10_000).map(|i| format!("class C{i}<T> {{ next: C{}<T> }}", i + 1)).collect();
    let (variants, arms): (String, String) = (0..30_000).map(|i| (format!("V{i},"), format!("V{i} => break,"))).unzip();
    let main = format!("fn main() {{ Array::<C0<u8>>::empty(); loop {{ match V0 {{ {arms} }} }} }}");
    let program =
        monobox_lang::check_text(&format!("{classes} class C10000<T> {{ x: T }} enum E {{ {variants} }} {main}"))?;
    match translate_without_support(&program, language, Form::Generic) {
        Ok(text) => assert!(text.contains("V29999") && !text.contains("phantom:")),
        Err(refusal) => assert!(matches!(language, Language::CSharp | Language::Java), "{refusal}"),
    }
    Ok(())
}
