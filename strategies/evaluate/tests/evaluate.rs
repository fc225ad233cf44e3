//! Each fault, from a program that differs from a correct one in one line.

use monobox_evaluate::{Evaluation, Fault, Stop, evaluate};

/// Objects of every kind, for the lines of a test to use.
const OPENING: &str = "
entry main @main
data @node = metadata [0x100000018, 8]
data @cell = metadata [16, 8]
data @other_cell = metadata [16, 8]
data @words = metadata [8, 0x200000010]
data @bytes = metadata [1, 0x200000010]
data @abc = object [@bytes, 3, 0x636261]
data @dictionary = metadata [lazy @slot_of_callee]
data @pattern = metadata [0, 1, 0]
data @table = metadata [@cell] instance @pattern, @cell
fn @elsewhere() extern

fn @slot_of_callee() -> i64 {
  slot s {size 8, refs 0}
  return s
}

fn @main() {
  slot s0 {size 16, refs 1}
  cell: ref = new @cell, 16
  init mut0 [cell + 8], 5
  node: ref = new @node, 24
  init mut1 [node + 8], cell
  init mut2 [node + 16], 6
  array: ref = new_array @words, 2, 7
  boxed: ref = box 8 {@cell, size 16, i64 at 8}
  small: ref = box -9 {@cell, size 16, i64 at 8, immediate shift 1 tag 1 signed}
  nothing: ref = opaque null
";

fn run(lines: &str) -> Evaluation {
    let mut module = monobox_ir::parse(&format!("{OPENING}{lines}\n  return\n}}\n")).unwrap();
    let entry = module.entry;
    evaluate(&mut module, entry, 10_000)
}

/// `right` and `wrong` take the place of `?` in the lines, whose results nothing uses.
#[track_caller]
fn check(lines: &str, right: &str, wrong: &str, expected: &str) {
    assert_eq!(run(&lines.replace('?', right)).stop, None);
    match run(&lines.replace('?', wrong)).stop {
        Some(Stop::Fault { fault, place }) => {
            assert!(fault.to_string().contains(expected) && place.starts_with("`main`"), "{fault}, in {place}");
        }
        other => panic!("no fault, but {other:?}"),
    }
}

#[test]
fn a_correct_program_prints_and_panics() {
    let Evaluation { output, stop } = run("
        inner: ref = load mut1 [node + 8]
        five: i64 = load mut0 [inner + 8]
        print_signed five
        nine: i64 = unbox small {@cell, size 16, i64 at 8, immediate shift 1 tag 1 signed}
        digits: ref = signed_to_str @bytes, nine
        text: ref = concat @abc, digits
        print_str text
        print_float -2.5
        bounds_check five, 2");
    assert_eq!(output, "5\nabc-9\n-2.500000000\n");
    assert_eq!(stop, Some(Stop::Panic("index out of bounds".to_owned())));
}

#[test]
fn every_access_through_null_stops() {
    check("x: i64 = load mut0 [? + 8]", "cell", "nothing", "through null");
    check("x: i64 = load length [? + 8]", "array", "nothing", "through null");
    check("store mut0 [? + 8], 1", "cell", "nothing", "through null");
    check("x: i64 = unbox ? {@cell, size 16, i64 at 8}", "boxed", "nothing", "through null");
    check("cast ? {@cell}", "boxed", "nothing", "through null");
    check("copy s0, 8, ?, 8, 8, 0 {to stack, from mut0}", "cell", "nothing", "through null");
    check("print_str ?", "@abc", "nothing", "through null");
}

#[test]
fn an_access_out_of_bounds_stops() {
    for wrong in ["2", "-1", "-2", "0x2000000000000000"] {
        check("i: i64 = opaque ?\nx: i64 = load mut3 [array + 16 + i * 8]", "1", wrong, "of an array of 32 bytes");
    }
    check("x: i8 = load fixed [@abc + ?]", "18", "19", "of a text of 19 bytes");
    check("x: i64 = load stack [s0 + ?]", "8", "16", "of a slot");
    check("x: i64 = load fixed [@cell + ?]", "8", "16", "of metadata");
    check("copy array, 16, array, 16, ?, 0 {to mut3, from mut3}", "16", "24", "of an array");
}

#[test]
fn an_object_of_another_kind_stops() {
    check("x: i64 = load mut2 [? + 16]", "node", "cell", "out of bounds");
    check("x: ref = load mut1 [? + 8]", "node", "cell", "a number taken for a reference");
    check("x: i64 = load mut0 [? + 8]", "cell", "node", "a reference taken for a number");
    check("x: i64 = load length [? + 8]", "array", "cell", "region Length");
    check("x: i64 = load mut0 [? + 8]", "cell", "boxed", "holds something else");
    check("x: i8 = load ? [@abc + 16]", "fixed", "mut3", "holds something else");
    check("store mut3 [array + 16], 1\nx: i64 = load ? [array + 24]", "mut3", "mut4", "holds something else");
    check("x: i64 = load fixed [?]", "boxed", "small", "no address");
}

#[test]
fn a_box_of_another_type_stops() {
    check("x: i64 = unbox boxed {?, size 16, i64 at 8}", "@cell", "@other_cell", "a box taken for");
    check("x: i64 = unbox ? {@cell, size 16, i64 at 8}", "boxed", "small", "a box taken for");
}

#[test]
fn a_slot_that_is_gone_stops() {
    let side = "mark: i64 = side_mark\np: i64 = side_push 8, 0\n?\nx: i64 = load stack [p]";
    check(side, "", "side_release mark", "freed");
    check("p: i64 = call @slot_of_callee()\nx: i64 = load stack [? + 8]", "s0", "p", "freed");
}

#[test]
fn wrong_metadata_and_callees_stop() {
    check("x: ref = new @cell, ?", "16", "24", "does not fit");
    check("t: i64 = instantiate @pattern, ?\nx: i64 = load evidence [t]", "@cell", "@cell, @cell", "does not fit");
    check("code: i64 = lazy_load @dictionary {0}\nx: ? = call_indirect code()", "i64", "f64", "of that signature");
    check("?", "", "call @elsewhere()", "another object");
    check("?", "", "unreachable\nafter:", "unreachable");
}

#[test]
fn ill_formed_and_endless_programs_stop() {
    let stop = run("x: i64 = add 1, 2i32").stop;
    assert!(matches!(stop, Some(Stop::Fault { fault: Fault::Unverified(_), .. })), "{stop:?}");
    assert_eq!(run("jump again\nagain:\njump again\nafter:").stop, Some(Stop::Budget));
}

#[test]
fn a_slice_reads_bytes_of_any_region() {
    let lines = "a: ref = new_array @bytes, 2, 97i8\nstore mut5 [a + 16], 98i8\ntext: ref = slice @bytes, ?, 0, 2";
    check(lines, "a", "array", "does not fit");
}

#[test]
fn a_vector_lies_wholly_in_its_array() {
    check("x: i64x2 = load mut3 [array + ?]", "16", "24", "out of bounds");
    check("x: i64x2 = vector splat 1\nstore mut3 [array + ?], x", "16", "8", "out of bounds");
}
