//! A part of a run: some of its strategies and workloads.

use itertools::Itertools;

use crate::analysis::Analysis;
use crate::text::counted;
use crate::{Cell, Error, Results, Workload};

/// What to keep. An empty list keeps all.
#[derive(Default)]
pub struct Subset {
    /// In the order that they are to have.
    pub strategies: Vec<String>,
    pub workloads: Vec<String>,
    /// Their workloads are kept beside the named ones.
    pub groups: Vec<String>,
    /// Workloads and groups that are dropped all the same.
    pub without: Vec<String>,
}

impl Results {
    /// Results of their own, in which no stored value has changed.
    pub fn subset(&self, subset: &Subset) -> Result<Results, Error> {
        subset.check(self)?;
        let mut part = self.clone();
        part.workloads.retain(|workload| subset.keeps(workload));
        part.peer_runs.iter_mut().for_each(|run| run.workloads.retain(|workload| subset.keeps(workload)));
        if part.workloads.is_empty() && !self.workloads.is_empty() {
            return Err(Error::Presentation("that leaves no workload".into()));
        }
        if subset.names_workloads() {
            part.sweeps.clear();
            part.rebuilds.clear();
        }
        if !subset.strategies.is_empty() {
            part.keep_strategies(&subset.strategies);
            if part.strategies.is_empty() && !part.workloads.is_empty() {
                return Err(Error::Presentation(
                    "that leaves none of the strategies that the workloads ran under".into(),
                ));
            }
        }
        let [kept, all] = [&part, self].map(|it| (it.workloads.len(), it.strategies.len()));
        if kept != all {
            let workloads = counted(all.0, "workload");
            part.warnings.push(format!(
                "this is a part of a run: {} of its {workloads}, under {} of its {} strategies",
                kept.0, kept.1, all.1
            ));
        }
        Ok(part)
    }

    fn keep_strategies(&mut self, names: &[String]) {
        let keep = |cells: &mut Vec<Cell>| {
            cells.retain(|cell| names.contains(&cell.strategy));
            cells.sort_by_key(|cell| names.iter().position(|name| *name == cell.strategy));
        };
        self.strategies = names.iter().unique().filter_map(|name| self.strategy(name).cloned()).collect();
        for workload in &mut self.workloads {
            keep(&mut workload.cells);
            let ends = [workload.waterfall.first(), workload.waterfall.last()];
            if !ends.into_iter().flatten().all(|step| names.contains(&step.cell.strategy)) {
                workload.waterfall.clear();
            }
        }
        self.sweeps.iter_mut().flat_map(|sweep| &mut sweep.points).for_each(|point| keep(&mut point.cells));
        self.sweeps.retain(|sweep| !sweep.strategies().is_empty());
        self.rebuilds.retain(|rebuild| names.contains(&rebuild.cell.strategy));
        for feature in &mut self.features {
            feature.accepted_by.retain(|name| names.contains(name));
            feature.refused_by.retain(|name| names.contains(name));
        }
        self.peer_runs.retain(|run| run.peers().any(|(peer, _)| names.iter().any(|name| name == peer)));
        // Some points of the design space are strategies like any others.
        self.contrasts.clear();
    }
}

impl Subset {
    fn names_workloads(&self) -> bool {
        !self.workloads.is_empty() || !self.groups.is_empty()
    }

    fn keeps(&self, workload: &Workload) -> bool {
        let has_group = |names: &[String]| names.iter().any(|name| name == workload.group_name());
        let is_named = self.workloads.contains(&workload.name) || has_group(&self.groups);
        let is_dropped = self.without.contains(&workload.name) || has_group(&self.without);
        (is_named || !self.names_workloads()) && !is_dropped
    }

    fn check(&self, results: &Results) -> Result<(), Error> {
        let workloads = results.workloads.iter().map(|workload| &*workload.name).collect_vec();
        let groups = results.workloads.iter().map(Workload::group_name).unique().collect_vec();
        let peers = results.peer_runs.iter().flat_map(Results::peers).map(|(peer, _)| peer);
        let strategies = Analysis::new(results).all_strategies.into_iter().chain(peers).unique().collect_vec();
        Error::unless_known("strategy", &self.strategies, &strategies)?;
        Error::unless_known("workload", &self.workloads, &workloads)?;
        Error::unless_known("group", &self.groups, &groups)?;
        Error::unless_known("workload or group", &self.without, &[groups, workloads].concat())
    }
}
