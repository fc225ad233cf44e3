//! Each strategy uses the mechanism that it is named for, as its unoptimized IR shows.

use std::fs;
use std::path::Path;

use expect_test::{Expect, expect};
use itertools::Itertools;
use monobox_ir::{Access, Function, Op, Region, Source, Symbol, reachable, verify};
use monobox_lang::tree::Program;
use monobox_lang::{MemoryLoader, check_text};
use monobox_lower::{Code, Engine, Refusal, STRATEGIES, Strategy};

struct Lowered {
    functions: Vec<(Code, String, Function)>,
}

impl Lowered {
    /// The names of the bodies of generic functions.
    fn bodies(&self) -> Vec<&str> {
        let generic = self.functions.iter().filter(|(code, ..)| code.generic_body().is_some());
        generic.map(|(_, name, _)| name.as_str()).collect()
    }

    fn count(&self, is_wanted: impl Fn(&Op) -> bool) -> usize {
        let blocks = self.functions.iter().flat_map(|(.., function)| &function.blocks);
        blocks.flat_map(|block| &block.insts).filter(|inst| is_wanted(&inst.op)).count()
    }

    fn boxes(&self) -> usize {
        self.count(|op| matches!(op, Op::Box(_) | Op::New { boxed: true }))
    }

    fn casts(&self) -> usize {
        self.count(|op| matches!(op, Op::Cast(_)))
    }

    fn indirect_calls(&self) -> usize {
        self.count(|op| *op == Op::CallIndirect)
    }
}

fn checked_engine<'p>(program: &'p Program, strategy: &str) -> Result<Engine<'p>, Refusal> {
    let strategy: Strategy = strategy.parse().unwrap();
    let mut engine = Engine::new(program, &strategy);
    engine.check().map(|()| engine)
}

fn try_lower(source: &str, strategy: &str) -> Result<Lowered, Refusal> {
    lower_program(&check_text(source).unwrap_or_else(|errors| panic!("{errors}")), strategy)
}

fn lower_program(program: &Program, strategy: &str) -> Result<Lowered, Refusal> {
    let mut engine = checked_engine(program, strategy)?;
    let root = Symbol::Func(engine.entry().main.unwrap());
    let mut functions = Vec::new();
    for symbol in reachable(&mut engine, &[root], |_, _| ()) {
        if let Symbol::Func(id) = symbol {
            let function = engine.body(id).unwrap();
            verify(&function, id, &mut engine).unwrap();
            functions.push((engine.code_of(id).clone(), engine.name(symbol), function));
        }
    }
    engine.refusal().cloned().map_or(Ok(Lowered { functions }), Err)
}

#[track_caller]
fn lower(source: &str, strategy: &str) -> Lowered {
    try_lower(source, strategy).unwrap()
}

/// Checks each strategy's answer, on a line of its own.
#[track_caller]
fn check(answer: impl Fn(&str) -> String, expected: Expect) {
    // What `exact=hot` lowers depends on a training run, which the command's tests make.
    let untrained = STRATEGIES.iter().filter(|s| !s.options.contains("exact=hot"));
    expected.assert_eq(&untrained.map(|s| format!("{}: {}\n", s.name, answer(s.name))).join(""));
}

const FIVE_TYPES: &str = "
    class A {} class B { b: i64 }
    #[noinline] fn id<T>(x: T) -> T { x }
    fn main() { id(1i64); id(1u64); id(1.0f64); id(A {}); id(B { b: 1 }); }";

const SHOW: &str = "
    trait Show { fn show(self) -> i64; fn unused(self) -> i64; }
    impl Show for i64 { fn show(self) -> i64 { self } fn unused(self) -> i64 { 0 } }
    impl Show for i32 { fn show(self) -> i64 { 32 } fn unused(self) -> i64 { 0 } }
    impl Show for u8 { fn show(self) -> i64 { 8 } fn unused(self) -> i64 { 0 } }
    struct Pair<A, B> { a: A, b: B }
    fn show<T: Show>(x: T) -> i64 { x.show() }";

#[test]
fn identity_at_two_types_has_two_bodies_or_one() {
    let source = "fn identity<T>(x: T) -> T { x } fn main() { identity(1i32); identity(1f32); identity(2i32); }";
    assert_eq!(lower(source, "mono").bodies(), ["identity::<i32>", "identity::<f32>"]);
    assert_eq!(lower(source, "erased").bodies(), ["identity::<T>"]);
}

#[test]
fn strategies_share_bodies_as_their_models_do() {
    check(
        |strategy| lower(FIVE_TYPES, strategy).bodies().join(", "),
        expect![[r#"
            mono: id::<i64>, id::<u64>, id::<f64>, id::<A>, id::<B>
            erased: id::<T>
            witness: id::<T>
            shape: id::<shape(i64)>, id::<shape(f64)>, id::<shape(ref)>
            reified: id::<i64>, id::<u64>, id::<f64>, id::<shape(ref)>
            tagged: id::<T>
            typeclass: id::<T>
        "#]],
    );
}

#[test]
fn only_erased_data_has_boxes_and_only_erased_bodies_cast() {
    let counts = |strategy: &str| {
        let lowered = lower(FIVE_TYPES, strategy);
        format!("{} boxes, {} casts", lowered.boxes(), lowered.casts())
    };
    check(
        counts,
        expect![[r#"
            mono: 0 boxes, 0 casts
            erased: 3 boxes, 5 casts
            witness: 0 boxes, 0 casts
            shape: 0 boxes, 0 casts
            reified: 0 boxes, 0 casts
            tagged: 3 boxes, 0 casts
            typeclass: 3 boxes, 0 casts
        "#]],
    );
    assert_eq!(counts("erased:casts=off"), "3 boxes, 0 casts");

    let pair = lower("struct W<T> { w: T } fn main() { print(W { w: 1 }.w); }", "mono:box=on");
    assert_eq!((pair.boxes(), pair.casts()), (1, 0));
}

#[test]
fn erased_calls_up_to_two_impls_directly() {
    let two = format!("{SHOW} fn main() {{ show(1i64); show(1i32); 1u8.show(); }}");
    let three = format!("{SHOW} fn main() {{ show(1i64); show(1i32); show(1u8); }}");
    assert_eq!(lower(&two, "erased").indirect_calls(), 0);
    assert_eq!(lower(&two, "erased:dispatch=table").indirect_calls(), 1);
    assert_eq!(lower(&three, "erased").indirect_calls(), 1);
}

#[test]
fn reified_calls_the_methods_of_up_to_two_classes_directly() {
    let class = |name| {
        format!(
            "class {name} {{}} impl Show for {name} {{ fn show(self) -> i64 {{ 1 }} fn unused(self) -> i64 {{ 0 }} }}"
        )
    };
    let classes = ["A", "B", "C"].map(class).join(" ");
    let two = format!("{SHOW} {classes} fn main() {{ show(A {{}}); show(B {{}}); show(1i64); }}");
    let three = format!("{SHOW} {classes} fn main() {{ show(A {{}}); show(B {{}}); show(C {{}}); }}");
    assert_eq!(lower(&two, "reified").indirect_calls(), 0);
    assert_eq!(lower(&two, "reified:dispatch=table").indirect_calls(), 1);
    assert_eq!(lower(&two, "reified:compile=ahead").indirect_calls(), 1);
    assert_eq!(lower(&three, "reified").indirect_calls(), 1);
}

#[test]
fn witness_looks_up_no_layout_that_its_caller_has() {
    let source = "
        enum Option<T> { None, Some(T) } struct Pair<A, B> { a: A, b: B }
        class Node<T> { item: T, next: Option<Node<T>> } class List<T> { head: Option<Node<T>> }
        impl<T> List<T> { fn push(self, item: T) { self.head = Some(Node { item, next: self.head }); } }
        trait First<T> { fn first(self) -> Option<T>; }
        impl<T> First<T> for List<T> {
            fn first(self) -> Option<T> { match self.head { Some(node) => Some(node.item), None => None } }
        }
        impl<A, B> First<A> for Pair<A, B> { fn first(self) -> Option<A> { Some(self.a) } }
        fn first<F: First<T>, T>(from: F) -> Option<T> { from.first() }
        fn wrapper<T>() -> fn(T) -> Option<T> { |x| Some(x) }
        fn main() { let list = List { head: None }; list.push(1); first(list); first(Pair { a: 1, b: 2 }); wrapper()(1); }";
    let lowered = lower(source, "witness");
    let looks_up =
        |function: &Function| function.blocks.iter().flat_map(|it| &it.insts).any(|it| it.op == Op::Instantiate);
    let names = lowered.functions.iter().filter(|(.., function)| looks_up(function)).map(|(_, name, _)| name);
    // The closure's layout is looked up once, where the closure is made.
    assert_eq!(names.collect_vec(), ["wrapper::<T>"]);
}

#[test]
fn shape_keeps_a_number_exact() {
    let source = "fn square<T: Number>(x: T) -> T { x * x } fn main() { square(1i64); square(1u64); }";
    let lowered = lower(source, "shape");
    assert_eq!((lowered.bodies(), lowered.indirect_calls()), (vec!["square::<i64>", "square::<u64>"], 0));
}

#[test]
fn a_bound_is_met_by_each_strategys_own_evidence() {
    let source = format!(
        "{SHOW} class C {{}} impl Show for C {{ fn show(self) -> i64 {{ 1 }} fn unused(self) -> i64 {{ 0 }} }}
        fn main() {{ show(1i64); show(1i32); show(C {{}}); }}"
    );
    let answer = |strategy: &str| {
        let lowered = lower(&source, strategy);
        let reads = lowered.count(|op| matches!(op, Op::Load(access) if access.region == Region::Evidence));
        let lazy = lowered.count(|op| matches!(op, Op::LazyLoad(_)));
        format!("{} indirect calls, {reads} reads, {lazy} lazy reads", lowered.indirect_calls())
    };
    check(
        answer,
        expect![[r#"
            mono: 0 indirect calls, 0 reads, 0 lazy reads
            erased: 1 indirect calls, 0 reads, 0 lazy reads
            witness: 1 indirect calls, 1 reads, 0 lazy reads
            shape: 3 indirect calls, 6 reads, 0 lazy reads
            reified: 0 indirect calls, 0 reads, 0 lazy reads
            tagged: 1 indirect calls, 1 reads, 0 lazy reads
            typeclass: 1 indirect calls, 1 reads, 0 lazy reads
        "#]],
    );
}

#[test]
fn an_unused_member_is_never_lowered() {
    let source = format!("{SHOW} fn main() {{ show(1i64); show(1i32); show(1u8); }}");
    for strategy in STRATEGIES {
        let lowered = lower(&source, strategy.name);
        assert!(lowered.functions.iter().any(|(_, name, _)| name == "<u8 as Show>::show"));
        assert!(!lowered.functions.iter().any(|(_, name, _)| name.contains("unused")), "{}", strategy.name);
    }
}

#[test]
fn polymorphic_recursion_is_refused_only_where_instances_are_listed() {
    let through_a_trait = "
        trait Nest { fn nest(self, n: i64); } struct W<T> { w: T }
        impl Nest for i64 { fn nest(self, n: i64) { deeper(self, n); } }
        impl<T> Nest for W<T> { fn nest(self, n: i64) { deeper(self, n); } }
        fn deeper<T>(x: T, n: i64) { if n > 0 { W { w: x }.nest(n - 1); } }
        fn main() { 1.nest(3); }";
    let program = check_text(through_a_trait).unwrap();
    let answer = |strategy: &str| checked_engine(&program, strategy).err().map_or("accepts".into(), |r| r.to_string());
    check(
        answer,
        expect![[r#"
            mono: polymorphic-recursion: `deeper` calls itself at ever larger types (polymorphic recursion), so its instances never end
            erased: accepts
            witness: accepts
            shape: polymorphic-recursion: `deeper` calls itself at ever larger types (polymorphic recursion), so its instances never end
            reified: accepts
            tagged: accepts
            typeclass: accepts
        "#]],
    );
}

#[test]
fn swapped_parameters_and_an_unused_growing_member_are_not_polymorphic_recursion() {
    let source = "
        class L<T> { t: T } impl<T> L<T> { fn grow(self) { L { t: self }.grow(); } fn get(self) -> T { self.t } }
        fn swap<A, B>(a: A, b: B, n: i64) { if n > 0 { swap(b, a, n - 1); } }
        fn main() { swap(1, true, L { t: 3 }.get()); }";
    assert_eq!(lower(source, "mono").bodies().len(), 3);
}

/// `main` holds a value of 8 bytes doubled this many times, in a struct or behind references.
fn doubling(kind: &str, times: usize) -> String {
    let lets = "let x = pair(x); ".repeat(times);
    format!(
        "{kind} P<A, B> {{ a: A, b: B }} fn pair<T>(x: T) -> P<T, T> {{ P {{ a: x, b: x }} }} fn main() {{ let x = 1; {lets} }}"
    )
}

#[test]
fn a_value_may_fill_the_limit_on_size_but_not_pass_it() {
    let answer = |times| {
        move |strategy: &str| match try_lower(&doubling("struct", times), strategy) {
            Ok(_) => "accepts".into(),
            Err(refusal) => refusal.to_string().split(':').next().unwrap().to_owned(),
        }
    };
    check(
        answer(13),
        expect![[r#"
            mono: accepts
            erased: accepts
            witness: accepts
            shape: accepts
            reified: accepts
            tagged: accepts
            typeclass: accepts
        "#]],
    );
    check(
        answer(14),
        expect![[r#"
            mono: the limit on a value's size
            erased: accepts
            witness: the limit on a value's size
            shape: the limit on a value's size
            reified: the limit on a value's size
            tagged: accepts
            typeclass: accepts
        "#]],
    );
}

#[test]
fn a_type_that_doubles_costs_its_distinct_parts() {
    for strategy in STRATEGIES {
        let lowered = lower(&doubling("class", 200), strategy.name);
        assert!(lowered.functions.iter().all(|(_, name, _)| name.len() < 500));
        assert_eq!(try_lower(&doubling("struct", 200), strategy.name).is_ok(), strategy.options.contains("box="));
    }
}

#[test]
fn a_variant_has_one_canonical_spelling() {
    let canonical = |text: &str| text.parse::<Strategy>().map_or_else(|error| error.to_string(), |s| s.to_string());
    let spellings = [
        "erased:cache=off+casts=off",
        "erased:casts=on",
        "mono:nursery=8192kib+inline=unit",
        "guided:budget=25%",
        "boxed",
        "witness:exact=max/Vec::push/max",
        "shape:lookup=header",
        "mono:budget=5%",
        "mono:opt=off+opt=on",
    ];
    expect![[r#"
        erased:casts=off+cache=off
        erased
        mono:inline=unit+nursery=8MiB
        guided:budget=25%
        unknown strategy `boxed`; the strategies are mono, erased, witness, shape, reified, guided, tagged, typeclass
        witness:exact=Vec::push/max
        `shape:lookup=header` has lookup=header without boxes, and a value outside a box has no header in which to find its methods; use box=on or box=tagged, or lookup=tables or lookup=dictionary
        `mono:budget=5%` has a budget, which only exact=hot can spend
        the option `opt` is given twice"#]].assert_eq(&spellings.map(canonical).join("\n"));
}

#[test]
fn a_value_outside_an_options_range_is_refused() {
    for text in [
        "mono:nursery=1KiB",
        "guided:budget=101%",
        "mono:",
        "mono:share=some",
        "witness:exact=a//b",
        "witness:exact=a::b::c",
    ] {
        assert!(text.parse::<Strategy>().is_err(), "{text}");
    }
}

#[test]
fn each_distinct_point_has_a_name_that_leads_back_to_it() {
    let distinct = Strategy::distinct();
    assert_eq!(distinct.iter().map(Strategy::point).unique().count(), 98);
    assert!(Strategy::named().all(|named| distinct.contains(&named)));
    assert!(distinct.iter().all(|strategy| strategy.to_string().parse::<Strategy>().unwrap() == *strategy));
}

#[test]
fn exact_gives_the_instances_that_it_picks_a_body_of_their_own() {
    let source = "
        struct P { x: i64 } class Cell<T> { item: T }
        impl<T> Cell<T> { fn get(self) -> T { id(self.item) } fn set(self, x: T) { self.item = x; } }
        fn id<T>(x: T) -> T { x }
        fn main() { let a = Cell { item: 1 }; let b = Cell { item: P { x: 2 } }; a.set(a.get()); b.set(b.get()); }";
    let bodies = |rule: &str| match try_lower(source, &format!("witness:exact={rule}")) {
        Ok(lowered) => format!("{rule}: {}", lowered.bodies().into_iter().sorted().join(", ")),
        Err(refusal) => format!("{rule}: {refusal}"),
    };
    let rules = ["none", "primitives", "visible", "Cell", "Cell::get/id", "id", "Cell::got"];
    expect![[r#"
        none: Cell::<T>::get, Cell::<T>::set, id::<T>
        primitives: Cell::<T>::get, Cell::<T>::set, Cell::<i64>::get, Cell::<i64>::set, id::<T>, id::<i64>
        visible: Cell::<P>::get, Cell::<P>::set, Cell::<i64>::get, Cell::<i64>::set, id::<P>, id::<i64>
        Cell: Cell::<P>::get, Cell::<P>::set, Cell::<i64>::get, Cell::<i64>::set, id::<T>
        Cell::get/id: Cell::<P>::get, Cell::<T>::set, Cell::<i64>::get, id::<P>, id::<i64>
        id: Cell::<T>::get, Cell::<T>::set, id::<T>
        Cell::got: the name `Cell::got` in `exact`: the program has no generic function, member or type of that name"#]]
    .assert_eq(&rules.map(bodies).join("\n"));
}

#[test]
fn visible_leaves_shared_what_another_unit_asks_for() {
    let library = "fn id<T>(x: T) -> T { x } #[inline] fn twice<T>(x: T) -> T { id(x) } fn own() { id(true); }";
    let mut loader = MemoryLoader::default();
    loader.insert("library", library);
    let root = monobox_lang::Source::new("main.gen", "use library; fn main() { own(); id(1); twice(1.5); }");
    let program = monobox_lang::check(root, &mut loader, Default::default()).unwrap();
    let lowered = lower_program(&program, "witness:exact=visible").unwrap();
    assert_eq!(lowered.bodies().into_iter().sorted().collect_vec(), ["id::<T>", "id::<bool>", "twice::<f64>"]);
}

#[test]
fn a_function_that_recurs_at_larger_types_stays_shared() {
    let source = "struct W<T> { w: T } fn deeper<T>(x: T, n: i64) { if n > 0 { deeper(W { w: x }, n - 1); } }
        fn main() { deeper(1, 3); }";
    assert_eq!(lower(source, "witness:exact=deeper").bodies(), ["deeper::<T>"]);
}

#[test]
fn exact_bodies_have_regions_of_their_own_beside_shared_ones() {
    let source = "class Cell<T> { item: T } fn set<T>(cell: Cell<T>, x: T) { cell.item = x; } struct P { x: i64 }
        fn main() { set(Cell { item: 1 }, 2); set(Cell { item: 0.5 }, 1.5); set(Cell { item: P { x: 1 } }, P { x: 2 }); }";
    let lowered = lower(source, "witness:exact=primitives");
    let written = |body: &str| {
        let (.., function) = lowered.functions.iter().find(|(_, name, _)| name == body).unwrap();
        let mut ops = function.blocks.iter().flat_map(|block| &block.insts).map(|inst| &inst.op);
        let region = ops.find_map(|op| match *op {
            Op::Store(Access { region, .. }) | Op::Copy { to: region, .. } => Some(region),
            _ => None,
        });
        region.unwrap()
    };
    let [integers, floats, shared] = ["set::<i64>", "set::<f64>", "set::<T>"].map(written);
    assert!(!integers.may_overlap(floats) && integers.may_overlap(shared) && floats.may_overlap(shared));
}

/// `lib.rs` lists the layers in order.
#[test]
fn a_layer_imports_only_those_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let listed =
        include_str!("../src/lib.rs").lines().filter_map(|line| Some(line.split_once(". [`")?.1.split_once('`')?.0));
    let layers = listed.collect_vec();
    assert_eq!(fs::read_dir(&source).unwrap().count(), layers.len() + 1, "each folder beside lib.rs is a layer");
    for (position, layer) in layers.iter().enumerate() {
        for file in fs::read_dir(source.join(layer)).unwrap().map(|entry| entry.unwrap().path()) {
            let text = fs::read_to_string(&file).unwrap();
            assert!(!text.contains("super::super"), "{} leaves its layer by `super`", file.display());
            for path in text.split("crate::").skip(1) {
                let named = path.split(|c: char| !c.is_alphabetic()).next().unwrap();
                assert!(layers[..position].contains(&named), "{} imports `{named}`", file.display());
            }
        }
    }
}
