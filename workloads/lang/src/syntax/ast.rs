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
    pub aliases: Vec<Alias>,
    pub traits: Vec<Trait>,
    pub impls: Vec<Impl>,
    pub functions: Vec<Function>,
    pub specializations: Vec<Function>,
    pub consts: Vec<Global>,
    pub statics: Vec<Global>,
    /// Each with the static that it replaces.
    pub static_specializations: Vec<(Path, Global)>,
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

/// `type Name<T> = Type;`, as an item or in an impl.
pub struct Alias {
    pub name: Extent,
    pub params: ThinVec<Extent>,
    pub ty: Type,
}

pub struct Trait {
    pub name: Extent,
    pub params: ThinVec<Extent>,
    pub supertraits: ThinVec<Bound>,
    pub predicates: ThinVec<Predicate>,
    pub associated: Vec<TypeParam>,
    pub methods: Vec<Function>,
}

pub struct Impl {
    /// From `impl` to the type.
    pub header: Extent,
    pub generics: ThinVec<TypeParam>,
    pub predicates: ThinVec<Predicate>,
    pub of_trait: Option<Bound>,
    pub self_ty: Type,
    pub associated: Vec<Alias>,
    pub functions: Vec<Function>,
    pub statics: Vec<Global>,
}

pub struct TypeParam {
    pub name: Extent,
    pub bounds: ThinVec<Bound>,
}

/// One part of a `where` clause.
pub struct Predicate {
    pub subject: Type,
    pub bounds: ThinVec<Bound>,
}

/// `Trait<A, Item = B>`, or `Fn(A) -> R`.
pub struct Bound {
    /// The arguments of `Fn` are its parameters and then its result.
    pub of: Segment,
    pub bindings: ThinVec<(Extent, Type)>,
    pub has_parentheses: bool,
}

pub struct Function {
    pub at: Extent,
    pub name: Extent,
    /// What a `specialize` item replaces.
    pub replaces: Option<Box<Path>>,
    pub inline: Inline,
    pub bench: Option<Bench>,
    pub generics: ThinVec<TypeParam>,
    pub predicates: ThinVec<Predicate>,
    pub has_self: bool,
    pub params: ThinVec<Binding>,
    pub result: Option<Type>,
    /// Whether a trait's method has a body, even if that has a syntax error or an interface leaves it out.
    pub is_provided: bool,
    /// Absent also where it has a syntax error.
    pub body: Option<NodeId>,
}

impl Function {
    /// The parameters of type `impl Bound`: that type, and its bounds.
    pub fn anonymous_generics(&self) -> impl Iterator<Item = (Extent, &[Bound])> {
        self.params.iter().filter_map(|param| match &param.ty {
            Some(Type { at, kind: TypeKind::Impl(bounds) }) => Some((*at, &bounds[..])),
            _ => None,
        })
    }

    pub fn is_generic(&self) -> bool {
        !self.generics.is_empty() || self.anonymous_generics().next().is_some()
    }
}

pub struct Bench {
    pub at: Extent,
    pub n: Literal,
    pub setup: Option<Extent>,
    pub expect: Option<Literal>,
}

/// A parameter, or the left side of a `let`.
pub struct Binding {
    pub pattern: Pattern,
    pub ty: Option<Type>,
}

pub struct Pattern {
    /// Of a name, without its `mut`.
    pub at: Extent,
    pub kind: PatternKind,
}

pub enum PatternKind {
    /// `_`.
    Any,
    /// The `..` among the fields of a tuple or variant.
    Rest,
    /// It may be `self`.
    Name {
        mutable: bool,
    },
    Literal(LiteralKind),
    Range(Box<[Literal; 2]>),
    /// `()` too.
    Tuple(ThinVec<Pattern>),
    /// With its fields, if it has parentheses.
    Variant(Box<Path>, Option<ThinVec<Pattern>>),
    Record {
        record: Box<Applied<(Extent, Pattern)>>,
        has_rest: bool,
    },
    Or(ThinVec<Pattern>),
}

impl Pattern {
    /// Visits each name that may bind.
    pub fn for_each_name(&self, visit: &mut dyn FnMut(Extent)) {
        match &self.kind {
            PatternKind::Name { .. } => visit(self.at),
            PatternKind::Tuple(parts) | PatternKind::Variant(_, Some(parts)) | PatternKind::Or(parts) => {
                parts.iter().for_each(|part| part.for_each_name(visit));
            }
            PatternKind::Record { record, .. } => record.list.iter().for_each(|(_, part)| part.for_each_name(visit)),
            _ => {}
        }
    }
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
}

pub struct Type {
    pub at: Extent,
    pub kind: TypeKind,
}

pub enum TypeKind {
    Named(Segment),
    /// `I::Item`, or `<I as Trait>::Item`.
    Associated(Box<Owner>, Extent),
    Unit,
    Tuple(ThinVec<Type>),
    Dyn(Box<Bound>),
    Impl(ThinVec<Bound>),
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
    pub owner: Option<Box<Owner>>,
    pub last: Segment,
}

/// What stands before `::`: a type, the name of a trait, or `<Type as Trait>`.
pub struct Owner {
    pub ty: Type,
    pub as_trait: Option<Bound>,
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
    Byte(u8),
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
    Tuple(ThinVec<NodeId>),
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
    /// `e?`.
    Try(NodeId),
    /// `let pattern = e`, which stands only as the condition of an `if` or `while`.
    Test(Box<Pattern>, NodeId),
    Block(ThinVec<Statement>, Option<NodeId>),
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
    },
    Match(NodeId, ThinVec<Arm>),
    Loop(Box<Loop>),
    /// With its label.
    Break(Option<Extent>),
    Continue(Option<Extent>),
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

pub struct Loop {
    pub label: Option<Extent>,
    pub kind: LoopKind,
    pub body: NodeId,
}

pub enum LoopKind {
    Endless,
    While(NodeId),
    Range { counter: Pattern, start: NodeId, end: NodeId, is_inclusive: bool },
    Each(Pattern, NodeId),
}

pub struct Closure {
    pub params: ThinVec<Binding>,
    pub result: Option<Type>,
    pub body: NodeId,
}

pub enum Statement {
    Let(Box<Let>),
    /// An expression and a `;`.
    Discarded(NodeId),
    /// An `if`, `match`, loop or block with no `;` after it.
    BlockLike(NodeId),
}

pub struct Let {
    pub at: Extent,
    pub binding: Binding,
    pub value: NodeId,
    pub otherwise: Option<NodeId>,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<NodeId>,
    pub body: NodeId,
}
