//! The figures that the tables and the CSV files give.

use expect_test::expect;
use monobox_reports::*;

use crate::scripted::*;

fn mixed() -> Results {
    two(vec![
        pair("stack", "containers", 2.0),
        pair("map", "containers", 8.0),
        pair("fft", "numerics", 0.5),
        pair("plain", "controls", 1.0),
        workload("special", "numerics", vec![cell("mono", &[1000.0; 3], 800), Cell::refused("erased", "`specialize`")]),
        workload("later", "numerics", vec![]),
    ])
}

#[test]
fn terminal_gives_means_without_controls_and_gaps() {
    expect![[r#"
        Cells without a number

        workload  strategy  status   reason
        ─────────────────────────────────────────
        special   erased    refused  `specialize`
        later     all       missing  not measured

        mono against erased: each cost under mono, and the ratio to it

        workload             run time         erased / mono  compile         erased / mono  binary size      erased / mono
                                                                time
        ──────────────────────────────────────────────────────────────────────────────────────────────────────────────────
        stack                 1.00 µs     2.00× (2.00–2.00)  1.00 µs     2.00× (2.00–2.00)        800 B              0.50×
        map                   1.00 µs     8.00× (8.00–8.00)  1.00 µs     8.00× (8.00–8.00)        800 B              0.50×
        fft                   1.00 µs     0.50× (0.50–0.50)  1.00 µs     0.50× (0.50–0.50)        800 B              0.50×
        plain                 1.00 µs    ≈1.00× (1.00–1.00)  1.00 µs    ≈1.00× (1.00–1.00)        800 B              0.50×
        special               1.00 µs               refused  1.00 µs               refused        800 B            refused
        later                 missing               missing  missing               missing      missing            missing
        ──────────────────────────────────────────────────────────────────────────────────────────────────────────────────
        mean of 3 workloads            ≈2.00× (0.0639–62.6)           ≈2.00× (0.0639–62.6)               0.50× (0.50–0.50)

        erased relative to mono, by group

        group (workloads)  run time  compile time  compile time without the front end  binary size
        ──────────────────────────────────────────────────────────────────────────────────────────
        containers (2)        4.00×         4.00×                                 n/a        0.50×
        numerics (1)          0.50×         0.50×                                 n/a        0.50×

        erased relative to mono: the spread of each mean

        cost                          mean  median         lowest      highest
        ──────────────────────────────────────────────────────────────────────
        run time      ≈2.00× (0.0639–62.6)   2.00×    0.50× (fft)  8.00× (map)
        compile time  ≈2.00× (0.0639–62.6)   2.00×    0.50× (fft)  8.00× (map)
        binary size      0.50× (0.50–0.50)   0.50×  0.50× (stack)  0.50× (fft)

        Leaving out one workload or group moves these means across 1 or by over 10%:

        - Under erased, run time is 2.00×, but 0.50× without the group containers, 1.00× without map and 4.00× without fft.
        - Under erased, compile time is 2.00×, but 0.50× without the group containers, 1.00× without map and 4.00× without
          fft.

        Ratios to mono: geometric means over 3 workloads

        strategy              run time          compile time        binary size
        ───────────────────────────────────────────────────────────────────────
        erased    ≈2.00× (0.0639–62.6)  ≈2.00× (0.0639–62.6)  0.50× (0.50–0.50)

        Means are geometric. They take in the 3 of 6 workloads that every strategy ran and that are no control (without
        generics), feature (there to be refused) or stress test. None of them is an application, and the size and compile
        time of a small program say little of a large one's. The forms of a task, which write it in different ways, count as
        one workload. A mean's interval is over workloads: it says how far the mean might move with others of their kind.

        A ratio below 1 is faster or smaller than mono. A range is a 95% interval, and ≈ marks one that holds 1: no
        detectable difference. A workload's interval covers noise, and a mean's is over workloads.

        On 3 workloads, relative to mono, with 95% intervals over workloads:

        - Under erased, run time is 2.00× (0.0639–62.6), binary size is 0.50× (0.50–0.50) and compile time is 2.00×
          (0.0639–62.6).

        This run is incomplete: it has 2 missing cells.
    "#]]
    .assert_eq(&mixed().terminal());
}

#[test]
fn results_csv_has_the_contracts_columns_and_no_number_for_a_gap() {
    let cells = vec![cell("mono", &[4.0; 2], 800), cell("erased", &[4.0; 2], 200)];
    let failed = Cell { status: Status::Failed, ..cell("mono", &[4.0; 2], 800) };
    let all = two(vec![workload("a", "", cells), workload("b", "", vec![failed, cell("erased", &[4.0], 1)])]);
    expect![[r#"
        workload,strategy,metric,unit,value,ratio,ratio_low,ratio_high,status,n,rounds
        a,mono,run_time,ns,4,1,1,1,ok,100,2
        a,mono,compile_time,ns,4,1,1,1,ok,100,2
        a,mono,binary_size,bytes,800,1,,,ok,100,
        a,erased,run_time,ns,4,1,1,1,ok,100,2
        a,erased,compile_time,ns,4,1,1,1,ok,100,2
        a,erased,binary_size,bytes,200,0.25,,,ok,100,
        b,mono,run_time,ns,,,,,failed,100,
        b,mono,compile_time,ns,,,,,failed,100,
        b,mono,binary_size,bytes,,,,,failed,100,
        b,erased,run_time,ns,4,,,,ok,100,1
        b,erased,compile_time,ns,4,,,,ok,100,1
        b,erased,binary_size,bytes,1,,,,ok,100,
    "#]]
    .assert_eq(&exported(&all, Format::Csv, "results.csv"));
}

#[test]
fn another_baseline_inverts_the_ratios() {
    let files = mixed().report(Some("erased")).unwrap().export(Format::Csv);
    assert_holds(str::from_utf8(&files[0].bytes).unwrap(), "stack,mono,binary_size,bytes,800,2,,,ok,100,\n");
    let error = mixed().report(Some("shape")).err().unwrap();
    expect!["`shape` was not measured, so it cannot be the baseline; the results hold: mono, erased"]
        .assert_eq(&error.to_string());
}

#[test]
fn compile_ratio_is_also_given_without_the_front_end() {
    let mut all = two(vec![pair("a", "", 2.0)]);
    all.workloads[0].cells.iter_mut().for_each(|cell| drop(cell.samples.insert(Metric::FrontEndTime, vec![750.0; 3])));
    assert_holds(&exported(&all, Format::Markdown, "report.md"), "| a | 250 ns | 5.00× (5.00–5.00) |");
}

#[test]
fn bar_of_phases_is_as_long_as_the_compile_time() {
    let mut all = two(vec![pair("a", "", 2.0)]);
    all.workloads[0].cells.iter_mut().for_each(|cell| cell.push(Metric::LowerTime, 750.0));
    let svg = exported(&all, Format::Svg, "compile-time-by-phase.svg");
    ["the rest", "1.00 µs", "2.00 µs"].iter().for_each(|label| assert_holds(&svg, label));
}

#[test]
fn sweep_gives_its_slope_and_crossing() {
    let point = |types: u64| {
        let cells = vec![cell("mono", &[1000.0; 3], 100 * types), cell("erased", &[1000.0; 3], 450 + 10 * types)];
        SweepPoint { value: types as f64, cells, ..Default::default() }
    };
    let mut all = two(vec![]);
    let points = [10, 1, 2].map(point).into();
    all.sweeps.push(Sweep { name: "types".into(), unit: "type".into(), points, ..Default::default() });
    let text = shown(all.terminal());
    assert_holds(&text, "mono 0 ns 0 ns 100 B (R² 1.00) erased 0 ns 0 ns 10 B (R² 1.00)");
    assert_holds(&text, "erased No detectable difference. No detectable difference. From 6 types on, mono is larger.");
    assert_holds(
        &exported(&all, Format::Markdown, "report.md"),
        "100 B of binary and 0 ns of compile time under mono, against 10 B and 0 ns",
    );
}

#[test]
fn peers_are_compared_as_whole_processes_and_without_a_large_arena() {
    let names = ["mono", "erased", "g++", "java"];
    let measured = |name: &str, times: [f64; 4], arena| {
        let mut cells: Vec<_> = names.iter().zip(times).map(|(name, time)| cell(name, &[time; 2], 1)).collect();
        cells
            .iter_mut()
            .zip([10.0, 10.0, 300.0, 500.0])
            .for_each(|(it, time)| it.push(Metric::ProcessCompileTime, time));
        cells[2].exact.insert(Metric::ArenaBytes, arena);
        workload(name, "", cells)
    };
    let workloads = vec![
        measured("a", [1.0, 2.0, 1.0, 3.0], 0),
        measured("b", [1.0, 3.0, 1.0, 2.0], 0),
        measured("c", [1.0, 4.0, 8.0, 40.0], 65_000_000),
    ];
    let text = shown(results(&names, workloads).terminal());
    assert_holds(&text, "a 1 ns 2.00× 30.0× 50.0×");
    assert_holds(&text, "mono / g++ run time ≈0.50× (0.0253–9.87)");
    assert_holds(&text, "In c, one call takes more than 64 MB");
    assert_holds(&text, "mono / g++ run time ≈1.00×");
    assert_holds(&text, "with java / g++ is 0.50 (Spearman's)");
}

#[test]
fn equal_warnings_are_given_once() {
    let mut all = two(vec![pair("a", "", 2.0), pair("b", "", 2.0)]);
    all.workloads.iter_mut().flat_map(|it| &mut it.cells).skip(1).for_each(|cell| cell.warnings.push("noisy".into()));
    assert_holds(&all.terminal(), "- Warning: noisy. In a (erased) and b (all).\n");
}

#[test]
fn waterfall_steps_multiply_to_the_total() {
    let mut all = two(vec![pair("a", "", 6.0)]);
    let step = |(label, strategy, time): (&str, _, _)| Step { label: label.into(), cell: cell(strategy, &[time], 1) };
    all.workloads[0].waterfall = [("", "mono", 10.0), ("boxes", "x", 30.0), ("casts", "erased", 60.0)].map(step).into();
    let text = shown(all.terminal());
    assert_holds(&text, "boxes x 30 ns 3.00× 3.00× casts erased 60 ns 2.00× 6.00×");
    assert_holds(&text, "The order of the steps matters");
}

#[test]
fn sweep_says_each_change_of_place_with_its_direction() {
    let finding = |sizes: &[(u64, u64)]| {
        let point = |&(types, size): &(u64, u64)| {
            let cells = vec![cell("mono", &[1.0], size), cell("erased", &[1.0], 100)];
            SweepPoint { value: types as f64, cells, ..Default::default() }
        };
        let points = sizes.iter().map(point).collect();
        let sweeps = vec![Sweep { name: "types".into(), unit: "type".into(), points, ..Default::default() }];
        shown(Results { sweeps, ..two(vec![]) }.terminal())
    };
    assert_holds(&finding(&[(1, 99), (12, 150)]), "From 2 types on, mono is larger.");
    assert_holds(&finding(&[(1, 200), (4, 50), (9, 200)]), "From 4 types on, mono is smaller; from 6 on, larger.");
    assert_holds(&finding(&[(1, 50), (4, 60)]), "Throughout, mono is smaller.");
    assert_holds(&finding(&[(1, 150), (4, 100)]), "At 1 type, mono is larger;");
}

#[test]
fn a_printed_interval_holds_1_just_where_it_is_marked() {
    let entry = |times: [f64; 4]| {
        let cells = vec![cell("mono", &[1000.0; 4], 1), cell("erased", &times, 1)];
        shown(two(vec![workload("a", "", cells)]).terminal())
    };
    assert_holds(&entry([1002.0, 1003.0, 1003.0, 1004.0]), " 1.003× (1.002–1.004)");
    assert_holds(&entry([998.0, 997.0, 997.0, 996.0]), " 0.997× (0.996–0.998)");
    assert_holds(&entry([1012.0, 1020.0, 1020.0, 1036.0]), " 1.02× (1.01–1.04)");
    assert_holds(&entry([998.0, 1003.0, 1003.0, 1004.0]), " ≈1.00× (1.00–1.01)");
}

#[test]
fn a_noisy_cell_is_marked_where_it_stands() {
    let mut all = two(vec![pair("calm", "", 2.0), pair("warned", "", 3.0), pair("wide", "", 1.0)]);
    all.workloads[1].cells[1].warnings.push("the machine was busy".into());
    all.workloads[2].cells[1] = cell("erased", &[3000.0, 4000.0, 5000.0], 1);
    let text = shown(all.terminal());
    ["calm 1.00 µs 2.00× (", "warned 1.00 µs 3.00×† (", "wide 1.00 µs 3.91×† (", "A † marks"]
        .iter()
        .for_each(|part| assert_holds(&text, part));
}

#[test]
fn a_workload_that_only_a_peer_lacks_stays_in_our_means() {
    let with = |name, ratio, peer| {
        let mut workload = pair(name, "", ratio);
        workload.cells.push(peer);
        workload
    };
    let workloads = vec![with("a", 2.0, cell("g++", &[500.0; 3], 1)), with("b", 8.0, Cell::refused("g++", ""))];
    let text = shown(results(&["mono", "erased", "g++"], workloads).terminal());
    assert_holds(&text, "Under erased, run time is 4.00×");
    assert_holds(&text, "g++ 0.50× (0.50–0.50, 1 of 2)");
}
