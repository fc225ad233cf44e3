//! The forms that have patterns: `match`, `let`, `if let`, and parameters.

use itertools::Itertools;
use thin_vec::ThinVec;

use super::decisions::Binds;
use super::{Case, Cover, Pat};
use crate::check::Checker;
use crate::check::body::loops::Around;
use crate::check::terms::{Class, Term};
use crate::syntax::Extent;
use crate::syntax::ast::{self, Let, NodeId, Pattern, PatternKind};
use crate::tree::{Arm, ExprId, ExprKind, LocalId};
use crate::types::{Head, Prim};

/// Whether a pattern that cannot fail only names its value.
fn is_lone(pattern: &Pattern) -> bool {
    matches!(pattern.kind, PatternKind::Any | PatternKind::Name { .. })
}

impl Checker<'_> {
    pub fn match_arms(&mut self, subject: NodeId, arms: &[ast::Arm], at: Extent, expected: Term) -> (ExprKind, Term) {
        let (subject, mut ty) = self.infer(subject);
        // A literal's type stays open, as it does in a comparison.
        if !matches!(self.terms.class(ty), Some(Class::Integer | Class::Float)) {
            ty = self.known_head(subject, "a `match` subject").map_or(Term::Error, |_| ty);
        }
        let (mut checked, mut all_diverge) = (Vec::with_capacity(arms.len()), true);
        for arm in arms {
            let (arm, diverges) = self.branch(|this| this.scoped(|this| this.arm(arm, ty, expected)));
            checked.push(arm);
            all_diverge &= diverges;
        }
        self.body.diverges |= all_diverge;
        let cases = checked.iter().map(|(pattern, guard, body)| Case { pattern, guard: *guard, body: *body });
        let kind = self.select(subject, &cases.collect_vec(), expected, at);
        let patterns = checked.into_iter().filter(|(_, guard, _)| guard.is_none()).map(|(pattern, ..)| pattern);
        self.require_cover(Cover { patterns: patterns.collect(), ty, at, is_match: true });
        (kind, if arms.is_empty() { self.diverge(expected) } else { expected })
    }

    fn arm(&mut self, arm: &ast::Arm, ty: Term, expected: Term) -> (Pat, Option<ExprId>, ExprId) {
        let pattern = self.pattern(&arm.pattern, ty, true);
        let guard =
            arm.guard.map(|guard| self.within(Around::Guard, None, |this| this.check_prim(guard, Prim::Bool)).0);
        (pattern, guard, self.check(arm.body, expected))
    }

    /// The pattern of an `if let` or `while let`.
    pub fn tested_pattern(&mut self, pattern: &Pattern, subject: ExprId) -> Pat {
        self.pattern(pattern, self.type_of(subject), true)
    }

    /// Evaluates the first branch if the pattern fits, and else the second.
    pub fn test(&mut self, subject: ExprId, pattern: Pat, [then, otherwise]: [ExprId; 2], ty: Term) -> ExprKind {
        self.select(subject, &[Case::new(&pattern, then), Case::new(&Pat::Any, otherwise)], ty, self.extent(subject))
    }

    fn select(&mut self, subject: ExprId, cases: &[Case], ty: Term, at: Extent) -> ExprKind {
        let adt = self.terms.head(self.type_of(subject)).and_then(|head| self.enum_adt(head));
        if let Some(arms) = adt.and_then(|_| cases.iter().map(|case| self.flat_arm(case)).collect()) {
            return ExprKind::Match(subject, arms);
        }
        let mut statements = ThinVec::new();
        let place = self.pinned("subject", subject, &mut statements);
        ExprKind::Block { statements, tail: Some(self.decide(place, cases, ty, Binds::ByLet, at)) }
    }

    /// The arm that a case is, if the typed tree can say it as it stands.
    fn flat_arm(&self, case: &Case) -> Option<Arm> {
        match case.pattern {
            _ if case.guard.is_some() => None,
            Pat::Any => Some(Arm { variant: None, bindings: Vec::new(), body: case.body }),
            &Pat::Parts { adt, variant, ref fields } if self.enum_adt(Head::Adt(adt)).is_some() => {
                let mut bindings = vec![None; self.program.adts[adt].variants[variant as usize].fields.len()];
                for field in fields {
                    let Pat::Bind(local) = field.pattern else { return None };
                    bindings[field.index as usize] = Some(local);
                }
                Some(Arm { variant: Some(variant), bindings, body: case.body })
            }
            _ => None,
        }
    }

    pub fn let_statement(&mut self, Let { at, binding, value, otherwise }: &Let, statements: &mut ThinVec<ExprId>) {
        let ty = self.written_or_fresh(binding.ty.as_ref());
        let value = self.check(*value, ty);
        if otherwise.is_none() && is_lone(&binding.pattern) {
            let local = self.local_for(&binding.pattern, ty);
            return statements.push(self.push(ExprKind::Let(local, value), self.terms.unit, *at));
        }
        let place = self.pinned("subject", value, statements);
        let Some(otherwise) = *otherwise else { return self.bind_parts(&binding.pattern, place, statements) };
        let (otherwise, diverges) = self.branch(|this| this.check(otherwise, this.terms.unit));
        if !diverges {
            let label = "end it with `return`, `break`, `continue` or `panic(...)`";
            self.error(self.extent(otherwise), "the `else` of a `let` can reach its end", label);
        }
        let pattern = self.pattern(&binding.pattern, ty, true);
        self.bind_or_else(&pattern, place, Some(otherwise), Binds::ByLet, statements);
    }

    /// The local that takes the whole value of a pattern which cannot fail.
    pub fn local_for(&mut self, pattern: &Pattern, ty: Term) -> LocalId {
        if !is_lone(pattern) {
            return self.hidden_local("whole", ty, false);
        }
        self.declare_local(pattern.at, ty, matches!(pattern.kind, PatternKind::Name { mutable: true }))
    }

    /// Adds the statements that bind the pattern's names to the parts of that local.
    pub fn take_apart(&mut self, pattern: &Pattern, whole: LocalId, statements: &mut ThinVec<ExprId>) {
        if !is_lone(pattern) {
            let place = self.read_local(whole, pattern.at);
            self.bind_parts(pattern, place, statements);
        }
    }

    fn bind_parts(&mut self, written: &Pattern, place: ExprId, statements: &mut ThinVec<ExprId>) {
        let ty = self.type_of(place);
        let pattern = self.pattern(written, ty, false);
        self.bind_or_else(&pattern, place, None, Binds::ByLet, statements);
        self.require_cover(Cover { patterns: vec![pattern], ty, at: written.at, is_match: false });
    }
}
