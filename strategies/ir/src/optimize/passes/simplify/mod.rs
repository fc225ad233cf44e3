//! One walk down the dominator tree that folds constants and branches, applies algebra, and computes nothing twice.
//!
//! What is known is a table from operations to their results. A test that was passed, a cast and an `Init` add to it
//! as well, so it is also what makes calls direct and removes casts. Constants end up in the entry block, once each.

mod algebra;
mod constants;
mod control;
mod memory;

pub use constants::evaluate;

use std::collections::hash_map::Entry;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::control::{Arrivals, Passed};
use super::Change;
use crate::optimize::analysis::{Defs, Scopes, insts, is_arithmetic, reads_fixed_memory};
use crate::optimize::context::Context;
use crate::optimize::edit::Replacements;
use crate::{BinaryOp, Block, Cfg, Condition, FuncId, Function, Inst, Op, Origin, Source, Type, Value, Values};

pub fn run(function: &mut Function, cfg: &Cfg, context: &mut Context) -> Change {
    let mut simplifier = Simplifier {
        repeatable: repeatable_callees(function, cfg, context),
        defs: Defs::empty(function),
        replacements: Replacements::default(),
        assumed: Replacements::default(),
        constants: FxHashMap::with_capacity_and_hasher(
            function.blocks[Function::ENTRY].insts.len().min(256),
            FxBuildHasher,
        ),
        known: FxHashMap::with_capacity_and_hasher(function.values.len().min(512) / 2, FxBuildHasher),
        scopes: Scopes::new(),
        guarded: FxHashSet::default(),
        arrivals: index_vec![Arrivals::None; function.blocks.len()],
        passed: index_vec![Passed::Nothing; function.values.len()],
        block: Function::ENTRY,
        origin: Origin::UNKNOWN,
        change: Change::None,
        source: context.source,
        function,
    };
    for &block in &cfg.order {
        simplifier.visit(block, cfg);
    }
    simplifier.change
}

/// The functions that are called more than once, and always give the same for the same arguments.
fn repeatable_callees(function: &Function, cfg: &Cfg, context: &mut Context) -> FxHashSet<FuncId> {
    let callees = insts(function, cfg).filter_map(|inst| match inst.op {
        Op::Call(callee) if !inst.results.is_empty() => Some(callee),
        _ => None,
    });
    let mut seen = FxHashSet::default();
    callees.filter(|&callee| !seen.insert(callee) && context.reach(callee).purity.repeats(|_| true)).collect()
}

/// An operation, its arguments, and the type of its first result.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key(Op, Values, Option<Type>);

impl Key {
    fn new(op: Op, args: &[Value], ty: Option<Type>) -> Key {
        let mut args = Values::from_slice(args);
        if is_commutative(&op) && args[0] > args[1] {
            args.swap(0, 1);
        }
        Key(op, args, ty)
    }
}

fn is_commutative(op: &Op) -> bool {
    use BinaryOp::{Add, And, Mul, Or, Xor};
    matches!(op, Op::Binary(Add | Mul | And | Or | Xor) | Op::Compare(Condition::Eq | Condition::Ne))
}

enum Undo {
    Known(Key, Option<Value>),
    Assumed(Value),
}

/// What becomes of an instruction.
enum Rewrite {
    Keep,
    /// Its effect and results have been taken care of.
    Remove,
    Into(Value),
}

struct Simplifier<'a> {
    function: &'a mut Function,
    source: &'a mut dyn Source,
    block: Block,
    /// Of the instruction at hand, and so of those that take its place.
    origin: Origin,
    /// Of the instructions that have been kept so far.
    defs: Defs,
    replacements: Replacements,
    /// The constants that values are equal to here, by the tests that lead here.
    assumed: Replacements,
    constants: FxHashMap<(Op, Type), Value>,
    /// The first result of each operation that dominates this point; for a check, its first argument.
    known: FxHashMap<Key, Value>,
    scopes: Scopes<Undo>,
    repeatable: FxHashSet<FuncId>,
    /// The references whose guards have been met so far, and the addresses that were found in them.
    guarded: FxHashSet<Value>,
    arrivals: IndexVec<Block, Arrivals>,
    passed: IndexVec<Value, Passed>,
    change: Change,
}

impl Simplifier<'_> {
    fn visit(&mut self, block: Block, cfg: &Cfg) {
        for undo in self.scopes.enter(block, cfg) {
            match undo {
                Undo::Known(key, Some(value)) => drop(self.known.insert(key, value)),
                Undo::Known(key, None) => drop(self.known.remove(&key)),
                Undo::Assumed(value) => self.assumed.set(value, value),
            }
        }
        self.block = block;
        if self.enter(cfg) {
            let insts = &mut self.function.blocks[block].insts;
            for inst in std::mem::replace(insts, Vec::with_capacity(insts.len())) {
                self.origin = inst.origin;
                self.add(inst);
            }
            self.leave();
        }
    }

    /// Appends the instruction to the current block, or something simpler, or nothing.
    fn add(&mut self, mut inst: Inst) {
        if inst.op.is_constant() {
            return self.add_constant(inst);
        }
        let is_indirect = inst.op == Op::CallIndirect;
        let is_conditional = (is_indirect || inst.op.is_read()) && self.is_conditional(inst.args[0]);
        inst.args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
        let rewrite = match inst.op {
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) | Op::Select => {
                self.arithmetic(&mut inst).map_or(Rewrite::Keep, Rewrite::Into)
            }
            _ => self.memory(&mut inst),
        };
        if is_conditional && is_indirect && inst.op != Op::CallIndirect {
            // The callee was chosen by a test, and so was what it takes its arguments for.
            self.add(Inst::new(Op::GuardAll, &[], &[]));
        }
        match rewrite {
            Rewrite::Keep if !self.is_repeat(&inst) => {
                self.learn(&inst);
                return self.defs.append(self.function, self.block, inst);
            }
            Rewrite::Into(value) => self.replacements.set(inst.results[0], value),
            Rewrite::Keep | Rewrite::Remove => {}
        }
        if is_conditional && !is_indirect {
            self.pass_on_guard(&inst);
        }
    }

    /// Whether what is known of the memory at this reference or address holds only because of a test.
    fn is_conditional(&self, value: Value) -> bool {
        let replaced = self.replacements.get(value);
        self.guarded.contains(&value) || self.guarded.contains(&replaced) || self.assumed.get(replaced) != replaced
    }

    /// The results of a read that has been removed come from above its guard, so they need their own.
    fn pass_on_guard(&mut self, read: &Inst) {
        for &result in &read.results {
            if self.ty(result) == Type::Ref {
                self.add(Inst::guard(result));
            } else {
                self.guarded.insert(result);
            }
        }
    }

    fn add_constant(&mut self, inst: Inst) {
        let result = inst.results[0];
        match *self.constants.entry((inst.op.clone(), self.function.values[result])).or_insert(result) {
            first if first != result => self.replacements.set(result, first),
            _ => self.defs.append(self.function, Function::ENTRY, inst),
        }
    }

    /// Whether the same was done before. If so its results are used, and if not this is remembered.
    fn is_repeat(&mut self, inst: &Inst) -> bool {
        let op = &inst.op;
        let is_pure = is_arithmetic(op) || op.is_division() || reads_fixed_memory(op);
        let is_pure = is_pure || matches!(op, Op::Call(callee) if self.repeatable.contains(callee));
        if !is_pure && !matches!(op, Op::Box(_) | Op::BoundsCheck | Op::Cast(_)) {
            return false;
        }
        let first = inst.results.first().copied();
        match self.known.entry(Key::new(op.clone(), &inst.args, first.map(|it| self.function.values[it]))) {
            Entry::Occupied(entry) => {
                let earlier = self.defs.inst(self.function, *entry.get()).filter(|_| inst.results.len() > 1);
                self.replacements
                    .set_all(&inst.results, earlier.map_or(std::slice::from_ref(entry.get()), |it| &it.results));
                true
            }
            Entry::Vacant(entry) => {
                self.scopes.record(Undo::Known(entry.key().clone(), None));
                entry.insert(first.unwrap_or_else(|| inst.args[0]));
                false
            }
        }
    }

    /// From here down, the operation gives this value.
    fn assume(&mut self, op: Op, args: &[Value], value: Value) {
        let key = Key::new(op, args, Some(self.ty(value)));
        let old = self.known.insert(key.clone(), value);
        self.scopes.record(Undo::Known(key, old));
    }

    /// The simplest value for an operation.
    fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        if let Some(&constant) = op.is_constant().then(|| self.constants.get(&(op.clone(), ty))).flatten() {
            return constant;
        }
        let result = self.function.values.push(ty);
        self.add(Inst { origin: self.origin, ..Inst::new(op, args, &[result]) });
        self.replacements.get(result)
    }

    fn resolve(&self, value: Value) -> Value {
        self.assumed.get(self.replacements.get(value))
    }

    fn number(&mut self, bits: u64, ty: Type) -> Value {
        self.emit(Op::Const(bits & ty.mask()), &[], ty)
    }

    fn boolean(&mut self, truth: bool) -> Value {
        self.number(truth.into(), Type::I8)
    }

    fn ty(&self, value: Value) -> Type {
        self.function.values[value]
    }

    fn def(&self, value: Value) -> Option<&Inst> {
        self.defs.inst(self.function, value)
    }

    fn constant(&self, value: Value) -> Option<u64> {
        self.defs.constant(self.function, value)
    }

    fn is_constant(&self, value: Value) -> bool {
        self.def(value).is_some_and(|inst| inst.op.is_constant())
    }

    fn with_constant(&self, value: Value, op: BinaryOp) -> Option<(Value, u64)> {
        self.defs.with_constant(self.function, value, op)
    }
}
