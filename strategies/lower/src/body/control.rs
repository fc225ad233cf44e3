//! Branches and loops. Where paths join, a block's parameters carry the value and the locals that were assigned.

use monobox_ir::{BinaryOp, Block, Condition, Exit, Type, Value, Values};
use monobox_lang::tree::{Arm, ExprId, LabelId, LocalId};
use monobox_lang::types::{Head, Ty};

use super::memory::{Place, Write};
use super::{Diverged, Lowered, Lowering, Val};
use crate::context::edge;

#[derive(Clone)]
pub struct Join {
    block: Block,
    /// The locals that may differ between the paths, each as it was before them.
    locals: Vec<(LocalId, Values)>,
    ty: Ty,
    /// Where the paths leave a value that goes through memory.
    place: Option<Place>,
    is_reached: bool,
}

impl Join {
    pub fn destination(&self) -> Option<Place> {
        self.place
    }
}

pub struct Loop {
    next: Join,
    end: Join,
}

impl Lowering<'_, '_> {
    /// A point where paths with a value of type `ty` meet, after running some of `parts`.
    pub(super) fn join(&mut self, parts: &[ExprId], ty: Ty, destination: Option<Place>) -> Join {
        let mut assigned: Vec<LocalId> = parts.iter().flat_map(|&part| self.assigned.by(part)).copied().collect();
        assigned.sort_unstable();
        assigned.dedup();
        self.join_of(&assigned, ty, destination)
    }

    fn join_of(&mut self, assigned: &[LocalId], ty: Ty, destination: Option<Place>) -> Join {
        let locals = assigned.iter().filter_map(|local| match self.locals.get(local) {
            Some(Val::Scalars(values)) => Some((*local, values.clone())),
            _ => None,
        });
        let locals: Vec<_> = locals.collect();
        let shape = self.register_shape(ty);
        let place = shape.is_none().then(|| destination.unwrap_or_else(|| self.temporary(ty)));
        let of_locals = locals.iter().flat_map(|(_, values)| values).map(|&value| self.b.type_of(value));
        let params: Vec<Type> = of_locals.chain(shape.iter().flat_map(|shape| shape.types())).collect();
        Join { block: self.b.block(&params), locals, ty, place, is_reached: false }
    }

    /// Ends a path at the join, unless it has diverged, and resets the locals for the next path.
    pub(super) fn arrive(&mut self, join: &mut Join, val: Lowered) {
        if let Ok(val) = val {
            self.jump_to(join, &val);
        }
        self.locals.extend(join.locals.iter().map(|(local, before)| (*local, Val::Scalars(before.clone()))));
    }

    fn jump_to(&mut self, join: &mut Join, val: &Val) {
        let mut args = Values::new();
        for (local, _) in &join.locals {
            let Val::Scalars(values) = &self.locals[local] else { unreachable!("a local stays in registers") };
            args.extend_from_slice(values);
        }
        match (join.place, val) {
            (Some(place), _) => self.store(place, join.ty, val, Write::Again),
            (None, Val::Scalars(values)) => args.extend_from_slice(values),
            (None, Val::Memory(_)) => unreachable!("its type says where a value is held"),
        }
        self.b.jump(join.block, args);
        join.is_reached = true;
    }

    /// Goes on after the join, with its value.
    pub(super) fn resume(&mut self, join: Join) -> Lowered {
        if !join.is_reached {
            return Err(Diverged);
        }
        self.b.switch_to(join.block);
        let mut params = self.b.params(join.block).into_iter();
        for (local, before) in &join.locals {
            self.locals.insert(*local, Val::Scalars(params.by_ref().take(before.len()).collect()));
        }
        Ok(join.place.map_or_else(|| Val::Scalars(params.collect()), Val::Memory))
    }

    /// Emits code for a true and for a false condition, which gives scalars of the same types and assigns no local.
    pub(super) fn either(&mut self, condition: Value, mut emit: impl FnMut(&mut Self, bool) -> Values) -> Values {
        let otherwise = self.b.branch(condition);
        let first = emit(self, true);
        let types: Vec<Type> = first.iter().map(|&value| self.b.type_of(value)).collect();
        let after = self.b.block(&types);
        self.b.jump(after, first);
        self.b.switch_to(otherwise);
        let second = emit(self, false);
        self.b.jump(after, second);
        self.b.switch_to(after);
        self.b.params(after).into()
    }

    pub(super) fn block(&mut self, statements: &[ExprId], tail: Option<ExprId>, destination: Option<Place>) -> Lowered {
        for &statement in statements {
            self.expr(statement)?;
        }
        tail.map_or(Ok(Val::unit()), |tail| self.expr_into(tail, destination))
    }

    pub(super) fn labeled(&mut self, label: LabelId, body: ExprId, ty: Ty, destination: Option<Place>) -> Lowered {
        let end = self.join(&[body], ty, destination);
        self.labels.insert(label, end);
        let _ = self.leave(label, body);
        let end = self.labels.remove(&label).expect("it was inserted above");
        self.resume(end)
    }

    /// Ends a labelled block with a value.
    pub(super) fn leave(&mut self, label: LabelId, value: ExprId) -> Lowered {
        let val = self.expr_into(value, self.labels[&label].place)?;
        let mut end = self.labels.remove(&label).expect("the block is around it");
        self.jump_to(&mut end, &val);
        self.labels.insert(label, end);
        Err(Diverged)
    }

    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        branches: (ExprId, Option<ExprId>),
        ty: Ty,
        destination: Option<Place>,
    ) -> Lowered {
        let condition = self.expr(condition)?.scalar();
        let (then, otherwise) = branches;
        let mut join = self.join(&[then, otherwise.unwrap_or(then)], ty, destination);
        let second = self.b.branch(condition);
        let val = self.expr_into(then, join.place);
        self.arrive(&mut join, val);
        self.b.switch_to(second);
        let val = otherwise.map_or(Ok(Val::unit()), |otherwise| self.expr_into(otherwise, join.place));
        self.arrive(&mut join, val);
        self.resume(join)
    }

    /// `&&` stops at false, and `||` at true.
    pub(super) fn short_circuit(&mut self, left: ExprId, right: ExprId, stops_at: bool) -> Lowered {
        let condition = self.expr(left)?.scalar();
        let mut join = self.join(&[right], self.ty(left), None);
        let if_false = self.b.branch(condition);
        for (block, holds) in [(self.b.current(), true), (if_false, false)] {
            self.b.switch_to(block);
            let val =
                if holds == stops_at { Ok(self.b.constant(Type::I8, holds.into()).into()) } else { self.expr(right) };
            self.arrive(&mut join, val);
        }
        self.resume(join)
    }

    pub(super) fn matching(&mut self, subject: ExprId, arms: &[Arm], ty: Ty, destination: Option<Place>) -> Lowered {
        let (of, val) = (self.ty(subject), self.expr(subject)?);
        let mut taken: Vec<Option<usize>> = vec![None; self.cx.keys.fields_of(of).counts.len()];
        for (index, arm) in arms.iter().enumerate() {
            let covered = arm.variant.map_or(0..taken.len(), |variant| variant as usize..variant as usize + 1);
            taken[covered].iter_mut().for_each(|arm| *arm = arm.or(Some(index)));
        }
        let bodies: Vec<ExprId> = arms.iter().map(|arm| arm.body).collect();
        let mut join = self.join(&bodies, ty, destination);
        let mut blocks: Vec<Option<Block>> = vec![None; arms.len()];
        let targets =
            taken.iter().map(|arm| *blocks[arm.expect("the arms cover it")].get_or_insert_with(|| self.b.block(&[])));
        let targets: Vec<Block> = targets.collect();
        let exit = match *targets {
            [] => Exit::Unreachable,
            [only] => Exit::Jump(edge(only)),
            [first, second] => Exit::Branch(self.variant_of(of, &val), [edge(second), edge(first)]),
            _ => Exit::Switch(self.variant_of(of, &val), targets.into_iter().map(edge).collect()),
        };
        self.b.exit(exit);
        for (arm, block) in arms.iter().zip(blocks) {
            let Some(block) = block else { continue };
            self.b.switch_to(block);
            for (field, binding) in arm.bindings.iter().enumerate() {
                if let (Some(variant), Some(local)) = (arm.variant, binding) {
                    let member = self.member(of, variant, field as u32);
                    let val = self.extract(of, &val, member);
                    self.bind(*local, val);
                }
            }
            let val = self.expr_into(arm.body, join.place);
            self.arrive(&mut join, val);
        }
        self.resume(join)
    }

    /// Each turn of a loop runs `test`, `body` and `step`, which assign only `assigned`. A test gives whether to go on.
    fn repeat(
        &mut self,
        assigned: &[LocalId],
        test: impl FnOnce(&mut Self) -> Lowered<Option<Value>>,
        body: ExprId,
        step: impl FnOnce(&mut Self),
    ) -> Lowered {
        let unit = self.cx.keys.types.leaf(Head::Unit);
        let [mut start, next, end] = [(); 3].map(|()| self.join_of(assigned, unit, None));
        self.jump_to(&mut start, &Val::unit());
        self.resume(start.clone())?;
        // A `break` or `continue` in the condition would belong to an outer loop.
        let goes_on = test(self)?;
        self.loops.push(Loop { next, end });
        if let Some(goes_on) = goes_on {
            let stops = self.b.branch(goes_on);
            let turn = self.b.current();
            self.b.switch_to(stops);
            let _ = self.leave_turn(true);
            self.b.switch_to(turn);
        }
        let _ = self.expr(body).and_then(|_| self.leave_turn(false));
        let Loop { next, end } = self.loops.pop().expect("it was pushed above");
        if self.resume(next).is_ok() {
            step(self);
            self.jump_to(&mut start, &Val::unit());
        }
        self.resume(end)
    }

    /// `break`, or else `continue`.
    pub(super) fn leave_turn(&mut self, breaks: bool) -> Lowered {
        let mut inner = self.loops.pop().expect("the checker found the loop");
        self.jump_to(if breaks { &mut inner.end } else { &mut inner.next }, &Val::unit());
        self.loops.push(inner);
        Err(Diverged)
    }

    pub(super) fn while_loop(&mut self, whole: ExprId, condition: Option<ExprId>, body: ExprId) -> Lowered {
        let assigned = self.assigned.clone();
        let test = |this: &mut Self| condition.map(|condition| Ok(this.expr(condition)?.scalar())).transpose();
        self.repeat(assigned.by(whole), test, body, |_| {})
    }

    pub(super) fn for_loop(&mut self, counter: LocalId, start: ExprId, end: ExprId, body: ExprId) -> Lowered {
        let less = if self.prim(start).is_signed_integer() { Condition::Lt } else { Condition::UnsignedLt };
        let (start, end) = (self.expr(start)?, self.expr(end)?.scalar());
        self.locals.insert(counter, start);
        let assigned = [self.assigned.by(body), &[counter]].concat();
        let test = |this: &mut Self| Ok(Some(this.b.compare(less, this.locals[&counter].scalar(), end)));
        self.repeat(&assigned, test, body, |this| {
            let next = this.b.with_constant(BinaryOp::Add, this.locals[&counter].scalar(), 1);
            this.locals.insert(counter, next.into());
        })
    }
}
