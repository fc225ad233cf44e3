//! Moves what is the same in every iteration of a loop to its preheader. Only blocks that run in every full iteration
//! are searched.
//!
//! A loop may be left before such a block runs, which is harmless for arithmetic. A read moves past only what its
//! [`Safety`] says that it does not depend on. A bounds check moves past no exit and no effect, but it does pass other
//! bounds checks, since they all fail alike. A call of a pure function may fail in any way, so it passes no check either.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::Change;
use crate::optimize::analysis::{Defs, Loop, Loops, Writes, is_arithmetic};
use crate::optimize::context::Context;
use crate::{Block, Cfg, Function, Inst, Op, Safety, Type, Value};

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    let loops = Loops::new(function, cfg);
    let writes = context.loop_writes(function, cfg, &loops);
    let defs = Defs::new(function, cfg);
    let mut defined_in: IndexVec<Value, _> = function.values.indices().map(|value| defs.block(value)).collect();
    let constants: IndexVec<Value, _> = function.values.indices().map(|value| defs.constant(function, value)).collect();
    let mut changed = false;
    for (it, writes) in loops.all.iter().zip(&writes) {
        let Some(preheader) = it.preheader(function, cfg) else { continue };
        let mut above = Above::new(writes, &constants, &function.values);
        for &block in &it.blocks {
            let is_searched = runs_every_iteration(block, it, &loops, cfg);
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            let hoisted = insts.extract_if(.., |inst| {
                let is_invariant = |&arg: &Value| defined_in[arg].is_some_and(|block| !loops.contains(it, block));
                if !(is_searched && inst.args.iter().all(is_invariant) && above.may_be_passed_by(inst, context)) {
                    above.note(inst);
                    return false;
                }
                if inst.safety == Safety::Field && above.guards(inst.args[0]) {
                    // The guard can no longer speak for it, so the tests above its new place must.
                    inst.safety = Safety::InPlace;
                }
                inst.results.iter().for_each(|&result| defined_in[result] = Some(preheader));
                changed = true;
                true
            });
            function.blocks[preheader].insts.extend(hoisted);
            function.blocks[block].insts = insts;
            let leaves = function.blocks[block].exit.edges().iter().any(|edge| !loops.contains(it, edge.to));
            // An inner loop need not end.
            above.has_exit |= leaves || loops.depth(block) > it.depth;
        }
    }
    Change::Code.when(changed)
}

fn runs_every_iteration(block: Block, it: &Loop, loops: &Loops, cfg: &Cfg) -> bool {
    loops.depth(block) == it.depth && it.latches(cfg).all(|latch| cfg.dominates(block, latch))
}

/// What stays in the loop, before the instruction at hand.
struct Above<'a> {
    writes: &'a Writes,
    constants: &'a IndexVec<Value, Option<u64>>,
    types: &'a IndexVec<Value, Type>,
    has_exit: bool,
    /// Output, or a panic with another cause than an index.
    has_effect: bool,
    checked: FxHashSet<Value>,
    checked_constants: FxHashSet<u64>,
    guarded: FxHashSet<Value>,
    guards_all: bool,
}

impl<'a> Above<'a> {
    fn new(writes: &'a Writes, constants: &'a IndexVec<Value, Option<u64>>, types: &'a IndexVec<Value, Type>) -> Self {
        let (checked, checked_constants, guarded) = Default::default();
        let (has_exit, has_effect, guards_all) = (false, false, false);
        Above { writes, constants, types, has_exit, has_effect, checked, checked_constants, guarded, guards_all }
    }

    fn note(&mut self, inst: &Inst) {
        match &inst.op {
            Op::BoundsCheck => {
                self.checked.insert(inst.args[0]);
                self.checked_constants.extend(self.constants[inst.args[0]]);
            }
            Op::Guard => drop(self.guarded.insert(inst.args[0])),
            Op::GuardAll => self.guards_all = true,
            Op::Call(_) | Op::CallIndirect | Op::Runtime(_) | Op::NewArray(_) => self.has_effect = true,
            op => self.has_effect |= op.is_division(),
        }
    }

    fn guards(&self, base: Value) -> bool {
        self.guards_all || self.guarded.contains(&base)
    }

    fn may_be_passed_by(&self, inst: &Inst, context: &mut Context) -> bool {
        match &inst.op {
            Op::Call(callee) => {
                let is_first = !self.has_exit && !self.has_effect && self.checked.is_empty();
                is_first
                    && !inst.results.is_empty()
                    && !inst.args.iter().any(|&arg| self.guards(arg))
                    && context.reach(*callee).purity.repeats(|region| self.writes.contains(region))
            }
            Op::BoundsCheck => !self.has_exit && !self.has_effect,
            Op::Load(access) if self.writes.contains(access.region) => false,
            op if op.is_read() => self.may_be_passed_by_read(inst),
            Op::Instantiate => true,
            // A reference that is computed from a guarded one would have no guard.
            op => is_arithmetic(op) && (op.is_constant() || self.types[inst.results[0]] != Type::Ref),
        }
    }

    fn may_be_passed_by_read(&self, read: &Inst) -> bool {
        let base = read.args[0];
        let is_sure_to_run = !self.has_exit && !self.has_effect;
        match read.safety {
            Safety::Field => is_sure_to_run || !self.guards(base) && self.constants[base].is_none(),
            _ if !is_sure_to_run => false,
            Safety::InPlace => self.checked.is_empty(),
            Safety::Element => read.args.get(1).is_some_and(|index| !self.checked.contains(index)),
            Safety::ElementAt(index) => !self.checked_constants.contains(&index.into()),
        }
    }
}
