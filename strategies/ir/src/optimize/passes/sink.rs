//! Moves work down to the paths that need it.
//!
//! An allocation or a lookup goes as far as it can, but never into a loop. A load or a computation, such as that of an
//! enum's payload, goes only into one side of a branch, and only past code that leaves memory as it is.

use index_vec::{IndexVec, index_vec};

use super::Change;
use crate::optimize::analysis::{Defs, Loops, is_arithmetic, reads_fixed_memory};
use crate::optimize::context::Context;
use crate::{Access, Block, Cfg, Function, Inst, Op, Region, Value};

/// How many blocks are searched, from the uses of a load or a computation up to its definition.
const MAX_DISTANCE: usize = 16;

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    if cfg.order.len() == 1 {
        return Change::None;
    }
    let defs = Defs::new(function, cfg);
    let mut sinker = Sinker {
        cfg,
        loops: Loops::new(function, cfg),
        is_movable: movable_values(function, cfg, &defs),
        is_building: building_blocks(function, cfg, &defs),
        is_quiet: function.blocks.iter().map(|block| block.insts.iter().all(|inst| is_quiet(&inst.op))).collect(),
        needed: index_vec![None; function.values.len()],
    };
    let mut arrivals: IndexVec<Block, Vec<Inst>> = index_vec![Vec::new(); function.blocks.len()];
    // Going backwards, all uses are known by the time that their definition is met.
    for &block in cfg.order.iter().rev() {
        let data = &mut function.blocks[block];
        data.exit.uses().for_each(|value| sinker.need(value, block));
        let mut rest_is_quiet = true;
        for inst in data.insts.drain(..).rev() {
            let subject = subject(&inst);
            let target = match subject {
                Some(value) => sinker.far_target(value, block),
                None if rest_is_quiet && is_computation(&inst.op) => sinker.near_target(inst.results[0], block),
                None => None,
            };
            let target = target.unwrap_or(block);
            rest_is_quiet &= is_quiet(&inst.op);
            inst.args.iter().filter(|&&arg| Some(arg) != subject).for_each(|&arg| sinker.need(arg, target));
            arrivals[target].push(inst);
        }
    }
    for &block in &cfg.order {
        function.blocks[block].insts.extend(arrivals[block].drain(..).rev());
    }
    Change::None
}

fn is_computation(op: &Op) -> bool {
    matches!(op, Op::Load(_)) || is_arithmetic(op) && !op.is_constant()
}

fn is_quiet(op: &Op) -> bool {
    is_arithmetic(op) || reads_fixed_memory(op) || matches!(op, Op::Load(_) | Op::BoundsCheck | Op::Cast(_))
}

/// The value with which the instruction may move far: its result, or the object that it fills.
fn subject(inst: &Inst) -> Option<Value> {
    match inst.op {
        Op::Box(_) | Op::New { .. } | Op::NewArray(_) | Op::Instantiate | Op::LazyLoad(_) => Some(inst.results[0]),
        Op::Load(Access { region: Region::Evidence, .. }) => Some(inst.results[0]),
        Op::Init(_) => Some(inst.args[1]),
        _ => None,
    }
}

/// An object moves with all its `Init`s or not at all, so they must be in its block, and nothing else there may use it.
fn movable_values(function: &Function, cfg: &Cfg, defs: &Defs) -> IndexVec<Value, bool> {
    let mut is_movable = index_vec![false; function.values.len()];
    for &block in &cfg.order {
        for inst in &function.blocks[block].insts {
            let is_init = matches!(inst.op, Op::Init(_));
            let is_far_init = is_init && defs.block(inst.args[1]) != Some(block);
            for (index, &arg) in inst.args.iter().enumerate() {
                let is_near_object =
                    matches!(defs.op(function, arg), Some(Op::New { .. })) && defs.block(arg) == Some(block);
                is_movable[arg] &= !is_far_init && (!is_near_object || is_init && index == 1);
            }
            let may_move = match inst.op {
                Op::NewArray(_) => defs.is_empty_array(function, inst),
                _ => subject(inst).is_some() || is_computation(&inst.op),
            };
            inst.results.iter().for_each(|&result| is_movable[result] = may_move);
        }
    }
    is_movable
}

/// The blocks that may start while an object is half built, so that nothing may collect there.
/// An object whose layout is known only at run time is filled across branches, and by any kind of write.
fn building_blocks(function: &Function, cfg: &Cfg, defs: &Defs) -> IndexVec<Block, bool> {
    let mut is_building = index_vec![false; function.blocks.len()];
    let mut earliest_start = usize::MAX;
    for &block in cfg.order.iter().rev() {
        for inst in &function.blocks[block].insts {
            let object = match inst.op {
                Op::Init(_) | Op::Store(_) => inst.args[1],
                Op::Copy { .. } => inst.args[0],
                _ => continue,
            };
            if let (Some(Inst { op: Op::New { .. }, args, .. }), Some(home)) =
                (defs.inst(function, object), defs.block(object))
                && (!matches!(inst.op, Op::Store(_)) || defs.constant(function, args[1]).is_none())
            {
                earliest_start = earliest_start.min(cfg.position(home));
            }
        }
        is_building[block] = earliest_start < cfg.position(block);
    }
    is_building
}

struct Sinker<'a> {
    cfg: &'a Cfg,
    loops: Loops,
    is_movable: IndexVec<Value, bool>,
    is_building: IndexVec<Block, bool>,
    is_quiet: IndexVec<Block, bool>,
    /// The lowest block that dominates the uses met so far.
    needed: IndexVec<Value, Option<Block>>,
}

impl Sinker<'_> {
    fn need(&mut self, value: Value, block: Block) {
        if self.is_movable[value] {
            self.needed[value] = Some(self.needed[value].map_or(block, |it| self.cfg.common_dominator(it, block)));
        }
    }

    fn near_target(&self, value: Value, home: Block) -> Option<Block> {
        let (mut block, mut target) = (self.needed[value]?, None);
        for _ in 0..MAX_DISTANCE {
            if block == home {
                return target;
            }
            target =
                target.filter(|_| self.is_quiet[block]).or(Some(block)).filter(|_| self.cfg.preds(block).len() == 1);
            block = self.cfg.idom(block)?;
        }
        None
    }

    fn far_target(&self, value: Value, home: Block) -> Option<Block> {
        let mut target = self.needed[value]?;
        loop {
            target = match self.loops.innermost(target).filter(|it| !self.loops.contains(it, home)) {
                Some(entered) => self.cfg.idom(entered.header)?,
                None if target != home && self.is_building[target] => self.cfg.idom(target)?,
                None => return Some(target),
            };
        }
    }
}
