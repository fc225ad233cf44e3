//! Joining shards, and what is refused.

use expect_test::{Expect, expect};
use monobox_reports::*;

use crate::scripted::*;

fn shard(index: u32) -> Results {
    let mut shard = two(vec![pair(&format!("w{index}"), "", 2.0)]);
    shard.options.shard = Some(Shard { index, count: 3 });
    shard
}

#[test]
fn shards_join_in_any_order() {
    let merged = Results::merge([3, 1, 2].map(shard).into()).unwrap();
    assert_eq!(merged, two(["w1", "w2", "w3"].map(|name| pair(name, "", 2.0)).into()));
    assert!(merged.is_complete());
}

#[test]
fn missing_shards_and_differing_cpus_are_named() {
    let mut other = shard(3);
    other.provenance.machine.cpu = "Another CPU".into();
    let merged = Results::merge(vec![shard(1), other]).unwrap();
    assert!(!merged.is_complete());
    assert_holds(&merged.terminal(), "Missing shards: 2.");
    assert_holds(&merged.terminal(), "different CPUs: A CPU and Another CPU.");
    assert_holds(&shard(2).terminal(), "Missing shards: 1 and 3.");
}

#[test]
fn parts_of_different_runs_are_refused() {
    #[track_caller]
    fn check(change: impl Fn(&mut Results), expected: Expect) {
        let mut second = shard(2);
        change(&mut second);
        expected.assert_eq(&Results::merge(vec![shard(1), second]).unwrap_err().to_string());
    }
    check(
        |it| it.provenance.version = "0.2.0".into(),
        expect!["cannot merge the results: they have different versions of monobox: `0.1.0` and `0.2.0`"],
    );
    check(
        |it| it.provenance.suite_hash = "f00".into(),
        expect!["cannot merge the results: they have different suites: `` and `f00`"],
    );
    check(
        |it| it.options.seed = 5,
        expect!["cannot merge the results: they have different options: `seed 0` and `seed 5`"],
    );
    check(
        |it| it.options.quick = true,
        expect!["cannot merge the results: they have different options: `no --quick` and `--quick`"],
    );
    check(
        |it| it.strategies.reverse(),
        expect!["cannot merge the results: they have different strategies: `mono,erased` and `erased,mono`"],
    );
    check(|it| *it = shard(1), expect!["cannot merge the results: shard 1 is given twice"]);
    check(
        |it| it.options.shard = None,
        expect![
            "cannot merge the results: a whole run is not a shard; to set two runs side by side, use `monobox compare`"
        ],
    );
    check(
        |it| it.workloads[0].name = "w1".into(),
        expect!["cannot merge the results: two shards hold the workload `w1`"],
    );
}

#[test]
fn sweeps_rebuilds_and_waterfalls_join_their_run() {
    let whole = everything(&["mono", "erased"], &["a", "b", "c"]);
    let mut bench = Results { sweeps: vec![], rebuilds: vec![], ..whole.clone() };
    bench.workloads[0].waterfall.clear();
    let explained = two(vec![whole.workloads[0].clone()]);
    let swept = Results { workloads: vec![], ..whole.clone() };
    let merged = Results::merge(vec![swept, explained, bench]).unwrap();
    assert_eq!((merged.workloads, merged.sweeps, merged.rebuilds), (whole.workloads, whole.sweeps, whole.rebuilds));
}

#[test]
fn sweep_that_would_lose_its_mark_is_refused() {
    let swept = Results { workloads: vec![], ..everything(&["mono", "reified"], &["a", "b", "c"]) };
    let error = Results::merge(vec![two(vec![pair("a", "", 2.0)]), swept]).unwrap_err();
    assert_holds(&error.to_string(), "a sweep measures `reified`");
}
