//! Converts between the values of a body and what a [`Convention`] passes.

use monobox_ir::{Exit, Op, Value, Values};
use monobox_lang::tree::ExprId;
use monobox_lang::types::Ty;

use super::boxing::Check;
use super::memory::{Place, Write};
use super::{Diverged, Ended, Lowering, Val};
use crate::lookup::{Callee, Target};
use crate::repr::{Convention, Passing};

/// A function's own arguments, without the result's address and the hidden ones.
pub struct Incoming {
    pub convention: Convention,
    pub values: Vec<Value>,
}

/// What a call is given, and what it should give.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub arguments: &'a [(Ty, Val)],
    pub result: Ty,
    /// Room that the result may use.
    pub destination: Option<Place>,
}

impl Lowering<'_, '_> {
    pub(super) fn receive_all(&mut self, incoming: &Incoming, types: &[Ty]) -> Vec<(Ty, Val)> {
        self.receive_checking(incoming, types, Check::Cast)
    }

    pub(super) fn receive_checking(&mut self, incoming: &Incoming, types: &[Ty], first: Check) -> Vec<(Ty, Val)> {
        let mut values = incoming.values.as_slice();
        let checks = std::iter::once(first).chain(std::iter::repeat(Check::Cast));
        let each = types.iter().zip(&incoming.convention.params).zip(checks).map(|((&ty, passing), check)| {
            let own = values.split_off(..passing.types().len()).expect("the signature follows the convention");
            (ty, self.receive(ty, passing, own, check))
        });
        each.collect()
    }

    fn receive(&mut self, ty: Ty, passing: &Passing, values: &[Value], check: Check) -> Val {
        match passing {
            Passing::Scalars(_) => Val::Scalars(values.into()),
            Passing::Boxed => self.unboxed(ty, values[0], check),
            Passing::Address => self.load(Place::on_stack(values[0]), ty),
        }
    }

    fn pass(&mut self, ty: Ty, passing: &Passing, val: &Val) -> Values {
        match (passing, val) {
            (Passing::Scalars(_), Val::Scalars(values)) => values.clone(),
            (Passing::Scalars(_), Val::Memory(_)) => {
                unreachable!("a callee never knows more of a type than its caller")
            }
            (Passing::Boxed, _) => std::iter::once(self.boxed(ty, val)).collect(),
            (Passing::Address, _) => std::iter::once(self.address_of(ty, val)).collect(),
        }
    }

    pub(super) fn emit_call(&mut self, callee: &Callee, call: Call) -> Val {
        let convention = &callee.convention;
        let out = (convention.result == Passing::Address)
            .then(|| call.destination.unwrap_or_else(|| self.temporary(call.result)));
        let (op, code) = match callee.target {
            Target::Direct(function) => (Op::Call(function), None),
            Target::Indirect(code) => (Op::CallIndirect, Some(code)),
        };
        let mut args: Vec<Value> = code.into_iter().chain(out.map(|out| out.base)).collect();
        for ((ty, val), passing) in call.arguments.iter().zip(&convention.params) {
            args.extend(self.pass(*ty, passing, val));
        }
        args.extend(&callee.hidden);
        let results = self.b.inst(op, &args, convention.results());
        match out {
            Some(out) => self.load(out, call.result),
            None => self.receive(call.result, &convention.result, &results, Check::Cast),
        }
    }

    /// Room in which the function's result can be built.
    pub(super) fn result_place(&self) -> Option<Place> {
        self.out.map(Place::on_stack)
    }

    pub(super) fn return_expr(&mut self, expr: ExprId) -> Ended {
        let val = self.expr_into(expr, self.result_place())?;
        self.return_val(self.result_ty, &val)
    }

    pub(super) fn return_val(&mut self, ty: Ty, val: &Val) -> Ended {
        let results = match self.result_place() {
            Some(out) => {
                self.store(out, ty, val, Write::Again);
                Values::new()
            }
            None => self.pass(ty, &self.result.clone(), val),
        };
        self.b.exit(Exit::Return(results));
        self.returns.push(self.b.current());
        Err(Diverged)
    }
}
