//! Every member of the standard library gives its known answer, or its panic.

use itertools::Itertools;
use monobox_lang::interp::Interpreter;
use monobox_suite::{Unit, Workload, standard_units};

use crate::{checked, output};

#[track_caller]
fn check(source: &str) {
    assert_eq!(output(source, vec![Unit::new("known", include_str!("members/known.gen"))]), "");
}

#[test]
fn values() {
    check(include_str!("members/values.gen"));
}

#[test]
fn vectors() {
    check(include_str!("members/vectors.gen"));
}

#[test]
fn iterators() {
    check(include_str!("members/iterators.gen"));
}

#[test]
fn maps() {
    check(include_str!("members/maps.gen"));
}

#[test]
fn texts() {
    check(include_str!("members/texts.gen"));
}

#[test]
fn a_wrong_answer_is_noticed() {
    let known = Unit::new("known", include_str!("members/known.gen"));
    assert_eq!(output("use known; fn main() { is(1, \"2\"); }", vec![known]), "1 is not 2\n");
}

#[test]
fn a_misuse_panics_with_its_cause() {
    let bounds = "index out of bounds";
    let cases = [
        ("v.insert(2, 0)", bounds),
        ("v.insert(-1, 0)", bounds),
        ("v.remove(1)", bounds),
        ("v.swap_remove(1)", bounds),
        ("v.slice(1, 0)", bounds),
        ("v.split_off(2)", bounds),
        ("v.iter().collect::<VecDeque<_>>()[1]", bounds),
        ("v.iter().collect::<VecDeque<_>>()[-1]", bounds),
        ("String::from(\"a\")[1]", bounds),
        ("v.try_get(1).expect(\"my reason\")", "my reason"),
        ("\"x\".parse::<i64>().expect(\"my reason\")", "my reason"),
        ("v.iter().step_by(0)", "a step must be positive"),
        ("\"a\".split(\"\")", "an empty separator"),
        ("2.pow(-1)", "a negative exponent"),
    ];
    let imports = standard_units().map(|(name, _)| format!("use {name};")).join("");
    let arms = cases.iter().enumerate().map(|(n, (misuse, _))| format!("if n == {n} {{ {misuse}; }}")).join("\n");
    // The vector has room for more than its one value.
    let bench = format!("#[bench(n = 0)] fn bench(n: i64) -> i64 {{ let v = Vec::new().with(1); {arms} 0 }}");
    let program = checked(&Workload::new("main", imports + &bench, Vec::new()));
    for (n, (misuse, cause)) in (0..).zip(cases) {
        let stop = Interpreter::new(&program, std::io::sink()).call_bench(n).expect_err(misuse);
        assert!(stop.to_string().contains(cause), "{misuse}: {stop}");
    }
}
