//! The verifier's rules for what a pass may move, on moves that are made by hand.

use monobox_ir::{Function, Op, Source, parse, verify_motion};

const CALLEE: &str = "fn @g(o: ref) -> i64 { / return 0 / }";
const ABOVE_A_TEST: &str = "the read has moved above a test that it depends on";

/// Moves the last instruction before the `return` to the end of the entry, and gives the verifier's objection.
fn objection(way: &str, body: &str) -> Option<&'static str> {
    let text =
        format!("fn @f(r: ref, s: ref, i: i64, n: i64, c: i8) {{\n{way} / last: / {body} / return\n}}\n{CALLEE}");
    let mut module = parse(&text.replace(" / ", "\n")).unwrap();
    let id = module.function_named("f").unwrap();
    let old = module.body(id).unwrap();
    let mut new = old.clone();
    let last = new.blocks.iter_mut().skip(1).find(|block| block.insts.iter().any(|it| !it.op.is_constant())).unwrap();
    let moved = last.insts.pop().unwrap();
    let constants: Vec<_> = last.insts.extract_if(.., |inst| matches!(inst.op, Op::Const(_))).collect();
    new.blocks[Function::ENTRY].insts.extend(constants.into_iter().chain([moved]));
    verify_motion(&old, &new, id, &module).err().map(|error| error.problem)
}

fn past_a_test(body: &str) -> Option<&'static str> {
    objection("branch c, last, other / other: / return", body)
}

fn past_no_test(body: &str) -> Option<&'static str> {
    objection("branch c, last, other / other: / jump last", body)
}

#[test]
fn only_a_field_passes_a_test() {
    assert_eq!(past_a_test("x: i64 = field load mut0 [r + 8]"), None);
    assert_eq!(past_a_test("x: i64 = load mut0 [r + 8]"), Some(ABOVE_A_TEST));
    assert_eq!(past_a_test("x: i64 = element 3 load mut0 [r + 40]"), Some(ABOVE_A_TEST));
    assert_eq!(past_a_test("cast r {closure}"), Some(ABOVE_A_TEST));
    assert_eq!(past_a_test("bounds_check i, n"), Some("it has moved above a test"));
    assert_eq!(past_a_test("guard r"), Some("it has moved above a test"));
}

#[test]
fn a_loop_that_may_not_end_is_a_test() {
    let way = "jump spin / spin: / branch c, spin, last";
    assert_eq!(objection(way, "x: i64 = load mut0 [r + 8]"), Some(ABOVE_A_TEST));
}

#[test]
fn a_field_stays_below_its_guards() {
    let above_a_guard = Some("the read has moved above a guard of its base");
    assert_eq!(past_a_test("guard s / x: i64 = field load mut0 [r + 8]"), None);
    assert_eq!(past_a_test("guard r / x: i64 = field load mut0 [r + 8]"), above_a_guard);
    assert_eq!(past_a_test("guard_all / field cast r {closure}"), above_a_guard);
    assert_eq!(past_a_test("x: i64 = field load mut0 [null + 8]"), Some("a read through null has moved above a test"));
    assert_eq!(past_no_test("guard r / x: i64 = load mut0 [r + 8]"), None);
    assert_eq!(
        past_no_test("guard r / x: i64 = field load mut0 [r + 8]"),
        Some("the read has left its guard, and still says that it is a field")
    );
}

#[test]
fn an_element_stays_below_its_check() {
    let above_a_check = Some("the read has moved above a check that it depends on");
    assert_eq!(past_no_test("bounds_check n, n / x: i64 = element load mut0 [r + 16 + i * 8]"), None);
    assert_eq!(past_no_test("bounds_check i, n / x: i64 = element load mut0 [r + 16 + i * 8]"), above_a_check);
    assert_eq!(past_no_test("bounds_check 3, n / x: i64 = element 3 load mut0 [r + 40]"), above_a_check);
    assert_eq!(past_no_test("bounds_check n, n / x: i64 = load mut0 [r + 40]"), above_a_check);
    assert_eq!(
        past_no_test("q: i64 = urem i, n / x: i64 = element 0 load mut0 [r + 16]"),
        Some("the read has moved above a division")
    );
}

#[test]
fn a_call_passes_nothing_that_can_stop_the_program() {
    let call = |before: &str| format!("{before} / x: i64 = call @g(r)");
    assert_eq!(past_no_test(&call("y: i64 = add i, n")), None);
    assert_eq!(past_a_test(&call("y: i64 = add i, n")), Some("it has moved above a test"));
    for before in ["bounds_check i, n", "print_signed i", "y: i64 = sdiv i, n", "guard r"] {
        assert_eq!(past_no_test(&call(before)), Some("the call has moved above something that must come first"));
    }
}
