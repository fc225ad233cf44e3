//! Finds a value that no pattern fits, by splitting the patterns on one part of the value at a time.
//!
//! The question is NP-hard. Rows share their tails and each set of rows is looked at once, which keeps what people
//! write cheap, and a limit on steps ends the rest.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Part, Pat, Value};
use crate::check::Checker;
use crate::check::terms::Term;
use crate::syntax::Extent;
use crate::tree::{Adt, AdtId, AdtKind, AdtOrigin};
use crate::types::{Head, Prim};

const MAX_STEPS: usize = 4_000_000;
/// How many of the variants that are lacking in one place are named.
const MAX_NAMED: usize = 3;

/// Patterns that must cover a type. They are looked at once the types of their literals are known.
pub struct Cover {
    pub patterns: Vec<Pat>,
    pub ty: Term,
    pub at: Extent,
    pub is_match: bool,
}

/// A list of patterns, one for each part that has not been looked at: a position in [`Search::cells`].
type Row = usize;
const EMPTY: Row = 0;
const ANY: &Pat = &Pat::Any;

#[derive(Clone, Copy)]
struct Cell<'p> {
    head: &'p Pat,
    tail: Row,
    fits_all: bool,
}

enum Gap {
    /// A pattern for each part, the first one last.
    Lacks(Vec<String>),
    PastLimit,
}

struct Search<'p, 's> {
    checker: &'p Checker<'s>,
    cells: Vec<Cell<'p>>,
    interned: FxHashMap<(*const Pat, Row), Row>,
    covered: FxHashSet<Vec<Row>>,
    steps: usize,
}

impl Checker<'_> {
    pub(super) fn require_cover(&mut self, cover: Cover) {
        if !cover.patterns.iter().any(Pat::fits_all) {
            self.body.covers.push(cover);
        }
    }

    pub fn check_covers(&mut self) {
        for Cover { patterns, ty, at, is_match } in std::mem::take(&mut self.body.covers) {
            let Some(head) = self.terms.head(ty).filter(|_| !self.diagnostics.is_full()) else { continue };
            let cells = vec![Cell { head: ANY, tail: EMPTY, fits_all: true }];
            let mut search =
                Search { checker: self, cells, interned: Default::default(), covered: Default::default(), steps: 0 };
            let rows = patterns.iter().map(|pattern| search.row(pattern, EMPTY)).collect_vec();
            let found = match self.enum_adt(head) {
                Some(adt) if rows.is_empty() => search.split_variants(adt, &[], &[], 1),
                _ => search.cover(rows, 1),
            };
            match found {
                Ok(()) => continue,
                Err(Gap::PastLimit) => {
                    let message = format!(
                        "checking that these patterns cover their type takes more than the limit of {MAX_STEPS} steps"
                    );
                    self.error(at, message, "add an arm for `_`, or test in several steps")
                }
                Err(Gap::Lacks(parts)) if is_match => self.error(
                    at,
                    format!("this `match` does not cover `{}`", parts[0]),
                    "add the arms, or one for `_`",
                ),
                Err(Gap::Lacks(parts)) => self.error(
                    at,
                    format!("this pattern does not cover `{}`", parts[0]),
                    "write `if let` or `let ... else`",
                ),
            };
        }
    }
}

impl<'p> Search<'p, '_> {
    fn row(&mut self, head: &'p Pat, tail: Row) -> Row {
        let head = if head.fits_all() { ANY } else { head };
        let key = if head.fits_all() { std::ptr::null() } else { std::ptr::from_ref(head) };
        self.steps += 1;
        *self.interned.entry((key, tail)).or_insert_with(|| {
            self.cells.push(Cell { head, tail, fits_all: head.fits_all() && self.cells[tail].fits_all });
            self.cells.len() - 1
        })
    }

    fn spend(&mut self, steps: usize) -> Result<(), Gap> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(Gap::PastLimit) } else { Ok(()) }
    }

    /// Whether the rows, of `width` patterns each, fit every list of values.
    fn cover(&mut self, mut rows: Vec<Row>, width: usize) -> Result<(), Gap> {
        if rows.is_empty() {
            return Err(Gap::Lacks(vec!["_".into(); width]));
        }
        self.spend(rows.len())?;
        rows.sort_unstable();
        rows.dedup();
        if rows.iter().any(|&row| self.cells[row].fits_all) || self.covered.contains(&rows) {
            return Ok(());
        }
        let (mut tests, mut others) = (Vec::new(), Vec::new());
        for &Cell { head, tail, .. } in rows.iter().map(|&row| &self.cells[row]) {
            let alternatives = if let Pat::Or(alternatives) = head { alternatives } else { std::slice::from_ref(head) };
            self.steps += alternatives.len() - 1;
            match alternatives.iter().any(Pat::fits_all) {
                true => others.push(tail),
                false => tests.extend(alternatives.iter().map(|alternative| (alternative, tail))),
            }
        }
        crate::deep(|| match tests.first() {
            Some((Pat::Parts { adt, .. }, _)) => self.split_variants(*adt, &tests, &others, width),
            Some((Pat::Value { value: Value::Range(..), ty, .. }, _)) => {
                self.split_integers(*ty, &tests, &others, width)
            }
            _ => self.cover_by_others(&others, width, || "_".into()),
        })?;
        self.covered.insert(rows);
        Ok(())
    }

    /// For a value that no row tests for, which `lacking` spells. If the others fit that, they fit every value.
    fn cover_by_others(&mut self, others: &[Row], width: usize, lacking: impl FnOnce() -> String) -> Result<(), Gap> {
        self.cover(others.to_vec(), width - 1).map_err(|gap| gap.with(|_| lacking()))
    }

    fn split_variants(&mut self, id: AdtId, tests: &[(&'p Pat, Row)], others: &[Row], width: usize) -> Result<(), Gap> {
        let adt = &self.checker.program.adts[id];
        let mut by_variant = IndexMap::<usize, Vec<(&'p [Part], Row)>, FxBuildHasher>::default();
        for &(pattern, tail) in tests {
            if let Pat::Parts { variant, fields, .. } = pattern {
                by_variant.entry(*variant as usize).or_default().push((fields, tail));
            }
        }
        if by_variant.len() < adt.variants.len() {
            return self.cover_by_others(others, width, || {
                let mut lacking = (0..adt.variants.len()).filter(|variant| !by_variant.contains_key(variant));
                let named = lacking.by_ref().take(MAX_NAMED).map(|variant| spell(adt, variant, &[], &[])).join(" | ");
                if lacking.next().is_some() { named + " | …" } else { named }
            });
        }
        for (variant, tests) in by_variant {
            // A field that no row tests needs no column.
            let tested = tests.iter().flat_map(|(fields, _)| *fields).filter(|field| !field.pattern.fits_all());
            let columns = tested.map(|field| field.index).sorted_unstable().dedup().collect_vec();
            self.spend(columns.len() * (tests.len() + others.len()) / 2)?;
            let mut rows = Vec::with_capacity(tests.len() + others.len());
            for (fields, tail) in tests.into_iter().chain(others.iter().map(|&tail| (&[][..], tail))) {
                let mut heads = vec![ANY; columns.len()];
                for field in fields {
                    columns.binary_search(&field.index).into_iter().for_each(|column| heads[column] = &field.pattern);
                }
                rows.push(heads.into_iter().rfold(tail, |tail, head| self.row(head, tail)));
            }
            self.cover(rows, width - 1 + columns.len()).map_err(|gap| {
                gap.with(|parts| {
                    let fields = parts.drain(width - 1..).rev().collect_vec();
                    spell(adt, variant, &columns, &fields)
                })
            })?;
        }
        Ok(())
    }

    fn split_integers(&mut self, ty: Term, tests: &[(&'p Pat, Row)], others: &[Row], width: usize) -> Result<(), Gap> {
        let Some(Head::Prim(prim)) = self.checker.terms.head(ty) else { return Ok(()) };
        let least = if prim.is_signed_integer() { -(1 << (prim.bits() - 1)) } else { 0 };
        let end = least + (1 << prim.bits());
        let ranges = tests.iter().filter_map(|&(pattern, tail)| match *pattern {
            Pat::Value { value: Value::Range(low, high), .. } => {
                Some((low.clamp(least, end), (high + 1).clamp(least, end), tail))
            }
            _ => None,
        });
        let ranges = ranges.sorted_unstable().collect_vec();
        let mut reached = least;
        for (start, stop) in ranges.iter().map(|&(start, stop, _)| (start, stop)).chain([(end, end)]) {
            if start > reached {
                return self.cover_by_others(others, width, || spell_range(prim, reached, start));
            }
            reached = reached.max(stop);
        }
        // Between two neighbours among the ends, each range has every value or none.
        let ends = ranges.iter().flat_map(|&(start, stop, _)| [start, stop]).sorted_unstable().dedup();
        let (mut waiting, mut active) = (ranges.iter().peekable(), Vec::new());
        for (start, stop) in ends.tuple_windows() {
            active.extend(waiting.peeking_take_while(|range| range.0 <= start));
            active.retain(|&&(_, stop, _): &&(i128, i128, Row)| stop > start);
            let rows = active.iter().map(|range| range.2).chain(others.iter().copied()).collect();
            self.cover(rows, width - 1).map_err(|gap| gap.with(|_| spell_range(prim, start, stop)))?;
        }
        Ok(())
    }
}

impl Gap {
    /// Adds the pattern for one more part, which may take those of its fields.
    fn with(mut self, pattern: impl FnOnce(&mut Vec<String>) -> String) -> Gap {
        if let Gap::Lacks(parts) = &mut self {
            let pattern = pattern(parts);
            parts.push(pattern);
        }
        self
    }
}

/// A variant or record with `patterns` for its fields at `columns`, and `_` for the others.
fn spell(adt: &Adt, variant: usize, columns: &[u32], patterns: &[String]) -> String {
    let variant = &adt.variants[variant];
    let mut fields =
        (0..variant.fields.len() as u32).map(|index| columns.binary_search(&index).map_or("_", |it| &patterns[it]));
    match (adt.kind, adt.origin) {
        (_, AdtOrigin::Tuple) => format!("({})", fields.join(", ")),
        (AdtKind::Enum, _) if variant.fields.is_empty() => variant.name.clone(),
        (AdtKind::Enum, _) => format!("{}({})", variant.name, fields.join(", ")),
        _ => {
            let named = variant.fields.iter().zip(fields).filter(|&(_, pattern)| pattern != "_");
            let named = named.map(|(field, pattern)| format!("{}: {pattern}", field.name));
            format!("{} {{ {} }}", variant.name, named.chain(["..".into()]).format(", "))
        }
    }
}

fn spell_range(prim: Prim, start: i128, stop: i128) -> String {
    match (prim, stop - start) {
        (Prim::Bool, _) => (start == 1).to_string(),
        (_, 1) => start.to_string(),
        _ => format!("{start}..={}", stop - 1),
    }
}
