//! Making arrays. A short one of scalars is allocated and filled inline, and a helper makes the rest.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder};
use monobox_ir::{Fill, Value};
use monobox_runtime::Helper;
use monobox_runtime::abi::{NURSERY, SHARED};
use monobox_runtime::descriptor::{ELEMENTS_OFFSET, LENGTH_OFFSET};

use super::allocation::NEWEST;
use super::liveness::LiveSet;
use super::{Translator, clif_type};

/// A constant length of up to this many bytes is filled without a loop.
const MAX_UNROLLED_BYTES: u64 = 64;
/// Beside the filling of more bytes than this, a call costs little.
const MAX_INLINE_BYTES: u64 = 512;
const VECTOR_BYTES: u32 = 16;

impl Translator<'_> {
    pub(super) fn new_array(&mut self, fill: Fill, args: &[Value], live: &LiveSet) -> ir::Value {
        let &[descriptor, length, element] = args else { unreachable!("an array takes three") };
        if let Some(size) = self.fixed_array_size(fill, length, element) {
            return self.new_unrolled_array(size, [descriptor, length, element], live);
        }
        match (fill, self.constant(length)) {
            (Fill::Scalar, Some(count)) if count > self.max_inline_length(element) => {
                self.new_array_by(Helper::NewArray, args, live)
            }
            (Fill::Scalar, _) => self.new_array_inline(args, live),
            (Fill::Memory, _) => self.new_array_by(Helper::NewArrayFrom, args, live),
        }
    }

    /// The size of an array that is allocated as any other object is.
    pub(super) fn fixed_array_size(&self, fill: Fill, length: Value, element: Value) -> Option<u64> {
        let bytes = self.constant(length)?.checked_mul(self.body.values[element].bytes().into())?;
        // A reference that only this operation reads would not outlive a collection before it is stored.
        let is_plain = fill == Fill::Scalar && !self.is_movable(element);
        (bytes == 0 || is_plain && bytes <= MAX_UNROLLED_BYTES).then(|| (ELEMENTS_OFFSET + bytes).next_multiple_of(8))
    }

    fn max_inline_length(&self, element: Value) -> u64 {
        MAX_INLINE_BYTES / u64::from(self.body.values[element].bytes())
    }

    fn new_array_by(&mut self, helper: Helper, args: &[Value], live: &LiveSet) -> ir::Value {
        let args = [self.get(args[0]), self.get(args[1]), self.bits_of(args[2])];
        let call = self.safepoint(live, |it| it.call_helper(helper, &args, &[I64]));
        self.builder.func.dfg.first_result(call)
    }

    fn new_unrolled_array(
        &mut self,
        size: u64,
        [descriptor, length, element]: [Value; 3],
        live: &LiveSet,
    ) -> ir::Value {
        let array = self.allocate_fixed(size, live);
        if size > ELEMENTS_OFFSET {
            let vector = self.repeated(element);
            for end in (ELEMENTS_OFFSET + 1..=size).rev().step_by(VECTOR_BYTES as usize) {
                self.store(vector, array, end as i32 - VECTOR_BYTES as i32);
            }
        }
        let length = self.get(length);
        self.write_array_header(array, descriptor, length);
        array
    }

    /// The helper takes over if the length is negative or large, or the nursery is full.
    fn new_array_inline(&mut self, args: &[Value], live: &LiveSet) -> ir::Value {
        let &[descriptor, length, element] = args else { unreachable!("an array takes three") };
        let (slow, short, fits) = (self.new_cold_block(), self.builder.create_block(), self.builder.create_block());
        let (most, step) = (self.max_inline_length(element), self.body.values[element].bytes());
        let length = self.get(length);
        let is_long = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, most as i64);
        self.branch_away(is_long, slow, short);

        self.builder.switch_to_block(short);
        let size = self.array_size(length, step);
        let shared = self.word(SHARED as u64);
        let newest = self.load(I64, shared, NEWEST);
        let array = self.builder.ins().isub(newest, size);
        let is_full = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, array, NURSERY as i64);
        self.branch_away(is_full, slow, fits);

        // What one path fetches from the frame, the other does not have.
        let held = self.held.clone();
        self.builder.switch_to_block(fits);
        self.store(array, shared, NEWEST);
        self.count_allocation(size);
        self.fill_downwards(array, size, element);
        self.write_array_header(array, descriptor, length);
        let fast = self.open_edge(None, &[array]);

        self.builder.switch_to_block(slow);
        self.held = held;
        let array = self.new_array_by(Helper::NewArray, args, live);
        self.join(fast, array, live)
    }

    fn array_size(&mut self, length: ir::Value, step: u32) -> ir::Value {
        let bytes = self.multiply(length, step.into());
        if step == 8 {
            return self.builder.ins().iadd_imm_s(bytes, ELEMENTS_OFFSET as i64);
        }
        let padded = self.builder.ins().iadd_imm_s(bytes, ELEMENTS_OFFSET as i64 + 7);
        self.builder.ins().band_imm_s(padded, -8)
    }

    /// An array is filled from its end. The last store may reach into the header, which is written afterwards.
    fn repeated(&mut self, element: Value) -> ir::Value {
        let ty = clif_type(self.body.values[element]);
        let vector = ty.by(VECTOR_BYTES / ty.bytes()).expect("a vector of scalars");
        if self.constant(element) == Some(0) {
            return self.vector(vector, 0);
        }
        let element = self.get(element);
        self.builder.ins().splat(vector, element)
    }

    fn fill_downwards(&mut self, array: ir::Value, size: ir::Value, element: Value) {
        let vector = self.repeated(element);
        let (filling, done) = (self.builder.create_block(), self.builder.create_block());
        let end = self.builder.append_block_param(filling, I64);
        self.builder.ins().jump(filling, &[BlockArg::Value(size)]);
        self.builder.switch_to_block(filling);
        let address = self.builder.ins().iadd(array, end);
        self.store(vector, address, -(VECTOR_BYTES as i32));
        let start = self.builder.ins().iadd_imm_s(end, -i64::from(VECTOR_BYTES));
        let goes_on = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, start, ELEMENTS_OFFSET as i64);
        self.builder.ins().brif(goes_on, filling, &[BlockArg::Value(start)], done, &[]);
        self.builder.switch_to_block(done);
    }

    fn write_array_header(&mut self, array: ir::Value, descriptor: Value, length: ir::Value) {
        let descriptor = self.get(descriptor);
        self.store(descriptor, array, 0);
        self.store(length, array, LENGTH_OFFSET as i32);
    }
}
