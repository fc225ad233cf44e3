//! Ways to change a function that several passes share.

mod compact;
mod copies;
mod duplicate;
mod iterations;
mod variables;

pub use compact::compact;
pub use copies::{Side, Transfer};
pub use duplicate::Duplicator;
pub use iterations::{LoopCode, Renaming, escaping_values};
pub use variables::{Variable, Variables};

use index_vec::IndexVec;
use itertools::Itertools;

use super::analysis::Linear;
use crate::{Access, BinaryOp, Block, BlockData, Cfg, Edge, Function, Inst, Op, Safety, Type, Value};

/// Which values stand for others.
#[derive(Default)]
pub struct Replacements(IndexVec<Value, Value>);

impl Replacements {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Setting a value to itself takes its replacement back.
    pub fn set(&mut self, old: Value, new: Value) {
        if self.0.len() <= old.index() {
            self.0.extend((self.0.len()..old.index() + 64).map(Value::new));
        }
        self.0[old] = new;
    }

    pub fn set_all(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.set(old, new));
    }

    pub fn get(&self, mut value: Value) -> Value {
        while let Some(&next) = self.0.get(value).filter(|&&next| next != value) {
            value = next;
        }
        value
    }

    /// Changes every use.
    pub fn apply(mut self, function: &mut Function) {
        if self.is_empty() {
            return;
        }
        for value in self.0.indices() {
            self.0[value] = self.get(value);
        }
        for block in &mut function.blocks {
            map_uses(block, |value| self.get(value));
        }
    }
}

pub fn map_uses(block: &mut BlockData, mut map: impl FnMut(Value) -> Value) {
    for inst in &mut block.insts {
        inst.args.iter_mut().for_each(|arg| *arg = map(*arg));
    }
    block.exit.map_uses(map);
}

/// Changes the definitions too.
pub fn map_values(block: &mut BlockData, mut map: impl FnMut(Value) -> Value) {
    let results = block.insts.iter_mut().flat_map(|inst| &mut inst.results);
    block.params.iter_mut().chain(results).for_each(|value| *value = map(*value));
    map_uses(block, map);
}

/// Visits the edges that lead to a block, each with the block that it leaves.
pub fn edit_incoming(function: &mut Function, cfg: &Cfg, to: Block, mut edit: impl FnMut(Block, &mut Edge)) {
    for &pred in cfg.preds(to).iter().dedup() {
        edit_edges_to(&mut function.blocks[pred], to, |edge| edit(pred, edge));
    }
}

fn edit_edges_to(from: &mut BlockData, to: Block, edit: impl FnMut(&mut Edge)) {
    from.exit.edges_mut().iter_mut().filter(|edge| edge.to == to).for_each(edit);
}

pub fn add_param(function: &mut Function, block: Block, ty: Type) -> Value {
    let param = function.values.push(ty);
    function.blocks[block].params.push(param);
    param
}

/// Removes the parameters, other than the function's own, that `keep` rejects, and their arguments.
pub fn retain_params(function: &mut Function, cfg: &Cfg, keep: impl Fn(Value) -> bool) {
    for &block in &cfg.order[1..] {
        let mut params = std::mem::take(&mut function.blocks[block].params);
        if !params.iter().all(|&param| keep(param)) {
            edit_incoming(function, cfg, block, |_, edge| {
                edge.args =
                    edge.args.iter().zip(&params).filter(|(_, param)| keep(**param)).map(|(arg, _)| *arg).collect();
            });
            params.retain(|&param| keep(param));
        }
        function.blocks[block].params = params;
    }
}

/// Appends new instructions to a list.
pub struct Builder<'a> {
    pub values: &'a mut IndexVec<Value, Type>,
    pub insts: &'a mut Vec<Inst>,
}

impl<'a> Builder<'a> {
    pub fn at_end(function: &'a mut Function, block: Block) -> Builder<'a> {
        Builder { values: &mut function.values, insts: &mut function.blocks[block].insts }
    }

    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let result = self.values.push(ty);
        self.insts.push(Inst::new(op, args, &[result]));
        result
    }

    pub fn load(&mut self, access: Access, place: &[Value], ty: Type, safety: Safety) -> Value {
        let result = self.values.push(ty);
        self.insts.push(Inst { safety, ..Inst::new(Op::Load(access), place, &[result]) });
        result
    }

    pub fn constant(&mut self, bits: u64, ty: Type) -> Value {
        self.value(Op::Const(bits & ty.mask()), &[], ty)
    }

    /// Combines `x` with a constant of its type.
    pub fn with_constant(&mut self, op: BinaryOp, x: Value, bits: u64) -> Value {
        let ty = self.values[x];
        let y = self.constant(bits, ty);
        self.value(Op::Binary(op), &[x, y], ty)
    }

    pub fn linear(&mut self, sum: &Linear, ty: Type) -> Value {
        let mut total = None;
        // A term that is added starts the sum, if there is one.
        for &(value, factor) in sum.terms.iter().sorted_by_key(|term| term.1 < 0) {
            total = Some(match (total, factor) {
                (None, 1) => value,
                (None, _) => self.with_constant(BinaryOp::Mul, value, factor as u64),
                (Some(total), 1) => self.value(Op::Binary(BinaryOp::Add), &[total, value], ty),
                (Some(total), -1) => self.value(Op::Binary(BinaryOp::Sub), &[total, value], ty),
                (Some(total), _) => {
                    let term = self.with_constant(BinaryOp::Mul, value, factor as u64);
                    self.value(Op::Binary(BinaryOp::Add), &[total, term], ty)
                }
            });
        }
        match total {
            None => self.constant(sum.constant as u64, ty),
            Some(total) if sum.constant == 0 => total,
            Some(total) => self.with_constant(BinaryOp::Add, total, sum.constant as u64),
        }
    }

    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.insts.push(Inst::new(op, args, &[]));
    }
}
