//! A guard runs again for each alternative of its pattern that fits. Where two may fit, a loop tries them in turn.

use itertools::Itertools;
use thin_vec::thin_vec;

use super::decisions::Binds;
use super::{Case, Part, Pat, Value};
use crate::check::Checker;
use crate::tree::{BinaryOp, ExprId, ExprKind, LabelId};
use crate::types::Prim;

/// Their number doubles with each `|` in another field.
const MAX_COMBINATIONS: usize = 1024;
/// Up to this many alternatives are compared two by two.
const MAX_PAIRED: usize = 32;

/// Whether it is plain that no value fits two of them.
fn are_disjoint(alternatives: &[Pat]) -> bool {
    let values = alternatives.iter().map(|alternative| match alternative {
        Pat::Value { value, .. } => Some(value.clone()),
        &Pat::Parts { variant, .. } => Some(Value::Range(variant.into(), variant.into())),
        _ => None,
    });
    let values = values.collect::<Option<Vec<_>>>();
    values.is_some_and(|values| values.iter().sorted().tuple_windows().all(|(a, b)| values_differ(a, b)))
        || alternatives.len() <= MAX_PAIRED && alternatives.iter().tuple_combinations().all(|(a, b)| differ(a, b))
}

fn differ(a: &Pat, b: &Pat) -> bool {
    match (a, b) {
        (Pat::Value { value: a, .. }, Pat::Value { value: b, .. }) => values_differ(a, b),
        (Pat::Parts { variant, fields, .. }, Pat::Parts { variant: other, fields: others, .. }) => {
            variant != other
                || fields.iter().zip(others).any(|(a, b)| a.index == b.index && differ(&a.pattern, &b.pattern))
        }
        _ => false,
    }
}

fn values_differ(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Range(a_low, a_high), Value::Range(b_low, b_high)) => a_high < b_low || b_high < a_low,
        _ => a != b,
    }
}

/// Whether a value may fit the pattern by two choices among its alternatives.
pub(super) fn may_fit_twice(pattern: &Pat) -> bool {
    match pattern {
        Pat::Parts { fields, .. } => fields.iter().any(|field| may_fit_twice(&field.pattern)),
        Pat::Or(alternatives) => !are_disjoint(alternatives) || alternatives.iter().any(may_fit_twice),
        _ => false,
    }
}

/// Patterns that fit once at most, in the order in which they are tried. `None` past the limit.
fn combinations(pattern: &Pat) -> Option<Vec<Pat>> {
    let all: Vec<Pat> = match pattern {
        Pat::Or(alternatives) if may_fit_twice(pattern) => {
            let mut all = Vec::new();
            for alternative in alternatives {
                all.extend(combinations(alternative).filter(|_| all.len() <= MAX_COMBINATIONS)?);
            }
            all
        }
        &Pat::Parts { adt, variant, ref fields } if may_fit_twice(pattern) => {
            let choices: Vec<_> = fields.iter().map(|field| combinations(&field.pattern)).collect::<Option<_>>()?;
            let product = choices.into_iter().multi_cartesian_product().take(MAX_COMBINATIONS + 1);
            let parts =
                |chosen: Vec<Pat>| fields.iter().zip(chosen).map(|(it, pattern)| Part { pattern, ..*it }).collect();
            product.map(|chosen| Pat::Parts { adt, variant, fields: parts(chosen) }).collect()
        }
        _ => vec![pattern.clone()],
    };
    (all.len() <= MAX_COMBINATIONS).then_some(all)
}

impl Checker<'_> {
    /// A statement that ends once the guard holds for an alternative, whose locals it has assigned. Else it leaves `next`.
    pub(super) fn try_alternatives(&mut self, place: ExprId, pattern: &Pat, guard: ExprId, next: LabelId) -> ExprId {
        let (unit, integer, at) = (self.terms.unit, self.terms.prim(Prim::I64), self.extent(guard));
        let combinations = combinations(pattern).unwrap_or_else(|| {
            let message =
                format!("this guard would be tried on more than the limit of {MAX_COMBINATIONS} alternatives");
            self.error(at, message, "write alternatives that cannot both fit, or several arms");
            Vec::new()
        });
        let (counter, nothing) =
            (self.hidden_local("alternative", integer, false), self.push(ExprKind::Unit, unit, at));
        let current = self.read_local(counter, at);
        let mut cases = Vec::new();
        for (index, pattern) in (0..).zip(&combinations) {
            let index = self.push(ExprKind::Literal(index), integer, at);
            let is_due = self.push(ExprKind::Binary(BinaryOp::Eq, current, index), self.terms.prim(Prim::Bool), at);
            cases.push(Case { pattern, guard: Some(is_due), body: nothing });
        }
        cases.push(Case::new(&Pat::Any, self.push(ExprKind::Continue, unit, at)));
        let (test, found) = (self.decide(place, &cases, unit, Binds::ByAssignment, at), self.body.new_label());
        let [then, give_up] = [found, next].map(|label| self.push(ExprKind::Leave(label, nothing), unit, at));
        let tried = self.push(ExprKind::If { condition: guard, then, otherwise: None }, unit, at);
        let body = self.after(thin_vec![test], tried);
        let [start, end] = [0, combinations.len() as u64].map(|bits| self.push(ExprKind::Literal(bits), integer, at));
        let search = self.push(ExprKind::For { counter, start, end, body }, unit, at);
        let code = self.after(thin_vec![search], give_up);
        self.push(ExprKind::Labeled(found, code), unit, at)
    }
}
