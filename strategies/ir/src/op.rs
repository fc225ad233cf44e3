//! The operations. Each comment gives the arguments in brackets, and then the results.
//!
//! An object is a header word, which holds its descriptor's address, and then its contents. An array or `str` has
//! its length at offset 8 and its elements from 16. Wherever a value lies, its references come before its numbers.
//! Only `New`, `NewArray`, `Box`, the calls and the runtime functions that return a `Ref` can collect.

use std::sync::Arc;

use crate::{DataId, FuncId, Slot, Symbol, Type, VectorOp};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[] -> x`: the bits at the result's width, zero-extended. The only constant `Ref` is null.
    Const(u64),
    /// `[] -> address`: an `I64`, or a `Ref` if the data is a constant object.
    Address(Symbol),
    /// `[] -> address`.
    SlotAddress(Slot),
    /// `[x] -> y`.
    Unary(UnaryOp),
    /// `[x, y] -> z`, all of one type, except that a shift count is any integer and is masked to the width.
    Binary(BinaryOp),
    /// `[x, y] -> bool`.
    Compare(Condition),
    /// `[x] -> y`, to the result's type.
    Convert(Conversion),
    /// `[bool, then, otherwise] -> x`.
    Select,
    /// `[x] -> x`, of which nothing is known. It is never removed, and what `x` refers to escapes.
    Opaque,
    Vector(VectorOp),

    /// `[base] -> x` or `[base, index] -> x`. The base is a `Ref` or an address.
    Load(Access),
    /// `[x, base]` or `[x, base, index]`, with the write barrier where a `Ref` goes into a `Ref`.
    Store(Access),
    /// As `Store`, into an object made by `New` with nothing between that can collect, so without a barrier.
    Init(Access),
    /// `[to, to_offset, from, from_offset, size, refs]`: copies `size` bytes, of which the first `refs` words are
    /// references, with the write barrier if `to` is a `Ref`. The two ranges are the same or do not overlap.
    Copy {
        to: Region,
        from: Region,
    },
    /// `[address, size]`: clears memory in [`Region::Stack`].
    Zero,
    /// `[index, length]`: panics with `index out of bounds` unless `index < length`, unsigned.
    BoundsCheck,
    /// `[reference]`: only from here on is it an object of the kind that reads through it expect. It does nothing, and
    /// does not keep the reference alive. See [`Safety`](crate::Safety).
    Guard,
    /// `[]`: the same of every reference, for when those in question lie in memory.
    GuardAll,

    /// `[descriptor, size] -> object`. The size counts the header and is a multiple of 8, at least 16. Only the
    /// header is written; `Init` and `Copy` write the rest. `boxed` is for the counts alone.
    New {
        boxed: bool,
    },
    /// `[descriptor, length, element] -> array`; panics if the length is negative.
    NewArray(Fill),
    /// `[scalars...] -> box`. A box is immutable and has no identity.
    Box(Arc<BoxLayout>),
    /// `[box] -> scalars...`, unchecked.
    Unbox(Arc<BoxLayout>),
    /// `[word] -> descriptor`: an object's header, or for an [`Immediate`] the word of this table that bits 1 to 3 of its
    /// tag name.
    TaggedHeader(DataId),
    /// `[object]`: panics with `failed cast` unless the header fits.
    Cast(CastTarget),

    /// `[] -> mark`: the top of the side stack, which holds values whose size is known only at run time.
    SideMark,
    /// `[size, refs] -> address`: like a [`Slot`], on the side stack. Eight bytes past its end can be read.
    SidePush,
    /// `[mark]`: frees what was pushed since the mark.
    SideRelease,
    /// `[pattern, arguments...] -> address`: the metadata or method table that the runtime builds from a pattern.
    /// Pure: the same arguments give the same result.
    Instantiate,
    /// `[data] -> address`: reads the [`Word::Lazy`](crate::Word::Lazy) at this offset, filling it first if need be. Pure.
    LazyLoad(u32),

    /// `[arguments...] -> results...`.
    Call(FuncId),
    /// `[code, arguments...] -> results...`.
    CallIndirect,
    Runtime(RuntimeCall),
}

/// Reaches `base + offset + index * scale`; the index is an `I64`, and `scale` is 0 where there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub region: Region,
    pub offset: i32,
    pub scale: u32,
}

/// Two accesses overlap only if their regions [may](Region::may_overlap). One to a `Ref` never overlaps one to a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// Never changes once its object is built: headers, descriptors, a closure's code and captures, text.
    Fixed,
    /// The length of an array or `str`: fixed, and never negative.
    Length,
    /// Fixed too: a dictionary, metadata or a method table. Each read counts as a lookup.
    Evidence,
    /// Slots and the side stack, of this frame or a caller's. A callee keeps no address that it is passed.
    Stack,
    /// One field of a class, one kind of array element or one static. Only a `Store` or `Copy` changes it.
    /// A family has disjoint parts, numbered from 1, for code that can tell them apart. Part 0 is all of them.
    Mutable { family: u32, part: u16 },
}

impl Region {
    /// The region with all that is of its family.
    pub fn whole(self) -> Region {
        match self {
            Region::Mutable { family, .. } => Region::Mutable { family, part: 0 },
            _ => self,
        }
    }

    pub fn may_overlap(self, other: Region) -> bool {
        self == other || self == other.whole() || self.whole() == other
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fill {
    /// The element is one scalar.
    Scalar,
    /// The element is given by its address in [`Region::Stack`]; the descriptor has its size, which may be 0.
    Memory,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoxLayout {
    pub descriptor: DataId,
    /// As for [`Op::New`].
    pub size: u32,
    /// Each scalar's offset from the start of the box.
    pub fields: Vec<(u32, Type)>,
    pub cache: Option<BoxCache>,
    pub immediate: Option<Immediate>,
}

/// How a box's one scalar lies in the reference itself, as `bits << shift | tag`. The tag is odd, which no address is.
/// An `I64` that would lose bits gets a box in the heap all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Immediate {
    pub shift: u8,
    pub tag: u8,
    pub is_signed: bool,
}

impl BoxLayout {
    /// Whether some values need memory.
    pub fn may_allocate(&self) -> bool {
        self.immediate.is_none() || self.fields[0].1 == Type::I64
    }
}

/// Ready-made boxes of 16 bytes each, for the `count` integers from `low`, compared at the integer's own width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoxCache {
    pub table: DataId,
    pub low: i32,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastTarget {
    Descriptor(DataId),
    /// Any object whose descriptor is of the closure kind.
    Closure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Of an integer or a float.
    Neg,
    /// Flips every bit.
    Not,
    Sqrt,
    Abs,
    Floor,
}

/// `Add`, `Sub` and `Mul` take integers, which wrap, or floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    FloatDiv,
    /// The four integer divisions panic with `division by zero`. `MIN / -1` wraps, and `MIN % -1` is 0.
    SignedDiv,
    SignedRem,
    UnsignedDiv,
    UnsignedRem,
    And,
    Or,
    Xor,
    Shl,
    SignedShr,
    UnsignedShr,
}

/// `Eq` and `Ne` take any type. `Lt` and `Le` take signed integers, or floats, where NaN makes them false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Le,
    UnsignedLt,
    UnsignedLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    ZeroExtend,
    SignExtend,
    Truncate,
    /// Between an integer and a float of one width.
    Bitcast,
    SignedToFloat,
    UnsignedToFloat,
    /// These two saturate, and NaN gives 0.
    FloatToSigned,
    FloatToUnsigned,
    FloatToFloat,
}

/// None of these changes memory that the program can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuntimeCall {
    /// `[I64]`.
    PrintSigned,
    /// `[I64]`.
    PrintUnsigned,
    /// `[F64]`.
    PrintFloat,
    /// `[I8]`.
    PrintBool,
    /// `[str]`.
    PrintStr,
    /// `[str, str] -> str`, with the first one's header.
    Concat,
    /// `[str, str] -> bool`.
    StrEqual,
    /// `[descriptor, I64] -> str`.
    SignedToStr,
    /// `[descriptor, I64] -> str`.
    UnsignedToStr,
    /// `[descriptor, F64] -> str`.
    FloatToStr,
    /// `[descriptor, bytes, from, to] -> str`: a copy of a range of a `str` or of an array of bytes. It panics with
    /// `index out of bounds` unless `0 <= from <= to <= length`.
    Slice,
    /// `[table, descriptor, low, count]`: builds the boxes of a [`BoxCache`] in zeroed data, at start-up.
    FillBoxCache,
}

/// Whether a product by this factor is one addition with a shift, such as x86-64's `lea`.
pub fn is_shifted_addition(factor: u64) -> bool {
    matches!(factor, 3 | 5 | 9)
}
