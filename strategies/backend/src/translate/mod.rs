//! Translates a function of the flat IR into Cranelift's.

mod allocation;
mod arithmetic;
mod arrays;
mod calls;
mod flow;
mod invariants;
mod liveness;
mod memory;
mod objects;
mod side_stack;
mod strength;
mod switch;
mod tagged;
mod values;
mod vectors;

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{self, F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{
    self, BlockArg, InstBuilder, SourceLoc, StackSlot, StackSlotData, StackSlotKind, TrapCode, UserStackMapEntry,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use index_vec::{IndexVec, index_vec};
use monobox_ir::{
    Block, Cfg, Exit, FuncId, Function, Inst, Loops, Op, Origin, Region, Signature, Slot, Symbol, Type, Value,
};
use monobox_runtime::IS_MEASURED;
use monobox_runtime::abi::{Counts, Shared};
use monobox_runtime::frames::Check;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::allocation::Reserved;
use self::flow::{Meeting, OpenEdge};
use self::invariants::Invariants;
use self::liveness::{LiveSet, Liveness};
use self::values::{HeldSet, Location};
use crate::code::Referent;
use crate::target::Target;
use crate::{Limit, MAX_INSTRUCTIONS, Options, Tally, origins};

const OUT_OF_BOUNDS: TrapCode = TrapCode::HEAP_OUT_OF_BOUNDS;
const DIVISION_BY_ZERO: TrapCode = TrapCode::INTEGER_DIVISION_BY_ZERO;
const FAILED_CAST: TrapCode = TrapCode::unwrap_user(1);

/// The check that a trap stands for. The other traps are never reached.
pub fn failed_check(code: TrapCode) -> Option<Check> {
    match code {
        OUT_OF_BOUNDS => Some(Check::Bounds),
        DIVISION_BY_ZERO => Some(Check::Divisor),
        FAILED_CAST => Some(Check::Cast),
        _ => None,
    }
}

/// What a machine instruction came from. It travels through Cranelift as a source location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Box,
    Cast,
    IndirectCall,
    Switch,
}

impl Mark {
    fn of(op: &Op) -> Option<Mark> {
        match op {
            Op::Box(_) | Op::New { boxed: true } => Some(Mark::Box),
            Op::Cast(_) => Some(Mark::Cast),
            Op::CallIndirect => Some(Mark::IndirectCall),
            _ => None,
        }
    }

    pub fn from_location(location: SourceLoc) -> Option<Mark> {
        [Mark::Box, Mark::Cast, Mark::IndirectCall, Mark::Switch].get(origins::mark_at(location) as usize).copied()
    }

    pub fn comment(self) -> Option<&'static str> {
        match self {
            Mark::Box => Some("box"),
            Mark::Cast => Some("cast"),
            Mark::IndirectCall => Some("indirect call"),
            Mark::Switch => None,
        }
    }
}

/// The stack slots that hold references.
pub struct RootSlots {
    /// Each safepoint's stack map says which of these words are in use.
    pub homes: StackSlot,
    pub home_count: u32,
    /// Slots that always start with so many references.
    pub permanent: Vec<(StackSlot, u32)>,
}

/// What has been computed in the present block since its last call, and is likely to be needed again.
#[derive(Default)]
struct Recent {
    /// Each an index and a factor, and their product.
    products: SmallVec<[((Value, u32), ir::Value); 2]>,
    /// A size and a number of references, and the bytes and first word of such an entry on the side stack.
    side_entry: Option<([Value; 2], [ir::Value; 2])>,
    side_top: Option<ir::Value>,
}

struct Translator<'a> {
    body: &'a Function,
    cfg: &'a Cfg,
    loops: Loops,
    liveness: Liveness,
    counts: bool,
    tally: Option<Tally>,
    /// Of the code at hand, if origins are noted.
    origin: Option<FuncId>,
    target: &'static dyn Target,
    isa: &'a dyn TargetIsa,
    builder: FunctionBuilder<'a>,

    locations: IndexVec<Value, Location<'a>>,
    held: HeldSet,
    invariants: Invariants,
    recent: Recent,
    /// The instructions after the present one.
    rest_of_block: &'a [Inst],
    reserved: Option<Reserved>,
    open_edges: IndexVec<Block, Vec<OpenEdge>>,
    loop_heads: IndexVec<Block, Option<Meeting>>,

    slots: RootSlots,
    resident_refs: StackSlot,
    resident_numbers: StackSlot,
    frame_slots: IndexVec<Slot, StackSlot>,
    safepoints: Vec<ir::Inst>,
    /// Of all calls so far. Each becomes an instruction.
    arguments: usize,
    globals: FxHashMap<Symbol, ir::GlobalValue>,
    callees: FxHashMap<Referent, ir::FuncRef>,
}

/// `function` must be empty.
pub fn translate(
    id: FuncId,
    body: &Function,
    function: &mut ir::Function,
    scratch: &mut FunctionBuilderContext,
    isa: &dyn TargetIsa,
    options: &Options,
) -> Result<RootSlots, Limit> {
    let Signature { params, results } = body.signature();
    function.signature = calls::signature(
        options.target.convention(params.len()),
        params.into_iter().map(clif_type),
        results.into_iter().map(clif_type),
    );
    // Cranelift keeps locations relative to this, and would otherwise take the first mark for it.
    function.params.ensure_base_srcloc(SourceLoc::new(0));
    let [homes, resident_refs, resident_numbers] = [0; 3].map(|size| new_slot(function, size));
    let cfg = Cfg::new(body);
    let loops = Loops::new(body, &cfg);
    let mut translator = Translator {
        body,
        cfg: &cfg,
        invariants: Invariants::new(body, &loops),
        liveness: Liveness::new(body, &cfg, &loops),
        loops,
        counts: options.count,
        tally: options.tally,
        origin: options.origins.then_some(id),
        target: options.target,
        isa,
        locations: index_vec![Location::Undefined; body.values.len()],
        held: HeldSet::new(),
        recent: Recent::default(),
        rest_of_block: &[],
        reserved: None,
        open_edges: body.blocks.iter().map(|_| Vec::new()).collect(),
        loop_heads: index_vec![None; body.blocks.len()],
        slots: RootSlots { homes, home_count: 0, permanent: Vec::new() },
        resident_refs,
        resident_numbers,
        frame_slots: body.slots.iter().map(|slot| new_slot(function, slot.size)).collect(),
        safepoints: Vec::new(),
        arguments: 0,
        globals: FxHashMap::default(),
        callees: FxHashMap::default(),
        builder: FunctionBuilder::new(function, scratch),
    };
    let entry = translator.start();
    let first_origins = options.origins.then(|| body.first_origins(&cfg));
    for &block in &cfg.order {
        if let Some(first_origins) = &first_origins {
            translator.set_origin(first_origins[block].or(Origin::of(id)));
            translator.set_mark(None);
        }
        if block != Function::ENTRY {
            translator.enter(block);
        }
        for (index, inst) in body.blocks[block].insts.iter().enumerate() {
            let live = if inst.op.can_collect() { translator.liveness.across.remove(&(block, index)) } else { None };
            translator.set_origin(inst.code_origin());
            translator.rest_of_block = &body.blocks[block].insts[index + 1..];
            translator.set_mark(Mark::of(&inst.op));
            translator.inst(inst, &live.unwrap_or_default());
            translator.check_size()?;
        }
        if let Exit::Return(_) = body.blocks[block].exit {
            translator.set_origin(Origin::of(id));
        }
        translator.set_mark(None);
        translator.exit(block);
        translator.check_size()?;
    }
    let slots = translator.finish(entry);
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
    Ok(slots)
}

fn clif_type(ty: Type) -> ir::Type {
    match ty {
        Type::I8 => I8,
        Type::I32 => I32,
        Type::I64 | Type::Ref => I64,
        Type::F32 => F32,
        Type::F64 => F64,
        Type::I8X16 => types::I8X16,
        Type::I16X8 => types::I16X8,
        Type::I32X4 => types::I32X4,
        Type::I64X2 => types::I64X2,
        Type::F32X4 => types::F32X4,
        Type::F64X2 => types::F64X2,
    }
}

fn new_slot(function: &mut ir::Function, size: u32) -> StackSlot {
    function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3))
}

impl<'a> Translator<'a> {
    /// Goes on in a new block that takes the function's parameters.
    fn entry_block(&mut self) -> ir::Block {
        let entry = self.builder.create_block();
        self.builder.append_block_params_for_function_params(entry);
        self.builder.switch_to_block(entry);
        entry
    }

    fn start(&mut self) -> ir::Block {
        let entry = self.entry_block();
        for (index, &param) in self.body.blocks[Function::ENTRY].params.iter().enumerate() {
            self.define(param, self.builder.block_params(entry)[index]);
        }
        entry
    }

    /// Sizes the slots of references, and clears those that the collector always reads.
    fn finish(&mut self, entry: ir::Block) -> RootSlots {
        self.builder.func.sized_stack_slots[self.slots.homes].size = 8 * self.slots.home_count;
        let resident_refs = (self.resident_refs, self.builder.func.sized_stack_slots[self.resident_refs].size / 8);
        // Floats are spilled after the slots, 16 bytes at a time, which is very slow across two cache lines.
        self.builder.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 4));
        let declared = self.frame_slots.iter().zip(&self.body.slots).map(|(&slot, data)| (slot, data.refs));
        let mut permanent: Vec<_> = declared.chain([resident_refs]).collect();
        permanent.retain(|&(_, refs)| refs > 0 && !self.safepoints.is_empty());
        if let Some(&(slot, _)) = permanent.first() {
            self.clear_before(entry, &permanent);
            // Cranelift reports only the calls that have an entry.
            for &call in &self.safepoints {
                self.builder.func.dfg.append_user_stack_map_entry(call, UserStackMapEntry { ty: I64, slot, offset: 0 });
            }
        }
        RootSlots { permanent, ..self.slots }
    }

    /// Starts the function with a block that clears so many references in each slot.
    fn clear_before(&mut self, entry: ir::Block, slots: &[(StackSlot, u32)]) {
        let first = self.entry_block();
        self.builder.func.layout.insert_block(first, entry);
        for &(slot, refs) in slots {
            let (address, size) = (self.builder.ins().stack_addr(I64, slot, 0), self.word(8 * u64::from(refs)));
            self.zero(address, size, Some(8 * u64::from(refs)));
        }
        let args: Vec<_> = self.builder.block_params(first).iter().copied().map(BlockArg::Value).collect();
        self.builder.ins().jump(entry, &args);
    }

    fn check_size(&self) -> Result<(), Limit> {
        let instructions =
            self.builder.func.dfg.num_insts() + self.builder.func.signature.params.len() + self.arguments;
        if instructions > MAX_INSTRUCTIONS { Err(Limit::Code) } else { Ok(()) }
    }

    fn new_slot(&mut self, size: u32) -> StackSlot {
        new_slot(self.builder.func, size)
    }

    /// It holds from the next mark on. An unknown one changes nothing.
    fn set_origin(&mut self, origin: Origin) {
        self.origin = self.origin.map(|last| origin.function().unwrap_or(last));
    }

    fn set_mark(&mut self, mark: Option<Mark>) {
        self.builder.set_srcloc(origins::location(self.origin, mark.map(|mark| mark as u32)));
    }

    /// Adds 1 to the counter at this offset in [`Counts`].
    fn count(&mut self, counter: usize) {
        if self.counts {
            let one = self.word(1);
            self.count_by(counter, one);
        }
        if let Some((tally, origin)) =
            self.tally.zip(self.origin).filter(|_| counter != offset_of!(Counts, allocations))
        {
            // What a set-up does adds 0.
            let [flag, counts] =
                [IS_MEASURED.as_ptr() as usize, tally.address_of(origin)].map(|it| self.word(it as u64));
            let (before, amount) = (self.load(I64, counts, counter as i32), self.load(I64, flag, 0));
            let after = self.builder.ins().iadd(before, amount);
            self.store(after, counts, counter as i32);
        }
    }

    fn count_by(&mut self, counter: usize, amount: ir::Value) {
        if self.counts {
            let before = self.load_shared(offset_of!(Shared, counts) + counter);
            let after = self.builder.ins().iadd(before, amount);
            self.store_shared(after, offset_of!(Shared, counts) + counter);
        }
    }

    /// `live` is the references that outlive the instruction, if it can collect.
    fn inst(&mut self, inst: &'a Inst, live: &LiveSet) {
        let args = &inst.args[..];
        match &inst.op {
            op if op.is_constant() => self.locations[inst.results[0]] = Location::Constant(op),
            Op::Store(access) => self.store_at(*access, args[0], &args[1..], true),
            Op::Init(access) => self.store_at(*access, args[0], &args[1..], false),
            Op::Guard | Op::GuardAll => {}
            Op::Copy { .. } => self.copy(args),
            Op::Zero => {
                let (address, size) = (self.get(args[0]), self.get(args[1]));
                self.zero(address, size, self.constant(args[1]));
            }
            Op::BoundsCheck => {
                let (index, length) = (self.get(args[0]), self.get(args[1]));
                let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
                self.builder.ins().trapnz(is_outside, OUT_OF_BOUNDS);
            }
            Op::Unbox(layout) if let Some(immediate) = layout.immediate => {
                let word = self.get(args[0]);
                let value = self.untag(layout, immediate, word);
                self.define(inst.results[0], value);
            }
            Op::Unbox(layout) => {
                let object = self.get(args[0]);
                for (&result, &(offset, ty)) in inst.results.iter().zip(&layout.fields) {
                    let field = self.load(clif_type(ty), object, offset as i32);
                    self.define(result, field);
                }
            }
            Op::Cast(target) => {
                let object = self.get(args[0]);
                self.cast(*target, object);
            }
            Op::SideRelease => {
                let mark = self.get(args[0]);
                self.side_release(mark);
            }
            Op::Call(_) | Op::CallIndirect | Op::Runtime(_) => {
                let call = self.call(inst, live);
                for (index, &result) in inst.results.iter().enumerate() {
                    self.define(result, self.builder.inst_results(call)[index]);
                }
            }
            op => {
                let result = self.value(op, args, self.body.values[inst.results[0]], live);
                self.define(inst.results[0], result);
            }
        }
    }

    /// Translates an operation that has one result.
    fn value(&mut self, op: &Op, args: &[Value], ty: Type, live: &LiveSet) -> ir::Value {
        match op {
            Op::Unary(op) => self.unary(*op, args[0]),
            Op::Binary(op) => self.binary(*op, args[0], args[1]),
            Op::Compare(condition) => self.compare(*condition, args[0], args[1]),
            Op::Convert(conversion) => self.convert(*conversion, args[0], ty),
            Op::Vector(op) => self.vector_op(*op, args, ty),
            Op::Load(access) => {
                if access.region == Region::Evidence {
                    self.count(offset_of!(Counts, lookups));
                }
                let address = self.indexed(*access, args);
                self.load(clif_type(ty), address, access.offset)
            }
            Op::New { boxed } => {
                if *boxed {
                    self.count(offset_of!(Counts, boxes));
                }
                self.new_object(args[0], args[1], live)
            }
            Op::Box(layout) => self.new_box(layout, args, live),
            Op::NewArray(fill) => self.new_array(*fill, args, live),
            Op::SideMark => self.side_mark(),
            Op::SidePush => self.side_push(args[0], args[1]),
            _ => match (op, &self.get_all(args)[..]) {
                (Op::Select, &[condition, x, y]) => self.builder.ins().select(condition, x, y),
                (Op::TaggedHeader(table), &[word]) => self.tagged_header(*table, word),
                (Op::Opaque, &[x]) => self.opaque(x),
                (Op::Instantiate, key) => self.instantiate(key),
                (Op::LazyLoad(offset), &[data]) => self.lazy_load(data, *offset as i32),
                _ => unreachable!("{op:?} does not have one result"),
            },
        }
    }
}
