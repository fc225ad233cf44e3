//! Calls a named function or a method, by the route that the lookup finds.

use monobox_ir::{Exit, Op, Type, Value};
use monobox_lang::reach::Use;

use super::passing::Call;
use super::{Diverged, Lowered, Lowering, Val};
use crate::lookup::{Callee, Route, Target};

impl Lowering<'_, '_> {
    pub(super) fn call(&mut self, used: &Use, call: Call) -> Lowered {
        let receiver = match call.arguments.first() {
            Some((_, Val::Scalars(values))) if values.len() == 1 => Some(values[0]),
            _ => None,
        };
        match self.lookup.route(&mut self.frame(), used, receiver) {
            Route::To(callee) => {
                let target = self.as_the_optimizer_may_see(callee.target);
                Ok(self.emit_call(&Callee { target, ..callee }, call))
            }
            Route::Either(condition, callees) => self.call_either(condition, callees, call),
            Route::Nowhere => {
                self.b.exit(Exit::Unreachable);
                Err(Diverged)
            }
        }
    }

    fn as_the_optimizer_may_see(&mut self, target: Target) -> Target {
        match target {
            Target::Indirect(code) if !self.cx.design.devirtualizes => {
                Target::Indirect(self.b.value(Op::Opaque, &[code], Type::I64))
            }
            _ => target,
        }
    }

    fn call_either(&mut self, condition: Value, callees: [Callee; 2], call: Call) -> Lowered {
        let mut join = self.join(&[], call.result, call.destination);
        let call = Call { destination: join.destination(), ..call };
        let otherwise = self.b.branch(condition);
        for (block, callee) in [self.b.current(), otherwise].into_iter().zip(callees) {
            self.b.switch_to(block);
            // The test has shown what the parameter is, which every argument's type may mention.
            call.arguments.iter().for_each(|(ty, val)| self.guard(*ty, val));
            let val = self.emit_call(&callee, call);
            self.arrive(&mut join, Ok(val));
        }
        self.resume(join)
    }
}
