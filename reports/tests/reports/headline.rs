//! The means of the headline: what they are over, their spread, and what decides them.

use monobox_reports::*;

use crate::scripted::*;

/// `erased` takes `time` times as long as `mono`, in `size` bytes against 800.
fn sized(name: &str, group: &str, time: f64, size: u64) -> Workload {
    workload(name, group, vec![cell("mono", &[1000.0; 3], 800), cell("erased", &[1000.0 * time; 3], size)])
}

fn suite() -> Results {
    let applications = [("a", 1.0), ("b", 2.0), ("c", 4.0)].map(|(name, time)| sized(name, "applications", time, 400));
    let kernels = [("k", "containers"), ("l", "numerics")].map(|(name, group)| sized(name, group, 8.0, 1600));
    let outside = ["footprint", "generated", "controls", "features"].map(|group| sized(group, group, 100.0, 8));
    two([&applications[..], &kernels, &outside].concat())
}

fn kernels(ratios: &[(&str, &str, f64)]) -> Results {
    two(ratios.iter().map(|&(name, group, ratio)| pair(name, group, ratio)).collect())
}

fn summary_row(results: &Results, start: &str) -> Vec<String> {
    let csv = exported(results, Format::Csv, "summary.csv");
    let rounded = |field: &str| field.parse::<f64>().map_or(field.into(), |number| format!("{number:.2}"));
    csv.lines().find(|line| line.starts_with(start)).unwrap().split(',').skip(4).map(rounded).collect()
}

#[test]
fn size_and_compile_time_are_the_applications_and_run_time_is_given_apart() {
    // The logarithms deviate by ln 2, and t is 4.303: the interval is a factor of 5.595.
    let sentence = "Under erased, run time is 2.00× (0.36–11.2), binary size is 0.50× (0.50–0.50) and compile time is \
                    2.00× (0.36–11.2). On 2 kernels, run time is 8.00× (8.00–8.00).";
    let [markdown, html] = [(Format::Markdown, "report.md"), (Format::Html, "index.html")];
    for text in
        [shown(suite().terminal()), exported(&suite(), markdown.0, markdown.1), exported(&suite(), html.0, html.1)]
    {
        assert_holds(&text, "On 3 applications, relative to mono");
        assert_holds(&text, sentence);
        assert_holds(&text, "the 5 of 9 workloads");
    }
    let has_kernels = |figure| exported(&suite(), Format::Svg, figure).contains("mean of 2 kernels");
    assert_eq!(["run-time.svg", "compile-time.svg", "binary-size.svg"].map(has_kernels), [true, false, false]);
}

#[test]
fn held_out_programs_are_averaged_only_in_a_run_of_their_own() {
    let held_out = [("g", "holdout", 2.0), ("h", "holdout", 8.0)];
    let beside_a_kernel = kernels(&[held_out[0], held_out[1], ("k", "containers", 3.0)]);
    assert_eq!(summary_row(&beside_a_kernel, "all,erased,mono,run_time")[0], "3.00");
    assert_eq!(summary_row(&kernels(&held_out), "all,erased,mono,run_time")[0], "4.00");
}

#[test]
fn a_builders_cost_that_one_strategy_lacks_on_a_workload_is_averaged_over_the_others() {
    let mut all = suite();
    let edit_times = [[Some(2e6), Some(1e6)], [Some(8e6), Some(1e6)], [Some(9e9), None]];
    for (workload, times) in all.workloads.iter_mut().zip(edit_times) {
        for (cell, time) in workload.cells.iter_mut().zip(times) {
            cell.push(Metric::DebugCompileTime, 1e6);
            time.into_iter().for_each(|time| cell.push(Metric::GenericEditTime, time));
        }
    }
    let report = exported(&all, Format::Markdown, "report.md");
    assert_holds(&report, "| debug build, time | 1.00 ms | 1.00× |");
    assert_holds(&report, "| rebuild after editing a generic (over 2 workloads) | 4.00 ms | 0.25× |");
    assert_holds(&report, "| rebuild after editing a leaf | n/a | n/a |");
}

#[test]
fn a_builders_cost_that_the_strategies_have_on_different_workloads_has_no_ratio() {
    let mut all = suite();
    for (index, workload) in all.workloads.iter_mut().take(2).enumerate() {
        workload.cells[index].push(Metric::DebugCompileTime, 1e6);
    }
    assert_holds(
        &exported(&all, Format::Markdown, "report.md"),
        "| debug build, time (over 0 workloads) | n/a | n/a |",
    );
}

#[test]
fn summary_csv_keeps_its_columns_and_adds_the_spread() {
    assert_eq!(
        summary_row(&suite(), "applications,erased,mono,run_time"),
        ["2.00", "2.00", "2.00", "3.00", "1.00", "a", "4.00", "c", "", "2.00", "0.36", "11.19"]
    );
    assert_eq!(summary_row(&suite(), "all_kernels,erased,mono,run_time")[0], "8.00");
    // The fifth root of 512.
    assert_eq!(summary_row(&suite(), "all,erased,mono,run_time")[0], "3.48");
}

#[test]
fn each_mean_has_its_median_and_range() {
    let all = kernels(&[("a", "", 1.0), ("b", "", 2.0), ("c", "", 8.0), ("d", "", 81.0)]);
    let text = shown(all.terminal());
    assert_holds(&text, "run time ≈6.00× (");
    assert_holds(&text, ") 4.00× 1.00× (a) 81.0× (d)");
}

#[test]
fn the_forms_of_a_task_count_once() {
    let mut all = kernels(&[("x", "", 2.0), ("y", "", 4.0), ("z", "", 8.0), ("other", "", 1.0)]);
    all.workloads[..3].iter_mut().for_each(|form| form.task = Some("sum".into()));
    let text = shown(all.terminal());
    assert_holds(&text, "run time is 2.00×, but ");
    ["4.00× without other", "1.00× without the task sum", "2.38× without x", "1.68× without z"]
        .iter()
        .for_each(|part| assert_holds(&text, part));
    assert!(!text.contains("without y"));
}

#[test]
fn what_moves_a_mean_across_one_or_by_a_tenth_is_named() {
    let text = |ratios| shown(kernels(ratios).terminal());
    assert_holds(
        &text(&[("a", "", 0.98), ("b", "", 0.98), ("c", "", 1.12)]),
        "Under erased, run time is 1.02×, but 0.98× without c.",
    );
    let plain = ["a", "b", "c", "d"].map(|name| (name, name, 2.0));
    let grouped = [&plain[..], &[("e", "numerics", 3.0), ("f", "numerics", 3.0)]].concat();
    assert_holds(&text(&grouped), "Under erased, run time is 2.29×, but 2.00× without the group numerics.");
    assert_holds(&text(&plain), "No one workload or group moves a mean across 1 or by over 10%.");
}

#[test]
fn the_summary_covers_every_strategy() {
    let cells = [("mono", 1), ("erased", 2), ("shape", 3)].map(|(name, it)| cell(name, &[it as f64], it));
    let text = shown(results(&["mono", "erased", "shape"], vec![workload("a", "", cells.into())]).terminal());
    assert_holds(&text, "- Under erased, run time is 2.00×, binary size is 2.00× and compile time is 2.00×.");
    assert_holds(&text, "- Under shape, run time is 3.00×, binary size is 3.00× and compile time is 3.00×.");
}

#[test]
fn a_chart_of_parts_agrees_with_the_geometric_mean() {
    // In arithmetic means `erased` is the smaller, by 2,900 to 5,050.
    let sized = |name, sizes: [u64; 2]| {
        let mut cells = vec![cell("mono", &[1.0], sizes[0]), cell("erased", &[1.0], sizes[1])];
        for (cell, size) in cells.iter_mut().zip(sizes) {
            cell.exact.extend([(Metric::CodeSize, size / 4 * 3), (Metric::MetadataSize, size / 4)]);
        }
        workload(name, "applications", cells)
    };
    let all = two(vec![sized("a", [100, 800]), sized("b", [10_000, 5_000]), pair("kernel", "", 1.0)]);
    let markdown = exported(&all, Format::Markdown, "report.md");
    assert_holds(&markdown, "binary size is 2.00×");
    assert_holds(&markdown, "| erased | 1.50 kB | 500 B |");
    let svg = exported(&all, Format::Svg, "binary-size-by-section.svg");
    ["\n1.00 kB\n", "\n2.00 kB\n"].iter().for_each(|label| assert_holds(&svg, label));
}

#[test]
fn a_workload_that_the_baseline_refuses_is_shown_against_the_first_that_ran_it() {
    let cells = vec![
        Cell::refused("mono", ""),
        Cell::refused("shape", ""),
        cell("erased", &[2.0], 10),
        cell("witness", &[6.0], 5),
    ];
    let all = results(&["mono", "shape", "erased", "witness"], vec![workload("deep", "features", cells)]);
    let text = shown(all.terminal());
    assert_holds(&text, "deep (against erased) refused 2 ns refused 3.00×");
    assert_holds(&text, "On deep, relative to erased since mono refuses it");
    assert_holds(&text, "Under witness, run time is 3.00×, binary size is 0.50×");
    let svg = exported(&all, Format::Svg, "run-time.svg");
    ["deep (against erased)", "3.00×"].iter().for_each(|label| assert_holds(&svg, label));
    assert_holds(&exported(&all, Format::Csv, "results.csv"), "deep,witness,run_time,ns,6,,,,ok");
}

#[test]
fn the_first_release_had_no_applications() {
    let all = kernels(&[("json", "applications", 2.0), ("type_inference", "applications", 2.0), ("fft", "", 16.0)]);
    let text = shown(all.terminal());
    assert_holds(&text, "On 3 workloads, relative to mono");
    assert_holds(&text, "Under erased, run time is 4.00×");
    assert_holds(&text, "None of them is an application");
}

#[test]
fn each_tier_has_its_own_claim() {
    let text = shown(Comparison::new(&suite(), &suite(), RULES));
    assert_holds(&text, "held mean of 3 applications erased run_time ratio 2.00× 2.00×");
    assert_holds(&text, "held mean of 2 kernels erased run_time ratio 8.00× 8.00×");
}
