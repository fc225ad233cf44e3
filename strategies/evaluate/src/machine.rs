//! Calls and jumps. The frames are a list, so a deep recursion needs no deep stack here.

use std::rc::Rc;

use monobox_ir::{Block, Entry, Exit, FuncId, Function, Inst, Op, Source, Symbol, Value, verify};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::allocation::Contents;
use crate::memory::Memory;
use crate::{Fault, Flow, Stop, panic, vectors};

/// More nested calls are a stack overflow.
const MAX_DEPTH: usize = 250_000;

/// The bits of some values, each zero-extended.
pub type Bits = SmallVec<[u64; 8]>;

pub struct Machine<'s> {
    pub memory: Memory<'s>,
    pub output: Vec<u8>,
    /// The addresses of the slots on the side stack. A mark is their number.
    pub side_stack: Vec<u64>,
    bodies: FxHashMap<FuncId, Rc<Function>>,
    steps_left: u64,
}

pub struct Frame {
    id: FuncId,
    pub body: Rc<Function>,
    pub values: Vec<u64>,
    /// The upper halves of those that are vectors.
    upper_halves: FxHashMap<Value, u64>,
    pub slots: Vec<u64>,
    block: Block,
    /// The position of the instruction that is running; past the last one, the exit is.
    position: usize,
}

/// Why a frame gives up control.
enum Transfer {
    Call(Frame),
    Return(Bits),
}

impl Frame {
    pub fn get(&self, values: &[Value]) -> Bits {
        values.iter().map(|value| self.values[value.index()]).collect()
    }

    /// The bits of a vector or a scalar.
    pub fn wide(&self, value: Value) -> u128 {
        u128::from(self.upper_halves.get(&value).copied().unwrap_or(0)) << 64 | u128::from(self.values[value.index()])
    }

    pub fn set_wide(&mut self, value: Value, bits: u128) {
        self.values[value.index()] = bits as u64;
        if self.body.values[value].is_vector() {
            self.upper_halves.insert(value, (bits >> 64) as u64);
        }
    }

    fn set(&mut self, values: &[Value], bits: &[u64]) {
        values.iter().zip(bits).for_each(|(value, &bits)| self.values[value.index()] = bits);
    }
}

impl<'s> Machine<'s> {
    pub fn new(source: &'s mut dyn Source, steps_left: u64) -> Self {
        let memory = Memory::new(source);
        Machine { memory, output: Vec::new(), side_stack: Vec::new(), bodies: FxHashMap::default(), steps_left }
    }

    pub fn run(&mut self, entry: Entry) -> Flow {
        for function in entry.setup.into_iter().chain(entry.main) {
            self.call(function, &[])?;
        }
        if let (None, Some(bench)) = (entry.main, entry.bench) {
            let input = match bench.make_input {
                Some(make_input) => self.call(make_input, &[bench.n as u64])?[0],
                None => bench.n as u64,
            };
            let checksum = self.call(bench.function, &[input])?[0];
            self.print(checksum.cast_signed().to_string().as_bytes());
        }
        Ok(())
    }

    pub fn print(&mut self, line: &[u8]) {
        self.output.extend(line);
        self.output.push(b'\n');
    }

    fn call(&mut self, function: FuncId, args: &[u64]) -> Flow<Bits> {
        let (mut frame, mut callers) = (self.enter(function, args)?, Vec::new());
        loop {
            match self.resume(&mut frame).map_err(|stop| self.locate(stop, &frame))? {
                Transfer::Call(_) if callers.len() == MAX_DEPTH => return panic("stack overflow"),
                Transfer::Call(callee) => callers.push(std::mem::replace(&mut frame, callee)),
                Transfer::Return(results) => {
                    frame.slots.iter().for_each(|&slot| self.memory.free(slot));
                    let Some(caller) = callers.pop() else { return Ok(results) };
                    frame = caller;
                    let body = frame.body.clone();
                    frame.set(&body.blocks[frame.block].insts[frame.position].results, &results);
                    frame.position += 1;
                }
            }
        }
    }

    fn locate(&self, mut stop: Box<Stop>, frame: &Frame) -> Box<Stop> {
        if let Stop::Fault { place, .. } = &mut *stop {
            let (name, block) = (self.memory.source.name(Symbol::Func(frame.id)), &frame.body.blocks[frame.block]);
            *place = match block.insts.get(frame.position) {
                Some(inst) => format!("`{name}`: {:?}", inst.op),
                None => format!("`{name}`: {:?}", block.exit),
            };
        }
        stop
    }

    fn body(&mut self, id: FuncId) -> Flow<Rc<Function>> {
        if let Some(body) = self.bodies.get(&id) {
            return Ok(body.clone());
        }
        let source = &mut *self.memory.source;
        let body = source.body(id).ok_or_else(|| Fault::Undefined(source.name(Symbol::Func(id))))?;
        verify(&body, id, source).map_err(|error| Fault::Unverified(error.to_string()))?;
        Ok(self.bodies.entry(id).or_insert(Rc::new(body)).clone())
    }

    fn enter(&mut self, id: FuncId, args: &[u64]) -> Flow<Frame> {
        let body = self.body(id)?;
        let slots = body.slots.iter().map(|slot| (Contents::Slot { refs: slot.refs as usize }, slot.size.into()));
        let slots = slots.map(|(contents, size)| self.memory.allocate(contents, size)).collect::<Flow<_>>()?;
        let values = vec![0; body.values.len()];
        let mut frame = Frame {
            id,
            body: body.clone(),
            values,
            upper_halves: FxHashMap::default(),
            slots,
            block: Function::ENTRY,
            position: 0,
        };
        frame.set(&body.blocks[Function::ENTRY].params, args);
        Ok(frame)
    }

    fn resume(&mut self, frame: &mut Frame) -> Flow<Transfer> {
        let body = frame.body.clone();
        loop {
            let block = &body.blocks[frame.block];
            self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| Box::new(Stop::Budget))?;
            if let Some(inst) = block.insts.get(frame.position) {
                let args = frame.get(&inst.args);
                match inst.op {
                    Op::Call(callee) => return Ok(Transfer::Call(self.enter(callee, &args)?)),
                    Op::CallIndirect => {
                        let callee = self.callee(args[0], inst, &body)?;
                        return Ok(Transfer::Call(self.enter(callee, &args[1..])?));
                    }
                    _ if vectors::has_vectors(inst, &body) => {
                        vectors::run(inst, frame, &mut self.memory)?;
                        frame.position += 1;
                    }
                    _ => {
                        let results = self.operate(inst, &args, frame)?;
                        frame.set(&inst.results, &results);
                        frame.position += 1;
                    }
                }
                continue;
            }
            let operands = frame.get(block.exit.operands());
            let edge = match &block.exit {
                Exit::Jump(edge) => edge,
                Exit::Branch(..) | Exit::Switch(..) => {
                    &block.exit.edges()[block.exit.choice(operands[0]).ok_or(Fault::Unreachable)?]
                }
                Exit::Return(_) => return Ok(Transfer::Return(operands)),
                Exit::Panic(_) => return panic(&String::from_utf8_lossy(&self.memory.text(operands[0])?)),
                Exit::Unreachable => return Err(Fault::Unreachable.into()),
            };
            let passed: SmallVec<[u128; 8]> = edge.args.iter().map(|&arg| frame.wide(arg)).collect();
            body.blocks[edge.to].params.iter().zip(passed).for_each(|(&param, bits)| frame.set_wide(param, bits));
            (frame.block, frame.position) = (edge.to, 0);
        }
    }

    fn callee(&mut self, address: u64, call: &Inst, caller: &Function) -> Flow<FuncId> {
        let Some(Symbol::Func(id)) = self.memory.symbol_at(address) else { return Err(Fault::WrongCallee.into()) };
        let signature = self.body(id)?.signature();
        let types = |values: &[Value]| values.iter().map(|&value| caller.values[value]).collect::<Vec<_>>();
        if types(&call.args[1..]) != signature.params || types(&call.results) != signature.results {
            return Err(Fault::WrongCallee.into());
        }
        Ok(id)
    }
}
