//! The calibration, the yardsticks that peers give, and runs with peers that are merged into another.

use monobox_reports::*;

use crate::scripted::*;

fn with_peers(mut results: Results, peers: &[(&str, Peer)]) -> Results {
    for (name, peer) in peers {
        results.strategies.iter_mut().find(|it| it.name == *name).unwrap().peer = Some(peer.clone());
    }
    results
}

fn beside(strategy: &str) -> Peer {
    Peer { beside: Some(strategy.into()), ..Peer::default() }
}

/// Each cell has its time as its code size and whole-process compile time too.
fn timed<const N: usize>(name: &str, group: &str, strategies: [&str; N], times: [f64; N]) -> Workload {
    let cell = |(strategy, time): (&str, f64)| {
        let mut cell = cell(strategy, &[time; 2], 1);
        cell.exact.insert(Metric::CodeSize, time as u64);
        cell.push(Metric::ProcessCompileTime, time);
        cell
    };
    workload(name, group, strategies.into_iter().zip(times).map(cell).collect())
}

/// The peers' names are none that the report could know.
fn calibrated() -> Results {
    let names = ["mono", "shape", "shape:like=it", "it", "it-copied"];
    let mut workloads = vec![
        timed("a", "", names, [10.0, 10.0, 20.0, 60.0, 30.0]),
        timed("b", "", names, [10.0, 80.0, 40.0, 120.0, 30.0]),
        timed("=c", "", names, [10.0, 40.0, 80.0, 240.0, 30.0]),
        timed("control", "controls", names, [10.0, 10.0, 10.0, 3000.0, 30.0]),
        timed("refused", "", names, [10.0; 5]),
    ];
    workloads[4].cells[3] = Cell::refused("it", "it cannot");
    let generic = Peer { modelled_by: Some("shape:like=it".into()), ..beside("shape") };
    let expanded = Peer { expansion_of: Some("it".into()), ..beside("mono") };
    with_peers(results(&names, workloads), &[("it", generic), ("it-copied", expanded)])
}

#[test]
fn errors_count_alike_in_both_directions_and_controls_stay_out() {
    let text = shown(calibrated().calibration_terminal());
    assert_holds(&text, "it shape 4.00× 3.17× 2.00 0.50 3");
    assert_holds(&text, "it shape:like=it 4.00× 4.00× 1.00 1.00 3");
    assert_holds(&text, "control 100× ≈1.00× 100");
    assert_holds(&text, "refused refused ≈1.00× n/a");
    assert_holds(&text, "What generics cost in code size");

    let errors =
        calibrated().accuracy("shape").into_iter().map(|it| format!("{} {:.3}", it.predictor, it.typical_error));
    assert_eq!(Vec::from_iter(errors), ["shape 2.000", "shape:like=it 1.000"]);
    assert_eq!(calibrated().accuracy("mono"), []);
}

#[test]
fn a_variant_is_taken_over_the_variant_that_models_the_expansion() {
    let names = ["mono", "mono:slow", "shape", "it", "it-copied"];
    let workloads = vec![timed("a", "", names, [10.0, 30.0, 60.0, 20.0, 10.0])];
    let expanded = Peer { expansion_of: Some("it".into()), modelled_by: Some("mono:slow".into()), ..beside("mono") };
    let all = with_peers(results(&names, workloads), &[("it", beside("shape")), ("it-copied", expanded)]);
    let errors = all.accuracy("shape").into_iter().map(|it| format!("{:.3}", it.typical_error));
    assert_eq!(Vec::from_iter(errors), ["3.000", "1.000"]);
}

#[test]
fn one_program_gets_its_own_ratios_and_bytecode_no_size() {
    let mut one = calibrated();
    one.workloads.truncate(1);
    one.strategies[3].just_in_time = true;
    let text = shown(one.calibration_terminal());
    assert_holds(&text, "What generics cost in run time, of a");
    assert!(!text.contains("code size") && !text.contains("correlation"), "{text}");
}

#[test]
fn the_calibration_has_a_table_and_figures() {
    let csv = exported(&calibrated(), Format::Csv, "calibration.csv");
    let fields = |start: &str| csv.lines().find(|row| row.starts_with(start)).unwrap().split(',').collect::<Vec<_>>();
    let row = fields("'=c,it,shape,mono,code_size,");
    assert_eq!([row[5], row[8], row[11], row[12]], ["8", "4", "2", "true"]);
    assert_eq!(fields("control,it,shape,mono,run_time,")[12], "false");
    assert_holds(&exported(&calibrated(), Format::Svg, "calibration.svg"), "shape:like=it / mono");
    assert_holds(&exported(&calibrated(), Format::Svg, "calibration-size.svg"), "it / it-copied");
}

#[test]
fn mono_is_held_against_the_fastest_peer_of_each_workload() {
    let names = ["mono", "x", "y", "narrow", "debug", "copied"];
    let workloads = vec![
        timed("a", "", names, [80.0, 10.0, 50.0, 40.0, 1.0, 1.0]),
        timed("b", "", names, [80.0, 90.0, 40.0, 160.0, 1.0, 1.0]),
        timed("large", "applications", names, [30.0, 20.0, 60.0, 30.0, 1.0, 1.0]),
    ];
    let peers = [
        ("x", beside("mono")),
        ("y", beside("mono")),
        ("narrow", Peer { vector_bits: Some(128), ..beside("mono") }),
        ("debug", Peer { unoptimized: true, ..beside("mono") }),
        ("copied", Peer { expansion_of: Some("other".into()), ..beside("mono") }),
    ];
    let all = with_peers(results(&names, workloads), &peers);
    let text = shown(all.terminal());
    assert_holds(&text, "run time mono / the fastest peer 1 application 1.50×");
    assert_holds(&text, "run time mono / the fastest peer 2 kernels ≈4.00×");
    assert_holds(&text, "run time mono / narrow 2 kernels ≈1.00×");
    assert_holds(&text, "code size mono / the smallest peer 1 application 1.50×");
    assert_holds(&exported(&all, Format::Csv, "peers.csv"), "\nb,,mono,the smallest peer,y,code_size,2,");
}

#[test]
fn a_run_with_peers_joins_a_main_run_and_stays_whole() {
    let main = || two(vec![pair("a", "", 2.0)]);
    let merged = Results::merge(vec![calibrated(), main()]).unwrap();
    assert_eq!(merged, Results { peer_runs: vec![calibrated()], ..main() });
    assert_eq!(merged.accuracy("shape"), calibrated().accuracy("shape"));
    let report = exported(&merged, Format::Markdown, "report.md");
    assert_holds(&report, "What generics cost in run time");
    assert_holds(&report, "it cannot");

    let json = exported(&merged, Format::Json, "results.json");
    assert_eq!(Results::parse(json.as_bytes(), "merged".as_ref()).unwrap(), merged);
    assert_holds(&Results::merge(vec![merged, calibrated()]).unwrap_err().to_string(), "is given twice");
}

#[test]
fn a_failure_in_a_merged_run_is_not_lost() {
    let mut failing = calibrated();
    failing.workloads[0].cells[3] = Cell::failed("it", "wrong checksum");
    let merged = Results::merge(vec![two(vec![pair("a", "", 2.0)]), failing]).unwrap();
    assert!(!merged.is_complete());
    assert_holds(&merged.terminal(), "wrong checksum");
}
