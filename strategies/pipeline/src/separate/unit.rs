//! Compiles one unit to its object, and writes the files that go with it.

use std::path::{Path, PathBuf};

use monobox_backend::{self as backend, ObjectPlan};
use monobox_ir::{Source as _, Symbol};
use monobox_lang::tree::Program;
use monobox_lang::{Source, reach};
use monobox_link::{
    Assignments, Event, Folder, Interface, Kind, Mangler, Mention, Mode, Object, Plan, Purpose, RECORD_SECTION, Record,
    Role, Search, Settings, Subject, Units, imports_of, requests,
};
use monobox_lower::{Datum, Placement, Scope, Strategy};

use super::{Compiler, under};
use crate::middle::{Middle, options_for};
use crate::{Error, Threads};

/// How to compile a unit, and where to.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// It must exist.
    pub out: &'a Path,
    /// Where else interfaces are.
    pub folders: &'a [PathBuf],
    pub settings: Settings,
}

/// A unit that is ready to be compiled.
pub(super) struct Task<'a> {
    pub units: &'a Units,
    pub settings: Settings,
    /// As in [`Record::folders`].
    pub folders: Vec<PathBuf>,
    pub assigned: &'a Assignments,
}

impl Compiler<'_> {
    /// Writes the unit's files, and those of the standard units that it needs.
    pub fn compile(&self, file: &Path, is_root: bool, request: Request) -> Result<(), Error> {
        let source = self.host.read_unit(file).map_err(monobox_link::Error::Input)?;
        let units = self.load(source, if is_root { Kind::Root } else { Kind::Ordinary }, request)?;
        self.announce(&self.compile_loaded(&units, request)?);
        let (folder, flavor) = (self.folder(request.out), self.flavor());
        let mut standard = imports_of(&units.program, units.unit);
        standard.retain(|&unit| {
            let interface = units.interface(unit);
            // An object of the user's stays. `link` then makes the standard one itself.
            let is_settled = |Object { record, .. }| {
                record.interface.kind != Kind::Standard || record.is_current(&units, unit, &flavor, Settings::STANDARD)
            };
            interface.kind == Kind::Standard && !Object::read(&folder.file(&interface.name, "o")).is_ok_and(is_settled)
        });
        let compile = |unit| {
            let source = self.standard(&units.interface(unit).name)?;
            self.compile_loaded(&self.load(source, Kind::Standard, request)?, request)
        };
        self.each(standard, compile)?.iter().for_each(|object| self.announce(object));
        Ok(())
    }

    pub(super) fn standard(&self, name: &str) -> Result<Source, Error> {
        let missing = || monobox_link::Error::Input(format!("this monobox has no standard unit `{name}`"));
        Ok(self.host.standard_unit(name).ok_or_else(missing)?)
    }

    pub(super) fn folder<'f>(&'f self, path: &'f Path) -> Folder<'f> {
        Folder { path, host: self.host }
    }

    pub(super) fn announce(&self, Object { record, .. }: &Object) {
        self.host.report(Event::Compiled { unit: record.name().into(), instances: record.instances_made() });
    }

    /// A strategy that makes no instances has no use for a mode or for an import's source.
    pub(super) fn settings_for(&self, kind: Kind, asked: Settings) -> Settings {
        match kind {
            Kind::Standard => Settings::STANDARD,
            _ if self.makes_instances() => asked,
            _ => Settings { mode: Mode::LinkOnce, implicit_include: false, ..asked },
        }
    }

    pub(super) fn load(&self, source: Source, kind: Kind, request: Request) -> Result<Units, Error> {
        let (Request { out, folders, .. }, settings) = (request, self.settings_for(kind, request.settings));
        let assigned = &self.assignments(&source.name, settings, out);
        let purpose = match settings.requests {
            _ if !self.makes_instances() => Purpose::Shared,
            Some(_) => Purpose::Anything,
            None => Purpose::Instances { mode: settings.mode, assigned, adopts: &|_| false },
        };
        let search = Search { host: self.host, out, folders, implicit_include: settings.implicit_include };
        Ok(search.load(source, kind, purpose)?)
    }

    fn assignments(&self, unit: &str, settings: Settings, out: &Path) -> Assignments {
        if settings.mode == Mode::Auto { self.folder(out).assignments(unit) } else { Assignments::new() }
    }

    pub(super) fn compile_loaded(&self, units: &Units, request: Request) -> Result<Object, Error> {
        let &Interface { ref name, kind, .. } = units.interface(units.unit);
        let (folder, settings) = (self.folder(request.out), self.settings_for(kind, request.settings));
        let assigned = self.assignments(name, settings, request.out);
        let folders = request.folders.iter().filter(|_| kind != Kind::Standard).map(|it| folder.way_to(it)).collect();
        self.write(Task { units, settings, folders, assigned: &assigned }, &folder.file(name, "o"))
    }

    /// The object comes last, since it is what says that the others are current.
    pub(super) fn write(&self, task: Task, path: &Path) -> Result<Object, Error> {
        let (folder, units) = (self.folder(super::folder_of(path)), task.units);
        let object = self.object(task)?;
        let record = &object.record;
        units.write_interface(units.unit, folder)?;
        if record.settings.mode == Mode::Auto {
            folder.write_assignments(record.name(), record.assigned())?;
        }
        self.write_requests(units, record, record.settings, folder)?;
        self.host.write(path, &object.bytes).map_err(monobox_link::Error::Input)?;
        Ok(Object { label: path.display().to_string(), path: Some(path.to_owned()), ..object })
    }

    pub(super) fn write_requests(
        &self,
        units: &Units,
        record: &Record,
        asked: Settings,
        folder: Folder,
    ) -> Result<(), Error> {
        let Some(which) = asked.requests else { return Ok(()) };
        let text = self.makes_instances().then(|| requests(units.subject(), which, &record.assignments()));
        let text = text.transpose().map_err(under(&self.strategy))?.unwrap_or_default();
        Ok(folder.update(record.name(), "etr", &text)?)
    }

    /// It has no file.
    pub(super) fn object(&self, Task { units, settings, folders, assigned }: Task) -> Result<Object, Error> {
        let subject = units.subject();
        let plan = plan(subject, &self.strategy, settings.mode, assigned)?;
        let mut record = Record::new(units, &plan, self.flavor(), settings, folders);
        let mut middle = enter(subject, &self.strategy, plan)?;
        let options =
            backend::Options { parallel: self.threads == Threads::All, ..options_for(&self.strategy, self.target) };
        let module = middle.module(&options)?;
        let mut mangler = Mangler::new(subject.program, subject.root);
        record.statics = module.defined().filter_map(|it| generic_static(&mut middle, &mut mangler, it)).collect();
        let extras = ObjectPlan {
            has_unwind_table: false,
            entry: None,
            defined_markers: vec![record.marker()],
            required_markers: record.required_markers(),
            note: Some((RECORD_SECTION, record.encode())),
        };
        Ok(Object::new(middle.write_part(&module, &extras, mangler)?.bytes, record))
    }
}

/// The root unit of a whole program, as if it were compiled on its own. The strategy must compile units.
pub(crate) fn alone<'p>(
    program: &'p Program,
    strategy: &Strategy,
    mode: Mode,
) -> Result<(Middle<'p>, Mangler<'p>), Error> {
    let root = reach::entry_points(program).next().map(|_| program.root);
    let subject = Subject { program, unit: program.root, root };
    Ok((enter(subject, strategy, plan(subject, strategy, mode, &Assignments::new())?)?, Mangler::new(program, root)))
}

fn plan(subject: Subject, strategy: &Strategy, mode: Mode, assigned: &Assignments) -> Result<Plan, Error> {
    match strategy.units() {
        monobox_lower::Units::Instances => Plan::new(subject, mode, assigned).map_err(under(strategy)),
        _ => Ok(Plan::empty(subject)),
    }
}

fn enter<'p>(subject: Subject<'p>, strategy: &Strategy, plan: Plan) -> Result<Middle<'p>, Error> {
    let scope = Scope::Unit(plan.scope());
    Middle::within(subject.program, plan.types, strategy, scope)
}

fn generic_static(middle: &mut Middle, mangler: &mut Mangler, symbol: Symbol) -> Option<Mention> {
    let (engine, Symbol::Data(data)) = (middle.engine(), symbol) else { return None };
    let role = if engine.placement(symbol) == Placement::Private { Role::Private } else { Role::Shares };
    matches!(engine.datum_of(data), Datum::Static(_, arguments) if !arguments.is_empty()).then(|| Mention {
        symbol: mangler.symbol(engine, symbol),
        name: engine.name(symbol),
        role,
    })
}
