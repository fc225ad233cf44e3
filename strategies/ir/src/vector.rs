//! Operations on vectors of 128 bits. Each comment gives the arguments in brackets, and then the result.
//!
//! A vector is read and written by a plain `Load` or `Store`, with its first lane at the lowest address. It is never a
//! parameter or a result of a function. A **mask** is a vector of integers in which each lane is all ones or all zeros.

use crate::{BinaryOp, Condition, Type, UnaryOp};

pub const VECTOR_BYTES: u32 = 16;
/// A loop whose checks are made before it has fewer iterations, so that neither an index nor a count in a lane can wrap.
pub const MAX_SPAN: i64 = i32::MAX as i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// `[x] -> vector`, with `x` in every lane.
    Splat,
    /// `[x...] -> vector`, of one scalar for each lane.
    Build,
    /// `[vector] -> x`.
    Lane(u8),
    /// `[a, b] -> vector`: each byte is the one at this position among the 32 of `a` and `b`.
    Shuffle([u8; 16]),
    /// `[a] -> vector`: the same bits as another type.
    Reinterpret,

    /// `[a] -> vector`, lane by lane.
    Unary(UnaryOp),
    /// `[a, b] -> vector`, lane by lane. A shift count is one scalar. Integers are not divided, nor bytes multiplied.
    Binary(BinaryOp),
    /// `[a, b] -> vector`, of integers.
    Min(Sign),
    Max(Sign),
    /// `[a, b] -> vector`: the upper halves of the products of two `I32X4`.
    MulHigh(Sign),
    /// `[a, b] -> mask`.
    Compare(Condition),
    /// `[mask, then, otherwise] -> vector`.
    Select,
    /// `[mask] -> bool`: whether any lane is set.
    Any,

    /// `[a] -> vector`: the first half of the lanes, as integers of twice the width.
    WidenLow(Sign),
    /// The same of the second half.
    WidenHigh(Sign),
    /// `[a, b] -> vector`: the signed lanes of both at half the width, saturated to the range that the sign names.
    Narrow(Sign),
    /// `[I8X16] -> I32X4`: the sums of each four unsigned bytes.
    SumBytes,
    /// `[a] -> vector`: from signed integers to floats or back, or between floats, as a scalar is converted.
    /// Where one of the two has fewer lanes, only the first are read, or the rest are 0.
    Convert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Type {
    pub fn is_vector(self) -> bool {
        self.bytes() == VECTOR_BYTES
    }

    /// The vector of this number.
    pub fn vector(self) -> Option<Type> {
        match self {
            Type::I8 => Some(Type::I8X16),
            Type::I32 => Some(Type::I32X4),
            Type::I64 => Some(Type::I64X2),
            Type::F32 => Some(Type::F32X4),
            Type::F64 => Some(Type::F64X2),
            _ => None,
        }
    }

    /// The scalar that this vector holds. There is none of 16 bits.
    pub fn lane(self) -> Option<Type> {
        [Type::I8, Type::I32, Type::I64, Type::F32, Type::F64].into_iter().find(|lane| lane.vector() == Some(self))
    }

    /// Of a vector.
    pub fn lane_bytes(self) -> u32 {
        self.lane().map_or(2, Type::bytes)
    }

    /// Of a vector.
    pub fn lanes(self) -> u32 {
        VECTOR_BYTES / self.lane_bytes()
    }

    pub fn has_float_lanes(self) -> bool {
        matches!(self, Type::F32X4 | Type::F64X2)
    }

    /// The vector of integers of 1, 2, 4 or 8 bytes.
    pub fn integer_vector(lane_bytes: u32) -> Type {
        [Type::I8X16, Type::I16X8, Type::I32X4, Type::I64X2][lane_bytes.ilog2() as usize]
    }
}
