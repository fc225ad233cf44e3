//! Which workloads enter means, and which are averaged apart.

use crate::text::counted;
use crate::{Results, Status, Workload};

const APPLICATIONS: &str = "applications";

/// A control has nothing generic to pay for, and a feature is there to be refused. The others are stress tests.
const GROUPS_OUTSIDE_MEANS: [&str; 4] = ["controls", "features", "footprint", "generated"];
/// Programs that nothing was tuned to. They check the suite's means, and so have means only in a run of their own.
const HOLDOUT: &str = "holdout";

/// Version 0.1.0 had no applications, and gave their group's name to two kernels.
const MISNAMED: (&str, [&str; 2]) = ("0.1.0", ["json", "type_inference"]);

/// Workloads that are averaged together.
#[derive(Clone)]
pub(crate) struct Tier<'a> {
    /// What one of them is called.
    pub noun: &'static str,
    pub workloads: Vec<&'a Workload>,
}

impl Tier<'_> {
    /// Such as `5 applications`.
    pub fn counted(&self) -> String {
        counted(self.workloads.len(), self.noun)
    }

    /// The same, but a lone workload is named.
    pub fn described(&self) -> String {
        match self.workloads[..] {
            [only] => only.name.clone(),
            _ => self.counted(),
        }
    }

    pub fn is_applications(&self) -> bool {
        APPLICATIONS.strip_suffix('s') == Some(self.noun)
    }
}

impl Results {
    /// The workloads that enter means. A peer that lacks one does not take it from our own strategies' means.
    pub(crate) fn averaged(&self) -> Vec<&Workload> {
        let has_ours = self.strategies.iter().any(|it| it.peer.is_none());
        let deciding = self.strategies.iter().filter(|it| it.peer.is_none() || !has_ours);
        let all_ran =
            |workload: &Workload| deciding.clone().all(|it| Status::of(workload.cell(&it.name)) == Status::Ok);
        let is_holdout_run = self.workloads.iter().all(|it| it.group == HOLDOUT);
        let counts =
            |group: &str| if group == HOLDOUT { is_holdout_run } else { !GROUPS_OUTSIDE_MEANS.contains(&group) };
        self.workloads.iter().filter(|it| counts(&it.group) && all_ran(it)).collect()
    }

    /// The applications and then the kernels, or without applications all as one. None is empty.
    pub(crate) fn tiers(&self) -> Vec<Tier<'_>> {
        let is_misnamed = |it: &Workload| self.provenance.version == MISNAMED.0 && MISNAMED.1.contains(&&*it.name);
        let (applications, others): (Vec<_>, _) =
            self.averaged().into_iter().partition(|it| it.group == APPLICATIONS && !is_misnamed(it));
        let noun = if applications.is_empty() { "workload" } else { "kernel" };
        let tiers = [Tier { noun: "application", workloads: applications }, Tier { noun, workloads: others }];
        tiers.into_iter().filter(|tier| !tier.workloads.is_empty()).collect()
    }
}

impl Workload {
    pub(crate) fn group_name(&self) -> &str {
        if self.group.is_empty() { "other" } else { &self.group }
    }
}
