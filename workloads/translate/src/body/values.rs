//! Expressions in a position that needs their value.

use itertools::Itertools;
use monobox_lang::deep;
use monobox_lang::tree::{
    BinaryOp, Builtin, Closure, ExprId, ExprKind, FnOrigin, Instance, Method, NumberMethod, TraitOrigin,
};
use monobox_lang::types::{Head, Ty};

use super::control::Sink;
use super::{Effects, Value, Writer, read};
use crate::code::Code;
use crate::dialect::{Dialect, Lambda, Variable, is_plain_divisor};

impl<D: Dialect> Writer<'_, D> {
    pub(super) fn value(&mut self, id: ExprId) -> Option<Value> {
        deep(|| self.value_here(id))
    }

    fn value_here(&mut self, id: ExprId) -> Option<Value> {
        let (cx, dialect, ty) = (self.cx, self.dialect, self.ty(id));
        Some(match &self.body.exprs[id].kind {
            &ExprKind::Literal(bits) => {
                Value::leaf(Code { literal: Some(bits), ..dialect.literal(cx.prim(ty), bits) }, ty, Effects::NONE)
            }
            ExprKind::Str(text) => Value::leaf(dialect.text(text), ty, Effects::NONE),
            ExprKind::Unit => self.unit(ty),
            ExprKind::Local(_) | ExprKind::Static(..) | ExprKind::Field(..) | ExprKind::Index(..) => {
                let locators = self.operands(self.locators(id))?;
                self.load(id, &locators)
            }
            ExprKind::Function(_) | ExprKind::Closure(_) => {
                let temporary = self.temporary(ty);
                self.function_value(id, temporary.clone());
                read(&temporary)
            }
            ExprKind::Call(callee, args) => {
                let args = self.operands(args.iter().copied())?;
                self.call(callee, &args, ty)
            }
            ExprKind::CallTrait(method, args) | ExprKind::CallDyn(method, args) => {
                let args = self.operands(args.iter().copied())?;
                self.call_trait(method, &args, ty)
            }
            ExprKind::CallValue(callee, args) => {
                let parts = self.operands([callee].into_iter().chain(args).copied())?;
                let args = parts[1..].iter().map(|arg| dialect.boxed(arg.code.clone(), arg.ty)).collect_vec();
                let call = self.called(dialect.call_value(&parts[0].code, &args), ty, &parts, false);
                self.unboxed(call)
            }
            ExprKind::Builtin(builtin, args) => {
                let args = self.operands(args.iter().copied())?;
                self.builtin(*builtin, &args, ty)?
            }
            ExprKind::Construct { variant, fields } => self.construct(ty, *variant, fields)?,
            &ExprKind::Unary(op, operand) => {
                let operand = self.shallow_value(operand)?;
                Value::of(dialect.unary(op, cx.prim(ty), &operand.code), ty, Effects::NONE, [&operand])
            }
            &ExprKind::Binary(op, left, right) => {
                let pair = self.operands([left, right])?;
                self.binary(op, ty, &pair)
            }
            &ExprKind::Cast(operand) => match self.shallow_value(operand)? {
                operand if operand.ty == ty => operand,
                operand => Value::of(
                    dialect.cast(cx.prim(operand.ty), cx.prim(ty), &operand.code),
                    ty,
                    Effects::NONE,
                    [&operand],
                ),
            },
            &ExprKind::ToDyn(operand) => match self.shallow_value(operand)? {
                operand if operand.ty == ty => operand,
                operand => {
                    Value::of(dialect.make_dyn(operand.ty, ty, operand.code.clone()), ty, Effects::NONE, [&operand])
                }
            },
            &ExprKind::And(left, right) => self.short_circuit(left, right, true)?,
            &ExprKind::Or(left, right) => self.short_circuit(left, right, false)?,
            _ => self.control_value(id)?,
        })
    }

    pub(super) fn binary(&self, op: BinaryOp, ty: Ty, pair: &[Value]) -> Value {
        let (head, left, right) = (self.cx.head(pair[0].ty), &pair[0].code, &pair[1].code);
        let may_fail = matches!(op, BinaryOp::Div | BinaryOp::Rem)
            && matches!(head, Head::Prim(prim) if prim.is_integer() && !is_plain_divisor(prim, right));
        let effects = if may_fail { Effects::CHECKS_DIVISOR } else { Effects::NONE };
        Value::of(self.dialect.binary(op, head, left, right), ty, effects, pair)
    }

    fn call(&mut self, callee: &Instance, args: &[Value], ty: Ty) -> Value {
        let function = &self.cx.program.functions[callee.function];
        if function.origin == FnOrigin::Conversion
            && let Some(code) = self.dialect.number_cast(args[0].ty, ty, &args[0].code)
        {
            return Value::of(code, ty, Effects::NONE, args);
        }
        let code = self.dialect.call(callee, &self.arguments(args, function.params.iter().copied()));
        let call = self.called(code, ty, args, self.cx.is_void(callee.function));
        self.leaving(call, function.result)
    }

    fn call_trait(&mut self, method: &Method, args: &[Value], ty: Ty) -> Value {
        if let Some(value) = self.number_operation(method, args, ty) {
            return value;
        }
        let (head, signature) = (self.cx.head(method.self_ty()), self.cx.method(method.of, method.index));
        let is_looked_up = head == Head::Fn || matches!(head, Head::Dyn(_)) && signature.in_object;
        if let Some(callee) = self.cx.callee(method, self.generics).filter(|_| !is_looked_up) {
            return self.call(&callee, args, ty);
        }
        let codes = self.arguments(args, signature.params.iter().map(|&(_, ty)| ty));
        let code = match head {
            Head::Fn => self.dialect.call_value(&codes[0], &codes[1..]),
            Head::Dyn(_) => self.dialect.call_dyn(method, &codes),
            _ => self.dialect.call_bound(method, &codes),
        };
        let call = self.called(code, ty, args, self.cx.is_unit(signature.result));
        self.leaving(call, signature.result)
    }

    /// A method of `Number`, where the language has an operator or a cast for it.
    fn number_operation(&self, method: &Method, args: &[Value], ty: Ty) -> Option<Value> {
        if self.cx.program.traits[method.of].origin != TraitOrigin::Number {
            return None;
        }
        let (operation, codes) = (NumberMethod::ALL[method.index as usize], args.iter().map(|arg| arg.code.clone()));
        let code = match operation {
            NumberMethod::To(_) | NumberMethod::From(_) => self.dialect.number_cast(args[0].ty, ty, &args[0].code)?,
            NumberMethod::IsFloat | NumberMethod::IsSigned => return None,
            _ => self.dialect.number_operator(operation, method.self_ty(), &codes.collect_vec())?,
        };
        let divides = operation == NumberMethod::Binary(BinaryOp::Div);
        Some(Value::of(code, ty, if divides { Effects::CHECKS_DIVISOR } else { Effects::NONE }, args))
    }

    fn arguments(&self, args: &[Value], declared: impl Iterator<Item = Ty>) -> Vec<Code> {
        args.iter().zip(declared).map(|(arg, declared)| self.entering(arg, declared)).collect()
    }

    /// A call that returns nothing is no expression, so it is written at once.
    fn called(&mut self, code: Code, ty: Ty, args: &[Value], is_void: bool) -> Value {
        let call = Value { is_call: true, ..Value::of(code, ty, Effects::ACTS, args) };
        if !is_void {
            return call;
        }
        self.discard(&call);
        self.unit(ty)
    }

    fn builtin(&mut self, builtin: Builtin, args: &[Value], ty: Ty) -> Option<Value> {
        let mut codes = args.iter().map(|arg| arg.code.clone()).collect_vec();
        if builtin == Builtin::ArrayFilled {
            codes[1] = self.dialect.boxed(args[1].code.clone(), args[1].ty);
        }
        let makes_array = matches!(builtin, Builtin::ArrayFilled | Builtin::ArrayEmpty | Builtin::Repeat);
        let code = self.dialect.builtin(builtin, if makes_array { ty } else { args[0].ty }, &codes);
        Some(match builtin {
            Builtin::Panic => {
                self.called(code, ty, args, true);
                return None;
            }
            Builtin::Print => self.called(code, ty, args, true),
            Builtin::Opaque | Builtin::ArrayFilled | Builtin::Repeat => self.called(code, ty, args, false),
            Builtin::Slice => Value::of(code, ty, Effects::CHECKS_INDEX | Effects::READS_MEMORY, args),
            _ => Value::of(code, ty, Effects::NONE, args),
        })
    }

    fn construct(&mut self, ty: Ty, variant: u32, fields: &[(u32, ExprId)]) -> Option<Value> {
        let operands = fields.iter().map(|&(_, value)| self.operand(value)).collect();
        let written = self.sequence(operands, D::ORDERS_OPERANDS && fields.is_sorted())?;
        let by_position = fields.iter().zip(written).sorted_by_key(|((position, _), _)| *position);
        let values = by_position.map(|(_, value)| value).collect_vec();
        let declared = self.cx.fields(ty, variant).iter().map(|field| field.ty);
        let code = self.dialect.construct(ty, variant, &self.arguments(&values, declared));
        Some(Value::of(code, ty, Effects::NONE, &values))
    }

    /// Declares `variable` as a closure, or as one that calls a named function.
    pub(super) fn function_value(&mut self, id: ExprId, variable: Variable) {
        match &self.body.exprs[id].kind {
            ExprKind::Closure(closure) => self.closure(closure, variable),
            ExprKind::Function(callee) => {
                let types = self.cx.args(variable.ty);
                let (&result, params) = types.split_last().expect("a function type has a result");
                let params = params.iter().map(|&ty| self.variable("arg", ty)).collect_vec();
                let args = params.iter().map(read).collect_vec();
                self.lambda(variable, params, Vec::new(), |writer, sink| {
                    let call = writer.call(callee, &args, result);
                    writer.send(&call, sink);
                });
            }
            _ => unreachable!("only these make a function value"),
        }
    }

    fn closure(&mut self, closure: &Closure, variable: Variable) {
        // Java captures only what is never assigned to.
        let mut renamed = Vec::new();
        for &id in &closure.captures {
            if self.body.locals[id].mutable || self.assigned.contains(&id) {
                let value = self.local(id);
                let copy = self.variable(&format!("{}_now", self.body.locals[id].name), value.ty);
                self.define(&copy, &value);
                renamed.extend(self.names.insert(id, copy.name).map(|outer| (id, outer)));
            }
        }
        let captures = closure.captures.iter().map(|id| self.names[id].clone()).collect();
        let params = closure.params.iter().map(|&id| self.bind(id)).collect();
        self.lambda(variable, params, captures, |writer, sink| {
            writer.deliver(closure.body, sink);
        });
        self.names.extend(renamed);
    }

    /// A function type is generic, so its values take and return boxes.
    fn lambda(
        &mut self,
        variable: Variable,
        mut params: Vec<Variable>,
        captures: Vec<String>,
        write: impl FnOnce(&mut Self, &Sink),
    ) {
        let sink = Sink::Return { boxed: true };
        let outer = std::mem::replace(&mut self.result, sink.clone());
        let (body, ()) = self.apart(|writer| {
            for param in params.iter_mut().filter(|param| writer.dialect.needs_box(param.ty)) {
                let boxed = writer.variable(&format!("{}_box", param.name), param.ty);
                writer.define(param, &writer.unboxed(read(&boxed)));
                *param = boxed;
            }
            write(writer, &sink);
        });
        self.result = outer;
        let result = *self.cx.args(variable.ty).last().expect("a function type has a result");
        self.out
            .push(self.dialect.lambda(Lambda { variable, params, captures, result, body: body.lines }), Effects::NONE);
    }
}
