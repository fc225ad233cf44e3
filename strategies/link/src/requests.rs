//! `UNIT.etr`: explicit requests for instances, as Gen source to paste into the unit.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::Error;
use crate::folder::Assignments;
use crate::plan::{Plan, Subject};
use crate::record::{Obstacle, Role};
use crate::settings::{Mode, Requests};
use crate::spelling::{can_be_named, named_units};

pub fn requests(subject: Subject, which: Requests, assigned: &Assignments) -> Result<String, Error> {
    let Subject { program, unit, .. } = subject;
    let plan = Plan::new(subject, if which == Requests::All { Mode::LinkOnce } else { Mode::Auto }, assigned)?;
    let is_listed = |role| match which {
        Requests::All => matches!(role, Role::Shares | Role::Needs(Obstacle::NoDefinition | Obstacle::Forbidden)),
        Requests::Assigned => role == Role::Assigned,
    };
    let instances = plan.roles().filter(|&(_, role)| is_listed(role)).map(|(instance, _)| instance);
    let instances = instances.filter(|instance| can_be_named(program, &plan.types, instance)).collect_vec();
    let named = instances.iter().flat_map(|instance| named_units(program, &plan.types, instance));
    let imports: BTreeSet<_> = named.filter(|&it| it != unit).map(|it| &program.units[it].name).collect();
    let directives = instances.iter().map(|instance| match program.instance_name(&plan.types, instance) {
        name if name.contains('…') => format!("// Too long to spell: {name}\n"),
        name => format!("instantiate {name};\n"),
    });
    Ok(imports.into_iter().map(|name| format!("use {name};\n")).chain(directives.sorted()).collect())
}
