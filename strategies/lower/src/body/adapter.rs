//! Code that has no source: it takes arguments in one convention and calls a body in another.

use monobox_ir::{BinaryOp, Condition, Exit, Function, Op, RuntimeCall, Value, Values};
use monobox_lang::reach::Use;
use monobox_lang::tree::Instance;
use monobox_lang::types::{Head, Ty};

use super::boxing::Check;
use super::builder::Builder;
use super::passing::{Call, Callee, Incoming};
use super::{Diverged, Ended, Lowering, Val, hidden_count};
use crate::engine::Engine;
use crate::entity::Datum;

impl Lowering<'_, '_> {
    /// Returns what a call gives.
    pub(super) fn tail_call(&mut self, callee: &Callee, arguments: &[(Ty, Val)], result: Ty) -> Ended {
        let val = self.emit_call(callee, Call { arguments, result, destination: self.result_place() });
        self.return_val(result, &val)
    }

    pub(super) fn forward(&mut self, used: &Use, arguments: &[(Ty, Val)]) -> Ended {
        let val = self.call(used, &[], Call { arguments, result: self.result_ty, destination: self.result_place() })?;
        self.return_val(self.result_ty, &val)
    }

    /// A table holds its impl's hidden arguments after its methods.
    pub(super) fn bridge(&mut self, incoming: &Incoming, table: Option<Value>) -> Ended {
        let program = self.engine.program;
        let function = &program.functions[self.owner.function];
        let first = program.impls[function.owner.expect("a method has an impl")].functions.len();
        let words =
            table.into_iter().flat_map(|table| (0..hidden_count(self.engine, &self.owner)).map(move |i| (table, i)));
        let words: Vec<_> = words.collect();
        let hidden = words.into_iter().map(|(table, index)| self.lookup(table, first + index)).collect();
        self.begin(hidden);
        // The receiver's header is what led here.
        let arguments = self.receive_checking(incoming, &function.params, Check::Proved);
        let own = Instance { function: self.owner.function, args: self.open_arguments() };
        self.forward(&Use::Function(own), &arguments)
    }

    pub(super) fn thunk(&mut self, incoming: &Incoming) -> Ended {
        self.begin(Vec::new());
        self.forward_to_exact(self.owner.clone(), incoming)
    }

    fn forward_to_exact(&mut self, exact: Instance, incoming: &Incoming) -> Ended {
        let function = &self.engine.program.functions[exact.function];
        let params = self.engine.keys.types.substitute_all(&function.params, &exact.args);
        let result = self.engine.keys.types.substitute(function.result, &exact.args);
        let arguments = self.receive_all(incoming, &params);
        let callee = self.direct_callee(exact, Vec::new());
        self.tail_call(&callee, &arguments, result)
    }

    /// Lets a caller that does not know its types reach the exact bodies that there are.
    pub(super) fn jump_to_specializations(&mut self, incoming: &Incoming, hidden: &[Value]) {
        if hidden.is_empty() {
            return;
        }
        let mut tested = rustc_hash::FxHashSet::default();
        for args in self.engine.policy.specialized(self.owner.function).to_vec() {
            let needs = self.engine.needs(&self.owner, &args);
            let constants: Vec<_> = needs.into_iter().map(|need| self.engine.constant_evidence(need)).collect();
            if !tested.insert(constants.clone()) {
                continue;
            }
            self.engine.tested_evidence.extend(&constants);
            let tests = hidden.iter().zip(constants).map(|(&actual, constant)| {
                let expected = self.b.address(constant);
                self.b.compare(Condition::Eq, actual, expected)
            });
            let tests: Vec<Value> = tests.collect();
            let matches = tests.into_iter().reduce(|all, test| self.b.binary(BinaryOp::And, all, test));
            let others = self.b.branch(matches.expect("the body has hidden arguments"));
            let Err(Diverged) = self.forward_to_exact(Instance { function: self.owner.function, args }, incoming);
            self.b.switch_to(others);
        }
    }
}

/// What must happen before the program starts.
pub(super) fn setup(engine: &mut Engine, mut b: Builder) -> Function {
    for prim in engine.cached_primitives().to_vec() {
        let cache = engine.box_cache(prim).expect("the primitive is cached");
        let ty = engine.keys.types.leaf(Head::Prim(prim));
        let (low, count) = (i64::from(cache.low) as u64, cache.count.into());
        let args = [b.address(cache.table), b.address(engine.header(ty)), b.int(low), b.int(count)];
        b.effect(Op::Runtime(RuntimeCall::FillBoxCache), &args);
    }
    let seeds = engine.seeds(engine.tested_evidence.iter().copied());
    if !seeds.is_empty() {
        let list = b.address(engine.datum(Datum::Seeds(seeds)));
        b.effect(Op::Runtime(RuntimeCall::SeedInstances), &[list]);
    }
    b.exit(Exit::Return(Values::new()));
    b.finish()
}
