//! Faults that other compilers have had, where a program's output alone would not show them.

use monobox_differential::specification::{STRATEGIES, may_refuse};

use crate::support::Folder;

#[test]
fn polymorphic_recursion_is_seen_through_units_and_trait_methods() {
    let library = "
        trait Grow { fn grow(self, n: i64) -> i64; }
        fn again<T: Grow>(x: T, n: i64) -> i64 { if n == 0 { 0 } else { 1 + x.grow(n - 1) } }";
    let root = "
        use library;
        struct Wrap<T> { inner: T }
        impl<T> Grow for Wrap<T> { fn grow(self, n: i64) -> i64 { again(Wrap { inner: self }, n) } }
        fn main() { print(again(Wrap { inner: 1 }, 100)); }";
    let folder = Folder::with(&[("library.gen", library), ("root.gen", root)]);
    for (strategy, _) in STRATEGIES {
        let ran = folder.run(&format!("run root.gen -s {strategy}"));
        if may_refuse(strategy, "polymorphic-recursion") {
            ran.fails(3, "polymorphic-recursion");
        } else {
            assert_eq!(ran.exits(0), "100\n", "{strategy}");
        }
    }
}

/// As a tree, the last type has 2^48 leaves.
#[test]
fn a_type_that_doubles_gives_a_small_executable() {
    let steps: String = (0..48)
        .map(|i| format!("#[noinline] fn f{i}<T: Depth>(x: T) -> i64 {{ f{}(Two {{ a: x, b: x }}) }}\n", i + 1))
        .collect();
    for (kind, leaf) in [("class", "1"), ("struct", "Empty {}")] {
        let program = format!(
            "{kind} Two<A, B> {{ a: A, b: B }}
            struct Empty {{}}
            trait Depth {{ fn depth(self) -> i64; }}
            impl Depth for i64 {{ fn depth(self) -> i64 {{ 0 }} }}
            impl Depth for Empty {{ fn depth(self) -> i64 {{ 0 }} }}
            impl<A: Depth, B> Depth for Two<A, B> {{ fn depth(self) -> i64 {{ self.a.depth() + 1 }} }}
            {steps}
            fn f48<T: Depth>(x: T) -> i64 {{ x.depth() }}
            fn main() {{ print(f0({leaf})); }}"
        );
        let folder = Folder::with(&[("doubling.gen", &program)]);
        for (strategy, _) in STRATEGIES {
            assert_eq!(folder.run(&format!("run doubling.gen -s {strategy}")).exits(0), "48\n", "{strategy}");
            folder.run(&format!("build doubling.gen -s {strategy} -c -o object")).exits(0);
            assert!(folder.path("object").metadata().unwrap().len() < 1 << 20, "{strategy}");
        }
    }
}

#[test]
fn a_function_value_gathers_no_wrappers() {
    let program = "
        class Slot<T> { value: T }
        #[noinline] fn keep<T>(slot: Slot<T>, x: T) { slot.value = x; }
        #[noinline] fn pass<A, B>(f: fn(A) -> B) -> fn(A) -> B { f }
        #[noinline] fn exact(f: fn(i64) -> i64) -> fn(i64) -> i64 { f }
        #[bench(n = 1)]
        fn trips(n: i64) -> i64 {
            let slot = Slot { value: |x: i64| x + n };
            for i in 0..n { keep(slot, exact(pass(slot.value))); }
            (slot.value)(1) - n
        }";
    let folder = Folder::with(&[("trips.gen", program)]);
    for (strategy, _) in STRATEGIES {
        let [few, many] = [1000, 100_000].map(|n| {
            let ran = folder.run(&format!("run trips.gen -s {strategy} -n {n} --stats"));
            let is_cost = |line: &&str| line.starts_with("allocations:") || line.starts_with("indirect_calls:");
            let costs: Vec<String> = ran.stderr.lines().filter(is_cost).map(String::from).collect();
            assert_eq!((ran.exits(0).as_str(), costs.len()), ("1\n", 2), "{strategy}");
            costs
        });
        assert_eq!(few, many, "{strategy}");
    }
}
