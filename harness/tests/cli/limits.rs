//! A limit of the language ends in a refusal by name, or in `out of memory` where only the run passes it.

use itertools::Itertools;
use monobox_differential::evaluated;
use monobox_suite::Workload;

use crate::support::Folder;

/// `P` doubles a value, so an `i64` fills the limit after 13 steps.
const DOUBLING: &str = "struct P<T> { a: T, b: T } fn pair<T>(x: T) -> P<T> { P { a: x, b: x } }";

#[test]
fn a_value_that_outgrows_the_limit_at_run_time_is_out_of_memory() {
    let program = format!(
        "{DOUBLING}
        fn grow<T>(x: T, n: i64) -> i64 {{ if n == 0 {{ 0 }} else {{ grow(pair(x), n - 1) + 1 }} }}
        fn main() {{ print(grow(1, 12)); print(grow(1, 14)); }}"
    );
    let folder = Folder::with(&[("grow.gen", &program)]);
    assert_eq!(folder.run("run grow.gen -s erased").exits(0), "12\n14\n");
    for strategy in ["witness", "reified"] {
        let ran = folder.run(&format!("run grow.gen -s {strategy}"));
        assert_eq!(
            (ran.status, &*ran.stdout, &*ran.stderr),
            (Some(101), "12\n", "panic: out of memory\n"),
            "{strategy}"
        );
    }
}

#[test]
fn a_value_past_the_limit_that_is_never_made_troubles_only_those_that_list_instances() {
    let program = format!(
        "{DOUBLING}
        #[noinline] fn huge<T>(x: T) {{ {} }}
        #[noinline] fn id<T>(x: T) -> T {{ x }}
        fn main() {{ if opaque(false) {{ huge(1); }} print(id(7)); }}",
        "let x = pair(x); ".repeat(14)
    );
    let folder = Folder::with(&[("huge.gen", &program)]);
    for strategy in ["mono", "shape"] {
        folder.run(&format!("run huge.gen -s {strategy}")).fails(3, "the limit on a value's size");
    }
    for strategy in ["erased", "witness", "reified", "guided", "guided:budget=50%"] {
        assert_eq!(folder.run(&format!("run huge.gen -s {strategy}")).exits(0), "7\n", "{strategy}");
    }
}

#[test]
fn code_that_is_compiled_late_may_hold_a_value_past_the_limit_in_a_branch_that_is_not_taken() {
    let source = format!(
        "{DOUBLING}
        #[noinline] fn rarely_huge<T>(x: T) -> T {{ if opaque(false) {{ {} }} x }}
        fn main() {{ print(rarely_huge(7)); }}",
        "let x = pair(x); ".repeat(14)
    );
    assert_eq!(Folder::with(&[("huge.gen", &source)]).run("run huge.gen -s reified").exits(0), "7\n");
    // The random programs hold the evaluator to what `run` does.
    let program = monobox::source::check_workload(&Workload::new("huge", source, Vec::new())).unwrap();
    assert_eq!(evaluated(&program, "reified").stdout, "7\n");
    assert_eq!(evaluated(&program, "mono").status.code(), Some(3));
}

#[test]
fn too_many_instances_are_refused_only_by_those_that_list_them() {
    // Each level doubles the instances, and the run takes one path through them.
    let levels = (1..=17).map(|level| {
        let next = level - 1;
        format!("#[noinline] fn f{level}<T>() -> i64 {{ if opaque(true) {{ f{next}::<A<T>>() }} else {{ f{next}::<B<T>>() }} }}")
    });
    let program = format!(
        "struct A<T> {{}} struct B<T> {{}} fn f0<T>() -> i64 {{ 7 }} {} fn main() {{ print(f17::<u8>()); }}",
        levels.format("\n")
    );
    let folder = Folder::with(&[("many.gen", &program)]);
    for strategy in ["mono", "shape"] {
        folder.run(&format!("run many.gen -s {strategy}")).fails(3, "the limit on instances");
    }
    for strategy in ["erased", "witness", "reified", "guided"] {
        assert_eq!(folder.run(&format!("run many.gen -s {strategy}")).exits(0), "7\n", "{strategy}");
    }
}
