//! The peers in results, and the yardsticks that they give: each strategy against the best of those beside it.

use itertools::Itertools;

use crate::analysis::{ERASED, MONO};
use crate::means::Mean;
use crate::stats::Ratio;
use crate::{Metric, Peer, Results, Workload};

/// The compiler that code size is customarily held against.
const SIZE_YARDSTICK: &str = "g++";

/// One of our strategies over whichever of some peers is best on each workload.
pub(crate) struct Yardstick<'a> {
    pub run: &'a Results,
    pub metric: Metric,
    pub strategy: &'a str,
    /// The peers in words.
    pub against: String,
    pub peers: Vec<&'a str>,
}

impl Results {
    /// This run if it has a peer, and those that were merged into it.
    pub(crate) fn runs_with_peers(&self) -> impl Iterator<Item = &Results> {
        [self].into_iter().chain(&self.peer_runs).filter(|run| run.peers().next().is_some())
    }

    pub(crate) fn peers(&self) -> impl Iterator<Item = (&str, &Peer)> {
        self.strategies.iter().filter_map(|it| Some((&*it.name, it.peer.as_ref()?)))
    }

    pub(crate) fn peer(&self, name: &str) -> Option<&Peer> {
        self.strategy(name)?.peer.as_ref()
    }

    /// The strategy that a peer stands beside. Results from before that was recorded have only these five peers.
    pub(crate) fn beside(&self, peer: &str) -> Option<&str> {
        Some(self.peer(peer)?.beside.as_deref().unwrap_or(if peer == "java" { ERASED } else { MONO }))
    }

    /// Whether its optimizer is on. The same results did not record that either.
    pub(crate) fn optimizes(&self, peer: &str) -> bool {
        self.peer(peer).is_some_and(|it| !it.unoptimized && (it.beside.is_some() || peer != "g++-O0"))
    }

    pub(crate) fn is_bytecode(&self, peer: &str) -> bool {
        self.strategy(peer).is_some_and(|it| it.just_in_time)
    }

    /// A zero has no logarithm.
    pub(crate) fn positive_ratio(&self, workload: &Workload, pair: (&str, &str), metric: Metric) -> Option<Ratio> {
        self.ratio(workload.cell(pair.0)?, workload.cell(pair.1)?, metric).filter(|ratio| ratio.value > 0.0)
    }

    /// The optimizing peers that build programs as they are written, with the strategy that each stands beside.
    pub(crate) fn rival_peers(&self) -> impl Iterator<Item = (&str, &str)> {
        let rivals = self.peers().filter(|(name, peer)| peer.expansion_of.is_none() && self.optimizes(name));
        rivals.filter_map(|(name, _)| Some((name, self.beside(name)?)))
    }

    /// Those whose strategy and at least one of whose peers were measured in this run.
    pub(crate) fn yardsticks(&self) -> Vec<Yardstick<'_>> {
        let beside = |strategy| self.rival_peers().filter(|it| it.1 == strategy).map(|it| it.0).collect_vec();
        let width = |peer: &&str| self.peer(peer)?.vector_bits;
        let natives = beside(MONO);
        let mut all = vec![self.yardstick(Metric::RunTime, MONO, "the fastest peer", natives.clone())];
        for bits in natives.iter().filter_map(width).unique() {
            let held = natives.iter().copied().filter(|peer| width(peer) == Some(bits)).collect();
            all.push(self.yardstick(Metric::RunTime, MONO, &format!("the fastest held to {bits} bits"), held));
        }
        for strategy in self.rival_peers().map(|it| it.1).filter(|&strategy| strategy != MONO).unique() {
            all.push(self.yardstick(Metric::RunTime, strategy, "the fastest peer", beside(strategy)));
        }

        all.push(self.yardstick(Metric::ProcessCompileTime, MONO, "the fastest peer", natives.clone()));
        let other_compilers = self.rival_peers().filter(|&(peer, beside)| beside != MONO && !self.is_bytecode(peer));
        all.extend(other_compilers.map(|(peer, _)| self.yardstick(Metric::ProcessCompileTime, MONO, peer, vec![peer])));

        if natives.contains(&SIZE_YARDSTICK) && natives.len() > 1 {
            all.push(self.yardstick(Metric::CodeSize, MONO, SIZE_YARDSTICK, vec![SIZE_YARDSTICK]));
        }
        all.push(self.yardstick(Metric::CodeSize, MONO, "the smallest peer", natives));
        all.retain(|it| !it.peers.is_empty() && self.strategy(it.strategy).is_some());
        all
    }

    fn yardstick<'a>(&'a self, metric: Metric, strategy: &'a str, best: &str, peers: Vec<&'a str>) -> Yardstick<'a> {
        let against = if let [only] = peers[..] { only } else { best };
        Yardstick { run: self, metric, strategy, against: against.to_owned(), peers }
    }
}

impl<'a> Yardstick<'a> {
    /// The best peer on this workload, and ours over it.
    pub fn on(&self, workload: &Workload) -> Option<(&'a str, Ratio)> {
        let over =
            |&peer: &&'a str| Some((peer, self.run.positive_ratio(workload, (self.strategy, peer), self.metric)?));
        self.peers.iter().filter_map(over).max_by(|a, b| a.1.value.total_cmp(&b.1.value))
    }

    /// Over those of the workloads that one of the peers ran.
    pub fn mean(&self, workloads: &[&'a Workload]) -> Option<Mean<'a>> {
        Mean::of(&workloads.iter().filter_map(|&it| Some((it, self.on(it)?.1))).collect_vec())
    }

    pub fn name(&self) -> String {
        format!("{} / {}", self.strategy, self.against)
    }
}
