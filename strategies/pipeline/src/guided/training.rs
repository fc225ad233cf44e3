//! The training run: one whole call of compiled code, with a counter of work for each instance.
//!
//! The code is monomorphized and not optimized, so that each instance does its own work. It counts instructions and not
//! time, and so gives the same counts on every machine.

use monobox_backend::{Action, ChildTimes, Counters};
use monobox_ir::{Access, BinaryOp, Block, Cfg, Function, Inst, Loops, Op, Region, Source, Type, Value, WithBodies};
use monobox_lang::tree::Program;
use monobox_lower::{Code, Engine, Instances, Plan, Strategy};

use crate::Error;
use crate::middle::backend_options;

/// What a call counts for, in instructions: shared code passes values through memory, and looks up its evidence.
const CALL_WORK: u64 = 10;
/// A program need not end, so training does when one instance has done this much, after some tens of seconds.
const MAX_WORK: u64 = 1 << 37;

/// Gives the work of each instance, and then that of all which are not listed.
pub fn train(
    program: &Program,
    strategy: &Strategy,
    instances: &Instances,
    action: Action,
) -> Result<(Vec<u64>, ChildTimes), Error> {
    let mut counters = Counters::new(instances.all.len() + 1).map_err(Error::Training)?;
    let mut engine = Engine::planned(program, strategy, instances, &Plan::MONOMORPHIZED);
    let entry = engine.entry();
    let first_counter = counters.address();
    let mut source = WithBodies::new(engine, |engine: &mut Engine, function| {
        let mut body = engine.body(function)?;
        let index = engine.code_of(function).instance().and_then(|instance| instances.all.get_index_of(instance));
        add_counting(&mut body, first_counter + 8 * index.unwrap_or(instances.all.len()) as u64);
        if matches!(engine.code_of(function), Code::TakeInput(_)) {
            forget_set_up(&mut body, first_counter, instances.all.len() + 1);
        }
        Some(body)
    });
    let times = counters.run_in_child(&mut source, entry, action, &backend_options(strategy));
    Ok((counters.values().to_vec(), times.map_err(Error::Training)?))
}

/// Counts at the entry for the code outside loops, and at each loop's header for the code in just that loop.
fn add_counting(function: &mut Function, counter: u64) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(function, &cfg);
    let mut work = vec![0; function.blocks.len()];
    work[Function::ENTRY.index()] = CALL_WORK;
    for &block in &cfg.order {
        let counted_at = loops.innermost(block).map_or(Function::ENTRY, |it| it.header);
        let insts = function.blocks[block].insts.iter().filter(|inst| !inst.op.is_constant() && !inst.op.is_guard());
        work[counted_at.index()] += 1 + insts.count() as u64;
    }
    for (index, work) in work.into_iter().enumerate().filter(|&(_, work)| work > 0) {
        let [address, step, limit, old, new]: [Value; 5] = std::array::from_fn(|_| function.values.push(Type::I64));
        let access = Access { region: Region::Mutable { family: 0, part: 0 }, offset: 0, scale: 0 };
        let counting = [
            Inst::new(Op::Const(counter), &[], &[address]),
            Inst::new(Op::Const(work), &[], &[step]),
            Inst::new(Op::Const(MAX_WORK), &[], &[limit]),
            Inst::new(Op::Load(access), &[address], &[old]),
            Inst::new(Op::Binary(BinaryOp::Add), &[old, step], &[new]),
            Inst::new(Op::Store(access), &[new, address], &[]),
            Inst::new(Op::BoundsCheck, &[new, limit], &[]),
        ];
        function.blocks[Block::new(index)].insts.splice(..0, counting);
    }
}

/// Clears the counters where the bench call begins.
fn forget_set_up(function: &mut Function, first_counter: u64, count: usize) {
    let [address, size] = std::array::from_fn(|_| function.values.push(Type::I64));
    let clearing = [
        Inst::new(Op::Const(first_counter), &[], &[address]),
        Inst::new(Op::Const(8 * count as u64), &[], &[size]),
        Inst::new(Op::Zero, &[address, size], &[]),
    ];
    function.blocks[Function::ENTRY].insts.splice(..0, clearing);
}
