//! A function's body in the typed tree.

use std::sync::Arc;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::{ExprId, Instance, LabelId, LocalId, Method, Span, StaticId};
use crate::types::{Ty, Tys};

/// Expressions live in one list, so that a consumer can scan a body without walking it, and so that dropping a
/// deep one needs no recursion. Every expression in the list is part of the tree, and stands after its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    /// Those of the body's closures too.
    pub locals: IndexVec<LocalId, Local>,
    pub exprs: IndexVec<ExprId, Expr>,
    pub root: ExprId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Local {
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
}

/// An expression that cannot reach its end has the type that its context asks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

// A unit may hold an expression for each of its bytes, so what is large or rare stands behind a thin pointer.
const _: () = assert!(size_of::<Expr>() <= 40);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExprKind {
    /// A primitive, or a `const` that names one: its bits at the type's width, zero-extended.
    Literal(u64),
    /// The uses of a `const` share one text.
    Str(Arc<str>),
    Unit,
    Local(LocalId),
    /// A static, with the arguments of its impl.
    Static(StaticId, Tys),
    /// A free function as a value.
    Function(Box<Instance>),
    Closure(Box<Closure>),
    /// A call of a free function or an inherent member; a receiver is the first argument.
    Call(Box<Instance>, ThinVec<ExprId>),
    /// A call of a trait's method in the impl for its `Self`.
    CallTrait(Box<Method>, ThinVec<ExprId>),
    /// A call of the method that the first argument, a `dyn` of its trait or of a subtrait, has in its object.
    CallDyn(Box<Method>, ThinVec<ExprId>),
    CallValue(ExprId, ThinVec<ExprId>),
    Builtin(Builtin, ThinVec<ExprId>),
    /// A struct, class object or variant of the expression's type, with `(field, value)` in the order written.
    Construct {
        variant: u32,
        fields: ThinVec<(u32, ExprId)>,
    },
    Field(ExprId, u32),
    /// An element of an `Array<T>` or a `[P]`, or a byte of a `str`.
    Index(ExprId, ExprId),
    /// `Neg` wraps, also for an unsigned integer.
    Unary(UnaryOp, ExprId),
    /// `Eq` and `Ne` also compare the variants of an enum that has no fields.
    Binary(BinaryOp, ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// `as`, to the expression's type.
    Cast(ExprId),
    /// `as`, to a `dyn` type from any type that implements its trait.
    ToDyn(ExprId),
    /// The place is a `Local`, `Static`, `Field` of a class or `Index`; `op` makes it a compound assignment.
    Assign {
        place: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
    },
    /// Stands only among a block's statements.
    Let(LocalId, ExprId),
    /// A `Let` without a value. Every path that reads the local has assigned it, whatever value a condition has.
    Declare(LocalId),
    Block {
        statements: ThinVec<ExprId>,
        tail: Option<ExprId>,
    },
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
    },
    /// The first arm that fits is taken, so a later one may be dead.
    Match(ExprId, ThinVec<Arm>),
    While {
        condition: ExprId,
        body: ExprId,
    },
    Loop(ExprId),
    For {
        counter: LocalId,
        start: ExprId,
        end: ExprId,
        body: ExprId,
    },
    /// Of the innermost loop.
    Break,
    Continue,
    /// Its value is that of its part, or of a `Leave` in that. A label stands once in a body.
    Labeled(LabelId, ExprId),
    /// Ends the `Labeled` around it with a value. No closure lies between the two.
    Leave(LabelId, ExprId),
    Return(Option<ExprId>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Closure {
    pub params: Vec<LocalId>,
    /// The outer locals that it or a closure inside it uses. Its body names them by the same ids.
    pub captures: Vec<LocalId>,
    pub body: ExprId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arm {
    /// `None` for `_`.
    pub variant: Option<u32>,
    /// One for each field of the variant.
    pub bindings: Vec<Option<LocalId>>,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Builtin {
    Print,
    Panic,
    Opaque,
    /// `Array::filled(n, x)`.
    ArrayFilled,
    ArrayEmpty,
    /// `[x; n]`, with the arguments in that order.
    Repeat,
    Len,
    /// Of a number.
    ToStr,
    /// A `str` that copies a range of a `str` or a `[u8]`. The arguments are that, the start and the end.
    Slice,
    Sqrt,
    Abs,
    Floor,
    ToBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnaryOp {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinaryOp {
    /// Concatenation too.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}
