//! Decides which instances a unit holds, on the typed tree and before anything is lowered.
//!
//! Invariant: the same unit, mode and assignments give the same plan, so the prelinker can plan without compiling.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use monobox_lang::reach::{self, plain};
use monobox_lang::tree::{DirectiveKind, FnId, Inline, Instance, Program, UnitId};
use monobox_lang::types::Types;
use monobox_lower::{Placement, Refusal, UnitScope};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::Error;
use crate::folder::Assignments;
use crate::mangle::Mangler;
use crate::members;
use crate::record::{Mention, Obstacle, Role};
use crate::settings::Mode;
use crate::spelling::can_be_named;
use crate::units::seen_by;

type Instances = IndexSet<Instance, FxBuildHasher>;

/// The unit to plan for.
#[derive(Clone, Copy)]
pub struct Subject<'p> {
    pub program: &'p Program,
    pub unit: UnitId,
    /// As for [`Mangler::new`].
    pub root: Option<UnitId>,
}

pub struct Plan {
    pub unit: UnitId,
    /// The program's, and those of the instances.
    pub types: Types,
    mentions: IndexMap<Instance, Mention, FxBuildHasher>,
    /// `#[inline]` instances that it holds although it may not use them.
    inline: Vec<Instance>,
    mode: Mode,
}

impl Plan {
    /// For a strategy that makes no instances.
    pub fn empty(Subject { program, unit, .. }: Subject) -> Plan {
        let (mentions, inline) = Default::default();
        Plan { unit, types: program.types.clone(), mentions, inline, mode: Mode::LinkOnce }
    }

    pub fn new(subject: Subject, mode: Mode, assigned: &Assignments) -> Result<Plan, Error> {
        Plan::adopting(subject, mode, assigned, &|_| false)
    }

    /// Under `auto` the unit also takes each instance that it needs and whose symbol `adopts` accepts.
    pub(crate) fn adopting(
        subject: Subject,
        mode: Mode,
        assigned: &Assignments,
        adopts: &dyn Fn(&str) -> bool,
    ) -> Result<Plan, Error> {
        let Subject { program, unit, root } = subject;
        let directed = |kind| directed(program, kind, |it| it == unit);
        let mut planner = Planner {
            subject,
            mode,
            wants: &|symbol| assigned.contains(symbol) || adopts(symbol),
            mangler: Mangler::new(program, root),
            named: directed(DirectiveKind::Instantiate),
            forbidden: directed(DirectiveKind::DoNotInstantiate),
            mentions: IndexMap::default(),
        };
        let mut types = program.types.clone();
        let (mut roots, mut inline) = (starts(program, |it| it == unit), planner.named.clone());
        roots.retain(|root| !planner.forbidden.contains(root));
        planner.require_definitions()?;
        let reached = planner.walk(&mut types, roots)?;
        match mode {
            Mode::Auto => planner.take_assigned(&mut types, assigned, directed(DirectiveKind::CanInstantiate))?,
            Mode::All => inline.extend(planner.take_members(&mut types, &reached)?),
            Mode::LinkOnce | Mode::None | Mode::Local => {}
        }
        for function in program.functions.iter().filter(|function| function.span.unit == unit) {
            if let Some(instance) = &function.specializes {
                planner.mention(&mut types, instance, |_| Role::Specializes);
            }
        }
        let inline = inline.into_iter().filter(|it| program.functions[it.function].inline == Inline::Always).collect();
        Ok(Plan { unit, types, mentions: planner.mentions, inline, mode })
    }

    pub fn scope(&self) -> UnitScope {
        let copies = if self.mode == Mode::Local { Placement::Private } else { Placement::Shared };
        let held = self.held().map(|(instance, role)| match role {
            Role::Private => (instance.clone(), Placement::Private),
            Role::Shares => (instance.clone(), Placement::Shared),
            _ => (instance.clone(), Placement::Unique),
        });
        let inline = self.inline.iter().map(|instance| (instance.clone(), copies));
        UnitScope { unit: self.unit, instances: held.chain(inline).collect(), copies }
    }

    pub(crate) fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.mentions.values()
    }

    pub(crate) fn roles(&self) -> impl Iterator<Item = (&Instance, Role)> {
        self.mentions.iter().map(|(instance, mention)| (instance, mention.role))
    }

    fn held(&self) -> impl Iterator<Item = (&Instance, Role)> {
        self.roles().filter(|(_, role)| role.instantiates())
    }

    /// The generics of which it holds an instance.
    pub(crate) fn instantiated(&self) -> impl Iterator<Item = FnId> {
        self.held().map(|(instance, _)| instance.function).unique()
    }
}

/// The instances that directives of one kind name in some units, less those that are specialized.
fn directed(program: &Program, kind: DirectiveKind, among: impl Fn(UnitId) -> bool) -> Instances {
    let directives = program.directives.iter().filter(|it| it.kind == kind && among(it.span.unit));
    let instances = directives.flat_map(|directive| &directive.instances);
    instances.filter(|it| !it.args.is_empty() && program.specialization(it).is_none()).cloned().collect()
}

/// Where the code of some units starts: the functions that are not generic, and what `instantiate` names.
fn starts(program: &Program, among: impl Fn(UnitId) -> bool) -> Vec<Instance> {
    let functions = program.functions.iter_enumerated();
    let plain = functions.filter(|(_, it)| it.generics.is_empty() && among(it.span.unit)).map(|(id, _)| plain(id));
    plain.chain(directed(program, DirectiveKind::Instantiate, &among)).collect()
}

struct Planner<'a> {
    subject: Subject<'a>,
    mode: Mode,
    /// Whether an instance is the unit's under `auto`.
    wants: &'a dyn Fn(&str) -> bool,
    mangler: Mangler<'a>,
    named: Instances,
    forbidden: Instances,
    mentions: IndexMap<Instance, Mention, FxBuildHasher>,
}

impl Planner<'_> {
    /// Follows the code that the unit holds, and gives all of it.
    fn walk(&mut self, types: &mut Types, roots: Vec<Instance>) -> Result<Instances, Error> {
        let program = self.subject.program;
        reach::instances_where(program, types, roots, &mut |types, instance| self.holds(types, instance))
            .map_err(|cause| Error::Refused(Refusal::unbounded(cause, program)))
    }

    fn holds(&mut self, types: &mut Types, instance: &Instance) -> bool {
        let function = &self.subject.program.functions[instance.function];
        if function.inline == Inline::Always || instance.args.is_empty() {
            return function.inline == Inline::Always || function.span.unit == self.subject.unit;
        }
        let (mode, wants, is_named) = (self.mode, self.wants, self.named.contains(instance));
        let is_forbidden = self.forbidden.contains(instance);
        let is_nameless = !self.mentions.contains_key(instance) && !can_be_named(self.subject.program, types, instance);
        let role = |symbol: &str| match mode {
            _ if is_forbidden => Role::Needs(Obstacle::Forbidden),
            _ if function.body.is_none() => Role::Needs(Obstacle::NoDefinition),
            Mode::LinkOnce => Role::Shares,
            // No directive could place it, so it is made wherever it is used.
            Mode::Auto | Mode::None | Mode::All if is_nameless => Role::Shares,
            _ if is_named => Role::Owns,
            Mode::Auto if wants(symbol) => Role::Assigned,
            Mode::Auto => Role::Needs(Obstacle::Unassigned),
            Mode::None => Role::Needs(Obstacle::ModeNone),
            Mode::All => Role::Owns,
            Mode::Local => Role::Private,
        };
        self.mention(types, instance, role).instantiates()
    }

    /// An instance keeps the role that it gets first.
    fn mention(&mut self, types: &mut Types, instance: &Instance, role: impl FnOnce(&str) -> Role) -> Role {
        let mention = self.mentions.entry(instance.clone()).or_insert_with(|| {
            let symbol = self.mangler.function(types, instance);
            Mention { role: role(&symbol), symbol, name: self.subject.program.instance_name(types, instance) }
        });
        mention.role
    }

    fn can_make(&self, instance: &Instance) -> bool {
        self.subject.program.functions[instance.function].body.is_some() && !self.forbidden.contains(instance)
    }

    fn require_definitions(&self) -> Result<(), Error> {
        let program = self.subject.program;
        let Some(instance) = self.named.iter().find(|it| !self.can_make(it) && !self.forbidden.contains(*it)) else {
            return Ok(());
        };
        let mut own = program.directives.iter().filter(|directive| directive.span.unit == self.subject.unit);
        let directive = own.find(|directive| directive.instances.contains(instance)).expect("a directive names it");
        let definer = &program.units[program.functions[instance.function].span.unit].name;
        Err(Error::Input(format!(
            "{}: to instantiate `{}` its definition is needed, and only the interface of `{definer}` is read",
            program.location(directive.span),
            program.instance_name(&program.types, instance),
        )))
    }

    /// Makes the assigned instances that its own code does not reach: those that it offers, and those that an import
    /// needs and cannot be recompiled for.
    fn take_assigned(&mut self, types: &mut Types, assigned: &Assignments, offered: Instances) -> Result<(), Error> {
        let mut taken = offered.iter().cloned().collect_vec();
        taken.retain(|it| self.can_make(it) && assigned.contains(&self.mangler.function(types, it)));
        self.walk(types, taken)?;
        let known: FxHashSet<&str> = self.mentions.values().map(|mention| mention.symbol.as_str()).collect();
        if !assigned.iter().all(|symbol| known.contains(symbol.as_str())) {
            let (program, mut found) = (self.subject.program, Vec::new());
            let seen = seen_by(program, self.subject.unit);
            let mut look = |types: &mut Types, instance: &Instance| {
                if self.can_make(instance) && assigned.contains(&self.mangler.function(types, instance)) {
                    found.push(instance.clone());
                }
                true
            };
            // Instances without end matter only if the walk below meets them.
            reach::instances_where(program, types, starts(program, |it| seen[it.index()]), &mut look).ok();
            // The order of units in a program depends on which of them it was loaded for.
            found.sort_by_cached_key(|instance| self.mangler.function(types, instance));
            self.walk(types, found)?;
        }
        for instance in &offered {
            self.mention(types, instance, |_| Role::Offers);
        }
        Ok(())
    }

    /// Makes the members of the types that `reached` uses, and gives them.
    fn take_members(&mut self, types: &mut Types, reached: &Instances) -> Result<Vec<Instance>, Error> {
        let program = self.subject.program;
        let mut members = members::of_used_types(program, types, reached);
        // A member that nothing calls may have instances without end, and is no reason to refuse the program.
        members.retain(|it| self.can_make(it) && reach::instances(program, types, [it.clone()]).is_ok());
        self.walk(types, members.clone())?;
        Ok(members)
    }
}
