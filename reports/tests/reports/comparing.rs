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
    Comparison::new(old, new, 0.05).held()
}

#[test]
fn ratio_fails_only_when_it_surely_left_the_tolerance() {
    let old = run(2.0, 0.01, 1.0);
    assert!(held(&old, &run(2.08, 0.01, 1.0)), "within the tolerance");
    assert!(held(&old, &run(2.3, 0.3, 1.0)), "too noisy to tell");
    assert!(held(&old, &run(2.0, 0.01, 0.1)), "absolute times never fail");
    assert!(!held(&old, &run(2.3, 0.01, 1.0)));
    assert!(!held(&old, &run(1.7, 0.01, 1.0)));
    assert!(Comparison::new(&old, &run(2.3, 0.01, 1.0), 0.2).held());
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
    let comparison = Comparison::new(&old, &new, 0.05);
    assert!(!comparison.held());
    expect![[r#"
        Claims; a row without a verdict is only reported

        verdict  workload  strategy  claim               old      new      new/old
        ─────────────────────────────────────────────────────────────────────────────────────
        held     a                   checksum            7        7
        held     a         mono      sizes, counts       1 value  equal
                 a         mono      run_time            1.00 µs  1.00 µs
                 a         mono      compile_time        1.00 µs  1.00 µs
        FAILED   a         erased    binary_size         400 B    401 B
                 a         erased    run_time            2.00 µs  3.00 µs
                 a         erased    run_time ratio      2.00×    3.00×    1.50× (1.49–1.51)
                 a         erased    compile_time        1.00 µs  1.00 µs
                 a         erased    compile_time ratio  1.00×    1.00×    ≈1.00× (1.00–1.00)

        What failed

        verdict  workload  strategy  claim        old    new    new/old
        ───────────────────────────────────────────────────────────────
        FAILED   a         erased    binary_size  400 B  401 B

        - CPU differs: A CPU, now Another CPU.
        - This is another machine, so times are only reported.

        2 of 3 claims held, and 1 failed. A time ratio fails when its 95% interval of new over old, Holm-corrected, lies
        wholly outside 5%; the intervals above are not corrected.
    "#]]
    .assert_eq(&comparison.to_string());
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
fn edited_workload_confirms_nothing() {
    let (old, mut new) = (run(2.0, 0.01, 1.0), run(2.0, 0.01, 1.0));
    new.workloads[0].n += 1;
    assert!(!held(&old, &new));
    assert_holds(&Comparison::new(&old, &new, 0.05).to_string(), "the source or n differs: a.");
}
