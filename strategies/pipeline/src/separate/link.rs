//! Links units: recompiles what the prelinker asks for, adds the glue, and calls the system's linker.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use monobox_link::{
    Assignments, Event, Flavor, Host, Job, Kind, Object, Prelinker, Purpose, Requests, Search, Selection, Settings,
    Units,
};
use monobox_lower::Scope;

use super::unit::Task;
use super::{Compiler, folder_of, under};
use crate::compile::link_with_runtime;
use crate::middle::{Middle, options_for};
use crate::{Error, Threads};

/// Gives the executable. `inputs` are objects and archives. With `requests`, each unit whose source is at hand gets
/// its `UNIT.etr`.
pub fn link(host: &dyn Host, inputs: &[PathBuf], requests: Option<Requests>) -> Result<Vec<u8>, Error> {
    let mut selection = Selection::read(inputs)?;
    selection.complete();
    let root = selection.root()?;
    let Flavor { strategy, target } = &root.record.flavor;
    let unknown = |cause: &dyn Display| monobox_link::Error::Input(format!("{}: {cause}", root.label));
    let strategy = strategy.parse().map_err(|cause| unknown(&cause))?;
    let target = crate::target_named(target).ok_or_else(|| unknown(&"it is for an unknown processor"))?;
    Compiler::new(host, &strategy, Threads::All)?.for_target(target).link(selection, requests, None)
}

impl Compiler<'_> {
    /// `shared` is as for [`Prelinker::new`].
    pub(super) fn link(
        &self,
        mut selection: Selection,
        requests: Option<Requests>,
        shared: Option<&Units>,
    ) -> Result<Vec<u8>, Error> {
        self.prelink(&mut selection, shared)?;
        let asked = selection.objects().filter(|_| requests.is_some());
        for object in asked {
            if let Some(Job { path, old, units, .. }) = Job::load(object, &selection, self.host, Purpose::Anything)? {
                self.write_requests(&units, old, Settings { requests, ..old.settings }, self.folder(folder_of(path)))?;
            }
        }
        let interfaces = selection.interfaces();
        let objects = selection.resolve(self.host).map_err(under(&self.strategy))?;
        let program = interfaces?;
        let mut glue = Middle::within(&program, program.types.clone(), &self.strategy, Scope::Glue)?;
        let (_, glue) = glue.whole_object(&options_for(&self.strategy, self.target))?;
        let objects: Vec<&[u8]> = objects.iter().map(Vec::as_slice).chain([&glue.bytes[..]]).collect();
        link_with_runtime(&objects, self.target)
    }

    fn prelink(&self, selection: &mut Selection, shared: Option<&Units>) -> Result<(), Error> {
        let mut prelinker = Prelinker::new(self.host, shared);
        for round in 1.. {
            self.complete(selection)?;
            selection.check()?;
            let jobs = prelinker.jobs(selection).map_err(under(&self.strategy))?;
            if jobs.is_empty() {
                break;
            }
            self.host.report(Event::Round(round));
            let recompile = |Job { path, old, units, assigned }| {
                self.write(
                    Task { units: &units, settings: old.settings, folders: old.folders.clone(), assigned: &assigned },
                    path,
                )
            };
            for object in self.each(jobs, recompile)? {
                self.announce(&object);
                selection.replace(object);
            }
        }
        Ok(())
    }

    /// Adds what is needed from the archives, and the standard units.
    fn complete(&self, selection: &mut Selection) -> Result<(), Error> {
        loop {
            let missing = selection.complete();
            if missing.is_empty() {
                return Ok(());
            }
            for object in self.each(missing, |name| self.standard_object(&name, selection))? {
                selection.replace(object);
            }
        }
    }

    /// The one that `compile` left beside some object, or else a new one.
    fn standard_object(&self, name: &str, selection: &Selection) -> Result<Object, Error> {
        let source = self.standard(name)?;
        let fits = |Object { record, .. }: &Object| {
            record.interface.kind == Kind::Standard && record.flavor == self.flavor() && record.has_source(&source.text)
        };
        let mut found = selection.folders().filter_map(|path| Object::read(&self.folder(path).file(name, "o")).ok());
        if let Some(object) = found.find(fits) {
            return Ok(object);
        }
        let search = Search { host: self.host, out: Path::new("."), folders: &[], implicit_include: true };
        let (units, assigned) = (&search.load(source, Kind::Standard, Purpose::Anything)?, &Assignments::new());
        let object = self.object(Task { units, settings: Settings::STANDARD, folders: Vec::new(), assigned })?;
        self.announce(&object);
        Ok(object)
    }
}
