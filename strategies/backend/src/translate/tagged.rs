//! Values that lie in a reference's own word, which is then odd.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use monobox_ir::{BoxLayout, DataId, Immediate, Symbol, Type, Value};
use monobox_runtime::abi::Counts;

use super::liveness::LiveSet;
use super::{Translator, clif_type};

impl Translator<'_> {
    /// The word for a value, which refers to a new box if the value does not fit.
    pub(super) fn tag(&mut self, layout: &BoxLayout, immediate: Immediate, value: Value, live: &LiveSet) -> ir::Value {
        let bits = self.bits_of(value);
        let shifted = self.builder.ins().ishl_imm_u(bits, i64::from(immediate.shift));
        let word = self.builder.ins().iadd_imm_s(shifted, i64::from(immediate.tag));
        if !layout.may_allocate() {
            return word;
        }
        let kept = self.shift_out_tag(immediate, shifted);
        let is_too_wide = self.builder.ins().icmp(IntCC::NotEqual, kept, bits);
        let (wide, narrow) = (self.new_cold_block(), self.builder.create_block());
        self.branch_away(is_too_wide, wide, narrow);
        self.builder.switch_to_block(narrow);
        let narrow = self.open_edge(None, &[word]);
        self.builder.switch_to_block(wide);
        self.count(offset_of!(Counts, boxes));
        let boxed = self.new_box_alone(layout, &[value], live);
        self.join(narrow, boxed, live)
    }

    pub(super) fn untag(&mut self, layout: &BoxLayout, immediate: Immediate, word: ir::Value) -> ir::Value {
        let (offset, ty) = layout.fields[0];
        if layout.may_allocate() {
            let is_box = self.is_even(word);
            return self.fork(
                is_box,
                |it| [it.load(I64, word, offset as i32)],
                |it| [it.shift_out_tag(immediate, word)],
            )[0];
        }
        let bits = self.shift_out_tag(immediate, word);
        if ty == Type::F32 {
            let bits = self.resize(bits, I64, I32);
            return self.builder.ins().bitcast(F32, MemFlagsData::new(), bits);
        }
        self.resize(bits, I64, clif_type(ty))
    }

    /// Chooses the address without a branch, since a call site may well see objects and small values in turn.
    pub(super) fn tagged_header(&mut self, table: DataId, word: ir::Value) -> ir::Value {
        let doubled_index = self.builder.ins().band_imm_u(word, 0b1110);
        let offset = self.builder.ins().ishl_imm_u(doubled_index, 2);
        let table = self.address_of(Symbol::Data(table));
        let entry = self.builder.ins().iadd(table, offset);
        let is_object = self.is_even(word);
        let address = self.builder.ins().select(is_object, word, entry);
        self.load(I64, address, 0)
    }

    fn is_even(&mut self, word: ir::Value) -> ir::Value {
        let low_bit = self.builder.ins().band_imm_u(word, 1);
        self.builder.ins().icmp_imm_u(IntCC::Equal, low_bit, 0)
    }

    fn shift_out_tag(&mut self, immediate: Immediate, word: ir::Value) -> ir::Value {
        match immediate.is_signed {
            true => self.builder.ins().sshr_imm_u(word, i64::from(immediate.shift)),
            false => self.builder.ins().ushr_imm_u(word, i64::from(immediate.shift)),
        }
    }
}
