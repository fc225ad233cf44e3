//! Turns a function's call of itself, whose results it only returns, into a jump to its start.
//!
//! Every so many turns the call is made after all, so that a recursion without end still overflows the stack.

use smallvec::smallvec;

use super::Change;
use crate::optimize::analysis::insts;
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, add_param};
use crate::{
    BinaryOp, Block, BlockData, Cfg, Condition, Edge, Exit, Function, Inlining, Inst, Op, Type, Value, Values,
};

const TURNS_PER_CALL: u64 = 64;
/// How many empty blocks may lie between the call and the return.
const MAX_JUMPS: u32 = 4;

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    let root = context.root;
    let ends_in_own_call = |&block: &Block| {
        let data = &function.blocks[block];
        data.insts
            .last()
            .is_some_and(|call| call.op == Op::Call(root) && returns(&data.exit, &call.results, function, MAX_JUMPS))
    };
    let tails: Vec<Block> = cfg.order[1..].iter().copied().filter(ends_in_own_call).collect();
    // An argument could be the address of something that the next turn overwrites.
    let has_memory = || insts(function, cfg).any(|inst| matches!(inst.op, Op::SlotAddress(_) | Op::SidePush));
    if tails.is_empty() || has_memory() || context.source.inlining(root, root) == Inlining::Forbidden {
        return Change::None;
    }

    let old_entry = std::mem::take(&mut function.blocks[Function::ENTRY]);
    let types: Vec<Type> = old_entry.params.iter().map(|&param| function.values[param]).collect();
    let start = function.blocks.push(old_entry);
    let left = add_param(function, start, Type::I32);
    let params = types.iter().map(|&ty| add_param(function, Function::ENTRY, ty)).collect();
    let all_turns = Builder::at_end(function, Function::ENTRY).constant(TURNS_PER_CALL, Type::I32);
    function.blocks[Function::ENTRY].exit = Exit::Jump(with_turns(start, params, all_turns));

    let (latch, real_call) = (function.blocks.push(BlockData::default()), function.blocks.push(BlockData::default()));
    let args: Values = types.iter().map(|&ty| add_param(function, latch, ty)).collect();
    let mut builder = Builder::at_end(function, latch);
    let (fewer, zero) = (builder.with_constant(BinaryOp::Sub, left, 1), builder.constant(0, Type::I32));
    let goes_on = builder.value(Op::Compare(Condition::Ne), &[fewer, zero], Type::I8);
    let edges = [with_turns(start, args.clone(), fewer), Edge { to: real_call, args: smallvec![] }];
    function.blocks[latch].exit = Exit::Branch(goes_on, edges);
    let results: Values = function.results.iter().map(|&ty| function.values.push(ty)).collect();
    function.blocks[real_call].insts.push(Inst::new(Op::Call(root), &args, &results));
    function.blocks[real_call].exit = Exit::Return(results);

    for block in tails {
        let data = &mut function.blocks[block];
        data.exit = Exit::Jump(Edge { to: latch, args: data.insts.pop().map(|call| call.args).unwrap_or_default() });
    }
    Change::Graph
}

fn with_turns(to: Block, mut args: Values, turns: Value) -> Edge {
    args.push(turns);
    Edge { to, args }
}

/// Whether the exit does nothing but return just these values.
fn returns(exit: &Exit, values: &[Value], function: &Function, jumps: u32) -> bool {
    match exit {
        Exit::Return(results) => results[..] == *values,
        Exit::Jump(Edge { to, args }) if jumps > 0 && args[..] == *values => {
            let next = &function.blocks[*to];
            next.insts.is_empty() && returns(&next.exit, &next.params, function, jumps - 1)
        }
        _ => false,
    }
}
