//! A function: blocks with parameters, each a list of instructions and an exit.

use index_vec::{IndexVec, define_index_type};
use smallvec::SmallVec;

use crate::{Op, Origin, Safety};

define_index_type! { pub struct Value = u32; }
define_index_type! { pub struct Block = u32; }
define_index_type! { pub struct Slot = u32; }

pub type Values = SmallVec<[Value; 4]>;

/// A `bool` is an `I8` that holds 0 or 1. An address outside the heap is an `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    I8,
    I32,
    I64,
    F32,
    F64,
    /// The start of a heap object, which the collector may move; or of a constant object; or null; or an odd word,
    /// which is an [`Immediate`](crate::Immediate).
    Ref,
    /// The [vectors](crate::VectorOp).
    I8X16,
    I16X8,
    I32X4,
    I64X2,
    F32X4,
    F64X2,
}

impl Type {
    pub fn bytes(self) -> u32 {
        match self {
            Type::I8 => 1,
            Type::I32 | Type::F32 => 4,
            Type::I64 | Type::F64 | Type::Ref => 8,
            Type::I8X16 | Type::I16X8 | Type::I32X4 | Type::I64X2 | Type::F32X4 | Type::F64X2 => 16,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }
}

/// At most eight results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Type>,
    pub results: Vec<Type>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    pub results: Vec<Type>,
    /// The first is the entry: its parameters are the function's, and nothing jumps to it.
    /// The rest are in no particular order, and may be unreachable.
    pub blocks: IndexVec<Block, BlockData>,
    pub values: IndexVec<Value, Type>,
    pub slots: IndexVec<Slot, SlotData>,
}

impl Function {
    pub const ENTRY: Block = Block::from_raw_unchecked(0);
}

/// How many arguments the edges of a function may have in all, given its size in instructions or expressions.
/// Variables times joins could grow as the square of the size, so past this they stay in slots.
pub fn edge_argument_budget(size: usize) -> usize {
    16_384 + 2 * size
}

/// Memory in the function's frame, aligned to 8. Its first `refs` words are references, which the collector
/// sees for as long as the frame lives. Nothing may be assumed of what it holds before it is written, nor of
/// what an earlier turn left in it, if only a loop uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotData {
    pub size: u32,
    pub refs: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    /// Of a read, or of the source of a `Copy`.
    pub safety: Safety,
    pub origin: Origin,
}

impl Inst {
    pub fn new(op: Op, args: &[Value], results: &[Value]) -> Inst {
        let (args, results) = (Values::from_slice(args), Values::from_slice(results));
        Inst { op, args, results, safety: Safety::InPlace, origin: Origin::UNKNOWN }
    }
}

/// A `SmallVec` clones its items one by one, where `from_slice` copies them.
impl Clone for Inst {
    fn clone(&self) -> Inst {
        Inst { safety: self.safety, origin: self.origin, ..Inst::new(self.op.clone(), &self.args, &self.results) }
    }
}

/// A jump's target, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub to: Block,
    pub args: Values,
}

impl Edge {
    /// Without arguments.
    pub fn bare(to: Block) -> Edge {
        Edge { to, args: Values::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge if the `bool` is true.
    Branch(Value, [Edge; 2]),
    /// Takes the edge that the unsigned integer names, which is always in range.
    Switch(Value, Vec<Edge>),
    Return(Values),
    /// Stops the program with a `str` as the cause.
    Panic(Value),
    #[default]
    Unreachable,
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_ref(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Switch(_, edges) => edges,
            Exit::Return(_) | Exit::Panic(_) | Exit::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_mut(edge),
            Exit::Branch(_, edges) => edges,
            Exit::Switch(_, edges) => edges,
            Exit::Return(_) | Exit::Panic(_) | Exit::Unreachable => &mut [],
        }
    }
}
