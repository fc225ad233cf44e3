//! Same answer: every conformance program, and every kernel at a small `n`, at every point of the design space.
//!
//! A test is named `PROGRAM::STRATEGY::WAY`. Each named strategy takes every way, or on a kernel one. The other points,
//! the variants and the options go round from program to program, so that each point takes each way somewhere.
//! `--include-ignored` adds every other combination. `MONOBOX_EMULATED` names a command that stands for `monobox` on an
//! emulated processor, and leaves the combinations that there is time for.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::sync::{Arc, LazyLock, OnceLock};

use itertools::{Itertools, iproduct};
use libtest_mimic::{Arguments, Failed, FormatSetting, Trial};
use monobox_differential::specification::{
    COMMON_OPTIONS, MECHANISMS, STRATEGIES, Separately, VARIANTS, may_refuse, names_feature, points, with_option,
};
use monobox_lang::interp::Interpreter;
use monobox_pipeline::{Feature, OPTIONS, Strategy, Units};

static EMULATED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("MONOBOX_EMULATED").ok());
static MONOBOX: LazyLock<&Path> =
    LazyLock::new(|| Path::new(EMULATED.as_deref().unwrap_or(env!("CARGO_BIN_EXE_monobox"))));

/// These allocate too much, or on too deep a stack, to collect at every allocation.
const TOO_LARGE_FOR_STRESS: [&str; 3] = ["garbage", "deep_recursion", "panic_stack_overflow"];
/// The evaluator frees nothing.
const TOO_LARGE_TO_EVALUATE: [&str; 1] = ["garbage"];
/// The workloads that need a feature.
const FEATURE_WORKLOADS: [(&str, &str); 3] = [
    ("specialization", "specialize"),
    ("generic_statics", "generic-static"),
    ("polymorphic_recursion", "polymorphic-recursion"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Run,
    Executable,
    Stress,
    /// Compiled unit by unit, in the default mode, and linked.
    Units,
    /// The same under `-T linkonce`.
    LinkOnce,
    /// Its optimized IR runs in the evaluator, which checks every access to memory.
    Evaluated,
}

/// How many combinations of a point and a way each program takes. They go round with a step that has no factor in
/// common with their number, so that those of one program are far apart.
const POINTS_IN_TURN: usize = 3;
const STEP: usize = 47;
/// A variant is taken by one program in this many. It has no factor in common with the number of ways.
const VARIANT_PERIOD: usize = 7;

const WAYS: [Way; 3] = [Way::Run, Way::Executable, Way::Stress];

struct Program {
    name: String,
    /// The features for which it may be refused, with `, ` between them.
    needs: Option<String>,
    kind: Kind,
}

enum Kind {
    Prints {
        file: PathBuf,
        output: String,
        panic: Option<String>,
    },
    Rejected {
        file: PathBuf,
        line: String,
    },
    /// Must give what the interpreter gives. That is found once, for the usual `n` and for the one under stress.
    Workload {
        answers: [OnceLock<(i64, i64)>; 2],
    },
}

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    arguments.format.get_or_insert(FormatSetting::Terse);
    let wants_all = arguments.ignored || arguments.include_ignored;
    let mut trials = vec![
        Trial::test("every_option_has_a_variant", every_option_has_a_variant),
        Trial::test("the_points_are_those_of_the_specification", the_points_are_those_of_the_specification),
        Trial::test("every_point_takes_every_way", every_point_takes_every_way),
    ];
    for (index, program) in programs().map(Arc::new).enumerate() {
        let combinations = if EMULATED.is_some() { program.emulated(index) } else { program.combinations(index) };
        for (strategy, way, is_usual) in combinations.into_iter().filter(|it| it.2 || wants_all) {
            let (name, program) = (format!("{}::{strategy}::{way:?}", program.name), program.clone());
            let trial = Trial::test(name.to_lowercase(), move || program.check(&strategy, way));
            trials.push(trial.with_ignored_flag(!is_usual));
        }
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}

fn every_option_has_a_variant() -> Result<(), Failed> {
    assert_eq!(Strategy::named().map(|strategy| strategy.name()).collect_vec(), STRATEGIES.map(|(name, _)| name));
    let tested = [points().join(" "), VARIANTS.join(" "), COMMON_OPTIONS.join(" ")].join(" ");
    for option in OPTIONS {
        assert!(tested.contains(&format!("{}=", option.name)), "no variant sets `{}`", option.name);
    }
    Ok(())
}

/// The compiler derives from a point's coordinates what the specification lists by hand.
fn the_points_are_those_of_the_specification() -> Result<(), Failed> {
    let canonical = |name: &str| Strategy::at(&name.parse::<Strategy>().unwrap().point()).to_string();
    let listed = points().iter().map(|name| canonical(name)).sorted().collect_vec();
    assert_eq!(listed, Strategy::distinct().iter().map(Strategy::to_string).sorted().collect_vec());
    for name in points().into_iter().chain(STRATEGIES.map(|(name, _)| name.to_owned())) {
        let strategy: Strategy = name.parse().unwrap();
        for feature in Feature::ALL {
            assert_eq!(strategy.refuses(feature), may_refuse(&name, feature.name()), "{name} and {feature:?}");
        }
        let units = match MECHANISMS.iter().find(|(mechanism, ..)| *mechanism == name) {
            Some((.., Separately::FromInterfaces)) => Units::SharedBodies,
            Some((.., Separately::WithInstances)) => Units::Instances,
            _ => Units::Together,
        };
        assert_eq!(strategy.units(), units, "{name}");
    }
    Ok(())
}

fn every_point_takes_every_way() -> Result<(), Failed> {
    let usual =
        programs().enumerate().flat_map(|(index, program)| program.combinations(index)).filter(|it| it.2).collect_vec();
    for (point, way) in iproduct!(points(), WAYS) {
        assert!(usual.contains(&(point.clone(), way, true)), "no program takes {point} by {way:?}");
    }
    Ok(())
}

/// Those that take every way come first, so that the points go round among them without a gap.
fn programs() -> impl Iterator<Item = Program> {
    let misses_a_way =
        |it: &Program| matches!(it.kind, Kind::Rejected { .. }) || TOO_LARGE_FOR_STRESS.contains(&it.name.as_str());
    conformance_programs().chain(workloads()).sorted_by_key(misses_a_way)
}

fn conformance_programs() -> impl Iterator<Item = Program> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../workloads/conformance");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted();
    files.filter(|file| file.extension().is_some_and(|extension| extension == "gen")).filter_map(|file| {
        let name = file.file_stem()?.to_str().filter(|name| !name.starts_with("lib_"))?.to_owned();
        let source = fs::read_to_string(&file).unwrap();
        let header = |key| Some(source.lines().next()?.strip_prefix(key)?.trim().to_owned());
        let kind = match header("// error-line:") {
            Some(line) => Kind::Rejected { file, line },
            None => {
                let output = fs::read_to_string(file.with_extension("out")).unwrap();
                Kind::Prints { file, output, panic: header("// panics:") }
            }
        };
        Some(Program { name, needs: header("// needs:"), kind })
    })
}

/// The applications are too large to take every way, and have tests of their own.
fn workloads() -> impl Iterator<Item = Program> {
    monobox_suite::workloads().into_iter().filter(|workload| workload.group != "applications").map(|workload| Program {
        needs: FEATURE_WORKLOADS.iter().find(|(name, _)| *name == workload.name).map(|(_, needs)| needs.to_string()),
        name: format!("suite::{}", workload.name),
        kind: Kind::Workload { answers: Default::default() },
    })
}

impl Program {
    /// Each strategy and way, and whether it is tested without `--include-ignored`.
    fn combinations(&self, turn: usize) -> Vec<(String, Way, bool)> {
        let mut all = vec![("interp".to_owned(), Way::Run, true)];
        if let Kind::Rejected { .. } = self.kind {
            all.extend([Way::Run, Way::Executable, Way::Units].map(|way| ("mono".to_owned(), way, true)));
            all.push(("erased".to_owned(), Way::Units, true));
            return all;
        }
        let is_named = |strategy: &str| !strategy.contains(':');
        if !matches!(self.kind, Kind::Workload { .. }) {
            for (position, (strategy, _, how)) in MECHANISMS.into_iter().enumerate() {
                let in_turn = turn % MECHANISMS.len() == position;
                if how != Separately::Refuses {
                    all.push((strategy.to_owned(), Way::Units, is_named(strategy) || in_turn));
                }
                if how == Separately::WithInstances {
                    all.push((strategy.to_owned(), Way::LinkOnce, strategy == "mono" || in_turn));
                }
            }
        }
        if !TOO_LARGE_TO_EVALUATE.contains(&self.name.as_str()) {
            let is_usual = |position| !self.name.starts_with("suite::") || position == turn % STRATEGIES.len();
            let strategies = STRATEGIES.iter().enumerate();
            all.extend(strategies.map(|(position, (name, _))| (name.to_string(), Way::Evaluated, is_usual(position))));
            all.extend(
                points().into_iter().filter(|point| !is_named(point)).map(|point| (point, Way::Evaluated, false)),
            );
        }
        let way_in_turn = |offset: usize, way: Way| WAYS[(turn + offset) % WAYS.len()] == way;
        for ((offset, (name, _)), way) in iproduct!(STRATEGIES.iter().enumerate(), WAYS) {
            all.push((name.to_string(), way, !self.name.starts_with("suite::") || way_in_turn(offset, way)));
        }
        let others = iproduct!(points().into_iter().filter(|point| !is_named(point)), WAYS).collect_vec();
        let in_turn =
            (0..POINTS_IN_TURN).map(|index| (turn * POINTS_IN_TURN + index) * STEP % others.len()).collect_vec();
        all.extend(others.into_iter().enumerate().map(|(index, (point, way))| (point, way, in_turn.contains(&index))));

        let variants = VARIANTS.map(str::to_owned).into_iter().chain(self.variant_with_names(turn));
        for ((offset, variant), way) in iproduct!(variants.enumerate(), WAYS) {
            all.push((variant, way, way_in_turn(offset, way) && (turn + offset).is_multiple_of(VARIANT_PERIOD)));
        }
        let options = iproduct!(COMMON_OPTIONS.iter().enumerate(), STRATEGIES.iter().enumerate(), WAYS);
        for ((offset, option), (position, (name, _)), way) in options {
            let is_usual = way_in_turn(offset, way) && (turn / WAYS.len() + offset) % STRATEGIES.len() == position;
            all.push((format!("{name}:{option}"), way, is_usual));
        }
        all.retain(|&(_, way, _)| way != Way::Stress || !TOO_LARGE_FOR_STRESS.contains(&self.name.as_str()));
        all
    }

    /// An emulator is slow to run the compiler. So every strategy builds the program, but one in turn runs it in memory,
    /// every other time under stress, and a strategy that compiles at run time has only its turn.
    fn emulated(&self, turn: usize) -> Vec<(String, Way, bool)> {
        let mut all = self.combinations(turn);
        all.retain(|(strategy, way, _)| *way != Way::Evaluated && STRATEGIES.iter().any(|(name, _)| name == strategy));
        let (in_turn, round) = (STRATEGIES[turn % STRATEGIES.len()].0, turn / STRATEGIES.len());
        let has_stress = all.iter().any(|&(_, way, _)| way == Way::Stress);
        let in_memory = if has_stress && round % 2 == 1 { Way::Stress } else { Way::Run };
        for (strategy, way, is_usual) in &mut all {
            let is_wanted = match way {
                Way::Executable if strategy.parse::<Strategy>().unwrap().is_ahead_of_time() => true,
                Way::Run | Way::Stress => strategy == in_turn && *way == in_memory,
                _ => strategy == in_turn,
            };
            *is_usual = is_wanted && matches!(self.kind, Kind::Prints { .. });
        }
        all
    }

    /// A strategy that shares code, with every other generic function of the program's own file exact.
    fn variant_with_names(&self, turn: usize) -> Option<String> {
        let Kind::Prints { file, .. } = &self.kind else { return None };
        let source = fs::read_to_string(file).unwrap();
        let generics = source.lines().filter_map(|line| Some(line.strip_prefix("fn ")?.split_once('<')?.0));
        let names = generics.filter(|name| !name.contains('(')).step_by(2).join("/");
        let sharing = MECHANISMS.iter().map(|it| it.0).filter(|name| !name.starts_with("mono")).collect_vec();
        (!names.is_empty()).then(|| with_option(sharing[turn % sharing.len()], &format!("exact={names}")))
    }

    fn check(&self, strategy: &str, way: Way) -> Result<(), Failed> {
        match &self.kind {
            Kind::Rejected { file, line } => {
                let ran = Ran::of(execute(file, None, strategy, way));
                let first_place = ran.stderr.split_once(&*file.to_string_lossy()).map(|(_, rest)| rest);
                let is_on_line = first_place.is_some_and(|place| place.starts_with(&format!(":{line}:")));
                ran.require(ran.status == Some(1) && is_on_line, &format!("an error on line {line}"))
            }
            Kind::Prints { file, output, panic } => {
                let (status, stderr) =
                    panic.as_ref().map_or((0, String::new()), |cause| (101, format!("panic: {cause}\n")));
                let expected = Ran { status: Some(status), stdout: output.clone(), stderr };
                self.compare(Ran::of(execute(file, None, strategy, way)), expected, strategy)
            }
            Kind::Workload { answers } => {
                let name = self.name.trim_start_matches("suite::");
                let (answer, fraction) =
                    if matches!(way, Way::Stress | Way::Evaluated) { (&answers[1], 400) } else { (&answers[0], 40) };
                let &(n, checksum) = answer.get_or_init(|| interpret(name, fraction));
                let mut ran = Ran::of(execute(Path::new(name), Some(n), strategy, way));
                if way == Way::Executable {
                    // The second line is a time.
                    ran.stdout = ran.stdout.split_inclusive('\n').take(1).collect();
                }
                self.compare(
                    ran,
                    Ran { status: Some(0), stdout: format!("{checksum}\n"), stderr: String::new() },
                    strategy,
                )
            }
        }
    }

    fn compare(&self, ran: Ran, expected: Ran, strategy: &str) -> Result<(), Failed> {
        let is_allowed = |feature: &str| may_refuse(strategy, feature) && names_feature(&ran.stderr, feature);
        let is_refusal = ran.status == Some(3)
            && ran.stdout.is_empty()
            && self.needs.iter().flat_map(|all| all.split(", ")).any(is_allowed);
        ran.require(is_refusal || ran == expected, &expected.to_string())
    }
}

/// A fraction of the workload's `n`, and the checksum there.
fn interpret(name: &str, fraction: i64) -> (i64, i64) {
    let program = monobox::source::check_workload(&monobox_suite::workload(name).unwrap()).unwrap();
    let n = (program.bench.unwrap().n / fraction).max(2);
    (n, Interpreter::new(&program, std::io::sink()).call_bench(n).unwrap())
}

fn execute(file: &Path, n: Option<i64>, strategy: &str, way: Way) -> Output {
    if way == Way::Evaluated {
        let mut program = monobox::source::IncludeArgs::default().load(file, Default::default()).unwrap().program;
        program.bench.iter_mut().zip(n).for_each(|(bench, n)| bench.n = n);
        let ran = monobox_differential::evaluated(&program, strategy);
        return Output { status: ran.status, stdout: ran.stdout.into(), stderr: ran.stderr.into() };
    }
    let monobox = |verb: &str| {
        let mut command = bounded(&MONOBOX);
        command.arg(verb).arg(file).args(["-s", strategy]);
        command
    };
    if matches!(way, Way::Run | Way::Stress) {
        let stress = (way == Way::Stress).then_some("--gc-stress");
        return monobox("run").args(n.map(|n| format!("-n{n}"))).args(stress).output().unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("program");
    let built = match way {
        Way::Executable => monobox("build").arg("-o").arg(&executable).output().unwrap(),
        _ => build_by_units(file, strategy, way, &executable),
    };
    if !built.status.success() {
        return built;
    }
    // Two calls, since the second sees what the first left behind.
    bounded(&executable).args(n.iter().flat_map(|n| [n.to_string(), "2".to_owned()])).output().unwrap()
}

/// Gives the output of the last command, which is the first that fails.
fn build_by_units(root: &Path, strategy: &str, way: Way, executable: &Path) -> Output {
    let (folder, mut link) = (executable.parent().unwrap(), bounded(&MONOBOX));
    link.args(["link", "-o"]).arg(executable);
    for unit in with_imports(root).into_iter().unique() {
        let mut compile = bounded(&MONOBOX);
        compile.arg("compile").arg(&unit).args(["-s", strategy, "--out-dir"]).arg(folder);
        compile.args((unit == root).then_some("--root")).args((way == Way::LinkOnce).then_some("-Tlinkonce"));
        let compiled = compile.output().unwrap();
        if !compiled.status.success() {
            return compiled;
        }
        link.arg(folder.join(unit.with_extension("o").file_name().unwrap()));
    }
    link.output().unwrap()
}

/// The unit, after all that it imports from beside it.
fn with_imports(unit: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(unit).unwrap();
    let names = text.lines().filter_map(|line| line.strip_prefix("use ")?.strip_suffix(';'));
    let imports = names.map(|name| unit.with_file_name(format!("{name}.gen"))).filter(|import| import.exists());
    imports.flat_map(|import| with_imports(&import)).chain([unit.to_owned()]).collect()
}

/// A miscompiled loop fails its test, rather than hanging all of them.
fn bounded(program: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.arg("120").arg(program);
    command
}

#[derive(PartialEq)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn of(output: Output) -> Ran {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    fn require(&self, is_right: bool, expected: &str) -> Result<(), Failed> {
        if is_right { Ok(()) } else { Err(format!("got {self}\nexpected {expected}").into()) }
    }
}

impl std::fmt::Display for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let status = self.status.map_or("a signal".to_owned(), |code| format!("status {code}"));
        write!(f, "{status}, printing {:?}\n{}", self.stdout.lines().join(" | "), self.stderr)
    }
}
