//! Reading and assigning locals, statics, fields and elements.

use monobox_lang::tree::{BinaryOp, ExprId, ExprKind, LocalId};
use monobox_lang::types::Head;

use super::operands::Operand;
use super::{Effects, Value, Writer};
use crate::code::{Code, symbol};
use crate::dialect::{Dialect, Place};

impl<'a, D: Dialect> Writer<'a, D> {
    pub(super) fn local(&self, id: LocalId) -> Value {
        let local = &self.body.locals[id];
        Value::leaf(
            Code::atom(&self.names[&id]),
            local.ty,
            if local.mutable { Effects::READS_LOCAL } else { Effects::NONE },
        )
    }

    /// The expressions that say which place is meant.
    pub(super) fn locators(&self, place: ExprId) -> Vec<ExprId> {
        match self.body.exprs[place].kind {
            ExprKind::Field(object, _) => vec![object],
            ExprKind::Index(array, index) => vec![array, index],
            _ => Vec::new(),
        }
    }

    pub(super) fn load(&self, id: ExprId, locators: &[Value]) -> Value {
        if let ExprKind::Local(local) = self.body.exprs[id].kind {
            return self.local(local);
        }
        let place = self.place(id, locators);
        let effects = match place {
            Place::Field { of, .. } if !self.cx.is_class(of) => Effects::NONE,
            Place::Element { of, .. } if self.cx.head(of) == Head::Str => Effects::CHECKS_INDEX,
            Place::Element { .. } => Effects::CHECKS_INDEX | Effects::READS_MEMORY,
            Place::Field { .. } | Place::Static(..) => Effects::READS_MEMORY,
        };
        let value = Value::of(self.dialect.load(&place), self.ty(id), effects, locators);
        if self.holds_boxes(&place) { self.unboxed(value) } else { value }
    }

    pub(super) fn assign(&mut self, place: ExprId, op: Option<BinaryOp>, value: ExprId) -> Option<()> {
        let mut operands: Vec<Operand> = self.locators(place).into_iter().map(|id| self.operand(id)).collect();
        let value = self.operand(value);
        let Some(op) = op else {
            let is_checked_early = D::CHECKS_INDEX_EARLY && matches!(self.body.exprs[place].kind, ExprKind::Index(..));
            let goes_first = is_checked_early && value.effects().conflicts_with(Effects::CHECKS_INDEX);
            operands.push(if goes_first { self.pinned(value, Effects::NONE) } else { value });
            let mut locators = self.sequence(operands, D::ORDERS_OPERANDS)?;
            let value = locators.pop().expect("the value is the last operand");
            self.store(place, &locators, value, None);
            return Some(());
        };
        let operands = operands.into_iter().map(|operand| self.pinned(operand, value.effects())).collect();
        let locators = self.sequence(operands, D::ORDERS_OPERANDS)?;
        let old = Operand::ready(self.load(place, &locators));
        let pair = self.sequence(vec![old, value], D::ORDERS_OPERANDS)?;
        self.store(place, &locators, self.binary(op, self.ty(place), &pair), Some(op));
        Some(())
    }

    fn store(&mut self, id: ExprId, locators: &[Value], value: Value, op: Option<BinaryOp>) {
        let (statement, effects) = if let ExprKind::Local(local) = self.body.exprs[id].kind {
            (format!("{} = {}{}", self.names[&local], value.code, D::END), Effects::WRITES_LOCAL)
        } else {
            let place = self.place(id, locators);
            let code = if self.holds_boxes(&place) { self.dialect.boxed(value.code, value.ty) } else { value.code };
            (self.dialect.store(&place, &code), Effects::ACTS)
        };
        let statement = op.and_then(|op| compound(&statement, symbol(op))).unwrap_or(statement);
        self.out.push(statement, locators.iter().fold(effects | value.effects, |all, locator| all | locator.effects));
    }

    fn place<'v>(&self, id: ExprId, locators: &'v [Value]) -> Place<'v>
    where
        'a: 'v,
    {
        match (&self.body.exprs[id].kind, locators) {
            (ExprKind::Static(id, args), []) => Place::Static(*id, args),
            (&ExprKind::Field(_, index), [object]) => Place::Field { object: &object.code, of: object.ty, index },
            (_, [array, index]) => Place::Element { array: &array.code, of: array.ty, index: &index.code },
            _ => unreachable!("a place is a local, a static, a field or an element"),
        }
    }

    fn holds_boxes(&self, place: &Place) -> bool {
        match *place {
            Place::Static(..) => false,
            Place::Field { of, index, .. } => self.cx.is_param(self.cx.fields(of, 0)[index as usize].ty),
            Place::Element { of, .. } => self.cx.head(of) == Head::Array,
        }
    }
}

/// `x += y;` for `x = x + y;`, where the language spelled the whole operation with its operator.
fn compound(statement: &str, symbol: &str) -> Option<String> {
    let (place, value) = statement.split_once(" = ")?;
    let operand = value.strip_prefix(&format!("{place} {symbol} "))?;
    Some(format!("{place} {symbol}= {operand}"))
}
