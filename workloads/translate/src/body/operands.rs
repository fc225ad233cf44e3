//! Keeps operands in the order that Gen evaluates them, with as few temporaries as that takes.

use monobox_lang::tree::ExprId;

use super::{Effects, Statements, Value, Writer};
use crate::dialect::Dialect;

/// A deeper expression is cut, since compilers recurse on it.
const DEEPEST: u32 = 24;

/// A translated expression whose statements are not yet placed.
pub struct Operand {
    pub before: Statements,
    pub value: Option<Value>,
}

impl Operand {
    pub fn ready(value: Value) -> Operand {
        Operand { before: Statements::default(), value: Some(value) }
    }

    pub fn effects(&self) -> Effects {
        self.before.effects | self.value.as_ref().map_or(Effects::NONE, |value| value.effects)
    }

    /// Its value, if it needs no statement.
    pub fn plain(&self) -> Option<&Value> {
        self.value.as_ref().filter(|_| self.before.lines.is_empty())
    }
}

impl<D: Dialect> Writer<'_, D> {
    pub(super) fn operand(&mut self, id: ExprId) -> Operand {
        let (before, value) = self.apart(|writer| writer.shallow_value(id));
        Operand { before, value }
    }

    pub(super) fn shallow_value(&mut self, id: ExprId) -> Option<Value> {
        let value = self.value(id)?;
        Some(if value.depth > DEEPEST { self.spill(&value) } else { value })
    }

    /// An operand that can be read again and again with the same result, whatever `meanwhile` does.
    pub(super) fn pinned(&mut self, operand: Operand, meanwhile: Effects) -> Operand {
        let (before, value) = self.apart(|writer| {
            writer.out.append(operand.before);
            let value = operand.value?;
            let is_simple = value.code.is_name() || value.code.literal.is_some();
            Some(if is_simple && !value.effects.conflicts_with(meanwhile) { value } else { writer.spill(&value) })
        });
        Operand { before, value }
    }

    pub(super) fn operands(&mut self, ids: impl IntoIterator<Item = ExprId>) -> Option<Vec<Value>> {
        let operands = ids.into_iter().map(|id| self.operand(id)).collect();
        self.sequence(operands, D::ORDERS_OPERANDS)
    }

    /// Writes the operands' statements. `ordered` says that their values will be evaluated from left to right.
    pub(super) fn sequence(&mut self, operands: Vec<Operand>, ordered: bool) -> Option<Vec<Value>> {
        // What later operands do that could happen before this one's value is evaluated.
        let mut overtaking = Effects::NONE;
        let mut spills = vec![false; operands.len()];
        for (operand, spill) in operands.iter().zip(&mut spills).rev() {
            *spill = operand.value.as_ref().is_some_and(|value| value.effects.conflicts_with(overtaking));
            overtaking |= if *spill || !ordered { operand.effects() } else { operand.before.effects };
        }
        let values = operands.into_iter().zip(spills).map(|(operand, spill)| {
            self.out.append(operand.before);
            operand.value.map(|value| if spill { self.spill(&value) } else { value })
        });
        values.collect()
    }
}
