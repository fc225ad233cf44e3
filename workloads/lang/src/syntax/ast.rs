//! The syntax tree of one unit.

use std::num::NonZeroU32;

use index_vec::{Idx, IndexVec};
use thin_vec::ThinVec;

use super::Extent;
use crate::tree::{AdtKind, BinaryOp, DirectiveKind, Inline, UnaryOp};
use crate::types::Prim;

/// Counts from 1, so that an optional one takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(NonZeroU32);

impl Idx for NodeId {
    fn from_usize(index: usize) -> Self {
        NodeId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Default)]
pub struct Unit {
    pub uses: Vec<Extent>,
    pub adts: Vec<Adt>,
    pub traits: Vec<Trait>,
    pub impls: Vec<Impl>,
    pub functions: Vec<Function>,
    pub specializations: Vec<Function>,
    pub consts: Vec<Global>,
    pub statics: Vec<Global>,
    pub directives: Vec<Directive>,
    /// The expressions of all bodies, in a list so that dropping a deep one needs no recursion.
    pub nodes: IndexVec<NodeId, Node>,
    /// Whether a syntax error made the parser skip an item.
    pub lacks_items: bool,
}

pub struct Adt {
    pub kind: AdtKind,
    pub name: Extent,
    pub params: ThinVec<Extent>,
    /// A struct or class has one, of its own name.
    pub variants: ThinVec<Variant>,
}

pub struct Variant {
    pub name: Extent,
    pub has_parentheses: bool,
    /// The fields of an enum's variant have no names.
    pub fields: ThinVec<(Option<Extent>, Type)>,
}

pub struct Trait {
    pub name: Extent,
    pub params: ThinVec<Extent>,
    pub methods: Vec<Function>,
}

pub struct Impl {
    /// From `impl` to the type.
    pub header: Extent,
    pub generics: ThinVec<TypeParam>,
    pub of_trait: Option<Segment>,
    pub self_ty: Type,
    pub functions: Vec<Function>,
    pub statics: Vec<Global>,
}

pub struct TypeParam {
    pub name: Extent,
    pub bounds: Vec<Segment>,
}

pub struct Function {
    pub at: Extent,
    /// It has type arguments only in a `specialize` item.
    pub name: Segment,
    pub inline: Inline,
    pub bench: Option<Bench>,
    pub generics: ThinVec<TypeParam>,
    pub has_self: bool,
    pub params: ThinVec<Binding>,
    pub result: Option<Type>,
    /// Absent also where it has a syntax error.
    pub body: Option<NodeId>,
}

pub struct Bench {
    pub at: Extent,
    pub n: Literal,
    pub expect: Option<Literal>,
}

/// A parameter, or the left side of a `let`. Its name may be `_` or `self`.
pub struct Binding {
    pub name: Extent,
    pub mutable: bool,
    pub ty: Option<Type>,
}

/// A `const` or `static`.
pub struct Global {
    pub name: Extent,
    pub ty: Type,
    pub value: Literal,
}

pub struct Directive {
    pub at: Extent,
    pub kind: DirectiveKind,
    pub path: Path,
    /// The `Trait` of `<Type as Trait>::method`.
    pub of_trait: Option<Segment>,
}

pub struct Type {
    pub at: Extent,
    pub kind: TypeKind,
}

pub enum TypeKind {
    Named(Segment),
    Unit,
    PrimArray(Box<Type>),
    Fn(ThinVec<Type>, Option<Box<Type>>),
    /// `_`.
    Inferred,
}

/// A name, with the type arguments that are written after it.
pub struct Segment {
    pub name: Extent,
    pub args: ThinVec<Type>,
}

impl Segment {
    pub fn plain(name: Extent) -> Segment {
        Segment { name, args: ThinVec::new() }
    }
}

/// `last` or `owner::last`.
pub struct Path {
    pub owner: Option<Box<Segment>>,
    pub last: Segment,
}

impl From<Extent> for Path {
    fn from(name: Extent) -> Path {
        Path { owner: None, last: Segment::plain(name) }
    }
}

#[derive(Clone, Copy)]
pub struct Literal {
    pub at: Extent,
    pub kind: LiteralKind,
}

#[derive(Clone, Copy)]
pub enum LiteralKind {
    Number(Number),
    Bool(bool),
    Str,
}

#[derive(Clone, Copy)]
pub struct Number {
    /// Without sign, `0x` and suffix.
    pub digits: Extent,
    pub is_negative: bool,
    pub is_hex: bool,
    pub is_float: bool,
    pub suffix: Option<Prim>,
}

pub struct Node {
    pub at: Extent,
    pub kind: NodeKind,
}

// A unit may hold a node for each of its bytes, so what is large or rare stands behind a thin pointer.
const _: () = assert!(size_of::<Node>() <= 24);

pub enum NodeKind {
    Literal(LiteralKind),
    Unit,
    /// A path that is just the node's text.
    Name,
    Path(Box<Path>),
    Record(Box<Applied<(Extent, NodeId)>>),
    Closure(Box<Closure>),
    Call(NodeId, ThinVec<NodeId>),
    MethodCall(NodeId, Box<Applied<NodeId>>),
    Field(NodeId, Extent),
    Index(NodeId, NodeId),
    /// `[x; n]`.
    Repeat(NodeId, NodeId),
    Unary(UnaryOp, NodeId),
    Infix {
        operator: Infix,
        operator_start: u32,
        operator_len: u8,
        left: NodeId,
        right: NodeId,
    },
    Cast(NodeId, Box<Type>),
    /// Stands only among a block's statements.
    Let(Box<Binding>, NodeId),
    Block(ThinVec<Statement>, Option<NodeId>),
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
    },
    Match(NodeId, ThinVec<Arm>),
    While {
        condition: NodeId,
        body: NodeId,
    },
    Loop(NodeId),
    For(Box<For>),
    Break,
    Continue,
    Return(Option<NodeId>),
}

#[derive(Clone, Copy)]
pub enum Infix {
    Binary(BinaryOp),
    And,
    Or,
    Assign(Option<BinaryOp>),
}

/// A name and the list after it.
pub struct Applied<T> {
    pub name: Segment,
    pub list: ThinVec<T>,
}

pub struct For {
    pub counter: Extent,
    pub start: NodeId,
    pub end: NodeId,
    pub body: NodeId,
}

pub struct Closure {
    pub params: ThinVec<Binding>,
    pub result: Option<Type>,
    pub body: NodeId,
}

pub enum Statement {
    /// A `let` or an expression, and a `;`.
    Discarded(NodeId),
    /// An `if`, `match`, loop or block with no `;` after it.
    BlockLike(NodeId),
}

pub struct Arm {
    /// `None` for `_`.
    pub variant: Option<Path>,
    /// `None` where the variant has no parentheses.
    pub bindings: Option<ThinVec<Extent>>,
    pub body: NodeId,
}
