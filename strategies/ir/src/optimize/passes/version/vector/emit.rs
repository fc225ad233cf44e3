//! Makes the vector code for nodes of the graph, on demand.
//!
//! It works on a **bundle** of nodes of one type, whose values take turns within each iteration, as the fields of an
//! array's elements do. So a struct whose fields are all treated alike is never taken apart. Most bundles have one node.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::super::fast_loop::FastLoop;
use super::Body;
use super::graph::{Id, Node};
use crate::optimize::analysis::Affine;
use crate::{BinaryOp, Block, Conversion, Op, Type, UnaryOp, VECTOR_BYTES, Value, Values, VectorOp};

pub type Bundle = SmallVec<[Id; 4]>;
/// The vectors that hold a bundle for a group of iterations.
pub type Parts = Vec<Value>;

pub struct Emitter<'a, 'f> {
    pub body: &'a Body,
    pub fast: &'a mut FastLoop<'f>,
    pub block: Block,
    /// About one unit for each machine instruction in the loop.
    pub cost: u32,
    /// How far into the step the present group of iterations starts.
    pub first: i64,
    values: FxHashMap<Bundle, Parts>,
    pub masks: FxHashMap<Bundle, Parts>,
    /// The windows of each stream, as they lie in memory.
    pub loaded: FxHashMap<usize, Parts>,
    emitted: FxHashMap<(VectorOp, Values, Type), Value>,
    constants: FxHashMap<(u64, Type), Value>,
    /// What is computed before the loop.
    invariants: FxHashSet<Value>,
}

impl<'a, 'f> Emitter<'a, 'f> {
    pub fn new(body: &'a Body, fast: &'a mut FastLoop<'f>, block: Block) -> Self {
        let (values, masks, loaded, emitted, constants, invariants) = Default::default();
        Emitter { body, fast, block, cost: 0, first: 0, values, masks, loaded, emitted, constants, invariants }
    }

    pub fn start_group(&mut self, first: i64) {
        self.first = first;
        (self.values, self.masks, self.loaded) = Default::default();
    }

    pub fn ty(&self, value: Value) -> Type {
        self.fast.entry.function.values[value]
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.invariants.contains(&value)
    }

    /// Marks a value that is defined before the loop.
    pub fn outside(&mut self, value: Value) -> Value {
        self.invariants.insert(value);
        value
    }

    /// An operation on invariants goes before the loop.
    pub fn emit(&mut self, op: VectorOp, args: &[Value], ty: Type) -> Value {
        let key = (op, Values::from_slice(args), ty);
        if let Some(&known) = self.emitted.get(&key) {
            return known;
        }
        let result = if args.iter().all(|&arg| self.is_invariant(arg)) {
            let result = self.fast.entry.builder().value(Op::Vector(op), args, ty);
            self.outside(result)
        } else {
            self.cost += cost(op, args, self.ty(args[0]), ty);
            self.fast.builder(self.block).value(Op::Vector(op), args, ty)
        };
        self.emitted.insert(key, result);
        result
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(VectorOp::Binary(op), &[a, b], self.ty(a))
    }

    pub fn fold(&mut self, op: VectorOp, parts: impl Iterator<Item = Value>) -> Value {
        parts.reduce(|a, b| self.emit(op, &[a, b], self.ty(a))).expect("there is a part")
    }

    pub fn reinterpret(&mut self, a: Value, ty: Type) -> Value {
        if self.ty(a) == ty { a } else { self.emit(VectorOp::Reinterpret, &[a], ty) }
    }

    pub fn constant(&mut self, bits: u64, ty: Type) -> Value {
        let constant =
            *self.constants.entry((bits, ty)).or_insert_with(|| self.fast.entry.builder().constant(bits, ty));
        self.outside(constant)
    }

    /// A vector with these bits in every lane.
    pub fn splat(&mut self, bits: u64, ty: Type) -> Value {
        let x = self.constant(bits, ty.lane().expect("the lanes are scalars"));
        self.emit(VectorOp::Splat, &[x], ty)
    }

    /// The value of an invariant node.
    pub fn scalar(&mut self, id: Id) -> Option<Value> {
        match *self.body.graph.node(id) {
            Node::Constant(bits) => Some(self.constant(bits, self.body.graph.ty(id))),
            Node::Invariant(value) | Node::Flag(value) => Some(self.outside(self.fast.entry.invariants.get(value))),
            _ => None,
        }
    }

    /// The vectors that hold these scalars, in order.
    pub fn pack(&mut self, scalars: &[Value]) -> Parts {
        let ty = self.ty(scalars[0]).vector().expect("they are numbers");
        let build = |lanes: &[Value]| match lanes.iter().all_equal() {
            true => self.emit(VectorOp::Splat, &lanes[..1], ty),
            false => self.emit(VectorOp::Build, lanes, ty),
        };
        scalars.chunks(ty.lanes() as usize).map(build).collect()
    }

    /// How far into the step the iteration of each lane is.
    pub fn iterations(&self) -> Vec<i64> {
        let group = self.first..self.first + self.body.lanes;
        if self.body.streams.is_descending() { group.rev().collect() } else { group.collect() }
    }

    pub fn values(&mut self, bundle: &[Id]) -> Option<Parts> {
        if let Some(known) = self.values.get(bundle) {
            return Some(known.clone());
        }
        let parts = self.compute(bundle)?;
        self.values.insert(bundle.into(), parts.clone());
        Some(parts)
    }

    fn compute(&mut self, bundle: &[Id]) -> Option<Parts> {
        let (graph, lanes) = (&self.body.graph, self.body.lanes as usize);
        let ty = graph.ty(bundle[0]);
        if lanes as u32 * ty.bytes() < VECTOR_BYTES {
            return None;
        }
        if let Some(scalars) = bundle.iter().map(|&id| self.scalar(id)).collect::<Option<Vec<_>>>() {
            return Some(self.pack(&scalars.repeat(lanes)));
        }
        if bundle.iter().all(|&id| graph.is_boolean(id)) {
            return self.zero_or_one(bundle, ty);
        }
        if let Some(parts) = self.load_fields(bundle) {
            return Some(parts);
        }
        if let Some((op, operands)) = self.alike(bundle) {
            return self.apply(op, &operands, ty);
        }
        match (bundle, graph.node(bundle[0])) {
            ([_], Node::Counter(counter)) => self.counter(counter, ty),
            ([_], Node::Load(place)) => Some(self.gather(*place)),
            ([_], _) => None,
            _ => {
                let each: Vec<Parts> = bundle.iter().map(|&id| self.values(&[id])).collect::<Option<_>>()?;
                Some(self.interleave(&each))
            }
        }
    }

    /// The operation that all the nodes apply, and the bundle of each of its operands.
    pub fn alike(&self, bundle: &[Id]) -> Option<(&'a Op, Vec<Bundle>)> {
        let graph = &self.body.graph;
        let Node::Apply(op, first) = graph.node(bundle[0]) else { return None };
        if !bundle.iter().all(|&id| matches!(graph.node(id), Node::Apply(other, _) if other == op)) {
            return None;
        }
        let operand = |index: usize| bundle.iter().map(|&id| graph.node(id).args()[index]).collect::<Bundle>();
        let operands: Vec<Bundle> = (0..first.len()).map(operand).collect();
        let takes_scalar =
            op.is_division() || matches!(op, Op::Binary(BinaryOp::Shl | BinaryOp::SignedShr | BinaryOp::UnsignedShr));
        let have_one_type = operands.iter().all(|operand| operand.iter().map(|&id| graph.ty(id)).all_equal());
        (have_one_type && (!takes_scalar || operands[1].iter().all_equal())).then_some((op, operands))
    }

    fn counter(&mut self, counter: &Affine, ty: Type) -> Option<Parts> {
        let step = counter.step.as_number()?;
        let (mut cursor, constant) = self.fast.position(self.block, counter, 0);
        if ty != Type::I64 {
            cursor = self.fast.builder(self.block).value(Op::Convert(Conversion::Truncate), &[cursor], ty);
        }
        let start = self.emit(VectorOp::Splat, &[cursor], ty.vector()?);
        let offsets =
            self.iterations().into_iter().map(|iteration| constant.wrapping_add(step.wrapping_mul(iteration)));
        let offsets: Vec<Value> = offsets.map(|offset| self.constant(offset as u64, ty)).collect();
        Some(self.pack(&offsets).into_iter().map(|part| self.binary(BinaryOp::Add, start, part)).collect())
    }
}

/// What x86-64 takes, which is the poorer of the processors. Divisions count as they do in the scalar code.
fn cost(op: VectorOp, args: &[Value], from: Type, to: Type) -> u32 {
    match (op, from, to) {
        (VectorOp::Reinterpret, ..) => 0,
        (VectorOp::Binary(BinaryOp::FloatDiv) | VectorOp::Unary(UnaryOp::Sqrt), ..) => 8,
        (VectorOp::Binary(BinaryOp::Mul), Type::I64X2, _) | (VectorOp::MulHigh(_), ..) => 7,
        (VectorOp::Convert, Type::I64X2, _) | (VectorOp::Convert, _, Type::I32X4) => 5,
        (VectorOp::Binary(BinaryOp::SignedShr), Type::I64X2 | Type::I8X16, _) => 4,
        (VectorOp::Min(_) | VectorOp::Max(_), Type::I64X2, _) => 2,
        (VectorOp::Shuffle(_), Type::I8X16, _) if args[0] != args[1] => 3,
        (VectorOp::Build, ..) => 2 * args.len() as u32,
        (VectorOp::Splat | VectorOp::WidenHigh(_) | VectorOp::SumBytes | VectorOp::Any | VectorOp::Lane(_), ..) => 2,
        _ => 1,
    }
}
