//! The sampler against scripted workers: exact numbers, and no waiting.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use itertools::Itertools;
use monobox_reports::{Cell, Metric, Options, Status, stats};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::checksum::Reference;
use super::effort::Effort;
use super::entrant::{Answer, Collector, Entrant, Figures, Worker};
use super::sampler::{Sampled, Sampler};
use super::self_test::SelfTest;
use super::toolchain::Rejection;
use super::warning::Warning;

const N: i64 = 1000;
const CHECKSUM: i64 = 42;
const MS: u64 = 1_000_000;

/// What a scripted call can depend on.
#[derive(Clone, Copy)]
struct Call {
    n: i64,
    /// Counts the entrant's processes at the full `n`, from 0.
    round: u64,
    layout: u64,
    /// The process's calls before this request.
    made: u64,
    calls: u64,
}

type Script = Arc<dyn Fn(Call) -> Result<Answer, String> + Send + Sync>;

struct Scripted {
    script: Script,
    survey: Result<i64, Rejection>,
    is_managed: bool,
    rounds: AtomicU64,
}

impl Scripted {
    fn new(script: impl Fn(Call) -> Result<Answer, String> + Send + Sync + 'static) -> Scripted {
        Scripted { script: Arc::new(script), survey: Ok(CHECKSUM), is_managed: false, rounds: AtomicU64::new(0) }
    }

    /// Every call takes `ns` at the full `n`.
    fn steady(ns: u64) -> Scripted {
        Scripted::new(move |call| Ok(call.each_taking(ns)))
    }

    /// Each process is up to `spread` faster or slower.
    fn noisy(ns: u64, spread: f64) -> Scripted {
        let luck = move |seed| 1.0 + ChaCha8Rng::seed_from_u64(seed).random_range(-spread..spread);
        Scripted::new(move |call| Ok(call.each_taking((ns as f64 * luck(call.round + ns)) as u64)))
    }
}

impl Call {
    fn each_taking(self, ns: u64) -> Answer {
        let total = ns * self.calls * self.n as u64 / N as u64;
        Answer { checksum: CHECKSUM, cpu_ns: total, wall_ns: total, ..Answer::default() }
    }
}

impl Entrant for Scripted {
    fn is_managed(&self) -> bool {
        self.is_managed
    }

    fn survey(&self) -> Result<Figures, Rejection> {
        let exact = vec![(Metric::Boxes, 7)];
        Ok(Figures { checksum: Some(self.survey.clone()?), exact, ..Figures::default() })
    }

    fn time_build(&self, links: bool) -> Result<Figures, String> {
        let samples = [(Metric::CompileTime, 5e6)].into_iter().chain(links.then_some((Metric::LinkTime, 9e6)));
        Ok(Figures { samples: samples.collect(), ..Figures::default() })
    }

    fn start(&self, n: i64, layout: u64) -> Result<Box<dyn Worker>, String> {
        let round = self.rounds.fetch_add(u64::from(n == N), Ordering::Relaxed);
        Ok(Box::new((self.script.clone(), Call { n, round, layout, made: 0, calls: 0 })))
    }
}

impl Worker for (Script, Call) {
    fn call(&mut self, calls: u64) -> Result<Answer, String> {
        let call = Call { calls, ..self.1 };
        self.1.made += calls;
        self.0(call)
    }
}

fn sampler() -> Sampler {
    Sampler { n: N, seed: 1, effort: Effort::of(&Options { rounds: 10, ..Options::default() }).least() }
}

fn sample_with(sampler: &Sampler, reference: Reference, entrants: &[Scripted]) -> Sampled {
    let named = ["a", "b", "c"].into_iter().zip(entrants.iter().map(|entrant| entrant as &dyn Entrant));
    sampler.sample(&named.collect_vec(), || reference)
}

fn sample(entrants: &[Scripted]) -> Vec<Cell> {
    sample_with(&sampler(), Reference::Checksum(CHECKSUM), entrants).cells
}

fn ratio(cells: &[Cell]) -> stats::Ratio {
    stats::paired_ratio(cells[1].rounds(Metric::RunTime), cells[0].rounds(Metric::RunTime)).unwrap()
}

#[track_caller]
fn check_warnings(entrant: Scripted, expected: &[Warning]) {
    let cells = sample(&[Scripted::steady(MS), entrant]);
    assert_eq!(cells[1].warnings, expected.iter().map(Warning::to_string).collect_vec());
}

#[test]
fn a_round_is_the_time_per_call() {
    let cells = sample(&[Scripted::steady(2 * MS), Scripted::steady(5 * MS)]);
    assert_eq!(cells[0].rounds(Metric::RunTime), [2e6; 10]);
    assert_eq!(cells[1].rounds(Metric::RunTime), [5e6; 10]);
    assert_eq!(cells[1].rounds(Metric::CompileTime), [5e6; 10]);
    assert_eq!(cells[1].rounds(Metric::LinkTime), [9e6; 3]);
    assert_eq!(cells[1].exact[&Metric::Boxes], 7);
    assert!(cells.iter().all(|cell| cell.warnings.is_empty()));
}

#[test]
fn a_quick_run_has_three_rounds() {
    let effort = Effort::of(&Options { rounds: 3, quick: true, ..Options::default() });
    assert_eq!(sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[Scripted::steady(MS)]).rounds, 3);
}

#[test]
fn no_round_is_dropped_when_time_runs_out() {
    let effort = Effort { most_rounds: 30, time_limit: Duration::ZERO, ..sampler().effort };
    assert_eq!(sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[Scripted::steady(MS)]).rounds, 10);
}

/// Who took each turn, with the layout that it had.
fn turns(seed: u64) -> Vec<(usize, u64)> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let entrants = [0, 1, 2].map(|index| {
        let log = log.clone();
        Scripted::new(move |call| {
            // Warm-up asks for fewer calls than a turn does.
            if call.n == N && call.calls > 2 {
                log.lock().unwrap().push((index, call.layout));
            }
            Ok(call.each_taking(MS))
        })
    });
    sample_with(&Sampler { seed, ..sampler() }, Reference::Unknown, &entrants);
    log.lock().unwrap().clone()
}

#[test]
fn turns_go_in_a_seeded_order_and_then_in_reverse() {
    let first = turns(1);
    assert_eq!(first.len(), 10 * 2 * 3);
    assert!(first.chunks(6).all(|round| round.iter().eq(round.iter().rev())));
    assert_eq!(first.chunks(6).map(|round| round[0].0).unique().count(), 3, "each entrant leads some round");
    assert_eq!(first.iter().map(|turn| turn.1).unique().count(), 10, "every round has its own layout");
    assert_eq!(first, turns(1));
    assert_ne!(first, turns(2));
}

#[test]
fn warm_up_lasts_as_long_as_the_worker_gets_faster() {
    let warming = Scripted::new(|call| Ok(call.each_taking(3 * MS + MS * 20u64.saturating_sub(call.made))));
    assert_eq!(sample(&[warming])[0].rounds(Metric::RunTime), [3e6; 10]);
}

#[test]
fn a_managed_peer_waits_out_a_plateau_and_is_credited_with_its_lower_clock() {
    let tiered = Scripted::new(|call| {
        let answer = call.each_taking(if call.made < 40 { 10 * MS } else { MS });
        Ok(Answer { cpu_ns: answer.cpu_ns * 3 / 2, ..answer })
    });
    let cells = sample(&[Scripted { is_managed: true, ..tiered }]);
    assert_eq!(cells[0].rounds(Metric::RunTime), [1e6; 10]);
    assert_eq!(cells[0].rounds(Metric::CpuTime), [1.5e6; 10]);
}

#[test]
fn a_round_spans_several_collections_and_pays_for_them() {
    for (call_ns, calls_per_collection) in [(MS, 25), (MS, 59), (3 * MS, 17), (100 * MS, 2)] {
        let collecting = Scripted::new(move |call| {
            let collections = (call.made + call.calls) / calls_per_collection - call.made / calls_per_collection;
            let (ns, collector) =
                (call.each_taking(call_ns).cpu_ns + collections * MS, Collector { ns: collections * MS, collections });
            Ok(Answer { checksum: CHECKSUM, cpu_ns: ns, wall_ns: ns, collector: Some(collector), arena_bytes: None })
        });
        let cell = &sample(&[collecting])[0];
        assert!(cell.rounds(Metric::RoundCollections).iter().all(|&collections| collections >= 3.0), "{cell:?}");
        for (run, collector) in cell.rounds(Metric::RunTime).iter().zip(cell.rounds(Metric::GcTime)) {
            let paid = collector * calls_per_collection as f64 / MS as f64;
            assert!((run - collector - call_ns as f64).abs() < 1.0 && (0.75..=1.34).contains(&paid), "{run} {paid}");
        }
    }
}

#[test]
fn one_wrong_checksum_in_a_late_round_leaves_no_figure() {
    let flaky =
        Scripted::new(|call| Ok(Answer { checksum: if call.round == 8 { 41 } else { 42 }, ..call.each_taking(MS) }));
    let cells = sample(&[Scripted::steady(MS), flaky]);
    assert_eq!(cells[1], Cell::failed("b", "wrong checksum: 41, expected 42"));
    assert_eq!(cells[0].rounds(Metric::RunTime).len(), 10);
}

#[test]
fn a_crash_or_a_refusal_costs_one_cell() {
    let crashing =
        Scripted::new(
            |call| if call.round == 3 && call.made > 5 { Err("gone".into()) } else { Ok(call.each_taking(MS)) },
        );
    let refusing = Scripted { survey: Err(Rejection::Refused("specialize".into())), ..Scripted::steady(MS) };
    let cells = sample(&[crashing, refusing, Scripted::steady(MS)]);
    assert_eq!(cells[..2], [Cell::failed("a", "gone"), Cell::refused("b", "specialize")]);
    assert_eq!(cells[2].rounds(Metric::RunTime), [1e6; 10]);
}

#[test]
fn without_a_reference_all_must_agree() {
    let entrants = [Scripted::steady(MS), Scripted::steady(MS), Scripted { survey: Ok(1), ..Scripted::steady(MS) }];
    let statuses =
        |reference| sample_with(&sampler(), reference, &entrants).cells.iter().map(|it| it.status).collect_vec();
    assert_eq!(statuses(Reference::Unknown), [Status::Failed; 3]);
    assert_eq!(statuses(Reference::Checksum(CHECKSUM)), [Status::Ok, Status::Ok, Status::Failed]);
    assert_eq!(statuses(Reference::Panic("division by zero".into())), [Status::Failed; 3]);
    let alone = sample_with(&sampler(), Reference::Unknown, &entrants[..1]);
    assert_eq!(alone.cells[0].warnings, [Warning::Unconfirmed.to_string()]);
}

#[test]
fn precision_adds_rounds_until_it_is_reached_or_time_is_up() {
    let with_limit = |seconds| {
        let options =
            Options { rounds: 10, precision: Some(0.01), time_limit_seconds: Some(seconds), ..Options::default() };
        let entrants = [Scripted::noisy(MS, 0.1), Scripted::noisy(2 * MS, 0.1)];
        sample_with(&Sampler { effort: Effort::of(&options), ..sampler() }, Reference::Unknown, &entrants)
    };
    let reached = with_limit(1e6);
    assert!(reached.is_precise && reached.rounds > 100 && ratio(&reached.cells).half_width() <= 0.01);
    assert!(reached.cells[1].warnings.is_empty());
    let cut_short = with_limit(0.0);
    assert!(!cut_short.is_precise && cut_short.rounds == 10);
    assert_eq!(cut_short.cells[1].warnings, [Warning::TimeLimit.to_string()]);
}

#[test]
fn doubtful_times_are_warned_of() {
    check_warnings(Scripted::new(|call| Ok(Call { n: N, ..call }.each_taking(MS / 2))), &[Warning::DoesNotGrow]);
    check_warnings(Scripted::steady(500), &[Warning::TooShort]);
    check_warnings(Scripted::noisy(MS, 0.6), &[Warning::TooNoisy]);
    let waiting = |answer: Answer| Answer { wall_ns: answer.cpu_ns * 12 / 10, ..answer };
    check_warnings(Scripted::new(move |call| Ok(waiting(call.each_taking(MS)))), &[Warning::BusyMachine]);
    let ever_faster = Scripted::new(|call| Ok(call.each_taking((2e9 * 0.9f64.powi(call.made as i32)) as u64)));
    check_warnings(ever_faster, &[Warning::NotSteady]);
}

#[test]
fn a_clock_that_stands_still_gives_a_warning_and_no_ratio() {
    let cells = sample(&[Scripted::steady(0), Scripted::steady(0)]);
    assert!(cells[1].warnings.contains(&Warning::TooShort.to_string()));
    assert!(stats::paired_ratio(cells[1].rounds(Metric::RunTime), cells[0].rounds(Metric::RunTime)).is_none());
}

#[test]
fn the_self_test_passes_on_a_quiet_machine_and_fails_on_a_noisy_one() {
    let passes = |spread| {
        SelfTest::of(&Scripted::noisy(MS / 10, spread), &Reference::Unknown, sampler(), || Ok(())).unwrap().passed()
    };
    assert!(passes(0.02));
    assert!(!passes(0.3));
}

#[test]
fn answers_are_read_in_each_form() {
    let plain = Answer { checksum: -1, cpu_ns: 2, wall_ns: 3, ..Answer::default() };
    assert_eq!("-1 2 3".parse(), Ok(plain));
    assert_eq!("-1 2 3 arena=4".parse(), Ok(Answer { arena_bytes: Some(4), ..plain }));
    assert_eq!("-1 2 3 4 5".parse(), Ok(Answer { collector: Some(Collector { ns: 4, collections: 5 }), ..plain }));
    assert_eq!("-1 2".parse::<Answer>(), Err("the worker answered \"-1 2\"".into()));
}
