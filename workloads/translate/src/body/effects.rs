//! What evaluating something may do, and so whether two evaluations may change places.

use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    pub const NONE: Effects = Effects(0);
    pub const READS_LOCAL: Effects = Effects(1);
    pub const WRITES_LOCAL: Effects = Effects(1 << 1);
    pub const READS_MEMORY: Effects = Effects(1 << 2);
    /// Writes memory, prints, panics, jumps or never ends.
    pub const ACTS: Effects = Effects(1 << 3);
    /// Two checks of one kind may change places, since their panics read the same.
    pub const CHECKS_INDEX: Effects = Effects(1 << 4);
    pub const CHECKS_DIVISOR: Effects = Effects(1 << 5);
    /// Leaves the enclosing loop.
    pub const BREAKS: Effects = Effects(1 << 6);

    pub fn has(self, any: Effects) -> bool {
        self.0 & any.0 != 0
    }

    pub fn without(self, other: Effects) -> Effects {
        Effects(self.0 & !other.0)
    }

    /// Whether it matters that the evaluation happens, even if its value is not used.
    pub fn is_observable(self) -> bool {
        self.has(Self::ACTS | Self::CHECKS_INDEX | Self::CHECKS_DIVISOR)
    }

    pub fn conflicts_with(self, other: Effects) -> bool {
        self.disturbs(other) || other.disturbs(self)
    }

    fn disturbs(self, other: Effects) -> bool {
        self.has(Self::ACTS) && (other.is_observable() || other.has(Self::READS_MEMORY))
            || self.has(Self::WRITES_LOCAL) && other.has(Self::READS_LOCAL | Self::WRITES_LOCAL)
            || self.has(Self::CHECKS_INDEX) && other.has(Self::CHECKS_DIVISOR)
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        self.0 |= other.0;
    }
}
