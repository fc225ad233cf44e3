//! Reads a large value where it came from, rather than from the slot that it was copied to, while neither has changed.
//! A slot that nothing reads any more is then not written either.

use index_vec::{IndexVec, index_vec};

use super::Change;
use crate::optimize::analysis::{Defs, Loops, Writes, insts};
use crate::optimize::context::Context;
use crate::optimize::edit::Builder;
use crate::{Access, BinaryOp, Block, Cfg, Function, Inst, Op, Region, Safety, Slot, Value};

/// Only the latest copies are remembered, which keeps the pass linear.
const MAX_KNOWN: usize = 16;

/// The bytes `start..end` of a slot are those from `offset` of `base`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Copied {
    slot: Slot,
    start: u64,
    end: u64,
    region: Region,
    base: Value,
    offset: Value,
    safety: Safety,
}

/// What the pass asks of values, worked out before any instruction moves.
#[derive(Clone, Copy, Default)]
struct Facts {
    slot: Option<Slot>,
    constant: Option<u64>,
    /// The value is a constant plus a multiple of this.
    stride: Option<(u64, u64)>,
}

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    if function.slots.is_empty() || !insts(function, cfg).any(|inst| matches!(inst.op, Op::Copy { .. })) {
        return Change::None;
    }
    let loops = Loops::new(function, cfg);
    let loop_writes = context.loop_writes(function, cfg, &loops);
    let mut forwarder = Forwarder::new(function, cfg);
    let mut at_end: IndexVec<Block, Vec<Copied>> = index_vec![Vec::new(); function.blocks.len()];
    for &block in &cfg.order {
        let mut entries =
            cfg.preds(block).iter().filter(|&&pred| !cfg.dominates(block, pred)).map(|&pred| &at_end[pred]);
        let mut known = entries.next().cloned().unwrap_or_default();
        entries.for_each(|other| known.retain(|copied| other.contains(copied)));
        if let Some(writes) = loops.headed_by(block).map(|index| &loop_writes[index]) {
            known.retain(|copied| !writes.contains(copied.region) && !writes.contains(Region::Stack));
        }
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut builder = Builder::at_end(function, block);
        for mut inst in old {
            forwarder.forward(&mut inst, &known, &mut builder);
            forwarder.update(&inst, &mut known, context);
            builder.insts.push(inst);
        }
        at_end[block] = known;
    }
    Change::Code.when(forwarder.drop_unread(function, cfg) | forwarder.changed)
}

/// The positions of the arguments that give the base of what an instruction writes, and of what it reads.
fn bases(op: &Op) -> (Option<usize>, Option<usize>) {
    match op {
        Op::Load(_) => (None, Some(0)),
        Op::Store(_) => (Some(1), None),
        Op::Zero => (Some(0), None),
        Op::Copy { .. } => (Some(0), Some(2)),
        _ => (None, None),
    }
}

struct Forwarder {
    facts: IndexVec<Value, Facts>,
    /// The slots that may be reached by another way than their own address.
    is_shared: IndexVec<Slot, bool>,
    changed: bool,
}

impl Forwarder {
    fn new(function: &Function, cfg: &Cfg) -> Forwarder {
        let defs = Defs::new(function, cfg);
        let facts = function.values.indices().map(|value| {
            let sum = defs.with_constant(function, value, BinaryOp::Add);
            Facts {
                slot: if let Some(&Op::SlotAddress(slot)) = defs.op(function, value) { Some(slot) } else { None },
                constant: defs.constant(function, value).filter(|&bits| bits < 1 << 24),
                stride: sum
                    .and_then(|(rest, first)| Some((first, defs.with_constant(function, rest, BinaryOp::Mul)?.1))),
            }
        });
        let mut forwarder = Forwarder { facts: facts.collect(), is_shared: IndexVec::new(), changed: false };
        forwarder.is_shared = forwarder.slots_used(function, cfg, |op, at| bases(op).0 != at && bases(op).1 != at);
        forwarder
    }

    fn facts(&self, value: Value) -> Facts {
        self.facts.get(value).copied().unwrap_or_default()
    }

    /// The slots whose address is passed along an edge, or is an argument that `counts`.
    fn slots_used(
        &self,
        function: &Function,
        cfg: &Cfg,
        counts: impl Fn(&Op, Option<usize>) -> bool,
    ) -> IndexVec<Slot, bool> {
        let mut is_used = index_vec![false; function.slots.len()];
        let mut mark = |value| self.facts(value).slot.into_iter().for_each(|slot| is_used[slot] = true);
        cfg.order.iter().flat_map(|&block| function.blocks[block].exit.uses()).for_each(&mut mark);
        for inst in insts(function, cfg) {
            inst.args.iter().enumerate().filter(|(at, _)| counts(&inst.op, Some(*at))).for_each(|(_, &arg)| mark(arg));
        }
        is_used
    }

    /// The copy that these bytes come from, and how far into it they start.
    fn origin(&self, base: Value, start: u64, size: u64, known: &[Copied]) -> Option<(Copied, u64)> {
        let slot = self.facts(base).slot?;
        let copied = known.iter().find(|it| it.slot == slot && it.start <= start && start + size <= it.end)?;
        Some((*copied, start - copied.start))
    }

    fn forward(&mut self, inst: &mut Inst, known: &[Copied], builder: &mut Builder) -> Option<()> {
        match inst.op {
            Op::Load(Access { offset: offset @ 0.., scale: 0, .. }) => {
                let size = builder.values[inst.results[0]].bytes().into();
                let (copied, distance) = self.origin(inst.args[0], offset as u64, size, known)?;
                let access = Access { region: copied.region, offset: distance as i32, scale: 1 };
                (inst.op, inst.args) = (Op::Load(access), [copied.base, copied.offset][..].into());
                inst.safety = Safety::InPlace;
                if let Some(start) = self.facts(copied.offset).constant {
                    inst.op = Op::Load(Access { offset: (start + distance) as i32, scale: 0, ..access });
                    inst.args.pop();
                    inst.safety = copied.safety;
                }
            }
            Op::Copy { to, .. } => {
                let size = self.facts(inst.args[4]).constant?;
                let (copied, distance) = self.origin(inst.args[2], self.facts(inst.args[3]).constant?, size, known)?;
                let (target, source) = (self.facts(inst.args[1]).stride, self.facts(copied.offset).stride);
                let are_elements =
                    distance == 0 && to != Region::Stack && target == source && source.is_some_and(|it| it.1 == size);
                // The two ranges of a copy must be the same or not overlap.
                (!to.may_overlap(copied.region) || are_elements || !self.may_share(inst.args[0], copied.base))
                    .then_some(())?;
                inst.op = Op::Copy { to, from: copied.region };
                inst.args[2] = copied.base;
                inst.safety = copied.safety;
                inst.args[3] = if distance == 0 {
                    copied.offset
                } else {
                    builder.with_constant(BinaryOp::Add, copied.offset, distance)
                };
            }
            _ => return None,
        }
        self.changed = true;
        Some(())
    }

    /// Whether two bases may lead to the same memory.
    fn may_share(&self, a: Value, b: Value) -> bool {
        self.may_reach(self.facts(a).slot, self.facts(b).slot)
    }

    /// `None` stands for an address of which nothing is known.
    fn may_reach(&self, a: Option<Slot>, b: Option<Slot>) -> bool {
        match (a, b) {
            (Some(slot), None) | (None, Some(slot)) => self.is_shared[slot],
            _ => a == b,
        }
    }

    fn update(&self, inst: &Inst, known: &mut Vec<Copied>, context: &mut Context) {
        if !known.is_empty() {
            let mut writes = Writes::default();
            context.add_writes(&inst.op, &mut writes);
            let written = bases(&inst.op).0.and_then(|at| self.facts(inst.args[at]).slot);
            let changes = |region, slot| writes.contains(region) && self.may_reach(written, slot);
            known.retain(|it| !changes(Region::Stack, Some(it.slot)) && !changes(it.region, self.facts(it.base).slot));
        }
        if let (Op::Copy { from, .. }, &[to, start, base, offset, size, _]) = (&inst.op, inst.args.as_slice())
            && let (Some(slot), Some(start), Some(size)) =
                (self.facts(to).slot, self.facts(start).constant, self.facts(size).constant)
            && (*from != Region::Stack || !self.may_share(to, base))
        {
            known.drain(..known.len().saturating_sub(MAX_KNOWN - 1));
            known.push(Copied { slot, start, end: start + size, region: *from, base, offset, safety: inst.safety });
        }
    }

    fn drop_unread(&self, function: &mut Function, cfg: &Cfg) -> bool {
        let is_read = self.slots_used(function, cfg, |op, at| bases(op).0 != at);
        let is_useless = |inst: &mut Inst| {
            bases(&inst.op).0.and_then(|at| self.facts(inst.args[at]).slot).is_some_and(|slot| !is_read[slot])
        };
        cfg.order.iter().map(|&block| function.blocks[block].insts.extract_if(.., is_useless).count()).sum::<usize>()
            > 0
    }
}
