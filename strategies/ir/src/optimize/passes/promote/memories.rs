//! Finds the slots and new objects of a function, how each is accessed, and whether its address gets away.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

use crate::optimize::analysis::{Defs, insts};
use crate::optimize::edit::Transfer;
use crate::{Access, Block, Cfg, Function, Inst, Op, Type, Value};

/// A larger copy is faster as it is than through registers.
const MAX_TRANSFER: u32 = 128;

/// An offset and a type.
pub type Field = (u32, Type);

/// The base, the offset and the value, if the instruction reads or writes at a fixed offset.
pub fn field_access(inst: &Inst) -> Option<(Value, u32, Value)> {
    match inst.op {
        Op::Load(Access { offset, scale: 0, .. }) => Some((inst.args[0], offset.try_into().ok()?, inst.results[0])),
        Op::Store(Access { offset, scale: 0, .. }) | Op::Init(Access { offset, scale: 0, .. }) => {
            Some((inst.args[1], offset.try_into().ok()?, inst.args[0]))
        }
        _ => None,
    }
}

/// One field for each range of bytes among sorted accesses, unless two ranges overlap.
pub fn distinct_fields(accesses: &[Field]) -> Option<Vec<Field>> {
    // A float sorts after the integer of its width, and is the better choice: untyped copies use integers.
    let same_bytes = accesses.chunk_by(|a, b| (a.0, a.1.bytes()) == (b.0, b.1.bytes()));
    let fields: Vec<Field> = same_bytes.map(|same| same[same.len() - 1]).collect();
    fields.iter().tuple_windows().all(|(a, b)| a.0 + a.1.bytes() <= b.0).then_some(fields)
}

/// A slot or an object.
#[derive(Clone, Default)]
pub struct Memory {
    pub escapes: bool,
    pub accesses: Vec<Field>,
    /// The blocks of the accesses, in order.
    pub blocks: Vec<Block>,
}

impl Memory {
    /// Whether it is to be kept in values that pass from block to block.
    pub fn is_carried(&self) -> bool {
        !self.escapes && self.blocks.first() != self.blocks.last()
    }
}

pub struct Memories {
    /// The slots, and then the objects.
    pub all: Vec<Memory>,
    /// Each with its block and its position there.
    pub transfers: Vec<(Block, usize, Transfer)>,
    of_address: IndexVec<Value, Option<usize>>,
}

impl Memories {
    pub fn find(function: &Function, cfg: &Cfg) -> Memories {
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
                    None => memories.note_inst(block, inst, function),
                }
            }
            function.blocks[block].exit.uses().for_each(|value| memories.escape(value));
        }
        memories
    }

    /// A copy that has not been spelled out needs both of its memories to stay.
    pub fn keep_what_is_copied(&mut self) {
        for (.., transfer) in std::mem::take(&mut self.transfers) {
            transfer.sides().for_each(|side| self.escape(side.base));
        }
    }

    fn note_transfer(&mut self, block: Block, index: usize, transfer: Transfer) {
        for side in transfer.sides() {
            side.index.into_iter().flat_map(|index| [index, side.base]).for_each(|value| self.escape(value));
        }
        self.transfers.push((block, index, transfer));
    }

    fn note_inst(&mut self, block: Block, inst: &Inst, function: &Function) {
        match field_access(inst).filter(|&(base, offset, _)| offset != 0 || function.values[base] != Type::Ref) {
            Some((base, offset, value)) => {
                self.escape(value);
                if let Some(index) = self.index_if_kept(base) {
                    self.all[index].accesses.push((offset, function.values[value]));
                    self.all[index].blocks.push(block);
                    self.all[index].escapes = !offset.is_multiple_of(function.values[value].bytes());
                }
            }
            None if inst.op == Op::Guard => {}
            None => inst.args.iter().for_each(|&arg| self.escape(arg)),
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some(index) = self.of_address[value] {
            self.all[index].escapes = true;
        }
    }

    /// The position of the memory at this address, if it is to be kept in values.
    pub fn index_if_kept(&self, address: Value) -> Option<usize> {
        self.of_address[address].filter(|&index| !self.all[index].escapes)
    }
}
