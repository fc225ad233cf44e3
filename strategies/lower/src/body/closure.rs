//! Function values. One is an object: its header, its entries, its maker's hidden arguments, and what it captured.
//!
//! Every holder sees the same object with the same entries, so storing and loading one never wraps it.

use monobox_ir::{Condition, FuncId, Op, Region, Symbol, Type, Value};
use monobox_lang::reach::Use;
use monobox_lang::tree::{ExprId, ExprKind, LocalId};
use monobox_lang::types::{Head, Ty, Tys};
use monobox_runtime::descriptor::{Descriptor, Kind};
use monobox_runtime::metadata::word;

use super::aggregate::Offsets;
use super::builder::word_access;
use super::memory::{Place, Write};
use super::passing::{Call, Callee, Incoming, Target};
use super::{Ended, Lowering, Val, hidden_count};
use crate::convention::Convention;
use crate::entity::{Code, Datum};
use crate::policy::Evidence;
use crate::tables::Need;

/// The word with the entry that takes values. It is null if the maker did not know their layouts.
const DIRECT_ENTRY: usize = 1;
/// The word with the entry that takes addresses, where a body may hold values by address.
pub const ADDRESS_ENTRY: usize = 2;

impl<'p> Lowering<'_, 'p> {
    fn has_address_entries(&self) -> bool {
        self.engine.evidence == Evidence::Tables
    }

    /// The word at which the maker's hidden arguments start.
    fn first_hidden_word(&self) -> usize {
        1 + if self.has_address_entries() { ADDRESS_ENTRY } else { DIRECT_ENTRY }
    }

    /// The offset at which the captures start.
    fn captures_start(&self) -> u64 {
        8 * (self.first_hidden_word() + self.hidden.len()) as u64
    }

    fn captures(&self, expr: ExprId) -> &'p [LocalId] {
        match &self.body.exprs[expr].kind {
            ExprKind::Closure(closure) => &closure.captures,
            _ => &[],
        }
    }

    fn capture_offsets(&mut self, captures: &[LocalId]) -> Offsets {
        let types: Vec<Ty> = captures.iter().map(|&local| self.body.locals[local].ty).collect();
        let keys = self.engine.keys.types.substitute_all(&types, &self.owner.args);
        if let Some(record) = self.engine.keys.record_of(&[keys.len() as u64], &keys, false) {
            return Offsets::Known(record);
        }
        let pattern = self.engine.datum(Datum::ClosurePattern { captures: types.len(), start: self.captures_start() });
        let arguments: Vec<_> = types.iter().map(|&ty| self.operand_for(Need::Metadata(ty))).collect();
        let metadata = self.instantiate(pattern, &arguments);
        Offsets::Late(self.operand_value(metadata))
    }

    fn capture_place(&mut self, object: Value, offsets: &Offsets, index: usize, ty: Ty) -> Place {
        let whole = Place::at(object, Region::Fixed, self.captures_start().into());
        let [refs, numbers] = self.field_offsets(offsets, index);
        let numbers = self.b.add_offsets(whole.start, numbers);
        self.place_of_parts(whole, refs, numbers, ty)
    }

    /// Whether the body knows the layouts of a function type's parameters and result.
    fn knows_signature(&mut self, function: Ty) -> bool {
        self.arguments(function).iter().all(|&ty| self.shape(ty).is_some())
    }

    fn entries(&mut self, expr: ExprId) -> Vec<Option<FuncId>> {
        let code = self.engine.code(Code::Closure(self.owner.clone(), expr));
        if !self.has_address_entries() {
            return vec![Some(code)];
        }
        let key = self.key(self.ty(expr));
        let convention = self.engine.keys.closure_convention(key);
        let takes_addresses = convention == Convention::by_address(convention.params.len());
        let by_address =
            if takes_addresses { code } else { self.engine.code(Code::AddressEntry(self.owner.clone(), expr)) };
        vec![self.knows_signature(self.ty(expr)).then_some(code), Some(by_address)]
    }

    /// For a closure, or for a function's name.
    pub(super) fn function_value(&mut self, expr: ExprId) -> Value {
        let (captures, entries) = (self.captures(expr), self.entries(expr));
        let offsets = self.capture_offsets(captures);
        let args = match &offsets {
            Offsets::Late(metadata) => [*metadata, self.lookup(*metadata, word::SIZE)],
            Offsets::Known(record) => {
                let descriptor = Descriptor::object(Kind::Closure, self.captures_start(), record.shape.layout);
                let header = self.engine.datum(Datum::Descriptor(descriptor));
                if captures.is_empty() && self.hidden.is_empty() {
                    return self.b.object(self.engine.datum(Datum::Closure(header, entries)));
                }
                [self.b.address(header), self.b.int(descriptor.size.into())]
            }
        };
        let object = self.b.value(Op::New { boxed: false }, &args, Type::Ref);
        let entries =
            entries.into_iter().map(|entry| entry.map_or(Op::Const(0), |code| Op::Address(Symbol::Func(code))));
        let entries: Vec<Value> = entries.map(|op| self.b.value(op, &[], Type::I64)).collect();
        for (index, &word) in entries.iter().chain(&self.hidden).enumerate() {
            self.b.effect(Op::Init(word_access(Region::Fixed, DIRECT_ENTRY + index)), &[word, object]);
        }
        for (index, &local) in captures.iter().enumerate() {
            let (ty, val) = (self.body.locals[local].ty, self.local(local));
            let place = self.capture_place(object, &offsets, index, ty);
            self.store(place, ty, &val, Write::First);
        }
        object
    }

    /// Starts one of a closure's entries, and gives its parameters' types.
    fn begin_closure(&mut self, expr: ExprId, object: Value) -> Vec<Ty> {
        let first = self.first_hidden_word();
        let words = first..first + hidden_count(self.engine, &self.owner);
        let hidden = words.map(|word| self.b.word(Region::Fixed, object, word)).collect();
        self.begin(hidden);
        let mut types = self.arguments(self.ty(expr)).to_vec();
        self.result_ty = types.pop().expect("a function type has a result");
        types
    }

    pub(super) fn closure_body(&mut self, expr: ExprId, incoming: &Incoming, object: Value) -> Ended {
        let params = self.begin_closure(expr, object);
        let arguments = self.receive_all(incoming, &params);
        let closure = match &self.body.exprs[expr].kind {
            ExprKind::Closure(closure) => closure,
            ExprKind::Function(instance) => return self.forward(&Use::Function((**instance).clone()), &arguments),
            _ => unreachable!("only these two make a function value"),
        };
        let offsets = self.capture_offsets(&closure.captures);
        for (index, &local) in closure.captures.iter().enumerate() {
            let ty = self.body.locals[local].ty;
            let place = self.capture_place(object, &offsets, index, ty);
            let val = self.load(place, ty);
            self.locals.insert(local, val);
        }
        for (&local, (_, val)) in closure.params.iter().zip(arguments) {
            self.bind(local, val);
        }
        self.return_expr(closure.body)
    }

    pub(super) fn address_entry(&mut self, expr: ExprId, incoming: &Incoming, object: Value) -> Ended {
        let params = self.begin_closure(expr, object);
        let arguments = self.receive_all(incoming, &params);
        let key = self.key(self.ty(expr));
        let callee = Callee {
            target: Target::Direct(self.engine.code(Code::Closure(self.owner.clone(), expr))),
            convention: self.engine.keys.closure_convention(key),
            hidden: vec![object],
        };
        self.tail_call(&callee, &arguments, self.result_ty)
    }

    pub(super) fn call_value(&mut self, ty: Ty, object: Value, call: Call) -> Val {
        let (code, convention) = if self.knows_signature(ty) {
            let key = self.key(ty);
            (self.direct_entry(key, object), self.engine.keys.closure_convention(key))
        } else {
            (self.b.word(Region::Fixed, object, ADDRESS_ENTRY), Convention::by_address(call.arguments.len()))
        };
        self.emit_call(&Callee { target: Target::Indirect(code), convention, hidden: vec![object] }, call)
    }

    fn direct_entry(&mut self, key: Ty, object: Value) -> Value {
        let own = self.b.word(Region::Fixed, object, DIRECT_ENTRY);
        if !self.has_address_entries() {
            return own;
        }
        let shapes: Tys = self.arguments(key).iter().map(|&ty| self.engine.keys.shape_hole(ty)).collect();
        let stand_in = Code::AddressCall(self.engine.keys.types.intern(Head::Fn, shapes));
        let stand_in = self.b.value(Op::Address(Symbol::Func(self.engine.code(stand_in))), &[], Type::I64);
        let has_own = self.b.test(Condition::Ne, own);
        self.b.value(Op::Select, &[has_own, own, stand_in], Type::I64)
    }
}
