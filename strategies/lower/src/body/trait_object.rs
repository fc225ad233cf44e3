//! `dyn Trait`: an object with a vtable, its maker's hidden arguments, and the value that was cast.
//!
//! Invariant: where the cast's types are exact, the object holds no hidden arguments, so it is alike under every strategy.
//! Shared code makes that same object where its dictionary has the exact vtable.

use monobox_ir::{Region, Value};
use monobox_lang::reach::Use;
use monobox_lang::tree::{ExprId, ExprKind, Method};
use monobox_lang::types::{Head, Ty};

use super::passing::{Call, Incoming};
use super::{Ended, Lowering, Val, dyn_method};
use crate::lookup::{Callee, Target};

/// The word of the object that points to the vtable.
const VTABLE: usize = 1;

impl Lowering<'_, '_> {
    fn cast_operand(&self, cast: ExprId) -> Ty {
        let ExprKind::ToDyn(value) = self.body[cast].kind else { unreachable!("only a cast makes a `dyn`") };
        self.ty(value)
    }

    pub(super) fn trait_object(&mut self, cast: ExprId, val: Val) -> Value {
        let head = self.head(self.ty(cast));
        let words = match self.lookup.exact_vtable(&mut self.frame(), cast) {
            Some(vtable) => vec![vtable],
            None => {
                let vtable = self.cx.vtable(&self.owner, cast);
                let hidden =
                    if self.cx.exact_cast(&self.owner, cast).is_some() { &[][..] } else { &self.evidence.hidden };
                [&[self.b.address(vtable)], hidden].concat()
            }
        };
        let environment = self.environment(words.len(), vec![self.cast_operand(cast)]);
        self.new_environment(head, &environment, &words, &[val])
    }

    /// The code of one word of a vtable: it calls the method on the value that the object holds.
    pub(super) fn dyn_method_body(&mut self, cast: ExprId, index: u32, incoming: &Incoming) -> Ended {
        let object = incoming.values[0];
        match self.cx.exact_cast(&self.owner, cast) {
            Some(_) => self.end_prologue(),
            None => self.begin_with_environment(object, VTABLE + 1),
        }
        let method = dyn_method(self.cx, self.body, cast, index);
        let declared = &self.cx.program.traits[method.of].methods[method.index as usize];
        let types = &mut self.cx.keys.types;
        let params: Vec<Ty> = declared.params.iter().map(|&(_, ty)| types.substitute(ty, &method.args)).collect();
        self.result_ty = types.substitute(declared.result, &method.args);

        let mut arguments = self.receive_all(incoming, &params);
        let environment = self.environment(VTABLE + self.evidence.hidden.len(), vec![params[0]]);
        arguments[0].1 = self.captured(object, &environment, 0);
        self.forward(&Use::Method(method), &arguments)
    }

    pub(super) fn call_dyn(&mut self, method: &Method, call: Call) -> Val {
        let (ty, object) = &call.arguments[0];
        let Head::Dyn(of) = self.head(*ty) else { unreachable!("the receiver is a `dyn`") };
        let position = self
            .cx
            .program
            .object_methods(of)
            .position(|(bound, index)| (bound.id, index) == (method.of, method.index));
        let vtable = self.b.word(Region::Fixed, object.scalar(), VTABLE);
        let code = self.b.word(Region::Fixed, vtable, position.expect("the object has the method"));
        let keyed = self.env.keyed_method(&mut self.cx.keys.types, method);
        let convention = self.cx.keys.dyn_convention(&keyed);
        self.emit_call(&Callee { target: Target::Indirect(code), convention, hidden: Vec::new() }, call)
    }
}
