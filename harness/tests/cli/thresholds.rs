//! Sweeps over the sizes at which a strategy lays out or passes a value in another way, and the limits on a function.
//! The backend's own thresholds are swept in its tests.

use std::io::Read;
use std::process::Stdio;

use itertools::Itertools;
use monobox_differential::specification::STRATEGIES;

use crate::support::Folder;

const PASS: &str = "class Held<T> { x: T } #[noinline] fn pass<T>(x: T) -> T { opaque(Held { x }).x }";

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).join(" ")
}

/// `case` gives the items for a size, an expression, and its value.
fn sweep(sizes: impl IntoIterator<Item = usize>, case: impl Fn(usize) -> (String, String, usize)) {
    let (mut items, mut prints, mut expected) = (PASS.to_owned(), String::new(), String::new());
    for size in sizes {
        let (more, expression, value) = case(size);
        items += &format!("{more} #[noinline] fn case{size}() -> i64 {{ {expression} }}\n");
        prints += &format!("print(case{size}());");
        expected += &format!("{value}\n");
    }
    let folder = Folder::with(&[("sweep.gen", &format!("{items} fn main() {{ {prints} }}"))]);
    for strategy in STRATEGIES.iter().map(|(name, _)| *name).chain(["mono:rewrite=off"]) {
        assert_eq!(folder.run(&format!("run sweep.gen -s {strategy}")).exits(0), expected, "{strategy}");
    }
}

#[test]
fn values_of_each_size_pass_through_generic_code() {
    sweep((1..=10).chain(15..=17).chain(31..=33).chain(127..=129), |words| {
        let fields = list(words, |index| format!("f{index}: i64,"));
        let values = list(words, |index| format!("f{index}: {index},"));
        let expression = format!("let s = pass(S{words} {{ {values} }}); s.f0 + s.f{}", words - 1);
        (format!("struct S{words} {{ {fields} }}"), expression, words - 1)
    });
}

#[test]
fn enums_of_each_number_of_variants_keep_their_tags() {
    sweep((1..=6).chain(256..=257), |count| {
        let variants = list(count, |index| format!("V{count}x{index}(i64),"));
        let arms = list(count, |index| format!("V{count}x{index}(x) => x + {index},"));
        let expression = format!("match pass(V{count}x{}(1)) {{ {arms} }}", count - 1);
        (format!("enum E{count} {{ {variants} }}"), expression, count)
    });
}

#[test]
fn closures_take_any_number_of_captures_and_parameters() {
    sweep(1..=10, |count| {
        let captured = list(count, |index| format!("let c{index} = opaque({index});"));
        let params = (0..count).map(|index| format!("p{index}: i64")).join(", ");
        let products = list(count, |index| format!("+ c{index} * p{index}"));
        let expression = format!("{captured} let f = pass(|{params}| 0 {products}); f({})", (0..count).join(", "));
        (String::new(), expression, (0..count).map(|index| index * index).sum())
    });
}

#[test]
fn functions_take_any_number_of_type_parameters() {
    sweep(1..=9, |count| {
        let params = list(count, |index| format!("p{index}: T{index},"));
        let (types, last) = ((0..count).map(|index| format!("T{index}")).join(", "), count - 1);
        let (fields, values) = (params.clone(), list(count, |index| format!("p{index},")));
        let items = format!(
            "struct All{count}<{types}> {{ {fields} }}
            #[noinline] fn last{count}<{types}>({params}) -> T{last} {{ pass(All{count} {{ {values} }}).p{last} }}"
        );
        (items, format!("last{count}({})", (0..count).join(", ")), last)
    });
}

#[test]
fn a_function_may_have_more_arguments_than_a_return_can_pop() {
    sweep([8300], |count| {
        let params = list(count, |index| format!("p{index}: i64,"));
        let items = format!("#[noinline] fn wide({params}) -> i64 {{ p1 + p{} }}", count - 1);
        (items, format!("wide({})", (0..count).join(", ")), count)
    });
}

#[test]
fn a_function_past_the_limit_on_its_size_is_refused() {
    let folder = Folder::with(&[("long.gen", &format!("fn main() {{ {} }}", "1;".repeat(1_000_000)))]);
    for strategy in ["mono", "reified"] {
        folder.run(&format!("run long.gen -s {strategy}")).fails(3, "the limit on a function's size: `main`");
    }
}

/// By default mimalloc alone takes 1 GiB of address space, at the first allocation.
#[test]
fn the_allocator_leaves_address_space_to_the_program() {
    let folder = Folder::with(&[("endless.gen", "fn main() { while true { print(1); } }")]);
    let mut child = folder.command("run endless.gen -s reified").stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    drop(child.stdout.take());
    child.wait().unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmPeak:")?.strip_suffix("kB")).unwrap();
    assert!(peak.trim().parse::<u64>().unwrap() < 1_500_000, "{peak} KiB");
}
