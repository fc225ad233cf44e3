//! Checks that a pass which has made loads or stores of vectors has shown each to lie within its array.
//!
//! Such an access is in a loop of this form, where all but `base`, `start` and `last` may be constants:
//!
//! ```text
//!     require last ult MAX_SPAN
//!     require 0 le low                         ; at or below the least element that is reached
//!     require high ult (load length [base + 8]) ; at or above the greatest
//!   loop(counter = 0, index = start):
//!     load [base + offset + index * scale]
//!     repeat with (counter + width, index + step * width) while counter + width le last
//! ```
//!
//! The scale is at most an element's size: it is a lane's, or that of an `element load`, or is tested against the descriptor.
//! So the counter stays in `0..=last`, and the index between `start` and `start + step * last`. The ends lie less than 2^63
//! apart, so nothing wraps between them. Later passes may fold the tests, and are held by the rules for what may move.

use itertools::Itertools;
use monobox_runtime::descriptor::ELEMENTS_OFFSET;

use super::{Check, require};
use crate::optimize::analysis::{Def, Defs, ELEMENT_SIZE, HEADER, LENGTH, Linear, SMALL, incoming};
use crate::{
    Access, BinaryOp, Block, Cfg, Condition, Exit, Function, Inst, MAX_SPAN, Op, Safety, Type, VECTOR_BYTES, Value,
};

/// The access, its base and index, and the type, if the instruction loads or stores a vector.
fn vector_access<'a>(inst: &'a Inst, function: &Function) -> Option<(Access, &'a [Value], Type)> {
    let (access, address, value) = match inst.op {
        Op::Load(access) => (access, &inst.args[..], inst.results[0]),
        Op::Store(access) => (access, &inst.args[1..], inst.args[0]),
        _ => return None,
    };
    function.values[value].is_vector().then(|| (access, address, function.values[value]))
}

/// An error has the block and the index of the instruction.
pub fn check(old: &Function, new: &Function, cfg: &Cfg) -> Result<(), (Block, usize, &'static str)> {
    if old.values.iter().any(|ty| ty.is_vector()) || !new.values.iter().any(|ty| ty.is_vector()) {
        return Ok(());
    }
    let prover = Prover { function: new, cfg, defs: Defs::new(new, cfg), first_new: old.values.next_idx() };
    for &block in &cfg.order {
        for (index, inst) in new.blocks[block].insts.iter().enumerate() {
            if let Some((access, address, ty)) = vector_access(inst, new) {
                let checked = prover.check(access, address, ty.lane_bytes(), old);
                checked.map_err(|problem| (block, index, problem))?;
            }
        }
    }
    Ok(())
}

struct Prover<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    defs: Defs,
    /// What the pass found is taken as it is, and what it has made is taken apart.
    first_new: Value,
}

impl Prover<'_> {
    fn check(&self, access: Access, address: &[Value], lane_bytes: u32, old: &Function) -> Check {
        let (header, start, step, last) = address
            .get(1)
            .and_then(|&index| self.walk(index))
            .ok_or("a vector's index is no counter of a counted loop")?;
        let is_short = |(last_tested, limit): (Linear, Value)| {
            last_tested == last && self.linear(limit).as_number().is_some_and(|limit| (0..=MAX_SPAN).contains(&limit))
        };
        require(self.facts(header, Condition::UnsignedLt).any(is_short), "a vector loop's count is not tested")?;

        let mut old_insts = old.blocks.iter().flat_map(|block| &block.insts);
        let is_element = |inst: &Inst| {
            let is_like = |it: Access| (it.scale, it.region) == (access.scale, access.region);
            inst.safety == Safety::Element && matches!(inst.op, Op::Load(it) if is_like(it))
        };
        let is_size = |(size, loaded): (Linear, Value)| {
            let descriptor = self.source_of(loaded, &ELEMENT_SIZE);
            size.as_number() == Some(access.scale.into())
                && descriptor.and_then(|it| self.source_of(it, &HEADER)) == Some(address[0])
        };
        let fits =
            access.scale <= lane_bytes || old_insts.any(is_element) || self.facts(header, Condition::Eq).any(is_size);
        require(fits, "a vector's scale may be more than its array's elements")?;

        let first_byte = i64::from(access.offset) - ELEMENTS_OFFSET as i64;
        let element = |byte: i64| byte.div_euclid(access.scale.into());
        let least = start.plus(&last, step.min(0)).offset(element(first_byte));
        let greatest = start.plus(&last, step.max(0)).offset(element(first_byte + i64::from(VECTOR_BYTES) - 1));
        let is_at_most =
            |a: &Linear, b: &Linear| b.plus(a, -1).as_number().is_some_and(|gap| (0..=*SMALL.end()).contains(&gap));
        let covers_start =
            |(zero, low): (Linear, Value)| zero == Linear::default() && is_at_most(&self.linear(low), &least);
        require(self.facts(header, Condition::Le).any(covers_start), "a vector may start before its array")?;
        let covers_end = |(high, length): (Linear, Value)| {
            self.source_of(length, &LENGTH) == Some(address[0]) && is_at_most(&greatest, &high)
        };
        require(self.facts(header, Condition::UnsignedLt).any(covers_end), "a vector may end after its array")
    }

    /// What the value was loaded from, if by this operation.
    fn source_of(&self, value: Value, load: &Op) -> Option<Value> {
        self.defs.inst(self.function, value).filter(|inst| inst.op == *load).map(|inst| inst.args[0])
    }

    /// The header of the index's loop, and its `start`, `step` and `last`.
    fn walk(&self, index: Value) -> Option<(Block, Linear, i64, Linear)> {
        let Def::Param(header, position) = self.defs.get(index) else { return None };
        let ((_, entry), (latch, back)) = incoming(self.function, self.cfg, header).collect_tuple()?;
        let params = &self.function.blocks[header].params;
        let advance =
            |position: usize| self.linear(back.args[position]).plus(&Linear::of(params[position]), -1).as_number();
        let (next, last) = self.test_to(latch, header, Condition::Le)?;
        let counter = back.args.iter().position(|&arg| arg == next)?;
        let (width, stride) = (advance(counter)?, advance(position as usize)?);
        let counts_from_zero =
            self.linear(entry.args[counter]) == Linear::default() && width > 0 && SMALL.contains(&width);
        let is_fixed = self.defs.block(last).is_some_and(|home| !self.cfg.dominates(header, home));
        let start = self.linear(entry.args[position as usize]);
        (counts_from_zero && is_fixed && SMALL.contains(&stride) && stride % width == 0)
            .then(|| (header, start, stride / width, self.linear(last)))
    }

    /// The two sides of the comparison that holds on the edge between these blocks.
    fn test_to(&self, from: Block, to: Block, condition: Condition) -> Option<(Value, Value)> {
        let Exit::Branch(test, [then, otherwise]) = &self.function.blocks[from].exit else { return None };
        let inst = self.defs.inst(self.function, *test).filter(|inst| inst.op == Op::Compare(condition))?;
        (then.to == to && otherwise.to != to).then(|| (inst.args[0], inst.args[1]))
    }

    /// The comparisons of this kind that hold wherever the block runs.
    fn facts(&self, block: Block, condition: Condition) -> impl Iterator<Item = (Linear, Value)> {
        std::iter::successors(Some(block), |&block| self.cfg.idom(block)).filter_map(move |block| {
            let &[only] = self.cfg.preds(block) else { return None };
            self.test_to(only, block, condition).map(|(left, right)| (self.linear(left), right))
        })
    }

    fn linear(&self, value: Value) -> Linear {
        let Some(inst) = self.defs.inst(self.function, value).filter(|_| value >= self.first_new) else {
            return Linear::of(value);
        };
        let operand = |index: usize| self.linear(inst.args[index]);
        match inst.op {
            Op::Const(bits) => Linear::number(bits as i64),
            Op::Binary(BinaryOp::Add) => operand(0).plus(&operand(1), 1),
            Op::Binary(BinaryOp::Sub) => operand(0).plus(&operand(1), -1),
            Op::Binary(BinaryOp::Mul) if let Some(factor) = operand(1).as_number() => {
                Linear::default().plus(&operand(0), factor)
            }
            _ => Linear::of(value),
        }
    }
}
