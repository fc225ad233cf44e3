//! Integers that a loop carries and that can be gathered in any order: sums, products, bits, extremes, counts and flags.
//!
//! Each lane of an accumulator gathers a part, and the lanes are combined after the loop. Nothing else in the loop may use
//! such a value; that fails by itself, since a [`Node::Carried`] has no vector form.

use rustc_hash::FxHashMap;

use super::super::plan::Plan;
use super::emit::{Emitter, Parts};
use super::graph::{Graph, Id, Node};
use crate::{BinaryOp, Condition, Conversion, Op, Sign, Type, UnaryOp, Value, VectorOp};

const ADD: VectorOp = VectorOp::Binary(BinaryOp::Add);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The value is combined with the operand.
    Fold(VectorOp),
    /// The operand, a byte, is added.
    SumOfBytes,
    /// The operand, an `I32`, is added to an `I64`. It is so small that the sum of one step fits an `I32`.
    SumOfWords,
    /// One is added where the operand, a `bool`, holds. The lanes have 32 bits or more, and there are fewer iterations.
    Count,
    /// The value becomes this invariant where the operand holds, which a count shows too.
    Becomes(Id),
}

pub struct Reduction {
    kind: Kind,
    pub operand: Id,
    start: Value,
    ty: Type,
}

impl Reduction {
    /// For the header's parameter at `index`.
    pub fn find(graph: &mut Graph, plan: &Plan, index: usize, next: Id) -> Option<Reduction> {
        use BinaryOp::{Add, And, Mul, Or, Xor};
        let ty = graph.ty(next);
        let carried = graph.add(Node::Carried(plan.code.params[index]), ty);
        let reduction = |kind, operand| Some(Reduction { kind, operand, start: plan.code.starts[index], ty });
        let mut constant = None;
        if let Some(condition) = replacement(graph, carried, next, &mut constant, MAX_DEPTH) {
            return reduction(Kind::Becomes(constant?), condition);
        }
        let extremes = [Sign::Signed, Sign::Unsigned].map(|sign| [VectorOp::Min(sign), VectorOp::Max(sign)]);
        let ops = [Add, Mul, And, Or, Xor].map(VectorOp::Binary).into_iter().chain(extremes.into_iter().flatten());
        let mut ops = ops.filter(|&op| ty.is_integer() && (op, ty) != (VectorOp::Binary(Mul), Type::I8));
        let (op, operand) = ops.find_map(|op| {
            let identity = graph.add(Node::Constant(identity(op, ty)), ty);
            Some((op, Chain { graph, op, identity, known: [(carried, identity)].into_iter().collect() }.operand(next)?))
        })?;
        if op == ADD
            && let Some(condition) = as_condition(graph, operand, MAX_DEPTH)
        {
            return reduction(Kind::Count, condition);
        }
        match graph.node(operand) {
            Node::Apply(Op::Convert(Conversion::ZeroExtend), args) if op == ADD && graph.ty(args[0]) == Type::I8 => {
                reduction(Kind::SumOfBytes, args[0])
            }
            Node::Apply(Op::Convert(Conversion::SignExtend), args) if op == ADD && is_small(graph, args[0]) => {
                reduction(Kind::SumOfWords, args[0])
            }
            _ => reduction(Kind::Fold(op), operand),
        }
    }

    /// What combines two vectors of operands.
    pub fn op(&self) -> VectorOp {
        if let Kind::Fold(op) = self.kind { op } else { ADD }
    }

    pub fn operands(&self, emitter: &mut Emitter) -> Option<Parts> {
        match self.kind {
            Kind::Fold(_) | Kind::SumOfWords => emitter.values(&[self.operand]),
            Kind::SumOfBytes => {
                let bytes = emitter.values(&[self.operand])?;
                Some(bytes.into_iter().map(|part| emitter.emit(VectorOp::SumBytes, &[part], Type::I32X4)).collect())
            }
            Kind::Count | Kind::Becomes(_) => emitter.mask(&[self.operand]),
        }
    }

    /// Adds the accumulator to the loop, and gives it before and after a step whose operands are combined in `operand`.
    pub fn accumulate(&self, emitter: &mut Emitter, mut operand: Value) -> (Value, Value) {
        let mut op = self.op();
        match self.kind {
            Kind::Fold(_) => {}
            Kind::SumOfBytes | Kind::SumOfWords => {
                let parts = emitter.widen(vec![operand], Sign::Signed, self.ty.bytes());
                operand = emitter.fold(ADD, parts.into_iter());
            }
            // A mask is -1 where it holds.
            Kind::Count | Kind::Becomes(_) if emitter.ty(operand) == Type::I8X16 => {
                let counts = emitter.emit(VectorOp::Unary(UnaryOp::Neg), &[operand], Type::I8X16);
                operand = emitter.emit(VectorOp::SumBytes, &[counts], Type::I32X4);
            }
            Kind::Count | Kind::Becomes(_) => op = VectorOp::Binary(BinaryOp::Sub),
        }
        let ty = emitter.ty(operand);
        let start = match op {
            // To take the start in more than once does no harm.
            VectorOp::Min(_) | VectorOp::Max(_) => {
                let start = emitter.outside(self.start);
                emitter.emit(VectorOp::Splat, &[start], ty)
            }
            _ => emitter.splat(identity(op, self.ty), ty),
        };
        let before = emitter.fast.carry(start);
        (before, emitter.emit(op, &[before, operand], ty))
    }

    /// What the plain loop would carry, given the accumulator.
    pub fn result(&self, emitter: &mut Emitter, mut lanes: Value) -> Value {
        let vector = emitter.ty(lanes);
        let (count, lane) = (vector.lanes() as usize, vector.lane().expect("the lanes are scalars"));
        for distance in (0..count.ilog2()).rev() {
            let others = emitter.pick(&[lanes], (0..count).map(|lane| lane ^ 1 << distance))[0];
            lanes = emitter.emit(self.op(), &[lanes, others], vector);
        }
        let mut total = emitter.emit(VectorOp::Lane(0), &[lanes], lane);
        let replacement = if let Kind::Becomes(id) = self.kind { emitter.scalar(id) } else { None };
        let mut builder = emitter.fast.builder(emitter.block);
        if let Some(replacement) = replacement {
            let zero = builder.constant(0, lane);
            let has_held = builder.value(Op::Compare(Condition::Ne), &[total, zero], Type::I8);
            return builder.value(Op::Select, &[has_held, replacement, self.start], self.ty);
        }
        if lane != self.ty {
            let conversion = if lane.bytes() < self.ty.bytes() { Conversion::ZeroExtend } else { Conversion::Truncate };
            total = builder.value(Op::Convert(conversion), &[total], self.ty);
        }
        match self.op() {
            VectorOp::Binary(op) => builder.value(Op::Binary(op), &[self.start, total], self.ty),
            _ => total,
        }
    }
}

/// How many choices deep a count or a flag is followed.
const MAX_DEPTH: u32 = 5;

fn identity(op: VectorOp, ty: Type) -> u64 {
    match op {
        VectorOp::Binary(BinaryOp::Mul) => 1,
        VectorOp::Binary(BinaryOp::And) | VectorOp::Min(Sign::Unsigned) => ty.mask(),
        VectorOp::Min(Sign::Signed) => ty.mask() >> 1,
        VectorOp::Max(Sign::Signed) => ty.mask() ^ ty.mask() >> 1,
        _ => 0,
    }
}

/// Takes expressions apart that combine the carried value, once and by one operation, with what does not depend on it.
struct Chain<'a> {
    graph: &'a mut Graph,
    op: VectorOp,
    identity: Id,
    known: FxHashMap<Id, Id>,
}

impl Chain<'_> {
    /// All that the carried value is combined with.
    fn operand(&mut self, id: Id) -> Option<Id> {
        if let Some(&known) = self.known.get(&id) {
            return Some(known);
        }
        let Node::Apply(op, args) = self.graph.node(id).clone() else { return None };
        let ty = self.graph.ty(id);
        let is_own = op == Op::Vector(self.op) || matches!(op, Op::Binary(op) if self.op == VectorOp::Binary(op));
        let operand = match args[..] {
            [condition, a, b] if !self.graph.is_carried(condition) => {
                let (a, b) = (self.operand(a)?, self.operand(b)?);
                self.graph.select(condition, a, b)
            }
            [a, b] if is_own && self.graph.is_carried(a) != self.graph.is_carried(b) => {
                let (chain, other) = if self.graph.is_carried(a) { (a, b) } else { (b, a) };
                match self.operand(chain)? {
                    rest if rest == self.identity => other,
                    rest => self.graph.apply(op, &[rest, other], ty),
                }
            }
            [a, b] if self.op == ADD && op == Op::Binary(BinaryOp::Sub) && !self.graph.is_carried(b) => {
                let rest = self.operand(a)?;
                self.graph.apply(op, &[rest, b], ty)
            }
            _ => return None,
        };
        self.known.insert(id, operand);
        Some(operand)
    }
}

fn is_small(graph: &Graph, word: Id) -> bool {
    let (low, high) = graph.bounds(word);
    graph.ty(word) == Type::I32 && high.max(-low) * super::MAX_WIDTH <= i32::MAX.into()
}

/// The `bool` that equals this integer, if it is 0 or 1.
fn as_condition(graph: &mut Graph, id: Id, depth: u32) -> Option<Id> {
    match graph.node(id).clone() {
        Node::Constant(bits @ (0 | 1)) => Some(graph.truth(bits == 1)),
        Node::Apply(Op::Convert(Conversion::ZeroExtend), args) if graph.is_boolean(args[0]) => Some(args[0]),
        Node::Apply(Op::Convert(Conversion::SignExtend), args) => as_condition(graph, args[0], depth),
        Node::Apply(Op::Select, args) if depth > 0 => {
            let (a, b) = (as_condition(graph, args[1], depth - 1)?, as_condition(graph, args[2], depth - 1)?);
            Some(graph.select(args[0], a, b))
        }
        _ => None,
    }
}

/// When the node is one and the same invariant, which goes into `found`, if it is otherwise the carried value.
fn replacement(graph: &mut Graph, carried: Id, id: Id, found: &mut Option<Id>, depth: u32) -> Option<Id> {
    match graph.node(id).clone() {
        _ if id == carried => Some(graph.truth(false)),
        _ if graph.is_invariant(id) && *found.get_or_insert(id) == id => Some(graph.truth(true)),
        Node::Apply(Op::Select, args) if depth > 0 && !graph.is_carried(args[0]) => {
            let a = replacement(graph, carried, args[1], found, depth - 1)?;
            let b = replacement(graph, carried, args[2], found, depth - 1)?;
            Some(graph.select(args[0], a, b))
        }
        _ => None,
    }
}
