//! The printer, the parser and the verifier.

use expect_test::{Expect, expect};
use monobox_ir::{Module, Source, parse, print_data, print_function, verify};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EVERY_FORM: &str = r#"data @i64 = metadata [16, 0x100000008, @g, lazy @g, zeros 4]
data @"a \"text\"" = object [@i64, 0]
fn @g(v0: i64) -> i64 {
  return v0
}
fn @"Vec<é>::f"(v0: ref, v1: i64) -> i64, i8 {
  slot s0 {size 16, refs 1}
  guard v0
  guard_all
  v2: i64 = element load mut0 [v0 + 16 + v1 * 8]
  store stack [s0 + 8], v2
  copy s0, 0, v0, 16, 16, 1 {to stack, from mut0}
  v3: ref = box v2 {@i64, size 16, i64 at 8, cache @i64 -128 256}
  field cast v3 {@i64}
  cast v3 {closure}
  v4: i64 = unbox v3 {@i64, size 16, i64 at 8}
  v5: ref = new @i64, 16
  init fixed [v5 + 8], null
  v6: i64 = lazy_load @i64 {24}
  v7: i64 = side_mark
  v8: i64 = call_indirect v6(-1i32, 255i8, 1e-7, -0.0, 2.5f32, f64#0x7ff0000000000000)
  v9: i64 = call @g(v8)
  v10: i8 = lt v9, -10
  branch v10, b3(v9), b1
b1:
  switch v9, b2, b3(7)
b2:
  panic @"a \"text\""
b3(v11: i64):
  return v11, 1i8
}
"#;

fn verify_all(module: &mut Module) -> Result<(), String> {
    for id in module.functions.indices() {
        module.body(id).map_or(Ok(()), |body| verify(&body, id, module)).map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn reprint(text: &str) -> Result<String, String> {
    let mut module = parse(text).map_err(|error| error.to_string())?;
    verify_all(&mut module)?;
    let data = module.data.iter_enumerated().filter_map(|(id, it)| Some(print_data(it.data.as_ref()?, id, &module)));
    let functions = module.functions.iter_enumerated();
    Ok(data.chain(functions.filter_map(|(id, it)| Some(print_function(it.body.as_ref()?, id, &module)))).collect())
}

#[track_caller]
fn check_error(body: &str, expected: Expect) {
    expected.assert_eq(&reprint(&format!("fn @f(x: i64, r: ref) {{\n{}\n}}", body.replace(" / ", "\n"))).unwrap_err());
}

#[test]
fn every_form_survives_a_round_trip() {
    assert_eq!(reprint(EVERY_FORM).unwrap(), EVERY_FORM);
    assert_eq!(reprint(&format!("\u{feff}{}", EVERY_FORM.replace('\n', "\r\n").trim_end())).unwrap(), EVERY_FORM);
}

#[test]
fn parse_errors_name_the_line() {
    check_error("print_signed y / return", expect!["line 2: `y` is not defined"]);
    check_error("x: i64 = add x, 1 / return", expect!["line 2: `x` is defined twice"]);
    check_error(
        "y: i8 = add 256i8, 1i8 / return",
        expect!["line 2: expected a constant that fits its type, found `256i8`"],
    );
    check_error("call @g() / return", expect!["line 2: `@g` is not defined"]);
    check_error("print_signed x", expect!["line 3: expected the block's exit, found `}`"]);
    check_error("frobnicate x / return", expect!["line 2: `frobnicate` is not an operation"]);
}

#[test]
fn broken_rules_name_the_instruction() {
    check_error(
        "y: i64 = add x, 1i32 / return",
        expect!["in `f`, at b0, `v2: i64 = add v0, 1i32`: the arguments or results do not fit the operation"],
    );
    check_error(
        "branch 1i8, a, b / a: / y: i64 = neg x / jump b / b: / print_signed y / return",
        expect!["in `f`, at b2, `print_signed v2`: a value's definition does not dominate this use"],
    );
    check_error(
        "jump a(r) / a(y: i64): / return",
        expect!["in `f`, at b0, `jump b1(v1)`: the arguments do not fit the block's parameters"],
    );
    check_error(
        "branch 1i8, a, b / a: / jump b / b: / jump a",
        expect!["in `f`, at b2, `jump b1`: a loop has a second entry"],
    );
    check_error("return x", expect!["in `f`, at b0, `return v0`: the values do not fit the function's results"]);
    check_error(
        "call @f(x) / return",
        expect!["in `f`, at b0, `call @f(v0)`: the arguments or results do not fit the operation"],
    );
    check_error(
        "store length [r + 8], x / return",
        expect!["in `f`, at b0, `store length [v1 + 8], v0`: the region is fixed"],
    );
    check_error(
        "init mut0 [r + 8], x / return",
        expect!["in `f`, at b0, `init mut0 [v1 + 8], v0`: the object does not come from `new`"],
    );
    check_error(
        "a: ref = new x, 16 / call @f(x, r) / init mut0 [a + 8], x / return",
        expect!["in `f`, at b0, `init mut0 [v2 + 8], v0`: a collection can come between `new` and `init`"],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damaged_text_gives_an_error_or_prints_stably(at in 0..1000usize, cut in 0..12usize, from in 0..1000usize, length in 0..12usize) {
        let mut chars: Vec<char> = EVERY_FORM.chars().collect();
        let at = at % (chars.len() - cut);
        chars.splice(at..at + cut, EVERY_FORM.chars().skip(from).take(length));
        if let Ok(text) = reprint(&String::from_iter(chars)) {
            prop_assert_eq!(reprint(&text), Ok(text));
        }
    }
}
