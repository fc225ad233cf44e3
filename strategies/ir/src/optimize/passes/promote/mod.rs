//! Scalar replacement: the fields of a slot or a new object become SSA values, if its address is used only to reach them.
//!
//! An object that only such an object holds goes the next time that the pass runs.

mod budget;
mod memories;
mod pieces;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::memories::{Memories, Memory, distinct_fields, field_access};
use self::pieces::Pieces;
use super::Change;
use crate::optimize::analysis::{Loops, guarded_values, insts};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, Replacements, Transfer, Variable, Variables};
use crate::{BinaryOp, Block, Cfg, Conversion, Function, Inst, Op, Type, Value};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    if !insts(function, cfg).any(|inst| matches!(inst.op, Op::New { .. } | Op::SlotAddress(_))) {
        return Change::None;
    }
    let mut memories = Memories::find(function, cfg);
    let expanded = expand_transfers(&memories, function);
    if expanded {
        memories = Memories::find(function, cfg);
        memories.keep_what_is_copied();
    }
    for memory in &mut memories.all {
        memory.accesses.sort_unstable();
        memory.accesses.dedup();
    }
    budget::enforce(&mut memories.all, function, cfg);
    let mut variables = Variables::default();
    let cells: Vec<Vec<Cell>> = memories.all.iter_mut().map(|memory| divide(memory, &mut variables)).collect();
    if memories.all.iter().all(|memory| memory.escapes) {
        return Change::Code.when(expanded);
    }
    let forgotten = slots_by_loop(&memories.all[..function.slots.len()], function, cfg);
    let guarded = guarded_values(function, cfg);
    let mut replacements = Replacements::default();
    for &block in &cfg.order {
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut access = CellAccess { builder: Builder::at_end(function, block), variables: &mut variables, block };
        access.builder.insts.reserve(old.len());
        for &cell in forgotten.get(&block).into_iter().flatten().flat_map(|&slot| &cells[slot]) {
            let zero = access.builder.constant(0, cell.ty);
            access.write(cell, cell.offset, zero);
        }
        for inst in old {
            let reached = field_access(&inst).and_then(|(base, offset, _)| {
                let cells = &cells[memories.index_if_kept(base)?];
                Some((cells[cells.partition_point(|cell| cell.offset <= offset) - 1], offset))
            });
            match (reached, inst.results.first()) {
                (Some((cell, offset)), Some(&result)) => {
                    let ty = access.builder.values[result];
                    replacements.set(result, access.read(cell, offset, ty));
                    if ty == Type::Ref && guarded.contains(&inst.args[0]) {
                        access.builder.insts.push(Inst::guard(result));
                    }
                }
                (Some((cell, offset)), None) => access.write(cell, offset, inst.args[0]),
                (None, Some(&result)) if memories.index_if_kept(result).is_some() => {}
                (None, None) if inst.op == Op::Guard && memories.index_if_kept(inst.args[0]).is_some() => {}
                (None, _) => access.builder.insts.push(inst),
            }
        }
    }
    variables.finish(function, cfg, replacements);
    Change::Code
}

/// Spells out the copies to and from memory that can be replaced. Returns whether there were any.
fn expand_transfers(memories: &Memories, function: &mut Function) -> bool {
    let is_wanted = |it: &Transfer| it.sides().any(|side| memories.index_if_kept(side.base).is_some());
    let wanted: Vec<_> = memories.transfers.iter().filter(|(.., transfer)| is_wanted(transfer)).collect();
    if wanted.is_empty() {
        return false;
    }
    let mut pieces = Pieces::new(memories, wanted.iter().map(|(.., transfer)| transfer));
    for in_block in wanted.chunk_by(|a, b| a.0 == b.0) {
        let old = std::mem::take(&mut function.blocks[in_block[0].0].insts);
        let mut builder = Builder::at_end(function, in_block[0].0);
        let mut transfers = in_block.iter().peekable();
        for (index, inst) in old.into_iter().enumerate() {
            match transfers.next_if(|it| it.1 == index) {
                Some((.., transfer)) => transfer.expand(&mut builder, |done| pieces.of(memories, transfer, done)),
                None => builder.insts.push(inst),
            }
        }
    }
    true
}

/// Under each loop's header, the slots that are used only within that loop. These carry nothing from turn to turn.
fn slots_by_loop(slots: &[Memory], function: &Function, cfg: &Cfg) -> FxHashMap<Block, Vec<usize>> {
    let mut by_header: FxHashMap<Block, Vec<usize>> = FxHashMap::default();
    let mut spread = slots.iter().enumerate().filter(|(_, it)| it.is_carried()).peekable();
    if spread.peek().is_some() {
        let loops = Loops::new(function, cfg);
        for (index, Memory { blocks, .. }) in spread {
            let mut around = loops.around(blocks[0]).map(|index| &loops.all[index]);
            if let Some(scope) = around.find(|it| blocks.iter().all(|&block| loops.contains(it, block))) {
                by_header.entry(scope.header).or_default().push(index);
            }
        }
    }
    by_header
}

/// The bytes that one variable holds: a field, or a whole word that is also reached in parts.
#[derive(Clone, Copy)]
struct Cell {
    offset: u32,
    ty: Type,
    variable: Variable,
}

/// The memory has to stay if a word of it is both a reference and a number.
fn divide(memory: &mut Memory, variables: &mut Variables) -> Vec<Cell> {
    let words = memory.accesses.chunk_by(|a, b| a.0 / 8 == b.0 / 8);
    memory.escapes |= !words.clone().all(|word| word.iter().map(|(_, ty)| *ty == Type::Ref).all_equal());
    let words = words.filter(|_| !memory.escapes);
    let fields = words.flat_map(|word| distinct_fields(word).unwrap_or_else(|| vec![(word[0].0 / 8 * 8, Type::I64)]));
    fields.map(|(offset, ty)| Cell { offset, ty, variable: variables.declare(ty) }).collect()
}

/// Reads and writes cells, or parts of them, in one block.
struct CellAccess<'a> {
    builder: Builder<'a>,
    variables: &'a mut Variables,
    block: Block,
}

impl CellAccess<'_> {
    fn read(&mut self, cell: Cell, offset: u32, ty: Type) -> Value {
        let mut value = self.variables.read(cell.variable, self.block, self.builder.values);
        if ty.bytes() < cell.ty.bytes() {
            let shifted = self.builder.with_constant(BinaryOp::UnsignedShr, value, (8 * (offset - cell.offset)).into());
            value = self.builder.value(Op::Convert(Conversion::Truncate), &[shifted], narrow_integer(ty));
        }
        self.reinterpret(value, ty)
    }

    fn write(&mut self, cell: Cell, offset: u32, mut value: Value) {
        let ty = self.builder.values[value];
        if ty.bytes() < cell.ty.bytes() {
            let shift = u64::from(8 * (offset - cell.offset));
            let old = self.read(cell, cell.offset, cell.ty);
            let rest = self.builder.with_constant(BinaryOp::And, old, !(ty.mask() << shift));
            let bits = self.reinterpret(value, narrow_integer(ty));
            let wide = self.builder.value(Op::Convert(Conversion::ZeroExtend), &[bits], cell.ty);
            let shifted = self.builder.with_constant(BinaryOp::Shl, wide, shift);
            value = self.builder.value(Op::Binary(BinaryOp::Or), &[rest, shifted], cell.ty);
        }
        let value = self.reinterpret(value, cell.ty);
        self.variables.write(cell.variable, self.block, value);
    }

    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.builder.values[value] == ty {
            value
        } else {
            self.builder.value(Op::Convert(Conversion::Bitcast), &[value], ty)
        }
    }
}

fn narrow_integer(ty: Type) -> Type {
    if ty == Type::F32 { Type::I32 } else { ty }
}
