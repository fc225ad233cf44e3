//! Counts what became of each generic function.

use std::collections::BTreeMap;

use monobox_lang::reach::{self, plain};
use monobox_lang::tree::{FnId, Program};
use monobox_lower::{Refusal, Strategy};

use crate::middle::{Middle, backend_options};
use crate::{Compilation, Error, Target};

pub struct Census {
    /// Of generic functions, before inlining, without bridges or thunks.
    pub bodies: u64,
    pub generics: Vec<GenericUse>,
}

#[derive(Debug, Default)]
pub struct GenericUse {
    pub name: String,
    /// `None` if the program has too many to list.
    pub instances: Option<u64>,
    pub bodies: u64,
    /// The machine code of its bodies, closures and adapters. An inlined copy counts for the function that holds it.
    pub bytes: u64,
}

/// A strategy that compiles at run time is counted as if everything were called.
pub fn census(program: &Program, strategy: &Strategy) -> Result<Census, Error> {
    count(program, strategy, &mut Middle::finite(program, strategy, crate::host())?)
}

impl Compilation<'_> {
    /// As [`census`].
    pub fn census(&mut self) -> Result<Census, Error> {
        match self.strategy.is_ahead_of_time() {
            true => count(self.program, self.strategy, &mut self.middle),
            // Code that is compiled late must not have been lowered before.
            false => census(self.program, self.strategy),
        }
    }
}

fn count(program: &Program, strategy: &Strategy, middle: &mut Middle) -> Result<Census, Error> {
    let mut generics = BTreeMap::<FnId, GenericUse>::new();
    middle.engine().lower_everything();
    for function in middle.engine().lowered().filter_map(|code| code.generic_body()) {
        generics.entry(function).or_default().bodies += 1;
    }
    let module = middle.module(&backend_options(strategy))?;
    let sizes = module.function_sizes();
    middle.keep(module);
    for (function, bytes) in sizes {
        if let Some(generic) =
            middle.engine().code_of(function).instance().and_then(|body| generics.get_mut(&body.function))
        {
            generic.bytes += bytes;
        }
    }
    let instances = instances_by_function(program).ok();
    for (function, generic) in &mut generics {
        generic.name = program.function_name(*function);
        generic.instances = instances.as_ref().map(|counts| counts.get(function).copied().unwrap_or(0));
    }
    let generics: Vec<GenericUse> = generics.into_values().collect();
    Ok(Census { bodies: generics.iter().map(|generic| generic.bodies).sum(), generics })
}

pub(crate) fn instances_by_function(program: &Program) -> Result<BTreeMap<FnId, u64>, Refusal> {
    let instances = reach::instances(program, &mut program.types.clone(), reach::entry_points(program).map(plain));
    let mut counts = BTreeMap::new();
    for instance in instances.map_err(|cause| Refusal::unbounded(cause, program))? {
        *counts.entry(instance.function).or_default() += 1;
    }
    Ok(counts)
}

impl<'p> Middle<'p> {
    /// For walking the whole program, which a strategy that compiles at run time need not be able to do.
    pub(crate) fn finite(
        program: &'p Program,
        strategy: &Strategy,
        target: &'static dyn Target,
    ) -> Result<Self, Error> {
        if !strategy.is_ahead_of_time() {
            instances_by_function(program).map_err(|cause| Error::Endless { strategy: strategy.clone(), cause })?;
        }
        Middle::for_target(program, strategy, target)
    }
}
