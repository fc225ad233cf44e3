//! Whether some code is pure: its results depend only on its arguments and on the memory that it reads.
//!
//! Pure code may still panic or run for ever, so a call of it is never dropped unless the same call has returned.

use smallvec::SmallVec;

use super::{is_arithmetic, reads_fixed_memory};
use crate::{Access, Op, Region, RuntimeCall};

/// Code that reads more regions than this counts as impure, which keeps the operations cheap.
const MAX_REGIONS: usize = 16;

#[derive(Clone)]
pub enum Purity {
    /// It reads these regions, besides the memory that never changes.
    Pure(SmallVec<[Region; 2]>),
    Impure,
}

impl Purity {
    pub fn new() -> Purity {
        Purity::Pure(SmallVec::new())
    }

    /// Leaves out what the callee of a direct call does. A box has no identity, but any other new object does.
    pub fn add_op(&mut self, op: &Op) {
        match op {
            Op::Load(Access { region: region @ Region::Mutable { .. }, .. }) => self.add_read(*region),
            Op::BoundsCheck | Op::Cast(_) | Op::Box(_) | Op::Call(_) | Op::Runtime(RuntimeCall::StrEqual) => {}
            op if is_arithmetic(op) || op.is_division() || op.is_guard() || reads_fixed_memory(op) => {}
            _ => *self = Purity::Impure,
        }
    }

    pub fn add_all(&mut self, other: &Purity) {
        match other {
            Purity::Pure(regions) => regions.iter().for_each(|&region| self.add_read(region)),
            Purity::Impure => *self = Purity::Impure,
        }
    }

    fn add_read(&mut self, region: Region) {
        match self {
            Purity::Pure(regions) if regions.contains(&region) => {}
            Purity::Pure(regions) if regions.len() < MAX_REGIONS => regions.push(region),
            _ => *self = Purity::Impure,
        }
    }

    /// Whether the same arguments give the same results, where only these regions may change in between.
    pub fn repeats(&self, may_change: impl Fn(Region) -> bool) -> bool {
        matches!(self, Purity::Pure(regions) if !regions.iter().any(|&region| may_change(region)))
    }
}
