//! What a run did in each function's code, wherever that was inlined.

use itertools::Itertools;
use monobox_ir::{FuncId, Symbol};
use monobox_runtime::Activity;
use monobox_runtime::abi::Counts;

use super::sampling::Samples;
use crate::Tally;
use crate::code::{Code, Referent};

/// A run is either counted or sampled.
#[derive(Debug, Default)]
pub struct Usage {
    pub code: Vec<CodeUsage>,
    /// The samples outside compiled code.
    pub runtime: Vec<(Activity, u64)>,
    pub counts: Vec<(FuncId, Counts)>,
}

/// The code in one function that came from another, or from itself.
#[derive(Debug)]
pub struct CodeUsage {
    pub origin: FuncId,
    pub holder: FuncId,
    pub bytes: u64,
    pub samples: u64,
}

/// Some bytes of loaded code.
pub enum Place {
    Code {
        origin: FuncId,
        holder: FuncId,
        bytes: u32,
    },
    /// The jump that leads to a helper.
    Runtime(Activity),
}

/// Each with its offset. A stub has no origins, and its bytes do not count.
pub fn places_in(referent: Referent, code: &Code) -> Vec<(u32, Place)> {
    let holder = match referent {
        Referent::Helper(helper) => return vec![(0, Place::Runtime(Activity::Helper(helper)))],
        Referent::Symbol(Symbol::Func(function)) => function,
        Referent::Symbol(Symbol::Data(_)) => unreachable!("data has no code"),
    };
    if code.origins.is_empty() {
        return vec![(0, Place::Code { origin: holder, holder, bytes: 0 })];
    }
    let ends = code.origins.iter().skip(1).map(|next| next.start).chain([code.size() as u32]);
    let stretches = code.origins.iter().zip(ends);
    stretches.map(|(it, end)| (it.start, Place::Code { origin: it.origin, holder, bytes: end - it.start })).collect()
}

impl Usage {
    pub(super) fn sampled(places: &[Place], samples: Samples) -> Usage {
        let Samples { places: samples, mut runtime } = samples;
        let mut code = Vec::new();
        for (place, samples) in places.iter().zip_eq(samples) {
            match *place {
                Place::Code { origin, holder, bytes } => code.push(((origin, holder), (u64::from(bytes), samples))),
                Place::Runtime(activity) => runtime.extend((samples > 0).then_some((activity, samples))),
            }
        }
        let sums = code.into_iter().into_grouping_map().reduce(|sum, _, more| (sum.0 + more.0, sum.1 + more.1));
        let code =
            sums.into_iter().map(|((origin, holder), (bytes, samples))| CodeUsage { origin, holder, bytes, samples });
        Usage { code: code.collect(), runtime, counts: Vec::new() }
    }

    pub(super) fn counted(places: &[Place], tally: Tally) -> Usage {
        let origins = places.iter().filter_map(|place| match *place {
            Place::Code { origin, .. } => Some(origin),
            Place::Runtime(_) => None,
        });
        Usage { counts: origins.unique().map(|origin| (origin, tally.counts_of(origin))).collect(), ..Usage::default() }
    }
}
