//! Gives back their type to floats that an untyped copy has turned into integers, so they stay in their own registers.
//!
//! Values that block parameters join form a web. It changes if it is only loaded, stored and reinterpreted.

use index_vec::{IndexVec, index_vec};

use super::Change;
use crate::optimize::analysis::{Defs, insts};
use crate::optimize::context::Context;
use crate::optimize::edit::{Builder, Replacements};
use crate::{Cfg, Conversion, Function, Inst, Op, Type, Value};

const REINTERPRET: Op = Op::Convert(Conversion::Bitcast);

pub fn run(function: &mut Function, cfg: &Cfg, _: &mut Context) -> Change {
    if !insts(function, cfg).any(|inst| matches!(inst.op, REINTERPRET)) {
        return Change::None;
    }
    let defs = Defs::new(function, cfg);
    let constants: IndexVec<Value, _> = function.values.indices().map(|value| defs.constant(function, value)).collect();
    let changing = changing_values(function, cfg, &constants);
    if changing.is_empty() {
        return Change::None;
    }
    changing.into_iter().for_each(|value| function.values[value] = Type::F64);
    let mut replacements = Replacements::default();
    for &block in &cfg.order {
        let is_needless = |inst: &mut Inst| {
            inst.op == REINTERPRET && function.values[inst.args[0]] == function.values[inst.results[0]]
        };
        function.blocks[block]
            .insts
            .extract_if(.., is_needless)
            .for_each(|inst| replacements.set(inst.results[0], inst.args[0]));
        let mut exit = std::mem::take(&mut function.blocks[block].exit);
        for edge in exit.edges_mut() {
            for (index, arg) in edge.args.iter_mut().enumerate() {
                let ty = function.values[function.blocks[edge.to].params[index]];
                if let Some(bits) = constants[*arg].filter(|_| function.values[*arg] != ty) {
                    *arg = Builder::at_end(function, block).constant(bits, ty);
                }
            }
        }
        function.blocks[block].exit = exit;
    }
    replacements.apply(function);
    Change::Code
}

fn changing_values(function: &Function, cfg: &Cfg, constants: &IndexVec<Value, Option<u64>>) -> Vec<Value> {
    // The first value of a web stands for it, which keeps the chains short.
    let mut webs = Replacements::default();
    for edge in cfg.order.iter().flat_map(|&block| function.blocks[block].exit.edges()) {
        for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.to].params) {
            if function.values[arg] == Type::I64 && constants[arg].is_none() {
                let (a, b) = (webs.get(param), webs.get(arg));
                webs.set(a.max(b), a.min(b));
            }
        }
    }
    let mut is_integer = index_vec![false; function.values.len()];
    let mut is_float = index_vec![false; function.values.len()];
    let mark = |marks: &mut IndexVec<Value, bool>, values: &[Value]| {
        values.iter().for_each(|&value| marks[webs.get(value)] = true)
    };
    mark(&mut is_integer, &function.blocks[Function::ENTRY].params);
    cfg.order.iter().for_each(|&block| mark(&mut is_integer, function.blocks[block].exit.operands()));
    for inst in insts(function, cfg) {
        match inst.op {
            Op::Load(_) => mark(&mut is_integer, &inst.args),
            Op::Store(_) | Op::Init(_) => mark(&mut is_integer, &inst.args[1..]),
            REINTERPRET => mark(&mut is_float, &[inst.args[0], inst.results[0]]),
            _ => [&inst.args, &inst.results].into_iter().for_each(|values| mark(&mut is_integer, values)),
        }
    }
    let changes = |&value: &Value| {
        function.values[value] == Type::I64 && is_float[webs.get(value)] && !is_integer[webs.get(value)]
    };
    function.values.indices().filter(changes).collect()
}
