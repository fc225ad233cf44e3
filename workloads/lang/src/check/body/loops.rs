//! Checks loops, `break` and `continue`.

use thin_vec::{ThinVec, thin_vec};

use super::expressions::Typed;
use super::operators::Need;
use crate::check::terms::Term;
use crate::check::{Checked, Checker};
use crate::syntax::Extent;
use crate::syntax::ast::{Loop, LoopKind, NodeId, Pattern, PatternKind, Segment};
use crate::tree::{Arm, BinaryOp, ExprId, ExprKind, LabelId, LocalId};
use crate::types::Prim;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
}

/// What stands between a jump and the loops further out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Around {
    #[default]
    Body,
    /// As in Rust, a jump without a label in the condition of a `while` belongs to no loop.
    Condition,
    /// A guard may run in a loop over its pattern's alternatives, which no jump in it means.
    Guard,
}

#[derive(Default)]
pub struct OpenLoop {
    around: Around,
    label: Option<Extent>,
    breaks: bool,
    /// For the jumps from within another loop: the label around this loop, and the one around its body.
    end: Option<LabelId>,
    next: Option<LabelId>,
}

impl Checker<'_> {
    pub fn any_loop(&mut self, parts: &Loop, at: Extent, expected: Term) -> (ExprKind, Term) {
        let (kind, state) = self.scoped(|this| match parts.kind {
            LoopKind::Endless => {
                let (body, state) = this.loop_body(parts, ThinVec::new());
                (ExprKind::Loop(body), state)
            }
            LoopKind::While(condition) => this.while_loop(parts, condition),
            LoopKind::Range { ref counter, start, end, is_inclusive } => {
                this.range_loop(parts, counter, [start, end], is_inclusive)
            }
            LoopKind::Each(ref pattern, source) => this.each_loop(parts, pattern, source),
        });
        let ends = state.breaks || !matches!(parts.kind, LoopKind::Endless);
        let ty = if ends { self.terms.unit } else { self.diverge(expected) };
        match state.end {
            Some(label) => (ExprKind::Labeled(label, self.push(kind, ty, at)), ty),
            None => (kind, ty),
        }
    }

    pub fn within<T>(
        &mut self,
        around: Around,
        label: Option<Extent>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, OpenLoop) {
        self.current_frame().loops.push(OpenLoop { around, label, ..OpenLoop::default() });
        (check(self), self.current_frame().loops.pop().expect("it was pushed above"))
    }

    /// One iteration, which starts with `statements`.
    fn loop_body(&mut self, parts: &Loop, statements: ThinVec<ExprId>) -> (ExprId, OpenLoop) {
        let unit = self.terms.unit;
        let (mut body, state) =
            self.within(Around::Body, parts.label, |this| this.branch(|this| this.check(parts.body, unit)).0);
        if let Some(label) = state.next {
            body = self.push(ExprKind::Labeled(label, body), unit, self.extent(body));
        }
        (self.after(statements, body), state)
    }

    fn while_loop(&mut self, parts: &Loop, condition: NodeId) -> (ExprKind, OpenLoop) {
        let ((pattern, condition), _) = self.within(Around::Condition, None, |this| this.condition(condition));
        let pattern = pattern.map(|pattern| self.tested_pattern(pattern, condition));
        let (body, state) = self.loop_body(parts, ThinVec::new());
        let Some(pattern) = pattern else { return (ExprKind::While { condition, body }, state) };
        let (unit, at) = (self.terms.unit, self.extent(condition));
        let stop = self.push(ExprKind::Break, unit, at);
        let test = self.test(condition, pattern, [body, stop], unit);
        (ExprKind::Loop(self.push(test, unit, at)), state)
    }

    fn range_loop(
        &mut self,
        parts: &Loop,
        pattern: &Pattern,
        [start, end]: [NodeId; 2],
        is_inclusive: bool,
    ) -> (ExprKind, OpenLoop) {
        let (start, ty) = self.infer(start);
        let ty = self.require(ty, Need::Counter, self.extent(start)).map_or(Term::Error, |()| ty);
        let end = self.check(end, ty);
        let (item, mut statements) = (self.local_for(pattern, ty), ThinVec::new());
        // Assigning to the loop's variable does not change what the next iteration gets.
        let is_counter = !is_inclusive && !matches!(pattern.kind, PatternKind::Name { mutable: true });
        let counter = if is_counter { item } else { self.hidden_local("counter", ty, is_inclusive) };
        if !is_counter {
            let value = self.read_local(counter, pattern.at);
            statements.push(self.push_let(item, value));
        }
        self.take_apart(pattern, item, &mut statements);
        if is_inclusive {
            return self.inclusive_loop(parts, counter, [start, end], statements);
        }
        let (body, state) = self.loop_body(parts, statements);
        (ExprKind::For { counter, start, end, body }, state)
    }

    /// The end may be its type's largest value, so each iteration first notes whether another follows.
    fn inclusive_loop(
        &mut self,
        parts: &Loop,
        counter: LocalId,
        [start, end]: [ExprId; 2],
        mut first: ThinVec<ExprId>,
    ) -> (ExprKind, OpenLoop) {
        let (unit, truth, at) = (self.terms.unit, self.terms.prim(Prim::Bool), self.extent(end));
        let mut statements = thin_vec![self.push_let(counter, start)];
        let end = self.pinned("last", end, &mut statements);
        let (current, more) = (self.read_local(counter, at), self.hidden_local("more", truth, true));
        let [is_due, has_next] =
            [BinaryOp::Le, BinaryOp::Lt].map(|op| self.push(ExprKind::Binary(op, current, end), truth, at));
        statements.push(self.push_let(more, is_due));
        let (condition, one) = (self.read_local(more, at), self.push(ExprKind::Literal(1), self.type_of(current), at));
        first.push(self.push(ExprKind::Assign { place: condition, op: None, value: has_next }, unit, at));
        first.push(self.push(ExprKind::Assign { place: current, op: Some(BinaryOp::Add), value: one }, unit, at));
        let (body, state) = self.loop_body(parts, first);
        let tail = Some(self.push(ExprKind::While { condition, body }, unit, at));
        (ExprKind::Block { statements, tail }, state)
    }

    fn each_loop(&mut self, parts: &Loop, pattern: &Pattern, source: NodeId) -> (ExprKind, OpenLoop) {
        let (mut statements, mut first) = (ThinVec::new(), ThinVec::new());
        let next = self.next_item(source, &mut statements);
        let item = self.local_for(pattern, next.map_or(Term::Error, |(.., ty)| ty));
        self.take_apart(pattern, item, &mut first);
        let (body, state) = self.loop_body(parts, first);
        let Ok((next, [some, none], _)) = next else { return (ExprKind::Unit, state) };
        let (unit, at) = (self.terms.unit, self.extent(next));
        let arms = thin_vec![
            Arm { variant: Some(some), bindings: vec![Some(item)], body },
            Arm { variant: Some(none), bindings: Vec::new(), body: self.push(ExprKind::Break, unit, at) },
        ];
        let iteration = self.push(ExprKind::Match(next, arms), unit, at);
        (ExprKind::Block { statements, tail: Some(self.push(ExprKind::Loop(iteration), unit, at)) }, state)
    }

    /// The call of `next` on the iterator that `statements` make, the positions of `Some` and `None`, and the items' type.
    fn next_item(&mut self, source: NodeId, statements: &mut ThinVec<ExprId>) -> Checked<(ExprId, [u32; 2], Term)> {
        let (mut iterator, _) = self.infer(source);
        let at = self.extent(iterator);
        self.known_head(iterator, "what `for` runs over")?;
        if self.iteration_method(self.type_of(iterator), "next", at)?.is_none() {
            iterator = self.iteration_call(iterator, "iter")?;
        }
        let iterator = self.pinned("iterator", iterator, statements);
        let next = self.iteration_call(iterator, "next")?;
        let (head, ty) = (self.known_head(next, "the result of `next`")?, self.type_of(next));
        let Some((adt, variants)) = self.outcomes(head, ["Some", "None"]) else {
            let message = format!("`for` needs a `next` that gives `Some(x)` or `None`, not {}", self.describe(ty));
            return Err(self.error(at, message, "its `next` gives that"));
        };
        Ok((next, variants, self.field_type(adt, variants[0], 0, &self.terms.args(ty))))
    }

    fn iteration_call(&mut self, receiver: ExprId, name: &'static str) -> Checked<ExprId> {
        let (ty, at) = (self.type_of(receiver), self.extent(receiver));
        self.known_head(receiver, "an iterator")?;
        let Some(found) = self.iteration_method(ty, name, at)? else {
            let unseen = self.terms.head(ty).and_then(|head| self.unseen_trait(head, "next"));
            let label = unseen.unwrap_or_else(|| "it is no range `a..b`, and has no method `next` or `iter`".into());
            return Err(self.missing(at, format!("`for` cannot run over {}", self.describe(ty)), &label));
        };
        let (callee, result) = (self.method_callee(receiver, found, &Segment::plain(at)), self.terms.fresh());
        let (kind, ty) = self.apply(callee, &[], result)?;
        Ok(self.push(kind, ty, at))
    }

    pub fn jump(&mut self, jump: Jump, label: Option<Extent>, at: Extent, expected: Term) -> Typed {
        let (text, loops) = (&self.scope.unit.source.text, &self.body.frames.last().expect("a body has a frame").loops);
        let target = match label {
            Some(label) => loops.iter().rposition(|it| it.label.is_some_and(|own| own.of(text) == label.of(text))),
            None => {
                loops.iter().rposition(|it| it.around != Around::Guard).filter(|&it| loops[it].around == Around::Body)
            }
        };
        let Some(target) = target else {
            return Err(match label {
                Some(label) => {
                    self.error(label, format!("unknown label `{}`", self.text(label)), "no loop around this has it")
                }
                None => {
                    self.error(at, format!("`{}` stands outside the body of a loop", self.text(at)), "no loop to leave")
                }
            });
        };
        let is_innermost = target + 1 == loops.len();
        self.current_frame().loops[target].breaks |= jump == Jump::Break;
        let kind = match (is_innermost, jump) {
            (true, Jump::Break) => ExprKind::Break,
            (true, Jump::Continue) => ExprKind::Continue,
            (false, _) => {
                let unused = self.body.new_label();
                let state = &mut self.current_frame().loops[target];
                let label = *if jump == Jump::Break { &mut state.end } else { &mut state.next }.get_or_insert(unused);
                ExprKind::Leave(label, self.push(ExprKind::Unit, self.terms.unit, at))
            }
        };
        Ok((kind, self.diverge(expected)))
    }
}
