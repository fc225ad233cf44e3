//! Room for values whose size is known only at run time. Each slot is pushed at every call, so slots are reused.

use monobox_ir::{Block, Op, Type, Value};
use monobox_lang::types::Ty;
use monobox_runtime::metadata::word;
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::context::Builder;

#[derive(Default)]
pub struct SideStack {
    mark: Option<Value>,
    /// In the order in which they were taken.
    taken: Vec<(Ty, Value)>,
    free: FxHashMap<Ty, Vec<Value>>,
}

impl SideStack {
    pub fn taken(&self) -> usize {
        self.taken.len()
    }

    /// Lets later code use the slots that were taken since there were this many.
    pub fn free_since(&mut self, taken: usize) {
        for (ty, slot) in self.taken.drain(taken..) {
            self.free.entry(ty).or_default().push(slot);
        }
    }

    /// Pops all slots at the end of each of these blocks.
    pub fn release_in(&self, b: &mut Builder, returns: &[Block]) {
        let Some(mark) = self.mark else { return };
        for &block in returns {
            b.switch_to(block);
            b.effect(Op::SideRelease, &[mark]);
        }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn side_slot(&mut self, ty: Ty) -> Value {
        let slot = self.side.free.get_mut(&ty).and_then(Vec::pop).unwrap_or_else(|| {
            self.in_prologue(|this| {
                this.side.mark.get_or_insert_with(|| this.b.value(Op::SideMark, &[], Type::I64));
                let extent = [word::SIZE, word::REFS].map(|word| this.metadata_word(ty, word));
                this.b.value(Op::SidePush, &extent, Type::I64)
            })
        });
        self.side.taken.push((ty, slot));
        slot
    }
}
