//! The sampler against scripted workers: exact numbers, and no waiting.

mod collector;
mod drift;
mod scripted;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use itertools::Itertools;
use monobox_reports::{Cell, Metric, Options, Status, stats};

use self::scripted::*;
use super::checksum::Reference;
use super::effort::Effort;
use super::entrant::{Answer, Collector};
use super::sampler::Sampler;
use super::self_test::SelfTest;
use super::toolchain::{Rejection, Runtime};
use super::warning::Warning;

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
fn later_workers_get_one_call_of_warm_up_only_if_that_was_enough_for_the_first() {
    let measured = |call_times: &'static [u64]| {
        let most_calls = Arc::new(Mutex::new(0));
        let noted = most_calls.clone();
        let entrant = Scripted::new(move |call| {
            if call.n == N && call.round == 9 {
                *noted.lock().unwrap() = call.made + call.calls;
            }
            Ok(call.each_taking(call_times[(call.made as usize).min(call_times.len() - 1)] * MS))
        });
        assert_eq!(sample(&[entrant])[0].rounds(Metric::RunTime), [20e6; 10]);
        let turns = 2;
        *most_calls.lock().unwrap() - turns
    };
    assert_eq!(measured(&[50, 20]), 1);
    assert_eq!(measured(&[50, 30, 20]), 4);
}

#[test]
fn a_quick_run_has_three_rounds() {
    let effort = effort(Options { rounds: 3, quick: true, ..Options::default() });
    assert_eq!(sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[Scripted::steady(MS)]).rounds, 3);
}

#[test]
fn a_quick_exploration_starts_each_worker_once_and_compiles_while_its_time_lasts() {
    let quick = Effort::exploring(&Options { rounds: 3, quick: true, ..Options::default() });
    for (compile_time_limit, compiles) in [(Duration::MAX, 3), (Duration::ZERO, 1)] {
        let effort = Effort { compile_time_limit, clock_step_ns: 0.0, ..quick };
        let first_only = Scripted::new(|call| Ok(call.each_taking((1 + call.round) * MS)));
        let cells = sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[first_only]).cells;
        assert_eq!(cells[0].rounds(Metric::RunTime), [1e6; 3]);
        assert_eq!(cells[0].rounds(Metric::CompileTime).len(), compiles);
    }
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
            // Nothing else asks for as many calls as a turn does.
            if call.n == N && call.calls == 10 {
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
fn the_turns_of_a_round_share_a_core_unless_a_peer_has_threads_of_its_own() {
    let by_core = || Scripted::new(|call| Ok(call.each_taking(call.core.map_or(MS, |core| (2 + core as u64) * MS))));
    let cells = sample(&[by_core(), by_core(), Scripted { runtime: Runtime::Collected, ..by_core() }]);
    assert_eq!(ratio(&cells).interval, Some((1.0, 1.0)));
    assert!(cells[0].value(Metric::RunTime) >= Some(2e6));
    assert_eq!(cells[2].value(Metric::RunTime), Some(1e6));
}

#[test]
fn forms_of_a_task_share_their_rounds_and_keep_their_own_n_and_checksum() {
    let form = |checksum| {
        let by_layout = Scripted::new(move |call| Ok(Answer { checksum, ..call.each_taking(MS + call.layout % MS) }));
        [Scripted { survey: Ok(checksum), ..by_layout }]
    };
    let (first, second) = (form(1), form(2));
    let fields = [field(N, Reference::Checksum(1), &first), field(2 * N, Reference::Checksum(2), &second)];
    let cells = sampler().sample(&fields).into_iter().flat_map(|sampled| sampled.cells).collect_vec();
    assert!(!cells[0].rounds(Metric::RunTime).iter().all_equal());
    assert!((ratio(&cells).value - 2.0).abs() < 1e-9 && ratio(&cells).half_width() < 1e-9);
}

#[test]
fn few_workers_are_alive_at_once() {
    // Each worker holds a copy of its entrant's script, so the copies count them.
    let script = Scripted::steady(MS).script;
    let counted = Arc::new(Mutex::new(Arc::downgrade(&script)));
    let own = counted.clone();
    let counting = Scripted::new(move |call| {
        assert!(own.lock().unwrap().strong_count() <= 101 + 32);
        script(call)
    });
    *counted.lock().unwrap() = Arc::downgrade(&counting.script);
    let entrants = (0..100).map(|_| Scripted { script: counting.script.clone(), ..Scripted::steady(MS) }).collect_vec();
    assert!(sample(&entrants).iter().all(|cell| cell.rounds(Metric::RunTime).len() == 10));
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
    let cells = sample(&[Scripted { runtime: Runtime::Tiered { least_calls: [0; 2] }, ..tiered }]);
    assert_eq!(cells[0].rounds(Metric::RunTime), [1e6; 10]);
    assert_eq!(cells[0].rounds(Metric::CpuTime), [1.5e6; 10]);
}

#[test]
fn warm_up_lasts_until_the_last_tier_is_due() {
    let late = || Scripted::new(|call| Ok(call.each_taking(if call.made < 60 { 40 * MS } else { 10 * MS })));
    let time = |least_calls| {
        sample(&[Scripted { runtime: Runtime::Tiered { least_calls: [least_calls; 2] }, ..late() }])[0]
            .rounds(Metric::RunTime)[9]
    };
    assert_eq!([time(0), time(64)], [40e6, 10e6]);
}

#[test]
fn a_large_program_is_given_longer_to_reach_its_last_tier() {
    let time = |effort, slow_calls, least_calls| {
        let late =
            Scripted::new(move |call| Ok(call.each_taking(if call.made < slow_calls { 40 * MS } else { 20 * MS })));
        let peer = Scripted { runtime: Runtime::Tiered { least_calls: [0, least_calls] }, ..late };
        sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[peer]).cells[0].rounds(Metric::RunTime)[9]
    };
    let (usual, large) = (sampler().effort, sampler().effort.for_large_program());
    assert_eq!([time(usual, 80, 750), time(large, 80, 0)], [40e6, 20e6]);
    assert_eq!([time(large, 500, 0), time(large, 500, 750)], [40e6, 20e6]);
}

#[test]
fn a_turn_does_not_pay_for_what_a_wait_made_the_processor_forget() {
    for (call_ns, slow_calls) in [(MS, 2), (MS / 100, 150), (MS / 15, 150)] {
        let forgetful = Scripted::new(move |call| {
            let cold_calls = (call.woke_at + slow_calls).saturating_sub(call.made).min(call.calls);
            let ns = (call.calls + 2 * cold_calls) * call_ns;
            Ok(Answer { cpu_ns: ns, wall_ns: ns, ..call.each_taking(0) })
        });
        assert_eq!(sample(&[forgetful])[0].rounds(Metric::RunTime), [call_ns as f64; 10]);
    }
}

#[test]
fn turns_are_sized_by_a_clock_that_ticks_every_10_ms() {
    const TICK: u64 = 10 * MS;
    for (call_ns, wall_tick) in [(9_000, 1), (3 * MS, 1), (9_000, TICK), (3 * MS, TICK)] {
        let ticking = Scripted::new(move |call| {
            assert!(call.calls * call_ns < 40 * TICK, "{} calls of {call_ns} ns are asked for", call.calls);
            let [start, end] = [call.made, call.made + call.calls].map(|calls| call.layout % TICK + calls * call_ns);
            let read = |tick| (end / tick - start / tick) * tick;
            Ok(Answer { cpu_ns: read(TICK), wall_ns: read(wall_tick), ..call.each_taking(0) })
        });
        let effort = Effort { clock_step_ns: TICK as f64, ..sampler().effort };
        let cells = sample_with(&Sampler { effort, ..sampler() }, Reference::Unknown, &[ticking]).cells;
        let error = cells[0].value(Metric::RunTime).unwrap() / call_ns as f64 - 1.0;
        assert!(error.abs() < 0.03, "{error} for calls of {call_ns} ns");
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
        sample_with(&Sampler { effort: effort(options), ..sampler() }, Reference::Unknown, &entrants)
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
        SelfTest::of(&Scripted::noisy(MS / 10, spread), (N, &Reference::Unknown), sampler(), || Ok(()))
            .unwrap()
            .passed()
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
