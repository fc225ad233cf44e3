//! Forms of one task against each other.

use monobox_reports::*;

use crate::scripted::*;

/// On a machine whose speed changes from round to round. `times` are those of `mono` and `erased`.
fn form(name: &str, task: &str, times: [f64; 2]) -> Workload {
    let cell = |strategy, ns: f64| cell(strategy, &[1.0, 3.0, 9.0].map(|slowness| ns * slowness), ns as u64);
    Workload { task: Some(task.into()), ..workload(name, "", vec![cell("mono", times[0]), cell("erased", times[1])]) }
}

fn tasks() -> Results {
    two(vec![
        form("list_dyn", "list", [300.0, 500.0]),
        form("sum_a", "sum", [100.0, 100.0]),
        form("list", "list", [100.0, 400.0]),
        form("sum_b", "sum", [200.0, 50.0]),
        form("alone", "other", [100.0, 100.0]),
    ])
}

#[test]
fn each_form_is_paired_with_its_reference_under_each_strategy() {
    let results = tasks();
    let text = shown(results.terminal());
    assert_holds(&text, "list_dyn / list mono 3.00× (3.00–3.00) 3.00× (3.00–3.00) 3.00× list_dyn / list erased 1.25×");
    assert_holds(&text, "sum_b / sum_a erased 0.50× (0.50–0.50)");
    assert!(!text.contains("alone /") && !text.contains("may not do the same work"));
    assert_holds(&exported(&results, Format::Csv, "forms.csv"), "\nlist_dyn,list,erased,binary_size,1.25,,,\n");
    assert_holds(&exported(&results, Format::Svg, "forms.svg"), "list_dyn / list");
}

#[test]
fn a_refusal_or_other_work_is_said() {
    let mut results = tasks();
    results.workloads[2].cells[1] = Cell::refused("erased", "no");
    results.workloads[3].checksum = Some(8);
    let text = shown(results.terminal());
    assert_holds(&text, "list_dyn / list erased refused refused refused");
    assert_holds(&text, "may not do the same work: sum_b / sum_a.");
}

#[test]
fn a_ratio_between_forms_is_a_claim() {
    let mut new = tasks();
    new.workloads[3] = form("sum_b", "sum", [400.0, 100.0]);
    assert_holds(
        &shown(Comparison::new(&tasks(), &new, RULES)),
        "FAILED sum_b / sum_a mono run_time ratio 2.00× 4.00×",
    );
}
