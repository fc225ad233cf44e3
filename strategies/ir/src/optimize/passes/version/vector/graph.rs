//! What one iteration computes, as expressions without branches. Equal expressions are one node.

use index_vec::{IndexVec, define_index_type, index_vec};
use smallvec::SmallVec;

use super::narrowing::{ANY_WORD, Bounds};
use crate::optimize::analysis::{Affine, opposite};
use crate::{BinaryOp, Condition, Conversion, Op, Sign, Type, Value, VectorOp};

define_index_type! { pub struct Id = u32; }

/// How far a truncation is moved towards the operands.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, PartialEq)]
pub enum Node {
    Constant(u64),
    Invariant(Value),
    /// An invariant that is known to be a `bool`.
    Flag(Value),
    /// Its low bits, if the type is narrower.
    Counter(Affine),
    /// A parameter of the loop that is no counter.
    Carried(Value),
    /// What one of the streams' places holds when the iteration starts.
    Load(usize),
    /// Arithmetic on scalars, or a minimum or maximum.
    Apply(Op, SmallVec<[Id; 3]>),
}

struct Entry {
    node: Node,
    ty: Type,
    is_boolean: bool,
    is_carried: bool,
    bounds: Bounds,
}

/// A node comes after its operands.
#[derive(Default)]
pub struct Graph(IndexVec<Id, Entry>);

impl Graph {
    pub fn add(&mut self, node: Node, ty: Type) -> Id {
        if let Some(id) = self.0.position(|entry| entry.ty == ty && entry.node == node) {
            return id;
        }
        let is_boolean = match &node {
            Node::Constant(0 | 1) => ty == Type::I8,
            Node::Flag(_) | Node::Apply(Op::Compare(_), _) => true,
            Node::Apply(Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), args) => {
                args.iter().all(|&arg| self.is_boolean(arg))
            }
            _ => false,
        };
        let is_carried = matches!(node, Node::Carried(_)) || node.args().iter().any(|&arg| self.is_carried(arg));
        let bounds = if ty == Type::I32 { self.find_bounds(&node) } else { ANY_WORD };
        self.0.push(Entry { node, ty, is_boolean, is_carried, bounds })
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.0[id].node
    }

    pub fn ty(&self, id: Id) -> Type {
        self.0[id].ty
    }

    /// Whether it is 0 or 1 in every lane, even one whose iteration would not have computed it.
    pub fn is_boolean(&self, id: Id) -> bool {
        self.0[id].is_boolean
    }

    /// Whether it depends on an earlier iteration.
    pub fn is_carried(&self, id: Id) -> bool {
        self.0[id].is_carried
    }

    pub fn bounds(&self, id: Id) -> Bounds {
        self.0[id].bounds
    }

    pub fn is_invariant(&self, id: Id) -> bool {
        matches!(self.node(id), Node::Constant(_) | Node::Invariant(_) | Node::Flag(_))
    }

    pub fn constant(&self, id: Id) -> Option<u64> {
        if let Node::Constant(bits) = *self.node(id) { Some(bits) } else { None }
    }

    pub fn truth(&mut self, truth: bool) -> Id {
        self.add(Node::Constant(truth.into()), Type::I8)
    }

    /// The bytes of the narrowest number that these need in each lane. A `bool` is a mask, which has any width.
    pub fn narrowest(&self, roots: impl Iterator<Item = Id>) -> Option<u32> {
        let mut is_needed = index_vec![false; self.0.len()];
        roots.for_each(|root| is_needed[root] = true);
        let mut narrowest = None;
        for (id, entry) in self.0.iter_enumerated().rev() {
            if is_needed[id] && !self.is_invariant(id) {
                entry.node.args().iter().for_each(|&arg| is_needed[arg] = true);
                narrowest = narrowest.into_iter().chain((!entry.is_boolean).then(|| entry.ty.bytes())).min();
            }
        }
        narrowest
    }

    pub fn apply(&mut self, op: Op, args: &[Id], ty: Type) -> Id {
        match (&op, args) {
            (Op::Select, &[condition, then, otherwise]) => self.select(condition, then, otherwise),
            (Op::Binary(BinaryOp::Xor), &[x, y]) if self.is_boolean(x) && self.constant(y) == Some(1) => self.not(x),
            (Op::Convert(Conversion::Truncate), &[x]) if self.ty(x) == Type::I64 => {
                let word = self.low_word(x, MAX_DEPTH);
                if ty == Type::I32 { word } else { self.plain(op, &[word], ty) }
            }
            (Op::Convert(Conversion::SignedToFloat), &[x]) => match *self.node(x) {
                Node::Apply(Op::Convert(Conversion::SignExtend), ref inner) => self.plain(op, &inner.clone(), ty),
                Node::Apply(Op::Convert(Conversion::ZeroExtend), ref inner) if self.ty(inner[0]) == Type::I8 => {
                    self.plain(Op::Convert(Conversion::UnsignedToFloat), &inner.clone(), ty)
                }
                _ => self.plain(op, args, ty),
            },
            _ => self.narrowed(&op, args, ty).unwrap_or_else(|| self.plain(op, args, ty)),
        }
    }

    /// Without any rewriting.
    pub fn plain(&mut self, op: Op, args: &[Id], ty: Type) -> Id {
        self.add(Node::Apply(op, args.into()), ty)
    }

    pub fn not(&mut self, condition: Id) -> Id {
        match self.node(condition).clone() {
            // NaN leaves an ordering of floats without an opposite.
            Node::Apply(Op::Compare(test), args)
                if self.ty(args[0]).is_integer() || matches!(test, Condition::Eq | Condition::Ne) =>
            {
                self.plain(Op::Compare(opposite(test)), &[args[1], args[0]], Type::I8)
            }
            _ => {
                let one = self.truth(true);
                self.plain(Op::Binary(BinaryOp::Xor), &[condition, one], Type::I8)
            }
        }
    }

    pub fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        let condition = match *self.node(condition) {
            Node::Constant(bits) => return if bits != 0 { then } else { otherwise },
            Node::Invariant(value) => self.add(Node::Flag(value), Type::I8),
            _ => condition,
        };
        if then == otherwise {
            return then;
        }
        if self.is_boolean(then) && self.is_boolean(otherwise) {
            return self.logic(condition, then, otherwise);
        }
        if let Some(narrow) = self.narrowed_select(condition, then, otherwise) {
            return narrow;
        }
        match self.node(condition) {
            Node::Apply(Op::Compare(Condition::Ne | Condition::Le | Condition::UnsignedLe), args)
                if self.ty(args[0]).is_integer() =>
            {
                let cheaper = self.not(condition);
                self.select(cheaper, otherwise, then)
            }
            _ => self
                .extreme(condition, then, otherwise)
                .unwrap_or_else(|| self.plain(Op::Select, &[condition, then, otherwise], self.ty(then))),
        }
    }

    fn logic(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        let (and, or) = (Op::Binary(BinaryOp::And), Op::Binary(BinaryOp::Or));
        match (self.constant(then), self.constant(otherwise)) {
            (Some(1), Some(0)) => condition,
            (Some(0), Some(1)) => self.not(condition),
            (_, Some(0)) => self.plain(and, &[condition, then], Type::I8),
            (Some(1), _) => self.plain(or, &[condition, otherwise], Type::I8),
            (None, None) => {
                let never = self.truth(false);
                let args = [self.logic(condition, then, never), self.logic(condition, never, otherwise)];
                self.plain(or, &args, Type::I8)
            }
            _ => {
                let negated = self.not(condition);
                self.logic(negated, otherwise, then)
            }
        }
    }

    /// The choice as a minimum or a maximum of integers, if it is one.
    fn extreme(&mut self, condition: Id, then: Id, otherwise: Id) -> Option<Id> {
        let (sign, less, more) = match self.node(condition) {
            Node::Apply(Op::Compare(Condition::Lt), args) => (Sign::Signed, args[0], args[1]),
            Node::Apply(Op::Compare(Condition::UnsignedLt), args) => (Sign::Unsigned, args[0], args[1]),
            _ => return None,
        };
        let (min, max) = (Op::Vector(VectorOp::Min(sign)), Op::Vector(VectorOp::Max(sign)));
        let ty = Some(self.ty(less)).filter(|ty| ty.is_integer())?;
        let number = |id| {
            self.constant(id).map(|bits| if sign == Sign::Signed { ty.signed(bits).into() } else { i128::from(bits) })
        };
        // The other bound, if `otherwise` holds `x` to a constant one.
        let bound = |op: &Op, x| match self.node(otherwise) {
            Node::Apply(inner, args) if inner == op => number(args[1 - args.iter().position(|&arg| arg == x)?]),
            _ => None,
        };
        let is_ordered = |low: Option<i128>, high: Option<i128>| low.zip(high).is_some_and(|(low, high)| low <= high);
        let op = if then == less && (otherwise == more || is_ordered(bound(&max, more), number(less))) {
            min
        } else if then == more && (otherwise == less || is_ordered(number(more), bound(&min, less))) {
            max
        } else {
            return None;
        };
        Some(self.plain(op, &[then, otherwise], ty))
    }
}

impl Node {
    pub fn args(&self) -> &[Id] {
        if let Node::Apply(_, args) = self { args } else { &[] }
    }
}
