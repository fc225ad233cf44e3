//! Lets temporaries of one size share a slot, or an entry of the side stack, where their lives do not overlap.
//!
//! Only memory that is used within a single block counts as a temporary: nothing can be left in it for a later turn.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::Change;
use crate::optimize::analysis::insts;
use crate::optimize::context::Context;
use crate::optimize::edit::Replacements;
use crate::{Block, Cfg, Function, Op, SlotData, Value};

/// Memory of one shape is interchangeable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Slot(SlotData),
    /// The size, the references, and the number of the run of pushes that it is in. These are freed together.
    Side(Value, Value, usize),
}

#[derive(Clone, Copy)]
struct Temporary {
    shape: Shape,

    /// The block that uses it, and the position of the last use.
    used: Option<(Block, usize)>,
}

/// Each slot's address must be taken once.
pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    if function.slots.len() < 2 && !insts(function, cfg).any(|inst| matches!(inst.op, Op::SidePush)) {
        return Change::None;
    }
    let mut temporaries = find_temporaries(function, cfg);
    let mut replacements = Replacements::default();
    // Each address in use, with the position of its last use so far.
    let mut pools: FxHashMap<Shape, Vec<(Value, usize)>> = FxHashMap::default();

    for (position, &arg) in
        insts(function, cfg).enumerate().flat_map(|(position, inst)| inst.args.iter().map(move |arg| (position, arg)))
    {
        let Some(Temporary { shape, used: Some((_, last)) }) = temporaries[arg].take() else { continue };
        let pool = pools.entry(shape).or_default();
        match pool.iter_mut().rev().take(16).find(|(_, busy)| *busy < position) {
            Some((shared, busy)) => {
                *busy = last;
                replacements.set(arg, *shared);
            }
            None => pool.push((arg, last)),
        }
    }
    replacements.apply(function);
    Change::None
}

fn find_temporaries(function: &Function, cfg: &Cfg) -> IndexVec<Value, Option<Temporary>> {
    let mut temporaries: IndexVec<Value, Option<Temporary>> = index_vec![None; function.values.len()];
    let (mut position, mut run) = (0, 0);
    for &block in &cfg.order {
        run += 1;
        for inst in &function.blocks[block].insts {
            for &arg in &inst.args {
                let is_local =
                    |it: &Temporary| only_accesses(&inst.op) && it.used.is_none_or(|(user, _)| user == block);
                temporaries[arg] =
                    temporaries[arg].filter(is_local).map(|it| Temporary { used: Some((block, position)), ..it });
            }
            let temporary = |shape| Some(Temporary { shape, used: None });
            match inst.op {
                Op::SlotAddress(slot) if block == Function::ENTRY => {
                    temporaries[inst.results[0]] = temporary(Shape::Slot(function.slots[slot]))
                }
                Op::SidePush => temporaries[inst.results[0]] = temporary(Shape::Side(inst.args[0], inst.args[1], run)),
                Op::SideMark | Op::SideRelease => run += 1,
                _ => {}
            }
            position += 1;
        }
        function.blocks[block].exit.uses().for_each(|value| temporaries[value] = None);
    }
    temporaries
}

/// Whether the operation is done with an address when it ends. Any other may give it a second name.
fn only_accesses(op: &Op) -> bool {
    use Op::{Call, CallIndirect, Copy, Init, Load, NewArray, Store, Zero};
    matches!(op, Load(_) | Store(_) | Init(_) | Copy { .. } | Zero | NewArray(_) | Call(_) | CallIndirect)
}
