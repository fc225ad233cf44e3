//! Forms of one task: workloads that do the same work, written in different ways.

use indexmap::IndexMap;

use crate::stats::Ratio;
use crate::{Metric, Results, Workload};

/// A workload, and the form of its task that it is set against.
#[derive(Clone, Copy)]
pub(crate) struct Form<'a> {
    pub workload: &'a Workload,
    pub reference: &'a Workload,
}

impl Results {
    /// The positions of the workloads that are measured in the same rounds: the forms of each task, and each other alone.
    pub fn measured_together(&self) -> Vec<Vec<usize>> {
        let mut sets: IndexMap<_, Vec<_>> = IndexMap::new();
        for (index, workload) in self.workloads.iter().enumerate() {
            sets.entry(workload.task.as_ref().ok_or(index)).or_default().push(index);
        }
        sets.into_values().collect()
    }

    /// A task's reference is the form that has its name, or else its first.
    pub(crate) fn forms(&self) -> Vec<Form<'_>> {
        let mut forms = Vec::new();
        for set in self.measured_together() {
            let workloads = set.iter().map(|&index| &self.workloads[index]);
            let named = workloads.clone().find(|workload| workload.task.as_ref() == Some(&workload.name));
            let reference = named.unwrap_or(&self.workloads[set[0]]);
            let others = workloads.filter(|workload| workload.name != reference.name);
            forms.extend(others.map(|workload| Form { workload, reference }));
        }
        forms
    }
}

impl Form<'_> {
    pub fn label(&self) -> String {
        format!("{} / {}", self.workload.name, self.reference.name)
    }

    pub fn ratio(&self, strategy: &str, metric: Metric) -> Option<Ratio> {
        self.workload.cell(strategy)?.over(self.reference.cell(strategy)?, metric)
    }
}
