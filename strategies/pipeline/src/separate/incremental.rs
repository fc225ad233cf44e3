//! Builds a program unit by unit, and keeps each object that is still current.
//!
//! Invariant: whether an object is current is judged by the digests in it, never by a file's time.
//! Units are compiled from the one checked program wherever that gives the object that `compile` would.

use std::path::Path;

use monobox_lang::Source;
use monobox_lang::tree::{Program, UnitId};
use monobox_link::{Mode, Object, Selection, Settings, Units};

use super::{Compiler, Request};
use crate::Error;

impl Compiler<'_> {
    /// Gives the executable. `program` was read from its files. The folder `out` must exist.
    /// `settings` must have implicit include, since the program holds every definition.
    pub fn build(&self, program: Program, settings: Settings, out: &Path) -> Result<Vec<u8>, Error> {
        let units = Units::of_program(program, self.host)?;
        let (folder, flavor) = (self.folder(out), self.flavor());
        let mut selection = Selection::default();
        let mut outdated = Vec::new();
        for (id, unit) in units.program.units.iter_enumerated() {
            // With all interfaces in place, the units can be compiled in any order.
            units.write_interface(id, folder)?;
            let kind = units.interface(id).kind;
            match Object::read(&folder.file(&unit.name, "o")) {
                Ok(object) if object.record.is_current(&units, id, &flavor, self.settings_for(kind, settings)) => {
                    if object.record.settings.mode == Mode::Auto {
                        folder.write_assignments(&unit.name, object.record.assigned())?;
                    }
                    selection.replace(object);
                }
                _ => outdated.push(id),
            }
        }
        let request = Request { out, folders: &[], settings };
        let compile = |id: UnitId| {
            let (unit, kind) = (&units.program.units[id], units.interface(id).kind);
            let known = units.shared_with(id, self.settings_for(kind, settings).mode);
            let own = known.map_or_else(|| self.load(Source::new(&unit.path, &unit.text), kind, request), Ok)?;
            self.compile_loaded(&own, request)
        };
        for object in self.each(outdated, compile)? {
            self.announce(&object);
            selection.replace(object);
        }
        self.link(selection, None, Some(&units))
    }
}
