//! Lists the claims of two results, each with its own verdict. Failing a time ratio takes all of them together.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Claim, Rules, Verdict};
use crate::analysis::Analysis;
use crate::document::Entry;
use crate::lookup::Program;
use crate::means::Mean;
use crate::stats::Ratio;
use crate::text::{counted, listed, times};
use crate::{Cell, Metric, Results, Status, Unit};

const TIMES: [Metric; 2] = [Metric::RunTime, Metric::CompileTime];

/// What the IR alone decides. Collections are not among them, since the nursery grows with the frames on the stack.
const SAME_ON_EVERY_TARGET: [Metric; 12] = [
    Metric::Bodies,
    Metric::Allocations,
    Metric::AllocatedBytes,
    Metric::Boxes,
    Metric::Casts,
    Metric::IndirectCalls,
    Metric::Lookups,
    Metric::GenericEditUnits,
    Metric::LeafEditUnits,
    Metric::InstancesMade,
    Metric::InstancesDiscarded,
    Metric::PrelinkRounds,
];

pub(super) struct Judge<'a> {
    old: &'a Results,
    new: &'a Results,
    rules: Rules,
    same_machine: bool,
    same_target: bool,
    claims: Vec<Claim>,
    edited: Vec<String>,
}

/// The program and the strategy that a claim is about.
type Place<'a> = (&'a str, &'a str);

impl Judge<'_> {
    /// The claims, and why some are not compared.
    pub fn all(old: &Results, new: &Results, rules: Rules) -> (Vec<Claim>, Vec<String>) {
        let (before, after) = (&old.provenance.machine, &new.provenance.machine);
        let same_target = before.has_target_of(after);
        let same_machine = same_target && before.cpu == after.cpu && before.cores == after.cores;
        let mut judge = Judge { old, new, rules, same_machine, same_target, claims: Vec::new(), edited: Vec::new() };
        judge.programs();
        judge.forms();
        judge.means();
        let mut notes = Vec::new();
        if !same_machine {
            notes.push("This is another machine, so times are only reported.".into());
        }
        if !same_target {
            notes.push(
                "This is code for another target, so sizes, and counts that depend on it, are only reported.".into(),
            );
        }
        if rules.allows_other_code {
            notes.push("This is another version of monobox, so sizes and counts that differ are only reported.".into());
        }
        if !judge.edited.is_empty() {
            let names = listed(&judge.edited);
            notes.push(format!("Exact figures that differ are only reported where the source or n differs: {names}."));
        }
        (judge.claims, notes)
    }

    fn claim(&mut self, place: Place, subject: &str, [old, new]: [String; 2], verdict: Verdict) -> &mut Claim {
        let (program, strategy) = (place.0.into(), place.1.into());
        self.claims.push_mut(Claim { program, strategy, subject: subject.into(), old, new, change: None, verdict })
    }

    fn on_one_side(&mut self, place: Place, sides: [&str; 2]) {
        self.claim(place, "all", sides.map(String::from), Verdict::NotCompared);
    }

    fn programs(&mut self) {
        let mut new: HashMap<_, _> =
            self.new.programs().into_iter().map(|it| ((it.kind, it.name.clone()), it)).collect();
        for old in self.old.programs() {
            match new.remove(&(old.kind, old.name.clone())) {
                None if old.kind != Program::WORKLOAD => self.on_one_side((&old.name, ""), ["present", "absent"]),
                new => self.program(&old, new.as_ref()),
            }
        }
        for name in new.into_keys().map(|(_, name)| name).sorted() {
            self.on_one_side((&name, ""), ["absent", "present"]);
        }
    }

    fn program(&mut self, old: &Program, new: Option<&Program>) {
        let is_edited = new.is_some_and(|new| !old.is_same_as(new));
        if is_edited {
            self.edited.push(old.name.clone());
        }
        if let [Some(before), Some(after)] = [Some(old), new].map(|program| program?.checksum) {
            let verdict = if before == after { Verdict::Held } else { differing(is_edited) };
            self.claim((&old.name, ""), "checksum", [before, after].map(|sum| sum.to_string()), verdict);
        }
        let may_differ = is_edited || self.rules.allows_other_code;
        let again = |strategy: &str| new?.cell(strategy);
        let baselines = old.cells.first().and_then(|&baseline| Some([baseline, again(&baseline.strategy)?]));
        let old_strategies = old.cells.iter().map(|cell| &*cell.strategy).chain(old.unmeasured.iter().copied());
        let new_strategies = new.iter().flat_map(|new| &new.cells).map(|cell| &*cell.strategy);
        for strategy in old_strategies.chain(new_strategies).unique() {
            let place = (&*old.name, strategy);
            match [old.cell(strategy), again(strategy)] {
                [Some(old), Some(new)] if old.status == Status::Ok && new.status == Status::Ok => {
                    self.exact_values(place, [old, new], may_differ);
                    self.times(place, [old, new], baselines);
                }
                cells => self.status(place, cells.map(Status::of), is_edited),
            }
        }
    }

    fn status(&mut self, place: Place, [old, new]: [Status; 2], is_edited: bool) {
        let verdict = match (old, new) {
            (Status::Failed | Status::Missing, _) => Verdict::NotCompared,
            _ if old == new => Verdict::Held,
            (_, Status::Missing) => differing(self.old.is_peer(place.1)),
            (_, Status::Refused) => differing(is_edited),
            (_, Status::Ok) => differing(is_edited || self.rules.allows_other_code),
            (_, Status::Failed) => Verdict::Failed,
        };
        self.claim(place, "status", [old, new].map(|status| status.name().into()), verdict);
    }

    fn exact_values(&mut self, place: Place, [old, new]: [&Cell; 2], may_differ: bool) {
        let mut equal = 0;
        for (&metric, before) in old.exact.iter().filter(|(metric, _)| **metric != Metric::ProcessMemory) {
            let after = new.exact.get(&metric);
            if after == Some(before) {
                equal += 1;
                continue;
            }
            let is_ours = self.has_same_toolchain(place.1) && (metric != Metric::FileSize || self.has_same_system());
            let unit = if metric.unit() == Unit::Bytes { " B" } else { "" };
            let values = [Some(before), after].map(|value| value.map_or("missing".into(), |it| format!("{it}{unit}")));
            let is_claim = self.same_target || !self.depends_on_target(place.1, metric);
            let verdict = if is_claim { differing(may_differ || !is_ours) } else { Verdict::Shown };
            self.claim(place, metric.name(), values, verdict);
        }
        if equal > 0 {
            self.claim(place, "sizes, counts", [counted(equal, "value"), "equal".into()], Verdict::Held);
        }
    }

    fn times(&mut self, place: Place, [old, new]: [&Cell; 2], baselines: Option<[&Cell; 2]>) {
        for metric in TIMES.into_iter().filter(|&metric| old.value(metric).is_some()) {
            let values = [old, new].map(|cell| Entry::value(Some(cell), metric).text);
            self.claim(place, metric.name(), values, Verdict::Shown);
            if let Some([old_baseline, new_baseline]) = baselines.filter(|[baseline, _]| baseline.strategy != place.1) {
                let ratios = [self.old.ratio(old, old_baseline, metric), self.new.ratio(new, new_baseline, metric)];
                self.time_ratio(place, &old_baseline.strategy, metric, ratios);
            }
        }
    }

    fn forms(&mut self) {
        let new: HashMap<_, _> = self.new.forms().into_iter().map(|form| (form.label(), form)).collect();
        for (old, strategy) in self.old.forms().into_iter().cartesian_product(&self.old.strategies) {
            let (label, strategy) = (old.label(), &*strategy.name);
            for metric in TIMES {
                let ratios = [Some(&old), new.get(&label)].map(|form| form?.ratio(strategy, metric));
                self.time_ratio((&label, strategy), strategy, metric, ratios);
            }
        }
    }

    /// Each tier's means, over the workloads that enter means on both sides. They weigh as in the old results.
    fn means(&mut self) {
        let (old, new) = (Analysis::new(self.old), Analysis::new(self.new));
        let again: HashMap<_, _> = new.averaged.iter().map(|&workload| (&workload.name, workload)).collect();
        for tier in &old.tiers {
            let common = tier.workloads.iter().filter_map(|&it| Some([it, *again.get(&it.name)?])).collect_vec();
            if common.len() < 2 {
                continue;
            }
            let which = if old.tiers.len() > 1 { counted(common.len(), tier.noun) } else { common.len().to_string() };
            for (strategy, metric) in old.rivals().into_iter().cartesian_product(TIMES) {
                let ratios = [(&old, 0), (&new, 1)].map(|(analysis, side)| {
                    let ratio = |workload| analysis.ratio_between(workload, (strategy, old.baseline), metric);
                    let ratios = common.iter().filter_map(|sides| Some((sides[0], ratio(sides[side])?)));
                    Mean::of(&ratios.collect_vec()).map(|mean| mean.repeated)
                });
                self.time_ratio((&format!("mean of {which}"), strategy), old.baseline, metric, ratios);
            }
        }
    }

    fn time_ratio(&mut self, place: Place, baseline: &str, metric: Metric, [old, new]: [Option<Ratio>; 2]) {
        let Some(old) = old else { return };
        let change = new.and_then(|new| new.over(&old));
        let is_comparable = self.same_machine && self.has_same_toolchain(place.1) && self.has_same_toolchain(baseline);
        let verdict = match change.filter(|_| is_comparable) {
            None => Verdict::NotCompared,
            Some(change) if change.is_inside(self.rules.tolerance) => Verdict::Held,
            Some(_) => Verdict::Inconclusive,
        };
        let values = [Some(old), new].map(|ratio| ratio.map_or("missing".into(), |ratio| times(ratio.value)));
        self.claim(place, &format!("{} ratio", metric.name()), values, verdict).change = change;
    }

    fn depends_on_target(&self, strategy: &str, metric: Metric) -> bool {
        // These choose their instances by the size of the machine code.
        let is_guided = strategy.starts_with("guided") || strategy.contains("exact=hot");
        is_guided || self.old.is_peer(strategy) || !SAME_ON_EVERY_TARGET.contains(&metric)
    }

    fn has_same_toolchain(&self, strategy: &str) -> bool {
        self.old.toolchain(strategy) == self.new.toolchain(strategy)
    }

    /// The size of a linked file depends on the system's linker and C library.
    fn has_same_system(&self) -> bool {
        self.same_machine && self.old.provenance.machine.os == self.new.provenance.machine.os
    }
}

/// The verdict on two exact figures that are not equal.
fn differing(is_explained: bool) -> Verdict {
    if is_explained { Verdict::NotCompared } else { Verdict::Failed }
}
