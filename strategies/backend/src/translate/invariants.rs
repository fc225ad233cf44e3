//! Gives a loop without calls its own copies of the values that it only reads.
//!
//! Cranelift's register allocator cuts up a value that outlives a call, and joins the parts by moves and loads even
//! inside such a loop. A copy lives only in the loop, and so stays in one register.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, InstBuilder};
use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use monobox_ir::{Block, Function, Inst, Loops, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::Translator;
use super::liveness::is_call;
use super::values::Location;

/// More of one kind would not find registers.
const MAX_COPIES: usize = 8;

pub struct Invariants {
    /// The header of the outermost loop without calls that holds each block.
    nests: IndexVec<Block, Option<Block>>,
    present_nest: Option<Block>,
    copies: FxHashMap<(Block, Value), ir::Value>,
}

impl Invariants {
    pub fn new(body: &Function, loops: &Loops) -> Invariants {
        let mut nests = index_vec![None; body.blocks.len()];
        // The call that makes a long array is rare, but values are cut up around it all the same.
        let calls = |inst: &Inst| is_call(inst) || matches!(inst.op, Op::NewArray(_));
        let has_call: IndexVec<Block, bool> = body.blocks.iter().map(|it| it.insts.iter().any(calls)).collect();
        if has_call.raw.contains(&true) {
            for it in loops.all.iter().filter(|it| !it.blocks.iter().any(|&block| has_call[block])) {
                it.blocks.iter().for_each(|&block| nests[block] = Some(it.header));
            }
        }
        Invariants { nests, present_nest: None, copies: FxHashMap::default() }
    }

    pub fn enter(&mut self, block: Block) {
        self.present_nest = self.nests[block];
    }

    pub fn copy_of(&self, value: Value) -> Option<ir::Value> {
        self.copies.get(&(self.present_nest?, value)).copied()
    }
}

impl Translator<'_> {
    /// `way_in` is the only jump that leads into the loop.
    pub(super) fn copy_invariants(&mut self, header: Block, way_in: ir::Inst) {
        let Some(it) = self.loops.innermost(header).filter(|_| self.invariants.nests[header] == Some(header)) else {
            return;
        };
        let deepest_first = it.blocks.iter().sorted_by_key(|&&block| std::cmp::Reverse(self.loops.depth(block)));
        let used = deepest_first.flat_map(|&block| self.body.blocks[block].uses());
        let invariants = used.filter_map(|value| match self.locations[value] {
            Location::Plain(register) if self.body.values[value] != Type::I8 => Some((value, register)),
            _ => None,
        });
        let mut cursor = FuncCursor::new(self.builder.func).at_inst(way_in);
        let is_in_float_register =
            |value: Value| self.body.values[value].is_float() || self.body.values[value].is_vector();
        let (floats, integers): (Vec<_>, Vec<_>) = invariants.unique().partition(|it| is_in_float_register(it.0));
        for (value, register) in [floats, integers].into_iter().flat_map(|kind| kind.into_iter().take(MAX_COPIES)) {
            // Cranelift has no instruction that only copies, and it would see through an addition of 0.
            let copy = match is_in_float_register(value) {
                true => cursor.ins().bor(register, register),
                false => cursor.ins().rotr_imm_u(register, 0),
            };
            self.invariants.copies.insert((header, value), copy);
        }
    }
}
