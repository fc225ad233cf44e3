//! `UNIT.etr`: explicit requests for instances, as Gen source to paste into the unit.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use monobox_lang::tree::{Instance, Program, UnitId};
use monobox_lang::types::{Head, Ty, Types};

use crate::Error;
use crate::folder::Assignments;
use crate::plan::{Plan, Subject};
use crate::record::{Obstacle, Role};
use crate::settings::{Mode, Requests};

pub fn requests(subject: Subject, which: Requests, assigned: &Assignments) -> Result<String, Error> {
    let Subject { program, unit, .. } = subject;
    let plan = Plan::new(subject, if which == Requests::All { Mode::LinkOnce } else { Mode::Auto }, assigned)?;
    let is_listed = |role| match which {
        Requests::All => matches!(role, Role::Shares | Role::Needs(Obstacle::NoDefinition | Obstacle::Forbidden)),
        Requests::Assigned => role == Role::Assigned,
    };
    let instances = plan.roles().filter(|&(_, role)| is_listed(role)).map(|(instance, _)| instance).collect_vec();
    let named = instances.iter().flat_map(|instance| named_units(program, &plan.types, instance));
    let imports: BTreeSet<_> = named.filter(|&it| it != unit).map(|it| &program.units[it].name).collect();
    let directives = instances.iter().map(|instance| match program.instance_name(&plan.types, instance) {
        name if name.contains('…') => format!("// Too long to spell: {name}\n"),
        name => format!("instantiate {name};\n"),
    });
    Ok(imports.into_iter().map(|name| format!("use {name};\n")).chain(directives.sorted()).collect())
}

/// The units whose items the instance's name holds.
fn named_units(program: &Program, types: &Types, instance: &Instance) -> Vec<UnitId> {
    let function = &program.functions[instance.function];
    let mut parts: IndexSet<Ty> = instance.args.iter().copied().collect();
    let mut units = Vec::new();
    match function.owner.map(|owner| &program.impls[owner]) {
        None => units.push(function.span.unit),
        Some(owner) => {
            parts.insert(owner.self_ty);
            parts.extend(owner.of_trait.iter().flat_map(|of| of.args.iter().copied()));
            units.extend(owner.of_trait.iter().map(|of| program.traits[of.id].span.unit));
        }
    }
    let mut next = 0;
    while let Some(&ty) = parts.get_index(next) {
        next += 1;
        parts.extend(types.args(ty).iter().copied());
        if let Head::Adt(adt) = types.head(ty) {
            units.push(program.adts[adt].span.unit);
        }
    }
    units
}
