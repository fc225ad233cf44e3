//! The instances that get a body of their own although they could share one.
//!
//! Invariant: they are listed before anything is lowered, so there are finitely many under any rule.

use indexmap::IndexMap;
use monobox_lang::reach::{self, MAX_INSTANCES, Unbounded};
use monobox_lang::tree::{FnId, FnOrigin, Inline, Instance, Program, UnitId};
use monobox_lang::types::{Head, Types, Tys};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::flow::Flow;
use crate::space::{Exact, Point};

#[derive(Default)]
pub struct ExactInstances {
    all: FxHashSet<Instance>,
    /// Those that a function's shared body tests its evidence for, hottest first.
    tested: IndexMap<FnId, Vec<Tys>, FxBuildHasher>,
}

impl ExactInstances {
    /// Shared code reaches these too, since a cold caller must not keep a hot callee slow.
    pub fn hot(ranked: &[Instance]) -> ExactInstances {
        let mut exact = ExactInstances { all: ranked.iter().cloned().collect(), ..ExactInstances::default() };
        for instance in ranked {
            exact.tested.entry(instance.function).or_default().push(instance.args.clone());
        }
        exact
    }

    /// Those that the point's rule picks among the instances that exact code calls. A function that recurs at ever
    /// larger types stays shared, and so does all that passes the limit on instances.
    pub fn by_rule(program: &Program, types: &mut Types, point: &Point, flow: &Flow) -> ExactInstances {
        let mut exact = ExactInstances::default();
        let mut endless = FxHashSet::default();
        let named: FxHashSet<FnId> =
            program.functions.indices().filter(|&id| point.names.iter().any(|it| has_name(program, id, it))).collect();
        for (unit, calls) in closed_calls(program, types, flow) {
            let found = loop {
                let mut room = MAX_INSTANCES.saturating_sub(exact.all.len());
                let mut enters = |types: &mut Types, instance: &Instance| {
                    let is_picked =
                        named.contains(&instance.function) || picks(point.exact, program, types, instance, unit);
                    let enters =
                        is_picked && !instance.args.is_empty() && !endless.contains(&instance.function) && room > 0;
                    room -= usize::from(enters);
                    enters
                };
                match reach::instances_where(program, types, calls.iter().cloned(), &mut enters) {
                    Ok(found) => break found,
                    Err(Unbounded::PolymorphicRecursion(function)) => endless.insert(function),
                    Err(Unbounded::TooManyInstances) => unreachable!("no more than the limit are entered"),
                };
            };
            exact.all.extend(found);
        }
        exact
    }

    pub fn contains(&self, instance: &Instance) -> bool {
        self.all.contains(instance)
    }

    pub fn tested_by(&self, function: FnId) -> &[Tys] {
        self.tested.get(&function).map_or(&[], Vec::as_slice)
    }

    pub fn tested(&self) -> impl Iterator<Item = Instance> {
        let instances =
            |(&function, all): (&FnId, &Vec<Tys>)| all.clone().into_iter().map(move |args| Instance { function, args });
        self.tested.iter().flat_map(instances)
    }
}

/// Whether the rule gives a body of its own to an instance that the code of `unit` leads to.
fn picks(rule: Exact, program: &Program, types: &Types, instance: &Instance, unit: UnitId) -> bool {
    let function = &program.functions[instance.function];
    match rule {
        Exact::None | Exact::Hot => false,
        Exact::Primitives => instance.args.iter().all(|&argument| types.as_prim(argument).is_some()),
        Exact::Visible => {
            function.span.unit == unit
                || function.inline == Inline::Always
                || program.units[function.span.unit].is_standard
        }
    }
}

/// For each unit, the instances that its reached functions call at types which depend on no parameter.
fn closed_calls(program: &Program, types: &mut Types, flow: &Flow) -> Vec<(UnitId, Vec<Instance>)> {
    let mut calls = FxHashMap::<UnitId, Vec<Instance>>::default();
    for &function in &flow.functions {
        for used in reach::uses(program, function) {
            if !used.types().iter().any(|&ty| types.has_params(ty)) {
                calls.entry(program.functions[function].span.unit).or_default().extend(used.callee(
                    program,
                    types,
                    &[],
                ));
            }
        }
    }
    program.units.indices().filter_map(|unit| Some((unit, calls.remove(&unit)?))).collect()
}

/// Whether a name in `exact=` is that of a generic function, of `Owner::member`, or of the member's owner. The owner of
/// a method that a trait provides is the trait.
fn has_name(program: &Program, id: FnId, name: &str) -> bool {
    let function = &program.functions[id];
    let owner = match (function.origin, function.owner.map(|owner| program.types.head(program.impls[owner].self_ty))) {
        _ if function.generics.is_empty() => return false,
        (FnOrigin::Provided(of), _) => program.traits[of].name.as_str(),
        (_, None) => return function.name == name,
        (_, Some(Head::Adt(adt))) => program.adts[adt].name.as_str(),
        (_, Some(Head::Prim(prim))) => prim.name(),
        (_, Some(Head::Str)) => "str",
        (_, Some(_)) => return false,
    };
    name == owner || name.split_once("::") == Some((owner, &function.name))
}

/// The first of the point's names that nothing generic in the program has.
pub fn unknown_name<'a>(program: &Program, point: &'a Point) -> Option<&'a String> {
    point.names.iter().find(|name| !program.functions.indices().any(|id| has_name(program, id, name)))
}
