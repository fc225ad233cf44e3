//! Checks blocks, branches and returns, and tracks which of them cannot reach their end.

use thin_vec::{ThinVec, thin_vec};

use super::expressions::Typed;
use crate::check::Checker;
use crate::check::terms::{Class, Term};
use crate::syntax::Extent;
use crate::syntax::ast::{NodeId, NodeKind, Pattern, Statement};
use crate::tree::{AdtId, Arm, ExprId, ExprKind};
use crate::types::{Head, Prim};

impl<'s> Checker<'s> {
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
                for statement in statements {
                    if !this.diagnostics.is_full() {
                        this.statement(statement, &mut checked);
                    }
                }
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

    fn statement(&mut self, statement: &Statement, checked: &mut ThinVec<ExprId>) {
        match *statement {
            Statement::Let(ref parts) => self.let_statement(parts, checked),
            Statement::Discarded(node) => checked.push(self.infer(node).0),
            Statement::BlockLike(node) => checked.push(self.check(node, self.terms.unit)),
        }
    }

    pub fn if_else(
        &mut self,
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
        expected: Term,
    ) -> (ExprKind, Term) {
        let (pattern, condition) = self.condition(condition);
        let (ty, branch_ty) = match otherwise {
            Some(_) => (expected, expected),
            None if self.unify(self.terms.unit, expected) => (self.terms.unit, self.terms.unit),
            // The missing `else` is the error, not the value of the other branch.
            None => (self.terms.unit, Term::Error),
        };
        let ((pattern, then), then_diverges) = self.branch(|this| {
            this.scoped(|this| (pattern.map(|it| this.tested_pattern(it, condition)), this.check(then, branch_ty)))
        });
        let (otherwise, otherwise_diverges) = self.branch(|this| otherwise.map(|node| this.check(node, branch_ty)));
        self.body.diverges |= then_diverges && otherwise_diverges;
        let Some(pattern) = pattern else { return (ExprKind::If { condition, then, otherwise }, ty) };
        let otherwise = otherwise.unwrap_or_else(|| self.push(ExprKind::Unit, ty, self.extent(then)));
        (self.test(condition, pattern, [then, otherwise], ty), ty)
    }

    /// A `bool`, or the pattern and the value of a `let`.
    pub fn condition(&mut self, condition: NodeId) -> (Option<&'s Pattern>, ExprId) {
        match &self.node(condition).kind {
            NodeKind::Test(pattern, subject) => (Some(pattern), self.infer(*subject).0),
            _ => (None, self.check_prim(condition, Prim::Bool)),
        }
    }

    /// The positions of the variant that `e?` or `for` goes on with, and of the other one.
    pub fn outcomes(&self, head: Head, [good, bad]: [&str; 2]) -> Option<(AdtId, [u32; 2])> {
        let ((adt, good), (_, bad_index)) = (self.variant_named(head, good)?, self.variant_named(head, bad)?);
        let variants = &self.program.adts[adt].variants;
        let counts = [good, bad_index].map(|index| variants[index as usize].fields.len());
        (variants.len() == 2 && counts == [1, usize::from(bad == "Err")]).then_some((adt, [good, bad_index]))
    }

    /// `e?`.
    pub fn early_exit(&mut self, operand: NodeId, at: Extent) -> Typed {
        let (value, ty) = self.infer(operand);
        let (head, mark) = (self.known_head(value, "the operand of `?`")?, Extent { start: at.end - 1, ..at });
        let Some((adt, [good, bad])) = self.outcomes(head, ["Some", "None"]).or(self.outcomes(head, ["Ok", "Err"]))
        else {
            let label = "it takes an enum of `Some(x)` and `None`, or of `Ok(x)` and `Err(e)`";
            return Err(self.error(mark, format!("`?` does not apply to {}", self.describe(ty)), label));
        };
        let (args, result_args) = (self.terms.args(ty), self.terms.fresh_list(self.arity(head)));
        let (returned, result) = (self.terms.apply(head, &result_args), self.current_frame().result);
        if !self.unify(returned, result) {
            let message =
                format!("`?` on {} stands in a function that returns {}", self.describe(ty), self.describe(result));
            return Err(self.error(mark, message, format!("that must be {} too", self.describe(returned))));
        }
        let (mut bindings, mut fields) = (Vec::new(), ThinVec::new());
        if !self.program.adts[adt].variants[bad as usize].fields.is_empty() {
            let (found, wanted) = (self.field_type(adt, bad, 0, &args), self.field_type(adt, bad, 0, &result_args));
            if !self.unify(found, wanted) {
                let message =
                    format!("`?` passes on an `Err` of {}, not of {}", self.describe(found), self.describe(wanted));
                return Err(self.error(mark, message, "it converts nothing"));
            }
            let error = self.hidden_local("error", found, false);
            bindings.push(Some(error));
            fields.push((0, self.read_local(error, mark)));
        }
        let item_ty = self.field_type(adt, good, 0, &args);
        let failure = self.push(ExprKind::Construct { variant: bad, fields }, returned, mark);
        let exit =
            Arm { variant: Some(bad), bindings, body: self.push(ExprKind::Return(Some(failure)), item_ty, mark) };
        let item = self.hidden_local("value", item_ty, false);
        let success = Arm { variant: Some(good), bindings: vec![Some(item)], body: self.read_local(item, mark) };
        Ok((ExprKind::Match(value, thin_vec![success, exit]), item_ty))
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
