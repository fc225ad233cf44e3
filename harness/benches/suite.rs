//! `cargo bench`: the whole suite under every strategy.
//!
//! criterion runs one benchmark at a time, so it cannot interleave strategies. Here it selects ids, which read
//! `WORKLOAD/STRATEGY`, and keeps baselines; the sampler measures, and hands it each workload's rounds.

use std::collections::BTreeSet;
use std::io::stdout;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use criterion::{Criterion, SamplingMode};
use itertools::Itertools;
use monobox::criterion_arguments::Arguments;
use monobox::hush::Hush;
use monobox::session::args::SamplingArgs;
use monobox::session::{Session, plan, sweeps};
use monobox::{Outcome, exit, source, terminal};
use monobox_reports::{Metric, Options, Results, Workload};

const MONOBOX: &str = env!("CARGO_BIN_EXE_monobox");
/// Erasure without the guesses of a just-in-time compiler.
const VARIANT: &str = "erased:dispatch=table";
/// A whole run has this workload's waterfall.
const EXPLAINED: &str = "sorting";

const CRITERION_LEAST_SAMPLES: usize = 10;

fn main() -> ExitCode {
    exit::conclude(run())
}

fn run() -> Outcome {
    let arguments = Arguments(std::env::args().skip(1).collect());
    let has = |flag: &str| arguments.has(flag);
    if ["--list", "--help", "-h", "--version", "-V"].into_iter().any(has) {
        return offer_single_calls(|_, _| true);
    }
    arguments.refuse_sampling_options()?;
    let selection = Selection::ask_criterion(&arguments.0)?;
    arguments.check_baselines(&criterion_home(), selection.0.iter().filter_map(|id| id.split_once('/')), accepts)?;
    if !has("--bench") || ["--test", "--profile-time", "--load-baseline"].into_iter().any(has) {
        return offer_single_calls(|workload, strategy| {
            selection.holds(workload, strategy) && accepts(workload, strategy)
        });
    }

    let quick = has("--quick");
    let mut session = Session::start(selection.plan(quick, &arguments.0)?, &in_target("monobox"), Path::new(MONOBOX))?;
    // Three rounds are too few for criterion, and must not replace its baseline.
    let mut criterion = (!quick).then(criterion);
    // criterion prints several lines for each of hundreds of ids. Any argument is taken to ask for them.
    let is_hushed = arguments.0 == ["--bench"] && std::env::var_os("CARGO_CRITERION_PORT").is_none();
    session.measure(|workload| {
        let _hush = is_hushed.then(Hush::start);
        criterion.iter_mut().for_each(|criterion| hand_over(criterion, workload, &selection));
    })?;
    session.finish_briefly(has("-v") || has("--verbose"))
}

fn strategies() -> Vec<&'static str> {
    monobox_pipeline::STRATEGIES.iter().map(|strategy| strategy.name).chain([VARIANT]).collect()
}

fn in_target(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(name)
}

fn criterion_home() -> PathBuf {
    std::env::var_os("CRITERION_HOME").map_or_else(|| in_target("criterion"), PathBuf::from)
}

fn criterion() -> Criterion {
    let criterion = Criterion::default().output_directory(&criterion_home());
    let criterion = criterion.without_plots().nresamples(10_000).configure_from_args();
    if terminal::has_colour(stdout()) { criterion } else { criterion.with_output_color(false) }
}

/// The ids that the arguments select.
struct Selection(BTreeSet<String>);

impl Selection {
    /// criterion tells what its filter matches only by listing it.
    fn ask_criterion(arguments: &[String]) -> Result<Selection> {
        let mut list = Command::new(std::env::current_exe()?);
        // `cargo criterion` takes one connection, which must be ours and not the child's.
        list.env_remove("CARGO_CRITERION_PORT");
        let mut arguments = arguments.iter();
        // These two cannot be given with `--list`.
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--profile-time" => drop(arguments.next()),
                other if other == "--test" || other.starts_with("--profile-time=") => {}
                other => drop(list.arg(other)),
            }
        }
        let output = list.arg("--list").stderr(Stdio::inherit()).output().context("cannot list the benchmarks")?;
        if !output.status.success() {
            return Err(exit::usage("criterion does not take these arguments"));
        }
        let listed = String::from_utf8(output.stdout)?;
        Ok(Selection(listed.lines().filter_map(|line| line.strip_suffix(": benchmark")).map(String::from).collect()))
    }

    fn holds(&self, workload: &str, strategy: &str) -> bool {
        self.0.contains(&format!("{workload}/{strategy}"))
    }

    /// The selected workloads, under the selected strategies and the baseline.
    fn plan(&self, quick: bool, arguments: &[String]) -> Result<Results> {
        if self.0.is_empty() {
            return Err(exit::usage("the filter selects nothing; `cargo bench -- --list` shows the ids"));
        }
        let (mut workloads, mut strategies) = (monobox_suite::default_workloads(), strategies());
        let (is_whole, baseline) = (self.0.len() == workloads.len() * strategies.len(), strategies[0]);
        workloads.retain(|workload| strategies.iter().any(|strategy| self.holds(&workload.name, strategy)));
        strategies
            .retain(|&name| name == baseline || workloads.iter().any(|workload| self.holds(&workload.name, name)));

        let defaults = Options { abridged: is_whole, ..SamplingArgs::default().options() };
        let mut plan = plan::new(&strategies, SamplingArgs { quick, ..SamplingArgs::default() }.over(&defaults))?;
        let given = arguments.iter().filter(|argument| *argument != "--bench").join(" ");
        plan.provenance.command =
            if given.is_empty() { "cargo bench".into() } else { format!("cargo bench -- {given}") };
        let workloads = workloads.iter().map(|workload| plan::embedded_workload(workload, None)).try_collect()?;
        plan::set_workloads(&mut plan, workloads)?;
        if is_whole && !quick {
            let explained = plan.workloads.iter_mut().find(|workload| workload.name == EXPLAINED);
            let explained = explained.context("the suite lacks the waterfall's workload")?;
            explained.waterfall = monobox::session::waterfall::between(&[], explained)?;
            sweeps::add_short_versions(&mut plan)?;
        }
        Ok(plan)
    }
}

/// Gives criterion each round as one sample, or as two if there are too few. A cell that was refused or failed has none.
fn hand_over(criterion: &mut Criterion, workload: &Workload, selection: &Selection) {
    let mut group = criterion.benchmark_group(&workload.name);
    // Handing over takes no time, so these two only decide how many iterations criterion asks for.
    group
        .sampling_mode(SamplingMode::Flat)
        .warm_up_time(Duration::from_nanos(1))
        .measurement_time(Duration::from_secs(1));
    for cell in workload.cells.iter().filter(|cell| selection.holds(&workload.name, &cell.strategy)) {
        let rounds = cell.rounds(Metric::RunTime);
        if rounds.is_empty() {
            continue;
        }
        // However many the warm-up takes, the samples that follow hold each round equally often.
        let mut times = rounds.iter().cycle();
        group.sample_size(CRITERION_LEAST_SAMPLES.next_multiple_of(rounds.len())).bench_function(
            &cell.strategy,
            |bencher| {
                let call_ns = times.next().expect("a cycle has no end");
                bencher.iter_custom(|calls| Duration::from_secs_f64(call_ns * calls as f64 / 1e9));
            },
        );
    }
}

/// For criterion's modes that take no sample, such as listing and testing: an iteration is a whole `monobox run`.
fn offer_single_calls(is_offered: impl Fn(&str, &str) -> bool) -> Outcome {
    let mut criterion = criterion();
    for workload in monobox_suite::default_workloads() {
        let mut group = criterion.benchmark_group(&workload.name);
        for strategy in strategies().into_iter().filter(|strategy| is_offered(&workload.name, strategy)) {
            let mut run = Command::new(MONOBOX);
            run.args(["run", &workload.name, "-s", strategy]).stdout(Stdio::null());
            group.bench_function(strategy, |bencher| {
                bencher.iter(|| assert!(run.status().is_ok_and(|status| status.success()), "{run:?} failed"));
            });
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn accepts(workload: &str, strategy: &str) -> bool {
    let program = monobox_suite::workload(workload).map(|workload| source::check_workload(&workload));
    let (Some(Ok(program)), Ok(strategy)) = (program, strategy.parse()) else { return true };
    !matches!(monobox_pipeline::census(&program, &strategy), Err(monobox_pipeline::Error::Refused { .. }))
}
