//! Old results against new ones, claim by claim.
//!
//! Sizes and counts must be equal. A time ratio holds unless the interval of new over old, Holm-corrected over all
//! time claims, lies wholly outside the tolerance. Absolute times are shown and never judged.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;

use crate::analysis::Analysis;
use crate::document::{Block, Entry, Table};
use crate::lookup::Program;
use crate::output::terminal;
use crate::stats::{self, Ratio};
use crate::text::{QUICK, counted, listed, number, times};
use crate::{Cell, Metric, Results, Status, Unit, Workload};

const TIMES: [Metric; 2] = [Metric::RunTime, Metric::CompileTime];

/// What held and what changed. `Display` gives it for a terminal.
pub struct Comparison {
    claims: Vec<Claim>,
    notes: Vec<String>,
    tolerance: f64,
}

struct Claim {
    program: String,
    strategy: String,
    subject: String,
    old: String,
    new: String,
    /// New over old, for a time ratio.
    change: Option<Ratio>,
    verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Held,
    Failed,
    /// Reported, and not judged.
    Shown,
}

impl Comparison {
    /// A `tolerance` of 0.05 is 5%.
    pub fn new(old: &Results, new: &Results, tolerance: f64) -> Self {
        let (before, after) = (&old.provenance.machine, &new.provenance.machine);
        let same_machine = before.cpu == after.cpu && before.cores == after.cores;
        let mut judge = Judge { old, new, same_machine, claims: Vec::new(), notes: differences(old, new) };
        if !same_machine {
            judge.notes.push("This is another machine, so times are only reported.".into());
        }
        judge.programs();
        judge.means();
        let Judge { mut claims, notes, .. } = judge;

        let is_time_claim = |claim: &&mut Claim| claim.verdict == Verdict::Held && claim.change.is_some();
        let time_claims = claims.iter_mut().filter(is_time_claim).collect_vec();
        let p_values =
            time_claims.iter().flat_map(|claim| claim.change).map(|it| it.p_outside(tolerance)).collect_vec();
        for (claim, _) in time_claims.into_iter().zip(stats::holm(&p_values)).filter(|(_, rejected)| *rejected) {
            claim.verdict = Verdict::Failed;
        }
        Self { claims, notes, tolerance }
    }

    /// Whether there was something to judge, and all of it held.
    pub fn held(&self) -> bool {
        self.count(Verdict::Failed) == 0 && self.count(Verdict::Held) > 0
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.claims.iter().filter(|claim| claim.verdict == verdict).count()
    }
}

struct Judge<'a> {
    old: &'a Results,
    new: &'a Results,
    same_machine: bool,
    claims: Vec<Claim>,
    notes: Vec<String>,
}

/// The program and the strategy that a claim is about.
type Place<'a> = (&'a str, &'a str);

impl Judge<'_> {
    fn claim(&mut self, place: Place, subject: &str, [old, new]: [String; 2], verdict: Verdict) -> &mut Claim {
        let (program, strategy) = (place.0.into(), place.1.into());
        self.claims.push_mut(Claim { program, strategy, subject: subject.into(), old, new, change: None, verdict })
    }

    fn programs(&mut self) {
        let mut new: HashMap<_, _> =
            self.new.programs().into_iter().map(|it| ((it.kind, it.name.clone()), it)).collect();
        let (mut edited, mut not_repeated) = (Vec::new(), Vec::new());
        for old in self.old.programs() {
            let new = new.remove(&(old.kind, old.name.clone()));
            match &new {
                None if old.kind != Program::WORKLOAD => not_repeated.push(old.name),
                Some(new) if !old.is_same_as(new) => edited.push(old.name),
                _ => self.program(&old, new.as_ref()),
            }
        }
        let added = new.into_keys().map(|(_, name)| name).sorted().collect();
        let remarks = [
            ("Not compared, since the source or n differs", edited),
            ("Not measured again", not_repeated),
            ("Only in the new results", added),
        ];
        let remarks = remarks.into_iter().filter(|(_, names)| !names.is_empty());
        self.notes.extend(remarks.map(|(remark, names)| format!("{remark}: {}.", listed(names))));
    }

    fn program(&mut self, old: &Program, new: Option<&Program>) {
        let checksums = [Some(old), new].map(|program| program?.checksum);
        if let [Some(before), Some(after)] = checksums {
            let verdict = if before == after { Verdict::Held } else { Verdict::Failed };
            self.claim((&old.name, ""), "checksum", [before, after].map(|sum| sum.to_string()), verdict);
        }
        let again = |cell: &Cell| new?.cells.iter().copied().find(|other| other.strategy == cell.strategy);
        let baselines = old.cells.first().and_then(|&baseline| Some([baseline, again(baseline)?]));
        for &cell in &old.cells {
            let place = (&*old.name, &*cell.strategy);
            match again(cell) {
                Some(new) if cell.status == Status::Ok && new.status == Status::Ok => {
                    self.exact_values(place, [cell, new]);
                    self.times(place, [cell, new], baselines);
                }
                new => self.status(place, cell.status, Status::of(new)),
            }
        }
    }

    fn status(&mut self, place: Place, old: Status, new: Status) {
        let lacks_toolchain = new == Status::Missing && self.old.is_peer(place.1);
        let verdict = match old {
            Status::Failed | Status::Missing => Verdict::Shown,
            _ if old == new => Verdict::Held,
            _ if lacks_toolchain => Verdict::Shown,
            _ => Verdict::Failed,
        };
        self.claim(place, "status", [old, new].map(|status| status.name().into()), verdict);
    }

    fn exact_values(&mut self, place: Place, [old, new]: [&Cell; 2]) {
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
            self.claim(place, metric.name(), values, if is_ours { Verdict::Failed } else { Verdict::Shown });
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

    /// The means, where both are over the same workloads.
    fn means(&mut self) {
        let old = Analysis::new(self.old);
        let Ok(new) = Analysis::new(self.new).against(old.baseline) else { return };
        let [before, after] = [&old, &new].map(|it| it.averaged.iter().sorted_by_key(|it| &it.name).collect_vec());
        let is_same =
            |(old, new): (&&&Workload, &&&Workload)| old.name == new.name && old.program().is_same_as(&new.program());
        if before.len() < 2 || before.len() != after.len() || !before.iter().zip(&after).all(is_same) {
            return;
        }
        for (strategy, metric) in old.rivals().into_iter().cartesian_product(TIMES) {
            let ratios = [&old, &new].map(|analysis| analysis.mean(strategy, metric).map(|mean| mean.ratio));
            self.time_ratio((&format!("mean of {}", before.len()), strategy), old.baseline, metric, ratios);
        }
    }

    fn time_ratio(&mut self, place: Place, baseline: &str, metric: Metric, ratios: [Option<Ratio>; 2]) {
        let [Some(old), Some(new)] = ratios else { return };
        let change = new.over(&old);
        let same_tools = self.has_same_toolchain(place.1) && self.has_same_toolchain(baseline);
        let is_judged = self.same_machine && same_tools && change.is_some_and(|change| change.interval.is_some());
        let (subject, values) = (format!("{} ratio", metric.name()), [old, new].map(|ratio| times(ratio.value)));
        self.claim(place, &subject, values, if is_judged { Verdict::Held } else { Verdict::Shown }).change = change;
    }

    fn has_same_toolchain(&self, strategy: &str) -> bool {
        toolchain(self.old, strategy) == toolchain(self.new, strategy)
    }

    /// The size of a linked file depends on the system's linker and C library.
    fn has_same_system(&self) -> bool {
        self.same_machine && self.old.provenance.machine.os == self.new.provenance.machine.os
    }
}

fn toolchain<'a>(results: &'a Results, strategy: &str) -> Option<&'a str> {
    Some(&results.strategy(strategy)?.peer.as_ref()?.version)
}

/// What differs in version or machine.
fn differences(old: &Results, new: &Results) -> Vec<String> {
    let facts = old.provenance.facts().into_iter().zip(new.provenance.facts());
    let facts = facts.map(|((name, before), (_, after))| (name, before, after));
    let peers = old.strategies.iter().filter_map(|strategy| {
        let after = toolchain(new, &strategy.name).unwrap_or("not measured");
        Some((&*strategy.name, strategy.peer.as_ref()?.version.clone(), after.to_owned()))
    });
    let differing = facts.chain(peers).filter(|(_, before, after)| before != after);
    let mut notes =
        differing.map(|(name, before, after)| format!("{name} differs: {before}, now {after}.")).collect_vec();
    let quick = [("old", old), ("new", new)].into_iter().filter(|(_, results)| results.options.quick);
    notes.extend(quick.map(|(age, _)| format!("The {age} results are from a {QUICK}.")));
    notes
}

fn claim_table<'a>(caption: &str, claims: impl Iterator<Item = &'a Claim>) -> Block {
    let head = ["verdict", "workload", "strategy", "claim", "old", "new", "new/old"];
    let mut table = Table::of_words(caption, &head);
    for claim in claims {
        let verdict = match claim.verdict {
            Verdict::Held => "held",
            Verdict::Failed => "FAILED",
            Verdict::Shown => "",
        };
        let change = claim.change.map_or_else(Entry::default, Entry::ratio);
        table.push(&[verdict, &claim.program, &claim.strategy, &claim.subject, &claim.old, &claim.new], [change]);
    }
    Block::Table(table)
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (held, failed) = (self.count(Verdict::Held), self.count(Verdict::Failed));
        let mut blocks = vec![claim_table("Claims; a row without a verdict is only reported", self.claims.iter())];
        if failed > 0 {
            blocks.push(claim_table("What failed", self.claims.iter().filter(|it| it.verdict == Verdict::Failed)));
        }
        blocks.push(Block::List(self.notes.clone()));
        blocks.push(Block::Text(match held + failed {
            0 => "The results have no claim in common, so nothing is confirmed.".into(),
            all => format!(
                "{held} of {} held, and {failed} failed. A time ratio fails when its 95% interval of new over old, \
                 Holm-corrected, lies wholly outside {}%; the intervals above are not corrected.",
                counted(all, "claim"),
                number(self.tolerance * 100.0)
            ),
        }));
        out.write_str(&terminal::render(&blocks))
    }
}
