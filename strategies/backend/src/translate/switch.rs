//! A switch: a few tests if it has few targets, however many cases lead to each, and otherwise a table of jumps.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_frontend::Switch;
use itertools::Itertools;

use super::flow::UNREACHABLE;
use super::{Mark, Translator};

/// With more targets than this, a switch is a table of jumps.
const MAX_TESTED_TARGETS: usize = 4;

impl Translator<'_> {
    /// `cases` has the target for each value of `index`.
    pub(super) fn switch(&mut self, index: ir::Value, cases: &[ir::Block]) {
        if cases.len() > u64::BITS as usize || cases.iter().unique().count() > MAX_TESTED_TARGETS {
            return self.jump_by_table(index, cases);
        }
        let cases_of = |target| (0..cases.len()).filter(|&case| cases[case] == target).map(|case| 1u64 << case).sum();
        let mut targets: Vec<(ir::Block, u64)> = cases.iter().unique().map(|&it| (it, cases_of(it))).collect();
        // The target of the most cases needs no test.
        targets.sort_by_key(|(_, set)| set.count_ones());
        let Some((last, _)) = targets.pop() else {
            self.builder.ins().trap(UNREACHABLE);
            return;
        };
        for (target, set) in targets {
            let (is_other, rest) = (self.is_outside(index, cases.len(), set), self.builder.create_block());
            self.branch_away(is_other, rest, target);
            self.builder.switch_to_block(rest);
        }
        self.builder.ins().jump(last, &[]);
    }

    /// `set` has a bit for each of its members, and `index` is below `count`.
    fn is_outside(&mut self, index: ir::Value, count: usize, set: u64) -> ir::Value {
        if set.is_power_of_two() {
            return self.builder.ins().icmp_imm_u(IntCC::NotEqual, index, i64::from(set.ilog2()));
        }
        // A shift wraps at the width of what it shifts.
        let set = self.builder.ins().iconst(if count <= 32 { I32 } else { I64 }, set as i64);
        let shifted = self.builder.ins().ushr(set, index);
        let bit = self.builder.ins().band_imm_u(shifted, 1);
        self.builder.ins().icmp_imm_u(IntCC::Equal, bit, 0)
    }

    fn jump_by_table(&mut self, index: ir::Value, cases: &[ir::Block]) {
        let (&last, others) = cases.split_last().expect("it has many cases");
        let index = self.resize(index, self.builder.func.dfg.value_type(index), I32);
        let mut switch = Switch::new();
        others.iter().zip(0..).for_each(|(&block, case)| switch.set_entry(case, block));
        self.set_mark(Some(Mark::Switch));
        switch.emit(&mut self.builder, index, last);
        self.set_mark(None);
    }
}
