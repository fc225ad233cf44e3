//! Charges a run's time, counts and code to the functions of the source.
//!
//! Invariant: what is timed is the code that an ordinary compile makes. The counts come from a run of other code.

use std::time::Duration;

use itertools::Itertools;
use monobox_backend::{self as backend, Action, Activity, Child, Tally, Usage};
use monobox_ir::{FuncId, Source, Symbol};
use monobox_lang::tree::{FnId, Program};
use monobox_lower::{Engine, Instances, Strategy, exact_name};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::census::instances_by_function;
use crate::guided::train;
use crate::middle::backend_options;
use crate::{Compilation, Error, Outcome};

/// A part of what one function, or one activity of the runtime, accounts for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Charge {
    pub function: String,
    /// The function in whose body the code stands: another, if it was inlined.
    pub holder: String,
    pub samples: u64,
    pub code_size: u64,
    pub boxes: u64,
    pub casts: u64,
    pub lookups: u64,
    pub indirect_calls: u64,
    pub instances: Option<u64>,
}

/// A generic function that ran.
#[derive(Debug, Serialize, Deserialize)]
pub struct Specializable {
    pub function: String,
    /// What `exact=` must name for its busiest instances to run bodies of their own.
    pub names: Vec<String>,
}

/// Each function's name. Where several units have one of that name, it says the unit.
pub fn function_names(program: &Program) -> impl Fn(FnId) -> String {
    let unit = |id: FnId| program.functions[id].span.unit;
    let namesakes = program.functions.indices().into_group_map_by(|&id| &program.functions[id].name);
    move |id| {
        let name = program.function_name(id);
        let mut elsewhere = namesakes[&program.functions[id].name].iter().filter(|&&other| unit(other) != unit(id));
        match elsewhere.any(|&other| program.function_name(other) == name) {
            true => format!("{name} in {}", program.units[unit(id)].name),
            false => name,
        }
    }
}

impl Compilation<'_> {
    /// Makes one call that is counted, of the bench function at `n` or else of `main`, as [`Compilation::run`] does.
    /// Meanwhile a child process samples calls, for so much CPU time. There are no charges if one of those fails.
    pub fn profile(&mut self, n: Option<i64>, sampling: Duration) -> Result<(Outcome, Option<Vec<Charge>>), Error> {
        let program = self.program;
        let names = function_names(program);
        let (sampled, counted) = match n {
            Some(n) => (Action::Busy { n, nanoseconds: sampling.as_nanos() as u64 }, Action::Bench { n }),
            None => (Action::Default, Action::Default),
        };
        let options = backend::Options { origins: true, ..backend_options(self.strategy) };
        let (entry, loading) = (self.middle.entry, self.loading(&options)?);
        let child = Child::start(|| {
            let (outcome, usage) = backend::profile(self.middle.source(), entry, loading, sampled, &options).ok()?;
            let charges = (outcome.exit_code == 0).then(|| charges(&usage, self.middle.engine(), &names))?;
            postcard::to_stdvec(&charges).ok()
        });
        let child = child.map_err(Error::Sampling)?;

        let options = backend::Options { count: true, tally: Some(Tally::new()), ..options };
        let loading = self.loading(&options)?;
        let (outcome, usage) = backend::profile(self.middle.source(), entry, loading, counted, &options)?;
        let outcome = self.outcome(outcome, true);
        let mut charges = charges(&usage, self.middle.engine(), &names);
        let (reply, _) = child.finish().map_err(Error::Sampling)?;
        let Ok(sampled) = postcard::from_bytes::<Vec<Charge>>(&reply) else { return Ok((outcome, None)) };
        charges.extend(sampled);

        let instances = instances_by_function(program).unwrap_or_default().into_iter();
        let generic = instances.filter(|&(id, _)| !program.functions[id].generics.is_empty());
        let generic: FxHashMap<_, _> = generic.map(|(id, count)| (names(id), count)).collect();
        charges.iter_mut().for_each(|charge| charge.instances = generic.get(&charge.function).copied());
        Ok((outcome, Some(charges)))
    }
}

fn charges(usage: &Usage, engine: &Engine, names: &dyn Fn(FnId) -> String) -> Vec<Charge> {
    let mut known = FxHashMap::default();
    let mut name = |id: FuncId| match engine.code_of(id).instance() {
        Some(body) => known.entry(body.function).or_insert_with(|| names(body.function)).clone(),
        // Such a name is in braces, and any types follow them.
        None => engine.name(Symbol::Func(id)).split("::").take(1).collect(),
    };
    let mut charges = Vec::new();
    for part in &usage.code {
        let (function, holder) = (name(part.origin), name(part.holder));
        charges.push(Charge { function, holder, samples: part.samples, code_size: part.bytes, ..Charge::default() });
    }
    for &(origin, backend::Counts { boxes, casts, lookups, indirect_calls, .. }) in &usage.counts {
        charges.push(Charge { function: name(origin), boxes, casts, lookups, indirect_calls, ..Charge::default() });
    }
    for &(activity, samples) in &usage.runtime {
        let function = match activity {
            Activity::Collector => "{collector}".to_owned(),
            Activity::Helper(helper) => format!("{{runtime {}}}", helper.symbol().trim_start_matches("monobox_")),
            Activity::Driver | Activity::Compiler => "{runtime}".to_owned(),
        };
        charges.push(Charge { holder: function.clone(), function, samples, ..Charge::default() });
    }
    charges
}

/// Finds them by a training run, as `exact=hot` does.
pub fn specializable(program: &Program, strategy: &Strategy, n: i64) -> Result<Vec<Specializable>, Error> {
    let mut instances = Instances::of(program);
    let (work, _) = train(program, strategy, &instances, Action::Bench { n })?;
    let names = function_names(program);
    let found = instances.needed_for(program, &work).into_iter().map(|(function, needed)| Specializable {
        function: names(function),
        names: needed.into_iter().filter_map(|id| exact_name(program, id)).unique().map(str::to_owned).collect(),
    });
    Ok(found.collect())
}
