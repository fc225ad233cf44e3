//! Gen's standard library against Rust's, on the same inputs.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::fmt::Display;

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
fn iterators_compose() {
    let input = scattered(40, 100);
    let body = "
        let even = filter(each(input), |x: i64| x % 2 == 0);
        let products = map(zip(even, range(5, 100)), |both: Pair<i64, i64>| both.first * both.second);
        print_all(collect(take(products, 9)));";
    check(&input, body, input.iter().filter(|x| *x % 2 == 0).zip(5..100).map(|(x, y)| x * y).take(9));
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
