//! Syntax trees to the typed tree: first the items of all units, then each body against their signatures.
//!
//! Invariant: what has an error gets the type [`Term::Error`], which fits everything, so one mistake is reported once.

mod associated;
mod body;
mod bounds;
mod items;
mod names;
mod patterns;
mod scope;
mod terms;
mod written;

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use crate::Options;
use crate::diagnostics::Diagnostics;
use crate::display::{Namer, Shape};
use crate::imports::ParsedUnit;
use crate::syntax::{Extent, ast};
use crate::tree::{FnId, Program, Span, TraitId, Unit, UnitId};
use crate::types::Head;
use terms::{Class, PRIM_ARRAY, Term, Terms};

/// An error that has been reported, or that follows from one.
#[derive(Clone, Copy)]
struct Reported;

type Checked<T> = Result<T, Reported>;

struct Checker<'s> {
    units: &'s IndexVec<UnitId, ParsedUnit>,
    diagnostics: Diagnostics,
    /// Counts the errors that are not shown too.
    errors: usize,
    /// Its `types` are in `terms` until the end.
    program: Program,
    terms: Terms,
    names: names::Names<'s>,
    scope: scope::Scope<'s>,
    solver: bounds::Solver,
    body: body::BodyState<'s>,
    built_ins: items::built_in::BuiltIns,
    /// The source of each function that has one, and what its body may name.
    declarations: IndexVec<FnId, Option<(&'s ast::Function, scope::Header<'s>)>>,
}

pub fn check_units(
    units: IndexVec<UnitId, ParsedUnit>,
    root: UnitId,
    options: Options,
    is_for_linking: bool,
    diagnostics: Diagnostics,
) -> Result<Program, Diagnostics> {
    let mut checker = Checker::new(&units, root, diagnostics);
    checker.name_items();
    checker.place_impls();
    checker.declare_items();
    checker.declare_impls();
    checker.declare_specializations();
    // An interface has no directives.
    let exposed = checker.names.exposed.clone();
    checker.declare_directives();
    checker.names.exposed = exposed;
    if options.needs_entry {
        checker.find_entry_points();
    }
    for function in checker.program.functions.indices() {
        checker.check_body(function);
    }
    checker.check_holding();
    checker.check_objects();
    if checker.diagnostics.is_empty() {
        if is_for_linking {
            checker.make_every_built_in_type();
        }
        checker.derive_built_in_members();
    }

    let Checker { mut program, terms, diagnostics, errors, names: names::Names { exposed, .. }, .. } = checker;
    if !diagnostics.is_empty() {
        return Err(diagnostics);
    }
    assert_eq!(errors, 0, "an error is hidden only behind one that is shown");
    program.types = terms.types;
    program.units = finished_units(units, &exposed);
    Ok(program)
}

fn finished_units(
    units: IndexVec<UnitId, ParsedUnit>,
    exposed: &FxHashSet<(UnitId, UnitId)>,
) -> IndexVec<UnitId, Unit> {
    let mut specializes = IndexVec::<UnitId, bool>::new();
    let finished = units.into_iter_enumerated().map(|(id, ParsedUnit { source, imports, ast })| {
        let is_exposed = |&import: &UnitId| specializes[import] || exposed.contains(&(id, import));
        let exposed_imports = imports.iter().copied().filter(is_exposed).collect();
        let has_own = !ast.specializations.is_empty() || !ast.static_specializations.is_empty();
        specializes.push(has_own || imports.iter().any(|&import| specializes[import]));
        Unit {
            name: source.name,
            path: source.path,
            text: source.text,
            imports: Vec::from_iter(imports),
            exposed_imports,
            is_standard: source.is_standard,
        }
    });
    finished.collect()
}

impl<'s> Checker<'s> {
    fn new(units: &'s IndexVec<UnitId, ParsedUnit>, root: UnitId, diagnostics: Diagnostics) -> Self {
        let (adts, traits, impls, functions, statics, directives, types, main, bench) = Default::default();
        let program = Program {
            units: IndexVec::new(),
            root,
            types,
            adts,
            traits,
            impls,
            functions,
            statics,
            directives,
            main,
            bench,
        };
        let (names, solver, body, built_ins, declarations) = Default::default();
        let (terms, scope) = (Terms::new(), scope::Scope::new(root, &units[root]));
        Checker { units, diagnostics, errors: 0, program, terms, names, scope, solver, body, built_ins, declarations }
    }

    /// Runs `declare` on each item of one kind, with the item's unit as the scope.
    fn for_each<T: 's>(&mut self, items: fn(&ast::Unit) -> &Vec<T>, mut declare: impl FnMut(&mut Self, &'s T)) {
        for (id, unit) in self.units.iter_enumerated() {
            for item in items(&unit.ast) {
                self.enter_unit(id);
                declare(self, item);
                self.report_unmet_bounds();
            }
        }
    }

    /// Reads an item that the one at hand depends on, in the scope of its own unit.
    fn aside<T>(&mut self, unit: UnitId, read: impl FnOnce(&mut Self) -> T) -> T {
        let scope = std::mem::replace(&mut self.scope, scope::Scope::new(unit, &self.units[unit]));
        let (solver, woken) = (std::mem::take(&mut self.solver), std::mem::take(&mut self.terms.woken));
        let result = crate::deep(|| read(self));
        self.report_unmet_bounds();
        (self.scope, self.solver, self.terms.woken) = (scope, solver, woken);
        result
    }

    fn source(&self, function: FnId) -> Option<&'s ast::Function> {
        self.declarations[function].as_ref().map(|&(source, _)| source)
    }

    fn text(&self, at: Extent) -> &'s str {
        at.of(&self.scope.unit.source.text)
    }

    fn span(&self, at: Extent) -> Span {
        Span { unit: self.scope.unit_id, start: at.start, end: at.end }
    }

    #[cold]
    fn error(&mut self, at: Extent, message: impl AsRef<str>, label: impl AsRef<str>) -> Reported {
        self.diagnostics.add(&self.scope.unit.source, at, message.as_ref(), label.as_ref());
        self.hidden_error()
    }

    /// An error in another item than the one at hand, which is not checked any further.
    fn error_at(&mut self, span: Span, message: impl AsRef<str>, label: impl AsRef<str>) {
        self.enter_unit(span.unit);
        self.error(Extent { start: span.start, end: span.end }, message, label);
    }

    /// Counts an error that follows from one that has been shown.
    fn hidden_error(&mut self) -> Reported {
        self.errors += 1;
        Reported
    }

    /// A type for a message, in backticks.
    fn describe(&self, term: Term) -> String {
        self.quote(|namer| namer.ty(term))
    }

    fn describe_trait(&self, id: TraitId, args: &[Term]) -> String {
        self.quote(|namer| namer.trait_ref(id, args, |arg| self.terms.head(arg).is_some()))
    }

    fn quote(&self, write: impl FnOnce(&mut Namer<Term>)) -> String {
        if self.diagnostics.is_full() {
            return String::new();
        }
        let shape = |term| match (self.terms.head(term), self.terms.class(term)) {
            (Some(Head::Param(index)), _) => Shape::Text(&self.scope.params[index as usize].name),
            (Some(PRIM_ARRAY), _) => Shape::Elements(self.terms.args(term)[0]),
            (Some(head), _) => Shape::Applied(head, self.terms.args(term).to_vec()),
            (_, Some(Class::Integer)) => Shape::Text("{integer}"),
            (_, Some(Class::Float)) => Shape::Text("{float}"),
            _ => Shape::Text("_"),
        };
        let mut namer = Namer::new(&self.program, &shape);
        write(&mut namer);
        format!("`{}`", namer.text)
    }
}

/// `1 argument`, `2 arguments`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
