//! The instances that get a body of their own although they could share one.
//!
//! Invariant: they are listed before anything is lowered, so there are finitely many under any rule.

use indexmap::IndexSet;
use monobox_lang::reach::{self, MAX_INSTANCES, Unbounded};
use monobox_lang::tree::{AdtOrigin, FnId, FnOrigin, Inline, Instance, Program, UnitId};
use monobox_lang::types::{Head, Types};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::flow::Flow;
use crate::space::{Exact, Point};

/// Those that the point's rule picks among the instances that exact code calls.
pub fn exact_by_rule(program: &Program, types: &mut Types, point: &Point, flow: &Flow) -> FxHashSet<Instance> {
    let mut exact = FxHashSet::default();
    let named: FxHashSet<FnId> =
        program.functions.indices().filter(|&id| point.names.iter().any(|it| has_name(program, id, it))).collect();
    for (unit, calls) in closed_calls(program, types, flow) {
        let is_picked = |types: &Types, instance: &Instance| {
            !instance.args.is_empty()
                && (named.contains(&instance.function) || picks(point.exact, program, types, instance, unit))
        };
        exact.extend(finite_instances(program, types, &calls, MAX_INSTANCES - exact.len(), &is_picked));
    }
    exact
}

/// At most `limit` of the picked instances that `roots` reach through such instances. A function that recurs at ever
/// larger types is left out.
pub(super) fn finite_instances(
    program: &Program,
    types: &mut Types,
    roots: &[Instance],
    limit: usize,
    is_picked: &dyn Fn(&Types, &Instance) -> bool,
) -> IndexSet<Instance, FxBuildHasher> {
    let mut endless = FxHashSet::default();
    loop {
        let mut room = limit;
        let mut enters = |types: &mut Types, instance: &Instance| {
            let enters = room > 0 && !endless.contains(&instance.function) && is_picked(types, instance);
            room -= usize::from(enters);
            enters
        };
        match reach::instances_where(program, types, roots.iter().cloned(), &mut enters) {
            Ok(found) => return found,
            Err(Unbounded::PolymorphicRecursion(function)) => endless.insert(function),
            Err(Unbounded::TooManyInstances) => unreachable!("no more than the limit are entered"),
        };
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

/// Whether a name in `exact=` is that of a generic function, of `Owner::member`, or of the member's owner. A function's
/// name stands for its closures too.
fn has_name(program: &Program, id: FnId, name: &str) -> bool {
    let id = enclosing(program, id);
    let function = &program.functions[id];
    let is_member = function.owner.is_some() || matches!(function.origin, FnOrigin::Provided(_));
    exact_name(program, id)
        .is_some_and(|own| name == own || is_member && name.split_once("::") == Some((own, &function.name)))
}

/// What `exact=` calls a generic function, or all members of its owner. The owner of a method that a trait provides is
/// the trait.
pub fn exact_name(program: &Program, id: FnId) -> Option<&str> {
    let function = &program.functions[enclosing(program, id)];
    match (function.origin, function.owner.map(|owner| program.types.head(program.impls[owner].self_ty))) {
        _ if function.generics.is_empty() => None,
        (FnOrigin::Provided(of), _) => Some(&program.traits[of].name),
        (_, None) => Some(&function.name),
        (_, Some(Head::Adt(adt))) => Some(&program.adts[adt].name),
        (_, Some(Head::Prim(prim))) => Some(prim.name()),
        (_, Some(Head::Str)) => Some("str"),
        (_, Some(_)) => None,
    }
}

/// For the call of a closure, the function that the closure stands in. Any other function is itself.
fn enclosing(program: &Program, id: FnId) -> FnId {
    let owner = program.functions[id].owner.map(|owner| program.types.head(program.impls[owner].self_ty));
    match owner {
        Some(Head::Adt(adt)) if let AdtOrigin::Closure { function, .. } = program.adts[adt].origin => function,
        _ => id,
    }
}

/// The first of the point's names that nothing generic in the program has.
pub fn unknown_name<'a>(program: &Program, point: &'a Point) -> Option<&'a String> {
    point.names.iter().find(|name| !program.functions.indices().any(|id| has_name(program, id, name)))
}
