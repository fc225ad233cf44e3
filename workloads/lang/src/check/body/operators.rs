//! Checks operators, casts and assignments, and what they ask of their operands' types.

use thin_vec::ThinVec;

use super::calls::Arg;
use super::expressions::Typed;
use crate::check::bounds::Obligation;
use crate::check::terms::{Class, PRIM_ARRAY, Term};
use crate::check::{Checked, Checker, Reported};
use crate::syntax::Extent;
use crate::syntax::ast::{Infix, NodeId, NodeKind, Type};
use crate::tree::{AdtKind, BinaryOp, ExprId, ExprKind, NumberMethod, UnaryOp};
use crate::types::{Head, Prim};

/// A use that only some types allow. An operator's need is reported at the operator.
#[derive(Clone, Copy)]
pub enum Need {
    Unary(UnaryOp),
    Binary(BinaryOp),
    ShiftCount,
    Counter,
    CastTo(Prim),
    CastToNumber,
    Print,
    /// The `P` of `[P]`.
    Element,
}

/// What an operand's type is if its operator turns out to be a primitive's.
#[derive(Clone, Copy)]
pub struct Hint {
    operand: Term,
    expected: Term,
    /// The first expression within the operand.
    start: ExprId,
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
            Need::Unary(_) | Need::Binary(_) if self.would_call_method(head, need) => {
                let label = "an operator calls a method only where its operand's type is known by then; write the type";
                (format!("`{text}` does not apply to {ty}"), label)
            }
            Need::Unary(_) | Need::Binary(_) => (format!("`{text}` does not apply to {ty}"), "not for this type"),
            Need::ShiftCount => (format!("a shift count is an integer, not {ty}"), "not an integer"),
            Need::Counter => (format!("`for` counts integers, not {ty}"), "not an integer"),
            Need::CastTo(to) => (format!("{ty} cannot be cast to `{}`", to.name()), "`as` does not convert this"),
            Need::CastToNumber => (format!("{ty} cannot be cast to a `Number`"), "not a number"),
            Need::Print => (format!("{ty} cannot be printed"), "not a primitive or a `str`"),
            Need::Element => (format!("`[P]` holds a primitive, not {ty}"), "`Array<T>` holds any type"),
        };
        Err(self.error(at, message, label))
    }

    pub fn meets(&self, head: Head, need: Need) -> bool {
        use BinaryOp::*;
        if self.is_number_param(head) {
            return match need {
                Need::Binary(op) => NumberMethod::Binary(op).index().is_some(),
                need => matches!(need, Need::Unary(UnaryOp::Neg) | Need::CastTo(_) | Need::CastToNumber),
            };
        }
        let Head::Prim(prim) = head else {
            return match need {
                Need::Binary(Add) | Need::Print => head == Head::Str,
                Need::Binary(Eq | Ne) => matches!(head, Head::Str | Head::Array | PRIM_ARRAY) || self.is_class(head),
                _ => false,
            };
        };
        match need {
            Need::Binary(Eq | Ne) | Need::Print | Need::Element => true,
            Need::Binary(Add | Sub | Mul | Div | Lt | Le | Gt | Ge) | Need::CastToNumber => prim != Prim::Bool,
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

    /// Checks the first operand. Its type is `expected` if the operator is a primitive's, but a method may give another.
    /// So `expected` is only a hint, which holds if the type is still open when something needs it.
    pub fn operand(&mut self, id: NodeId, expected: Term) -> ExprId {
        if let NodeKind::Literal(_) = self.node(id).kind {
            return self.check(id, expected);
        }
        let operand = if self.ignores_expectation(id) {
            self.infer(id).0
        } else {
            let (open, start) = (self.terms.fresh(), self.body.exprs.next_idx());
            // In a chain the innermost operand's hint stands for all, so the list is no longer than nesting is deep.
            let outer = self.body.hints.pop_if(|outer| outer.operand == expected && outer.start == start);
            self.body.hints.push(Hint {
                operand: open,
                expected: outer.map_or(expected, |outer| outer.expected),
                start,
            });
            let operand = self.check(id, open);
            self.body.hints.pop();
            self.body.hints.extend(outer);
            operand
        };
        if self.terms.class(self.type_of(operand)).is_some() {
            self.unify(self.type_of(operand), expected);
        }
        operand
    }

    /// Takes each operator for a primitive's whose operand's type is still open, if that may fix `wanted`.
    pub fn take_hints(&mut self, wanted: Term) {
        for index in (0..self.body.hints.len()).rev() {
            let Hint { operand, expected, .. } = self.body.hints[index];
            let bears_on_it = self.terms.find(operand) == self.terms.find(wanted) || self.terms.is_awaited(operand);
            if bears_on_it && self.terms.class(operand).is_some() {
                self.unify(operand, expected);
            }
        }
    }

    pub fn unary(&mut self, op: UnaryOp, operand: NodeId, at: Extent, expected: Term) -> Typed {
        let operand = self.operand(operand, expected);
        // The expression starts with its operator.
        let (need, at) = (Need::Unary(op), Extent { end: at.start + 1, ..at });
        if self.calls_method(operand, need) {
            return self.call_operator(operand, need, &[], at, expected);
        }
        let ty = self.fit(self.type_of(operand), expected, self.extent(operand));
        self.require(ty, need, at)?;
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
                if self.calls_method(left, Need::Binary(op)) {
                    return self.compare_by_method(op, at, left, right);
                }
                Ok((ExprKind::Binary(op, left, self.right_operand(op, at, ty, right)?), truth))
            }
            Infix::Binary(op) => {
                let left = self.operand(left, expected);
                self.arithmetic(op, at, left, right, expected)
            }
            Infix::Assign(op) => self.assignment(op, at, left, right),
        }
    }

    pub fn arithmetic(&mut self, op: BinaryOp, at: Extent, left: ExprId, right: NodeId, expected: Term) -> Typed {
        if self.calls_method(left, Need::Binary(op)) {
            return self.call_operator(left, Need::Binary(op), &[Arg::Written(right)], at, expected);
        }
        let ty = self.fit(self.type_of(left), expected, self.extent(left));
        Ok((ExprKind::Binary(op, left, self.right_operand(op, at, ty, right)?), ty))
    }

    fn assignment(&mut self, op: Option<BinaryOp>, at: Extent, left: NodeId, right: NodeId) -> Typed {
        let place = if let NodeKind::Index(base, index) = self.node(left).kind {
            let (base, _) = self.infer(base);
            if self.indexes_by_methods(base).map_err(|_| self.check_leftovers([index, right]))? {
                return self.call_set(base, index, op.map(|op| (op, at)), right);
            }
            let (kind, ty) = self.element(base, index).map_err(|_| self.check_leftovers([right]))?;
            self.push(kind, ty, self.node(left).at)
        } else {
            self.infer(left).0
        };
        self.check_assignable(place).map_err(|_| self.check_leftovers([right]))?;
        let ty = self.type_of(place);
        let value = match op {
            Some(op) if self.calls_method(place, Need::Binary(op)) => {
                let statements = self.pin_place(place);
                let result = self.arithmetic(op, at, place, right, ty);
                let value = self.push_typed(result, ty, at);
                return Ok((self.assign_after(statements, place, value), self.terms.unit));
            }
            Some(op) => self.right_operand(op, at, ty, right)?,
            None => self.check(right, ty),
        };
        Ok((ExprKind::Assign { place, op, value }, self.terms.unit))
    }

    /// The statements that evaluate a place's parts, so that it can be read and then assigned.
    pub fn pin_place(&mut self, place: ExprId) -> ThinVec<ExprId> {
        self.body.is_tangled = true;
        let (mut kind, mut statements) = (self.body.exprs[place].kind.clone(), ThinVec::new());
        kind.for_each_child_mut(|part| *part = self.pinned("part", *part, &mut statements));
        self.body.exprs[place].kind = kind;
        statements
    }

    pub fn assign_after(&mut self, statements: ThinVec<ExprId>, place: ExprId, value: ExprId) -> ExprKind {
        let assign = self.push(ExprKind::Assign { place, op: None, value }, self.terms.unit, self.extent(value));
        ExprKind::Block { statements, tail: Some(assign) }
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
            Some(head) if self.is_number_param(head) => self.require(from, Need::CastToNumber, self.extent(operand))?,
            Some(Head::Dyn(of)) => {
                let mut args = self.terms.args(to);
                args.insert(0, from);
                self.oblige(Obligation::new(of, &args, self.extent(operand)));
                if self.terms.head(from) == Some(Head::Dyn(of)) {
                    return Ok((ExprKind::Block { statements: ThinVec::new(), tail: Some(operand) }, to));
                }
                return Ok((ExprKind::ToDyn(operand), to));
            }
            _ if to == Term::Error => return Err(Reported),
            _ => {
                return Err(self.error(
                    target.at,
                    format!("nothing is cast to {}", self.describe(to)),
                    "not a number type, a `Number` or a `dyn`",
                ));
            }
        }
        Ok((ExprKind::Cast(operand), to))
    }
}
