//! Old results against new ones.

use expect_test::expect;
use monobox_reports::*;

use crate::scripted::*;

/// Results in which `erased` takes about `ratio` times as long, give or take `noise`, on a machine of some `speed`.
fn run(ratio: f64, noise: f64, speed: f64) -> Results {
    let times: Vec<_> = [1.0 - noise, 1.0 + noise].repeat(5).iter().map(|it| 1000.0 * ratio * it / speed).collect();
    let mut erased = cell("erased", &[1000.0 / speed; 10], 400);
    erased.samples.insert(Metric::RunTime, times);
    two(vec![workload("a", "", vec![cell("mono", &[1000.0 / speed; 10], 800), erased])])
}

fn held(old: &Results, new: &Results) -> bool {
    Comparison::new(old, new, RULES).passed()
}

fn strictly(old: &Results, new: &Results) -> Comparison {
    Comparison::new(old, new, Rules { is_strict: true, ..RULES })
}

#[test]
fn ratio_fails_only_when_it_surely_left_the_tolerance() {
    let old = run(2.0, 0.01, 1.0);
    assert!(held(&old, &run(2.08, 0.01, 1.0)), "within the tolerance");
    assert!(held(&old, &run(2.3, 0.3, 1.0)), "too noisy to tell");
    assert!(held(&old, &run(2.0, 0.01, 0.1)), "absolute times never fail");
    assert!(!held(&old, &run(2.3, 0.01, 1.0)));
    assert!(!held(&old, &run(1.7, 0.01, 1.0)));
    assert!(Comparison::new(&old, &run(2.3, 0.01, 1.0), Rules { tolerance: 0.2, ..RULES }).passed());
}

#[test]
fn many_claims_raise_the_bar_for_each() {
    let (mut old, mut new) = (run(2.0, 0.01, 1.0), run(2.13, 0.01, 1.0));
    assert!(!held(&old, &new));
    for results in [&mut old, &mut new] {
        results.workloads.extend((0..50).map(|index| pair(&format!("w{index}"), "", 2.0)));
    }
    assert!(held(&old, &new));
}

#[test]
fn another_machine_judges_sizes_but_not_times() {
    let (old, mut new) = (run(2.0, 0.01, 1.0), run(3.0, 0.01, 1.0));
    new.provenance.machine.cpu = "Another CPU".into();
    assert!(held(&old, &new));
    new.workloads[0].cells[1].exact.insert(Metric::BinarySize, 401);
    let comparison = Comparison::new(&old, &new, RULES);
    assert!(!comparison.passed());
    expect![[r#"
        Claims; a row without a verdict is only reported

        verdict       workload  strategy  claim               old      new      new/old
        ──────────────────────────────────────────────────────────────────────────────────────────
        held          a                   checksum            7        7
        held          a         mono      sizes, counts       1 value  equal
                      a         mono      run_time            1.00 µs  1.00 µs
                      a         mono      compile_time        1.00 µs  1.00 µs
        FAILED        a         erased    binary_size         400 B    401 B
                      a         erased    run_time            2.00 µs  3.00 µs
        not compared  a         erased    run_time ratio      2.00×    3.00×    1.50× (1.49–1.51)
                      a         erased    compile_time        1.00 µs  1.00 µs
        not compared  a         erased    compile_time ratio  1.00×    1.00×    ≈1.00× (1.00–1.00)

        What failed

        verdict  workload  strategy  claim        old    new    new/old
        ───────────────────────────────────────────────────────────────
        FAILED   a         erased    binary_size  400 B  401 B

        - CPU differs: A CPU, now Another CPU.
        - This is another machine, so times are only reported.
        - A time ratio holds when its 95% interval of new over old lies inside 5%, and fails when it lies outside after
          Holm's correction. The intervals above are not corrected.

        2 of 5 claims held, and 1 failed; 0 inconclusive, 2 not compared.
    "#]]
    .assert_eq(&comparison.to_string());
}

/// Two workloads, in which the three strategies have these times and sizes, and each makes five boxes.
fn on_target(level: &str, figures: [(f64, u64); 3]) -> Results {
    let names = ["mono", "erased", "guided"];
    let cells = || {
        let each = names.iter().zip(figures).map(|(name, (time, size))| cell(name, &[time; 10], size));
        let mut cells: Vec<_> = each.collect();
        cells.iter_mut().for_each(|cell| _ = cell.exact.insert(Metric::Boxes, 5));
        cells
    };
    let mut results = two(vec![workload("a", "", cells()), workload("b", "", cells())]);
    results.strategies.push(Strategy { name: "guided".into(), ..Strategy::default() });
    results.provenance.machine.target = level.into();
    results
}

#[test]
fn another_target_holds_checksums_and_counts_and_ranks_the_rest() {
    let old = on_target("x86-64-v3", [(100.0, 800), (300.0, 400), (200.0, 600)]);
    let figures = [(100.0, 900), (200.0, 500), (300.0, 700)];
    assert!(!held(&old, &on_target("x86-64-v3", figures)));
    assert!(held(&old, &on_target("x86-64-v2", figures)));
    let new = on_target("armv8-a", figures);
    let text = Comparison::new(&old, &new, RULES).to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "equal a erased run_time 300 ns 200 ns",
        "a erased binary_size 400 B 500 B",
        "mean of 2 workloads 0.50 0.50 1.00",
    ] {
        assert_holds(&text, part);
    }
    let holds_with = |change: fn(&mut Workload)| {
        let mut new = new.clone();
        change(&mut new.workloads[0]);
        held(&old, &new)
    };
    assert!(holds_with(|_| ()));
    assert!(holds_with(|it| _ = it.cells[2].exact.insert(Metric::Boxes, 6)), "guided may choose otherwise");
    assert!(!holds_with(|it| _ = it.cells[1].exact.insert(Metric::Boxes, 6)));
    assert!(!holds_with(|it| it.checksum = Some(8)));
}

#[test]
fn lost_cell_or_checksum_fails() {
    let old = run(2.0, 0.01, 1.0);
    let changes: [fn(&mut Workload); 4] = [
        |it| it.cells[1] = Cell::failed("erased", "crashed"),
        |it| it.cells[1] = Cell::refused("erased", "no"),
        |it| it.cells.truncate(1),
        |it| it.checksum = Some(8),
    ];
    for change in changes {
        let mut new = old.clone();
        change(&mut new.workloads[0]);
        assert!(!held(&old, &new));
    }
}

#[test]
fn an_interval_across_the_tolerance_is_inconclusive() {
    let old = run(2.0, 0.01, 1.0);
    assert!(strictly(&old, &run(2.02, 0.01, 1.0)).passed());
    for new in [run(2.0, 0.5, 1.0), run(2.1, 0.01, 1.0), run(1.9, 0.01, 1.0)] {
        let comparison = strictly(&old, &new);
        assert!(held(&old, &new) && !comparison.passed());
        assert_holds(&shown(&comparison), "inconclusive a erased run_time ratio");
        assert_holds(&shown(&comparison), "4 of 5 claims held, and 0 failed; 1 inconclusive, 0 not compared.");
    }
}

#[test]
fn an_edited_workload_is_held_to_its_ratios_and_not_to_its_exact_figures() {
    let edits: [fn(&mut Workload); 2] =
        [|it| it.n += 1, |it| it.sources.push(Source { text: "// A comment.".into(), ..Source::default() })];
    for edit in edits {
        let edited = |ratio| {
            let mut new = run(ratio, 0.01, 1.0);
            edit(&mut new.workloads[0]);
            new
        };
        let (old, mut new) = (run(1.87, 0.01, 1.0), edited(1.87));
        assert!(!held(&old, &edited(1.53)));
        assert!(strictly(&old, &new).passed());
        new.workloads[0].checksum = Some(8);
        new.workloads[0].cells[1].exact.insert(Metric::BinarySize, 401);
        assert!(held(&old, &new) && !strictly(&old, &new).passed());
        assert_holds(&shown(strictly(&old, &new)), "not compared a erased binary_size 400 B 401 B");
        new.workloads[0].cells[1] = Cell::failed("erased", "crashed");
        assert!(!held(&old, &new));
    }
}

#[test]
fn means_are_compared_over_the_workloads_that_both_have() {
    let old = two(vec![pair("a", "", 2.0), pair("b", "", 2.0)]);
    let mut new = two(vec![pair("c", "", 9.0), pair("b", "", 2.0), pair("a", "", 2.0)]);
    new.workloads[1].n += 1;
    assert_holds(&shown(strictly(&old, &new)), "held mean of 2 erased run_time ratio 2.00× 2.00×");
}

#[test]
fn whatever_cannot_be_compared_is_counted_and_fails_a_strict_comparison() {
    let changes: [fn(&mut Results, &mut Results); 7] = [
        |old, _| old.sweeps.push(Sweep { points: vec![SweepPoint::default()], ..Sweep::default() }),
        |old, _| old.workloads[0].cells[1] = Cell::failed("erased", "crashed"),
        |old, _| old.workloads[0].cells.truncate(1),
        |_, new| new.workloads.push(pair("b", "", 2.0)),
        |_, new| new.workloads[0].cells.push(Cell::new("shape")),
        |_, new| new.workloads[0].cells[1].samples.get_mut(&Metric::RunTime).unwrap()[0] = 0.0,
        |old, new| {
            old.workloads[0].cells[1].samples.remove(&Metric::CompileTime);
            new.provenance.machine.cores += 1;
        },
    ];
    for change in changes {
        let (mut old, mut new) = (run(2.0, 0.01, 1.0), run(2.0, 0.01, 1.0));
        change(&mut old, &mut new);
        assert!(held(&old, &new) && !strictly(&old, &new).passed());
        assert_holds(&shown(strictly(&old, &new)), "and 0 failed; 0 inconclusive, 1 not compared.");
    }
}

#[test]
fn another_compiler_may_change_sizes_but_no_checksum() {
    let (old, mut new) = (run(2.0, 0.01, 1.0), run(2.0, 0.01, 1.0));
    let passed = |new: &Results| Comparison::new(&old, new, Rules { allows_other_code: true, ..RULES }).passed();
    new.workloads[0].cells[1].exact.insert(Metric::BinarySize, 401);
    assert!(passed(&new) && !held(&old, &new));
    new.workloads[0].checksum = Some(8);
    assert!(!passed(&new));
}

#[test]
fn markdown_leads_with_the_verdict_and_keeps_names_as_text() {
    let [mut old, mut new] = [run(2.0, 0.01, 1.0), run(3.0, 0.01, 1.0)];
    for results in [&mut old, &mut new] {
        results.workloads[0].name = "@all|<b>#1 https://x".into();
    }
    let text = Comparison::new(&old, &new, RULES).markdown();
    assert!(text.starts_with("### monobox compare: failed\n"), "{text}");
    assert!(text.contains(r"| FAILED | @&#8288;all\|&lt;b\>\#&#8288;1 https:&#8288;//x | erased |"), "{text}");
    assert!(Comparison::new(&old, &old, RULES).markdown().starts_with("### monobox compare: passed\n"));
}

#[test]
fn markdown_fits_a_comment() {
    let suite = |ratio| two((0..150).map(|index| pair(&format!("w{index:0100}"), "", ratio)).collect());
    let text = Comparison::new(&suite(2.0), &suite(3.0), RULES).markdown();
    assert!(text.len() < 65_536 && text.contains("rows left out for lack of room"), "{}", text.len());
}
