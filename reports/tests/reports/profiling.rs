//! What `monobox profile` prints, from scripted samples and times.

use expect_test::expect;
use monobox_reports::*;

fn row(function: &str, samples: u64, boxes: u64, code_size: u64) -> ProfileRow {
    ProfileRow { function: function.into(), samples, boxes, code_size, ..ProfileRow::default() }
}

fn timed(strategy: &str, ns: f64) -> Timed {
    Timed { strategy: strategy.into(), rounds: vec![ns; 3], binary_size: Some(500) }
}

/// `erased` takes so long, and its candidates so long, where `mono` takes 1000 ns.
fn against_mono(ns: f64, candidates: &[f64]) -> Profiling {
    let side = |strategy: &str, ns, rows: &[ProfileRow]| {
        (Profiled { strategy: strategy.into(), profile: Profile::new(rows.to_vec()) }, timed(strategy, ns))
    };
    let mono = side("mono", 1000.0, &[row("steady", 90, 0, 100), row("=push", 10, 0, 300)]);
    let erased =
        side("erased", ns, &[row("steady", 30, 0, 100), row("=push", 20, 7, 50), row("{collector}", 50, 0, 0)]);
    let names = ["a", "a/b", "a/b/c/d/e"].iter().zip(candidates);
    let candidates = names.map(|(names, &ns)| timed(&format!("erased:exact={names}"), ns)).collect();
    Profiling::Two { sides: Box::new([mono, erased]), slower: 1, candidates }
}

#[test]
fn two_profiles_are_ranked_by_their_difference() {
    let profiling = against_mono(3000.0, &[2500.0, 1560.0, 1500.0]);
    expect![[r#"
        From mono to erased: a call's time, and machine code

        function     time, mono  time, erased    change  code, mono  change
        ───────────────────────────────────────────────────────────────────
        {collector}                   1.50 µs  +1.50 µs
        =push            100 ns        600 ns   +500 ns       300 B  -250 B
        1 other          900 ns        900 ns                 100 B
        ───────────────────────────────────────────────────────────────────
        total           1.00 µs       3.00 µs  +2.00 µs       400 B  -250 B

        Inlined code is charged to the function that it came from. Times are from 100 samples of mono and 100 samples of
        erased; counts are of one call.

        From mono to erased: the change in a call's counts

        function     boxes  casts  lookups  indirect calls  instances
        ─────────────────────────────────────────────────────────────
        {collector}
        =push           +7
        1 other
        ─────────────────────────────────────────────────────────────
        total           +7

        Measured side by side, with 95% intervals

        strategy                        run time          over mono  won back  binary size
        ──────────────────────────────────────────────────────────────────────────────────
        mono                             1.00 µs                                     500 B
        erased                           3.00 µs  3.00× (3.00–3.00)                  500 B
        erased:exact=a                   2.50 µs  2.50× (2.50–2.50)       25%        500 B
        erased:exact=a/b                 1.56 µs  1.56× (1.56–1.56)       72%        500 B
        erased:exact=a/b/c/… (5 names)   1.50 µs  1.50× (1.50–1.50)       75%        500 B

        This wins back 72% of what erased loses to mono:
        -s erased:exact=a/b
    "#]]
    .assert_eq(&profiling.terminal(Rank::Time, 2));
    expect![[r#"
        strategy,function,time_share,time,samples,boxes,casts,lookups,indirect_calls,instances,code_size,inlined_into
        mono,'=push,0.1,100,10,0,0,0,0,,300,
        mono,steady,0.9,900,90,0,0,0,0,,100,
        mono,{collector},0,0,0,0,0,0,0,,0,
        erased,'=push,0.2,600,20,7,0,0,0,,50,
        erased,steady,0.3,900,30,0,0,0,0,,100,
        erased,{collector},0.5,1500,50,0,0,0,0,,0,
    "#]]
    .assert_eq(&profiling.csv(Rank::Size));
}

#[test]
fn advice_claims_only_what_was_measured() {
    let advice = |ns, candidates| against_mono(ns, candidates).advice().unwrap();
    assert!(advice(1000.0, &[500.0]).starts_with("erased is not measurably slower"));
    assert!(advice(3000.0, &[3000.0, 3500.0]).starts_with("No exact=... was found"));
    assert!(
        advice(3000.0, &[2900.0, 2000.0, 1000.0])
            .ends_with("100% of what erased loses to mono:\n-s erased:exact=a/b/c/d/e")
    );
}

#[test]
fn an_abridged_profile_keeps_the_hottest_the_largest_and_the_sum() {
    let whole = Profile::new((0..30).map(|index| row(&format!("f{index}"), 30 - index, index, index * index)));
    let abridged = whole.abridged();
    let names: Vec<_> = abridged.rows.iter().map(|row| row.function.as_str()).collect();
    assert_eq!(names.join(" "), "f0 f1 f2 f3 f4 f5 f6 f7 f28 f29 {other}");
    assert_eq!(abridged.total(), whole.total());
}
