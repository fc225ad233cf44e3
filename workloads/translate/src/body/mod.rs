//! A function's body as statements and plain expressions, for any language.
//!
//! In Gen everything is an expression, and operands run from left to right. Here whatever needs a statement is
//! moved in front of the expression that holds it, and an operand gets a temporary only where its order could
//! otherwise change. Every local has a name of its own, so blocks need no braces.
//!
//! Invariant: no statement follows one that cannot reach its end, which Java would reject. The methods return
//! `None` from there on.

mod control;
mod effects;
mod jumps;
mod operands;
mod places;
mod values;

use std::fmt::Display;

use monobox_lang::tree::{Body, ExprId, FnId, LocalId, TypeParam};
use monobox_lang::types::Ty;
use rustc_hash::{FxHashMap, FxHashSet};

use self::control::Sink;
use self::effects::Effects;
use self::jumps::Targets;
use crate::Refusal;
use crate::code::Code;
use crate::context::Context;
use crate::dialect::{Dialect, Variable};
use crate::limits::at_most;
use crate::lines::{Line, extent};
use crate::names::Scope;

/// clang++ stops at 256 braces, those around a function included.
const NESTING: usize = 250;

/// The parameters of a function. `receiver` is what the language calls `self`, if it does not pass it as any other.
pub fn parameters(cx: &Context, id: FnId, receiver: Option<&str>) -> Vec<Variable> {
    let function = &cx.program.functions[id];
    let body = function.body.as_ref().expect("a whole program has every body");
    let mut scope = Scope::default();
    let locals = body.locals.iter().take(function.params.len()).enumerate();
    let variables = locals.map(|(index, local)| {
        let name = receiver.filter(|_| index == 0).map(String::from);
        let name = name.unwrap_or_else(|| scope.claim(&local.name, &cx.names.global));
        Variable { name, ty: local.ty, mutable: local.mutable }
    });
    variables.collect()
}

pub fn statements(cx: &Context, dialect: &impl Dialect, id: FnId, params: &[Variable]) -> Result<Vec<Line>, Refusal> {
    let function = &cx.program.functions[id];
    let body = function.body.as_ref().expect("a whole program has every body");
    let mut writer = Writer {
        cx,
        dialect,
        generics: &function.generics,
        body,
        scope: Scope::of(params.iter().map(|param| param.name.as_str())),
        names: params.iter().enumerate().map(|(index, param)| (LocalId::new(index), param.name.clone())).collect(),
        assigned: FxHashSet::default(),
        targets: Targets::default(),
        temporaries: 0,
        result: if cx.is_void(id) { Sink::Discard } else { Sink::Return { boxed: false } },
        out: Statements::default(),
    };
    writer.deliver(body.root, &writer.result.clone());
    let extent = extent(&writer.out.lines);
    at_most(NESTING, "levels of nested statements", extent.nesting)
        .and(at_most(cx.language.target().longest_chain, "links in a chain of `else if`", extent.recursion))
        .map_err(|reason| cx.refuse(function.span, reason))?;
    Ok(writer.out.lines)
}

#[derive(Default)]
struct Statements {
    lines: Vec<Line>,
    effects: Effects,
}

impl Statements {
    fn push(&mut self, line: impl Into<Line>, effects: Effects) {
        self.lines.push(line.into());
        self.effects |= effects;
    }

    fn append(&mut self, more: Statements) {
        if self.lines.is_empty() {
            self.lines = more.lines;
        } else {
            self.lines.extend(more.lines);
        }
        self.effects |= more.effects;
    }
}

/// An expression that has yet to be evaluated.
#[derive(Clone)]
struct Value {
    code: Code,
    ty: Ty,
    effects: Effects,
    depth: u32,
    /// A call may stand as a statement.
    is_call: bool,
}

impl Value {
    fn leaf(code: Code, ty: Ty, effects: Effects) -> Value {
        Value { code, ty, effects, depth: 0, is_call: false }
    }

    /// `code`, which holds `parts` and has `effects` of its own.
    fn of<'a>(code: Code, ty: Ty, effects: Effects, parts: impl IntoIterator<Item = &'a Value>) -> Value {
        parts.into_iter().fold(Value::leaf(code, ty, effects), |whole, part| Value {
            effects: whole.effects | part.effects,
            depth: whole.depth.max(part.depth + 1),
            ..whole
        })
    }
}

struct Writer<'a, D> {
    cx: &'a Context<'a>,
    dialect: &'a D,
    generics: &'a [TypeParam],
    body: &'a Body,
    scope: Scope,
    names: FxHashMap<LocalId, String>,
    /// The counters of `for` loops and the locals without a first value, which the target language assigns to.
    assigned: FxHashSet<LocalId>,
    targets: Targets,
    temporaries: u32,
    /// Where the value of a `return` goes.
    result: Sink,
    out: Statements,
}

impl<D: Dialect> Writer<'_, D> {
    fn ty(&self, id: ExprId) -> Ty {
        self.body.exprs[id].ty
    }

    /// Runs `write` with the statements that it writes kept apart.
    fn apart<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> (Statements, R) {
        let outer = std::mem::take(&mut self.out);
        let result = write(self);
        (std::mem::replace(&mut self.out, outer), result)
    }

    fn variable(&mut self, wanted: &str, ty: Ty) -> Variable {
        Variable { name: self.scope.claim(wanted, &self.cx.names.global), ty, mutable: false }
    }

    fn temporary(&mut self, ty: Ty) -> Variable {
        self.temporaries += 1;
        self.variable(&format!("t{}", self.temporaries), ty)
    }

    fn bind(&mut self, id: LocalId) -> Variable {
        let local = &self.body.locals[id];
        let variable = Variable { mutable: local.mutable, ..self.variable(&local.name, local.ty) };
        self.names.insert(id, variable.name.clone());
        variable
    }

    /// Writes a simple statement, which is given without its end.
    fn statement(&mut self, text: impl Display, effects: Effects) {
        self.out.push(format!("{text}{}", D::END), effects);
    }

    fn define(&mut self, variable: &Variable, value: &Value) {
        self.out.push(self.dialect.declare(variable, Some(&value.code)), value.effects);
    }

    /// Evaluates `value` now.
    fn spill(&mut self, value: &Value) -> Value {
        let temporary = self.temporary(value.ty);
        self.define(&temporary, value);
        read(&temporary)
    }

    fn unit(&self, ty: Ty) -> Value {
        Value::leaf(self.dialect.unit(), ty, Effects::NONE)
    }

    /// `value` as a place takes it whose type is declared as `declared`.
    fn entering(&self, value: &Value, declared: Ty) -> Code {
        if self.cx.is_param(declared) { self.dialect.boxed(value.code.clone(), value.ty) } else { value.code.clone() }
    }

    /// `value`, which has just left a place whose type is a parameter.
    fn unboxed(&self, value: Value) -> Value {
        let is_call = value.is_call && !self.dialect.needs_box(value.ty);
        Value { code: self.dialect.unboxed(value.code, value.ty), is_call, ..value }
    }

    fn leaving(&self, value: Value, declared: Ty) -> Value {
        if self.cx.is_param(declared) { self.unboxed(value) } else { value }
    }
}

/// A variable that does not change while the value is in use.
fn read(variable: &Variable) -> Value {
    Value::leaf(Code::atom(&variable.name), variable.ty, Effects::NONE)
}
