//! Computes in 32 bits what a program computes in 64, where that gives the same result. It takes half as many vectors, and
//! the processors multiply only such lanes well. Gen's integers have 64 bits unless a program says otherwise.

use super::graph::{Graph, Id, Node};
use crate::{BinaryOp, Conversion, Op, Sign, Type, UnaryOp, VectorOp};

/// The least and the greatest value of an `I32`.
pub type Bounds = (i64, i64);

pub const ANY_WORD: Bounds = (i32::MIN as i64, i32::MAX as i64);
const EXTEND: Op = Op::Convert(Conversion::SignExtend);

impl Graph {
    /// The same operation on `I32`s, if its operands are extended ones and its result fits too.
    pub fn narrowed(&mut self, op: &Op, args: &[Id], ty: Type) -> Option<Id> {
        let words = self.words(args)?;
        if let Op::Compare(_) = op {
            return Some(self.plain(op.clone(), &words, ty));
        }
        self.exact_bounds(op, &words).filter(|_| ty == Type::I64)?;
        let word = self.plain(op.clone(), &words, Type::I32);
        Some(self.plain(EXTEND, &[word], ty))
    }

    pub fn narrowed_select(&mut self, condition: Id, then: Id, otherwise: Id) -> Option<Id> {
        let words = self.words(&[then, otherwise])?;
        let word = self.select(condition, words[0], words[1]);
        Some(self.plain(EXTEND, &[word], Type::I64))
    }

    /// The `I32`s that these are extensions of.
    fn words(&mut self, args: &[Id]) -> Option<Vec<Id>> {
        let are_narrow =
            args.iter().all(|&arg| self.is_extended(arg)) && !args.iter().all(|&arg| self.is_invariant(arg));
        are_narrow.then(|| args.iter().map(|&arg| self.low_word(arg, 0)).collect())
    }

    /// Whether it is an `I64` whose low half says it all.
    fn is_extended(&self, id: Id) -> bool {
        let fits = match self.node(id) {
            Node::Constant(bits) => i32::try_from(*bits as i64).is_ok(),
            Node::Apply(Op::Convert(Conversion::ZeroExtend), args) => self.ty(args[0]) == Type::I8,
            Node::Apply(op, _) => *op == EXTEND,
            _ => false,
        };
        fits && self.ty(id) == Type::I64
    }

    /// Of a new node that is an `I32`.
    pub fn find_bounds(&self, node: &Node) -> Bounds {
        match node {
            Node::Constant(bits) => (Type::I32.signed(*bits), Type::I32.signed(*bits)),
            Node::Apply(Op::Convert(Conversion::ZeroExtend), _) => (0, u8::MAX.into()),
            Node::Apply(op, args) => self.exact_bounds(op, args).unwrap_or(ANY_WORD),
            _ => ANY_WORD,
        }
    }

    /// The bounds of an operation on `I32`s, if it gives just what it would give on their extensions.
    fn exact_bounds(&self, op: &Op, args: &[Id]) -> Option<Bounds> {
        use BinaryOp::*;
        let last = *args.last()?;
        let (a, b) = (self.bounds(args[args.len().saturating_sub(2)]), self.bounds(last));
        let constant = self.constant(last).map(|bits| self.ty(last).signed(bits));
        let (count, divisor) =
            (constant.filter(|count| (0..31).contains(count)), constant.filter(|&divisor| divisor > 0));
        let (low, high) = match op {
            Op::Select => (a.0.min(b.0), a.1.max(b.1)),
            Op::Vector(VectorOp::Min(Sign::Signed)) => (a.0.min(b.0), a.1.min(b.1)),
            Op::Vector(VectorOp::Max(Sign::Signed)) => (a.0.max(b.0), a.1.max(b.1)),
            Op::Unary(UnaryOp::Neg) => (-a.1, -a.0),
            Op::Binary(Add) => (a.0 + b.0, a.1 + b.1),
            Op::Binary(Sub) => (a.0 - b.1, a.1 - b.0),
            Op::Binary(Mul) => {
                let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
                (corners.into_iter().min()?, corners.into_iter().max()?)
            }
            Op::Binary(And) if b.0 >= 0 => (0, b.1),
            Op::Binary(Or | Xor) if a.0 >= 0 && b.0 >= 0 => {
                (0, ((a.1 | b.1) as u64 + 1).next_power_of_two() as i64 - 1)
            }
            Op::Binary(Shl) => (a.0 << count?, a.1 << count?),
            Op::Binary(UnsignedShr | UnsignedDiv | UnsignedRem) if a.0 < 0 => return None,
            Op::Binary(SignedShr | UnsignedShr) => (a.0 >> count?, a.1 >> count?),
            Op::Binary(SignedDiv | UnsignedDiv) => (a.0 / divisor?, a.1 / divisor?),
            Op::Binary(SignedRem | UnsignedRem) => (if a.0 < 0 { -divisor? } else { 0 }, divisor? - 1),
            _ => return None,
        };
        (ANY_WORD.0 <= low && high <= ANY_WORD.1).then_some((low, high))
    }

    /// The low half of an `I64`. The upper halves of the operands of some operations do not matter for it.
    pub fn low_word(&mut self, x: Id, depth: u32) -> Id {
        use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
        match self.node(x).clone() {
            Node::Constant(bits) => self.add(Node::Constant(bits & Type::I32.mask()), Type::I32),
            Node::Counter(counter) => self.add(Node::Counter(counter), Type::I32),
            Node::Apply(op @ Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend), args) => {
                if self.ty(args[0]) == Type::I32 { args[0] } else { self.plain(op, &args, Type::I32) }
            }
            Node::Apply(op @ Op::Binary(Add | Sub | Mul | And | Or | Xor), args) if depth > 0 => {
                let args = [args[0], args[1]].map(|arg| self.low_word(arg, depth - 1));
                self.plain(op, &args, Type::I32)
            }
            _ => self.plain(Op::Convert(Conversion::Truncate), &[x], Type::I32),
        }
    }
}
