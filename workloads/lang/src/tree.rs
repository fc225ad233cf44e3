//! The typed tree: a checked program, which is what every consumer of the front end reads.
//!
//! Invariant: every name is resolved, every expression has a type, and every bound holds, so a consumer has no
//! errors to handle. Types are written in terms of the enclosing item's parameters.

use std::sync::Arc;

use index_vec::{IndexVec, define_index_type};
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::types::{Head, Prim, Ty, Types, Tys};

define_index_type! { pub struct UnitId = u32; }
define_index_type! { pub struct AdtId = u32; }
define_index_type! { pub struct TraitId = u32; }
define_index_type! { pub struct ImplId = u32; }
define_index_type! { pub struct FnId = u32; }
define_index_type! { pub struct StaticId = u32; }
define_index_type! { pub struct LocalId = u32; }
define_index_type! { pub struct ExprId = u32; }

/// A range of bytes in a unit's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub unit: UnitId,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub units: IndexVec<UnitId, Unit>,
    pub root: UnitId,
    pub types: Types,
    pub adts: IndexVec<AdtId, Adt>,
    pub traits: IndexVec<TraitId, Trait>,
    pub impls: IndexVec<ImplId, Impl>,
    pub functions: IndexVec<FnId, Function>,
    pub statics: IndexVec<StaticId, Static>,
    pub directives: Vec<Directive>,
    pub main: Option<FnId>,
    pub bench: Option<Bench>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unit {
    /// The file's stem. Two units of a program may have the same.
    pub name: String,
    /// The path as diagnostics show it.
    pub path: String,
    pub text: String,
    pub imports: Vec<UnitId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bench {
    pub function: FnId,
    pub n: i64,
    pub expect: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdtKind {
    Struct,
    Enum,
    Class,
}

/// A struct, enum or class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adt {
    pub name: String,
    pub span: Span,
    pub kind: AdtKind,
    pub params: Vec<String>,
    /// A struct or class has exactly one, of its own name.
    pub variants: Vec<Variant>,
    /// Its inherent and trait impls, from all units. They are in order of the unit's name, whichever unit is the root.
    pub impls: Vec<ImplId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    /// The position in decimal, for a field of an enum's variant.
    pub name: String,
    pub ty: Ty,
}

/// In a trait's signatures `Param(0)` is `Self`, and the trait's own parameters follow.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trait {
    pub name: String,
    pub span: Span,
    pub params: Vec<String>,
    pub methods: Vec<TraitMethod>,
    /// The one impl for each type constructor that has one, in source order.
    pub impls: indexmap::IndexMap<Head, ImplId, rustc_hash::FxBuildHasher>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TraitMethod {
    pub name: String,
    /// Names and types, `self` first.
    pub params: Vec<(String, Ty)>,
    pub result: Ty,
}

/// A trait applied to its own arguments, without `Self`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TraitRef {
    pub id: TraitId,
    pub args: Tys,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeParam {
    pub name: String,
    pub bounds: Vec<TraitRef>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Impl {
    pub span: Span,
    /// In the order of the type's arguments, whatever order the source declares them in:
    /// `self_ty` is always `Name<Param(0), Param(1), ...>`.
    pub generics: Vec<TypeParam>,
    pub self_ty: Ty,
    pub of_trait: Option<TraitRef>,
    /// For a trait impl, in the order of the trait's methods.
    pub functions: Vec<FnId>,
    pub statics: Vec<StaticId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inline {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// The whole item, from its first attribute to its closing brace.
    pub span: Span,
    pub owner: Option<ImplId>,
    /// The impl's parameters, then the function's own.
    pub generics: Vec<TypeParam>,
    pub has_self: bool,
    /// `self` first, where there is one. Parameter `i` is local `i` of the body.
    pub params: Vec<Ty>,
    pub result: Ty,
    pub inline: Inline,
    /// For a `specialize` item, which has no generics: the instance that it replaces.
    pub specializes: Option<Instance>,
    /// The `specialize` items that replace an instance of this function, sorted by its arguments.
    pub specializations: Vec<FnId>,
    /// Absent only in a unit that was read from its interface.
    pub body: Option<Body>,
}

/// A function with an argument for each of its generics.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Instance {
    pub function: FnId,
    pub args: Tys,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Static {
    pub name: String,
    pub span: Span,
    pub owner: Option<ImplId>,
    pub ty: Prim,
    /// As in [`ExprKind::Literal`].
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DirectiveKind {
    Instantiate,
    DoNotInstantiate,
    CanInstantiate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Directive {
    pub span: Span,
    pub kind: DirectiveKind,
    /// What it names; for a type, its members whose bounds hold and that have no parameters of their own.
    pub instances: Vec<Instance>,
}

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
    /// A call of a trait's method, by its position in the trait. `Self` is the type of the first argument.
    CallTrait(Box<TraitRef>, u32, ThinVec<ExprId>),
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
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// `as`, to the expression's type.
    Cast(ExprId),
    /// The place is a `Local`, `Static`, `Field` of a class or `Index`; `op` makes it a compound assignment.
    Assign {
        place: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
    },
    /// Stands only among a block's statements.
    Let(LocalId, ExprId),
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
    Break,
    Continue,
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
    ToStr,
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
