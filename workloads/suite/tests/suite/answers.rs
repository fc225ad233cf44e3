//! The workloads compute what they claim to: published answers, and results that are known in other ways.

use expect_test::{Expect, expect};
use monobox_suite::{Unit, workload};

use crate::output;

/// Runs `source`, which may import the units of the named workload.
#[track_caller]
fn check(name: &str, source: &str, expected: Expect) {
    let mut workload = workload(name).unwrap();
    workload.units.push(Unit::new(name, workload.source));
    expected.assert_eq(&output(source, workload.units));
}

#[test]
fn nbody_has_the_published_energies() {
    let source = "use nbody; fn main() { print(energy_after(0, 0.01)); print(energy_after(1000, 0.01)); }";
    check("nbody", source, expect!["-0.169075164\n-0.169087605\n"]);
}

#[test]
fn spectral_norm_has_the_published_value() {
    let source = "use spectral_norm; fn main() { print(spectral_norm(1.0, 100)); }";
    check("spectral_norm", source, expect!["1.274219991\n"]);
}

#[test]
fn fannkuch_has_the_published_checksum_and_flips() {
    assert_eq!(output(include_str!("programs/fannkuch.gen"), Vec::new()), "228\n16\n");
}

#[test]
fn sieve_has_the_published_count() {
    assert_eq!(output(include_str!("programs/sieve.gen"), Vec::new()), "669\n");
}

#[test]
fn towers_takes_the_published_moves() {
    check("stack", include_str!("programs/towers.gen"), expect!["8191\n"]);
}

#[test]
fn the_derivative_of_a_norm_by_its_scale_is_the_norm() {
    let source = "use dual; use spectral_norm;
        fn main() {
            let slope = spectral_norm(Dual { value: 3.0, slope: 1.0 }, 5).slope;
            print((slope - spectral_norm(1.0, 5)).abs() < 1e-12);
        }";
    check("spectral_norm", source, expect!["true\n"]);
}

#[test]
fn fft_finds_a_pure_tone() {
    let source = "use fft;
        fn main() {
            let roots = roots_of_unity(0.0, 16);
            let values = Array::filled(16, roots[0]);
            for i in 1..16 { values[i] = values[i - 1].times(roots[3]); }
            transform(values, roots);
            for i in 0..16 { if values[i].magnitude() > 1e-9 { print(i); print(values[i].re); } }
        }";
    check("fft", source, expect!["13\n16.000000000\n"]);
}

#[test]
fn k_means_finds_the_middle_of_each_pair() {
    let source = "use k_means;
        fn main() {
            // Eight pairs, far apart, whose points are 2 apart along each axis.
            let points = Array::filled(48, 0u8);
            for i in 0..48 { points[i] = (30 * (i / 3 % 8) + 2 * (i / 24)) as u8; }
            print(cluster::<u8, i32>(points));
        }";
    check("k_means", source, expect!["48.000000000\n"]);
}

#[test]
fn a_profile_of_the_first_integers_has_their_moments() {
    let source = "use many_closures; use show; use vec;
        fn main() {
            let found = profile(Vec::generate(17, |i| i), |i| i as f64);
            print((found.mean, found.deviation * found.deviation, found.skew, found.trend).show());
            print((found.quartiles, found.longest_rise, found.outliers).show());
        }";
    let expected = expect![[r#"
        (8.000000000, 24.000000000, 0.000000000, 1.000000000)
        ((4.250000000, 8.500000000, 12.750000000), 16, 0)
    "#]];
    check("many_closures", source, expected);
}

#[test]
fn the_serializer_writes_both_formats() {
    let source = "use iter; use option; use serializer; use show; use string; use text; use vec;
        fn main() {
            let stops = Vec::of(Stop { place: Point { x: 1, y: 100 }, minutes: 3, note: Some(\"A\") });
            let (readable, compact) = (String::new(), String::new());
            stops.serialize(Readable { out: readable });
            stops.serialize(Compact { out: compact });
            print(readable.to_str());
            print(compact.to_str().bytes().to_vec().show());
        }";
    let expected = expect![[r#"
        ((place=(x=1 y=100) minutes=3 note="A"))
        [6, 14, 10, 4, 144, 3, 12, 7, 65]
    "#]];
    check("serializer", source, expected);
}

#[test]
fn the_decoder_reads_nested_values_and_notices_an_early_end() {
    let source = "use decoder; use option; use show; use string; use vec;
        fn main() {
            let bytes = String::new();
            for byte in Vec::of(2u8).with(0).with(1).with(172).with(2).with(1).with(b'A') { bytes.push(byte); }
            let read = |end: i64| Reader { bytes: bytes.to_str().slice(0, end), at: 0 }.read::<(Vec<Option<i32>>, str)>();
            print(read(7).ok().show());
            print(read(4).ok().show());
        }";
    check("decoder", source, expect!["Some(([None, Some(300)], A))\nNone\n"]);
}

#[test]
fn the_calculator_knows_precedence() {
    let source = r#"use parser_combinators;
        fn main() {
            match calculator().parse("2+3*4-10;(1+2)*(30-4)?", 0) {
                Success(values, end) => { print(values.get(0)); print(values.get(1)); print(end); }
                Failure => {}
            }
        }"#;
    check("parser_combinators", source, expect!["4.000000000\n78.000000000\n21\n"]);
}

#[test]
fn the_ordered_map_stays_balanced_and_finds_floors() {
    let source = "use ordered_map;
        fn main() {
            let map = OrderedMap::<i64, i64>::new();
            for i in 0..1023 { map.insert(10 * i, i); }
            print(height(map.root));
            print(map.at_or_before(129).unwrap());
            print(map.at_or_before(-1).is_none());
        }";
    check("ordered_map", source, expect!["10\n12\ntrue\n"]);
}

#[test]
fn the_persistent_map_keeps_its_versions_and_its_black_height() {
    check("persistent_map", include_str!("programs/red_black.gen"), expect!["true\ntrue\ntrue\n"]);
}

#[test]
fn json_is_read_queried_and_written() {
    let expected = expect![[r#"
        true
        true
        true
        true
        a value
        6
        a closing quote
        4
        an integer in id in orders
    "#]];
    check("json", include_str!("programs/json_cases.gen"), expected);
}

#[test]
fn inference_finds_principal_types_and_errors() {
    let source = r#"use random; use samples; use type_inference;
        fn main() {
            print(describe(list_library() + "compose"));
            print(describe(list_library() + "fold"));
            print(describe(list_library() + "zip (upto 1 2)"));
            print(describe("let id x = x in (id 1, id true)"));
            print(describe("fun id -> (id 1, id true)"));
            print(describe("fun f -> f f"));
            print(describe("1 + 2 * 3 < 4"));
            print(describe("(let x = 1 in x) + x"));
            print(describe("if true then 1"));
            // An error starts with a digit, and a product of a function and a list with a bracket.
            for seed in 0..6 { if describe(list_program(Random::new(seed), 12))[0] != "("[0] { print(seed); } }
        }"#;
    let expected = expect![[r#"
        (t0 -> t1) -> (t2 -> t0) -> t2 -> t1
        (t0 -> t1 -> t0) -> t0 -> t1 list -> t0
        t0 list -> (int * t0) list
        int * bool
        20: expected int, found bool
        11: a type would hold itself
        bool
        19: unknown name
        14: expected `else`
    "#]];
    check("type_inference", source, expected);
}
