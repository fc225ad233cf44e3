//! Scalar replacement: the fields of a slot or a new object become SSA values, if its address is used only to reach them.
//!
//! An object that only such an object holds goes the next time that the pass runs.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

use super::Change;
use crate::optimize::analysis::{Defs, insts};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, Replacements, Transfer, Variable, Variables};
use crate::{Access, BinaryOp, Block, Cfg, Conversion, Function, Inst, Op, Type, Value};

/// A larger copy is faster as it is than through registers.
const MAX_TRANSFER: u32 = 128;

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    if !insts(function, cfg).any(|inst| matches!(inst.op, Op::New { .. } | Op::SlotAddress(_))) {
        return Change::None;
    }
    let mut memories = Memories::find(function, cfg);
    let expanded = memories.expand_transfers(function);
    if expanded {
        memories = Memories::find(function, cfg);
    }
    let mut variables = Variables::default();
    for memory in memories.all.iter_mut().filter(|memory| !memory.escapes) {
        memory.escapes = memory.divide(&mut variables).is_none();
    }
    if memories.all.iter().all(|memory| memory.escapes) {
        return Change::Code.when(expanded);
    }
    let mut replacements = Replacements::default();
    for &block in &cfg.order {
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut cells = CellAccess { builder: Builder::at_end(function, block), variables: &mut variables, block };
        cells.builder.insts.reserve(old.len());
        for inst in old {
            let reached = field(&inst).and_then(|(base, offset, _)| Some((memories.kept_in_values(base)?, offset)));
            match (reached, inst.results.first()) {
                (Some((memory, offset)), Some(&result)) => {
                    let ty = cells.builder.values[result];
                    replacements.set(result, cells.read(memory.cell(offset), offset, ty));
                }
                (Some((memory, offset)), None) => cells.write(memory.cell(offset), offset, inst.args[0]),
                (None, Some(&result)) if memories.kept_in_values(result).is_some() => {}
                (None, _) => cells.builder.insts.push(inst),
            }
        }
    }
    variables.finish(function, cfg, replacements);
    Change::Code
}

/// The base, the offset and the value, if the instruction reads or writes at a fixed offset.
fn field(inst: &Inst) -> Option<(Value, u32, Value)> {
    match inst.op {
        Op::Load(Access { offset, scale: 0, .. }) => Some((inst.args[0], offset.try_into().ok()?, inst.results[0])),
        Op::Store(Access { offset, scale: 0, .. }) | Op::Init(Access { offset, scale: 0, .. }) => {
            Some((inst.args[1], offset.try_into().ok()?, inst.args[0]))
        }
        _ => None,
    }
}

/// The bytes that one variable holds: a field, or a whole word that is also reached in parts.
#[derive(Clone, Copy)]
struct Cell {
    offset: u32,
    ty: Type,
    variable: Variable,
}

/// A slot or an object.
#[derive(Clone, Default)]
struct Memory {
    escapes: bool,
    accesses: Vec<(u32, Type)>,
    cells: Vec<Cell>,
}

impl Memory {
    /// Fails if a word is both a reference and a number, or an access straddles two.
    fn divide(&mut self, variables: &mut Variables) -> Option<()> {
        self.accesses.sort_unstable();
        self.accesses.dedup();
        for word in self.accesses.chunk_by(|a, b| a.0 / 8 == b.0 / 8) {
            let is_aligned = word.iter().all(|(offset, ty)| offset.is_multiple_of(ty.bytes()));
            (is_aligned && word.iter().map(|(_, ty)| *ty == Type::Ref).all_equal()).then_some(())?;
            // A float sorts after the integer of its width, and is the better choice: copies use integers.
            let fields =
                word.chunk_by(|a, b| (a.0, a.1.bytes()) == (b.0, b.1.bytes())).map(|same| same[same.len() - 1]);
            let overlap = fields.clone().tuple_windows().any(|(a, b)| a.0 + a.1.bytes() > b.0);
            let cell = |(offset, ty)| Cell { offset, ty, variable: variables.declare(ty) };
            match overlap {
                true => self.cells.extend([(word[0].0 / 8 * 8, Type::I64)].map(cell)),
                false => self.cells.extend(fields.map(cell)),
            }
        }
        Some(())
    }

    fn cell(&self, offset: u32) -> Cell {
        self.cells[self.cells.partition_point(|cell| cell.offset <= offset) - 1]
    }
}

struct Memories {
    /// The slots, and then the objects.
    all: Vec<Memory>,
    of_address: IndexVec<Value, Option<usize>>,
    transfers: Vec<(Block, usize, Transfer)>,
}

impl Memories {
    fn find(function: &Function, cfg: &Cfg) -> Memories {
        let defs = Defs::new(function, cfg);
        let all = vec![Memory { escapes: true, ..Memory::default() }; function.slots.len()];
        let mut memories = Memories { all, of_address: index_vec![None; function.values.len()], transfers: Vec::new() };
        for inst in insts(function, cfg) {
            let index = match inst.op {
                Op::SlotAddress(slot) => slot.index(),
                Op::New { .. } => memories.all.len(),
                _ => continue,
            };
            memories.all.resize(memories.all.len().max(index + 1), Memory::default());
            memories.all[index].escapes = false;
            memories.of_address[inst.results[0]] = Some(index);
        }
        for &block in &cfg.order {
            for (index, inst) in function.blocks[block].insts.iter().enumerate() {
                match Transfer::of(inst, function, &defs).filter(|transfer| transfer.size <= MAX_TRANSFER) {
                    Some(transfer) => memories.note_transfer(block, index, transfer),
                    None => memories.note_inst(inst, function),
                }
            }
            function.blocks[block].exit.uses().for_each(|value| memories.escape(value));
        }
        memories
    }

    fn note_transfer(&mut self, block: Block, index: usize, transfer: Transfer) {
        for side in transfer.from.iter().chain([&transfer.to]) {
            side.index.into_iter().flat_map(|index| [index, side.base]).for_each(|value| self.escape(value));
        }
        self.transfers.push((block, index, transfer));
    }

    fn note_inst(&mut self, inst: &Inst, function: &Function) {
        match field(inst).filter(|&(base, offset, _)| offset != 0 || function.values[base] != Type::Ref) {
            Some((base, offset, value)) => {
                self.escape(value);
                if let Some(index) = self.of_address[base] {
                    self.all[index].accesses.push((offset, function.values[value]));
                }
            }
            None => inst.args.iter().for_each(|&arg| self.escape(arg)),
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some(index) = self.of_address[value] {
            self.all[index].escapes = true;
        }
    }

    fn kept_in_values(&self, address: Value) -> Option<&Memory> {
        Some(&self.all[self.of_address[address]?]).filter(|memory| !memory.escapes)
    }

    /// Spells out the copies to and from memory that can be replaced. Returns whether there were any.
    fn expand_transfers(&self, function: &mut Function) -> bool {
        let is_wanted =
            |it: &Transfer| it.from.iter().chain([&it.to]).any(|side| self.kept_in_values(side.base).is_some());
        let wanted: Vec<_> = self.transfers.iter().filter(|(.., transfer)| is_wanted(transfer)).collect();
        for in_block in wanted.chunk_by(|a, b| a.0 == b.0) {
            let old = std::mem::take(&mut function.blocks[in_block[0].0].insts);
            let mut builder = Builder::at_end(function, in_block[0].0);
            let mut transfers = in_block.iter().peekable();
            for (index, inst) in old.into_iter().enumerate() {
                match transfers.next_if(|it| it.1 == index) {
                    Some((.., transfer)) => transfer.expand(&mut builder),
                    None => builder.insts.push(inst),
                }
            }
        }
        !wanted.is_empty()
    }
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
