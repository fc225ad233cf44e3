//! What a read of memory depends on, and so how far up it may move.
//!
//! A read is safe where the lowering put it. It can rely on three things above it:
//!
//! - **tests**: the branches and switches that lead to it, and the divisions, which test their divisors;
//! - **checks**: a `BoundsCheck` protects the elements at its index. No pass concludes from one that another check or
//!   a test is needless, unless it is the very same check;
//! - **guards**: where a test decides what kind of object a reference leads to, as an enum's tag does, a `Guard`
//!   follows. It stays when the test is folded, so the read need not know which test it really depends on.
//!
//! Each read says by its [`Safety`] which of these it needs. A pass that gives a read other memory to read sets that
//! anew, and one that finds a reference in a guarded object without reading it guards that reference in turn.
//! [`verify_motion`](crate::verify_motion) holds every pass to what the reads say.

use crate::{BinaryOp, Inst, Op, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Safety {
    /// Depends on every test and check above it.
    #[default]
    InPlace,
    /// An element of an array: depends on the tests above it, and on the checks of its index.
    Element,
    /// The same, once this constant index has become part of the offset.
    ElementAt(u32),
    /// Something that every object of its kind has: safe anywhere below the guards of its base, unless that is null.
    Field,
}

impl Op {
    /// Whether the operation follows a reference or an address, so that its [`Safety`] matters.
    pub fn is_read(&self) -> bool {
        matches!(self, Op::Load(_) | Op::Unbox(_) | Op::Cast(_) | Op::TaggedHeader(_) | Op::LazyLoad(_))
    }

    /// Whether it is a division of integers, which panics if the divisor is zero.
    pub fn is_division(&self) -> bool {
        use BinaryOp::{SignedDiv, SignedRem, UnsignedDiv, UnsignedRem};
        matches!(self, Op::Binary(SignedDiv | SignedRem | UnsignedDiv | UnsignedRem))
    }

    pub fn is_guard(&self) -> bool {
        matches!(self, Op::Guard | Op::GuardAll)
    }
}

impl Inst {
    pub fn guard(reference: Value) -> Inst {
        Inst::new(Op::Guard, &[reference], &[])
    }

    /// Whether this is a guard of `base`.
    pub fn guards(&self, base: Value) -> bool {
        self.op == Op::GuardAll || self.op == Op::Guard && self.args[0] == base
    }

    /// Whether this read depends on a bounds check of `index`, whose value is `constant` if it is one.
    pub fn needs_check_of(&self, index: Value, constant: Option<u64>) -> bool {
        match self.safety {
            Safety::InPlace => true,
            Safety::Element => self.args.get(1).is_none_or(|&own| own == index),
            Safety::ElementAt(own) => constant == Some(own.into()),
            Safety::Field => false,
        }
    }
}
