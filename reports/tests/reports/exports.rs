//! What must hold in every format: text stays text, gaps stay gaps, and the bytes repeat.

use std::process::Command;

use monobox_reports::*;
use unicode_width::UnicodeWidthStr;

use crate::scripted::*;

fn awkward() -> Results {
    everything(&["mono", "erased", "reified"], &AWKWARD)
}

fn texts(results: &Results) -> impl Iterator<Item = (String, String)> {
    let formats = Format::ALL.into_iter().filter(|&format| format != Format::Png);
    let files = formats.flat_map(|format| results.report(None).unwrap().export(format));
    let files = files.map(|file| (file.path, String::from_utf8(file.bytes).unwrap()));
    files.chain([("terminal".into(), results.terminal())])
}

#[test]
fn same_results_give_the_same_bytes() {
    let all = awkward();
    assert!(texts(&all).eq(texts(&all)));
}

#[test]
fn png_is_a_picture_that_repeats() {
    let all = two(vec![Workload { group: "controls".into(), ..pair("a", "", 2.0) }]);
    let files = all.report(None).unwrap().export(Format::Png);
    assert_eq!(
        files.iter().map(|file| &file.path).collect::<Vec<_>>(),
        ["run-time.png", "compile-time.png", "binary-size.png"]
    );
    let mut reader = png::Decoder::new(&files[0].bytes[..]).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size()];
    reader.next_frame(&mut pixels).unwrap();
    let has = |colour: [u8; 3]| pixels.chunks(3).any(|pixel| pixel == colour);
    assert!(has([0xD5, 0x5E, 0x00]), "the colour of the second strategy");
    assert!(has([0x1F, 0x23, 0x28]), "the colour of text");
}

#[test]
fn names_stay_text() {
    let all = awkward();
    let html = exported(&all, Format::Html, "index.html");
    assert!(!html.contains("<script>alert"));
    assert_holds(&html, "&lt;script&gt;alert(1)");
    let markdown = exported(&all, Format::Markdown, "report.md");
    assert!(!markdown.contains("<script"));
    assert_holds(&markdown, r"| a\|b\_c%d&amp;e\#f\$g{h}\~i^j\\k |");
    assert_holds(&exported(&all, Format::Latex, "report.tex"), r"a\textbar{}b\_c\%d\&e\#f\$g\{h\}");

    let csv = exported(&all, Format::Csv, "results.csv");
    let names: Vec<_> =
        csv::Reader::from_reader(csv.as_bytes()).records().map(|row| row.unwrap()[0].to_owned()).collect();
    for name in AWKWARD {
        assert!(names.contains(&if name.starts_with('=') { format!("'{name}") } else { name.into() }), "{name}");
    }
    for (path, text) in texts(&all) {
        assert!(path.ends_with(".csv") || !text.contains('\u{1b}'), "{path} holds an escape character");
        assert!(!path.contains(".."));
    }
}

#[test]
fn markdown_links_each_figure_that_it_comes_with() {
    let files = awkward().report(None).unwrap().export(Format::Markdown);
    let markdown = str::from_utf8(&files[0].bytes).unwrap();
    assert_eq!(markdown.matches("![").count(), files.len() - 1);
    files[1..].iter().for_each(|file| assert_holds(markdown, &format!("]({})", file.path)));
}

#[test]
fn quick_run_is_labelled_in_every_output() {
    let mut all = awkward();
    let is_labelled =
        |text: &str| text.replace('_', " ").contains("not for publication") || text.contains("\"quick\":true");
    texts(&all).for_each(|(path, text)| assert!(!is_labelled(&text), "{path}"));
    all.options.quick = true;
    texts(&all).for_each(|(path, text)| assert!(is_labelled(&text), "{path}"));
}

#[test]
fn every_figure_with_reified_marks_it_as_not_ahead_of_time() {
    let figures = texts(&awkward())
        .filter(|(path, text)| path.ends_with(".svg") && text.contains("data-strategy=\"reified\""))
        .collect::<Vec<_>>();
    assert!(figures.len() > 5);
    figures.iter().for_each(|(_, svg)| assert_holds(svg, "reified (.NET), not ahead-of-time"));
}

#[test]
fn equal_single_and_zero_samples_give_no_nan() {
    for times in [&[5.0; 4][..], &[5.0], &[0.0; 3], &[0.0, 1.0], &[]] {
        let cells = || vec![cell("mono", times, 0), cell("erased", times, 0)];
        let mut all = two(vec![workload("a", "", cells()), workload("b", "", cells())]);
        let points = [0.0, 1.0, 100.0].map(|value| SweepPoint { value, cells: cells(), ..Default::default() }).into();
        all.sweeps.push(Sweep { points, ..Default::default() });
        for (path, text) in texts(&all) {
            let shown = text.split("<script").next().unwrap();
            let mut words = shown.split(|it: char| !it.is_alphabetic());
            assert!(!words.any(|word| ["NaN", "inf"].contains(&word)), "{path} for {times:?}");
        }
    }
}

#[test]
fn chart_writes_a_gap_as_a_word_and_draws_no_bar() {
    let with = |cells| workload("a", "", cells);
    let mono = || cell("mono", &[1.0], 1);
    let cases = [
        (with(vec![mono(), Cell::refused("erased", "")]), "refused"),
        (with(vec![mono(), Cell::failed("erased", "")]), "failed"),
        (with(vec![mono()]), "missing"),
        (with(vec![mono(), cell("erased", &[1.0], 0)]), "n/a"),
        (with(vec![Cell::failed("mono", ""), cell("erased", &[1.0], 1)]), "n/a"),
    ];
    for (workload, word) in cases {
        let svg = exported(&two(vec![workload]), Format::Svg, "binary-size.svg");
        assert_holds(&svg, &format!("\n{word}\n"));
        assert_eq!(svg.matches("#D55E00").count(), 1, "only the heading has the strategy's colour");
    }
}

#[test]
fn terminal_fits_116_columns() {
    let names =
        SEVEN.iter().chain(&["g++", "java", "erased:casts=off+cache=off+dispatch=table"]).copied().collect::<Vec<_>>();
    let all = everything(&names, &AWKWARD);
    for line in all.terminal().lines().chain(Comparison::new(&all, &all, RULES).to_string().lines()) {
        assert!(line.width() <= 116, "{line}");
    }
    let seven = shown(everything(&SEVEN, &["a", "b", "persistent_map"]).terminal());
    assert_holds(&seven, "workload mono erased witness shape reified* guided erased:dispatch=table");
}

#[test]
fn report_of_500_workloads_grows_linearly() {
    let size = |count: usize| {
        let workloads = (0..count).map(|index| pair(&format!("w{index}"), "", 1.0 + index as f64)).collect();
        exported(&two(workloads), Format::Html, "index.html").len()
    };
    assert!(size(500) < 11 * size(50));
}

#[test]
fn a_large_hot_function_is_listed_under_fewer_strategies() {
    let body = |index: u64| {
        let digits = (0..500).map(|line| (index * 500 + line).wrapping_mul(0x9E37_79B9_7F4A_7C15).to_string());
        ListedBody { strategy: index.to_string(), asm: digits.collect(), ..ListedBody::default() }
    };
    let function = |name: &str, bodies| ListedFunction { name: name.into(), source: String::new(), bodies };
    let functions = vec![function("tiny", vec![]), function("large", (0..8).map(body).collect())];
    let listings = Listings::pack(functions, 20_000);
    assert!(listings.omitted.is_empty() && (12_000..=20_000).contains(&listings.packed.len()));
}

#[test]
fn listings_keep_to_their_share_of_the_report() {
    let function = |index: u64| {
        let digits = (0..500).map(|line| (index * 500 + line).wrapping_mul(0x9E37_79B9_7F4A_7C15).to_string());
        ListedFunction { name: index.to_string(), source: digits.collect(), bodies: vec![] }
    };
    let listings = Listings::pack((0..30).map(function).collect(), 80_000);
    assert!((50_000..=80_000).contains(&listings.packed.len()), "{}", listings.packed.len());
    assert_eq!(listings.omitted.last().unwrap(), "29");
    assert!(!listings.omitted.contains(&"0".into()));
}

#[test]
#[ignore = "needs pdflatex and booktabs"]
fn latex_compiles() {
    let folder = tempfile::tempdir().unwrap();
    let all = everything(&[&SEVEN[..], &["g++", "java"]].concat(), &AWKWARD);
    all.report(None).unwrap().export(Format::Latex)[0].write_into(folder.path()).unwrap();
    let mut pdflatex = Command::new("pdflatex");
    let output =
        pdflatex.args(["-interaction=nonstopmode", "-halt-on-error", "report.tex"]).current_dir(&folder).output();
    let output = output.expect("pdflatex is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
