//! Walks an expression, in the order in which Gen evaluates it.

use monobox_ir::{Exit, Type, Value};
use monobox_lang::deep;
use monobox_lang::reach::Use;
use monobox_lang::tree::{BinaryOp, ExprId, ExprKind, LocalId};
use monobox_lang::types::{Head, Ty};

use super::memory::{Place, Write};
use super::object::Location;
use super::passing::Call;
use super::{Diverged, Lowered, Lowering, Val};
use crate::analysis::Assigned;
use crate::context::Datum;
use crate::repr::scalar_type;

impl Lowering<'_, '_> {
    pub(super) fn expr(&mut self, expr: ExprId) -> Lowered {
        self.expr_into(expr, None)
    }

    /// A value that goes through memory may be built at `destination`, which nothing reads until then.
    pub(super) fn expr_into(&mut self, expr: ExprId, destination: Option<Place>) -> Lowered {
        let key = self.key(self.ty(expr));
        if self.cx.refuse_if_oversized(key) {
            let cause = self.text("out of memory");
            return self.panic(cause);
        }
        let taken = self.side.taken();
        let val = deep(|| self.lower(expr, destination));
        let outlives = match &val {
            Ok(Val::Memory(place)) => Some(*place) != destination,
            _ => matches!(self.body.exprs[expr].kind, ExprKind::Let(..) | ExprKind::Declare(_)),
        };
        if !outlives {
            self.side.free_since(taken);
        }
        val
    }

    fn lower(&mut self, expr: ExprId, destination: Option<Place>) -> Lowered {
        let (body, ty) = (self.body, self.ty(expr));
        let kind = &body.exprs[expr].kind;
        match kind {
            ExprKind::Literal(bits) => Ok(self.b.constant(scalar_type(self.prim(expr)), *bits).into()),
            ExprKind::Str(text) => Ok(self.text(text).into()),
            ExprKind::Unit => Ok(Val::unit()),
            ExprKind::Local(local) => Ok(self.local(*local)),
            ExprKind::Function(_) | ExprKind::Closure(_) => Ok(self.function_value(expr).into()),
            ExprKind::Call(_, args) | ExprKind::CallTrait(_, args) => {
                let arguments = &self.operands(args)?;
                let used = Use::of(kind).expect("a call is a use");
                self.call(&used, Call { arguments, result: ty, destination })
            }
            ExprKind::CallDyn(method, args) => {
                let arguments = &self.operands(args)?;
                Ok(self.call_dyn(method, Call { arguments, result: ty, destination }))
            }
            ExprKind::ToDyn(value) => {
                let val = self.expr(*value)?;
                Ok(self.trait_object(expr, val).into())
            }
            ExprKind::CallValue(function, args) => {
                let object = self.expr(*function)?.scalar();
                let arguments = &self.operands(args)?;
                Ok(self.call_value(self.ty(*function), object, Call { arguments, result: ty, destination }))
            }
            ExprKind::Builtin(builtin, args) => {
                let arguments = self.operands(args)?;
                self.builtin(*builtin, arguments, ty)
            }
            ExprKind::Construct { variant, fields } => self.construct(ty, *variant, fields, destination),
            ExprKind::Field(holder, field) if !self.cx.keys.is_reference(self.ty(*holder)) => {
                let (of, val) = (self.ty(*holder), self.expr(*holder)?);
                let member = self.member(of, 0, *field);
                Ok(self.extract(of, &val, member))
            }
            ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Static(..) => {
                let parts = self.location_parts(expr)?;
                let location = self.locate(expr, &parts);
                Ok(self.read(location))
            }
            ExprKind::Unary(op, operand) => {
                let x = self.expr(*operand)?.scalar();
                Ok(self.unary(*op, self.prim(expr), x).into())
            }
            ExprKind::Binary(op, left, right) => {
                let operands = [self.expr(*left)?, self.expr(*right)?];
                // An enum of one variant has no scalar, and only `==` and `!=`.
                let [x, y] = operands.map(|val| match &val {
                    Val::Scalars(values) if values.is_empty() => self.b.constant(Type::I8, 0),
                    _ => val.scalar(),
                });
                Ok(self.binary(*op, self.ty(*left), x, y).into())
            }
            ExprKind::And(left, right) => self.short_circuit(*left, *right, false),
            ExprKind::Or(left, right) => self.short_circuit(*left, *right, true),
            ExprKind::Cast(operand) => {
                let x = self.expr(*operand)?.scalar();
                Ok(self.cast(x, self.prim(*operand), self.prim(expr)).into())
            }
            ExprKind::Assign { place, op, value } => self.assign(*place, *op, *value).map(|()| Val::unit()),
            ExprKind::Let(local, value) => {
                let val = self.expr(*value)?;
                self.bind(*local, val);
                Ok(Val::unit())
            }
            ExprKind::Block { statements, tail } => self.block(statements, *tail, destination),
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(*condition, (*then, *otherwise), ty, destination)
            }
            ExprKind::Match(subject, arms) => self.matching(*subject, arms, ty, destination),
            ExprKind::While { condition, body } => self.while_loop(expr, Some(*condition), *body),
            ExprKind::Loop(body) => self.while_loop(expr, None, *body),
            ExprKind::For { counter, start, end, body } => self.for_loop(*counter, *start, *end, *body),
            ExprKind::Declare(local) => {
                self.declare(*local);
                Ok(Val::unit())
            }
            ExprKind::Labeled(label, body) => self.labeled(*label, *body, ty, destination),
            ExprKind::Leave(label, value) => self.leave(*label, *value),
            ExprKind::Break => self.leave_turn(true),
            ExprKind::Continue => self.leave_turn(false),
            ExprKind::Return(Some(value)) => match self.return_expr(*value)? {},
            ExprKind::Return(None) => match self.return_val(self.result_ty, &Val::unit())? {},
        }
    }

    pub(super) fn text(&mut self, text: &str) -> Value {
        self.b.object(self.cx.datum(Datum::Text(text.to_owned())))
    }

    pub(super) fn panic(&mut self, cause: Value) -> Lowered {
        self.b.exit(Exit::Panic(cause));
        Err(Diverged)
    }

    pub(super) fn local(&mut self, local: LocalId) -> Val {
        match &self.locals[&local] {
            &Val::Memory(place) => self.load(place, self.body.locals[local].ty),
            scalars => scalars.clone(),
        }
    }

    pub(super) fn bind(&mut self, local: LocalId, val: Val) {
        let declared = &self.body.locals[local];
        let is_in_frame = matches!(val, Val::Memory(_)) || matches!(*self.assigned, Assigned::InFrame);
        let val = match val {
            _ if declared.mutable && is_in_frame => {
                Val::Memory(Place { changes: true, ..self.spill(declared.ty, &val) })
            }
            _ => self.keep(declared.ty, val),
        };
        self.locals.insert(local, val);
    }

    /// The local is assigned before it is read, but paths may join before that, so it starts as zeros.
    fn declare(&mut self, local: LocalId) {
        let ty = self.body.locals[local].ty;
        let val = match self.register_shape(ty).filter(|_| !matches!(*self.assigned, Assigned::InFrame)) {
            Some(shape) => Val::Scalars(shape.types().map(|ty| self.b.constant(ty, 0)).collect()),
            None => Val::Memory(Place { changes: true, ..self.temporary(ty) }),
        };
        self.locals.insert(local, val);
    }

    /// Evaluates from the left. A value in memory is copied only if a later operand might change it.
    fn operands(&mut self, exprs: &[ExprId]) -> Lowered<Vec<(Ty, Val)>> {
        let last_with_effects = exprs.iter().rposition(|&expr| !self.only_reads(expr));
        let each = exprs.iter().enumerate().map(|(index, &expr)| {
            let (ty, val) = (self.ty(expr), self.expr(expr)?);
            Ok((ty, if Some(index) < last_with_effects { self.keep(ty, val) } else { val }))
        });
        each.collect()
    }

    fn only_reads(&self, mut expr: ExprId) -> bool {
        let is_leaf = |expr: ExprId| {
            matches!(self.body.exprs[expr].kind, ExprKind::Literal(_) | ExprKind::Str(_) | ExprKind::Local(_))
        };
        loop {
            match self.body.exprs[expr].kind {
                ExprKind::Field(holder, _) => expr = holder,
                ExprKind::Index(array, index) if is_leaf(index) => expr = array,
                _ => return is_leaf(expr),
            }
        }
    }

    fn construct(&mut self, ty: Ty, variant: u32, fields: &[(u32, ExprId)], destination: Option<Place>) -> Lowered {
        let exprs: Vec<ExprId> = fields.iter().map(|&(_, expr)| expr).collect();
        let stored = self.operands(&exprs)?.into_iter().zip(fields).map(|((_, val), &(field, _))| {
            let member = self.member(ty, variant, field);
            (member, self.enter_storage(member, val))
        });
        let mut stored: Vec<_> = stored.collect();
        let words = self.lookup.stored_in(&mut self.frame(), ty);
        stored.extend(self.stored_members(ty).into_iter().zip(words.into_iter().map(Val::from)));
        let is_class = self.cx.keys.is_reference(ty);
        Ok(if is_class { self.new_object(ty, &stored).into() } else { self.build(ty, variant, &stored, destination) })
    }

    /// Evaluates the object, or the array and the index, of a place that is not a local.
    fn location_parts(&mut self, place: ExprId) -> Lowered<Vec<Value>> {
        let mut parts = Vec::new();
        self.body.exprs[place].kind.for_each_child(|part| parts.push(part));
        parts.into_iter().map(|part| Ok(self.expr(part)?.scalar())).collect()
    }

    fn locate(&mut self, place: ExprId, parts: &[Value]) -> Location {
        match &self.body.exprs[place].kind {
            ExprKind::Static(id, arguments) => self.global(*id, arguments, self.ty(place)),
            ExprKind::Index(array, _) => self.element(self.ty(*array), parts[0], parts[1]),
            ExprKind::Field(object, field) => {
                let member = self.member(self.ty(*object), 0, *field);
                self.class_field(self.ty(*object), parts[0], member)
            }
            _ => unreachable!("the checker allows no other place"),
        }
    }

    fn assign(&mut self, place: ExprId, op: Option<BinaryOp>, value: ExprId) -> Lowered<()> {
        let ty = self.ty(place);
        let combine = |this: &mut Self, op, old: Val| {
            let operand = this.expr(value)?.scalar();
            Ok(Val::from(this.binary(op, ty, old.scalar(), operand)))
        };
        if let ExprKind::Local(local) = self.body.exprs[place].kind {
            let new = match op {
                Some(op) => {
                    let old = self.local(local);
                    combine(self, op, old)?
                }
                None => self.expr(value)?,
            };
            match self.locals[&local] {
                Val::Memory(own) => self.store(own, ty, &new, Write::Again),
                Val::Scalars(_) => drop(self.locals.insert(local, new)),
            }
            return Ok(());
        }
        let parts = self.location_parts(place)?;
        let (location, new) = match op {
            Some(op) => {
                let location = self.locate(place, &parts);
                let old = self.read(location);
                (location, combine(self, op, old)?)
            }
            None => {
                let new = self.expr(value)?;
                (self.locate(place, &parts), new)
            }
        };
        self.write(location, new);
        Ok(())
    }

    pub(super) fn prim(&self, expr: ExprId) -> monobox_lang::types::Prim {
        let Head::Prim(prim) = self.head(self.ty(expr)) else { unreachable!("the checker found a primitive") };
        prim
    }
}
