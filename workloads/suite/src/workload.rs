//! A workload as source text.

use crate::{Header, standard_unit};

/// One `.gen` file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The file's stem, which is what `use` names.
    pub name: String,
    pub source: String,
}

impl Unit {
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Unit {
        Unit { name: name.into(), source: source.into() }
    }
}

/// A program with a bench function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workload {
    /// The name of the root unit.
    pub name: String,
    pub group: String,
    pub description: String,
    /// The source of the root unit.
    pub source: String,
    /// The units that stand beside the root. Standard units are not among them.
    pub units: Vec<Unit>,
}

impl Workload {
    /// Takes the group and the description from the root's `//!` lines.
    pub fn new(name: impl Into<String>, source: impl Into<String>, units: Vec<Unit>) -> Workload {
        let source = source.into();
        let Header { group, description, .. } = Header::parse(&source);
        Workload { name: name.into(), group, description, source, units }
    }

    /// The source that `use NAME;` means in this workload: a unit of its own, or else a standard one.
    pub fn import(&self, name: &str) -> Option<&str> {
        let own = self.units.iter().find(|unit| unit.name == name);
        own.map(|unit| unit.source.as_str()).or_else(|| standard_unit(name))
    }
}
