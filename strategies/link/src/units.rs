//! Checked units with their interfaces.

use std::path::Path;

use itertools::Itertools;
use monobox_lang::tree::{FnId, Inline, Program, UnitId};

use crate::digest::Digest;
use crate::folder::Folder;
use crate::interface::{Interface, Kind};
use crate::plan::Subject;
use crate::{Error, Host};

/// No two have the same name.
pub struct Units {
    pub program: Program,
    /// By unit.
    pub(crate) interfaces: Vec<Interface>,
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
        Ok(Units::new(program, &kinds))
    }

    pub(crate) fn new(program: Program, kinds: &[Kind]) -> Units {
        let interfaces = program.units.iter_enumerated().map(|(id, unit)| {
            let standard = unit.imports.iter().filter(|import| kinds[import.index()] == Kind::Standard);
            Interface {
                name: unit.name.clone(),
                kind: kinds[id.index()],
                standard_imports: standard.map(|&import| program.units[import].name.clone()).collect(),
                text: monobox_lang::interface(&program, id),
            }
        });
        Units { interfaces: interfaces.collect(), program }
    }

    pub fn interface(&self, unit: UnitId) -> &Interface {
        &self.interfaces[unit.index()]
    }

    /// The unit that was compiled with `--root`, if it is among these.
    fn root(&self) -> Option<UnitId> {
        self.interfaces.iter().position(|interface| interface.kind == Kind::Root).map(UnitId::new)
    }

    /// The unit that these were loaded for.
    pub fn subject(&self) -> Subject<'_> {
        Subject { program: &self.program, unit: self.program.root, root: self.root() }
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

/// Those that it imports, directly or not, each after its own imports.
pub fn imports_of(program: &Program, unit: UnitId) -> Vec<UnitId> {
    let mut is_imported = vec![false; program.units.len()];
    // A unit stands after those that it imports.
    for (id, importer) in program.units.iter_enumerated().rev() {
        if id == unit || is_imported[id.index()] {
            importer.imports.iter().for_each(|import| is_imported[import.index()] = true);
        }
    }
    program.units.indices().filter(|id| is_imported[id.index()]).collect()
}
