//! Code that has no source: it takes arguments in one convention and calls a body in another.

use monobox_ir::{Exit, Function, Op, Region, RuntimeCall, Value, Values};
use monobox_lang::reach::Use;
use monobox_lang::tree::Instance;
use monobox_lang::types::{Head, Ty};

use super::boxing::Check;
use super::closure::ADDRESS_ENTRY;
use super::memory::{Place, Write};
use super::passing::{Call, Incoming};
use super::{Ended, Lowering, Val};
use crate::context::{Builder, Context};
use crate::lookup::Callee;
use crate::repr::{Convention, Passing};
use crate::space::LookupKind;

impl Lowering<'_, '_> {
    /// Returns what a call gives.
    pub(super) fn tail_call(&mut self, callee: &Callee, arguments: &[(Ty, Val)], result: Ty) -> Ended {
        let val = self.emit_call(callee, Call { arguments, result, destination: self.result_place() });
        self.return_val(result, &val)
    }

    pub(super) fn forward(&mut self, used: &Use, arguments: &[(Ty, Val)]) -> Ended {
        let val = self.call(used, Call { arguments, result: self.result_ty, destination: self.result_place() })?;
        self.return_val(self.result_ty, &val)
    }

    pub(super) fn bridge(&mut self, incoming: &Incoming, hidden: Vec<Value>) -> Ended {
        let function = &self.cx.program.functions[self.owner.function];
        // A receiver's header may be what led here.
        let is_proved = function.has_self && self.cx.design.point.lookup == LookupKind::Header;
        let first = if is_proved { Check::Proved } else { Check::Cast };
        // Receiving needs no evidence: what is not boxed is either in registers or stays where it is.
        let arguments = self.receive_checking(incoming, &function.params, first);
        let stored = arguments.first().map_or_else(Vec::new, |(ty, receiver)| self.stored_words(*ty, receiver));
        self.evidence.hidden = hidden;
        let callee = self.lookup.enter_bridge(&mut self.frame(), &stored);
        self.end_prologue();
        self.tail_call(&callee, &arguments, self.result_ty)
    }

    pub(super) fn thunk(&mut self, incoming: &Incoming) -> Ended {
        self.end_prologue();
        self.forward_to_exact(self.owner.clone(), incoming)
    }

    fn forward_to_exact(&mut self, exact: Instance, incoming: &Incoming) -> Ended {
        let function = &self.cx.program.functions[exact.function];
        let params = self.cx.keys.types.substitute_all(&function.params, &exact.args);
        let result = self.cx.keys.types.substitute(function.result, &exact.args);
        let arguments = self.receive_all(incoming, &params);
        let callee = Callee::direct(self.cx, exact, Vec::new());
        self.tail_call(&callee, &arguments, result)
    }
}

/// Stands in for the direct entry of a closure that has none: it passes everything through memory.
pub(super) fn address_call(convention: &Convention, mut b: Builder) -> Function {
    let mut params = b.params(Function::ENTRY).into_iter();
    let closure = params.next_back().expect("a closure is its own last argument");
    let mut args = vec![b.word(Region::Fixed, closure, ADDRESS_ENTRY)];
    for (index, passing) in std::iter::once(&convention.result).chain(&convention.params).enumerate() {
        let Passing::Scalars(shape) = passing else {
            args.extend(params.next());
            continue;
        };
        let place = Place::on_stack(b.slot(shape.layout.size(), shape.layout.refs));
        args.push(place.base);
        if index > 0 {
            for (scalar, value) in shape.scalars.iter().zip(params.by_ref()) {
                b.store_at(place, scalar.offset.into(), value, Write::Again);
            }
        }
    }
    args.push(closure);
    b.effect(Op::CallIndirect, &args);
    let results = match &convention.result {
        Passing::Scalars(shape) => shape.scalars.as_slice(),
        _ => &[],
    };
    let results = results.iter().map(|scalar| b.load_at(Place::on_stack(args[1]), scalar.offset.into(), scalar.ty));
    let exit = Exit::Return(results.collect());
    b.exit(exit);
    b.finish()
}

/// What must happen before the program starts.
pub(super) fn setup(cx: &mut Context, mut b: Builder) -> Function {
    for prim in cx.cached_primitives().iter().copied() {
        let cache = cx.box_cache(prim).expect("the primitive is cached");
        let ty = cx.keys.types.leaf(Head::Prim(prim));
        let (low, count) = (i64::from(cache.low) as u64, cache.count.into());
        let args = [b.address(cache.table), b.address(cx.header(ty)), b.int(low), b.int(count)];
        b.effect(Op::Runtime(RuntimeCall::FillBoxCache), &args);
    }
    b.exit(Exit::Return(Values::new()));
    b.finish()
}
