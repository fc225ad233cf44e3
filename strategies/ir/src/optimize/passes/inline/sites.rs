//! Finds the calls that could be inlined, with what each would cost and how much it may.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use super::Template;
use super::cost::{call_cost, size_of_blocks};
use crate::optimize::analysis::{Defs, Loops, frequencies, insts};
use crate::optimize::context::Context;
use crate::{Block, Cfg, DataKind, FuncId, Function, Inlining, Inst, Op, Symbol, Value, Values, Word};

/// What a call may add to its caller's size, if it runs at least so often for each call of the caller.
const ALLOWANCES: [(f32, u32); 5] = [(24.0, 110), (3.0, 70), (1.4, 35), (0.2, 12), (0.01, 4)];
/// The more work there is around a call, the less the call itself matters. So a loop of this size halves an allowance.
const HALVING_LOOP_SIZE: u32 = 200;
/// Outside loops, so does this much growth of the function.
const HALVING_GROWTH: u32 = 120;
/// How many times the allowance a [plain](Template::is_plain) callee gets, up to the largest.
const PLAIN_WEIGHT: u32 = 2;
/// How often a function that calls itself is taken to run.
const RECURSION: f32 = 4.0;
/// Added for each closure whose calls in the callee become direct, and once for allocations that may go.
const KNOWN_OBJECT_BONUS: u32 = 70;
/// How often one call can earn that.
const MAX_KNOWN_OBJECTS: u32 = 4;
/// Added for each constant number.
const CONSTANT_BONUS: u32 = 4;

pub struct Site {
    pub block: Block,
    pub index: usize,
    pub callee: FuncId,
    pub template: Arc<Template>,
    /// The template is only the callee's usual path.
    pub is_usual_path: bool,
    pub is_requested: bool,
    /// The arguments that are made in the caller, and of which the callee's code could make good use.
    pub fresh_objects: Values,
    pub growth: u32,
    pub allowance: u32,
}

/// `grown` is what inlining has added to the function so far.
pub fn find(function: &Function, cfg: &Cfg, grown: u32, context: &mut Context) -> Vec<Site> {
    let (defs, loops) = (Defs::new(function, cfg), Loops::new(function, cfg));
    let frequencies = frequencies(function, cfg, &loops);
    let escapes = escaping_values(function, cfg, context);
    let runs = if insts(function, cfg).any(|inst| inst.op == Op::Call(context.root)) { RECURSION } else { 1.0 };
    let loop_sizes: Vec<_> = loops.all.iter().map(|it| size_of_blocks(function, &it.blocks)).collect();
    let mut sites = Vec::new();
    for &block in &cfg.order {
        for (index, call) in function.blocks[block].insts.iter().enumerate() {
            let Op::Call(callee) = call.op else { continue };
            let Some(template) = context.template(callee) else { continue };
            let is_requested = context.source.inlining(context.root, callee) == Inlining::Requested;
            let is_rare_path = context.history.usual_paths.get(&block) == Some(&callee);
            let wants_usual_path = !is_requested && !is_rare_path && loops.depth(block) > 0;
            let usual_path = template.usual_path.clone().filter(|_| wants_usual_path);
            let is_usual_path = usual_path.is_some();
            let template = usual_path.unwrap_or(template);
            let is_repeated = !template.fills_array && (loops.depth(block) > 0 || template.loop_depth > 0);
            let (mut bonus, mut closures, mut fresh_objects) = (0, 0, Values::new());
            for (&arg, param) in call.args.iter().zip(&template.params).filter(|(_, param)| !param.is_passed_to_itself)
            {
                match defs.op(function, arg) {
                    Some(Op::Const(_)) => bonus += CONSTANT_BONUS,
                    Some(&Op::Address(symbol)) if param.is_inspected || param.is_passed_on && is_repeated => {
                        closures += u32::from(is_closure(symbol, context));
                    }
                    Some(Op::New { .. } | Op::Box(_))
                        if is_repeated && (param.is_inspected || !param.escapes && !escapes[arg]) =>
                    {
                        fresh_objects.push(arg);
                    }
                    _ => {}
                }
            }
            bonus += KNOWN_OBJECT_BONUS * (closures + u32::from(!fresh_objects.is_empty())).min(MAX_KNOWN_OBJECTS);
            // Beside such a callee's own work, a call costs nothing.
            let is_long = template.fills_array || template.loop_depth > 1;
            // Beside a plain one's it costs much, and it may be all that makes the caller save its registers.
            let weight = if template.is_plain { PLAIN_WEIGHT } else { 1 };
            let frequency = (runs * frequencies[block]).min(if is_long { 1.0 } else { f32::MAX });
            let (around, halving) = match loops.index_of(block) {
                Some(index) => (loop_sizes[index], HALVING_LOOP_SIZE),
                None => (grown, HALVING_GROWTH),
            };
            let allowance = match ALLOWANCES.iter().find(|(least, _)| frequency >= *least) {
                Some((_, base)) => (base * weight).min(ALLOWANCES[0].1) * halving / (halving + around) + bonus,
                None => 0,
            };
            sites.push(Site {
                block,
                index,
                callee,
                is_usual_path,
                is_requested,
                fresh_objects,
                growth: growth(call, &template, function, &defs),
                allowance,
                template,
            });
        }
    }
    sites
}

fn growth(call: &Inst, template: &Template, function: &Function, defs: &Defs) -> u32 {
    let mut evidence = call.args.iter().zip(&template.params).filter(|(_, param)| param.is_evidence);
    let folds = evidence.all(|(&arg, _)| defs.symbol(function, arg).is_some());
    if folds { template.size_with_evidence } else { template.size }.saturating_sub(call_cost(call))
}

fn is_closure(symbol: Symbol, context: &mut Context) -> bool {
    let Symbol::Data(data) = symbol else { return false };
    let object = context.source.data(data).filter(|data| data.kind == DataKind::Object);
    object.is_some_and(|object| object.words.iter().any(|word| matches!(word, Word::Address(Symbol::Func(_)))))
}

/// The values that no amount of inlining keeps within the function.
pub fn escaping_values(function: &Function, cfg: &Cfg, context: &mut Context) -> IndexVec<Value, bool> {
    let mut escapes = index_vec![false; function.values.len()];
    for inst in insts(function, cfg) {
        let escaping = match inst.op {
            Op::Store(_) | Op::Opaque => &inst.args[..1],
            Op::Call(callee) if !context.may_inline(callee) => &inst.args,
            _ => &[],
        };
        escaping.iter().for_each(|&value| escapes[value] = true);
    }
    escapes
}
