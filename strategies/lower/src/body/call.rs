//! Finds the code that a call of a named function or a method runs, and its hidden arguments.

use monobox_ir::{Access, Condition, Exit, Op, Region, Symbol, Type, Value};
use monobox_lang::reach::Use;
use monobox_lang::tree::Instance;
use monobox_lang::types::{Head, Ty};

use super::passing::{Call, Callee, Target};
use super::{Diverged, Lowered, Lowering};
use crate::convention::Convention;
use crate::entity::{Code, Datum};
use crate::flow::Selector;
use crate::header::MAX_GUARDED;
use crate::keys::Hole;
use crate::policy::Evidence;
use crate::tables::Need;

impl Lowering<'_, '_> {
    /// `trait_arguments` are those of the trait, for a method.
    pub(super) fn call(&mut self, used: &Use, trait_arguments: &[Ty], call: Call) -> Lowered {
        let slot = self.dictionary_slot(used);
        if let Some(slot) = slot.filter(|slot| slot.has_code) {
            // Types of one shape are passed alike, so the caller's view of them is the callee's too.
            let params = call.arguments.iter().map(|&(ty, _)| ty);
            let convention = self.engine.keys.convention(params, call.result, &self.owner.args);
            let hidden = vec![self.dictionary_word(slot.word)];
            let target = Target::Indirect(self.dictionary_word(slot.word + 1));
            return Ok(self.emit_call(&Callee { target, convention, hidden }, call));
        }
        let keyed = used.substitute(&mut self.engine.keys.types, &self.owner.args);
        let Some(instance) = keyed.callee(self.engine.program, &mut self.engine.keys.types, &[]) else {
            let Use::Method(method) = used else { unreachable!("a function is its own callee") };
            return self.dispatch((method.of, method.index), method.self_ty(), trait_arguments, call);
        };
        let body = self.engine.body_of(&instance);
        let hidden = match self.engine.evidence {
            _ if !self.engine.keys.has_holes(&body.args) => Vec::new(),
            Evidence::None | Evidence::Header { .. } => Vec::new(),
            Evidence::Tables => self.tables_for(used, &body),
            Evidence::Dictionary { .. } => vec![match slot {
                Some(slot) => self.dictionary_word(slot.word),
                None => self.b.address(self.engine.datum(Datum::Dictionary(instance))),
            }],
        };
        let is_replaceable = self.engine.is_replaceable(body.function);
        let mut callee = self.direct_callee(body, hidden);
        if let (Evidence::Dictionary { .. }, &[dictionary], true) =
            (self.engine.evidence, &callee.hidden[..], is_replaceable)
        {
            callee.target = Target::Indirect(self.lookup(dictionary, 0));
        }
        Ok(self.emit_call(&callee, call))
    }

    pub(super) fn direct_callee(&mut self, body: Instance, hidden: Vec<Value>) -> Callee {
        let convention = self.engine.keys.body_convention(body.function, &body.args);
        Callee { target: Target::Direct(self.engine.code(Code::Body(body))), convention, hidden }
    }

    fn tables_for(&mut self, used: &Use, body: &Instance) -> Vec<Value> {
        let arguments = self.open_arguments();
        let open = used.substitute(&mut self.engine.keys.types, &arguments);
        let instance =
            open.callee(self.engine.program, &mut self.engine.keys.types, &[]).expect("its key had a callee");
        self.engine.needs(body, &instance.args).into_iter().map(|need| self.evidence(need)).collect()
    }

    /// Calls a method on a parameter that the body has a hole for.
    fn dispatch(&mut self, selector: Selector, receiver: Ty, trait_arguments: &[Ty], call: Call) -> Lowered {
        let (of, method) = selector;
        let key = self.key(receiver);
        let (Some(hole), Head::Param(param)) = (self.engine.keys.as_hole(key).cloned(), self.head(receiver)) else {
            // A table can have a bridge for a type that does not meet its impl's bounds. Nothing calls that.
            self.b.exit(Exit::Unreachable);
            return Err(Diverged);
        };
        let arguments = self.engine.keys.types.substitute_all(trait_arguments, &self.owner.args);
        let convention = self.engine.keys.method_convention(of, method, hole, &arguments);
        let Evidence::Header { guarded } = self.engine.evidence else {
            let table = self.evidence(Need::Table(of, receiver));
            let target = Target::Indirect(self.lookup(table, method as usize));
            return Ok(self.emit_call(&Callee { target, convention, hidden: vec![table] }, call));
        };
        let header = self.b.word(Region::Fixed, call.arguments[0].1.scalar(), 0);
        if self.engine.is_open() {
            let slot = self.b.address(self.engine.datum(Datum::MethodSlot(of, method)));
            let args = [header, self.b.word(Region::Fixed, slot, 0)];
            let code = self.b.value(Op::Load(Access { region: Region::Fixed, offset: 0, scale: 8 }), &args, Type::I64);
            return Ok(self.emit_call(&Callee { target: Target::Indirect(code), convention, hidden: Vec::new() }, call));
        }
        let heads: Vec<Head> =
            self.engine.flow().receivers(self.owner.function, param, of).take(MAX_GUARDED + 1).collect();
        if heads.is_empty() || guarded && heads.len() <= MAX_GUARDED {
            return self.guarded_call(selector, header, &heads, convention, call);
        }
        let target = Target::Indirect(self.b.word(Region::Fixed, header, self.engine.method_slots().word(selector)));
        Ok(self.emit_call(&Callee { target, convention, hidden: Vec::new() }, call))
    }

    /// The last type needs no test, since no other can reach the call.
    fn guarded_call(
        &mut self,
        selector: Selector,
        header: Value,
        heads: &[Head],
        convention: Convention,
        call: Call,
    ) -> Lowered {
        let mut join = self.join(&[], call.result, call.destination);
        let call = Call { destination: join.destination(), ..call };
        for (index, &head) in heads.iter().enumerate() {
            let owner = self.engine.program.impl_of(selector.0, head).expect("a receiver implements the trait");
            let holes = self.engine.keys.holes(Hole::Boxed, self.engine.program.impls[owner].generics.len());
            let receiver = self.engine.keys.types.intern(head, holes);
            let others = (index + 1 < heads.len()).then(|| {
                let expected = self.b.address(self.engine.header(receiver));
                let matches = self.b.compare(Condition::Eq, header, expected);
                self.b.branch(matches)
            });
            if heads.len() > 1 {
                // The header has shown what the parameter is, which every argument's type may mention.
                call.arguments.iter().for_each(|(ty, val)| self.guard(*ty, val));
            }
            let Symbol::Func(bridge) = self.engine.bridge(selector, receiver) else { unreachable!("a bridge is code") };
            let callee = Callee { target: Target::Direct(bridge), convention: convention.clone(), hidden: Vec::new() };
            let val = self.emit_call(&callee, call);
            self.arrive(&mut join, Ok(val));
            if let Some(others) = others {
                self.b.switch_to(others);
            }
        }
        self.resume(join)
    }
}
