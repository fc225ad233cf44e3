//! Follows `use` from the top units, and parses each unit once.

use index_vec::IndexVec;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::diagnostics::Diagnostics;
use crate::source::{Loader, MAX_UNIT_BYTES, Source};
use crate::syntax::token::{Kind, lex};
use crate::syntax::{self, Extent, ast};
use crate::tree::UnitId;

pub struct ParsedUnit {
    pub source: Source,
    pub ast: ast::Unit,
    pub imports: IndexSet<UnitId, FxBuildHasher>,
}

/// The names that a unit's `use` items have.
pub fn import_names(text: &str) -> Vec<&str> {
    let pairs = lex(text).into_iter().tuple_windows();
    pairs.filter(|(keyword, _)| keyword.kind == Kind::Use).map(|(_, name)| name.at.of(text)).collect()
}

/// Whether a unit has the attribute `#[bench]`, even if it does not parse.
pub fn has_bench(text: &str) -> bool {
    let mut triples = lex(text).into_iter().tuple_windows();
    triples.any(|(hash, _, name)| hash.kind == Kind::Hash && name.at.of(text) == "bench")
}

enum Progress {
    /// Its place in the chain of imports that is being followed.
    Loading(usize),
    Loaded(UnitId),
}

pub struct Importer<'a> {
    loader: &'a mut dyn Loader,
    diagnostics: &'a mut Diagnostics,
    progress: FxHashMap<String, Progress>,
    chain: Vec<String>,
    /// Each stands after those that it imports.
    units: IndexVec<UnitId, ParsedUnit>,
    lacks_items: bool,
}

impl<'a> Importer<'a> {
    pub fn new(loader: &'a mut dyn Loader, diagnostics: &'a mut Diagnostics) -> Self {
        let (progress, chain, units) = Default::default();
        Importer { loader, diagnostics, progress, chain, units, lacks_items: false }
    }

    /// The units, unless an error lost some of their items: checking the rest would report names that do exist.
    pub fn finish(self) -> Option<IndexVec<UnitId, ParsedUnit>> {
        (!self.lacks_items).then_some(self.units)
    }

    pub fn add(&mut self, mut source: Source) -> UnitId {
        if let Some(&Progress::Loaded(id)) = self.progress.get(&source.id) {
            return id;
        }
        source.clean();
        let ast = if source.text.len() > MAX_UNIT_BYTES {
            let message = format!("the unit's size is over the limit of {} MiB", MAX_UNIT_BYTES >> 20);
            self.fail(&source, Extent::default(), &message, "split it into several units");
            ast::Unit::default()
        } else {
            syntax::parse(&source, self.diagnostics).0
        };
        self.lacks_items |= ast.lacks_items;

        self.progress.insert(source.id.clone(), Progress::Loading(self.chain.len()));
        self.chain.push(source.name.clone());
        let mut settled: FxHashSet<&str> = source.skipped_imports.iter().map(String::as_str).collect();
        let names = ast.uses.iter().filter(|name| settled.insert(name.of(&source.text)));
        let imports = names.filter_map(|&name| crate::deep(|| self.import(&source, name))).collect();
        self.chain.pop();
        self.progress.insert(source.id.clone(), Progress::Loaded(self.units.next_idx()));
        self.units.push(ParsedUnit { source, ast, imports })
    }

    fn import(&mut self, importer: &Source, at: Extent) -> Option<UnitId> {
        let name = at.of(&importer.text);
        let (message, label) = match self.loader.load(importer, name) {
            Err(reason) => (format!("cannot import `{name}`: {reason}"), "imported here"),
            Ok(source) => match self.progress.get(&source.id) {
                Some(&Progress::Loading(first)) => {
                    let cycle = self.chain[first..].iter().format(" -> ");
                    (format!("imports form a cycle: {cycle} -> {name}"), "this closes the cycle")
                }
                _ => return Some(self.add(source)),
            },
        };
        self.fail(importer, at, &message, label);
        None
    }

    fn fail(&mut self, source: &Source, at: Extent, message: &str, label: &str) {
        self.diagnostics.add(source, at, message, label);
        self.lacks_items = true;
    }
}
