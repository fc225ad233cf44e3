//! Loads, stores and copies, and the write barrier.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use monobox_ir::{Access, Type, Value};
use monobox_runtime::Helper;
use monobox_runtime::abi::{CARD_SHIFT, CARDS, SHARED, Shared};

use super::Translator;

pub(super) const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

/// Copying or clearing more than this is left to a helper.
const MAX_INLINE_BYTES: u64 = 256;
/// How many scaled indices are kept. A swap of two elements needs two.
const MAX_PRODUCTS: usize = 2;

impl Translator<'_> {
    pub(super) fn word(&mut self, bits: u64) -> ir::Value {
        self.builder.ins().iconst(I64, bits as i64)
    }

    pub(super) fn load(&mut self, ty: ir::Type, address: ir::Value, offset: i32) -> ir::Value {
        if ty.is_vector() {
            return self.load_vector(ty, address, offset);
        }
        self.builder.ins().load(ty, FLAGS, address, offset)
    }

    pub(super) fn store(&mut self, value: ir::Value, address: ir::Value, offset: i32) {
        self.builder.ins().store(FLAGS, value, address, offset);
    }

    /// Reads the word at this offset in [`Shared`].
    pub(super) fn load_shared(&mut self, offset: usize) -> ir::Value {
        let shared = self.word(SHARED as u64);
        self.load(I64, shared, offset as i32)
    }

    pub(super) fn store_shared(&mut self, value: ir::Value, offset: usize) {
        let shared = self.word(SHARED as u64);
        self.store(value, shared, offset as i32);
    }

    /// The address that an access reaches, less its offset. `place` is the base and perhaps an index.
    pub(super) fn indexed(&mut self, access: Access, place: &[Value]) -> ir::Value {
        let base = self.get(place[0]);
        let Some(&index) = place.get(1) else { return base };
        // An address can scale by up to 8. The rest is multiplied once for all the fields of an element.
        let in_address = 1 << access.scale.trailing_zeros().min(3);
        let factor = access.scale / in_address;
        let product = match self.recent.products.iter().find(|(key, _)| *key == (index, factor)) {
            Some(&(_, product)) => product,
            None => {
                let register = self.get(index);
                // An addition leaves the index in its register, where a shift needs a copy first.
                let product = match factor {
                    2 => self.builder.ins().iadd(register, register),
                    _ => self.multiply(register, factor.into()),
                };
                if factor != 1 {
                    self.recent.products.truncate(MAX_PRODUCTS - 1);
                    self.recent.products.insert(0, ((index, factor), product));
                }
                product
            }
        };
        let scaled = self.multiply(product, in_address.into());
        self.builder.ins().iadd(base, scaled)
    }

    pub(super) fn store_at(&mut self, access: Access, value: Value, place: &[Value], may_need_barrier: bool) {
        let (stored, address) = (self.get(value), self.indexed(access, place));
        self.store(stored, address, access.offset);
        if may_need_barrier && self.is_movable(value) && self.body.values[place[0]] == Type::Ref {
            self.mark_card(address, access.offset);
        }
    }

    fn mark_card(&mut self, address: ir::Value, offset: i32) {
        let address = if offset == 0 { address } else { self.builder.ins().iadd_imm_s(address, i64::from(offset)) };
        let card = self.builder.ins().ushr_imm_u(address, i64::from(CARD_SHIFT));
        let dirty = self.builder.ins().iconst(I8, 1);
        self.store(dirty, card, CARDS as i32);
    }

    pub(super) fn copy(&mut self, args: &[Value]) {
        let &[to_base, to_offset, from_base, from_offset, size, refs] = args else { unreachable!("a copy takes six") };
        let (known_size, known_refs) = (self.constant(size), self.constant(refs));
        let marks = self.body.values[to_base] == Type::Ref && known_refs != Some(0);
        let places = [[to_base, to_offset], [from_base, from_offset]];
        let places =
            places.map(|[base, offset]| (self.get(base), (self.constant(offset) != Some(0)).then(|| self.get(offset))));
        // Each path adds for itself, so that the usual one can do it within its addresses.
        let addresses =
            |it: &mut Self| places.map(|(base, offset)| offset.map_or(base, |by| it.builder.ins().iadd(base, by)));
        let (size, refs) = (self.get(size), marks.then(|| self.get(refs)));
        let by_helper = |it: &mut Self| {
            let [to, from] = addresses(it);
            match refs {
                Some(refs) => it.call_helper(Helper::CopyMarking, &[to, from, size, refs], &[]),
                None if known_size.is_some() => it.call_helper(Helper::CopyLong, &[to, from, size], &[]),
                None => it.call_helper(Helper::Copy, &[to, from, size], &[]),
            };
            []
        };
        let inline = |it: &mut Self, size: u64| {
            let [to, from] = addresses(it);
            // Wide loads of what was just written in words would stall, so only long copies use them.
            for (offset, ty) in chunks(size, if size > 32 { I8X16 } else { I64 }) {
                let part = it.load(ty, from, offset);
                it.store(part, to, offset);
            }
            if marks && size >= 8 {
                // The references lie on at most two cards.
                let last = known_refs.map_or(size, |refs| size.min(8 * refs)) as i32 - 8;
                it.mark_card(to, 0);
                if last > 0 {
                    it.mark_card(to, last);
                }
            }
            []
        };
        // A field is copied in two parts, its references and its numbers, and most fields have only one.
        let may_be_empty = known_size.is_none() && self.constant(to_offset).and(self.constant(from_offset)).is_none();
        if may_be_empty {
            self.only_if(size, |it| it.by_size(size, None, by_helper, inline));
        } else {
            self.by_size(size, known_size, by_helper, inline);
        }
    }

    pub(super) fn zero(&mut self, address: ir::Value, size: ir::Value, known_size: Option<u64>) {
        let by_helper = |it: &mut Self| {
            it.call_helper(Helper::Clear, &[address, size], &[]);
            []
        };
        let inline = |it: &mut Self, size| {
            for (offset, ty) in chunks(size, I8X16) {
                let zero = if ty == I8X16 { it.vector(ty, 0) } else { it.builder.ins().iconst(ty, 0) };
                it.store(zero, address, offset);
            }
            []
        };
        self.by_size(size, known_size, by_helper, inline);
    }

    /// Works inline on a small size. Where the size is not known, that is for the most common: one word.
    fn by_size(
        &mut self,
        size: ir::Value,
        known_size: Option<u64>,
        by_helper: impl FnOnce(&mut Self) -> [ir::Value; 0],
        inline: impl FnOnce(&mut Self, u64) -> [ir::Value; 0],
    ) {
        match known_size {
            Some(size @ ..=MAX_INLINE_BYTES) => inline(self, size),
            Some(_) => by_helper(self),
            None => {
                let is_unusual = self.builder.ins().icmp_imm_u(IntCC::NotEqual, size, 8);
                self.fork(is_unusual, by_helper, |it| inline(it, 8))
            }
        };
    }

    /// The value goes through memory. No optimizer may drop an atomic load, or assume what it gives.
    pub(super) fn opaque(&mut self, x: ir::Value) -> ir::Value {
        let ty = self.builder.func.dfg.value_type(x);
        let address = self.word((SHARED + offset_of!(Shared, opaque)) as u64);
        self.store(x, address, 0);
        let bits = self.builder.ins().atomic_load(ty.as_int(), FLAGS, address);
        if ty.is_float() { self.builder.ins().bitcast(ty, MemFlagsData::new(), bits) } else { bits }
    }
}

/// Covers `size` bytes with the widest types that fit.
fn chunks(size: u64, widest: ir::Type) -> impl Iterator<Item = (i32, ir::Type)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let ty = [widest, I64, I32, I8].into_iter().find(|ty| done + u64::from(ty.bytes()) <= size)?;
        done += u64::from(ty.bytes());
        Some((done as i32 - ty.bytes() as i32, ty))
    })
}
