//! Puts a copy of a callee's body in the place of a call.

use std::ops::Range;

use crate::optimize::edit::map_values;
use crate::{Block, BlockData, Edge, Exit, Function, Op};

/// Each call is given by its position in the block, in order. Returns the numbers of each body's new blocks.
pub fn splice_calls<'a>(
    function: &mut Function,
    block: Block,
    calls: impl DoubleEndedIterator<Item = (usize, &'a Function)>,
) -> Vec<Range<usize>> {
    // From the last, so that each instruction moves once.
    let mut copies: Vec<_> = calls.rev().filter_map(|(index, callee)| splice(function, block, index, callee)).collect();
    copies.reverse();
    copies
}

fn splice(function: &mut Function, block: Block, index: usize, callee: &Function) -> Option<Range<usize>> {
    let data = &mut function.blocks[block];
    let insts = data.insts.split_off(index + 1);
    let call = data.insts.pop()?;
    let rest = BlockData { params: call.results.into_vec(), insts, exit: std::mem::take(&mut data.exit) };
    let rest = function.blocks.push(rest);
    let (blocks, values, slots) = (function.blocks.len(), function.values.len(), function.slots.len());
    function.blocks[block].exit = Exit::Jump(Edge { to: Function::ENTRY + blocks, args: call.args });
    function.values.extend(callee.values.iter().copied());
    function.slots.extend(callee.slots.iter().copied());
    for mut copy in callee.blocks.iter().cloned() {
        map_values(&mut copy, |value| value + values);
        for inst in &mut copy.insts {
            if let Op::SlotAddress(slot) = &mut inst.op {
                *slot += slots;
            }
        }
        copy.exit.edges_mut().iter_mut().for_each(|edge| edge.to += blocks);
        if let Exit::Return(results) = copy.exit {
            copy.exit = Exit::Jump(Edge { to: rest, args: results });
        }
        function.blocks.push(copy);
    }
    Some(blocks..function.blocks.len())
}
