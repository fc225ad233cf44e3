//! Checks a function against the rules of the IR:
//!
//! 1. There is an entry block, and nothing jumps to it. Every block, value and slot that is named exists.
//! 2. A slot has room for its references, and there are at most eight results. No parameter or result is a vector.
//!
//! And in each reachable block:
//!
//! 3. A value is defined once, and its definition dominates each use.
//! 4. An operation's arguments and results have the types that [`Op`] gives them; a call's, those of its callee.
//! 5. An edge has an argument of the right type for each parameter, and a `return` for each result.
//! 6. A `Store` never writes to a region that is fixed.
//! 7. An `Init` writes to the result of a `New`, and nothing between the two in its block can collect.
//! 8. A loop has one entry: an edge that leads back leads to a block that dominates it.
//! 9. Only a read or a `Copy` says what it depends on, and an element has an index.
//!
//! [`verify_motion`] has the rules for what a pass may move.

mod motion;
mod spans;
mod vectors;

pub use motion::verify_motion;

use index_vec::{IndexVec, index_vec};

use crate::text::Printer;
use crate::{
    Access, BinaryOp, Block, Cfg, Condition, Conversion, DataKind, Exit, Fill, FuncId, Function, Immediate, Inst, Op,
    Region, RuntimeCall, Safety, Signature, Source, Symbol, Type, UnaryOp, Value,
};

const MAX_RESULTS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in `{function}`, at {place}: {problem}")]
pub struct VerifyError {
    pub function: String,
    /// The block and the instruction, as [`print_function`](crate::print_function) shows them.
    pub place: String,
    pub problem: &'static str,
}

type Check = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Check {
    if holds { Ok(()) } else { Err(problem) }
}

pub fn verify(function: &Function, id: FuncId, source: &mut dyn Source) -> Result<(), VerifyError> {
    let error =
        |source: &dyn Source, place, problem| VerifyError { function: source.name(Symbol::Func(id)), place, problem };
    check_outline(function).map_err(|problem| error(source, "its outline".to_string(), problem))?;
    let cfg = Cfg::new(function);
    let defined = index_vec![None; function.values.len()];
    let mut verifier = Verifier {
        function,
        cfg: &cfg,
        defined,
        is_new: index_vec![false; function.values.len()],
        last_collection: None,
    };
    for &block in &cfg.order {
        if let Err((index, problem)) = verifier.block(block, source) {
            let (printer, data) = (Printer::new(function, &cfg, source), &function.blocks[block]);
            let text = data.insts.get(index).map_or_else(|| printer.exit(&data.exit), |inst| printer.inst(inst));
            return Err(error(source, format!("{}, `{text}`", printer.label(block, "")), problem));
        }
    }
    Ok(())
}

fn check_outline(function: &Function) -> Check {
    require(!function.blocks.is_empty(), "there is no entry block")?;
    require(function.results.len() <= MAX_RESULTS, "there are more than eight results")?;
    require(function.slots.iter().all(|slot| slot.refs <= slot.size / 8), "a slot is too small for its references")?;
    for block in &function.blocks {
        let in_insts = block.insts.iter().flat_map(|inst| inst.args.iter().chain(&inst.results));
        let mut values = block.params.iter().chain(in_insts).copied().chain(block.exit.uses());
        require(values.all(|value| value < function.values.len()), "a value does not exist")?;
        for edge in block.exit.edges() {
            require(edge.to < function.blocks.len(), "a block does not exist")?;
            require(edge.to != Function::ENTRY, "an edge leads to the entry")?;
        }
    }
    let Signature { params, results } = function.signature();
    require(!params.iter().chain(&results).any(|ty| ty.is_vector()), "the function takes or gives a vector")
}

struct Verifier<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    defined: IndexVec<Value, Option<Block>>,
    is_new: IndexVec<Value, bool>,
    /// The latest instruction of this block that can collect.
    last_collection: Option<&'a Inst>,
}

impl<'a> Verifier<'a> {
    /// An error has the index of the instruction, where the exit counts as the last.
    fn block(&mut self, block: Block, source: &mut dyn Source) -> Result<(), (usize, &'static str)> {
        let data = &self.function.blocks[block];
        self.last_collection = None;
        self.define(&data.params, block).map_err(|problem| (0, problem))?;
        for (index, inst) in data.insts.iter().enumerate() {
            self.inst(inst, block, source).map_err(|problem| (index, problem))?;
        }
        self.exit(&data.exit, block).map_err(|problem| (data.insts.len(), problem))
    }

    fn define(&mut self, values: &[Value], block: Block) -> Check {
        require(values.iter().all(|&value| self.defined[value].replace(block).is_none()), "a value is defined twice")
    }

    fn check_uses(&self, mut values: impl Iterator<Item = Value>, block: Block) -> Check {
        let available = |value: Value| self.defined[value].is_some_and(|home| self.cfg.dominates(home, block));
        require(values.all(available), "a value's definition does not dominate this use")
    }

    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.function.values[value]).collect()
    }

    fn inst(&mut self, inst: &'a Inst, block: Block, source: &mut dyn Source) -> Check {
        self.check_uses(inst.args.iter().copied(), block)?;
        self.define(&inst.results, block)?;
        let fits = types_fit(&inst.op, &self.types(&inst.args), &self.types(&inst.results), source);
        require(fits, "the arguments or results do not fit the operation")?;
        require(safety_fits(inst), "what it says that it depends on does not fit the operation")?;
        if inst.op.can_collect() {
            self.last_collection = Some(inst);
        }
        match inst.op {
            Op::SlotAddress(slot) => require(slot < self.function.slots.len(), "the slot does not exist")?,
            Op::Store(access) => {
                require(matches!(access.region, Region::Stack | Region::Mutable { .. }), "the region is fixed")?
            }
            Op::New { .. } => self.is_new[inst.results[0]] = true,
            Op::Init(_) => {
                require(self.is_new[inst.args[1]], "the object does not come from `new`")?;
                let is_fresh = self.last_collection.is_none_or(|last| last.results[..] == inst.args[1..2]);
                require(is_fresh, "a collection can come between `new` and `init`")?;
            }
            _ => {}
        }
        Ok(())
    }

    fn exit(&self, exit: &Exit, block: Block) -> Check {
        self.check_uses(exit.uses(), block)?;
        let operands = self.types(exit.operands());
        match exit {
            Exit::Branch(..) => require(operands == [Type::I8], "the condition is not an i8")?,
            Exit::Switch(_, edges) => {
                require(operands[0].is_integer() && !edges.is_empty(), "a switch needs an integer and a target")?
            }
            Exit::Return(_) => {
                require(operands == self.function.results, "the values do not fit the function's results")?
            }
            Exit::Panic(_) => require(operands == [Type::Ref], "the cause is not a reference")?,
            Exit::Jump(_) | Exit::Unreachable => {}
        }
        let goes_back = |to: Block| self.cfg.position(to) <= self.cfg.position(block);
        let has_one_entry = exit.edges().iter().all(|edge| !goes_back(edge.to) || self.cfg.dominates(edge.to, block));
        require(has_one_entry, "a loop has a second entry")?;
        let fits =
            exit.edges().iter().all(|edge| self.types(&edge.args) == self.types(&self.function.blocks[edge.to].params));
        require(fits, "the arguments do not fit the block's parameters")
    }
}

fn safety_fits(inst: &Inst) -> bool {
    match (inst.safety, &inst.op) {
        (Safety::InPlace, _) => true,
        (Safety::Element, Op::Load(access)) => access.scale != 0,
        (Safety::ElementAt(_), Op::Load(access)) => access.scale == 0,
        (Safety::Field, Op::Load(access)) => access.scale == 0,
        (Safety::Field, op) => op.is_read() || matches!(op, Op::Copy { .. }),
        _ => false,
    }
}

fn types_fit(op: &Op, args: &[Type], results: &[Type], source: &mut dyn Source) -> bool {
    use Type::{F32, I8, I32, I64, Ref};
    let has_vector = args.iter().chain(results).any(|ty| ty.is_vector());
    match (op, args, results) {
        (Op::Vector(op), _, &[result]) => vectors::types_fit(*op, args, result),
        _ if has_vector && !matches!(op, Op::Load(_) | Op::Store(_)) => false,
        (Op::Const(bits), [], [ty]) => bits & !ty.mask() == 0 && (*ty != Ref || *bits == 0),
        (Op::Address(Symbol::Data(data)), [], [ty @ (I64 | Ref)]) => {
            source.data(*data).is_none_or(|data| (data.kind == DataKind::Object) == (*ty == Ref))
        }
        (Op::Unary(op), [x], [y]) if x == y => match op {
            UnaryOp::Neg => *x != Ref,
            UnaryOp::Not => x.is_integer(),
            UnaryOp::Sqrt | UnaryOp::Abs | UnaryOp::Floor => x.is_float(),
        },
        (Op::Binary(op), [x, y], [z]) if x == z => match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => x == y && *x != Ref,
            BinaryOp::FloatDiv => x == y && x.is_float(),
            BinaryOp::Shl | BinaryOp::SignedShr | BinaryOp::UnsignedShr => x.is_integer() && y.is_integer(),
            _ => x == y && x.is_integer(),
        },
        (Op::Compare(condition), [x, y], [I8]) if x == y => match condition {
            Condition::Eq | Condition::Ne => true,
            Condition::Lt | Condition::Le => *x != Ref,
            Condition::UnsignedLt | Condition::UnsignedLe => x.is_integer(),
        },
        (Op::Convert(conversion), [from], [to]) => conversion_fits(*conversion, *from, *to),
        (Op::Select, [I8, x, y], [z]) => x == y && y == z,
        (Op::Opaque, [x], [y]) => x == y,
        (Op::Load(access), place, [_]) | (Op::Store(access) | Op::Init(access), [_, place @ ..], []) => {
            matches!(
                (place, access),
                ([I64 | Ref], Access { scale: 0, .. }) | ([I64 | Ref, I64], Access { scale: 1.., .. })
            )
        }
        (Op::Box(layout), fields, [Ref]) | (Op::Unbox(layout), [Ref], fields) => {
            let is_word = |it: Immediate| it.tag % 2 == 1 && it.shift <= 8 && u32::from(it.tag) >> it.shift == 0;
            let fits = |it| is_word(it) && layout.cache.is_none() && matches!(fields, [I8 | I32 | I64 | F32]);
            layout.fields.iter().map(|(_, ty)| ty).eq(fields) && layout.immediate.is_none_or(fits)
        }
        (Op::Instantiate, [_, ..], [I64]) => args.iter().all(|ty| *ty == I64),
        (Op::Call(callee), ..) => {
            let signature = source.signature(*callee);
            signature.params == args && signature.results == results
        }
        (Op::CallIndirect, [I64, ..], _) => results.len() <= MAX_RESULTS,
        (Op::Runtime(call), ..) => runtime_signature(*call) == (args, results),
        (Op::Address(Symbol::Func(_)) | Op::SlotAddress(_) | Op::SideMark, [], [I64])
        | (Op::Copy { .. }, [I64 | Ref, I64, I64 | Ref, I64, I64, I64], [])
        | (Op::Zero | Op::BoundsCheck, [I64, I64], [])
        | (Op::New { .. }, [I64, I64], [Ref])
        | (Op::NewArray(Fill::Scalar), [I64, I64, _], [Ref])
        | (Op::NewArray(Fill::Memory), [I64, I64, I64], [Ref])
        | (Op::Cast(_) | Op::Guard, [Ref], [])
        | (Op::TaggedHeader(_), [Ref], [I64])
        | (Op::GuardAll, [], [])
        | (Op::SidePush, [I64, I64], [I64])
        | (Op::SideRelease, [I64], [])
        | (Op::LazyLoad(_), [I64], [I64]) => true,
        _ => false,
    }
}

fn conversion_fits(conversion: Conversion, from: Type, to: Type) -> bool {
    let integers = from.is_integer() && to.is_integer();
    let (to_float, from_float) = (from.is_integer() && to.is_float(), from.is_float() && to.is_integer());
    match conversion {
        Conversion::ZeroExtend | Conversion::SignExtend => integers && from.bytes() < to.bytes(),
        Conversion::Truncate => integers && from.bytes() > to.bytes(),
        Conversion::Bitcast => (to_float || from_float) && from.bytes() == to.bytes(),
        Conversion::SignedToFloat | Conversion::UnsignedToFloat => to_float,
        Conversion::FloatToSigned | Conversion::FloatToUnsigned => from_float,
        Conversion::FloatToFloat => from.is_float() && to.is_float() && from != to,
    }
}

fn runtime_signature(call: RuntimeCall) -> (&'static [Type], &'static [Type]) {
    use Type::{F64, I8, I64, Ref};
    match call {
        RuntimeCall::PrintSigned | RuntimeCall::PrintUnsigned => (&[I64], &[]),
        RuntimeCall::PrintFloat => (&[F64], &[]),
        RuntimeCall::PrintBool => (&[I8], &[]),
        RuntimeCall::PrintStr => (&[Ref], &[]),
        RuntimeCall::Concat => (&[Ref, Ref], &[Ref]),
        RuntimeCall::StrEqual => (&[Ref, Ref], &[I8]),
        RuntimeCall::SignedToStr | RuntimeCall::UnsignedToStr => (&[I64, I64], &[Ref]),
        RuntimeCall::FloatToStr => (&[I64, F64], &[Ref]),
        RuntimeCall::Slice => (&[I64, Ref, I64, I64], &[Ref]),
        RuntimeCall::FillBoxCache => (&[I64, I64, I64, I64], &[]),
    }
}
