//! What `exact=hot` chooses among: the program's instances, and which of them calls which.
//!
//! Invariant: a shared body calls shared bodies wherever the callee's types depend on its own. So an instance can run
//! its exact body only if the callers that give it its types are exact too, and they are as hot as it is.

use std::cmp::Reverse;

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::reach::{self, MAX_INSTANCES, Use, plain};
use monobox_lang::tree::{FnId, Instance, Program};
use monobox_lang::types::Types;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::exact::finite_instances;
use crate::space::Share;

/// The cold instances together do at most this share of all work, in thousandths. Shared code is rarely more than ten
/// times as slow as exact code, so it then adds a tenth to the time at most.
const COLD_WORK_PER_MILLE: u64 = 10;

/// Among the instances of one function, a busy one does at least one part in this many of the busiest one's work.
const BUSY_FRACTION: u64 = 20;

pub struct Instances {
    /// The program's, and those of the instances.
    pub types: Types,
    /// Those of functions without generics too.
    pub all: IndexSet<Instance, FxBuildHasher>,
    /// Whether the program has no others. If it has, those are always shared.
    pub is_complete: bool,
}

/// The generic instances that ran, hottest first. Any first few can be exact while the rest are shared.
pub struct Ranking {
    pub instances: Vec<Instance>,
    /// How many of them are hot.
    pub hot: usize,
}

/// A choice of exact instances.
pub struct Plan {
    /// How the others share, which is at most as much as the strategy says.
    pub share: Share,
    pub exact: Vec<Instance>,
}

impl Plan {
    pub const MONOMORPHIZED: Plan = Plan { share: Share::None, exact: Vec::new() };
}

impl Instances {
    pub fn of(program: &Program) -> Instances {
        let mut types = program.types.clone();
        let roots: Vec<Instance> = reach::entry_points(program).map(plain).collect();
        let complete = reach::instances(program, &mut types, roots.iter().cloned());
        let is_complete = complete.is_ok();
        let all =
            complete.unwrap_or_else(|_| finite_instances(program, &mut types, &roots, MAX_INSTANCES, &|_, _| true));
        Instances { types, all, is_complete }
    }

    /// `work` is what each of [`Instances::all`] did itself, and then what all others did.
    pub fn rank(&mut self, program: &Program, work: &[u64]) -> Ranking {
        let by_work = self.generic_by_work(work);
        let mut spare = work.iter().sum::<u64>() / 1000 * COLD_WORK_PER_MILLE;
        let fits = |&&index: &&usize| spare.checked_sub(work[index]).map(|rest| spare = rest).is_some();
        let hot_count = by_work.len() - by_work.iter().rev().take_while(fits).count();

        let callers = self.callers(program, &by_work);
        let mut is_ranked = vec![false; self.all.len()];
        let (mut instances, mut hot) = (Vec::new(), 0);
        for (position, &index) in by_work.iter().enumerate() {
            let first = instances.len();
            let mut pending = vec![index];
            while let Some(next) = pending.pop() {
                if !std::mem::replace(&mut is_ranked[next], true) {
                    instances.push(self.all[next].clone());
                    pending.extend(callers.get(&next).into_iter().flatten());
                }
            }
            // Callers first, since an exact body is of no use before theirs are.
            instances[first..].reverse();
            if position < hot_count {
                hot = instances.len();
            }
        }
        Ranking { instances, hot }
    }

    /// For each generic function that ran, the busiest first: the functions that need exact bodies if its busy
    /// instances are to run theirs. `work` is as for [`Instances::rank`].
    pub fn needed_for(&mut self, program: &Program, work: &[u64]) -> Vec<(FnId, Vec<FnId>)> {
        let by_work = self.generic_by_work(work);
        let callers = self.callers(program, &by_work);
        let function_of = |&index: &usize| self.all[index].function;
        let instances = by_work.iter().copied().into_group_map_by(function_of);
        let needed = |function: FnId| {
            let own = &instances[&function];
            let busy = own.iter().copied().filter(|&index| work[index] >= work[own[0]] / BUSY_FRACTION);
            let mut found: IndexSet<usize, FxBuildHasher> = busy.collect();
            let mut next = 0;
            while let Some(&index) = found.get_index(next) {
                found.extend(callers.get(&index).into_iter().flatten());
                next += 1;
            }
            (function, found.iter().map(function_of).unique().collect())
        };
        by_work.iter().map(function_of).unique().map(needed).collect()
    }

    /// The generic instances that ran, the busiest first.
    fn generic_by_work(&self, work: &[u64]) -> Vec<usize> {
        let ran = (0..self.all.len()).filter(|&index| work[index] > 0 && !self.all[index].args.is_empty());
        ran.sorted_by_key(|&index| Reverse(work[index])).collect()
    }

    /// For each instance, those among `among` that call it at types which depend on their own.
    fn callers(&mut self, program: &Program, among: &[usize]) -> FxHashMap<usize, Vec<usize>> {
        let is_open = |used: &Use| used.types().iter().any(|&ty| program.types.has_params(ty));
        let mut open_uses = FxHashMap::default();
        let mut callers = FxHashMap::<usize, Vec<usize>>::default();
        for &index in among {
            let Instance { function, args } = &self.all[index];
            let list = || reach::uses(program, *function).into_iter().filter(is_open).collect_vec();
            for used in open_uses.entry(*function).or_insert_with(list) {
                let callee = used.substitute(&mut self.types, args).callee(program, &mut self.types, &[]);
                if let Some(callee) = callee.and_then(|callee| self.all.get_index_of(&callee)) {
                    callers.entry(callee).or_default().push(index);
                }
            }
        }
        callers
    }
}
