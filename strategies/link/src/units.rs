//! Checked units with their interfaces.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use monobox_lang::tree::{FnId, Inline, Program, Span, UnitId};
use rustc_hash::FxHashSet;

use crate::digest::Digest;
use crate::folder::Folder;
use crate::interface::{Interface, Kind};
use crate::plan::Subject;
use crate::settings::Mode;
use crate::{Error, Host};

/// No two have the same name. A clone shares them.
#[derive(Clone)]
pub struct Units {
    pub program: Arc<Program>,
    /// The one to compile.
    pub unit: UnitId,
    /// By unit, each with its digest.
    interfaces: Arc<[(Interface, Digest)]>,
    /// By unit: whether it was read with all of its imports, and from its source where that is asked for.
    whole: Arc<[bool]>,
}

impl Units {
    /// For a program that was read from its sources.
    pub fn of_program(program: Program, host: &dyn Host) -> Result<Units, Error> {
        let by_name = program.units.iter().sorted_by_key(|unit| &unit.name);
        if let Some((first, second)) = by_name.tuple_windows().find(|(first, second)| first.name == second.name) {
            return Err(Error::Input(two_of_one_name(&first.name, &first.path, &second.path)));
        }
        let kinds = program.units.iter_enumerated().map(|(id, unit)| match host.standard_unit(&unit.name) {
            Some(standard) if standard.path == unit.path => Kind::Standard,
            _ if id == program.root => Kind::Root,
            _ => Kind::Ordinary,
        });
        let kinds = kinds.collect_vec();
        Ok(Units::new(program, &kinds, |_| None))
    }

    /// `partial` gives the interface of each unit that was read in part.
    pub(crate) fn new(program: Program, kinds: &[Kind], partial: impl Fn(UnitId) -> Option<Interface>) -> Units {
        let given = program.units.indices().map(partial).collect_vec();
        let whole = given.iter().map(Option::is_none).collect();
        let interfaces = program.units.iter_enumerated().zip(given).map(|((id, unit), given)| {
            let names = |selects: &dyn Fn(UnitId) -> bool| {
                unit.imports.iter().filter(|&&it| selects(it)).map(|&it| program.units[it].name.clone()).collect()
            };
            let exposed: FxHashSet<_> = unit.exposed_imports.iter().collect();
            given.unwrap_or_else(|| Interface {
                name: unit.name.clone(),
                kind: kinds[id.index()],
                standard_imports: names(&|import| kinds[import.index()] == Kind::Standard),
                hidden_imports: names(&|import| !exposed.contains(&import)),
                text: monobox_lang::interface(&program, id),
            })
        });
        let with_digest = |interface: Interface| {
            let digest = interface.digest();
            (interface, digest)
        };
        Units {
            interfaces: interfaces.map(with_digest).collect(),
            whole,
            unit: program.root,
            program: Arc::new(program),
        }
    }

    /// The same units, to compile another of them without reading its imports again.
    ///
    /// `None` where a unit that it does not import could show in its object, which must be what `compile` makes.
    /// That takes a `specialize`, or an impl that adds members to a type of which all members are asked for.
    /// Any other impl that it can reach is among its imports, since an impl stands with its type or its trait.
    pub fn shared_with(&self, unit: UnitId, mode: Mode) -> Option<Units> {
        let (program, seen) = (&*self.program, seen_by(&self.program, unit));
        let sees = |span: Span| seen[span.unit.index()];
        let sees_function = |id: FnId| sees(program.functions[id].span);
        let functions = program.functions.iter().filter(|function| sees(function.span));
        let directives = program.directives.iter().filter(|directive| sees(directive.span));
        let adts = program.adts.iter().filter(|adt| mode == Mode::All && sees(adt.span));
        let statics = program.statics.iter().filter(|item| sees(item.span));
        let is_closed = functions.flat_map(|function| &function.specializations).all(|&id| sees_function(id))
            && statics.flat_map(|item| &item.specializations).all(|special| sees(special.span))
            && directives.flat_map(|directive| &directive.instances).all(|it| sees_function(it.function))
            && adts.flat_map(|adt| &adt.impls).all(|&id| sees(program.impls[id].span));
        is_closed.then(|| Units { unit, ..self.clone() })
    }

    pub(crate) fn named(&self, name: &str) -> Option<UnitId> {
        self.program.units.position(|unit| unit.name == name)
    }

    pub fn interface(&self, unit: UnitId) -> &Interface {
        &self.interfaces[unit.index()].0
    }

    pub(crate) fn is_whole(&self, unit: UnitId) -> bool {
        self.whole[unit.index()]
    }

    pub(crate) fn interface_digest(&self, unit: UnitId) -> Digest {
        self.interfaces[unit.index()].1
    }

    /// The unit that was compiled with `--root`, if it is among these.
    fn root(&self) -> Option<UnitId> {
        self.interfaces.iter().position(|(interface, _)| interface.kind == Kind::Root).map(UnitId::new)
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject { program: &self.program, unit: self.unit, root: self.root() }
    }

    pub fn write_interface(&self, unit: UnitId, folder: Folder) -> Result<(), Error> {
        self.interface(unit).write(folder, Path::new(&self.program.units[unit].path))
    }

    /// What an instance of the function depends on, beyond interfaces.
    pub(crate) fn definition(&self, function: FnId) -> Digest {
        let program = &self.program;
        Digest::of([&program.function_name(function), program.source(program.functions[function].span)])
    }

    /// Those of the unit's generics that its interface does not have.
    pub(crate) fn definitions(&self, unit: UnitId) -> impl Iterator<Item = Digest> {
        let functions = self.program.functions.iter_enumerated();
        let generics = functions.filter(move |(_, it)| it.span.unit == unit && !it.generics.is_empty());
        generics.filter(|(_, it)| it.inline != Inline::Always).map(|(id, _)| self.definition(id))
    }
}

pub(crate) fn two_of_one_name(name: &str, first: &str, second: &str) -> String {
    format!("two units have the name `{name}`, {first} and {second}; rename one, since symbols hold only the name")
}

/// The units whose interfaces the bodies of `units` depend on: their imports, and what those expose, directly or not.
pub(crate) fn relied_on(program: &Program, units: impl Iterator<Item = UnitId>) -> FxHashSet<UnitId> {
    let mut pending = units.flat_map(|unit| &program.units[unit].imports).copied().collect_vec();
    let mut found = FxHashSet::default();
    while let Some(unit) = pending.pop() {
        if found.insert(unit) {
            pending.extend(&program.units[unit].exposed_imports);
        }
    }
    found
}

/// Those that it imports, directly or not, each after its own imports.
pub fn imports_of(program: &Program, unit: UnitId) -> Vec<UnitId> {
    let seen = seen_by(program, unit);
    program.units.indices().filter(|&id| id != unit && seen[id.index()]).collect()
}

/// For each unit, whether it is this one or among its imports, direct or not.
pub(crate) fn seen_by(program: &Program, unit: UnitId) -> Vec<bool> {
    let mut seen = vec![false; program.units.len()];
    seen[unit.index()] = true;
    // A unit stands after those that it imports.
    for (id, importer) in program.units.iter_enumerated().rev() {
        if seen[id.index()] {
            importer.imports.iter().for_each(|import| seen[import.index()] = true);
        }
    }
    seen
}
