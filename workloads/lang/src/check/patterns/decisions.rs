//! Turns cases into flat tests.
//!
//! Cases in a row that test the same part of the value share that test. If none of them fits, control falls out of
//! their code into that of the later cases. So no case is written twice, and the code grows as the patterns do.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use thin_vec::{ThinVec, thin_vec};

use super::retries::may_fit_twice;
use super::{Case, Part, Pat, Value};
use crate::check::Checker;
use crate::check::terms::Term;
use crate::syntax::Extent;
use crate::tree::{AdtId, Arm, BinaryOp, Builtin, ExprId, ExprKind, LabelId, LocalId};
use crate::types::{Head, Prim};

/// How a pattern's locals get their values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binds {
    ByLet,
    /// They have been declared.
    ByAssignment,
}

/// What the code for some rows does with the value of the case that fits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gives {
    /// One of the rows fits, and the code has its value.
    Value,
    /// The code leaves the whole decision with that value. It reaches its end if no row fits.
    Exit,
}

/// What is left to do for one case. A place is an expression without effects, which may be used many times.
struct Row<'p> {
    tests: VecDeque<(ExprId, &'p Pat)>,
    bindings: Vec<(LocalId, ExprId)>,
    /// The pattern, if it has alternatives that the guard must be tried on one by one.
    retried: Option<(ExprId, &'p Pat)>,
    guard: Option<ExprId>,
    body: ExprId,
}

type Rows<'p> = VecDeque<Row<'p>>;

impl<'p> Row<'p> {
    fn always_fits(&self) -> bool {
        self.tests.is_empty() && self.guard.is_none()
    }

    /// Removes the test of `place`, if `accepts` takes it.
    fn take_test(&mut self, place: ExprId, accepts: impl Fn(&Pat) -> bool) -> Option<&'p Pat> {
        let position = self.tests.iter().position(|&(tested, pattern)| tested == place && accepts(pattern))?;
        self.tests.remove(position).map(|(_, pattern)| pattern)
    }
}

struct Decision<'c, 's> {
    checker: &'c mut Checker<'s>,
    result: Term,
    binds: Binds,
    at: Extent,
    end: Option<LabelId>,
    /// So that rows which test one field name it by one place.
    fields: FxHashMap<(ExprId, u32), ExprId>,
}

impl<'s> Checker<'s> {
    fn decision(&mut self, result: Term, binds: Binds, at: Extent) -> Decision<'_, 's> {
        self.body.is_tangled = true;
        Decision { checker: self, result, binds, at, end: None, fields: FxHashMap::default() }
    }

    /// Evaluates the body of the first case that fits the value at `place`. The cases cover its type.
    pub(super) fn decide(&mut self, place: ExprId, cases: &[Case], result: Term, binds: Binds, at: Extent) -> ExprId {
        let mut decision = self.decision(result, binds, at);
        let rows = cases.iter().map(|case| decision.row(place, case)).collect();
        let code = decision.rows(rows, Gives::Value);
        match decision.end {
            Some(end) => self.push(ExprKind::Labeled(end, code), result, at),
            None => code,
        }
    }

    /// Adds statements after which the pattern's locals have their values. `otherwise` diverges.
    pub(super) fn bind_or_else(
        &mut self,
        pattern: &Pat,
        place: ExprId,
        otherwise: Option<ExprId>,
        binds: Binds,
        statements: &mut ThinVec<ExprId>,
    ) {
        let (unit, at) = (self.terms.unit, self.extent(place));
        let fits = Case::new(pattern, self.push(ExprKind::Unit, unit, at));
        let mut decision = self.decision(unit, binds, at);
        let row = decision.row(place, &fits);
        if row.tests.is_empty() {
            return statements.extend(decision.bindings(&row));
        }
        statements.extend(decision.declarations(pattern));
        let cases: Vec<_> = [fits].into_iter().chain(otherwise.map(|body| Case::new(&Pat::Any, body))).collect();
        statements.push(self.decide(place, &cases, unit, Binds::ByAssignment, at));
    }
}

impl Decision<'_, '_> {
    fn push(&mut self, kind: ExprKind, ty: Term) -> ExprId {
        self.checker.push(kind, ty, self.at)
    }

    fn statement(&mut self, kind: ExprKind) -> ExprId {
        self.push(kind, self.checker.terms.unit)
    }

    fn truth(&mut self, kind: ExprKind) -> ExprId {
        self.push(kind, self.checker.terms.prim(Prim::Bool))
    }

    fn type_of(&self, gives: Gives) -> Term {
        if gives == Gives::Value { self.result } else { self.checker.terms.unit }
    }

    fn row<'p>(&mut self, place: ExprId, case: &Case<'p>) -> Row<'p> {
        let (tests, bindings) = Default::default();
        let mut row = Row { tests, bindings, retried: None, guard: case.guard, body: case.body };
        if case.guard.is_some() && may_fit_twice(case.pattern) {
            row.retried = Some((place, case.pattern));
        } else {
            self.add(&mut row, place, case.pattern);
        }
        row
    }

    /// Puts the pattern's tests before those that the row has.
    fn add<'p>(&mut self, row: &mut Row<'p>, place: ExprId, pattern: &'p Pat) {
        match pattern {
            Pat::Any => {}
            Pat::Bind(local) => row.bindings.push((*local, place)),
            Pat::Parts { adt, fields, .. } if self.checker.enum_adt(Head::Adt(*adt)).is_none() => {
                for &Part { index, ty, ref pattern } in fields.iter().rev() {
                    let entry = self.fields.entry((place, index));
                    let field = *entry.or_insert_with(|| self.checker.push(ExprKind::Field(place, index), ty, self.at));
                    crate::deep(|| self.add(row, field, pattern));
                }
            }
            _ => row.tests.push_front((place, pattern)),
        }
    }

    fn rows(&mut self, mut rows: Rows, gives: Gives) -> ExprId {
        let mut statements = ThinVec::new();
        while !rows.is_empty() {
            let (code, gave) = crate::deep(|| self.first_rows(&mut rows, gives));
            if rows.is_empty() && gave == gives {
                return self.checker.after(statements, code);
            }
            statements.push(code);
        }
        // Only a guard that assigns to a field which the patterns test can get past cases that cover their type.
        let tail = (gives == Gives::Value).then(|| {
            let message = self.push(ExprKind::Str("no pattern fits".into()), self.checker.terms.str);
            self.push(ExprKind::Builtin(Builtin::Panic, thin_vec![message]), self.result)
        });
        self.push(ExprKind::Block { statements, tail }, self.type_of(gives))
    }

    /// Takes one or more rows from the front. It gives a value only if it takes them all.
    fn first_rows(&mut self, rows: &mut Rows, gives: Gives) -> (ExprId, Gives) {
        match rows[0].tests.front().copied() {
            Some((place, &Pat::Parts { adt, .. })) => self.switch(rows, place, adt, gives),
            Some((place, Pat::Value { value, ends, .. })) => {
                let is_same = |other: &Pat| matches!(other, Pat::Value { value: other, .. } if other == value);
                let mut run = Rows::new();
                while rows.front_mut().is_some_and(|row| row.take_test(place, is_same).is_some()) {
                    run.extend(rows.pop_front());
                }
                let condition = self.comparison(place, value, *ends);
                self.branch(condition, run, rows, gives)
            }
            Some((place, pattern)) => {
                let mut run: Rows = rows.pop_front().into_iter().collect();
                run[0].tests.pop_front();
                self.alternatives(place, pattern, run, rows, gives)
            }
            None => {
                let row = rows.pop_front().expect("there is a row");
                if row.guard.is_some() {
                    return (self.guarded(&row), Gives::Exit);
                }
                rows.clear();
                let (bindings, body) = (self.bindings(&row), self.arrive(row.body, gives));
                (self.checker.after(bindings, body), gives)
            }
        }
    }

    fn arrive(&mut self, body: ExprId, gives: Gives) -> ExprId {
        if gives == Gives::Value {
            return body;
        }
        let end = *self.end.get_or_insert_with(|| self.checker.body.new_label());
        self.statement(ExprKind::Leave(end, body))
    }

    fn bindings(&mut self, row: &Row) -> ThinVec<ExprId> {
        let statements = row.bindings.iter().rev().map(|&(local, value)| match self.binds {
            Binds::ByLet => self.statement(ExprKind::Let(local, value)),
            Binds::ByAssignment => {
                let place = self.checker.read_local(local, self.at);
                self.statement(ExprKind::Assign { place, op: None, value })
            }
        });
        statements.collect()
    }

    fn declarations(&mut self, pattern: &Pat) -> ThinVec<ExprId> {
        let locals = if self.binds == Binds::ByLet { pattern.locals() } else { Vec::new() };
        locals.into_iter().map(|local| self.statement(ExprKind::Declare(local))).collect()
    }

    fn guarded(&mut self, row: &Row) -> ExprId {
        let (guard, then) = (row.guard.expect("the row has a guard"), self.arrive(row.body, Gives::Exit));
        let Some((place, pattern)) = row.retried else {
            let (bindings, test) =
                (self.bindings(row), self.statement(ExprKind::If { condition: guard, then, otherwise: None }));
            return self.checker.after(bindings, test);
        };
        let (mut statements, next) = (self.declarations(pattern), self.checker.body.new_label());
        statements.push(self.checker.try_alternatives(place, pattern, guard, next));
        let code = self.checker.after(statements, then);
        self.statement(ExprKind::Labeled(next, code))
    }

    fn comparison(&mut self, place: ExprId, value: &Value, [low, high]: [ExprId; 2]) -> ExprId {
        if !matches!(value, Value::Range(low, high) if low != high) {
            return self.truth(ExprKind::Binary(BinaryOp::Eq, place, low));
        }
        let above = self.truth(ExprKind::Binary(BinaryOp::Ge, place, low));
        let below = self.truth(ExprKind::Binary(BinaryOp::Le, place, high));
        self.truth(ExprKind::And(above, below))
    }

    /// Goes on with `run` if the condition holds.
    fn branch(&mut self, condition: ExprId, run: Rows, rest: &mut Rows, gives: Gives) -> (ExprId, Gives) {
        if rest.is_empty() && gives == Gives::Value {
            return (self.rows(run, gives), gives);
        }
        if rest.is_empty() || !run.iter().any(Row::always_fits) {
            let then = self.rows(run, Gives::Exit);
            return (self.statement(ExprKind::If { condition, then, otherwise: None }), Gives::Exit);
        }
        let (then, otherwise) = (self.rows(run, gives), Some(self.rows(std::mem::take(rest), gives)));
        (self.push(ExprKind::If { condition, then, otherwise }, self.type_of(gives)), gives)
    }

    /// Goes on with `run` if one of the pattern's alternatives fits.
    fn alternatives(
        &mut self,
        place: ExprId,
        pattern: &Pat,
        run: Rows,
        rest: &mut Rows,
        gives: Gives,
    ) -> (ExprId, Gives) {
        let Pat::Or(alternatives) = pattern else { unreachable!("the other patterns that test are handled apart") };
        let (binds_nothing, unit) = (pattern.locals().is_empty(), self.checker.terms.unit);
        let is_certain = rest.is_empty() && gives == Gives::Value;
        let next = (!binds_nothing && !is_certain).then(|| self.checker.body.new_label());
        let (fits, fails) = if binds_nothing {
            (self.truth(ExprKind::Literal(1)), Some(self.truth(ExprKind::Literal(0))))
        } else {
            let fits = self.statement(ExprKind::Unit);
            (fits, next.map(|next| self.statement(ExprKind::Leave(next, fits))))
        };
        let cases = alternatives.iter().map(|it| Case::new(it, fits)).chain(fails.map(|it| Case::new(&Pat::Any, it)));
        let cases: Vec<_> = cases.collect();
        let test = self.checker.decide(place, &cases, self.checker.type_of(fits), Binds::ByAssignment, self.at);
        if binds_nothing {
            return self.branch(test, run, rest, gives);
        }
        let mut statements = self.declarations(pattern);
        statements.push(test);
        let then = self.rows(run, if is_certain { gives } else { Gives::Exit });
        let code = self.checker.after(statements, then);
        next.map_or((code, gives), |next| (self.push(ExprKind::Labeled(next, code), unit), Gives::Exit))
    }

    /// Takes the rows from the front that ask for a variant at `place`.
    fn switch(&mut self, rest: &mut Rows, place: ExprId, adt: AdtId, gives: Gives) -> (ExprId, Gives) {
        let mut runs = IndexMap::<u32, (Vec<Option<ExprId>>, Rows), FxBuildHasher>::default();
        let is_variant = |pattern: &Pat| matches!(pattern, Pat::Parts { .. });
        while let Some(Pat::Parts { variant, fields, .. }) =
            rest.front_mut().and_then(|row| row.take_test(place, is_variant))
        {
            let count = self.checker.program.adts[adt].variants[*variant as usize].fields.len();
            let (places, run) = runs.entry(*variant).or_insert_with(|| (vec![None; count], Rows::new()));
            let mut row = rest.pop_front().expect("it had a test");
            for field in fields.iter().rev() {
                let place = *places[field.index as usize].get_or_insert_with(|| {
                    let local = self.checker.hidden_local("field", field.ty, false);
                    self.checker.read_local(local, self.at)
                });
                self.add(&mut row, place, &field.pattern);
            }
            run.push_back(row);
        }
        let takes_rest = rest.is_empty() || runs.values().all(|(_, run)| run.iter().any(Row::always_fits));
        let (gives, others) = if takes_rest { (gives, std::mem::take(rest)) } else { (Gives::Exit, Rows::new()) };
        let has_others = runs.len() < self.checker.program.adts[adt].variants.len();
        let mut arms = ThinVec::with_capacity(runs.len() + 1);
        for (variant, (places, run)) in runs {
            let bindings = places.iter().map(|place| match self.checker.body.exprs[(*place)?].kind {
                ExprKind::Local(local) => Some(local),
                _ => unreachable!("a variant's field is in a local"),
            });
            arms.push(Arm { variant: Some(variant), bindings: bindings.collect(), body: self.rows(run, gives) });
        }
        if has_others {
            arms.push(Arm { variant: None, bindings: Vec::new(), body: self.rows(others, gives) });
        }
        (self.push(ExprKind::Match(place, arms), self.type_of(gives)), gives)
    }
}
