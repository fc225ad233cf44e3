//! `inline=small`: which functions Go's compiler would find small enough to inline.
//!
//! It charges a function 1 for each node of its syntax tree. A call adds the callee's own cost if that is inlined, and a
//! fixed price otherwise, as every call through a dictionary does. So a body may fit the budget only where it is exact.

use monobox_ir::{FuncId, Op, Symbol};

use super::{Engine, go_nodes};
use crate::body;
use crate::context::{Code, Placement};

/// Go's `inlineMaxBudget` and `inlineExtraCallCost`.
const BUDGET: usize = 80;
const CALL_COST: usize = 57;
/// Calls are followed this deep, which ends a recursion.
const DEPTH: u32 = 8;

impl Engine<'_> {
    pub(super) fn fits_inline_budget(&mut self, function: FuncId) -> bool {
        self.inline_cost(function, DEPTH).is_some()
    }

    /// `None` if it is over the budget.
    fn inline_cost(&mut self, function: FuncId, depth: u32) -> Option<usize> {
        if depth == 0 || self.placement(Symbol::Func(function)) == Placement::Imported {
            return None;
        }
        if let Some(&known) = self.inline_costs.get(&(function, depth)) {
            return known;
        }
        let cost = self.add_up_inline_cost(function, depth);
        self.inline_costs.insert((function, depth), cost);
        cost
    }

    fn add_up_inline_cost(&mut self, function: FuncId, depth: u32) -> Option<usize> {
        let code = self.code_of(function).clone();
        let lowered = body::lower(&mut self.cx, &*self.lookup, &code);
        let insts = || lowered.blocks.iter().flat_map(|block| &block.insts);
        let mut cost = match &code {
            Code::Body(body) => go_nodes::count(self.program, self.cx.tree_of(body.function), None),
            Code::Closure(body, closure) => {
                go_nodes::count(self.program, self.cx.tree_of(body.function), Some(*closure))
            }
            // An adapter has no tree of its own.
            _ => insts().count(),
        };
        for inst in insts() {
            if cost > BUDGET {
                break;
            }
            cost += match inst.op {
                Op::Call(callee) => self.inline_cost(callee, depth - 1).unwrap_or(CALL_COST),
                Op::CallIndirect => CALL_COST,
                _ => 0,
            };
        }
        (cost <= BUDGET).then_some(cost)
    }
}
