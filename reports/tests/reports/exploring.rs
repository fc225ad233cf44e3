//! The Pareto front and the effects of the coordinates.

use expect_test::expect;
use monobox_reports::*;

use crate::scripted::*;

fn point(name: &str, run: f64, compile: f64, size: u64) -> Cell {
    let mut cell = cell(name, &[run; 3], size);
    cell.samples.insert(Metric::CompileTime, vec![compile; 3]);
    cell
}

fn explored() -> Results {
    let twin = Cell { same_code_as: Some("mono".into()), ..point("twin", 100.0, 100.0, 100) };
    let cells = vec![
        point("mono", 100.0, 100.0, 100),
        point("small", 400.0, 200.0, 50),
        point("soon", 800.0, 50.0, 200),
        point("beaten", 400.0, 200.0, 51),
        twin,
        Cell::refused("refuses", "no"),
    ];
    let names: Vec<_> = cells.iter().map(|cell| &*cell.strategy).collect();
    let mut results = results(&names, vec![workload("a", "", cells.clone())]);
    let pairs = [["mono", "small"], ["beaten", "soon"], ["twin", "refuses"]].map(|pair| pair.map(String::from)).into();
    results.contrasts.push(Contrast { coordinate: "box".into(), from: "off".into(), to: "on".into(), pairs });
    results
}

#[test]
fn the_front_has_the_points_that_none_beats_in_all_three_costs() {
    let results = explored();
    expect![[r#"
        strategy,measured_as,on_front,run_time,compile_time,binary_size,note
        mono,mono,true,100,100,100,
        twin,mono,true,100,100,100,
        small,small,true,400,200,50,
        beaten,beaten,false,400,200,51,
        soon,soon,true,800,50,200,
    "#]]
    .assert_eq(&exported(&results, Format::Csv, "points.csv"));
    let text = shown(results.terminal());
    assert_holds(&text, "-s mono 1.00× (100 ns) 1.00× (100 ns) 1.00× (100 B) 2 -s small 4.00×");
    assert!(text.contains("-s soon") && !text.contains("-s beaten"));
    let figure = exported(&results, Format::Svg, "pareto-front.svg");
    assert!(figure.contains("3: soon") && figure.contains("beaten by another point"));
}

#[test]
fn an_effect_is_over_the_pairs_that_both_ran() {
    assert_holds(
        &shown(explored().terminal()),
        "box off on 2.83× (2.00 to 4.00) 0.71× (0.25 to 2.00) 1.40× (0.50 to 3.92) 2",
    );
}

#[test]
fn an_exploration_that_was_interrupted_has_a_report() {
    let mut results = explored();
    results.workloads[0].cells.clear();
    assert_holds(&exported(&results, Format::Html, "index.html"), "6 missing cells");
}
