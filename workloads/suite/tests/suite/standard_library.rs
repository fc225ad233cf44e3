//! Gen's standard library against Rust's, on the same inputs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::fmt::Display;
use std::num::{IntErrorKind, ParseIntError};

use itertools::Itertools;
use monobox_suite::standard_units;

use crate::output;

/// Runs `body` as `main`, with every standard unit in scope and `input` as a `Vec<i64>`.
#[track_caller]
fn check(input: &[i64], body: &str, expected: impl IntoIterator<Item = impl Display>) {
    let imports = standard_units().map(|(name, _)| format!("use {name};")).join("\n");
    let pushes = input.iter().map(|value| format!("input.push({value});")).join("\n");
    let source = format!(
        "{imports}
        fn print_all(values: Vec<i64>) {{ for i in 0..values.len() {{ print(values.get(i)); }} }}
        fn main() {{ let input = Vec::<i64>::new(); {pushes} {body} }}"
    );
    assert_eq!(output(&source, Vec::new()), expected.into_iter().map(|line| format!("{line}\n")).join(""));
}

fn scattered(count: i64, limit: i64) -> Vec<i64> {
    (0..count).map(|i| (i * i * 7919 + i * 104_729) % 10_007 % limit).collect()
}

fn inputs_to_sort() -> [Vec<i64>; 8] {
    let organ_pipe = (0..100).chain((0..100).rev()).collect();
    [
        vec![],
        vec![1],
        vec![2, 1],
        vec![7; 50],
        (0..99).rev().collect(),
        organ_pipe,
        scattered(300, 5),
        scattered(301, 999),
    ]
}

#[test]
fn sort_sorts() {
    for input in inputs_to_sort() {
        check(&input, "sort(input); print_all(input);", input.iter().sorted());
    }
}

#[test]
fn sort_still_sorts_past_its_depth_limit() {
    for input in inputs_to_sort() {
        check(&input, "introsort(input.items, 0, input.len(), 1); print_all(input);", input.iter().sorted());
    }
}

#[test]
fn sort_by_is_stable() {
    for input in inputs_to_sort() {
        let body = "sort_by(input, |a: i64, b: i64| a % 10 < b % 10); print_all(input);";
        check(&input, body, input.iter().sorted_by_key(|value| *value % 10));
    }
}

#[test]
fn lower_bound_finds_the_first_place() {
    let input = [1, 3, 3, 3, 6];
    let expected = (0..8).map(|key| input.partition_point(|value| *value < key));
    check(&input, "for key in 0..8 { print(lower_bound(input, key)); }", expected);
}

#[test]
fn the_map_agrees_through_insertions_and_removals() {
    let input = scattered(1500, 90);
    let mut map = HashMap::new();
    let step = |(i, key)| if i % 3 == 0 { map.remove(key) } else { map.insert(key, i as i64) }.unwrap_or(-1);
    let mut expected: Vec<i64> = input.iter().enumerate().map(step).collect();
    expected.extend((0..90).map(|key| map.get(&key).copied().unwrap_or(-1)));
    expected.extend([map.len() as i64, map.iter().map(|(key, value)| *key * value).sum()]);
    let body = "
        let map = HashMap::<i64, i64>::new();
        for i in 0..input.len() {
            let before = if i % 3 == 0 { map.remove(input.get(i)) } else { map.insert(input.get(i), i) };
            print(before.unwrap_or(-1));
        }
        for key in 0..90 { print(if map.contains(key) { map.get(key).unwrap() } else { -1 }); }
        print(map.len());
        print(map.fold(0, |sum: i64, key: i64, value: i64| sum + key * value));";
    check(&input, body, expected);
}

#[test]
fn the_heap_gives_its_least_value_first() {
    let input = scattered(300, 100);
    let mut heap = BinaryHeap::new();
    let mut expected = Vec::new();
    for value in &input {
        heap.push(Reverse(*value));
        if value % 3 == 0 {
            expected.push(heap.pop().unwrap().0);
        }
    }
    expected.extend(heap.into_iter().map(|value| value.0).sorted().chain([-1]));
    let body = "
        let heap = BinaryHeap::<i64>::new();
        for i in 0..input.len() {
            heap.push(input.get(i));
            if input.get(i) % 3 == 0 { print(heap.pop().unwrap()); }
        }
        for i in 0..heap.len() + 1 { print(heap.pop().unwrap_or(-1)); }";
    check(&input, body, expected);
}

#[test]
fn retain_meets_each_entry_of_a_crowded_map_once() {
    let input = scattered(240, 10_007);
    let kept = |keys: &[i64]| format!("{:?}", keys.iter().filter(|key| *key % 3 == 0).sorted().dedup().collect_vec());
    let body = "
        for start in range(0, input.len()).step_by(12) {
            let map: HashMap<i64, i64> = input.slice(start, start + 12).iter().zip(repeat(0)).collect();
            let unseen: HashSet<i64> = map.keys().collect();
            map.retain(|key, _| if unseen.remove(key) { key % 3 == 0 } else { panic(\"met twice\") });
            let left = map.keys().filter(|key| map.contains(key)).chain(unseen.iter()).to_vec();
            left.sort();
            print(left.show());
        }";
    check(&input, body, input.chunks(12).map(kept));
}

/// The tree grows to three levels, and shrinks to nothing.
#[test]
fn the_btree_agrees_through_insertions_and_removals() {
    let input = scattered(1200, 997);
    let mut map = BTreeMap::new();
    let mut expected = Vec::new();
    for (i, &key) in input.iter().chain(input.iter().rev()).enumerate() {
        let inserts = i < input.len() && i % 5 != 0;
        let before = if inserts { map.insert(key, i) } else { map.remove(&key) };
        let (floor, near) = (map.range(..key).next_back(), map.range(key..key + 30).count());
        expected.push(format!("({before:?}, {:?}, {floor:?}, {near})", map.get(&(key + 1))));
        if i % 300 == 299 {
            expected.push(format!("({}, {map:?}, {:?})", map.len(), map.keys().rev().collect_vec()));
        }
    }
    let body = "
        let map = BTreeMap::<i64, i64>::new();
        for (i, key) in input.iter().chain(input.iter().rev()).enumerate() {
            let before = if i < input.len() && i % 5 != 0 { map.insert(key, i) } else { map.remove(key) };
            print((before, map[key + 1], map.range_to(key).next_back(), map.range(key, key + 30).count()).show());
            if i % 300 == 299 { print((map.len(), map, map.keys().rev().to_vec()).show()); }
        }";
    check(&input, body, expected);
}

/// A loop that runs `statements` with each of the texts as `text`.
fn for_texts(texts: &[&str], statements: &str) -> String {
    format!("for text in \"{}\".split(\"|\") {{ {statements} }}", texts.join("|"))
}

#[test]
fn integers_parse_as_in_rust() {
    let texts = "|+|-|0|-0|+7|--7|007|1 |1.0|x|255|256|2147483647|2147483648|-2147483648|-2147483649|\
        9223372036854775807|9223372036854775808|-9223372036854775808|-9223372036854775809|18446744073709551615|\
        18446744073709551616|99999999999999999999999";
    fn shown(parsed: Result<impl Display, ParseIntError>) -> String {
        match parsed.map_err(|error| *error.kind()) {
            Ok(value) => format!("Ok({value})"),
            Err(IntErrorKind::Empty) => "Err(no text)".into(),
            Err(IntErrorKind::InvalidDigit) => "Err(not a value of the type)".into(),
            Err(_) => "Err(out of range)".into(),
        }
    }
    let texts = texts.split('|').collect_vec();
    let parsed = |text: &&str| {
        [shown(text.parse::<u8>()), shown(text.parse::<i32>()), shown(text.parse::<i64>()), shown(text.parse::<u64>())]
    };
    let print = |ty| format!("print(text.parse::<{ty}>().map_err(|error| error.to_str()).show());");
    let body = for_texts(&texts, &["u8", "i32", "i64", "u64"].map(print).concat());
    check(&[], &body, texts.iter().flat_map(parsed));
}

#[test]
fn floats_parse_to_the_bits_that_rust_gives() {
    let edges = "|.|-|e5|1e|1e+|1.2.3|1x|0|-0|.5|5.|+1E+2|0.1|0.000123|100|1e22|1e23|inf|-Infinity|NaN|infin|\
        9007199254740993|9007199254740995|9007199254740993.0000000001|16777217|1.00000017881393432617187499|\
        3.4028235e38|3.4028236e38|1.7976931348623158e308|1e400|1e-400|0e999999999999999999999|\
        7e-46|7.1e-46|2.4703282292062327e-324|2.4703282292062328e-324";
    let spread =
        scattered(30, 10_007).into_iter().map(|x| format!("{}.{}e{}", x % 97, x * x * x, x % 61 - 30)).collect_vec();
    let texts = edges.split('|').chain(spread.iter().map(String::as_str)).collect_vec();
    let bits = |text: &&str| {
        let parsed = [text.parse::<f64>().ok(), text.parse::<f32>().ok().map(f64::from)];
        parsed.map(|value| format!("{:?}", value.map(f64::to_bits)))
    };
    let print = |ty| format!("print(text.parse::<{ty}>().ok().map(|x| (x as f64).to_bits()).show());");
    check(&[], &for_texts(&texts, &["f64", "f32"].map(print).concat()), texts.iter().flat_map(bits));
}

#[test]
fn a_vector_is_edited_apart_from_its_copy() {
    let body = "
        let copy = input.copy();
        input.reverse();
        input.retain(|x: i64| x != 2);
        input.truncate(3);
        print(input.pop().unwrap() * 10 + input.last().unwrap());
        print_all(input.map(|x: i64| -x));
        print_all(copy);";
    check(&[1, 2, 3, 4, 5], body, [34, -5, -4, 1, 2, 3, 4, 5]);
}

#[test]
fn compound_values_are_ordered_part_by_part() {
    let body = r#"
        print("ab".less("abc") && "abc".less("b") && !"b".less("b"));
        print(pair(1, 9).less(pair(2, 0)) && pair(1, 0).less(pair(1, 1)) && !pair(2, 0).less(pair(1, 9)));
        print(Option::<i64>::None.less(Some(-1)) && !Some(1).less(None));
        print(max(Reverse { value: 1 }, Reverse { value: 2 }).value == 1);"#;
    check(&[], body, [true; 4]);
}

#[test]
fn random_is_splitmix64() {
    check(&[], "print(Random::new(0).next());", [0xe220_a839_7b1d_cdaf_u64]);
}
