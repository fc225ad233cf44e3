//! Each limit holds exactly, and large programs are checked without a cliff: one would make these tests hang.

use itertools::Itertools;
use monobox_lang::tree::ExprKind;
use monobox_lang::{MAX_UNIT_BYTES, check_text, interface};

use crate::{check_units, output};

fn run(text: &str) -> String {
    output(&check_text(text).unwrap_or_else(|errors| panic!("{errors}")))
}

fn refusal(text: &str) -> String {
    let errors = check_text(text).map(drop).expect_err("the program is refused");
    assert!(errors.to_string().len() < 2000, "a message is short");
    errors.iter().map(|error| &error.message).join("\n")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).join("\n")
}

/// `program(size)` is accepted up to `limit` and no further.
#[track_caller]
fn limit(limit: usize, message: &str, program: impl Fn(usize) -> String) {
    run(&program(limit));
    assert_eq!(refusal(&program(limit + 1)), message);
    assert_eq!(refusal(&program(limit * 10)), message);
}

#[test]
fn nesting() {
    let shapes = [
        ("(", "1", ")"),
        ("{", "1", "}"),
        ("-", "x", ""),
        ("!", "true", ""),
        ("|| ", "1", ""),
        ("opaque(", "1", ")"),
        ("a[", "0", "]"),
        ("W { w: ", "1", " }"),
        ("if true { ", "", " }"),
        ("(1, ", "1", ")"),
        ("match E::A { _ => ", "1", " }"),
    ];
    let message = "nesting is deeper than the limit of 256 levels";
    let items = "struct W<T> { w: T } enum E { A }";
    for (open, core, close) in shapes {
        // The body of `main` is the first level.
        limit(255, message, |n| {
            format!(
                "{items} fn main() {{ let x = 1; let a = [0; 1]; let y = {}{core}{}; }}",
                open.repeat(n),
                close.repeat(n)
            )
        });
    }
    limit(255, message, |n| format!("{items} fn f(x: {}u8{}) {{}} fn main() {{}}", "W<".repeat(n), ">".repeat(n)));
}

#[test]
fn chains() {
    let shapes = [
        ("print(x", " + x", ")"),
        ("print(true", " && x == 1", ")"),
        ("print(x", " as i64", ")"),
        ("print(Count { n: 0 }", ".up()", ".n)"),
        ("if x == 0 {}", " else if x == 2 {}", " else { print(x) }"),
        ("u", " = u", ""),
        ("", "return ", "()"),
    ];
    let items = "struct Count { n: i64 } impl Count { fn up(self) -> Count { Count { n: self.n + 1 } } }";
    let message = "this chain is longer than the limit of 4096 links";
    for (start, link, end) in shapes {
        limit(4096, message, |n| {
            format!("{items} fn main() {{ let x = 1; let mut u = (); {start}{}{end}; }}", link.repeat(n))
        });
    }
    limit(4096, message, |n| format!("fn f(x: {}u8) {{}} fn main() {{}}", "fn() -> ".repeat(n)));
    limit(4097, message, |n| {
        format!("fn main() {{ {}true{}; }}", "if ".repeat(n), " { true } else { false }".repeat(n))
    });
}

#[test]
fn unit_size() {
    let program = |size: usize| "fn main() {} //".to_owned() + &"x".repeat(size - 15);
    run(&program(MAX_UNIT_BYTES));
    run(&("// a\n/* b */\u{2028}".repeat(500_000) + "fn main() {}"));
    assert_eq!(refusal(&program(MAX_UNIT_BYTES + 1)), "the unit's size is over the limit of 16 MiB");
}

const PAIR: &str = "struct Pair<A, B> { a: A, b: B } enum Option<T> { None, Some(T) }
    trait Depth { fn depth(self) -> i64; }
    impl Depth for i64 { fn depth(self) -> i64 { 0 } }
    impl<A: Depth, B: Depth> Depth for Pair<A, B> { fn depth(self) -> i64 { self.a.depth() + 1 } }";

/// `x` and `y` start as given and double `times` times each, and then `end` follows.
fn doubling(x: &str, y: &str, times: usize, end: &str) -> String {
    let steps = "let x = Pair { a: x, b: x }; let y = Pair { a: y, b: y };\n".repeat(times);
    format!("{PAIR} fn main() {{ let x = {x}; let y = {y}; let first = x; {steps} {end} }}")
}

#[test]
fn types_that_double() {
    let end = "let mut z = x; z = y; print(z.depth());";
    for (x, y) in [("1", "2"), ("1i64", "2"), ("1i64", "2i64")] {
        assert_eq!(run(&doubling(x, y, 5000, end)), "5000\n");
    }
    assert_eq!(refusal(&doubling("true", "true", 100, end)), "`bool` does not implement `Depth`");
    assert!(refusal(&doubling("None", "None", 100, "")).starts_with("cannot infer"));
    assert!(refusal(&doubling("1", "2.0", 100, "let mut z = x; z = opaque(y);")).starts_with("mismatched types"));
}

#[test]
fn a_cycle_far_down_is_found() {
    let close = "let mut z = first; z = Some(x); z = Some(y);";
    assert_eq!(refusal(&doubling("None", "None", 100, close)), "this type would hold itself");
}

#[test]
fn a_long_unit() {
    let functions =
        lines(25_000, |i| format!("fn f{i}<T>(x: T, n: i64) -> i64 {{\n let m = n + 1;\n f{}(x, m)\n}}", i + 1));
    let text = format!("{functions} fn f25000<T>(x: T, n: i64) -> i64 {{ n }} fn main() {{ print(f0(true, 0)); }}");
    let program = check_text(&text).unwrap();
    assert_eq!(output(&program), "25000\n");
    assert_eq!(interface(&program, program.root).lines().count(), 25_002);
}

#[test]
fn a_long_function() {
    let statements = lines(10_000, |i| format!("let x{} = x{i} + 1; sum += depth(x{i});", i + 1));
    let depth = "fn depth<T: Depth>(x: T) -> i64 { x.depth() }";
    let text = format!("{PAIR} {depth} fn main() {{ let mut sum = 0; let x0 = 0; {statements} print(x10000 + sum); }}");
    assert_eq!(run(&text), "10000\n");
}

#[test]
fn many_variants_and_nested_types() {
    let (variants, arms) = (lines(1000, |i| format!("V{i}(i64),")), lines(1000, |i| format!("V{i}(x) => x + {i},")));
    let structs = lines(10_000, |i| format!("struct S{i} {{ a: S{0}, b: S{0} }}", i + 1));
    let main = format!("fn main() {{ print(match V999(1) {{ {arms} }}); }}");
    assert_eq!(run(&format!("enum E {{ {variants} }} {structs} struct S10000 {{}} {main}")), "1000\n");
}

#[test]
fn the_uses_of_a_constant_share_its_text() {
    let program = check_text("const TEXT: str = \"long\"; fn main() { TEXT; TEXT; }").unwrap();
    let exprs = program.functions.iter().flat_map(|function| &function.body).flat_map(|body| &body.exprs);
    let texts = exprs.filter_map(|expr| if let ExprKind::Str(text) = &expr.kind { Some(text.as_ptr()) } else { None });
    assert_eq!(texts.dedup_with_count().map(|(count, _)| count).collect_vec(), [2]);
}

#[test]
fn many_specializations() {
    let items = lines(1000, |i| format!("struct S{i} {{}} specialize fn f<S{}>() -> i64 {{ {i} }}", 999 - i));
    let main = "fn main() { print(f::<S0>()); print(f::<S990>()); print(f::<u8>()); }";
    assert_eq!(run(&format!("fn f<T>() -> i64 {{ -1 }} {items} {main}")), "999\n9\n-1\n");
}

#[test]
fn many_units() {
    let unit = |i: usize| match i {
        0 => format!("{} fn main() {{ print(f1()); }}", lines(500, |i| format!("use u{};", i + 1))),
        500 => "fn f500() -> i64 { 0 }".to_owned(),
        _ => format!("use u{0}; use u500; fn one() -> i64 {{ 1 }} fn f{i}() -> i64 {{ f{0}() + one() }}", i + 1),
    };
    let units: Vec<_> = (0..=500).map(|i| (format!("u{i}"), unit(i))).collect();
    assert_eq!(output(&check_units(&units).unwrap()), "499\n");
}

/// A `match` on a struct of so many flags.
fn flags(count: usize, arms: &str) -> String {
    let (fields, values) = (lines(count, |i| format!("f{i}: bool,")), lines(count, |i| format!("f{i}: false,")));
    format!("struct S {{ {fields} }} fn main() {{ let s = S {{ {values} }}; print(match s {{ {arms} }}); }}")
}

#[test]
fn wide_patterns() {
    let each = |pattern: &str| format!("S {{ {} }}", lines(200, |i| format!("f{i}: {pattern},")));
    let one_each = lines(200, |i| format!("S {{ f{i}: true, .. }} => {i},"));
    assert_eq!(run(&flags(200, &format!("{one_each} {} => -1", each("false")))), "-1\n");
    assert!(refusal(&flags(200, &one_each)).starts_with("this `match` does not cover `S { f0: false, f1: false"));
    assert_eq!(run(&flags(200, &format!("{0} if false => 0, {0} => 1", each("true | false")))), "1\n");
    let pairs = lines(100, |i| format!("S {{ f{i}: true, f{}: true, .. }} => {i},", i + 100));
    assert_eq!(run(&flags(200, &format!("{pairs} _ => -1"))), "-1\n");
    assert_eq!(
        refusal(&flags(200, &format!("{} if false => 0, _ => 1", each("true | _")))),
        "this guard would be tried on more than the limit of 1024 alternatives"
    );
}

#[test]
fn coverage_that_no_search_finds_quickly() {
    // Ten pigeons in nine holes: one has no hole, or two share one.
    let homeless =
        lines(10, |pigeon| format!("S {{ {} .. }} => 0,", lines(9, |it| format!("f{}: false,", pigeon * 9 + it))));
    let pairs = (0..90).tuple_combinations().filter(|(a, b)| a % 9 == b % 9);
    let shared = pairs.map(|(a, b)| format!("S {{ f{a}: true, f{b}: true, .. }} => 1,")).join("\n");
    assert_eq!(run(&flags(90, &format!("{homeless} {shared} _ => 2"))), "0\n");
    let homeless_last = flags(90, &format!("{shared} {homeless}"));
    assert!(refusal(&homeless_last).ends_with("takes more than the limit of 4000000 steps"));
}

#[test]
fn many_arms() {
    let arms = lines(10_000, |i| format!("{}..={} => {i},", 2 * i, 2 * i + 1));
    let main = format!("fn main() {{ print(match 19999u64 {{ {arms} 20000..=18446744073709551615 => -1 }}); }}");
    assert_eq!(run(&main), "9999\n");
}

#[test]
fn long_chains_of_adapters() {
    let items = "trait Source { type Item; fn get(self) -> Self::Item;
            fn map<B, F: Fn(Self::Item) -> B>(self, f: F) -> Map<Self, F> { Map { inner: self, f } } }
        impl Source for i64 { type Item = i64; fn get(self) -> i64 { self } }
        struct Map<I, F> { inner: I, f: F }
        impl<I: Source, F: Fn(I::Item) -> B, B> Source for Map<I, F> {
            type Item = B; fn get(self) -> B { (self.f)(self.inner.get()) } }
        impl<A: Source, B: Source> Source for (A, B) { type Item = A::Item; fn get(self) -> A::Item { self.0.get() } }";
    let chain = |links: usize| format!("{items} fn main() {{ print(0{}.get()); }}", ".map(|x| x + 1)".repeat(links));
    assert_eq!(run(&chain(200)), "200\n");
    check_text(&chain(4095)).unwrap();
    assert_eq!(
        run(&format!("{items} fn main() {{ let x = 7; {} print(x.get()); }}", "let x = (x, x);".repeat(200))),
        "7\n"
    );
}

#[test]
fn items_that_double() {
    let items = |first: &str, next: &dyn Fn(usize) -> String| format!("{first} {} fn main() {{}}", lines(100, next));
    let shared =
        items("type A0<T> = T; struct S { x: A100<u8> }", &|i| format!("type A{}<T> = (A{i}<T>, A{i}<T>);", i + 1));
    run(&shared.replace("fn main() {}", "fn f<T>(x: A100<T>) { f(x) } fn main() {}"));
    let nested = items("type A0<T> = Array<T>;", &|i| format!("type A{}<T> = A{i}<A{i}<T>>;", i + 1));
    assert_eq!(refusal(&nested), "this type has more than the limit of 1024 distinct parts");
    let diamonds = |i: usize| format!("trait L{i}: T{i} {{}} trait R{i}: T{i} {{}} trait T{}: L{i} + R{i} {{}}", i + 1);
    run(&items("trait T0 { type Item; }", &diamonds));
    let branching = items("trait T0 {}", &|i| format!("trait T{} {{ type L: T{i}; type R: T{i}; }}", i + 1));
    let errors = check_text(&branching).map(drop).unwrap_err();
    assert!(errors.iter().all(|error| error.message.ends_with("limit of 1024 bounds and associated types")));
}

#[test]
fn errors_are_bounded_in_number_and_width() {
    for mistake in ["let = 1; ", "unknown_名前; "] {
        let errors = check_text(&format!("fn main() {{ {} }}", mistake.repeat(20_000))).map(drop).unwrap_err();
        let shown = errors.to_string();
        assert_eq!(errors.iter().len(), 50);
        assert!(shown.ends_with("stopped after 50 errors"));
        assert!(shown.lines().all(|line| line.chars().count() < 260));
    }
    assert!(refusal(&format!("fn main() {{ {}; }}", "x".repeat(100_000))).starts_with("unknown name"));
}
