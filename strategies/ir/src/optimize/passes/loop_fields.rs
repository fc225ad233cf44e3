//! Keeps a field or a static that a loop assigns to in a slot for as long as the loop runs, and so, after `promote`, in a value.
//!
//! A total in a field then becomes a reduction, and an iterator's position a counter. The loop calls nothing and reaches
//! that region in no other way, so nothing can see the field until the loop is left. Nothing sees it after a panic either.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Change;
use crate::optimize::analysis::{Defs, Induction, Loops, insts};
use crate::optimize::context::Context;
use crate::optimize::edit::Builder;
use crate::{Access, Block, BlockData, Cfg, Edge, Exit, Function, Inst, Op, Region, Safety, SlotData, Type, Value};

/// Each field takes a register, and a store on each way out.
const MAX_FIELDS: usize = 4;
const MAX_EXITS: usize = 3;

const IN_SLOT: Access = Access { region: Region::Stack, offset: 0, scale: 0 };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Field {
    base: Value,
    access: Access,
    ty: Type,
}

struct Found {
    fields: Vec<Field>,
    blocks: Vec<Block>,
    /// Edges, each by its block and its position there.
    way_in: (Block, usize),
    ways_out: Vec<(Block, usize)>,
}

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let loops = Loops::new(function, cfg);
    let is_field_store =
        |inst: &Inst| matches!(inst.op, Op::Store(Access { region: Region::Mutable { .. }, scale: 0, .. }));
    let candidates = loops.leaves(function).filter(|it| it.insts(function).any(is_field_store)).collect_vec();
    if candidates.is_empty() {
        return Change::None;
    }
    let defs = Defs::new(function, cfg);
    // An element with a constant index looks like a field, and only a load tells them apart.
    let field_loads = insts(function, cfg).filter(|inst| inst.safety == Safety::Field);
    let of_fields = field_loads.filter_map(|inst| Some(field_of(inst, function)?.access.region)).collect();
    let inductions = candidates.into_iter().filter_map(|it| Induction::new(function, cfg, &defs, &loops, it));
    let found = inductions.filter_map(|induction| find(&induction, &of_fields)).collect_vec();
    // One loop's way out may be the next one's way in. What is put on an edge last runs first, so the later loop goes first.
    let ordered = found.into_iter().sorted_by_key(|it| std::cmp::Reverse(cfg.position(it.blocks[0])));
    let ordered = ordered.collect_vec();
    ordered.iter().for_each(|it| move_to_slots(it, function));
    Change::Graph.when(!ordered.is_empty())
}

/// What the instruction loads or stores. An index is left out.
fn field_of(inst: &Inst, function: &Function) -> Option<Field> {
    match inst.op {
        Op::Load(access) => Some(Field { base: inst.args[0], access, ty: function.values[inst.results[0]] }),
        Op::Store(access) => Some(Field { base: inst.args[1], access, ty: function.values[inst.args[0]] }),
        _ => None,
    }
}

fn find(induction: &Induction, of_fields: &FxHashSet<Region>) -> Option<Found> {
    let Induction { function, defs, it, way_in, .. } = *induction;
    let accesses = || it.insts(function).filter_map(|inst| Some((inst, field_of(inst, function)?)));
    // It is read before the loop and written after it in any case, so it must exist whatever the loop does.
    let exists = |field: &Field| {
        let is_object = of_fields.contains(&field.access.region)
            && defs.constant(function, field.base).is_none()
            && !it.insts(function).any(|inst| inst.guards(field.base));
        let is_static = function.values[field.base] == Type::I64 && defs.symbol(function, field.base).is_some();
        induction.invariant(field.base).is_some() && (is_object || is_static)
    };
    let is_alone = |field: &Field| {
        accesses().all(|(_, other)| other == *field || !other.access.region.may_overlap(field.access.region))
    };
    let stored = accesses().filter(|(inst, _)| inst.results.is_empty()).map(|(_, field)| field).unique();
    let numbers = stored.filter(|it| it.access.scale == 0 && it.access.region != Region::Stack && it.ty != Type::Ref);
    let fields = numbers.take(MAX_FIELDS).filter(|field| exists(field) && is_alone(field)).collect_vec();

    let edges = |&block: &Block| {
        function.blocks[block].exit.edges().iter().enumerate().map(move |(index, edge)| ((block, index), edge.to))
    };
    let only_panics =
        |to: Block| function.blocks[to].insts.is_empty() && matches!(function.blocks[to].exit, Exit::Panic(_));
    let ways_out = it.blocks.iter().flat_map(edges).filter(|&(_, to)| !induction.contains(to) && !only_panics(to));
    let ways_out = ways_out.map(|(edge, _)| edge).collect_vec();
    let (way_in, _) = edges(&way_in).find(|&(_, to)| to == it.header)?;
    (!fields.is_empty() && ways_out.len() <= MAX_EXITS).then(|| Found {
        fields,
        blocks: it.blocks.clone(),
        way_in,
        ways_out,
    })
}

fn move_to_slots(found: &Found, function: &mut Function) {
    let before = split(function, found.way_in);
    let after = found.ways_out.iter().map(|&edge| split(function, edge)).collect_vec();
    for &field in &found.fields {
        let slot = function.slots.push(SlotData { size: 8, refs: 0 });
        let address = Builder::at_end(function, before).value(Op::SlotAddress(slot), &[], Type::I64);
        let mut copy = |block, (to, to_base), (from, from_base)| {
            let mut builder = Builder::at_end(function, block);
            let value = builder.value(Op::Load(from), &[from_base], field.ty);
            builder.effect(Op::Store(to), &[value, to_base]);
        };
        copy(before, (IN_SLOT, address), (field.access, field.base));
        after.iter().for_each(|&block| copy(block, (field.access, field.base), (IN_SLOT, address)));
        for &block in &found.blocks {
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            for inst in insts.iter_mut().filter(|inst| field_of(inst, function) == Some(field)) {
                inst.op = if inst.results.is_empty() { Op::Store(IN_SLOT) } else { Op::Load(IN_SLOT) };
                inst.safety = Safety::InPlace;
                *inst.args.last_mut().expect("it has a base") = address;
            }
            function.blocks[block].insts = insts;
        }
    }
}

/// Puts a new block on an edge.
fn split(function: &mut Function, (from, index): (Block, usize)) -> Block {
    let block = function.blocks.next_idx();
    let edge = std::mem::replace(&mut function.blocks[from].exit.edges_mut()[index], Edge::bare(block));
    function.blocks.push(BlockData { exit: Exit::Jump(edge), ..BlockData::default() })
}
