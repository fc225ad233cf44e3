//! Checks operators, casts and assignments, and what they ask of their operands' types.

use super::expressions::Typed;
use super::terms::{Class, PRIM_ARRAY, Term};
use super::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{Infix, NodeId, Type};
use crate::tree::{AdtKind, BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Head, Prim};

/// A use that only some types allow. An operator's need is reported at the operator.
#[derive(Clone, Copy)]
pub enum Need {
    Unary(UnaryOp),
    Binary(BinaryOp),
    ShiftCount,
    Counter,
    CastTo(Prim),
    Print,
    /// The `P` of `[P]`.
    Element,
}

impl Checker<'_> {
    /// Checks a need now if the type's constructor is known, and otherwise at the end of the body.
    pub fn require(&mut self, ty: Term, need: Need, at: Extent) -> Checked<()> {
        let Some(class) = self.terms.class(ty) else { return self.check_need(ty, need, at) };
        let mut choices = Prim::ALL.into_iter().map(Head::Prim).filter(|&head| class.admits(head));
        let is_met_anyway =
            matches!(class, Class::Integer | Class::Float) && choices.all(|head| self.meets(head, need));
        if !is_met_anyway {
            self.body.needs.push((ty, need, at));
        }
        Ok(())
    }

    pub fn check_needs(&mut self) {
        while let Some((ty, need, at)) = self.body.needs.pop() {
            _ = self.check_need(ty, need, at);
        }
    }

    fn check_need(&mut self, ty: Term, need: Need, at: Extent) -> Checked<()> {
        let Some(head) = self.terms.head(ty).filter(|&head| !self.meets(head, need)) else { return Ok(()) };
        let (text, ty) = (self.text(at), self.describe(ty));
        let (message, label) = match need {
            Need::Unary(_) | Need::Binary(_) if matches!(head, Head::Param(_)) => {
                (format!("`{text}` does not apply to the type parameter {ty}"), "call a method of a bound instead")
            }
            Need::Unary(_) | Need::Binary(_) => (format!("`{text}` does not apply to {ty}"), "not for this type"),
            Need::ShiftCount => (format!("a shift count is an integer, not {ty}"), "not an integer"),
            Need::Counter => (format!("`for` counts integers, not {ty}"), "not an integer"),
            Need::CastTo(to) => (format!("{ty} cannot be cast to `{}`", to.name()), "`as` does not convert this"),
            Need::Print => (format!("{ty} cannot be printed"), "not a primitive or a `str`"),
            Need::Element => (format!("`[P]` holds a primitive, not {ty}"), "`Array<T>` holds any type"),
        };
        Err(self.error(at, message, label))
    }

    fn meets(&self, head: Head, need: Need) -> bool {
        use BinaryOp::*;
        let Head::Prim(prim) = head else {
            return match need {
                Need::Binary(Add) | Need::Print => head == Head::Str,
                Need::Binary(Eq | Ne) => matches!(head, Head::Str | Head::Array | PRIM_ARRAY) || self.is_class(head),
                _ => false,
            };
        };
        match need {
            Need::Binary(Eq | Ne) | Need::Print | Need::Element => true,
            Need::Binary(Add | Sub | Mul | Div | Lt | Le | Gt | Ge) => prim != Prim::Bool,
            Need::Binary(Rem | BitAnd | BitOr | BitXor | Shl | Shr) | Need::ShiftCount | Need::Counter => {
                prim.is_integer()
            }
            Need::Unary(UnaryOp::Neg) => prim.is_signed_integer() || prim.is_float(),
            Need::Unary(UnaryOp::Not) => !prim.is_float(),
            Need::CastTo(to) => prim != Prim::Bool || to.is_integer(),
        }
    }

    fn is_class(&self, head: Head) -> bool {
        matches!(head, Head::Adt(id) if self.program.adts[id].kind == AdtKind::Class)
    }

    pub fn unary(&mut self, op: UnaryOp, operand: NodeId, at: Extent, expected: Term) -> Typed {
        let operand = self.check(operand, expected);
        let ty = self.body.exprs[operand].ty;
        // The expression starts with its operator.
        self.require(ty, Need::Unary(op), Extent { end: at.start + 1, ..at })?;
        Ok((ExprKind::Unary(op, operand), ty))
    }

    pub fn infix(&mut self, operator: Infix, at: Extent, [left, right]: [NodeId; 2], expected: Term) -> Typed {
        use BinaryOp::*;
        let truth = self.terms.prim(Prim::Bool);
        match operator {
            Infix::And | Infix::Or => {
                let left = self.check(left, truth);
                let (right, _) = self.branch(|this| this.check(right, truth));
                let kind = if matches!(operator, Infix::And) { ExprKind::And } else { ExprKind::Or };
                Ok((kind(left, right), truth))
            }
            Infix::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge)) => {
                let (left, ty) = self.infer(left);
                Ok((ExprKind::Binary(op, left, self.right_operand(op, at, ty, right)?), truth))
            }
            Infix::Binary(op) => {
                let left = self.check(left, expected);
                let ty = self.body.exprs[left].ty;
                Ok((ExprKind::Binary(op, left, self.right_operand(op, at, ty, right)?), ty))
            }
            Infix::Assign(op) => {
                let (place, ty) = self.infer(left);
                self.check_assignable(place).map_err(|_| self.check_leftovers([right]))?;
                let value = match op {
                    Some(op) => self.right_operand(op, at, ty, right)?,
                    None => self.check(right, ty),
                };
                Ok((ExprKind::Assign { place, op, value }, self.terms.unit))
            }
        }
    }

    fn right_operand(&mut self, op: BinaryOp, at: Extent, left: Term, right: NodeId) -> Checked<ExprId> {
        self.require(left, Need::Binary(op), at).map_err(|_| self.check_leftovers([right]))?;
        if !matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            return Ok(self.check(right, left));
        }
        let (count, ty) = self.infer(right);
        self.require(ty, Need::ShiftCount, self.extent(count)).map(|()| count)
    }

    fn check_assignable(&mut self, place: ExprId) -> Checked<()> {
        if self.body.exprs[place].ty == Term::Error {
            return Err(Reported);
        }
        let head_of = |base: ExprId| self.terms.head(self.body.exprs[base].ty);
        let (message, label) = match self.body.exprs[place].kind {
            ExprKind::Local(id) => match &self.body.locals[id] {
                local if local.frame + 1 < self.body.frames.len() => {
                    (format!("a closure cannot assign to `{}`", local.name), "the closure has only a copy of it")
                }
                local if !local.mutable => (format!("cannot assign to `{}`", local.name), "it is not declared `mut`"),
                _ => return Ok(()),
            },
            ExprKind::Field(base, _) if !head_of(base).is_some_and(|head| self.is_class(head)) => {
                ("cannot assign to a struct's field".to_owned(), "only a class has mutable fields")
            }
            ExprKind::Index(base, _) if head_of(base) == Some(Head::Str) => {
                ("cannot assign to a byte of a `str`".to_owned(), "a `str` is immutable")
            }
            ExprKind::Static(..) | ExprKind::Field(..) | ExprKind::Index(..) => return Ok(()),
            _ => ("cannot assign to this".to_owned(), "not a `mut` local, a static, a class field or an array element"),
        };
        Err(self.error(self.extent(place), message, label))
    }

    pub fn cast(&mut self, operand: NodeId, target: &Type) -> Typed {
        let ((operand, from), to) = (self.infer(operand), self.written_type(target));
        match self.terms.head(to) {
            Some(Head::Prim(prim)) if prim != Prim::Bool => {
                self.require(from, Need::CastTo(prim), self.extent(operand))?
            }
            _ if to == Term::Error => return Err(Reported),
            _ => {
                return Err(self.error(
                    target.at,
                    format!("nothing is cast to {}", self.describe(to)),
                    "not a number type",
                ));
            }
        }
        Ok((ExprKind::Cast(operand), to))
    }
}
