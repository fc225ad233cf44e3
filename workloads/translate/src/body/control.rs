//! Blocks, branches, loops and jumps, which are statements in the target and hand their value to a sink.

use monobox_lang::deep;
use monobox_lang::tree::{Arm, ExprId, ExprKind, LocalId, UnaryOp};
use monobox_lang::types::{Head, Prim};
use rustc_hash::FxHashSet;

use super::operands::Operand;
use super::{Effects, Statements, Value, Writer, read};
use crate::dialect::{Case, Dialect, Match, Variable};
use crate::lines::Line;

/// Where a value goes.
#[derive(Clone)]
pub enum Sink {
    Discard,
    /// Into a variable that is declared without a value.
    Assign(String),
    Return {
        boxed: bool,
    },
}

impl<D: Dialect> Writer<'_, D> {
    pub(super) fn deliver(&mut self, id: ExprId, sink: &Sink) -> Option<()> {
        deep(|| self.deliver_here(id, sink))
    }

    fn deliver_here(&mut self, id: ExprId, sink: &Sink) -> Option<()> {
        match self.body.exprs[id].kind {
            ExprKind::Block { ref statements, tail } => {
                statements.iter().try_for_each(|&statement| self.deliver(statement, &Sink::Discard))?;
                if let Some(tail) = tail {
                    return self.deliver(tail, sink);
                }
            }
            ExprKind::If { condition, then, otherwise: Some(otherwise) } => {
                return self.branch(condition, then, |writer| writer.deliver(otherwise, sink), sink);
            }
            ExprKind::If { condition, then, otherwise: None } => {
                self.branch(condition, then, |_| Some(()), &Sink::Discard)?;
            }
            ExprKind::Match(subject, ref arms) => return self.select(subject, arms, sink),
            ExprKind::Let(local, value) => self.initialize(local, value)?,
            ExprKind::Declare(local) => {
                self.assigned.insert(local);
                let variable = Variable { mutable: true, ..self.bind(local) };
                self.out.push(self.dialect.declare(&variable, None), Effects::NONE);
            }
            ExprKind::Assign { place, op, value } => self.assign(place, op, value)?,
            ExprKind::While { condition, body } => self.repeat_while(condition, body)?,
            ExprKind::Loop(body) => self.forever(|writer| writer.deliver(body, &Sink::Discard))?,
            ExprKind::For { counter, start, end, body } => self.count(counter, start, end, body)?,
            ExprKind::Break => return self.loop_jump("break", Effects::BREAKS),
            ExprKind::Continue => return self.loop_jump("continue", Effects::NONE),
            ExprKind::Labeled(label, body) => return self.labeled(label, body, sink),
            ExprKind::Leave(label, value) => return self.leave(label, value),
            ExprKind::Return(value) => {
                let result = self.result.clone();
                match value {
                    Some(value) => self.deliver(value, &result)?,
                    None => self.send(&self.unit(self.cx.leaf(Head::Unit)), &result)?,
                }
                return self.jump("return", Effects::NONE);
            }
            _ => {
                let value = self.value(id)?;
                return self.send(&value, sink);
            }
        }
        if !self.cx.is_unit(self.ty(id)) && !matches!(sink, Sink::Discard) {
            // The checker has found that the end cannot be reached.
            return self.unreachable();
        }
        self.send(&self.unit(self.ty(id)), sink)
    }

    pub(super) fn send(&mut self, value: &Value, sink: &Sink) -> Option<()> {
        match sink {
            Sink::Discard => self.discard(value),
            Sink::Assign(name) => self.statement(format!("{name} = {}", value.code), value.effects),
            &Sink::Return { boxed } => {
                let code = if boxed { self.dialect.boxed(value.code.clone(), value.ty) } else { value.code.clone() };
                return self.jump(&format!("return {code}"), value.effects);
            }
        }
        Some(())
    }

    pub(super) fn discard(&mut self, value: &Value) {
        if value.is_call {
            self.statement(&value.code, value.effects);
        } else if value.effects.is_observable() {
            self.spill(value);
        }
    }

    /// The value of an expression that `deliver` handles.
    pub(super) fn control_value(&mut self, id: ExprId) -> Option<Value> {
        let ty = self.ty(id);
        match self.body.exprs[id].kind {
            _ if self.cx.is_unit(ty) => self.deliver(id, &Sink::Discard).map(|()| self.unit(ty)),
            ExprKind::Block { ref statements, tail: Some(tail) } => {
                statements.iter().try_for_each(|&statement| self.deliver(statement, &Sink::Discard))?;
                self.value(tail)
            }
            ExprKind::If { condition, then, otherwise: Some(otherwise) } if !self.needs_statements(id) => {
                self.conditional(id, condition, [then, otherwise])
            }
            _ => {
                let temporary = self.temporary(ty);
                self.deliver_into(&temporary, id).map(|()| read(&temporary))
            }
        }
    }

    /// Whether this is a `match`, a labeled block or a chain of `else if`, which no conditional expression is tried for.
    fn needs_statements(&self, id: ExprId) -> bool {
        match self.body.exprs[id].kind {
            ExprKind::If { .. } if !D::HAS_CONDITIONAL => true,
            ExprKind::If { otherwise: Some(next), .. } => matches!(self.body.exprs[next].kind, ExprKind::If { .. }),
            ExprKind::Match(..) | ExprKind::Labeled(..) => true,
            _ => false,
        }
    }

    fn deliver_into(&mut self, variable: &Variable, id: ExprId) -> Option<()> {
        self.out.push(self.dialect.declare(variable, None), Effects::NONE);
        self.deliver(id, &Sink::Assign(variable.name.clone()))
    }

    fn initialize(&mut self, local: LocalId, id: ExprId) -> Option<()> {
        let variable = self.bind(local);
        match self.body.exprs[id].kind {
            ExprKind::Closure(_) | ExprKind::Function(_) => self.function_value(id, variable),
            _ if self.needs_statements(id) => self.deliver_into(&variable, id)?,
            _ => {
                let value = self.value(id)?;
                self.define(&variable, &value);
            }
        }
        Some(())
    }

    fn conditional(&mut self, id: ExprId, condition: ExprId, branches: [ExprId; 2]) -> Option<Value> {
        let condition = self.shallow_value(condition)?;
        let branches = branches.map(|branch| self.operand(branch));
        if let (Some(then), Some(otherwise)) = (branches[0].plain(), branches[1].plain()) {
            let code = self.dialect.choose(&condition.code, &then.code, &otherwise.code);
            return Some(Value::of(code, self.ty(id), Effects::NONE, [&condition, then, otherwise]));
        }
        let temporary = self.temporary(self.ty(id));
        self.out.push(self.dialect.declare(&temporary, None), Effects::NONE);
        let reaches_end = branches.iter().any(|branch| branch.value.is_some());
        let [then, otherwise] = branches.map(|branch| self.assigning(branch, &temporary));
        self.push_if(&condition, then, otherwise);
        reaches_end.then(|| read(&temporary))
    }

    /// `left && right`, or else `left || right`.
    pub(super) fn short_circuit(&mut self, left: ExprId, right: ExprId, is_and: bool) -> Option<Value> {
        let left = self.shallow_value(left)?;
        let right = self.operand(right);
        if let Some(right) = right.plain() {
            let code = if is_and { left.code.and(&right.code) } else { left.code.or(&right.code) };
            return Some(Value::of(code, left.ty, Effects::NONE, [&left, right]));
        }
        let result = Variable { mutable: true, ..self.temporary(left.ty) };
        self.define(&result, &left);
        let undecided = if is_and { read(&result) } else { self.not(read(&result)) };
        let then = self.assigning(right, &result);
        self.push_if(&undecided, then, Statements::default());
        Some(read(&result))
    }

    fn assigning(&mut self, operand: Operand, variable: &Variable) -> Statements {
        let (statements, _) = self.apart(|writer| {
            writer.out.append(operand.before);
            writer.send(&operand.value?, &Sink::Assign(variable.name.clone()))
        });
        statements
    }

    fn not(&self, value: Value) -> Value {
        Value { code: self.dialect.unary(UnaryOp::Not, Prim::Bool, &value.code), ..value }
    }

    fn push_if(&mut self, condition: &Value, then: Statements, otherwise: Statements) {
        let head = self.dialect.guard("if", &condition.code);
        let effects = condition.effects | then.effects | otherwise.effects;
        self.out.push(Line::If { head, then: then.lines, otherwise: otherwise.lines }, effects);
    }

    fn branch(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: impl FnOnce(&mut Self) -> Option<()>,
        sink: &Sink,
    ) -> Option<()> {
        let condition = self.value(condition)?;
        let (then, then_ends) = self.apart(|writer| writer.deliver(then, sink));
        if then_ends.is_none() {
            // No `else` is needed, which keeps a long chain flat.
            self.push_if(&condition, then, Statements::default());
            return otherwise(self);
        }
        let (otherwise, _) = self.apart(otherwise);
        self.push_if(&condition, then, otherwise);
        Some(())
    }

    fn select(&mut self, subject: ExprId, arms: &[Arm], sink: &Sink) -> Option<()> {
        let subject = self.operand(subject);
        let subject = self.pinned(subject, Effects::NONE);
        self.out.append(subject.before);
        let Value { code: subject, ty, mut effects, .. } = subject.value?;
        let variants = self.cx.program.adts[self.cx.adt(ty)].variants.len();
        let mut covered = FxHashSet::default();
        let mut cases = Vec::new();
        for arm in arms {
            if covered.len() == variants || covered.contains(&None) || !covered.insert(arm.variant) {
                continue;
            }
            let bindings = arm.bindings.iter().map(|binding| binding.map(|local| self.bind(local))).collect();
            let (body, end) = self.apart(|writer| writer.deliver(arm.body, sink));
            effects |= body.effects;
            cases.push(Case { variant: arm.variant, bindings, body: body.lines, reaches_end: end.is_some() });
        }
        if cases.is_empty() {
            return self.unreachable();
        }
        let reaches_end = cases.iter().any(|case| case.reaches_end);
        let lines = self.dialect.select(Match { subject, ty, cases, breaks: effects.has(Effects::BREAKS) });
        self.out.append(Statements { lines, effects });
        reaches_end.then_some(())
    }

    fn forever(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.push_loop(D::FOREVER.into(), Effects::NONE, |writer| _ = write(writer)).then_some(())
    }

    fn repeat_while(&mut self, condition: ExprId, body: ExprId) -> Option<()> {
        let condition = self.operand(condition);
        // Java rejects the code that a constant condition makes unreachable.
        if let Some(condition) = condition.plain().filter(|condition| condition.effects != Effects::NONE) {
            let head = self.dialect.guard("while", &condition.code);
            self.push_loop(head, condition.effects, |writer| _ = writer.deliver(body, &Sink::Discard));
            return Some(());
        }
        self.forever(|writer| {
            writer.out.append(condition.before);
            let (leave, _) = writer.apart(|writer| writer.jump("break", Effects::BREAKS));
            writer.push_if(&writer.not(condition.value?), leave, Statements::default());
            writer.deliver(body, &Sink::Discard)
        })
    }

    fn count(&mut self, counter: LocalId, start: ExprId, end: ExprId, body: ExprId) -> Option<()> {
        let (start, end) = (self.operand(start), self.operand(end));
        let end = self.pinned(end, Effects::WRITES_LOCAL | Effects::ACTS);
        let bounds = self.sequence(vec![start, end], true)?;
        self.assigned.insert(counter);
        let counter = self.bind(counter);
        let head = self.dialect.count(&counter, self.cx.prim(counter.ty), &bounds[0].code, &bounds[1].code);
        self.push_loop(head, bounds[0].effects, |writer| _ = writer.deliver(body, &Sink::Discard));
        Some(())
    }
}
