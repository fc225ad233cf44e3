//! Turns the operators and casts on a `Number` parameter into calls of that trait's methods.
//!
//! They are checked as a primitive's, so an operand's type may be open where it stands. This runs once all are known.

use thin_vec::{ThinVec, thin_vec};

use crate::check::Checker;
use crate::check::items::derived::number_call;
use crate::check::terms::Term;
use crate::tree::{ExprId, ExprKind, Instance, NumberMethod, TraitId};
use crate::types::{Head, Prim, Tys};

impl Checker<'_> {
    pub fn is_number_param(&self, head: Head) -> bool {
        let (Head::Param(index), Some(number)) = (head, self.built_ins.number) else { return false };
        self.scope.params[index as usize].bounds.iter().any(|&(id, _)| id == number)
    }

    fn is_number(&self, id: ExprId) -> bool {
        self.terms.head(self.type_of(id)).is_some_and(|head| self.is_number_param(head))
    }

    pub fn call_number_methods(&mut self) {
        let Some(number) = self.built_ins.number else { return };
        if !(0..self.scope.params.len() as u32).any(|index| self.is_number_param(Head::Param(index))) {
            return;
        }
        for id in self.body.exprs.indices() {
            match self.body.exprs[id].kind {
                ExprKind::Unary(_, operand) if self.is_number(operand) => {
                    self.make_call(id, number, NumberMethod::Neg, self.type_of(operand), thin_vec![operand]);
                }
                ExprKind::Binary(op, left, right) if self.is_number(left) => {
                    self.make_call(id, number, NumberMethod::Binary(op), self.type_of(left), thin_vec![left, right]);
                }
                ExprKind::Assign { place, op: Some(op), value } if self.is_number(place) => {
                    let (statements, ty) = (self.pin_place(place), self.type_of(place));
                    let call = self.push(ExprKind::Unit, ty, self.extent(id));
                    self.make_call(call, number, NumberMethod::Binary(op), ty, thin_vec![place, value]);
                    self.body.exprs[id].kind = self.assign_after(statements, place, call);
                }
                ExprKind::Cast(operand) => self.cast_by_call(id, number, operand),
                _ => {}
            }
        }
    }

    fn make_call(&mut self, id: ExprId, number: TraitId, method: NumberMethod, self_ty: Term, args: ThinVec<ExprId>) {
        self.body.has_args(id, &[self_ty]);
        self.body.exprs[id].kind = number_call(number, method, Tys::default(), args);
    }

    fn cast_by_call(&mut self, id: ExprId, number: TraitId, mut operand: ExprId) {
        let (from, to) = (self.type_of(operand), self.type_of(id));
        match (self.terms.head(from), self.terms.head(to)) {
            (Some(Head::Param(_)), Some(Head::Prim(prim))) => {
                self.make_call(id, number, NumberMethod::To(prim), from, thin_vec![operand]);
            }
            (Some(Head::Prim(prim)), Some(Head::Param(_))) => {
                let wide = match prim {
                    Prim::F32 | Prim::F64 => Prim::F64,
                    Prim::U64 => Prim::U64,
                    _ => Prim::I64,
                };
                if wide != prim {
                    operand = self.push(ExprKind::Cast(operand), self.terms.prim(wide), self.extent(operand));
                    self.body.is_tangled = true;
                }
                self.make_call(id, number, NumberMethod::From(wide), to, thin_vec![operand]);
            }
            (Some(Head::Param(_)), Some(Head::Param(_))) => {
                let conversion = Instance { function: self.conversion(number), args: Tys::default() };
                self.body.has_args(id, &[from, to]);
                self.body.exprs[id].kind = ExprKind::Call(Box::new(conversion), thin_vec![operand]);
            }
            _ => {}
        }
    }
}
