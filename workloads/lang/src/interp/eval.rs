//! Evaluates expressions.
//!
//! Most forms have a function that is never inlined: `eval` recurs several times in each Gen call, so the size of its
//! frame decides how deep a program can go.

use super::calls::{Frame, RoutineId};
use super::value::{Tag, Value};
use super::{Exit, Flow, Interpreter, arithmetic, panic};
use crate::tree::{AdtId, AdtKind, Arm, BinaryOp, ExprId, ExprKind, LocalId};
use crate::types::{Head, Prim};

/// What an assignment writes to.
enum Place {
    Local(usize),
    Static(usize),
    Field(Value, usize),
    /// The index has not been checked yet.
    Element(Value, u64),
}

impl<'a> Interpreter<'a> {
    pub(super) fn eval(&mut self, frame: &Frame<'a>, id: ExprId) -> Flow {
        if self.steps >= self.next_check {
            self.check_resources()?;
        }
        self.steps += 1;
        match frame.body[id].kind {
            ExprKind::Literal(bits) => Ok(Value::Bits(bits)),
            ExprKind::Unit | ExprKind::Declare(_) => Ok(Value::UNIT),
            ExprKind::Local(local) => Ok(self.locals[frame.base + local.index()].clone()),
            ExprKind::Str(_) | ExprKind::Function(_) | ExprKind::Closure(_) => self.make(frame, id),
            ExprKind::Static(..) | ExprKind::Field(..) | ExprKind::Index(..) => self.load(frame, id),
            ExprKind::Call(_, ref args) | ExprKind::CallTrait(_, ref args) => {
                let routine = RoutineId::new(self.target(frame, id)?);
                self.call(frame, routine, args)
            }
            ExprKind::CallDyn(ref method, ref args) => self.call_dyn(frame, method, args),
            ExprKind::ToDyn(value) => self.make_dyn(frame, id, value),
            ExprKind::CallValue(callee, ref args) => self.call_value(frame, callee, args),
            ExprKind::Builtin(builtin, ref args) => self.builtin(frame, builtin, args),
            ExprKind::Construct { variant, ref fields } => self.construct(frame, id, variant, fields),
            ExprKind::Unary(op, operand) => {
                let bits = self.bits(frame, operand)?;
                Ok(Value::Bits(arithmetic::unary(op, self.prim(frame, id), bits)))
            }
            ExprKind::Cast(operand) => {
                let bits = self.bits(frame, operand)?;
                Ok(Value::Bits(arithmetic::cast(self.prim(frame, operand), self.prim(frame, id), bits)))
            }
            ExprKind::Binary(op, left, right) => {
                let value = self.eval(frame, left)?;
                self.combine(frame, op, (left, value), right)
            }
            ExprKind::And(left, right) => {
                Ok(Value::Bits((self.holds(frame, left)? && self.holds(frame, right)?).into()))
            }
            ExprKind::Or(left, right) => {
                Ok(Value::Bits((self.holds(frame, left)? || self.holds(frame, right)?).into()))
            }
            ExprKind::Assign { place, op, value } => self.assign(frame, place, op, value),
            ExprKind::Let(local, value) => {
                self.locals[frame.base + local.index()] = self.eval(frame, value)?;
                Ok(Value::UNIT)
            }
            ExprKind::Block { ref statements, tail } => {
                for &statement in statements {
                    self.eval(frame, statement)?;
                }
                self.eval_or_unit(frame, tail)
            }
            ExprKind::If { condition, then, otherwise } => {
                let taken = if self.holds(frame, condition)? { Some(then) } else { otherwise };
                self.eval_or_unit(frame, taken)
            }
            ExprKind::Match(subject, ref arms) => {
                let taken = self.select(frame, subject, arms)?;
                self.eval(frame, taken)
            }
            ExprKind::While { condition, body } => {
                while self.holds(frame, condition)? && self.turn(frame, body)? {}
                Ok(Value::UNIT)
            }
            ExprKind::Loop(body) => {
                while self.turn(frame, body)? {}
                Ok(Value::UNIT)
            }
            ExprKind::For { counter, start, end, body } => self.count(frame, counter, [start, end], body),
            ExprKind::Labeled(label, body) => match self.eval(frame, body) {
                Err(Exit::Leave(target)) if target == label => Ok(std::mem::replace(&mut self.returned, Value::UNIT)),
                other => other,
            },
            ExprKind::Leave(label, value) => {
                self.returned = self.eval(frame, value)?;
                Err(Exit::Leave(label))
            }
            ExprKind::Break => Err(Exit::Break),
            ExprKind::Continue => Err(Exit::Continue),
            ExprKind::Return(value) => {
                self.returned = self.eval_or_unit(frame, value)?;
                Err(Exit::Return)
            }
        }
    }

    fn eval_or_unit(&mut self, frame: &Frame<'a>, id: Option<ExprId>) -> Flow {
        match id {
            Some(id) => self.eval(frame, id),
            None => Ok(Value::UNIT),
        }
    }

    fn bits(&mut self, frame: &Frame<'a>, id: ExprId) -> Flow<u64> {
        Ok(self.eval(frame, id)?.bits())
    }

    fn holds(&mut self, frame: &Frame<'a>, condition: ExprId) -> Flow<bool> {
        Ok(self.bits(frame, condition)? != 0)
    }

    /// An operator on a type parameter is a call, so the type in the tree is the type at run time.
    pub(super) fn prim(&self, frame: &Frame, id: ExprId) -> Prim {
        self.types.as_prim(frame.body[id].ty).expect("the checker found a primitive")
    }

    /// A string, a function value or a closure.
    #[inline(never)]
    fn make(&mut self, frame: &Frame<'a>, id: ExprId) -> Flow {
        Ok(match &frame.body[id].kind {
            ExprKind::Str(text) => Value::new_str(text.as_bytes()),
            ExprKind::Closure(closure) => {
                let captured = closure.captures.iter().map(|local| self.locals[frame.base + local.index()].clone());
                Value::new_object(Tag::Closure(frame.routine, id), captured.collect())
            }
            _ => Value::new_object(Tag::Function(RoutineId::new(self.target(frame, id)?)), Vec::new()),
        })
    }

    #[inline(never)]
    fn construct(&mut self, frame: &Frame<'a>, id: ExprId, variant: u32, fields: &[(u32, ExprId)]) -> Flow {
        let is_class = |adt: AdtId| self.program.adts[adt].kind == AdtKind::Class;
        if fields.is_empty() && !matches!(self.types.head(frame.body[id].ty), Head::Adt(adt) if is_class(adt)) {
            return Ok(Value::Bits(variant.into()));
        }
        let mut values = vec![Value::UNIT; fields.len()];
        for &(index, field) in fields {
            values[index as usize] = self.eval(frame, field)?;
        }
        Ok(Value::new_object(Tag::Variant(variant), values))
    }

    /// Evaluates the right operand and applies `op`. The left one comes with its expression, which has its type.
    #[inline(never)]
    fn combine(&mut self, frame: &Frame<'a>, op: BinaryOp, (id, left): (ExprId, Value), right: ExprId) -> Flow {
        let right = self.eval(frame, right)?;
        match left {
            Value::Bits(left) => match self.types.as_prim(frame.body[id].ty) {
                Some(prim) => arithmetic::binary(op, prim, left, right.bits())
                    .map(Value::Bits)
                    .ok_or_else(|| panic("division by zero")),
                // Two variants of an enum.
                None => Ok(Value::Bits(arithmetic::compare(op, left, right.bits()))),
            },
            _ => self.on_references(op, &left, &right),
        }
    }

    #[inline(always)]
    fn place(&mut self, frame: &Frame<'a>, id: ExprId) -> Flow<Place> {
        Ok(match frame.body[id].kind {
            ExprKind::Local(local) => Place::Local(frame.base + local.index()),
            ExprKind::Field(base, index) => Place::Field(self.eval(frame, base)?, index as usize),
            ExprKind::Index(base, index) => Place::Element(self.eval(frame, base)?, self.bits(frame, index)?),
            _ => Place::Static(self.target(frame, id)?),
        })
    }

    #[inline(always)]
    fn read(&self, place: &Place) -> Flow {
        Ok(match *place {
            Place::Local(slot) => self.locals[slot].clone(),
            Place::Static(slot) => Value::Bits(self.statics[slot]),
            Place::Field(ref object, index) => object.field(index),
            Place::Element(ref text @ Value::Str(_), index) => Value::Bits(text.str()[text.position(index)?].into()),
            Place::Element(ref array, index) => array.field(array.position(index)?),
        })
    }

    #[inline(never)]
    fn load(&mut self, frame: &Frame<'a>, id: ExprId) -> Flow {
        let place = self.place(frame, id)?;
        self.read(&place)
    }

    #[inline(never)]
    fn assign(&mut self, frame: &Frame<'a>, target: ExprId, op: Option<BinaryOp>, value: ExprId) -> Flow {
        let place = self.place(frame, target)?;
        let value = match op {
            Some(op) => self.combine(frame, op, (target, self.read(&place)?), value)?,
            None => self.eval(frame, value)?,
        };
        match place {
            Place::Local(slot) => self.locals[slot] = value,
            Place::Static(slot) => self.statics[slot] = value.bits(),
            Place::Field(object, index) => self.links.store(&object, index, value),
            Place::Element(array, index) => self.links.store(&array, array.position(index)?, value),
        }
        Ok(Value::UNIT)
    }

    /// Binds the fields of the first arm that fits, and returns its body.
    #[inline(never)]
    fn select(&mut self, frame: &Frame<'a>, subject: ExprId, arms: &[Arm]) -> Flow<ExprId> {
        let subject = self.eval(frame, subject)?;
        let variant = subject.variant();
        let arm = arms.iter().find(|arm| arm.variant.is_none_or(|it| it == variant)).expect("a match covers its enum");
        for (index, binding) in arm.bindings.iter().enumerate() {
            if let Some(local) = binding {
                self.locals[frame.base + local.index()] = subject.field(index);
            }
        }
        Ok(arm.body)
    }

    /// Runs a loop's body once, and says whether the loop goes on.
    fn turn(&mut self, frame: &Frame<'a>, body: ExprId) -> Flow<bool> {
        match self.eval(frame, body) {
            Ok(_) | Err(Exit::Continue) => Ok(true),
            Err(Exit::Break) => Ok(false),
            Err(exit) => Err(exit),
        }
    }

    #[inline(never)]
    fn count(&mut self, frame: &Frame<'a>, counter: LocalId, [start, end]: [ExprId; 2], body: ExprId) -> Flow {
        let prim = self.prim(frame, start);
        let (start, end) = (self.bits(frame, start)?, self.bits(frame, end)?);
        for value in arithmetic::integer(prim, start)..arithmetic::integer(prim, end) {
            self.locals[frame.base + counter.index()] = Value::Bits(arithmetic::wrap(prim, value));
            if !self.turn(frame, body)? {
                break;
            }
        }
        Ok(Value::UNIT)
    }
}
