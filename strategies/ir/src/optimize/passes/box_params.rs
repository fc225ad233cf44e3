//! Carries the contents of boxes through a block parameter that only ever receives fresh boxes of one layout.
//!
//! Reads and casts of the parameter then need no box. Code after a loop gets a box of its own, so that an
//! accumulator is boxed once rather than on every turn. So does code after a join, if the boxes were made only for it.
//! The old parameter dies if nothing else wants it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Change;
use crate::optimize::analysis::{Def, Defs, HEADER, Loops, guarded_values, incoming, insts, use_counts};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, Replacements, add_param, edit_incoming, map_uses};
use crate::{Block, BoxLayout, CastTarget, Cfg, Function, Inst, Op, Symbol, Type, Value, Values};

struct Carried {
    block: Block,
    layout: Arc<BoxLayout>,
    contents: Values,
    /// Nothing else uses the boxes that it receives, and they are made at least as often as it is.
    owns_boxes: bool,
}

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    if cfg.order.len() == 1 || !insts(function, cfg).any(|inst| matches!(inst.op, Op::Box(_))) {
        return Change::None;
    }
    let defs = Defs::new(function, cfg);
    let params = box_params(function, cfg, &defs);
    if params.is_empty() {
        return Change::None;
    }
    let loops = Loops::new(function, cfg);
    let uses = use_counts(function, cfg);
    let mut carried = FxHashMap::default();
    for (block, index, layout) in &params {
        let is_own = |arg| matches!(defs.get(arg), Def::Inst(home, _) if uses[arg] == 1 && loops.depth(home) >= loops.depth(*block));
        let owns_boxes =
            !cfg.is_loop_header(*block) && incoming(function, cfg, *block).all(|(_, edge)| is_own(edge.args[*index]));
        let contents = layout.fields.iter().map(|&(_, ty)| add_param(function, *block, ty)).collect();
        carried.insert(
            function.blocks[*block].params[*index],
            Carried { block: *block, layout: layout.clone(), contents, owns_boxes },
        );
    }
    for &(block, index, _) in &params {
        let contents =
            |arg| defs.inst(function, arg).map_or_else(|| carried[&arg].contents.clone(), |made| made.args.clone());
        let passed: Vec<Values> = incoming(function, cfg, block).map(|(_, edge)| contents(edge.args[index])).collect();
        let mut passed = passed.into_iter();
        edit_incoming(function, cfg, block, |_, edge| edge.args.extend(passed.next().into_iter().flatten()));
    }
    Change::Code.when(use_contents(function, cfg, &loops, &carried))
}

/// Each one's block, position and layout. They are assumed to qualify until an argument shows otherwise.
fn box_params(function: &Function, cfg: &Cfg, defs: &Defs) -> Vec<(Block, usize, Arc<BoxLayout>)> {
    let mut layouts: FxHashMap<Value, &Arc<BoxLayout>> = FxHashMap::default();
    let layout_of = |layouts: &FxHashMap<_, _>, value| match defs.op(function, value) {
        Some(Op::Box(layout)) => Some(layout),
        _ => layouts.get(&value).copied(),
    };
    let args = |block, index: usize| incoming(function, cfg, block).map(move |(_, edge)| edge.args[index]);
    let mut params = Vec::new();
    for &block in &cfg.order[1..] {
        for (index, &param) in function.blocks[block].params.iter().enumerate() {
            if let Some(layout) = args(block, index).next().and_then(|arg| layout_of(&layouts, arg)) {
                layouts.insert(param, layout);
                params.push((block, index, layout.clone()));
            }
        }
    }
    let mut again = true;
    while std::mem::take(&mut again) {
        params.retain(|&(block, index, ref layout)| {
            let agree = args(block, index).all(|arg| layout_of(&layouts, arg) == Some(layout));
            again |= !agree && layouts.remove(&function.blocks[block].params[index]).is_some();
            agree
        });
    }
    params
}

fn use_contents(function: &mut Function, cfg: &Cfg, loops: &Loops, carried: &FxHashMap<Value, Carried>) -> bool {
    let mut replacements = Replacements::default();
    let guarded = guarded_values(function, cfg);
    let mut changed = false;
    for &block in &cfg.order {
        let data = &mut function.blocks[block];
        let mut boxes = Vec::new();
        for (param, it) in
            data.params.iter().filter_map(|param| Some((*param, carried.get(param).filter(|it| it.owns_boxes)?)))
        {
            let mut builder = Builder { values: &mut function.values, insts: &mut boxes };
            replacements.set(param, builder.value(Op::Box(it.layout.clone()), &it.contents, Type::Ref));
        }
        let mut guards = Vec::new();
        data.insts.retain_mut(|inst| {
            let Some(Carried { layout, contents, .. }) = inst.args.first().and_then(|arg| carried.get(arg)) else {
                return true;
            };
            match &inst.op {
                Op::Unbox(wanted) if wanted == layout => {
                    replacements.set_all(&inst.results, contents);
                    let references = contents.iter().filter(|&&it| function.values[it] == Type::Ref);
                    guards.extend(references.filter(|_| guarded.contains(&inst.args[0])).copied().map(Inst::guard));
                }
                Op::Cast(target) if *target == CastTarget::Descriptor(layout.descriptor) => {}
                op if *op == HEADER || matches!(op, Op::TaggedHeader(_)) => {
                    *inst = Inst::new(Op::Address(Symbol::Data(layout.descriptor)), &[], &inst.results)
                }
                _ => return true,
            }
            changed = true;
            inst.op.is_constant()
        });
        let mut builder = Builder { values: &mut function.values, insts: &mut boxes };
        map_uses(data, |value| match carried.get(&value) {
            Some(it) if !it.owns_boxes && loops.depth(block) < loops.depth(it.block) => {
                builder.value(Op::Box(it.layout.clone()), &it.contents, Type::Ref)
            }
            _ => value,
        });
        changed |= !boxes.is_empty();
        // No test lies within a block, so its start serves as well as the place of the read.
        data.insts.splice(..0, boxes.into_iter().chain(guards));
    }
    replacements.apply(function);
    changed
}
