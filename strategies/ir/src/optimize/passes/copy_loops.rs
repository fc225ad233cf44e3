//! Replaces a loop that only copies the elements `start..end` of one array to the same places in another by one `Copy`.
//!
//! Checks of the first and the last index stand for those of all. A panic ends the program, so the elements that the
//! loop would have copied before it do not matter. The loop must be rotated, with its invariants hoisted.

use super::Change;
use crate::optimize::analysis::{Defs, Induction, Linear, Loops};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, escaping_values};
use crate::{Access, BinaryOp, Block, Cfg, Condition, Edge, Exit, Function, Inst, Op, Type, Value};

use monobox_runtime::descriptor::ELEMENTS_OFFSET;

struct CopyLoop {
    block: Block,
    index: Value,
    /// `index + 1`, which the code after the loop may use.
    next: Value,
    end: Linear,
    lengths: Vec<Value>,
    to: (Value, Access),
    from: (Value, Access),
    holds_refs: bool,
    exit: Edge,
}

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    let (loops, defs) = (Loops::new(function, cfg), Defs::new(function, cfg));
    let single_blocks = loops.all.iter().filter(|it| it.blocks.len() == 1);
    let inductions = single_blocks.filter_map(|it| Induction::new(function, cfg, &defs, &loops, it));
    let mut found: Vec<CopyLoop> = inductions.filter_map(|induction| recognize(&induction)).collect();
    if !found.is_empty() {
        let used_later = escaping_values(function, cfg, &defs, &loops);
        found.retain(|it| {
            let data = &function.blocks[it.block];
            let defined = data.insts.iter().flat_map(|inst| &inst.results).chain(&data.params);
            defined
                .filter(|&&value| value != it.next)
                .all(|value| !used_later.contains(value) && !it.exit.args.contains(value))
        });
    }
    let change = Change::Graph.when(!found.is_empty());
    found.into_iter().for_each(|it| replace(it, function));
    change
}

fn recognize(induction: &Induction) -> Option<CopyLoop> {
    let Induction { function, defs, latch: block, .. } = *induction;
    let data = &function.blocks[block];
    let (&[index], &[next]) = (data.params.as_slice(), induction.nexts) else { return None };
    let ((test, staying), limit) = (induction.exit_branch(block)?, induction.test_to_stay(block)?);
    let counts_up = limit.left.step.as_number() == Some(1) && limit.left == induction.affine(next)?;
    if limit.condition != Condition::Lt || !counts_up || !limit.right.is_fixed() {
        return None;
    }
    let (end, exit) = (limit.right.start, &data.exit.edges()[1 - staying]);
    let is_outside = |value| induction.invariant(value).is_some();

    let mut lengths = Vec::new();
    let mut moves = Vec::new();
    for inst in &data.insts {
        match (&inst.op, inst.args.as_slice()) {
            (Op::BoundsCheck, &[checked, length]) if checked == index && is_outside(length) => lengths.push(length),
            (Op::Load(_), &[base, at]) if at == index && is_outside(base) => {}
            (&Op::Store(to), &[value, base, at]) if at == index && is_outside(base) && !is_outside(value) => {
                let Inst { op: Op::Load(from), args, .. } = defs.inst(function, value)? else { return None };
                moves.push(((base, to), (args[0], *from), function.values[value]));
            }
            _ if inst.results[..] == [next] || inst.results[..] == [test] => {}
            _ => return None,
        }
    }
    moves.sort_by_key(|((_, access), ..)| access.offset);
    let &(to, from, first_type) = moves.first()?;
    let mut offset = ELEMENTS_OFFSET as i32;
    for (this_to, this_from, ty) in moves {
        let place = |(base, access): (Value, Access)| (base, Access { offset, scale: to.1.scale, ..access });
        (this_to == place(to) && this_from == place(from) && (ty == Type::Ref) == (first_type == Type::Ref))
            .then_some(())?;
        offset += ty.bytes() as i32;
    }
    let is_whole = offset as u64 == ELEMENTS_OFFSET + u64::from(to.1.scale);
    let are_arrays = function.values[to.0] == Type::Ref && function.values[from.0] == Type::Ref;
    let holds_refs = first_type == Type::Ref;
    (is_whole && are_arrays).then(|| CopyLoop {
        block,
        index,
        next,
        end,
        lengths,
        to,
        from,
        holds_refs,
        exit: exit.clone(),
    })
}

fn replace(it: CopyLoop, function: &mut Function) {
    function.blocks[it.block].insts.clear();
    function.blocks[it.block].exit = Exit::Jump(it.exit);
    let mut builder = Builder::at_end(function, it.block);
    // The body runs once whatever `end` is.
    let second = builder.with_constant(BinaryOp::Add, it.index, 1);
    let end = builder.linear(&it.end, Type::I64);
    let goes_on = builder.value(Op::Compare(Condition::Lt), &[second, end], Type::I8);
    builder.insts.push(Inst::new(Op::Select, &[goes_on, end, second], &[it.next]));
    let last = builder.with_constant(BinaryOp::Sub, it.next, 1);
    for length in it.lengths {
        builder.effect(Op::BoundsCheck, &[it.index, length]);
        builder.effect(Op::BoundsCheck, &[last, length]);
    }
    let scale = u64::from(it.to.1.scale);
    let skipped = builder.with_constant(BinaryOp::Mul, it.index, scale);
    let offset = builder.with_constant(BinaryOp::Add, skipped, ELEMENTS_OFFSET);
    let count = builder.value(Op::Binary(BinaryOp::Sub), &[it.next, it.index], Type::I64);
    let size = builder.with_constant(BinaryOp::Mul, count, scale);
    let refs = builder.with_constant(BinaryOp::Mul, count, if it.holds_refs { scale / 8 } else { 0 });
    builder.effect(
        Op::Copy { to: it.to.1.region, from: it.from.1.region },
        &[it.to.0, offset, it.from.0, offset, size, refs],
    );
}
