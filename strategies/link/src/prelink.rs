//! The prelinker: decides which units to recompile, and with which instances, so that each is made once.
//!
//! A unit that gets an instance also gets those that this one needs and nobody holds, so one round is the rule.
//! Invariant: an instance is assigned only if no object exports it, so the rounds reach a fixed point.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use monobox_lang::Source;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::folder::{Assignments, folder_of};
use crate::interface::InterfaceFile;
use crate::load::{Purpose, Search};
use crate::object::Object;
use crate::plan::Plan;
use crate::record::{Mention, Obstacle, Record, Role};
use crate::selection::Selection;
use crate::settings::Mode;
use crate::units::Units;
use crate::{Error, Event, Host};

/// A job that reads its unit holds what it read of the imports. Past this many bytes of source, the rest waits a round.
const MAX_ROUND_SOURCE: usize = 4 << 20;

/// A unit to compile again.
pub struct Job<'a> {
    /// The file of its object.
    pub path: &'a Path,
    pub old: &'a Record,
    pub units: Units,
    pub assigned: Assignments,
}

impl<'a> Job<'a> {
    /// Reads the unit as it was read for its object. `None` if its interface or its source is not at hand.
    pub fn load(
        object: &'a Object,
        selection: &Selection,
        host: &dyn Host,
        purpose: Purpose,
    ) -> Result<Option<Job<'a>>, Error> {
        let (Some(path), Some(source), old) = (&object.path, source_of(object, host), &object.record) else {
            return Ok(None);
        };
        let out = folder_of(path);
        let given = old.folders.iter().map(|way| out.join(way));
        let folders: Vec<PathBuf> =
            given.chain(selection.folders().filter(|&it| it != out).map(Path::to_owned)).collect();
        let search = Search { host, out, folders: &folders, implicit_include: old.settings.implicit_include };
        Ok(Some(Job {
            path,
            old,
            units: search.load(source, old.interface.kind, purpose)?,
            assigned: old.assignments(),
        }))
    }

    fn sharing(Object { path, record: old, .. }: &'a Object, units: &Units) -> Option<Job<'a>> {
        let units = units.shared_with(units.named(old.name())?, old.settings.mode)?;
        Some(Job { path: path.as_ref()?, old, units, assigned: old.assignments() })
    }
}

fn source_of(object: &Object, host: &dyn Host) -> Option<Source> {
    let interface = folder_of(object.path.as_ref()?).join(format!("{}.geni", object.name()));
    let source = host.read_unit(&InterfaceFile::read(&interface, host).ok()?.source?).ok()?;
    Some(Source { name: object.name().to_owned(), ..source })
}

pub struct Prelinker<'a> {
    host: &'a dyn Host,
    shared: Option<&'a Units>,
    /// The units that were recompiled for a changed definition. If that did not help, nothing will.
    refreshed: FxHashSet<String>,
}

impl<'h> Prelinker<'h> {
    /// `shared` is the whole program from its sources, where that has been read already.
    pub fn new(host: &'h dyn Host, shared: Option<&'h Units>) -> Self {
        Prelinker { host, shared, refreshed: FxHashSet::default() }
    }

    /// There are none at the fixed point.
    pub fn jobs<'a>(&mut self, selection: &'a Selection) -> Result<Vec<Job<'a>>, Error> {
        let mut round = Round {
            selection,
            host: self.host,
            shared: self.shared,
            jobs: BTreeMap::new(),
            changed: FxHashSet::default(),
            source_bytes: 0,
        };
        round.refresh(&mut self.refreshed)?;
        round.release()?;
        // What those units need may change, so the rest waits for the next round.
        if round.changed.is_empty() {
            round.assign()?;
        }
        let Round { jobs, changed, .. } = round;
        Ok(jobs.into_iter().filter(|(name, _)| changed.contains(name)).filter_map(|(_, job)| job).collect())
    }
}

struct Round<'a, 'h> {
    selection: &'a Selection,
    host: &'h dyn Host,
    shared: Option<&'h Units>,
    /// The units that have been read, or cannot be.
    jobs: BTreeMap<&'a str, Option<Job<'a>>>,
    changed: FxHashSet<&'a str>,
    /// Of all that the jobs have read.
    source_bytes: usize,
}

impl<'a> Round<'a, '_> {
    fn is_full(&self) -> bool {
        self.source_bytes > MAX_ROUND_SOURCE && !self.changed.is_empty()
    }

    /// `None` if the prelinker may not or cannot recompile it, or not in this round.
    fn job(&mut self, object: &'a Object) -> Result<Option<&mut Job<'a>>, Error> {
        self.job_for(object, &object.record.assignments(), &|_| false)
    }

    /// As [`Round::job`], having read all that [`Plan::adopting`] needs for these arguments.
    fn job_for(
        &mut self,
        object: &'a Object,
        assigned: &Assignments,
        adopts: &dyn Fn(&str) -> bool,
    ) -> Result<Option<&mut Job<'a>>, Error> {
        let (name, purpose) = (object.name(), Purpose::Instances { mode: Mode::Auto, assigned, adopts });
        let must_read = match self.jobs.get(name) {
            _ if object.record.settings.mode != Mode::Auto => return Ok(None),
            Some(known) => known.as_ref().is_some_and(|job| purpose.lack(&job.units).is_some()),
            None if self.is_full() => return Ok(None),
            None => {
                self.jobs.entry(name).or_insert(self.shared.and_then(|units| Job::sharing(object, units))).is_none()
            }
        };
        if must_read {
            let mut job = Job::load(object, self.selection, self.host, purpose)?;
            if let Some(job) = &mut job {
                self.source_bytes += job.units.program.units.iter().map(|unit| unit.text.len()).sum::<usize>();
                job.assigned.extend(self.jobs.remove(name).flatten().into_iter().flat_map(|earlier| earlier.assigned));
            }
            self.jobs.insert(name, job);
        }
        Ok(self.jobs.get_mut(name).and_then(Option::as_mut))
    }

    /// Recompiles where an instance and the unit of its generic disagree on the definition.
    fn refresh(&mut self, refreshed: &mut FxHashSet<String>) -> Result<(), Error> {
        let (selection, host) = (self.selection, self.host);
        for (holder, definer, _) in selection.stale_instances() {
            let is_edited = source_of(definer, host).is_some_and(|source| !definer.record.has_source(&source.text));
            let behind = if is_edited { definer } else { holder };
            if !refreshed.contains(behind.name()) && self.job(behind)?.is_some() {
                refreshed.insert(behind.name().to_owned());
                self.changed.insert(behind.name());
            }
        }
        Ok(())
    }

    /// Takes back the assignments of instances that another object holds by a better right, or as well.
    fn release(&mut self) -> Result<(), Error> {
        for holders in self.selection.holders() {
            for &(object, mention) in holders[1..].iter().filter(|(_, mention)| mention.role == Role::Assigned) {
                let Some(job) = self.job(object)? else { continue };
                job.assigned.remove(&mention.symbol);
                self.changed.insert(object.name());
                self.host.report(Event::Released { instance: mention.describe(), unit: object.name().into() });
            }
        }
        Ok(())
    }

    /// An instance goes to a unit that offers it, or else to one that needs it, or else to an importer of that one.
    fn assign(&mut self) -> Result<(), Error> {
        let selection = self.selection;
        let exported = selection.mentions().map(|(_, it)| it).filter(|mention| mention.role.exports());
        let in_archives = selection.spare.iter().flat_map(|object| &object.record.instances);
        let held = exported.chain(in_archives.filter(|mention| mention.role == Role::Specializes));
        let mut held: FxHashSet<String> = held.map(|mention| mention.symbol.clone()).collect();
        let needed = selection.mentions().filter(|(_, it)| matches!(it.role, Role::Needs(_)));
        let needed: FxHashSet<&str> = needed.map(|(_, mention)| &*mention.symbol).collect();

        let with_role = |object: &'a Object, role| object.record.instances.iter().filter(move |it| it.role == role);
        let unassigned = |object| with_role(object, Role::Needs(Obstacle::Unassigned));
        let preferences: [&dyn Fn(&'a Object) -> Vec<&'a Mention>; 3] = [
            &|object| with_role(object, Role::Offers).filter(|it| needed.contains(&*it.symbol)).collect(),
            &|object| unassigned(object).collect(),
            &|object| selection.imports_of(object).flat_map(unassigned).collect(),
        ];
        let mut open =
            selection.objects().flat_map(unassigned).chain(selection.objects().flat_map(preferences[0])).peekable();
        for (wishes, object) in preferences.into_iter().cartesian_product(selection.objects().collect_vec()) {
            while open.next_if(|it| held.contains(&it.symbol)).is_some() {}
            if open.peek().is_none() || self.is_full() {
                break;
            }
            let missing = wishes(object).into_iter().map(|it| &it.symbol).filter(|&it| !held.contains(it));
            let mut wanted: Assignments = missing.cloned().collect();
            if wanted.is_empty() {
                continue;
            }
            wanted.extend(match self.jobs.get(object.name()) {
                Some(Some(job)) => job.assigned.clone(),
                _ => object.record.assignments(),
            });
            let Some(job) = self.job_for(object, &wanted, &|symbol| !held.contains(symbol))? else { continue };
            let plan = Plan::adopting(job.units.subject(), Mode::Auto, &wanted, &|symbol| !held.contains(symbol))?;
            let gained =
                plan.mentions().filter(|it| it.role == Role::Assigned && job.assigned.insert(it.symbol.clone()));
            for mention in gained.collect_vec() {
                held.insert(mention.symbol.clone());
                self.changed.insert(object.name());
                self.host.report(Event::Assigned { instance: mention.describe(), unit: object.name().into() });
            }
        }
        Ok(())
    }
}

/// The objects that export one instance, the winner first.
pub(crate) type Holders<'a> = Vec<(&'a Object, &'a Mention)>;

impl Selection {
    /// The objects that one imports, directly or not.
    fn imports_of<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = &'a Object> {
        let (mut pending, mut found) = (vec![object], BTreeMap::new());
        while let Some(next) = pending.pop() {
            let imports = next.record.imports.iter().map(|import| &self.linked[&import.name]);
            pending.extend(imports.filter(|&import| found.insert(import.name(), import).is_none()));
        }
        found.into_values()
    }

    /// For each instance that is exported. Of two equals the one that cannot be recompiled wins.
    pub(crate) fn holders(&self) -> Vec<Holders<'_>> {
        let exported = self.mentions().filter(|(_, mention)| mention.role.exports());
        let sorted = exported.sorted_by_key(|(object, mention)| (&mention.symbol, mention.role, object.path.is_some()));
        sorted.chunk_by(|(_, mention)| &mention.symbol).into_iter().map(|(_, holders)| holders.collect()).collect()
    }

    /// Each object with an instance of a definition that the generic's unit does not have: it, that unit, the generic.
    pub(crate) fn stale_instances(&self) -> Vec<(&Object, &Object, &str)> {
        let definitions: FxHashMap<&str, FxHashSet<_>> =
            self.objects().map(|it| (it.name(), it.record.definitions.iter().collect())).collect();
        let included = self.objects().flat_map(|holder| holder.record.included.iter().map(move |it| (holder, it)));
        let stale = included.filter(|(_, it)| !definitions[&*it.unit].contains(&it.definition));
        stale.map(|(holder, it)| (holder, &self.linked[&it.unit], &*it.function)).collect()
    }
}
