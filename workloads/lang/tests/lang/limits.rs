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
