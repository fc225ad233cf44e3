//! Checks blocks, branches and loops, and tracks which of them cannot reach their end.

use thin_vec::ThinVec;

use super::Checker;
use super::expressions::Typed;
use super::operators::Need;
use super::terms::{Class, Term};
use crate::syntax::Extent;
use crate::syntax::ast::{Binding, For, NodeId, Statement};
use crate::tree::{ExprId, ExprKind};
use crate::types::Prim;

impl Checker<'_> {
    /// Notes that the expression at hand never ends, and so has whatever type is `expected`.
    pub fn diverge(&mut self, expected: Term) -> Term {
        self.body.diverges = true;
        self.terms.narrow(expected, Class::Diverging);
        expected
    }

    /// Checks code that may be skipped, and says whether it diverges.
    pub fn branch<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = std::mem::take(&mut self.body.diverges);
        (check(self), std::mem::replace(&mut self.body.diverges, before))
    }

    pub fn block(&mut self, statements: &[Statement], tail: Option<NodeId>, at: Extent, expected: Term) -> Typed {
        let ((statements, tail), diverges) = self.branch(|this| {
            this.scoped(|this| {
                let mut checked = ThinVec::with_capacity(statements.len());
                checked.extend(
                    statements.iter().map_while(|it| (!this.diagnostics.is_full()).then(|| this.statement(it))),
                );
                (checked, tail.map(|tail| this.check(tail, expected)))
            })
        });
        self.body.diverges |= diverges;
        let ty = match tail {
            Some(_) => expected,
            None if diverges => self.diverge(expected),
            None if self.unify(self.terms.unit, expected) => self.terms.unit,
            None => {
                let message = format!("mismatched types: expected {}, found `()`", self.describe(expected));
                return Err(self.error(at, message, "this block can end without a value"));
            }
        };
        Ok((ExprKind::Block { statements, tail }, ty))
    }

    fn statement(&mut self, statement: &Statement) -> ExprId {
        match *statement {
            Statement::Discarded(node) => self.infer(node).0,
            Statement::BlockLike(node) => self.check(node, self.terms.unit),
        }
    }

    pub fn let_statement(&mut self, binding: &Binding, value: NodeId) -> (ExprKind, Term) {
        let ty = self.written_or_fresh(binding.ty.as_ref());
        let value = self.check(value, ty);
        (ExprKind::Let(self.declare_local(binding.name, ty, binding.mutable), value), self.terms.unit)
    }

    pub fn if_else(
        &mut self,
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
        expected: Term,
    ) -> (ExprKind, Term) {
        let condition = self.check_prim(condition, Prim::Bool);
        let (ty, branch_ty) = match otherwise {
            Some(_) => (expected, expected),
            None if self.unify(self.terms.unit, expected) => (self.terms.unit, self.terms.unit),
            // The missing `else` is the error, not the value of the other branch.
            None => (self.terms.unit, Term::Error),
        };
        let (then, then_diverges) = self.branch(|this| this.check(then, branch_ty));
        let (otherwise, otherwise_diverges) = self.branch(|this| otherwise.map(|node| this.check(node, branch_ty)));
        self.body.diverges |= then_diverges && otherwise_diverges;
        (ExprKind::If { condition, then, otherwise }, ty)
    }

    /// Runs `check` with `state` for the innermost loop, and returns what becomes of that.
    fn with_loop<T>(&mut self, state: Option<bool>, check: impl FnOnce(&mut Self) -> T) -> (T, Option<bool>) {
        let outer = std::mem::replace(&mut self.current_frame().loop_breaks, state);
        (check(self), std::mem::replace(&mut self.current_frame().loop_breaks, outer))
    }

    /// The body, and whether a `break` leaves it.
    fn loop_body(&mut self, body: NodeId) -> (ExprId, bool) {
        let (body, breaks) =
            self.with_loop(Some(false), |this| this.branch(|this| this.check(body, this.terms.unit)).0);
        (body, breaks == Some(true))
    }

    pub fn while_loop(&mut self, condition: NodeId, body: NodeId) -> (ExprKind, Term) {
        // As in Rust, a `break` in the condition belongs to no loop.
        let (condition, _) = self.with_loop(None, |this| this.check_prim(condition, Prim::Bool));
        (ExprKind::While { condition, body: self.loop_body(body).0 }, self.terms.unit)
    }

    pub fn endless_loop(&mut self, body: NodeId, expected: Term) -> (ExprKind, Term) {
        let (body, breaks) = self.loop_body(body);
        (ExprKind::Loop(body), if breaks { self.terms.unit } else { self.diverge(expected) })
    }

    pub fn for_loop(&mut self, &For { counter, start, end, body }: &For) -> (ExprKind, Term) {
        let (start, ty) = self.infer(start);
        let ty = self.require(ty, Need::Counter, self.extent(start)).map_or(Term::Error, |()| ty);
        let end = self.check(end, ty);
        let (counter, (body, _)) = self.scoped(|this| (this.declare_local(counter, ty, false), this.loop_body(body)));
        (ExprKind::For { counter, start, end, body }, self.terms.unit)
    }

    /// `break` or `continue`.
    pub fn leave_turn(&mut self, kind: ExprKind, at: Extent, expected: Term) -> Typed {
        let Some(breaks) = &mut self.current_frame().loop_breaks else {
            return Err(self.error(
                at,
                format!("`{}` stands outside the body of a loop", self.text(at)),
                "no loop to leave",
            ));
        };
        *breaks |= matches!(kind, ExprKind::Break);
        Ok((kind, self.diverge(expected)))
    }

    pub fn return_value(&mut self, value: Option<NodeId>, at: Extent, expected: Term) -> (ExprKind, Term) {
        let result = self.current_frame().result;
        let value = value.map(|value| self.check(value, result));
        if value.is_none() {
            self.fit(self.terms.unit, result, at);
        }
        (ExprKind::Return(value), self.diverge(expected))
    }
}
