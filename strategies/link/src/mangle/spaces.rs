//! The namespace of each unit.

use std::fmt::Write;

use monobox_lang::tree::{Program, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

/// Holds the built-in types, and what the compiler makes up.
pub const BUILT_IN: &str = "gen";

pub struct Spaces {
    /// By unit. The root has none.
    names: Vec<Option<String>>,
    /// The namespaces that the root can see. A member of a root type of such a name would look like their item.
    seen_by_root: FxHashSet<String>,
}

impl Spaces {
    pub fn new(program: &Program, root: Option<UnitId>) -> Spaces {
        let mut counts = FxHashMap::from_iter([(BUILT_IN, 1)]);
        let names = program.units.iter_enumerated().map(|(id, unit)| {
            (Some(id) != root).then(|| match *counts.entry(&unit.name).and_modify(|count| *count += 1).or_insert(1) {
                1 => identifier(&unit.name),
                count => format!("{}${count}", identifier(&unit.name)),
            })
        });
        let names: Vec<_> = names.collect();
        let seen = root.into_iter().flat_map(|root| crate::units::imports_of(program, root));
        let seen_by_root = seen.filter_map(|unit| names[unit.index()].clone()).chain([BUILT_IN.into()]).collect();
        Spaces { names, seen_by_root }
    }

    pub fn of(&self, unit: UnitId) -> Option<&str> {
        self.names[unit.index()].as_deref()
    }

    /// What follows the name of a type or trait of this unit.
    pub fn suffix(&self, unit: UnitId, name: &str) -> &'static str {
        if self.of(unit).is_none() && self.seen_by_root.contains(name) { "$root" } else { "" }
    }
}

/// Any text as a name in a symbol. What an identifier cannot hold is written as its number between two `$`.
pub fn identifier(text: &str) -> String {
    let mut name = String::new();
    for c in text.chars() {
        // A first digit would run into the name's length.
        if c == '_' || c.is_alphabetic() || c.is_ascii_digit() && !name.is_empty() {
            name.push(c);
        } else {
            write!(name, "${:x}$", u32::from(c)).expect("a string takes any text");
        }
    }
    name
}
