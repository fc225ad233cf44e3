//! The mean of a ratio over workloads: how far they spread, and which of them decide it.
//!
//! Invariant: a task counts once, however many forms it has.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::Workload;
use crate::stats::{self, Ratio};
use crate::text::times;

/// A mean that moves by more than this share when something is left out depends on it.
pub(crate) const DECISIVE_SHIFT: f64 = 0.1;

/// A geometric mean over workloads, with what must be said beside it.
pub(crate) struct Mean<'a> {
    /// Its interval is over tasks. That of a lone workload covers its noise.
    pub ratio: Ratio,
    /// The same value, with an interval that covers only the noise of these very workloads.
    pub repeated: Ratio,
    pub median: f64,
    pub count: usize,
    pub lowest: (f64, &'a str),
    pub highest: (f64, &'a str),
    /// For each task, its forms with the logarithms of their ratios.
    tasks: Vec<Vec<(&'a Workload, f64)>>,
}

/// What a mean would be without a workload, a task or a group.
pub(crate) struct Omission {
    pub name: String,
    pub value: f64,
}

/// The values of each task's forms. A workload without a task is one of its own.
pub(crate) fn by_task<'a, T>(values: impl IntoIterator<Item = (&'a Workload, T)>) -> Vec<Vec<T>> {
    let mut tasks: IndexMap<_, Vec<T>> = IndexMap::new();
    for (workload, value) in values {
        tasks.entry(workload.task.as_ref().ok_or(&workload.name)).or_default().push(value);
    }
    tasks.into_values().collect()
}

impl<'a> Mean<'a> {
    pub fn of(ratios: &[(&'a Workload, Ratio)]) -> Option<Self> {
        // A zero has no logarithm, and a mean without it would flatter the other side.
        if ratios.iter().any(|(_, ratio)| ratio.value == 0.0) {
            return None;
        }
        let values = ratios.iter().map(|(workload, ratio)| (ratio.value, &*workload.name));
        let (lowest, highest) = values.minmax_by(|a, b| a.0.total_cmp(&b.0)).into_option()?;
        let of_tasks = by_task(ratios.iter().copied()).iter().filter_map(|forms| Ratio::mean(forms)).collect_vec();
        let values = of_tasks.iter().map(|ratio| ratio.value).collect_vec();
        let repeated = Ratio::mean(&of_tasks)?;
        Some(Self {
            ratio: if ratios.len() == 1 { repeated } else { Ratio::of_sample(&values)? },
            repeated,
            median: stats::median(&values)?,
            count: ratios.len(),
            lowest,
            highest,
            tasks: by_task(ratios.iter().map(|&(workload, ratio)| (workload, (workload, ratio.value.ln())))),
        })
    }

    /// The omissions that move the mean across 1 or by over [`DECISIVE_SHIFT`], the largest move first.
    pub fn decisive(&self) -> Vec<Omission> {
        let mean = self.ratio.value;
        // A crossing that the printed digits do not show is none.
        let crosses = |value: f64| (value - 1.0) * (mean - 1.0) < 0.0 && times(value) != times(mean);
        let is_decisive = |it: &Omission| crosses(it.value) || (it.value / mean - 1.0).abs() > DECISIVE_SHIFT;
        let shift = |it: &Omission| (it.value / mean).ln().abs();
        self.omissions().into_iter().filter(is_decisive).sorted_by(|a, b| shift(b).total_cmp(&shift(a))).collect()
    }

    fn omissions(&self) -> Vec<Omission> {
        let sums = self.tasks.iter().map(|forms| forms.iter().map(|(_, log)| log).sum::<f64>()).collect_vec();
        let whole: f64 = sums.iter().zip(&self.tasks).map(|(sum, forms)| sum / forms.len() as f64).sum();
        // Only the tasks that lose a form are looked at, so that all omissions together take linear time.
        let without = |members: &[(usize, f64)]| {
            let (mut total, mut tasks) = (whole, self.tasks.len());
            for lost in members.chunk_by(|a, b| a.0 == b.0) {
                let (sum, forms) = (sums[lost[0].0], self.tasks[lost[0].0].len());
                total -= sum / forms as f64;
                match forms - lost.len() {
                    0 => tasks -= 1,
                    left => total += (sum - lost.iter().map(|(_, log)| log).sum::<f64>()) / left as f64,
                }
            }
            (tasks > 0).then(|| (total / tasks as f64).exp())
        };
        let omission = |(name, members): (String, Vec<_>)| Some(Omission { name, value: without(&members)? });
        self.subsets().into_iter().filter_map(omission).collect()
    }

    /// Each workload, and each task and group of several. A member is its task's position and its logarithm.
    fn subsets(&self) -> Vec<(String, Vec<(usize, f64)>)> {
        let mut subsets = Vec::new();
        let mut sets: IndexMap<String, Vec<_>> = IndexMap::new();
        for (position, forms) in self.tasks.iter().enumerate() {
            for &(workload, log) in forms {
                subsets.push((workload.name.clone(), vec![(position, log)]));
                let task = workload.task.as_ref().map(|task| format!("the task {task}"));
                for name in task.into_iter().chain([format!("the group {}", workload.group_name())]) {
                    sets.entry(name).or_default().push((position, log));
                }
            }
        }
        subsets.extend(sets.into_iter().filter(|(_, members)| members.len() > 1));
        subsets
    }
}
