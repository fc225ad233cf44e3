//! The operators that call methods, on the types that are not primitives.

use thin_vec::ThinVec;

use super::calls::{Arg, Callee};
use super::expressions::Typed;
use super::operators::Need;
use crate::check::terms::Term;
use crate::check::{Checked, Checker};
use crate::syntax::Extent;
use crate::syntax::ast::{NodeId, NodeKind, Segment};
use crate::tree::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Head, Prim};

fn method_for(operator: Need) -> Option<&'static str> {
    use BinaryOp::*;
    Some(match operator {
        Need::Unary(UnaryOp::Neg) => "neg",
        Need::Binary(Add) => "add",
        Need::Binary(Sub) => "sub",
        Need::Binary(Mul) => "mul",
        Need::Binary(Div) => "div",
        Need::Binary(Rem) => "rem",
        Need::Binary(Eq | Ne) => "equals",
        Need::Binary(Lt | Le | Gt | Ge) => "less",
        _ => return None,
    })
}

impl Checker<'_> {
    pub fn would_call_method(&self, head: Head, operator: Need) -> bool {
        let has_methods = match head {
            Head::Adt(_) | Head::Param(_) => true,
            Head::Dyn(_) => method_for(operator) != Some("equals"),
            _ => false,
        };
        has_methods && method_for(operator).is_some() && !self.meets(head, operator)
    }

    /// An operator whose operand's type is still open is a primitive's.
    pub fn calls_method(&self, operand: ExprId, operator: Need) -> bool {
        self.terms.head(self.type_of(operand)).is_some_and(|head| self.would_call_method(head, operator))
    }

    /// `symbol` is what the source has for the method, at `at`.
    fn operator_callee(&mut self, receiver: ExprId, name: &'static str, symbol: &str, at: Extent) -> Checked<Callee> {
        let (head, ty) = (self.known_head(receiver, "an operand")?, self.type_of(receiver));
        let Some(found) = self.find_method(ty, name, at)? else {
            let label = match head {
                Head::Param(_) if symbol == "[]" || name == "rem" => format!("it needs a bound with a method `{name}`"),
                Head::Param(_) => format!("it needs the bound `Number`, or one with a method `{name}`"),
                _ => format!(
                    "it calls `{name}`: {}",
                    self.unseen_trait(head, name).as_deref().unwrap_or("there is no such method")
                ),
            };
            return Err(self.missing(at, format!("`{symbol}` does not apply to {}", self.describe(ty)), &label));
        };
        self.method_callee(receiver, found, &Segment::plain(at))
    }

    pub fn call_operator(
        &mut self,
        receiver: ExprId,
        operator: Need,
        args: &[Arg],
        at: Extent,
        expected: Term,
    ) -> Typed {
        let name = method_for(operator).expect("the operator calls a method");
        let callee = self.operator_callee(receiver, name, self.text(at), at);
        self.apply(callee, args, expected)
    }

    pub fn compare_by_method(&mut self, op: BinaryOp, at: Extent, left: ExprId, right: NodeId) -> Typed {
        use BinaryOp::*;
        let (ty, truth, mut statements) = (self.type_of(left), self.terms.prim(Prim::Bool), ThinVec::new());
        if matches!(op, Eq | Ne) && self.is_plain_enum(ty) && matches!(self.find_method(ty, "equals", at), Ok(None)) {
            return Ok((ExprKind::Binary(op, left, self.check(right, ty)), truth));
        }
        let (receiver, arg) = if let Gt | Le = op {
            let left = self.pinned("left", left, &mut statements);
            let is_literal = matches!(self.node(right).kind, NodeKind::Literal(_));
            (if is_literal { self.infer(right).0 } else { self.operand(right, ty) }, Arg::Checked(left))
        } else {
            (left, Arg::Written(right))
        };
        let (kind, found) = self.call_operator(receiver, Need::Binary(op), &[arg], at, truth)?;
        let mut result = self.push(kind, found, at);
        if let Ne | Le | Ge = op {
            result = self.push(ExprKind::Unary(UnaryOp::Not, result), truth, at);
        }
        Ok((ExprKind::Block { statements, tail: Some(result) }, truth))
    }

    /// Whether it is an enum whose variants have no fields.
    fn is_plain_enum(&self, ty: Term) -> bool {
        let adt = self.terms.head(ty).and_then(|head| self.enum_adt(head));
        adt.is_some_and(|adt| self.program.adts[adt].variants.iter().all(|variant| variant.fields.is_empty()))
    }

    pub fn indexes_by_methods(&mut self, base: ExprId) -> Checked<bool> {
        Ok(matches!(self.known_head(base, "an indexed value")?, Head::Adt(_) | Head::Param(_) | Head::Dyn(_)))
    }

    pub fn call_get(&mut self, base: ExprId, index: Arg, expected: Term) -> Typed {
        let callee = self.operator_callee(base, "get", "[]", self.extent(base));
        self.apply(callee, &[index], expected)
    }

    /// `base[index] = value`, or with an operator and its place `base[index] += value`.
    pub fn call_set(
        &mut self,
        mut base: ExprId,
        index: NodeId,
        operator: Option<(BinaryOp, Extent)>,
        value: NodeId,
    ) -> Typed {
        let (at, mut statements) = (self.extent(base), ThinVec::new());
        let mut args = [Arg::Written(index), Arg::Written(value)];
        if let Some((op, operator_at)) = operator {
            base = self.pinned("indexed", base, &mut statements);
            let get = self.operator_callee(base, "get", "[]", at).map_err(|_| self.check_leftovers([index, value]))?;
            let index = self.check(index, if get.signature.len() == 3 { get.signature[1] } else { Term::Error });
            let index = Arg::Checked(self.pinned("index", index, &mut statements));
            let [element, result] = [(); 2].map(|()| self.terms.fresh());
            let old = self.apply(Ok(get), &[index], element);
            let old = self.push_typed(old, element, at);
            let new = self.arithmetic(op, operator_at, old, value, result);
            args = [index, Arg::Checked(self.push_typed(new, result, operator_at))];
        }
        let (set, result) = (self.operator_callee(base, "set", "[]", at), self.terms.fresh());
        let (kind, ty) = self.apply(set, &args, result)?;
        statements.push(self.push(kind, ty, at));
        Ok((ExprKind::Block { statements, tail: None }, self.terms.unit))
    }
}
