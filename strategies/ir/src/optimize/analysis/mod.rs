//! What the passes want to know about a function. Nothing here changes one.

mod defs;
mod frequency;
mod induction;
mod linear;
mod loops;
mod purity;
mod scopes;
mod writes;

pub use defs::{Def, Defs};
pub use frequency::{doomed_blocks, frequencies};
pub use induction::{Affine, Approach, Induction, SMALL, Test, step_range};
pub use linear::Linear;
pub use loops::{Loop, Loops};
pub use purity::Purity;
pub use scopes::Scopes;
pub use writes::Writes;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use monobox_runtime::descriptor::LENGTH_OFFSET;
use rustc_hash::FxHashSet;

use crate::{Access, Block, Cfg, Condition, Edge, Function, Inst, Op, Region, Value};

/// The instructions of the reachable blocks, each after those that dominate it.
pub fn insts<'a>(function: &'a Function, cfg: &'a Cfg) -> impl Iterator<Item = &'a Inst> {
    cfg.order.iter().flat_map(|&block| &function.blocks[block].insts)
}

/// The references that have a guard of their own.
pub fn guarded_values(function: &Function, cfg: &Cfg) -> FxHashSet<Value> {
    insts(function, cfg).filter(|inst| inst.op == Op::Guard).map(|inst| inst.args[0]).collect()
}

/// How often each value is used, other than by a guard.
pub fn use_counts(function: &Function, cfg: &Cfg) -> IndexVec<Value, u32> {
    let mut uses = index_vec![0; function.values.len()];
    cfg.order.iter().flat_map(|&block| function.blocks[block].uses()).for_each(|value| uses[value] += 1);
    insts(function, cfg).filter(|inst| inst.op == Op::Guard).for_each(|guard| uses[guard.args[0]] -= 1);
    uses
}

/// The edges that lead to a block, each with the block that it leaves.
pub fn incoming<'a>(function: &'a Function, cfg: &'a Cfg, to: Block) -> impl Iterator<Item = (Block, &'a Edge)> {
    cfg.preds(to).iter().dedup().flat_map(move |&pred| {
        function.blocks[pred].exit.edges().iter().filter(move |edge| edge.to == to).map(move |edge| (pred, edge))
    })
}

/// Whether it may run anywhere that its arguments exist: it reads no memory, has no effect and cannot fail.
pub fn is_arithmetic(op: &Op) -> bool {
    let computes =
        matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) | Op::Select | Op::Vector(_));
    op.is_constant() || computes && !op.is_division()
}

/// Whether it only reads memory that never changes.
pub fn reads_fixed_memory(op: &Op) -> bool {
    matches!(op, Op::Load(Access { region: Region::Fixed | Region::Length | Region::Evidence, .. }))
        || matches!(op, Op::Unbox(_) | Op::TaggedHeader(_) | Op::Instantiate | Op::LazyLoad(_))
}

/// The comparison of integers that gives the opposite answer when its arguments are exchanged.
pub fn opposite(condition: Condition) -> Condition {
    match condition {
        Condition::Eq => Condition::Ne,
        Condition::Ne => Condition::Eq,
        Condition::Lt => Condition::Le,
        Condition::Le => Condition::Lt,
        Condition::UnsignedLt => Condition::UnsignedLe,
        Condition::UnsignedLe => Condition::UnsignedLt,
    }
}

/// The load of an object's header.
pub const HEADER: Op = Op::Load(Access { region: Region::Fixed, offset: 0, scale: 0 });

/// The load of the length of an array or `str`.
pub const LENGTH: Op = Op::Load(Access { region: Region::Length, offset: LENGTH_OFFSET as i32, scale: 0 });

/// The load of an `I32` from an array's descriptor: the size of an element.
pub const ELEMENT_SIZE: Op = Op::Load(Access { region: Region::Fixed, offset: 0, scale: 0 });
