//! Which references are live where the collector can run.
//!
//! The sets are bounded, so the work is linear. A reference that does not fit in one becomes resident: it lives in
//! the frame from its definition on, and is loaded at each use. So does a number in a crowd, since Cranelift's register
//! allocator works on every live value in every block.

use index_vec::{IndexVec, index_vec};
use monobox_ir::{Block, Cfg, Fill, Function, Inst, Loops, Op, Type, Value};
use monobox_runtime::frames::MAX_HOMES;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A function with fewer values cannot hold a crowd that would cost much.
const MIN_CROWD: usize = 1000;
/// The most values that the uses in one block keep alive in registers.
const MAX_LIVE_IN_BLOCK: usize = 256;

#[derive(Clone, Copy)]
pub struct Live {
    pub value: Value,
    /// Whether it can be used before the next call, and so is worth a register.
    pub is_wanted: bool,
}

pub type LiveSet = SmallVec<[Live; 6]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    /// Left to Cranelift: a number, a constant, or never live while the collector runs.
    Undisturbed,
    /// Saved in a home in the frame around each safepoint.
    Homed,
    Resident,
}

pub struct Liveness {
    pub lives: IndexVec<Value, Life>,
    /// Without the block's parameters.
    pub on_entry: IndexVec<Block, LiveSet>,
    /// For each safepoint, by its block and place there.
    pub across: FxHashMap<(Block, usize), LiveSet>,
    /// How many safepoints each reference outlives, apart from those after a loop that defines it.
    pub safepoints: IndexVec<Value, u8>,
}

/// Whether the instruction always calls something that can collect. Allocation does so only on a cold path.
pub fn is_call(inst: &Inst) -> bool {
    inst.op.can_collect() && !matches!(inst.op, Op::New { .. } | Op::Box(_) | Op::NewArray(Fill::Scalar))
}

impl Liveness {
    pub fn new(body: &Function, cfg: &Cfg, loops: &Loops) -> Liveness {
        let mut liveness = Liveness {
            lives: index_vec![Life::Undisturbed; body.values.len()],
            on_entry: index_vec![LiveSet::new(); body.blocks.len()],
            across: FxHashMap::default(),
            safepoints: index_vec![0; body.values.len()],
        };
        if body.values.len() >= MIN_CROWD {
            let definitions = definitions(body, cfg, |_| true);
            liveness.thin_out_blocks(body, cfg, &definitions);
            liveness.find_on_entry(body, cfg, &definitions);
            liveness.on_entry.iter_mut().for_each(LiveSet::clear);
        }
        if body.blocks.iter().flat_map(|block| &block.insts).any(|inst| inst.op.can_collect()) {
            let definitions = definitions(body, cfg, |ty| ty == Type::Ref);
            liveness.find_on_entry(body, cfg, &definitions);
            cfg.order.iter().for_each(|&block| liveness.find_across(body, block, &definitions));
            liveness.count_safepoints(loops, &definitions);
        }
        liveness
    }

    fn count_safepoints(&mut self, loops: &Loops, definitions: &IndexVec<Value, Option<Block>>) {
        for (&(block, _), set) in &self.across {
            for live in set {
                if definitions[live.value].is_some_and(|definition| loops.depth(definition) <= loops.depth(block)) {
                    self.safepoints[live.value] = self.safepoints[live.value].saturating_add(1);
                }
            }
        }
    }

    /// Bounds what is live within each block, which its allocations and copies make into many blocks of Cranelift's.
    fn thin_out_blocks(&mut self, body: &Function, cfg: &Cfg, definitions: &IndexVec<Value, Option<Block>>) {
        let mut live = FxHashSet::default();
        for &block in &cfg.order {
            live.clear();
            for inst in body.blocks[block].insts.iter().rev() {
                for result in &inst.results {
                    live.remove(result);
                }
                for &value in inst.args.iter().filter(|&&value| definitions[value].is_some()) {
                    if live.len() < MAX_LIVE_IN_BLOCK && self.lives[value] != Life::Resident {
                        live.insert(value);
                    } else if !live.contains(&value) {
                        self.lives[value] = Life::Resident;
                    }
                }
            }
        }
    }

    /// Walks back from each use to the definition.
    fn find_on_entry(&mut self, body: &Function, cfg: &Cfg, definitions: &IndexVec<Value, Option<Block>>) {
        let mut has_call = index_vec![false; body.blocks.len()];
        let mut uses = Vec::new();
        for &block in &cfg.order {
            let comes_in = |value: &Value| definitions[*value].is_some_and(|definition| definition != block);
            for inst in &body.blocks[block].insts {
                uses.extend(inst.args.iter().copied().filter(comes_in).map(|value| (value, block, !has_call[block])));
                has_call[block] |= is_call(inst);
            }
            uses.extend(body.blocks[block].exit.uses().filter(comes_in).map(|value| (value, block, !has_call[block])));
        }
        uses.sort_unstable();
        while let Some((value, block, is_wanted)) = uses.pop() {
            let set = &mut self.on_entry[block];
            let is_full = set.len() == MAX_HOMES;
            match set.last_mut().filter(|last| last.value == value) {
                _ if self.lives[value] == Life::Resident => continue,
                Some(known) if known.is_wanted || !is_wanted => continue,
                Some(known) => known.is_wanted = true,
                None if is_full => self.lives[value] = Life::Resident,
                None => set.push(Live { value, is_wanted }),
            }
            let preds = cfg.preds(block).iter().filter(|&&pred| definitions[value] != Some(pred));
            uses.extend(preds.map(|&pred| (value, pred, is_wanted && !has_call[pred])));
        }
    }

    fn find_across(&mut self, body: &Function, block: Block, definitions: &IndexVec<Value, Option<Block>>) {
        let Liveness { lives, on_entry, across, .. } = self;
        let add = |set: &mut LiveSet, lives: &mut IndexVec<Value, Life>, live: Live| {
            if definitions[live.value].is_none() || lives[live.value] == Life::Resident {
            } else if let Some(known) = set.iter_mut().find(|known| known.value == live.value) {
                known.is_wanted |= live.is_wanted;
            } else if set.len() == MAX_HOMES {
                lives[live.value] = Life::Resident;
            } else {
                set.push(live);
            }
        };
        let used = |value| Live { value, is_wanted: true };
        let data = &body.blocks[block];
        let mut set = LiveSet::new();
        let later = data.exit.edges().iter().flat_map(|edge| &on_entry[edge.to]).copied();
        later.chain(data.exit.uses().map(used)).for_each(|live| add(&mut set, lives, live));
        for (index, inst) in data.insts.iter().enumerate().rev() {
            set.retain(|live| !inst.results.contains(&live.value));
            // A box is filled after it is allocated.
            if matches!(inst.op, Op::Box(_)) {
                inst.args.iter().for_each(|&value| add(&mut set, lives, used(value)));
            }
            if inst.op.can_collect() {
                for live in &mut set {
                    live.is_wanted &= !is_call(inst);
                    if lives[live.value] == Life::Undisturbed {
                        lives[live.value] = Life::Homed;
                    }
                }
                across.insert((block, index), set.clone());
            }
            inst.args.iter().for_each(|&value| add(&mut set, lives, used(value)));
        }
    }
}

/// The block that defines each value of a wanted type, apart from the constants.
fn definitions(body: &Function, cfg: &Cfg, is_wanted: fn(Type) -> bool) -> IndexVec<Value, Option<Block>> {
    let mut definitions = index_vec![None; body.values.len()];
    for &block in &cfg.order {
        let data = &body.blocks[block];
        let results = data.insts.iter().filter(|inst| !inst.op.is_constant()).flat_map(|inst| &inst.results);
        for &value in data.params.iter().chain(results).filter(|&&value| is_wanted(body.values[value])) {
            definitions[value] = Some(block);
        }
    }
    definitions
}
