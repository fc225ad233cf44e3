//! Drops unreachable blocks and unused values and slots, and numbers the rest in order.

use index_vec::{IndexVec, index_vec};

use super::map_values;
use crate::{Block, Cfg, Function, Op};

pub fn compact(mut old: Function, cfg: &Cfg) -> Function {
    let mut new =
        Function { results: old.results, blocks: IndexVec::with_capacity(cfg.order.len()), ..Function::default() };
    let mut values = index_vec![None; old.values.len()];
    let mut slots = index_vec![None; old.slots.len()];
    for &block in &cfg.order {
        let mut data = std::mem::take(&mut old.blocks[block]);
        map_values(&mut data, |value| *values[value].get_or_insert_with(|| new.values.push(old.values[value])));
        for inst in &mut data.insts {
            if let Op::SlotAddress(slot) = &mut inst.op {
                *slot = *slots[*slot].get_or_insert_with(|| new.slots.push(old.slots[*slot]));
            }
        }
        data.exit.edges_mut().iter_mut().for_each(|edge| edge.to = Block::new(cfg.position(edge.to)));
        new.blocks.push(data);
    }
    new
}
