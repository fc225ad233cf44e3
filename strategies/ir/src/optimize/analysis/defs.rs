//! Where each value is defined. An answer holds for as long as no instruction moves.

use index_vec::{IndexVec, index_vec};

use crate::{BinaryOp, Block, Cfg, Function, Inst, Op, Symbol, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Def {
    Unknown,
    Param(Block, u32),
    Inst(Block, u32),
}

pub struct Defs(IndexVec<Value, Def>);

impl Defs {
    pub fn new(function: &Function, cfg: &Cfg) -> Defs {
        let mut defs = Defs::empty(function);
        for &block in &cfg.order {
            let data = &function.blocks[block];
            for (index, &param) in data.params.iter().enumerate() {
                defs.0[param] = Def::Param(block, index as u32);
            }
            for (index, inst) in data.insts.iter().enumerate() {
                inst.results.iter().for_each(|&result| defs.0[result] = Def::Inst(block, index as u32));
            }
        }
        defs
    }

    pub fn empty(function: &Function) -> Defs {
        Defs(index_vec![Def::Unknown; function.values.len()])
    }

    /// Adds an instruction to the end of a block.
    pub fn append(&mut self, function: &mut Function, block: Block, inst: Inst) {
        self.0.resize(function.values.len(), Def::Unknown);
        let insts = &mut function.blocks[block].insts;
        inst.results.iter().for_each(|&result| self.0[result] = Def::Inst(block, insts.len() as u32));
        insts.push(inst);
    }

    pub fn get(&self, value: Value) -> Def {
        self.0.get(value).copied().unwrap_or(Def::Unknown)
    }

    pub fn block(&self, value: Value) -> Option<Block> {
        match self.get(value) {
            Def::Param(block, _) | Def::Inst(block, _) => Some(block),
            Def::Unknown => None,
        }
    }

    pub fn inst<'f>(&self, function: &'f Function, value: Value) -> Option<&'f Inst> {
        let Def::Inst(block, index) = self.get(value) else { return None };
        Some(&function.blocks[block].insts[index as usize])
    }

    pub fn op<'f>(&self, function: &'f Function, value: Value) -> Option<&'f Op> {
        self.inst(function, value).map(|inst| &inst.op)
    }

    pub fn constant(&self, function: &Function, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self.op(function, value)? { Some(*bits) } else { None }
    }

    pub fn symbol(&self, function: &Function, value: Value) -> Option<Symbol> {
        if let Op::Address(symbol) = self.op(function, value)? { Some(*symbol) } else { None }
    }

    /// `(x, bits)` if the value is `x` combined with a constant by `op`.
    pub fn with_constant(&self, function: &Function, value: Value, op: BinaryOp) -> Option<(Value, u64)> {
        let inst = self.inst(function, value).filter(|inst| matches!(inst.op, Op::Binary(it) if it == op))?;
        Some((inst.args[0], self.constant(function, inst.args[1])?))
    }

    /// Whether the instruction makes an array without elements, which cannot fail and reads nothing.
    pub fn is_empty_array(&self, function: &Function, inst: &Inst) -> bool {
        matches!(inst.op, Op::NewArray(_)) && self.constant(function, inst.args[1]) == Some(0)
    }

    pub fn is_never_null(&self, function: &Function, value: Value) -> bool {
        matches!(self.op(function, value), Some(Op::New { .. } | Op::NewArray(_) | Op::Box(_) | Op::Address(_)))
    }
}
