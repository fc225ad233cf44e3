//! Drops the guards, which are in the way of later passes. In return every read stays below all that precedes it.

use super::Change;
use crate::optimize::context::Context;
use crate::{Cfg, Function, Safety};

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let mut changed = false;
    for &block in &cfg.order {
        function.blocks[block].insts.retain_mut(|inst| {
            inst.safety = Safety::InPlace;
            changed |= inst.op.is_guard();
            !inst.op.is_guard()
        });
    }
    Change::Code.when(changed)
}
