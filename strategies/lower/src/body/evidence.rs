//! What a body asks of its lookup about the layouts of its holes.

use monobox_ir::Value;
use monobox_lang::types::Ty;

use super::Lowering;
use crate::lookup::{Frame, Need};

impl<'p> Lowering<'_, 'p> {
    pub(super) fn frame(&mut self) -> Frame<'_, 'p> {
        Frame {
            cx: self.cx,
            lookup: self.lookup,
            b: &mut self.b,
            function: self.owner.function,
            env: &self.env,
            evidence: &mut self.evidence,
        }
    }

    pub(super) fn evidence_for(&mut self, need: Need) -> Value {
        self.frame().evidence(need)
    }

    pub(super) fn read_evidence(&mut self, evidence: Value, position: usize) -> Value {
        self.frame().read(evidence, position)
    }

    pub(super) fn metadata_word(&mut self, ty: Ty, position: usize) -> Value {
        let metadata = self.evidence_for(Need::Metadata(ty));
        self.read_evidence(metadata, position)
    }
}
