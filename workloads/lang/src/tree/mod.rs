//! The typed tree: a checked program, which is what every consumer of the front end reads.
//!
//! Invariant: every name is resolved, every expression has a type, and every bound holds, so a consumer has no
//! errors to handle. Types are written in terms of the enclosing item's parameters.
//!
//! Whatever is only a spelling has ended in the checker. Tuples and closures' own types are structs; `Fn` and `Number`
//! are traits; an associated type is a further parameter of its trait, and of each item with such a bound; and a
//! parameter's bounds include all that they imply. Names are for people, and need not be identifiers.

mod body;
mod number;

use index_vec::{IndexVec, define_index_type};
use serde::{Deserialize, Serialize};

use crate::types::{Head, Prim, Ty, Types, Tys};
pub use body::{Arm, BinaryOp, Body, Builtin, Closure, Expr, ExprKind, Local, UnaryOp};
pub use number::NumberMethod;

define_index_type! { pub struct UnitId = u32; }
define_index_type! { pub struct AdtId = u32; }
define_index_type! { pub struct TraitId = u32; }
define_index_type! { pub struct ImplId = u32; }
define_index_type! { pub struct FnId = u32; }
define_index_type! { pub struct StaticId = u32; }
define_index_type! { pub struct LocalId = u32; }
define_index_type! { pub struct ExprId = u32; }
define_index_type! { pub struct LabelId = u32; }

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
    pub is_standard: bool,
    pub imports: Vec<UnitId>,
    /// Those that its [`interface`](crate::interface) depends on, or that lead to a `specialize` item.
    /// An importer that reads none of its other bodies can do without the rest.
    pub exposed_imports: Vec<UnitId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bench {
    pub function: FnId,
    /// If there is one, it takes `n`, and `function` takes its result.
    pub setup: Option<FnId>,
    pub n: i64,
    pub expect: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdtKind {
    Struct,
    Enum,
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdtOrigin {
    Written,
    /// It belongs to no unit, and its span is where the program first has one of its length.
    Tuple,
    /// The own type of a closure, which is the `index`th in its function to have one. Its parameters are that
    /// function's generics, its fields are its captures, and its one impl is of `Fn`.
    Closure {
        function: FnId,
        index: u32,
    },
}

/// A struct, enum or class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adt {
    pub name: String,
    pub span: Span,
    pub kind: AdtKind,
    pub origin: AdtOrigin,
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
    /// The position in decimal, for a field of a tuple or of an enum's variant.
    pub name: String,
    pub ty: Ty,
}

/// A built-in trait belongs to no unit. It exists only where the program names it, and its span is the first such place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TraitOrigin {
    Written,
    /// `Fn` for one number of parameters. Its arguments are their types and the result's, and its one method calls.
    Fn,
    /// Its methods are [`NumberMethod::ALL`].
    Number,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trait {
    pub name: String,
    pub span: Span,
    pub origin: TraitOrigin,
    /// `Self`, whose bounds are this trait and then all of its supertraits; the parameters that are written; and the
    /// associated types, inherited ones included.
    pub generics: Vec<TypeParam>,
    /// Those that an impl may give. One that has a body and generics or bounds of its own is only a function.
    pub methods: Vec<TraitMethod>,
    /// The one impl for each type constructor that has one, in source order.
    pub impls: indexmap::IndexMap<Head, ImplId, rustc_hash::FxBuildHasher>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TraitMethod {
    pub name: String,
    pub has_self: bool,
    /// Its own, which are numbered after the trait's.
    pub generics: Vec<TypeParam>,
    /// Names and types, `self` first where there is one.
    pub params: Vec<(String, Ty)>,
    pub result: Ty,
    /// Whether a `dyn` looks it up: it takes `self`, has no generics, and names `Self` nowhere else.
    pub in_object: bool,
}

/// A trait's method, by its position in the trait.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Method {
    pub of: TraitId,
    pub index: u32,
    /// One for each parameter that its signature may name: `Self`, the trait's others, and its own.
    pub args: Tys,
}

/// A trait applied to its own arguments, without `Self`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TraitRef {
    pub id: TraitId,
    pub args: Tys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamKind {
    Named,
    /// For a parameter of type `impl Bound`, which is its name.
    Anonymous,
    /// Stands for an associated type such as `I::Item`, which is its name.
    Associated,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeParam {
    pub name: String,
    pub kind: ParamKind,
    pub bounds: Vec<TraitRef>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Impl {
    pub span: Span,
    /// In the order of the type's arguments, whatever order the source declares them in:
    /// `self_ty` is always `Name<Param(0), Param(1), ...>`. Any that follow are fixed by the bounds.
    pub generics: Vec<TypeParam>,
    pub self_ty: Ty,
    pub of_trait: Option<TraitRef>,
    /// For a trait impl, one for each of the trait's methods, in their order.
    pub functions: Vec<FnId>,
    pub statics: Vec<StaticId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inline {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FnOrigin {
    Written,
    /// The body that a trait gives a method, as a free function whose generics start with the trait's.
    Provided(TraitId),
    /// A member that the checker has written: of a built-in impl, of a closure's, or one that calls a provided body.
    Derived,
    /// The built-in function that casts one `Number` to another.
    Conversion,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// The whole item, from its first attribute to its closing brace.
    pub span: Span,
    pub origin: FnOrigin,
    pub owner: Option<ImplId>,
    /// The impl's parameters, to which an inherent member may add bounds, and then the function's own.
    pub generics: Vec<TypeParam>,
    pub has_self: bool,
    /// `self` first, where there is one. Parameter `i` is local `i` of the body.
    pub params: Vec<Ty>,
    pub result: Ty,
    pub inline: Inline,
    /// For a `specialize` item, which has no generics and no owner: the instance that it replaces.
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
    /// Sorted by their arguments.
    pub specializations: Vec<StaticSpecialization>,
}

/// Another first value for the static of one instance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StaticSpecialization {
    pub span: Span,
    pub args: Tys,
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
