//! Control flow. An edge stays open until all edges to its block are known; then it is made to agree with them on
//! which references are in registers and which are saved.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, InstructionData, JumpTableData, TrapCode, types::I32};
use monobox_ir::{Block, Edge, Exit, Value};
use monobox_runtime::Helper;
use smallvec::SmallVec;

use super::liveness::LiveSet;
use super::values::{Held, HeldSet};
use super::{Mark, Recent, Translator, clif_type};

const UNREACHABLE: TrapCode = TrapCode::unwrap_user(2);

/// With more edges than this, a switch is a table of jumps.
const MAX_COMPARED_EDGES: usize = 4;

type Registers = SmallVec<[ir::Value; 4]>;

/// A block of Cranelift's that still lacks its jump.
pub struct OpenEdge {
    block: ir::Block,
    held: HeldSet,
    args: Registers,
}

/// A block where edges meet, and what it expects of each.
#[derive(Clone)]
pub struct Meeting {
    block: ir::Block,
    /// The references that follow the arguments.
    passed: SmallVec<[Value; 4]>,
    saved: SmallVec<[Value; 4]>,
}

impl<'a> Translator<'a> {
    pub(super) fn new_block(&mut self) -> ir::Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        block
    }

    pub(super) fn new_cold_block(&mut self) -> ir::Block {
        let block = self.new_block();
        self.cursor.func.layout.set_cold(block);
        block
    }

    /// Cranelift puts the second block of a branch straight after it.
    pub(super) fn branch_away(&mut self, condition: ir::Value, away: ir::Block, next: ir::Block) {
        self.cursor.ins().brif(condition, away, &[], next, &[]);
    }

    /// Runs `rarely`, out of the way, if the condition holds, and otherwise `usually`. Neither may fetch a value.
    pub(super) fn fork<const N: usize>(
        &mut self,
        condition: ir::Value,
        rarely: impl FnOnce(&mut Self) -> [ir::Value; N],
        usually: impl FnOnce(&mut Self) -> [ir::Value; N],
    ) -> [ir::Value; N] {
        let (cold, hot, after) = (self.new_cold_block(), self.new_block(), self.new_block());
        self.branch_away(condition, cold, hot);
        self.cursor.goto_bottom(cold);
        let results = rarely(self);
        self.cursor.ins().jump(after, &results.map(BlockArg::Value));
        self.cursor.goto_bottom(hot);
        let results = usually(self);
        self.cursor.ins().jump(after, &results.map(BlockArg::Value));
        self.cursor.goto_bottom(after);
        let dfg = &mut self.cursor.func.dfg;
        results.map(|result| dfg.append_block_param(after, dfg.value_type(result)))
    }

    /// Runs `body` only if the condition holds. It may not fetch a value.
    pub(super) fn only_if(&mut self, condition: ir::Value, body: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.new_block(), self.new_block());
        let fails = self.negate(condition);
        self.branch_away(fails, after, inside);
        self.cursor.goto_bottom(inside);
        body(self);
        self.cursor.ins().jump(after, &[]);
        self.cursor.goto_bottom(after);
    }

    /// Leaves the present block, to be finished by [`Translator::meet`].
    pub(super) fn open_edge(&self, args: &[ir::Value]) -> OpenEdge {
        let block = self.cursor.current_block().expect("the cursor is in a block");
        OpenEdge { block, held: self.held.clone(), args: args.into() }
    }

    /// Goes on where the edges meet, and gives their arguments.
    pub(super) fn meet(&mut self, edges: Vec<OpenEdge>, live: &LiveSet, is_loop: bool) -> (Registers, Meeting) {
        let block = self.new_block();
        let dfg = &mut self.cursor.func.dfg;
        let args = edges[0].args.iter().map(|&arg| dfg.append_block_param(block, dfg.value_type(arg))).collect();
        let mut meeting = Meeting { block, passed: SmallVec::new(), saved: SmallVec::new() };
        let mut held = HeldSet::new();
        for live in live {
            if !self.has_home(live.value) {
                continue;
            }
            let mut states = edges.iter().flat_map(|edge| edge.held.iter().find(|held| held.value == live.value));
            let first = states.clone().next().and_then(|held| held.register);
            let register = if !live.is_wanted {
                None
            } else if !is_loop && states.clone().all(|held| held.register == first) {
                first
            } else {
                meeting.passed.push(live.value);
                Some(self.cursor.func.dfg.append_block_param(block, ir::types::I64))
            };
            // What a loop does not change is saved once, before it.
            let is_saved = register.is_none() || is_loop || states.all(|held| held.is_saved);
            if is_saved {
                meeting.saved.push(live.value);
            }
            held.push(Held { value: live.value, register, is_saved });
        }
        edges.into_iter().for_each(|edge| self.close(edge, &meeting));
        self.cursor.goto_bottom(block);
        self.held = held;
        (args, meeting)
    }

    fn close(&mut self, OpenEdge { block, held, mut args }: OpenEdge, meeting: &Meeting) {
        self.cursor.goto_bottom(block);
        self.held = held;
        meeting.saved.iter().for_each(|&value| self.save(value));
        args.extend(self.get_all(&meeting.passed));
        let args: SmallVec<[_; 8]> = args.into_iter().map(BlockArg::Value).collect();
        self.cursor.ins().jump(meeting.block, &args);
    }

    /// Starts a block of the IR other than the entry.
    pub(super) fn enter(&mut self, block: Block) {
        let mut edges = std::mem::take(&mut self.open_edges[block]);
        let live = std::mem::take(&mut self.liveness.on_entry[block]);
        self.recent = Recent::default();
        let is_loop = self.cfg.is_loop_header(block);
        if let [way_in] = &edges[..] {
            self.copy_invariants(block, way_in.block);
        }
        self.invariants.enter(block);
        let args = if edges.len() == 1 && !is_loop {
            let edge = edges.remove(0);
            self.cursor.goto_bottom(edge.block);
            self.held = edge.held;
            self.keep_only(&live);
            edge.args
        } else {
            let (args, meeting) = self.meet(edges, &live, is_loop);
            self.loop_heads[block] = is_loop.then_some(meeting);
            args
        };
        for (&param, arg) in self.body.blocks[block].params.iter().zip(args) {
            self.define(param, arg);
        }
    }

    fn follow(&mut self, edge: &Edge) {
        let args = self.get_all(&edge.args);
        let open = self.open_edge(&args);
        match self.loop_heads[edge.to].clone() {
            Some(meeting) => self.close(open, &meeting),
            None => self.open_edges[edge.to].push(open),
        }
    }

    fn block_for(&mut self, edge: &Edge) -> ir::Block {
        if is_doomed(&self.body.blocks[edge.to].exit) { self.new_cold_block() } else { self.new_block() }
    }

    pub(super) fn exit(&mut self, block: Block) {
        let exit = &self.body.blocks[block].exit;
        let operands = self.get_all(exit.operands());
        let blocks: SmallVec<[_; 4]> = match exit {
            Exit::Jump(edge) => return self.follow(edge),
            _ => exit.edges().iter().map(|edge| self.block_for(edge)).collect(),
        };
        match exit {
            // Staying in a loop comes first, so that the loop's code lies together.
            Exit::Branch(_, [then, other]) if self.loops.depth(other.to) > self.loops.depth(then.to) => {
                self.branch_away(operands[0], blocks[0], blocks[1]);
            }
            Exit::Branch(..) => {
                let negated = self.negate(operands[0]);
                self.branch_away(negated, blocks[1], blocks[0]);
            }
            Exit::Switch(index, _) => self.switch(operands[0], clif_type(self.body.values[*index]), &blocks),
            Exit::Return(_) => _ = self.cursor.ins().return_(&operands),
            Exit::Panic(_) => _ = self.call_helper(Helper::Panic, &operands, &[]),
            Exit::Jump(_) | Exit::Unreachable => {}
        }
        if is_doomed(exit) {
            self.cursor.ins().trap(UNREACHABLE);
        }
        let held = std::mem::take(&mut self.held);
        for (edge, block) in exit.edges().iter().zip(blocks) {
            self.cursor.goto_bottom(block);
            self.held = held.clone();
            self.follow(edge);
        }
    }

    fn negate(&mut self, condition: ir::Value) -> ir::Value {
        let dfg = &self.cursor.func.dfg;
        match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::IntCompare { cond, args: [x, y], .. }) => {
                self.cursor.ins().icmp(cond.complement(), x, y)
            }
            Some(InstructionData::FloatCompare { cond, args: [x, y], .. }) => {
                self.cursor.ins().fcmp(cond.complement(), x, y)
            }
            _ => self.cursor.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        }
    }

    fn switch(&mut self, index: ir::Value, ty: ir::Type, blocks: &[ir::Block]) {
        let Some((&last, others)) = blocks.split_last() else {
            self.cursor.ins().trap(UNREACHABLE);
            return;
        };
        if blocks.len() <= MAX_COMPARED_EDGES {
            for (&block, case) in others.iter().zip(0..) {
                let differs = self.cursor.ins().icmp_imm_u(IntCC::NotEqual, index, case);
                let rest = self.new_block();
                self.branch_away(differs, rest, block);
                self.cursor.goto_bottom(rest);
            }
            self.cursor.ins().jump(last, &[]);
            return;
        }
        let index = self.resize(index, ty, I32);
        let function = &mut *self.cursor.func;
        let mut call = |block| function.dfg.block_call(block, &[]);
        let table = JumpTableData::new(call(last), &others.iter().copied().map(call).collect::<Vec<_>>());
        let table = function.create_jump_table(table);
        self.set_mark(Some(Mark::Switch));
        self.cursor.ins().br_table(index, table);
        self.set_mark(None);
    }
}

fn is_doomed(exit: &Exit) -> bool {
    matches!(exit, Exit::Panic(_) | Exit::Unreachable)
}
