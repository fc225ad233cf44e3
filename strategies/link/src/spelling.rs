//! What a directive would have to spell to name an instance.

use indexmap::IndexSet;
use monobox_lang::tree::{AdtOrigin, FnOrigin, Instance, ParamKind, Program, UnitId};
use monobox_lang::types::{Head, Ty, Types};

/// Whether a directive can name the instance. It cannot name a closure's type, the type of an `impl Bound` parameter,
/// or a method that a trait provides.
pub fn can_be_named(program: &Program, types: &Types, instance: &Instance) -> bool {
    let is_closure =
        |ty| matches!(types.head(ty), Head::Adt(adt) if matches!(program.adts[adt].origin, AdtOrigin::Closure { .. }));
    let function = &program.functions[instance.function];
    function.origin == FnOrigin::Written
        && function.generics.iter().all(|param| param.kind != ParamKind::Anonymous)
        && !named_types(program, types, instance).into_iter().any(is_closure)
}

/// The units whose items the instance's name holds.
pub fn named_units(program: &Program, types: &Types, instance: &Instance) -> Vec<UnitId> {
    let function = &program.functions[instance.function];
    let own = match function.owner {
        None => Some(function.span.unit),
        Some(owner) => program.impls[owner].of_trait.as_ref().map(|of| program.traits[of.id].span.unit),
    };
    let unit_of = |ty| match types.head(ty) {
        Head::Adt(adt) if program.adts[adt].origin == AdtOrigin::Written => Some(program.adts[adt].span.unit),
        Head::Dyn(of) => Some(program.traits[of].span.unit),
        _ => None,
    };
    own.into_iter().chain(named_types(program, types, instance).into_iter().filter_map(unit_of)).collect()
}

/// The types that the instance's name holds, at any depth.
fn named_types(program: &Program, types: &Types, instance: &Instance) -> IndexSet<Ty> {
    let mut parts: IndexSet<Ty> = instance.args.iter().copied().collect();
    if let Some(owner) = program.functions[instance.function].owner.map(|owner| &program.impls[owner]) {
        parts.insert(owner.self_ty);
        parts.extend(owner.of_trait.iter().flat_map(|of| of.args.iter().copied()));
    }
    let mut next = 0;
    while let Some(&ty) = parts.get_index(next) {
        next += 1;
        parts.extend(types.args(ty).iter().copied());
    }
    parts
}
