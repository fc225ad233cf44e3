//! Chooses the objects of a program from the linker's inputs, and refuses those that do not belong together.
//!
//! Invariant: the order of the inputs does not matter. An archive is searched until nothing more is needed of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use monobox_lang::tree::Program;
use monobox_lang::{Loader, Options, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::folder::folder_of;
use crate::interface::Kind;
use crate::object::{Object, read_input};
use crate::record::{Flavor, Import, Mention, Role};
use crate::units::two_of_one_name;

#[derive(Default)]
pub struct Selection {
    /// By the unit's name.
    pub(crate) linked: BTreeMap<String, Object>,
    /// The members of archives that nothing needs so far.
    pub(crate) spare: Vec<Object>,
}

impl Selection {
    pub fn read(inputs: &[PathBuf]) -> Result<Selection, Error> {
        let mut selection = Selection::default();
        for path in inputs {
            read_input(path)?.into_iter().try_for_each(|object| selection.offer(object))?;
        }
        Ok(selection)
    }

    /// An object with a file of its own is linked, and any other only if it is needed.
    fn offer(&mut self, object: Object) -> Result<(), Error> {
        match self.linked.get(object.name()) {
            _ if object.path.is_none() => self.spare.push(object),
            Some(known) if known.bytes != object.bytes => {
                return Err(Error::Input(two_of_one_name(object.name(), &known.label, &object.label)));
            }
            _ => self.replace(object),
        }
        Ok(())
    }

    pub fn replace(&mut self, object: Object) {
        self.linked.insert(object.name().to_owned(), object);
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.linked.values()
    }

    /// Those that the objects are in.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.objects().filter_map(|object| object.path.as_deref()).map(folder_of).unique()
    }

    pub(crate) fn mentions(&self) -> impl Iterator<Item = (&Object, &Mention)> {
        self.objects().flat_map(|object| object.record.instances.iter().map(move |mention| (object, mention)))
    }

    /// Takes from the archives all that is needed, and gives the standard units that are still missing.
    pub fn complete(&mut self) -> Vec<String> {
        while let Some(needed) = self.needed_members() {
            for object in needed.into_iter().rev().map(|index| self.spare.remove(index)).collect_vec() {
                self.replace(object);
            }
        }
        let standard = self.imports().map(|(_, import)| import).filter(|import| import.kind == Kind::Standard);
        standard.map(|import| &import.name).filter(|name| !self.linked.contains_key(*name)).unique().cloned().collect()
    }

    /// Their positions, in rising order.
    fn needed_members(&self) -> Option<Vec<usize>> {
        let imported: FxHashSet<_> = self.imports().map(|(_, import)| (&*import.name, import.kind)).collect();
        let spare = || self.spare.iter().enumerate().filter(|(_, it)| !self.linked.contains_key(it.name()));
        let lacks_root = self.roots().next().is_none();
        let needed = spare().filter(|(_, it)| imported.contains(&(it.name(), it.record.interface.kind)));
        let needed = needed.unique_by(|(_, it)| it.name()).map(|(index, _)| index).collect_vec();
        if !needed.is_empty() {
            return Some(needed);
        }
        let mut is_held = FxHashMap::<&str, bool>::default();
        for (_, mention) in self.mentions().filter(|(_, mention)| mention.role != Role::Offers) {
            *is_held.entry(&mention.symbol).or_insert(true) &= !matches!(mention.role, Role::Needs(_));
        }
        is_held.extend(self.mentions().filter(|(_, it)| it.role.exports()).map(|(_, it)| (&*it.symbol, true)));
        let supplies = |mention: &Mention| match is_held.get(&*mention.symbol) {
            Some(&is_held) => mention.role == Role::Specializes || mention.role.exports() && !is_held,
            None => false,
        };
        let is_needed = |object: &Object| {
            lacks_root && object.record.interface.kind == Kind::Root || object.record.instances.iter().any(supplies)
        };
        spare().find(|(_, object)| is_needed(object)).map(|(index, _)| vec![index])
    }

    fn imports(&self) -> impl Iterator<Item = (&Object, &Import)> {
        self.objects().flat_map(|object| object.record.imports.iter().map(move |import| (object, import)))
    }

    fn roots(&self) -> impl Iterator<Item = &Object> {
        self.objects().filter(|object| object.record.interface.kind == Kind::Root)
    }

    pub fn root(&self) -> Result<&Object, Error> {
        self.roots().exactly_one().map_err(|roots| {
            Error::Input(match roots.map(|root| &root.label).join(", ") {
                labels if labels.is_empty() => "no object has the entry point; compile its unit with --root".into(),
                labels => format!("more than one object was compiled with --root: {labels}"),
            })
        })
    }

    /// Fails unless all objects have one strategy and target, and each import is here with the interface that it had.
    pub fn check(&self) -> Result<(), Error> {
        let root = self.root()?;
        let (label, Flavor { strategy, target }) = (&root.label, &root.record.flavor);
        let others = self.objects().filter(|object| object.record.flavor != root.record.flavor);
        Error::from_lines(others.map(|Object { label: other, record, .. }| match &record.flavor {
            Flavor { target: its, .. } if its != target => {
                format!("{other} is for {its} and {label} for {target}; compile all units with one --target")
            }
            Flavor { strategy: its, .. } => {
                format!("{other} is of the strategy `{its}` and {label} of `{strategy}`; compile all units under one")
            }
        }))?;
        let digests: FxHashMap<_, _> = self.objects().map(|it| (it.name(), it.record.interface.digest())).collect();
        let unmet = self.imports().filter(|(_, import)| digests.get(&*import.name) != Some(&import.interface));
        Error::from_lines(unmet.map(|(Object { label, .. }, Import { name, kind, .. })| match self.linked.get(name) {
            None => format!("{label} imports `{name}`, which is not among the objects; add {name}.o"),
            Some(found) if (found.record.interface.kind == Kind::Standard) != (*kind == Kind::Standard) => {
                two_of_one_name(name, &found.label, &format!("the one that {label} imports"))
            }
            Some(Object { label: found, .. }) => format!(
                "{label} is stale: the interface of `{name}` that it was built against has changed in {found}; \
                 compile it again"
            ),
        }))
    }

    /// The whole program, as its interfaces have it.
    pub fn interfaces(&self) -> Result<Program, Error> {
        let others = self.objects().map(interface_of).collect();
        Ok(monobox_lang::check_all(interface_of(self.root()?), others, &mut &*self, Options::default())?)
    }
}

fn interface_of(object: &Object) -> Source {
    let source = object.record.interface.as_source(Path::new(&format!("{}.geni", object.name())));
    Source { id: source.name.clone(), ..source }
}

impl Loader for &Selection {
    fn load(&mut self, _importer: &Source, name: &str) -> Result<Source, String> {
        self.linked.get(name).map(interface_of).ok_or_else(|| "it is not among the objects".into())
    }
}
