//! Every worker pays for its collections, however rare they are.

use monobox_reports::{Cell, Metric};

use super::scripted::*;
use crate::measure::checksum::Reference;
use crate::measure::entrant::{Answer, Collector};
use crate::measure::sampler::Sampler;
use crate::measure::warning::Warning;

const NURSERY: u64 = 4 << 20;

/// Its `k`th collection, counted from 1, takes `collection_ns(k)`.
fn collecting(call_ns: u64, calls_per_collection: u64, collection_ns: fn(u64) -> u64) -> Scripted {
    let entrant = Scripted::new(move |call| {
        let [before, after] = [call.made, call.made + call.calls].map(|calls| calls / calls_per_collection);
        let collector = Collector { ns: (before + 1..=after).map(collection_ns).sum(), collections: after - before };
        let ns = call.each_taking(call_ns).cpu_ns + collector.ns;
        Ok(Answer { cpu_ns: ns, wall_ns: ns, collector: Some(collector), ..call.each_taking(0) })
    });
    Scripted { bytes_per_call: NURSERY / calls_per_collection, ..entrant }
}

fn measured(entrant: Scripted) -> Cell {
    sample(&[entrant]).remove(0)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 0.01, "{actual} is not {expected}");
}

/// Rounds that all had the same collections would agree with each other, and all be wrong.
#[test]
fn intervals_cover_what_collections_of_unequal_cost_come_to() {
    let covers = |seed| {
        let entrants = [Scripted::steady(MS), collecting(MS, 16, |k| if k % 2 == 0 { 8 * MS } else { 0 })];
        let cells = sample_with(&Sampler { seed, ..sampler() }, Reference::Unknown, &entrants).cells;
        let (low, high) = ratio(&cells).interval.unwrap();
        (low..=high).contains(&1.25)
    };
    let covered = (0..40).filter(|&seed| covers(seed)).count();
    assert!(covered >= 35, "{covered} of 40");
}

#[test]
fn a_round_spans_several_collections_and_pays_for_them() {
    for (call_ns, calls_per_collection) in [(MS, 25), (MS, 59), (3 * MS, 17), (100 * MS, 2)] {
        let cell = measured(collecting(call_ns, calls_per_collection, |_| MS));
        assert!(cell.rounds(Metric::RoundCollections).iter().sum::<f64>() >= 27.0, "{cell:?}");
        for (run, collector) in cell.rounds(Metric::RunTime).iter().zip(cell.rounds(Metric::GcTime)) {
            assert!((run - collector - call_ns as f64).abs() < 1.0);
        }
        let paid = cell.value(Metric::GcTime).unwrap() * calls_per_collection as f64 / MS as f64;
        assert!((0.85..=1.15).contains(&paid), "{paid} at {calls_per_collection}");
    }
}

#[test]
fn a_worker_that_collects_rarely_is_charged_its_share() {
    for calls_per_collection in [100, 400, 1000] {
        let cell = measured(collecting(MS, calls_per_collection, |_| 8 * MS));
        let share = 8e6 / calls_per_collection as f64;
        assert_near(cell.value(Metric::GcTime).unwrap(), share);
        cell.rounds(Metric::RunTime).iter().for_each(|ns| assert_near(ns - 1e6, share));
        assert!(cell.rounds(Metric::RoundCollections).contains(&0.0));
    }
}

#[test]
fn the_share_counts_major_collections() {
    let cell = measured(collecting(MS, 200, |k| if k % 3 == 0 { 14 * MS } else { 2 * MS }));
    assert_near(cell.value(Metric::GcTime).unwrap(), 30_000.0);
}

#[test]
fn copying_what_was_set_up_is_in_no_round() {
    for calls_per_collection in [40, 400] {
        let cell = measured(collecting(MS, calls_per_collection, |k| if k == 1 { 50 * MS } else { 0 }));
        assert_eq!(cell.rounds(Metric::RunTime), [1e6; 10]);
    }
}

#[test]
fn only_a_collector_that_could_matter_is_waited_for() {
    let never = || collecting(MS, u64::MAX, |_| MS);
    assert!(measured(Scripted { bytes_per_call: 100, ..never() }).warnings.is_empty());
    assert_eq!(measured(Scripted { bytes_per_call: 100_000, ..never() }).warnings, [Warning::NoCollection.to_string()]);
}
