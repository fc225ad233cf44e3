//! A report for a post or a terminal: a subset, one figure or table, a title, labels, and the short form.

use monobox_reports::*;
use unicode_width::UnicodeWidthStr;

use crate::scripted::*;

fn run() -> Results {
    everything(&["mono", "erased", "shape"], &["a", "b", "c", "d", "e", "f"])
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn texts(report: &Report, format: Format) -> Vec<(String, String)> {
    report.export(format).into_iter().map(|file| (file.path, String::from_utf8(file.bytes).unwrap())).collect()
}

#[test]
fn a_subset_keeps_the_named_cells_unchanged_and_says_that_it_is_a_part() {
    let whole = run();
    let subset = Subset {
        strategies: names(&["shape", "mono"]),
        workloads: names(&["c"]),
        groups: names(&["containers"]),
        without: names(&["e"]),
    };
    let part = whole.subset(&subset).unwrap();
    assert_eq!(part.workloads.iter().map(|it| &it.name).collect::<Vec<_>>(), ["a", "c"]);
    assert_eq!(part.workloads[0].cells, [2, 0].map(|index| whole.workloads[0].cells[index].clone()));
    let text = shown(part.terminal());
    assert_holds(&text, "relative to shape");
    assert_holds(&text, "a part of a run: 2 of its 6 workloads, under 2 of its 3 strategies");
    assert!(!text.contains("erased"), "{text}");
    assert_eq!(whole.subset(&Subset::default()).unwrap(), whole);
}

#[test]
fn a_label_and_a_title_reach_every_format() {
    let (results, labels) = (run(), [("shape".to_owned(), "Gopher".to_owned())]);
    let presentation = Presentation { title: Some("My post"), labels: &labels, ..Presentation::default() };
    let report = results.present(presentation).unwrap();
    for format in [Format::Html, Format::Markdown, Format::Latex, Format::Svg, Format::Csv] {
        let (path, text) = texts(&report, format).remove(0);
        assert!(text.contains("Gopher") && (text.contains("My post") || format == Format::Csv), "{path}");
    }
    for text in [report.terminal(None), texts(&report, Format::Csv).into_iter().map(|(_, text)| text).collect()] {
        assert!(!text.contains("shape"), "{text}");
    }
}

#[test]
fn a_figure_names_each_language_and_whether_it_was_checked() {
    let svg = shown(exported(&run(), Format::Svg, "run-time.svg"));
    ["relative to mono (C++, Rust)", "> erased (Java) <", "has not checked"]
        .iter()
        .for_each(|it| assert_holds(&svg, it));
    assert_holds(&exported(&run(), Format::Markdown, "report.md"), "| shape | Go (not checked) | Shapes: ");
}

#[test]
fn one_table_comes_alone_in_every_format() {
    let (results, only) = (two(vec![pair("a", "", 2.0), pair("b", "", 2.0)]), names(&["means"]));
    let report = results.present(Presentation { only: &only, ..Presentation::default() }).unwrap();
    for format in [Format::Html, Format::Markdown, Format::Latex, Format::Svg] {
        let [(path, text)] = &texts(&report, format)[..] else { panic!("several files for {format:?}") };
        assert!(text.contains("Monomorphization") && !text.contains("Threats to validity"), "{path}");
    }
    let (path, csv) = texts(&report, Format::Csv).remove(0);
    assert_eq!(path, "means.csv");
    assert_holds(&csv, "strategy,modelled on,how it works,run time,run time low,run time high,");
    assert_holds(&csv, "cast back.,2,2,2,2,2,2,0.5,0.5,0.5,\n");
}

#[test]
fn every_name_that_the_error_lists_gives_one_picture() {
    let (results, wrong) = (everything(&["mono", "erased"], &["a", "b", "c"]), names(&["wrong"]));
    let error = results.present(Presentation { only: &wrong, ..Presentation::default() }).err().unwrap().to_string();
    for name in error.split_once("hold: ").unwrap().1.split(", ") {
        let only = names(&[name]);
        let report = results.present(Presentation { only: &only, ..Presentation::default() }).unwrap();
        let paths: Vec<_> = report.export(Format::Svg).into_iter().map(|file| file.path).collect();
        assert_eq!(paths, [format!("{name}.svg")]);
    }
}

#[test]
fn the_overview_has_a_line_for_each_workload_and_little_else() {
    let workloads: Vec<_> = (0..40).map(|index| format!("workload_{index}")).collect();
    let results = everything(&[&SEVEN[..], &["erased:casts=off", "erased:cache=off+casts=off"]].concat(), &workloads);
    let overview = results.report(None).unwrap().overview(None);
    assert!(overview.lines().count() <= 40 + 40, "{overview}");
    ["workload_39 ", "Ratios to mono", "wrong checksum", "too noisy"].iter().for_each(|it| assert_holds(&overview, it));
}

#[test]
fn no_width_of_the_terminal_breaks_a_number() {
    let results = run();
    let report = results.report(None).unwrap();
    let numbers = |text: &str| {
        let words = text
            .split_whitespace()
            .filter(|word| word.trim_start_matches(['(', '≈', '-']).starts_with(|c: char| c.is_ascii_digit()));
        words.map(String::from).collect::<std::collections::BTreeSet<_>>()
    };
    for width in [40, 47, 60, 80] {
        let text = report.terminal(Some(width));
        assert_eq!(numbers(&text), numbers(&report.terminal(None)), "at {width}");
        for line in text.lines() {
            assert!(line.width() <= width, "{line}");
            assert!(!["µs", "ms", "ns", "kB", "B"].contains(&line.split_whitespace().next().unwrap_or("")), "{line}");
        }
    }
}

#[test]
fn the_page_holds_a_source_once_however_many_workloads_import_it() {
    let text: String = (0..4000u64).map(|line| line.wrapping_mul(0x9E37_79B9_7F4A_7C15).to_string()).collect();
    let size = |importers: usize| {
        let mut results = two((0..8).map(|index| pair(&format!("w{index}"), "", 2.0)).collect());
        let library = Source { text: text.clone(), ..Source::default() };
        results.workloads[..importers].iter_mut().for_each(|workload| workload.sources.push(library.clone()));
        exported(&results, Format::Html, "index.html").len()
    };
    assert!(size(8) - size(1) < (size(1) - size(0)) / 10);
}

#[test]
fn a_subset_keeps_the_check_of_the_whole_run() {
    // `mono` takes twice and half as long as the peer, which is an error of 2 both times.
    let with_peer = |name, time| {
        let mut workload = pair(name, "", 3.0);
        workload.cells.push(cell("g++", &[time; 3], 1));
        workload
    };
    let whole = results(&["mono", "erased", "g++"], vec![with_peer("a", 500.0), with_peer("b", 2000.0)]);
    let part = whole.subset(&Subset { strategies: names(&["mono", "erased"]), ..Subset::default() }).unwrap();
    let report = part.present(Presentation { whole: Some(&whole), ..Presentation::default() }).unwrap();
    let markdown = texts(&report, Format::Markdown).remove(0).1;
    ["| C++, Rust (typical error 2.00×) |", "| Java (not checked) |"].iter().for_each(|it| assert_holds(&markdown, it));
}
