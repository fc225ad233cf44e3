//! What an object says about itself, in a section of its own. The linker needs nothing else to judge it.

use std::path::PathBuf;

use monobox_lang::tree::UnitId;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::folder::Assignments;
use crate::interface::{Interface, Kind};
use crate::mangle::{demangle, identifier, nested};
use crate::plan::Plan;
use crate::settings::Settings;
use crate::units::{Units, relied_on};

pub const RECORD_SECTION: &str = ".monobox";
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub flavor: Flavor,
    pub settings: Settings,
    /// Given with `-I`, as ways from the object's folder.
    pub folders: Vec<PathBuf>,
    pub interface: Interface,
    pub(crate) source: Digest,
    /// Those whose interfaces its code depends on: its own imports, those of the units whose generics it instantiates,
    /// and what their interfaces name in turn.
    pub(crate) imports: Vec<Import>,
    /// Of its own generics.
    pub(crate) definitions: Vec<Digest>,
    pub(crate) included: Vec<Included>,
    /// Without the `#[inline]` ones.
    pub(crate) instances: Vec<Mention>,
    /// The generic statics that it holds.
    pub statics: Vec<Mention>,
}

/// What all objects of a program must agree in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flavor {
    pub strategy: String,
    /// The processor's name.
    pub target: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Import {
    pub name: String,
    pub kind: Kind,
    pub interface: Digest,
}

/// A generic of another unit, of which the object holds an instance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Included {
    pub unit: String,
    pub function: String,
    pub definition: Digest,
}

/// What an object has to do with one instance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mention {
    pub symbol: String,
    /// As Gen spells it.
    pub name: String,
    pub role: Role,
}

/// Where several objects hold an instance, the one whose role comes first wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Specializes,
    /// It holds what must be the only copy.
    Owns,
    Assigned,
    /// It holds one of several copies, of which the linker keeps one.
    Shares,
    /// It holds a copy that no other object can use.
    Private,
    Needs(Obstacle),
    /// It has `can_instantiate`.
    Offers,
}

/// Why a unit does not hold an instance that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Obstacle {
    NoDefinition,
    Unassigned,
    ModeNone,
    Forbidden,
}

impl Role {
    /// Whether other objects can use the instance from this one.
    pub(crate) fn exports(self) -> bool {
        self < Role::Private
    }

    pub(crate) fn instantiates(self) -> bool {
        (Role::Owns..=Role::Private).contains(&self)
    }
}

impl Mention {
    /// Its demangled symbol and its name in Gen, for a message.
    pub(crate) fn describe(&self) -> String {
        let name = &self.name;
        demangle(&self.symbol).map_or(format!("`{name}`"), |demangled| format!("`{demangled}` (`{name}`)"))
    }
}

impl Record {
    pub fn new(units: &Units, plan: &Plan, flavor: Flavor, settings: Settings, folders: Vec<PathBuf>) -> Record {
        let (program, unit) = (&units.program, plan.unit);
        let included = plan.instantiated().filter(|&id| program.functions[id].span.unit != unit).map(|id| Included {
            unit: program.units[program.functions[id].span.unit].name.clone(),
            function: program.function_name(id),
            definition: units.definition(id),
        });
        Record {
            flavor,
            settings,
            folders,
            interface: units.interface(unit).clone(),
            source: Digest::of([&program.units[unit].text]),
            imports: imports(units, unit, plan.instantiated().map(|id| program.functions[id].span.unit)),
            definitions: units.definitions(unit).collect(),
            included: included.collect(),
            instances: plan.mentions().cloned().collect(),
            statics: Vec::new(),
        }
    }

    pub fn name(&self) -> &str {
        &self.interface.name
    }

    /// Whether compiling the unit again, with the same assignments, would give the same object.
    /// `units` must have the sources of what it imports.
    pub fn is_current(&self, units: &Units, unit: UnitId, flavor: &Flavor, settings: Settings) -> bool {
        let program = &units.program;
        let is_included = |id: &UnitId| self.included.iter().any(|included| included.unit == program.units[*id].name);
        let definers: Vec<_> = program.units.indices().filter(is_included).collect();
        let definitions: FxHashSet<_> = definers.iter().flat_map(|&id| units.definitions(id)).collect();
        (&self.flavor, self.settings) == (flavor, settings)
            && self.has_source(&program.units[unit].text)
            && self.interface == *units.interface(unit)
            && self.imports == imports(units, unit, definers.into_iter())
            && self.included.iter().all(|included| definitions.contains(&included.definition))
    }

    pub fn has_source(&self, text: &str) -> bool {
        self.source == Digest::of([text.replace("\r\n", "\n")])
    }

    pub fn assigned(&self) -> impl Iterator<Item = &str> {
        self.instances.iter().filter(|it| it.role == Role::Assigned).map(|it| it.symbol.as_str())
    }

    pub fn assignments(&self) -> Assignments {
        self.assigned().map(str::to_owned).collect()
    }

    pub fn instances_made(&self) -> usize {
        self.instances.iter().filter(|it| it.role.instantiates()).count()
    }

    /// A symbol that stands for this interface under this strategy and version.
    pub fn marker(&self) -> String {
        self.marker_of(self.name(), self.interface.digest())
    }

    pub fn required_markers(&self) -> Vec<String> {
        self.imports.iter().map(|import| self.marker_of(&import.name, import.interface)).collect()
    }

    fn marker_of(&self, unit: &str, interface: Digest) -> String {
        let strategy = self.flavor.strategy.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        nested(&identifier(unit), &format!("interface${strategy}${}${interface}", VERSION.replace(['.', '-'], "_")))
    }

    /// It ends with room for the digest of the whole object.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&(VERSION, self, [0u8; Digest::BYTES])).expect("a record is plain data")
    }

    /// An error is the end of a sentence about the object.
    pub(crate) fn decode(bytes: &[u8], is_intact: bool) -> Result<Record, String> {
        let damaged = || "is damaged, or another tool has changed it; compile it again".to_owned();
        match postcard::take_from_bytes::<&str>(bytes).map_err(|_| damaged())? {
            (VERSION, rest) => is_intact.then(|| postcard::from_bytes(rest).ok()).flatten().ok_or_else(damaged),
            (other, _) => Err(format!("is of monobox version {other}, and this is {VERSION}; compile it again")),
        }
    }
}

/// By name, since their order in a program depends on which unit it was loaded for.
fn imports(units: &Units, unit: UnitId, definers: impl Iterator<Item = UnitId>) -> Vec<Import> {
    let import = |id| {
        let Interface { name, kind, .. } = units.interface(id);
        Import { name: name.clone(), kind: *kind, interface: units.interface_digest(id) }
    };
    let mut imports: Vec<_> = relied_on(&units.program, definers.chain([unit])).into_iter().map(import).collect();
    imports.sort_by(|a, b| a.name.cmp(&b.name));
    imports
}
