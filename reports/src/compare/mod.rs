//! Old results against new ones, claim by claim.
//!
//! Invariant: nothing is passed over in silence. Whatever either side has either gets a verdict or is counted as not
//! compared. Only absolute times are no claims, and what differs with the target that the code was made for.

mod judge;
mod output;
mod ranking;

use itertools::Itertools;

use self::judge::Judge;
use crate::Results;
use crate::document::Table;
use crate::stats::{self, Ratio};
use crate::text::{QUICK, counted};

/// What a comparison asks of the new results.
#[derive(Clone, Copy)]
pub struct Rules {
    /// By how much a time ratio may change: 0.05 is 5%.
    pub tolerance: f64,
    /// Whether every claim must hold, so that one which is inconclusive or not compared fails the whole.
    pub is_strict: bool,
    /// Whether sizes and counts may differ, since another compiler made the old ones.
    pub allows_other_code: bool,
}

/// What held and what changed. `Display` gives it for a terminal.
pub struct Comparison {
    claims: Vec<Claim>,
    /// Only where the targets differ.
    ranking: Option<Table>,
    notes: Vec<String>,
    rules: Rules,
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
    /// The interval lies neither inside the tolerance nor outside it.
    Inconclusive,
    NotCompared,
    /// An absolute time, or a size of another target, which is no claim.
    Shown,
}

impl Comparison {
    pub fn new(old: &Results, new: &Results, rules: Rules) -> Self {
        let (mut claims, remarks) = Judge::all(old, new, rules);
        let is_time_claim = |claim: &&mut Claim| matches!(claim.verdict, Verdict::Held | Verdict::Inconclusive);
        let time_claims = claims.iter_mut().filter(is_time_claim).filter_map(|claim| Some((claim.change?, claim)));
        let (p_values, time_claims): (Vec<_>, Vec<_>) =
            time_claims.map(|(change, claim)| (change.p_outside(rules.tolerance), claim)).unzip();
        for (claim, _) in time_claims.into_iter().zip(stats::holm(&p_values)).filter(|(_, rejected)| *rejected) {
            claim.verdict = Verdict::Failed;
        }
        let ranking =
            (!old.provenance.machine.has_target_of(&new.provenance.machine)).then(|| ranking::table(old, new));
        Self { claims, ranking, notes: [differences(old, new), remarks].concat(), rules }
    }

    /// Whether there was something to judge, and it meets the rules.
    pub fn passed(&self) -> bool {
        let open = self.count(Verdict::Inconclusive) + self.count(Verdict::NotCompared);
        self.count(Verdict::Failed) == 0 && self.judged() > 0 && !(self.rules.is_strict && open > 0)
    }

    fn judged(&self) -> usize {
        self.count(Verdict::Held) + self.count(Verdict::Failed) + self.count(Verdict::Inconclusive)
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.claims.iter().filter(|claim| claim.verdict == verdict).count()
    }

    fn verdict_line(&self) -> String {
        let [held, failed, inconclusive, not_compared] =
            [Verdict::Held, Verdict::Failed, Verdict::Inconclusive, Verdict::NotCompared].map(|it| self.count(it));
        let all = counted(self.judged() + not_compared, "claim");
        let counts = format!(
            "{held} of {all} held, and {failed} failed; {inconclusive} inconclusive, {not_compared} not compared."
        );
        match self.judged() {
            0 => format!("{counts} The results have no claim in common, so nothing is confirmed."),
            _ if failed == 0 && !self.passed() => format!("{counts} Under --strict, every claim must hold."),
            _ => counts,
        }
    }
}

/// What differs in version or machine.
fn differences(old: &Results, new: &Results) -> Vec<String> {
    let facts = old.provenance.facts().into_iter().zip(new.provenance.facts());
    let facts = facts.map(|((name, before), (_, after))| (name, before, after));
    let peers = old.strategies.iter().filter_map(|strategy| {
        let after = new.toolchain(&strategy.name).unwrap_or("not measured");
        Some((&*strategy.name, strategy.peer.as_ref()?.version.clone(), after.to_owned()))
    });
    let differing = facts.chain(peers).filter(|(_, before, after)| before != after);
    let mut notes =
        differing.map(|(name, before, after)| format!("{name} differs: {before}, now {after}.")).collect_vec();
    let quick = [("old", old), ("new", new)].into_iter().filter(|(_, results)| results.options.quick);
    notes.extend(quick.map(|(age, _)| format!("The {age} results are from a {QUICK}.")));
    notes
}
