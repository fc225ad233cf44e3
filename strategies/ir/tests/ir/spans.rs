//! The verifier's rule for loads and stores of vectors, on a loop that differs from a right one in one place.

use monobox_ir::{Source, parse, verify_motion};

const PLAIN: &str = "fn @f(a: ref, b: ref, start: i64, last: i64) {\nreturn\n}";

/// Reaches the elements from `start` to `start + last + 3`.
const FAST: &str = "fn @f(a: ref, b: ref, start: i64, last: i64) {
  is_short: i8 = ult last, 2147483647
  branch is_short, first, done
first:
  starts_inside: i8 = le 0, start
  branch starts_inside, second, done
second:
  end: i64 = add start, last
  high: i64 = add end, 3
  length: i64 = load length [a + 8]
  ends_inside: i8 = ult high, length
  branch ends_inside, before, done
before:
  jump body(0, start)
body(counter: i64, index: i64):
  x: i32x4 = load mut0 [a + 16 + index * 4]
  next: i64 = add counter, 4
  further: i64 = add index, 4
  again: i8 = le next, last
  branch again, body(next, further), done
done:
  return
}";

fn objection(right: &str, wrong: &str) -> Option<&'static str> {
    assert!(FAST.contains(right));
    let (mut old, mut new) = (parse(PLAIN).unwrap(), parse(&FAST.replace(right, wrong)).unwrap());
    let id = old.function_named("f").unwrap();
    verify_motion(&old.body(id).unwrap(), &new.body(id).unwrap(), id, &new).err().map(|error| error.problem)
}

#[test]
fn a_vector_lies_between_the_tested_ends() {
    let (too_early, too_late) = (Some("a vector may start before its array"), Some("a vector may end after its array"));
    assert_eq!(objection("add end, 3", "add end, 4"), None);
    assert_eq!(objection("add end, 3", "add end, 2"), too_late);
    assert_eq!(objection("a + 16", "a + 17"), too_late);
    assert_eq!(objection("add index, 4", "add index, 8"), too_late);
    assert_eq!(objection("[a + 8]", "[b + 8]"), too_late);
    assert_eq!(objection("ends_inside, before, done", "ends_inside, done, before"), too_late);
    assert_eq!(objection("a + 16", "a + 12"), too_early);
    assert_eq!(objection("le 0, start", "le -1, start"), too_early);
}

#[test]
fn its_loop_is_counted_and_its_scale_is_an_element() {
    let no_counter = Some("a vector's index is no counter of a counted loop");
    assert_eq!(objection("body(0, start)", "body(-4, start)"), no_counter);
    assert_eq!(objection("le next, last", "le counter, last"), no_counter);
    assert_eq!(objection("2147483647", "-1"), Some("a vector loop's count is not tested"));
    assert_eq!(objection("index * 4", "index * 8"), Some("a vector's scale may be more than its array's elements"));
}
