//! Removes a load of changeable memory whose value is known from earlier loads and stores on every path to it,
//! and a store of what is already there.

use index_vec::{IndexVec, index_vec};

use super::Change;
use crate::optimize::analysis::{Def, Defs, Loops, Writes, insts, reads_fixed_memory};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, Replacements, add_param, edit_incoming};
use crate::{Access, Block, Cfg, Exit, Function, Inst, Op, Region, Type, Value};

/// Only the latest places are remembered, which keeps the pass linear.
const MAX_KNOWN: usize = 40;

#[derive(Clone, Copy)]
struct Place {
    base: Value,
    index: Option<Value>,
    access: Access,
    ty: Type,
}

/// Two accesses through one base reach the same place, although only one of them may know its part of the region.
impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        let key = |it: &Place| (it.base, it.index, Access { region: it.access.region.whole(), ..it.access }, it.ty);
        key(self) == key(other)
    }
}

type Known = Vec<(Place, Value)>;

fn lookup(known: &Known, place: &Place) -> Option<Value> {
    known.iter().rev().find(|(it, _)| it == place).map(|(_, value)| *value)
}

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    if !insts(function, cfg).any(|inst| matches!(inst.op, Op::Load(_)) && !reads_fixed_memory(&inst.op)) {
        return Change::None;
    }
    let loops = Loops::new(function, cfg);
    let loop_writes = context.loop_writes(function, cfg, &loops);
    let mut forwarder = Forwarder { defs: Defs::new(function, cfg), replacements: Replacements::default() };
    let mut at_end: IndexVec<Block, Known> = index_vec![Known::new(); function.blocks.len()];
    let mut redundant = Vec::new();
    for &block in &cfg.order {
        complete_entries(block, function, cfg, &mut at_end, &forwarder.replacements);
        let mut known =
            at_start(block, function, cfg, &at_end, loops.headed_by(block).map(|index| &loop_writes[index]));
        for (index, inst) in function.blocks[block].insts.iter().enumerate() {
            if forwarder.step(inst, &mut known, function, context) {
                redundant.push((block, index));
            }
        }
        at_end[block] = known;
    }
    for in_block in redundant.chunk_by(|a, b| a.0 == b.0) {
        let (mut indices, mut removed) = (0.., in_block.iter().peekable());
        function.blocks[in_block[0].0].insts.retain(|_| {
            let index = indices.next();
            removed.next_if(|it| Some(it.1) == index).is_none()
        });
    }
    forwarder.replacements.apply(function);
    Change::Code.when(!redundant.is_empty())
}

/// Where a join starts by loading a field that one of its two ways in knows, the other loads it too.
/// So a `push` reads the vector again only after it has grown.
fn complete_entries(
    block: Block,
    function: &mut Function,
    cfg: &Cfg,
    at_end: &mut IndexVec<Block, Known>,
    replacements: &Replacements,
) {
    let (&[first, second], false) = (cfg.preds(block), cfg.is_loop_header(block)) else { return };
    for index in 0..function.blocks[block].insts.len().min(4) {
        let inst = &function.blocks[block].insts[index];
        let Op::Load(access @ Access { scale: 0, .. }) = inst.op else { return };
        let safety = inst.safety;
        let place =
            Place { base: replacements.get(inst.args[0]), index: None, access, ty: function.values[inst.results[0]] };
        let lacking = match [first, second].map(|pred| lookup(&at_end[pred], &place)) {
            [Some(_), None] => second,
            [None, Some(_)] => first,
            _ => continue,
        };
        if matches!(function.blocks[lacking].exit, Exit::Jump(_)) {
            let value = Builder::at_end(function, lacking).load(access, &[place.base], place.ty, safety);
            at_end[lacking].push((place, value));
        }
    }
}

/// What all the ways into the block know. Where they know different values, it gets a parameter.
fn at_start(
    block: Block,
    function: &mut Function,
    cfg: &Cfg,
    at_end: &IndexVec<Block, Known>,
    looping: Option<&Writes>,
) -> Known {
    let entries = || cfg.preds(block).iter().filter(|&&pred| !cfg.dominates(block, pred)).map(|&pred| &at_end[pred]);
    let mut known = entries().next().cloned().unwrap_or_default();
    known.retain_mut(|(place, value)| {
        let mut others = entries().skip(1).map(|other| lookup(other, place));
        if let Some(writes) = looping {
            return !writes.contains(place.access.region) && others.all(|other| other == Some(*value));
        }
        let Some(differ) = others.try_fold(false, |differ, other| Some(other? != *value || differ)) else {
            return false;
        };
        if differ {
            *value = add_param(function, block, place.ty);
            edit_incoming(function, cfg, block, |pred, edge| edge.args.extend(lookup(&at_end[pred], place)));
        }
        true
    });
    known
}

struct Forwarder {
    defs: Defs,
    replacements: Replacements,
}

impl Forwarder {
    /// Returns whether the instruction is redundant.
    fn step(&mut self, inst: &Inst, known: &mut Known, function: &Function, context: &mut Context) -> bool {
        let place = |access, args: &[Value], value| Place {
            base: self.replacements.get(args[0]),
            index: args.get(1).map(|&index| self.replacements.get(index)),
            access,
            ty: function.values[value],
        };
        let learnt = match inst.op {
            Op::Load(access) if !reads_fixed_memory(&inst.op) => {
                let place = place(access, &inst.args, inst.results[0]);
                if let Some(value) = lookup(known, &place) {
                    self.replacements.set(inst.results[0], value);
                    return true;
                }
                (place, inst.results[0])
            }
            Op::Store(access) => {
                let (place, value) =
                    (place(access, &inst.args[1..], inst.args[0]), self.replacements.get(inst.args[0]));
                if lookup(known, &place) == Some(value) {
                    return true;
                }
                known.retain(|(other, _)| !self.may_overlap(&place, other, function));
                (place, value)
            }
            Op::Init(access @ Access { region: Region::Mutable { .. }, .. }) => {
                (place(access, &inst.args[1..], inst.args[0]), self.replacements.get(inst.args[0]))
            }
            Op::Guard => {
                // A reference that was found in the object above its guard would have no guard here.
                let base = self.replacements.get(inst.args[0]);
                known.retain(|(place, _)| place.base != base || place.ty != Type::Ref);
                return false;
            }
            Op::Copy { .. } | Op::Zero | Op::Call(_) | Op::CallIndirect => {
                let mut writes = Writes::default();
                context.add_writes(&inst.op, &mut writes);
                known.retain(|(place, _)| !writes.contains(place.access.region));
                return false;
            }
            _ => return false,
        };
        known.drain(..known.len().saturating_sub(MAX_KNOWN - 1));
        known.push(learnt);
        false
    }

    fn may_overlap(&self, a: &Place, b: &Place, function: &Function) -> bool {
        if !a.access.region.may_overlap(b.access.region) || (a.ty == Type::Ref) != (b.ty == Type::Ref) {
            return false;
        }
        let distance = i64::from(b.access.offset) - i64::from(a.access.offset);
        let reaches = |distance: i64| -i64::from(b.ty.bytes()) < distance && distance < a.ty.bytes().into();
        // Two references are the same or lead to different objects, so their offsets can be compared.
        let comparable = a.base == b.base || [a.base, b.base].iter().all(|&base| function.values[base] == Type::Ref);
        let by_offset = match i64::from(a.access.scale) {
            _ if !comparable || a.access.scale != b.access.scale => true,
            scale if a.index != b.index => {
                reaches(distance.rem_euclid(scale)) || reaches(distance.rem_euclid(scale) - scale)
            }
            _ => reaches(distance),
        };
        by_offset && !self.are_distinct(a.base, b.base, function)
    }

    /// Memory that this function makes is not that of a parameter, nor that which another instruction makes.
    fn are_distinct(&self, a: Value, b: Value, function: &Function) -> bool {
        let is_made = |value| {
            matches!(
                self.defs.op(function, value),
                Some(Op::New { .. } | Op::NewArray(_) | Op::SidePush | Op::SlotAddress(_))
            )
        };
        let is_param = |value| matches!(self.defs.get(value), Def::Param(Function::ENTRY, _));
        let is_same_slot =
            matches!(self.defs.op(function, a), slot @ Some(Op::SlotAddress(_)) if slot == self.defs.op(function, b));
        a != b && !is_same_slot && (is_made(a) && (is_made(b) || is_param(b)) || is_param(a) && is_made(b))
    }
}
