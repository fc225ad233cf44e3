//! Function values. One is an object: its header, its entries, its maker's hidden arguments, the layouts in its
//! signature that the maker does not know, and what it captured.
//!
//! Every holder sees the same object with the same entries, so storing and loading one never wraps it.

use monobox_ir::{Condition, FuncId, Op, Region, Symbol, Type, Value};
use monobox_lang::reach::Use;
use monobox_lang::tree::{ExprId, ExprKind, LocalId};
use monobox_lang::types::{Head, Ty, Tys};

use super::environment::Environment;
use super::passing::{Call, Incoming};
use super::{Ended, Lowering, Val};
use crate::context::{Code, Datum};
use crate::lookup::{Callee, Need, Target};
use crate::repr::Convention;

/// The word with the entry that takes values. It is null if the maker did not know their layouts.
const DIRECT_ENTRY: usize = 1;
/// The word with the entry that takes addresses, where a body may hold values by address.
pub const ADDRESS_ENTRY: usize = 2;

impl<'p> Lowering<'_, 'p> {
    fn has_address_entries(&self) -> bool {
        self.cx.design.point.holds_by_address()
    }

    /// The maker's hidden arguments follow it.
    fn last_entry(&self) -> usize {
        if self.has_address_entries() { ADDRESS_ENTRY } else { DIRECT_ENTRY }
    }

    fn captures(&self, expr: ExprId) -> &'p [LocalId] {
        match &self.body.exprs[expr].kind {
            ExprKind::Closure(closure) => &closure.captures,
            _ => &[],
        }
    }

    fn closure_layouts(&mut self, expr: ExprId) -> Vec<Need> {
        let signature = self.arguments(self.ty(expr));
        self.lookup.closure_layouts(self.cx, &self.owner, &signature)
    }

    fn closure_environment(&mut self, expr: ExprId) -> Environment {
        let types = self.captures(expr).iter().map(|&local| self.body.locals[local].ty).collect();
        let words = self.last_entry() + self.evidence.hidden.len() + self.closure_layouts(expr).len();
        self.environment(words, types)
    }

    /// Whether the body knows the layouts of a function type's parameters and result.
    fn knows_signature(&mut self, function: Ty) -> bool {
        self.arguments(function).iter().all(|&ty| self.shape(ty).is_some())
    }

    fn entries(&mut self, expr: ExprId) -> Vec<Option<FuncId>> {
        let code = self.cx.code(Code::Closure(self.owner.clone(), expr));
        if !self.has_address_entries() {
            return vec![Some(code)];
        }
        let key = self.key(self.ty(expr));
        let convention = self.cx.keys.closure_convention(key);
        let takes_addresses = convention == Convention::by_address(convention.params.len());
        let by_address =
            if takes_addresses { code } else { self.cx.code(Code::AddressEntry(self.owner.clone(), expr)) };
        vec![self.knows_signature(self.ty(expr)).then_some(code), Some(by_address)]
    }

    /// For a closure, or for a function's name.
    pub(super) fn function_value(&mut self, expr: ExprId) -> Value {
        let (captures, entries) = (self.captures(expr), self.entries(expr));
        let environment = self.closure_environment(expr);
        if captures.is_empty() && self.evidence.hidden.is_empty() {
            let (header, _) = self.known_header(Head::Fn, &environment).expect("it holds nothing");
            return self.b.object(self.cx.datum(Datum::Closure(header, entries)));
        }
        let entries =
            entries.into_iter().map(|entry| entry.map_or(Op::Const(0), |code| Op::Address(Symbol::Func(code))));
        let mut words: Vec<Value> = entries.map(|op| self.b.value(op, &[], Type::I64)).collect();
        words.extend(&self.evidence.hidden);
        words.extend(self.closure_layouts(expr).into_iter().map(|need| self.evidence_for(need)));
        let captures: Vec<Val> = captures.iter().map(|&local| self.local(local)).collect();
        self.new_environment(Head::Fn, &environment, &words, &captures)
    }

    /// Starts one of a closure's entries, and gives its parameters' types.
    fn begin_closure(&mut self, expr: ExprId, object: Value) -> Vec<Ty> {
        let first = self.last_entry() + 1;
        self.begin_with_environment(object, first);
        let layouts = self.closure_layouts(expr).into_iter().zip(first + self.evidence.hidden.len()..);
        self.in_prologue(|this| {
            let values: Vec<_> = layouts.map(|(need, word)| (need, this.b.word(Region::Fixed, object, word))).collect();
            this.frame().learn(values);
        });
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
        let environment = self.closure_environment(expr);
        for (index, &local) in closure.captures.iter().enumerate() {
            let val = self.captured(object, &environment, index);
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
            target: Target::Direct(self.cx.code(Code::Closure(self.owner.clone(), expr))),
            convention: self.cx.keys.closure_convention(key),
            hidden: vec![object],
        };
        self.tail_call(&callee, &arguments, self.result_ty)
    }

    pub(super) fn call_value(&mut self, ty: Ty, object: Value, call: Call) -> Val {
        let (code, convention) = if self.knows_signature(ty) {
            let key = self.key(ty);
            (self.direct_entry(key, object), self.cx.keys.closure_convention(key))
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
        let shapes: Tys = self.arguments(key).iter().map(|&ty| self.cx.keys.shape_hole(ty)).collect();
        let stand_in = Code::AddressCall(self.cx.keys.types.intern(Head::Fn, shapes));
        let stand_in = self.b.value(Op::Address(Symbol::Func(self.cx.code(stand_in))), &[], Type::I64);
        let has_own = self.b.test(Condition::Ne, own);
        self.b.value(Op::Select, &[has_own, own, stand_in], Type::I64)
    }
}
