//! Objects, boxes and casts.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use monobox_ir::{BoxCache, BoxLayout, CastTarget, Symbol, Value};
use monobox_runtime::abi::Counts;
use monobox_runtime::descriptor::{Descriptor, Kind};

use super::flow::OpenEdge;
use super::liveness::LiveSet;
use super::{FAILED_CAST, Translator, clif_type};

impl Translator<'_> {
    /// Ends the present path with `result`, and goes on where it meets an earlier one.
    pub(super) fn join(&mut self, earlier: OpenEdge, result: ir::Value, live: &LiveSet) -> ir::Value {
        let present = self.open_edge(Some(earlier.to), &[result]);
        self.meet(vec![earlier, present], live, false).0[0]
    }

    pub(super) fn new_object(&mut self, descriptor: Value, size: Value, live: &LiveSet) -> ir::Value {
        let object = match self.constant(size) {
            Some(size) => self.allocate_fixed(size, live),
            None => {
                let size = self.get(size);
                self.allocate(size, live)
            }
        };
        let descriptor = self.get(descriptor);
        self.store(descriptor, object, 0);
        object
    }

    pub(super) fn new_box(&mut self, layout: &BoxLayout, fields: &[Value], live: &LiveSet) -> ir::Value {
        if let Some(immediate) = layout.immediate {
            return self.tag(layout, immediate, fields[0], live);
        }
        self.count(offset_of!(Counts, boxes));
        let Some(BoxCache { table, low, count }) = layout.cache else {
            let object = self.allocate_fixed(layout.size.into(), live);
            return self.fill_box(object, layout, fields);
        };
        let (ty, value) = (clif_type(self.body.values[fields[0]]), self.get(fields[0]));
        let index = self.builder.ins().iadd_imm_s(value, -i64::from(low));
        let index = self.resize(index, ty, I64);
        let cached = |it: &mut Self| {
            let (table, offset) = (it.address_of(Symbol::Data(table)), it.builder.ins().ishl_imm_u(index, 4));
            it.builder.ins().iadd(table, offset)
        };
        if u128::from(count) >> ty.bits() > 0 {
            return cached(self);
        }
        let is_cached = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, index, i64::from(count));
        let (hit, miss) = (self.builder.create_block(), self.builder.create_block());
        self.branch_away(is_cached, hit, miss);
        self.builder.switch_to_block(hit);
        let cached = cached(self);
        let hit = self.open_edge(None, &[cached]);
        self.builder.switch_to_block(miss);
        let fresh = self.new_box_alone(layout, fields, live);
        self.join(hit, fresh, live)
    }

    /// For the values that need a box of their own, where others do not.
    pub(super) fn new_box_alone(&mut self, layout: &BoxLayout, fields: &[Value], live: &LiveSet) -> ir::Value {
        let object = self.allocate_alone(layout.size.into(), live);
        self.fill_box(object, layout, fields)
    }

    fn fill_box(&mut self, object: ir::Value, layout: &BoxLayout, fields: &[Value]) -> ir::Value {
        let descriptor = self.address_of(Symbol::Data(layout.descriptor));
        self.store(descriptor, object, 0);
        for (&field, &(offset, _)) in fields.iter().zip(&layout.fields) {
            let field = self.get(field);
            self.store(field, object, offset as i32);
        }
        object
    }

    pub(super) fn cast(&mut self, target: CastTarget, object: ir::Value) {
        self.count(offset_of!(Counts, casts));
        let fails = match target {
            CastTarget::Descriptor(descriptor) => {
                let (expected, header) = (self.address_of(Symbol::Data(descriptor)), self.load(I64, object, 0));
                self.builder.ins().icmp(IntCC::NotEqual, expected, header)
            }
            CastTarget::Closure => {
                let header = self.load(I64, object, 0);
                let kind = self.load(I32, header, offset_of!(Descriptor, kind) as i32);
                self.builder.ins().icmp_imm_u(IntCC::NotEqual, kind, Kind::Closure as i64)
            }
        };
        self.builder.ins().trapnz(fails, FAILED_CAST);
    }
}
