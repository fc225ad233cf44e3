//! The side stack, which holds values whose size is known only at run time.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use monobox_ir::Value;
use monobox_runtime::Helper;
use monobox_runtime::abi::Shared;

use super::Translator;

const SIDE_TOP: usize = offset_of!(Shared, side_top);

impl Translator<'_> {
    pub(super) fn side_mark(&mut self) -> ir::Value {
        let top = self.recent.side_top.unwrap_or_else(|| self.load_shared(SIDE_TOP));
        *self.recent.side_top.insert(top)
    }

    pub(super) fn side_release(&mut self, mark: ir::Value) {
        self.store_shared(mark, SIDE_TOP);
        self.recent.side_top = Some(mark);
    }

    pub(super) fn side_push(&mut self, size: Value, refs: Value) -> ir::Value {
        let [bytes, header] = self.side_entry(size, refs);
        let top = self.side_mark();
        let entry = self.builder.ins().isub(top, bytes);
        self.side_release(entry);
        self.store(header, entry, 0);
        let address = |it: &mut Self| it.builder.ins().iadd_imm_s(entry, 8);
        if let Some(refs) = self.constant(refs) {
            let (address, cleared) = (address(self), self.word(8 * refs));
            self.zero(address, cleared, Some(8 * refs));
        } else {
            let (null, refs) = (self.word(0), self.get(refs));
            self.store(null, entry, 8);
            let has_more = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, refs, 1);
            let clear = |it: &mut Self| {
                let args = [address(it), it.multiply(refs, 8)];
                it.call_helper(Helper::Clear, &args, &[]);
                []
            };
            self.fork(has_more, clear, |_| []);
        }
        address(self)
    }

    /// An entry's bytes and its first word. It has room for at least one reference, which is cleared without a test.
    fn side_entry(&mut self, size: Value, refs: Value) -> [ir::Value; 2] {
        if let Some((_, entry)) = self.recent.side_entry.filter(|(key, _)| *key == [size, refs]) {
            return entry;
        }
        let [size_register, refs_register] = [size, refs].map(|value| self.get(value));
        let whole_words = self.builder.ins().band_imm_s(size_register, -8);
        let bytes = self.builder.ins().iadd_imm_s(whole_words, 16);
        let high = self.builder.ins().ishl_imm_u(refs_register, 32);
        let entry = [bytes, self.builder.ins().iadd(high, bytes)];
        self.recent.side_entry = Some(([size, refs], entry));
        entry
    }
}
