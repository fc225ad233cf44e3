//! Control flow. An edge stays open until all edges to its block are known; then it is made to agree with them on
//! which references are in registers and which are saved, by instructions that go before its jump.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, InstructionData, TrapCode};
use itertools::Itertools;
use monobox_ir::{Block, Condition, Edge, Exit, Op, Type, Value};
use monobox_runtime::Helper;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::liveness::LiveSet;
use super::values::{Held, HeldSet, Location, held_mut};
use super::{Recent, Translator};

pub const UNREACHABLE: TrapCode = TrapCode::unwrap_user(2);

type Registers = SmallVec<[ir::Value; 4]>;

/// An edge that passes no arguments yet.
pub struct OpenEdge {
    pub to: ir::Block,
    /// `None` if it is the only way to its block, and a branch takes it.
    jump: Option<ir::Inst>,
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
    pub(super) fn new_cold_block(&mut self) -> ir::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Cranelift puts the second block of a branch straight after it.
    pub(super) fn branch_away(&mut self, condition: ir::Value, away: ir::Block, next: ir::Block) {
        self.builder.ins().brif(condition, away, &[], next, &[]);
    }

    /// Runs `rarely`, out of the way, if the condition holds, and otherwise `usually`. Neither may fetch a value.
    pub(super) fn fork<const N: usize>(
        &mut self,
        condition: ir::Value,
        rarely: impl FnOnce(&mut Self) -> [ir::Value; N],
        usually: impl FnOnce(&mut Self) -> [ir::Value; N],
    ) -> [ir::Value; N] {
        let (cold, hot, after) = (self.new_cold_block(), self.builder.create_block(), self.builder.create_block());
        self.branch_away(condition, cold, hot);
        self.builder.switch_to_block(cold);
        let results = rarely(self);
        self.builder.ins().jump(after, &results.map(BlockArg::Value));
        self.builder.switch_to_block(hot);
        let results = usually(self);
        self.builder.ins().jump(after, &results.map(BlockArg::Value));
        self.builder.switch_to_block(after);
        results.map(|result| self.param_like(after, result))
    }

    fn param_like(&mut self, block: ir::Block, arg: ir::Value) -> ir::Value {
        self.builder.append_block_param(block, self.builder.func.dfg.value_type(arg))
    }

    /// Runs `body` only if the condition holds. It may not fetch a value.
    pub(super) fn only_if(&mut self, condition: ir::Value, body: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.builder.create_block(), self.builder.create_block());
        let fails = self.negate(condition);
        self.branch_away(fails, after, inside);
        self.builder.switch_to_block(inside);
        body(self);
        self.builder.ins().jump(after, &[]);
        self.builder.switch_to_block(after);
    }

    /// Ends the present block with a jump, to a new block if none is given. [`Translator::meet`] completes it.
    pub(super) fn open_edge(&mut self, to: Option<ir::Block>, args: &[ir::Value]) -> OpenEdge {
        let to = to.unwrap_or_else(|| self.builder.create_block());
        let jump = self.builder.ins().jump(to, &[]);
        OpenEdge { to, jump: Some(jump), held: self.held.clone(), args: args.into() }
    }

    /// Goes on where the edges meet, and gives their arguments.
    pub(super) fn meet(&mut self, edges: Vec<OpenEdge>, live: &LiveSet, is_loop: bool) -> (Registers, Meeting) {
        let block = edges[0].to;
        let args = edges[0].args.iter().map(|&arg| self.param_like(block, arg)).collect();
        let mut meeting = Meeting { block, passed: SmallVec::new(), saved: SmallVec::new() };
        let mut held = HeldSet::new();
        for live in live {
            let Location::Home(home) = self.locations[live.value] else { continue };
            let mut states = edges.iter().flat_map(|edge| edge.held.iter().find(|held| held.value == live.value));
            let first = states.clone().next().and_then(|held| held.register);
            let register = if !live.is_wanted {
                None
            } else if !is_loop && states.clone().all(|held| held.register == first) {
                first
            } else {
                meeting.passed.push(live.value);
                Some(self.builder.append_block_param(block, ir::types::I64))
            };
            // What a loop does not change is saved once, before it.
            let is_saved = register.is_none() || is_loop || states.all(|held| held.is_saved);
            if is_saved {
                meeting.saved.push(live.value);
            }
            held.push(Held { value: live.value, register, is_saved, home });
        }
        edges.into_iter().for_each(|edge| self.close(edge, &meeting));
        self.builder.switch_to_block(block);
        self.held = held;
        (args, meeting)
    }

    fn close(&mut self, OpenEdge { jump, mut held, mut args, .. }: OpenEdge, meeting: &Meeting) {
        let jump = jump.expect("edges that meet are jumps");
        let location = self.builder.srcloc();
        let mut cursor = FuncCursor::new(self.builder.func).with_srcloc(location).at_inst(jump);
        for &value in &meeting.saved {
            held_mut(&mut held, value).save(cursor.ins(), self.slots.homes);
        }
        for &value in &meeting.passed {
            args.push(held_mut(&mut held, value).fetch(cursor.ins(), self.slots.homes));
        }
        let dfg = &mut self.builder.func.dfg;
        let InstructionData::Jump { destination, .. } = &mut dfg.insts[jump] else { unreachable!("it is a jump") };
        destination.extend(args.into_iter().map(BlockArg::Value), &mut dfg.value_lists);
    }

    /// Starts a block of the IR other than the entry.
    pub(super) fn enter(&mut self, block: Block) {
        let mut edges = std::mem::take(&mut self.open_edges[block]);
        let live = std::mem::take(&mut self.liveness.on_entry[block]);
        self.recent = Recent::default();
        let is_loop = self.cfg.is_loop_header(block);
        if let [OpenEdge { jump: Some(way_in), .. }] = edges[..] {
            self.copy_invariants(block, way_in);
        }
        self.invariants.enter(block);
        let args = if edges.len() == 1 && !is_loop {
            let edge = edges.remove(0);
            self.builder.switch_to_block(edge.to);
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
        if let Some(meeting) = self.loop_heads[edge.to].clone() {
            let open = self.open_edge(Some(meeting.block), &args);
            self.close(open, &meeting);
        } else {
            let open = self.open_edge(self.open_edges[edge.to].first().map(|earlier| earlier.to), &args);
            self.open_edges[edge.to].push(open);
        }
    }

    /// Whether the edge is a loop's detour through a call, taken when two numbers are equal: so a container grows.
    fn is_detour(&self, from: Block, edge: &Edge) -> bool {
        let (data, target) = (&self.body.blocks[from], &self.body.blocks[edge.to]);
        let (Exit::Branch(test, [then, _]), Some(last)) = (&data.exit, data.insts.last()) else { return false };
        let is_variable_number =
            |&value: &Value| self.body.values[value] == Type::I64 && self.constant(value).is_none();
        then == edge
            && self.loops.depth(edge.to) > 0
            && last.results[..] == [*test]
            && last.op == Op::Compare(Condition::Eq)
            && last.args.iter().all(is_variable_number)
            && self.cfg.dominated(edge.to).len() == 1
            && target.insts.iter().any(|inst| matches!(inst.op, Op::Call(_)))
    }

    fn block_for(&mut self, from: Block, edge: &Edge) -> ir::Block {
        if is_doomed(&self.body.blocks[edge.to].exit) || self.is_detour(from, edge) {
            self.new_cold_block()
        } else {
            self.builder.create_block()
        }
    }

    pub(super) fn exit(&mut self, block: Block) {
        let exit = &self.body.blocks[block].exit;
        let operands = self.get_all(exit.operands());
        let edges: SmallVec<[&Edge; 4]> = match exit {
            Exit::Jump(edge) => return self.follow(edge),
            Exit::Switch(_, edges) => edges.iter().unique().collect(),
            _ => exit.edges().iter().collect(),
        };
        let blocks: SmallVec<[_; 4]> = edges.iter().map(|edge| self.block_for(block, edge)).collect();
        match exit {
            // Staying in a loop comes first, so that the loop's code lies together.
            Exit::Branch(_, [then, other]) if self.loops.depth(other.to) > self.loops.depth(then.to) => {
                self.branch_away(operands[0], blocks[0], blocks[1]);
            }
            Exit::Branch(..) => {
                let negated = self.negate(operands[0]);
                self.branch_away(negated, blocks[1], blocks[0]);
            }
            Exit::Switch(_, cases) => {
                let block_of: FxHashMap<_, _> = edges.iter().zip(&blocks).collect();
                self.switch(operands[0], &cases.iter().map(|case| *block_of[&case]).collect_vec());
            }
            Exit::Return(_) => _ = self.builder.ins().return_(&operands),
            Exit::Panic(_) => _ = self.call_helper(Helper::Panic, &operands, &[]),
            Exit::Jump(_) | Exit::Unreachable => {}
        }
        if is_doomed(exit) {
            self.builder.ins().trap(UNREACHABLE);
        }
        let held = std::mem::take(&mut self.held);
        for (edge, target) in edges.into_iter().zip(blocks) {
            let preds = self.cfg.preds(edge.to);
            // A switch's equal edges have become one.
            let is_only_edge = match exit {
                Exit::Switch(..) => preds.iter().all(|&pred| pred == block),
                _ => preds.len() == 1,
            };
            if edge.args.is_empty() && is_only_edge {
                let direct = OpenEdge { to: target, jump: None, held: held.clone(), args: Registers::new() };
                self.open_edges[edge.to].push(direct);
            } else {
                self.builder.switch_to_block(target);
                self.held = held.clone();
                self.follow(edge);
            }
        }
    }

    fn negate(&mut self, condition: ir::Value) -> ir::Value {
        let dfg = &self.builder.func.dfg;
        match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::IntCompare { cond, args: [x, y], .. }) => {
                self.builder.ins().icmp(cond.complement(), x, y)
            }
            Some(InstructionData::FloatCompare { cond, args: [x, y], .. }) => {
                self.builder.ins().fcmp(cond.complement(), x, y)
            }
            _ => self.builder.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        }
    }
}

fn is_doomed(exit: &Exit) -> bool {
    matches!(exit, Exit::Panic(_) | Exit::Unreachable)
}
