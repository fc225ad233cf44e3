//! Made-up results, with known ratios and seeded noise.

use monobox_reports::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const SEVEN: [&str; 7] = ["mono", "erased", "witness", "shape", "reified", "guided", "erased:dispatch=table"];

pub const RULES: Rules = Rules { tolerance: 0.05, is_strict: false, allows_other_code: false };

/// Names that mean something in one of the formats.
pub const AWKWARD: [&str; 9] = [
    "<script>alert(1)</script>",
    "a|b_c%d&e#f$g{h}~i^j\\k",
    "=cmd(1)",
    "[x]*\"q\",--y",
    "排序_сортировка_é",
    "../../up",
    "line\nbreak\u{1b}[31m",
    "a_very_long_name_that_goes_on_and_on_well_past_the_room_that_any_label_or_column_could_have_for_it_1",
    "a_very_long_name_that_goes_on_and_on_well_past_the_room_that_any_label_or_column_could_have_for_it_2",
];

/// A cell whose rounds take these times to run and to compile.
pub fn cell(strategy: &str, times: &[f64], size: u64) -> Cell {
    let mut cell = Cell::new(strategy);
    cell.samples.extend([Metric::RunTime, Metric::CompileTime].map(|metric| (metric, times.to_vec())));
    cell.exact.insert(Metric::BinarySize, size);
    cell
}

pub fn workload(name: &str, group: &str, cells: Vec<Cell>) -> Workload {
    let description = format!("Shows {name}.");
    Workload {
        name: name.into(),
        group: group.into(),
        description,
        n: 100,
        checksum: Some(7),
        cells,
        ..Default::default()
    }
}

/// A workload on which `erased` takes `ratio` times as long as `mono`, without noise, at half the size.
pub fn pair(name: &str, group: &str, ratio: f64) -> Workload {
    workload(name, group, vec![cell("mono", &[1000.0; 3], 800), cell("erased", &[1000.0 * ratio; 3], 400)])
}

pub fn results(strategies: &[&str], workloads: Vec<Workload>) -> Results {
    let strategy = |&name: &&str| Strategy {
        name: name.into(),
        summary: format!("does as {name} does"),
        just_in_time: matches!(name, "reified" | "java"),
        peer: matches!(name, "g++" | "java").then(|| Peer {
            version: format!("{name} 1.0"),
            flags: "-O2".into(),
            empty_compile_ns: vec![2e7],
            ..Peer::default()
        }),
    };
    let mut results =
        Results { strategies: strategies.iter().map(strategy).collect(), workloads, ..Results::default() };
    results.provenance.version = "0.1.0".into();
    results.provenance.started = "2030-01-01T00:00:00Z".into();
    results.provenance.machine.cpu = "A CPU".into();
    results
}

pub fn two(workloads: Vec<Workload>) -> Results {
    results(&["mono", "erased"], workloads)
}

/// Results with something in every section: a refusal, a failure, a waterfall, a sweep and so on.
pub fn everything(strategies: &[&str], names: &[impl AsRef<str>]) -> Results {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let groups = ["containers", "numerics", "algorithms", "controls"].into_iter().cycle();
    let workloads = names.iter().zip(groups).map(|(name, group)| {
        let cells = noisy_cells(&mut random, strategies, 1.0);
        let sources = vec![Source { path: "main.gen".into(), text: format!("// {}", name.as_ref()), imports: vec![] }];
        Workload { listings: Some(listings(name.as_ref())), sources, ..workload(name.as_ref(), group, cells) }
    });
    let mut all = results(strategies, workloads.collect());
    all.workloads[1].cells[1] = Cell::refused(strategies[1], format!("no `specialize` in {}", AWKWARD[0]));
    all.workloads[2].cells[1] = Cell::failed(strategies[1], "wrong checksum");
    all.workloads[0].cells[0].warnings.push("too noisy; close other programs".into());

    let steps = noisy_cells(&mut random, &["mono", "mono:box=on", "erased:casts=off", "erased"], 1.0);
    let labels = ["start", "boxed data", "shared body", "casts"];
    all.workloads[0].waterfall =
        steps.into_iter().zip(labels).map(|(cell, it)| Step { label: it.into(), cell }).collect();
    let point = |value| SweepPoint { value, cells: noisy_cells(&mut random, strategies, value), ..Default::default() };
    let points = [1.0, 10.0, 100.0].map(point).into();
    all.sweeps.push(Sweep { name: "types".into(), description: "One library".into(), unit: "type".into(), points });
    let mut cell = Cell::new("mono");
    cell.push(Metric::CleanBuildTime, 3e8);
    cell.exact.insert(Metric::GenericEditUnits, 12);
    all.rebuilds.push(Rebuild { mode: Some("auto".into()), units: 50, cell });
    let [accepted_by, refused_by] = ["mono", "erased"].map(|name| vec![name.into()]);
    all.features.push(Feature { name: "specialize".into(), accepted_by, refused_by });
    all
}

fn noisy_cells(random: &mut ChaCha8Rng, strategies: &[&str], types: f64) -> Vec<Cell> {
    let cell = |(index, &strategy): (usize, &&str)| {
        let mut cell = Cell::new(strategy);
        let (slowness, growth) =
            (random.random_range(0.9..1.1 + index as f64), 3.0 + types / (1 + index * index) as f64);
        let times = [
            (Metric::RunTime, 3e6 * slowness),
            (Metric::CompileTime, 1e6 * (growth + 1.0)),
            (Metric::ProcessCompileTime, 2e6 * growth),
            (Metric::FrontEndTime, 1e6),
            (Metric::CodegenTime, 1e6 * growth),
        ];
        for (metric, time) in times {
            (0..10).for_each(|_| cell.push(metric, (time * random.random_range(0.95..1.05)).round()));
        }
        let code = (random.random_range(900.0..1100.0) * growth) as u64;
        let exact = [(Metric::BinarySize, code + 300), (Metric::CodeSize, code), (Metric::MetadataSize, 300)];
        cell.exact.extend(exact.into_iter().chain([(Metric::Boxes, 1000 * index as u64)]));
        cell.generics.push(GenericUse {
            name: "Stack::<T>::push".into(),
            instances: Some(3),
            bodies: 3,
            bytes: code / 2,
        });
        let row = |function: &str, samples| ProfileRow { function: function.into(), samples, ..Default::default() };
        cell.profile = Some(Profile::new([row("identity", 75), row("{collector}", 25)]));
        cell
    };
    strategies.iter().enumerate().map(cell).collect()
}

fn listings(workload: &str) -> Listings {
    let body = |strategy: &str, ir: &str, asm: &str| ListedBody {
        strategy: strategy.into(),
        name: format!("identity under {strategy}"),
        ir: ir.into(),
        asm: asm.into(),
    };
    let bodies = vec![
        body("mono", "  return v0", "  call unbox\n  ret"),
        body(
            "erased",
            "  v1: ref = box v0 {@i64}\n  cast v1 {@i64}\n  v4: i64 = unbox v1 {@i64}\n  cast v2 {@i64}\n  v2: ref = call_indirect v3(v1)",
            "  call rax ; indirect call\n  ret",
        ),
    ];
    let source = format!("// {workload}\nfn identity<T>(x: T) -> T {{ x }}");
    let alike = ["mono", "erased"].map(|strategy| body(strategy, "  return", "  ret")).into();
    let alike = ListedFunction { name: "alike".into(), source: "fn alike() {}".into(), bodies: alike };
    Listings::pack(vec![alike, ListedFunction { name: "identity".into(), source, bodies }], Listings::KERNEL_ROOM)
}

/// The text of one file of an export.
pub fn exported(results: &Results, format: Format, path: &str) -> String {
    let file = results.report(None).unwrap().export(format).into_iter().find(|file| file.path == path);
    String::from_utf8(file.unwrap_or_else(|| panic!("no file {path}")).bytes).unwrap()
}

/// What the terminal shows, with each run of white space as one space.
pub fn shown(text: impl ToString) -> String {
    text.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
