//! Takes room from the nursery. Allocations of known sizes that follow each other in a block share one test.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use monobox_ir::{Inst, Op};
use monobox_runtime::Helper;
use monobox_runtime::abi::{Counts, NURSERY, SHARED, SMALL_OBJECT, Shared};

use super::Translator;
use super::liveness::LiveSet;

pub const NEWEST: i32 = offset_of!(Shared, newest) as i32;

/// Room that an allocation has taken for the next ones, at the start of which lies the last of them.
///
/// The collector does not know of `start`, so nothing may collect until all of the room is given out.
#[derive(Clone, Copy)]
pub struct Reserved {
    start: ir::Value,
    bytes: u64,
}

impl Translator<'_> {
    pub(super) fn count_allocation(&mut self, size: ir::Value) {
        self.count(offset_of!(Counts, allocations));
        self.count_by(offset_of!(Counts, allocated_bytes), size);
    }

    /// Room for an object, with nothing written to it.
    pub(super) fn allocate(&mut self, size: ir::Value, live: &LiveSet) -> ir::Value {
        self.count_allocation(size);
        self.take_room(size, None, live)
    }

    /// The same, on one of several paths within an instruction.
    pub(super) fn allocate_alone(&mut self, size: u64, live: &LiveSet) -> ir::Value {
        let register = self.word(size);
        self.count_allocation(register);
        self.take_room(register, Some(size), live)
    }

    /// The same for an instruction that has a [fixed size](Translator::fixed_size).
    pub(super) fn allocate_fixed(&mut self, size: u64, live: &LiveSet) -> ir::Value {
        let register = self.word(size);
        self.count_allocation(register);
        let Reserved { start, bytes } = self.reserved.take().unwrap_or_else(|| {
            let bytes = self.with_next_allocations(size);
            let register = self.word(bytes);
            Reserved { start: self.take_room(register, Some(bytes), live), bytes }
        });
        let left = bytes - size;
        if left == 0 {
            return start;
        }
        self.reserved = Some(Reserved { start, bytes: left });
        self.builder.ins().iadd_imm_s(start, left as i64)
    }

    /// Adds the sizes of the allocations that follow, up to the first other thing that can collect.
    fn with_next_allocations(&self, mut bytes: u64) -> u64 {
        for inst in self.rest_of_block.iter().filter(|inst| inst.op.can_collect()) {
            match self.fixed_size(inst) {
                Some(size) if bytes + size <= SMALL_OBJECT as u64 => bytes += size,
                _ => break,
            }
        }
        bytes
    }

    /// The bytes that the instruction allocates, if they are always the same. What is not yet known to be a constant
    /// may turn out to be one, but a size once given stays.
    fn fixed_size(&self, inst: &Inst) -> Option<u64> {
        match &inst.op {
            Op::New { .. } => self.constant(inst.args[1]),
            Op::Box(layout) if layout.cache.is_none() && layout.immediate.is_none() => Some(layout.size.into()),
            Op::NewArray(fill) => self.fixed_array_size(*fill, inst.args[1], inst.args[2]),
            _ => None,
        }
    }

    fn take_room(&mut self, size: ir::Value, known_size: Option<u64>, live: &LiveSet) -> ir::Value {
        let shared = self.word(SHARED as u64);
        let newest = self.load(I64, shared, NEWEST);
        let object = match known_size {
            Some(size) => self.builder.ins().iadd_imm_s(newest, -(size as i64)),
            None => self.builder.ins().isub(newest, size),
        };
        self.store(object, shared, NEWEST);
        let is_full = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, object, NURSERY as i64);
        let (slow, fast) = (self.new_cold_block(), self.builder.create_block());
        self.branch_away(is_full, slow, fast);
        self.builder.switch_to_block(fast);
        let fast = self.open_edge(None, &[object]);
        self.builder.switch_to_block(slow);
        self.safepoint(live, |it| match known_size {
            Some(size) if size <= SMALL_OBJECT as u64 => it.call_helper(Helper::AllocateSmall, &[], &[]),
            _ => it.call_helper(Helper::Allocate, &[size], &[]),
        });
        let object = self.load_shared(offset_of!(Shared, allocated));
        self.join(fast, object, live)
    }
}
