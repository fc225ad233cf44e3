//! What the interpreter offers beyond a program's output, and how it ends when a program asks for too much.

use std::io;

use expect_test::expect;
use itertools::Itertools;
use monobox_lang::check_text;
use monobox_lang::interp::{Interpreter, Stop};
use monobox_lang::reach::{self, plain};
use monobox_lang::tree::Instance;
use monobox_lang::types::Head;

fn run(text: &str) -> String {
    crate::output(&check_text(text).unwrap())
}

#[test]
fn the_set_up_runs_once_for_each_n() {
    let text = "class Ring { value: i64, next: Array<Ring> } static made: i64 = 0;
        fn make(n: i64) -> Ring {
            made += 1;
            let ring = Ring { value: n, next: Array::empty() };
            ring.next = Array::filled(1, ring);
            ring
        }
        #[bench(n = 1, setup = make)] fn read(ring: Ring) -> i64 { ring.next[0].value * 10 + made }";
    let program = check_text(text).unwrap();
    let mut interpreter = Interpreter::new(&program, io::sink());
    assert_eq!([4, 4, 5].map(|n| interpreter.call_bench(n).unwrap()), [41, 41, 52]);
}

#[test]
fn statics_last_from_call_to_call_and_past_a_panic() {
    let program =
        check_text("static sum: i64 = 0; #[bench(n = 1)] fn add(n: i64) -> i64 { sum += n; sum / n }").unwrap();
    let mut interpreter = Interpreter::new(&program, io::sink());
    assert_eq!(interpreter.call_bench(6).unwrap(), 1);
    assert!(matches!(interpreter.call_bench(0), Err(Stop::Panic(cause)) if cause == "division by zero"));
    assert_eq!(interpreter.call_bench(-2).unwrap(), -2);
}

#[test]
fn instances_and_functions_are_named_as_they_are_written() {
    let text = "
        trait Show<T> { fn show(self) -> T; }
        struct Pair<A, B> { a: A, b: B }
        impl<A, B> Show<B> for Pair<A, B> { fn show(self) -> B { self.b } }
        impl<A, B> Pair<A, B> { fn keep<C>(self, c: C) -> fn() -> C { || c } }
        fn id<T>(x: T) -> T { x }
        specialize fn id<bool>(x: bool) -> bool { !x }
        fn main() {
            let pair = Pair { a: [1u8; 0], b: id(Array::filled(1, ())) };
            let kept = pair.keep(id::<str>);
            kept(); kept(); pair.show(); id(true);
        }";
    let program = check_text(text).unwrap();
    let mut types = program.types.clone();
    let instances = reach::instances(&program, &mut types, program.main.map(plain)).unwrap();
    expect![[r#"
        <Pair<[u8], Array<()>> as Show<Array<()>>>::show
        Pair::<[u8], Array<()>>::keep::<fn(str) -> str>
        id::<Array<()>>
        id::<bool>
        id::<str>
        main"#]]
    .assert_eq(&instances.iter().map(|instance| program.instance_name(&types, instance)).sorted().join("\n"));
    expect![[r#"
        id::<T>
        main
        <Pair<A, B> as Show<B>>::show
        Pair::<A, B>::keep::<C>
        id::<bool>"#]]
    .assert_eq(&program.functions.indices().map(|id| program.function_name(id)).join("\n"));
}

#[test]
fn a_budget_ends_only_a_run_that_passes_it() {
    let program = check_text("fn spin() { loop {} } fn main() { spin() }").unwrap();
    let mut interpreter = Interpreter::new(&program, io::sink()).with_budget(1000);
    assert!(matches!(interpreter.run(), Err(Stop::Budget)));
    let program = check_text("fn main() { for i in 0..100 {} }").unwrap();
    assert!(Interpreter::new(&program, io::sink()).with_budget(1000).run().is_ok());
}

#[test]
fn the_name_of_a_doubled_type_is_short() {
    let text = "struct P<A, B> { a: A, b: B }
        fn grow<T>(x: T, n: i64) { if n > 0 { grow(P { a: x, b: x }, n - 1) } }
        fn main() { grow(1, 1000) }";
    let program = check_text(text).unwrap();
    Interpreter::new(&program, io::sink()).run().unwrap();
    let mut types = program.types.clone();
    let pair = Head::Adt(program.adts.position(|adt| adt.name == "P").unwrap());
    let function = program.functions.position(|function| function.name == "grow").unwrap();
    let mut ty = types.leaf(Head::Unit);
    for _ in 0..1000 {
        ty = types.intern(pair, [ty, ty]);
        assert!(program.instance_name(&types, &Instance { function, args: [ty].into_iter().collect() }).len() < 500);
    }
}

#[test]
fn a_failed_write_stops_the_run() {
    let program = check_text("fn main() { loop { print(1); } }").unwrap();
    assert!(matches!(Interpreter::new(&program, &mut [0u8; 8][..]).run(), Err(Stop::Output(_))));
}

#[test]
fn a_deep_recursion_runs_from_inside_statements() {
    let text = "enum Option<T> { None, Some(T) }
        fn id(n: i64) -> i64 { n }
        fn down(n: i64) -> i64 {
            let mut sum = 0;
            for i in 0..1 { if n > 0 { match Some(n) { Some(m) => { sum += id(1 + (|| down(m - 1))()); } None => {} } } }
            sum
        }
        fn main() { print(down(100_000)); }";
    assert_eq!(run(text), "100000\n");
}

#[test]
fn endless_recursion_overflows_whatever_its_frames() {
    let chain = format!("fn f() -> i64 {{ f(){} }} fn main() {{ f(); }}", " + 1".repeat(4000));
    let locals = format!("fn main() {{ main(); {} }}", "let x = 1;".repeat(1000));
    let growing = "struct W<T> { w: T } fn f<T>(x: T) { f(W { w: x }) } fn main() { f(1) }";
    for text in [&chain, &locals, growing] {
        assert_eq!(run(text), "panic: stack overflow");
    }
}

#[test]
fn endless_growth_is_out_of_memory() {
    assert_eq!(run("fn main() { let mut s = \"abc\"; loop { s += s; } }"), "panic: out of memory");
    assert_eq!(run("fn main() { Array::filled(9223372036854775807, ()); }"), "panic: out of memory");
}

#[test]
fn a_long_list_is_dropped_without_recursion() {
    let text = "enum Option<T> { None, Some(T) } class Link { next: Option<Link> }
        fn main() { let mut list = None; for i in 0..1_000_000 { list = Some(Link { next: list }); } print(\"built\"); }";
    assert_eq!(run(text), "built\n");
}

#[test]
fn cycles_do_not_outlive_a_call() {
    // Each call takes two fifths of the heap.
    let text = "class Node { bulk: str, next: fn() }
        #[bench(n = 1)] fn tie(n: i64) -> i64 {
            let node = Node { bulk: \"abc\", next: || {} };
            node.next = || { node; };
            for i in 0..27 { node.bulk += node.bulk; }
            node.bulk.len()
        }";
    let program = check_text(text).unwrap();
    let mut interpreter = Interpreter::new(&program, io::sink());
    for _ in 0..3 {
        assert_eq!(interpreter.call_bench(1).unwrap(), 3 << 27);
    }
}
